#include "experiment/yaml.h"

#include <errno.h>
#include <string.h>
#include <yaml.h>

#include "base/decoder.h"
#include "base/map.h"

enum {
    MAX_BYTES = 1 << 20,
    MAX_DEPTH = 16,
    MAX_KEYS = 1000, /* in one mapping; also anchors in one file */
    NODE_WEIGHT = 32,
    MAX_WEIGHT = 4 * MAX_BYTES,
};

/* Text copied from a web page is often indented with these. */
static const char no_break_space[] = "\u00a0";

struct loader {
    struct dc_pool *pool;
    const char *path;
    dc_strings lines;
    yaml_parser_t parser;
    yaml_event_t event;    /* the one at hand */
    struct dc_map anchors; /* from names to nodes */
    struct dc_error *error;
};

static const char *origin_of(const struct loader *loader, size_t line_index)
{
    return dc_format(loader->pool, "%s:%zu", loader->path, line_index + 1);
}

static int refuse(const struct loader *loader, size_t line_index, const char *cause,
                  const char *remedy)
{
    dc_fail(loader->error, DC_USAGE, "%s: %s", origin_of(loader, line_index), cause);
    return dc_remedy(loader->error, "%s", remedy);
}

static int refuse_here(const struct loader *loader, const char *cause, const char *remedy)
{
    return refuse(loader, loader->event.start_mark.line, cause, remedy);
}

static int read_lines(struct loader *loader, struct dc_decoder *decoder)
{
    struct dc_line line;
    for (size_t bytes = 0; bytes <= MAX_BYTES; bytes += line.length + 1) {
        int got = dc_decoder_line(decoder, &line);
        if (got < 0)
            return dc_locate(loader->error, "%s:%zu", loader->path, line.number);
        if (!got)
            return 0;
        /* YAML allows tabs on a blank line, but libyaml does not. */
        bool is_blank = !line.text[strspn(line.text, " \t")];
        dc_append(loader->pool, &loader->lines, is_blank ? "" : dc_strdup(loader->pool, line.text));
    }
    dc_fail(loader->error, DC_USAGE, "%s is larger than the limit of 1 MiB", loader->path);
    return dc_remedy(loader->error, "Is it an experiment file? Measured runs go to 'report'.");
}

static int read_file(struct loader *loader)
{
    FILE *file = dc_same(loader->path, "-") ? stdin : fopen(loader->path, "re");
    if (!file) {
        dc_fail(loader->error, DC_USAGE, "can't read %s: %s", loader->path, strerror(errno));
        return dc_remedy(loader->error, "Give the path of an experiment file.");
    }
    struct dc_decoder *decoder = dc_decoder_open(file, DC_STRAY_REPLACED, loader->error);
    int result =
        decoder ? read_lines(loader, decoder) : dc_locate(loader->error, "%s", loader->path);
    dc_decoder_close(decoder);
    if (file != stdin)
        fclose(file);
    return result;
}

static size_t line_at_offset(const struct loader *loader, size_t offset)
{
    size_t index = 0;
    for (; index + 1 < loader->lines.len && offset > strlen(loader->lines.at[index]); index++)
        offset -= strlen(loader->lines.at[index]) + 1;
    return index;
}

static const char *line_at(const struct loader *loader, size_t index)
{
    return index < loader->lines.len ? loader->lines.at[index] : "";
}

/* The scanner stopped at a backslash's line, within a token that began on a double quote's. */
static bool stopped_at_escape(const struct loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    return parser->error == YAML_SCANNER_ERROR && parser->context &&
           strchr(line_at(loader, parser->context_mark.line), '"') &&
           strchr(line_at(loader, parser->problem_mark.line), '\\');
}

static const char *syntax_remedy(const struct loader *loader, const char *line)
{
    if (memchr(line, '\t', strspn(line, " \t-")))
        return "YAML is indented with spaces, not tabs.";
    if (dc_starts_with(line + strspn(line, " "), no_break_space))
        return "The line is indented with a no-break space. Type the indent again.";
    if (stopped_at_escape(loader))
        return "A backslash is special in double quotes. Use single quotes.";
    if (strchr(line, '{') || strchr(line, '*'))
        return "Put quotes around a whole value that starts with { or *, or has a { in a [list].";
    return "Check the indent and the quotes. A value that holds ': ' needs quotes around it.";
}

static int refuse_syntax(const struct loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        dc_out_of_memory();
    if (parser->error == YAML_READER_ERROR)
        return refuse(loader, line_at_offset(loader, parser->problem_offset), parser->problem,
                      "An experiment file is plain text. Save it again as UTF-8.");
    /* An unclosed quote or bracket is noticed at the end, but begins at the context. */
    bool past_end = parser->context && parser->problem_mark.line + 1 >= loader->lines.len;
    size_t index = past_end ? parser->context_mark.line : parser->problem_mark.line;
    const char *cause = parser->problem;
    if (parser->context && parser->context_mark.line != index)
        cause = dc_format(loader->pool, "%s %s that began on line %zu", cause, parser->context,
                          parser->context_mark.line + 1);
    else if (parser->context)
        cause = dc_format(loader->pool, "%s %s", cause, parser->context);
    return refuse(loader, index, dc_format(loader->pool, "not YAML: %s", cause),
                  syntax_remedy(loader, line_at(loader, index)));
}

static int advance(struct loader *loader)
{
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) ? 0 : refuse_syntax(loader);
}

const struct node *node_find(const struct node *mapping, const char *key)
{
    dc_each (entry, &mapping->entries)
        if (entry->key && dc_same(entry->key->text, key))
            return entry->value;
    return NULL;
}

static int add_entry(struct loader *loader, struct node *parent, struct entry entry)
{
    parent->weight += entry.value->weight + (entry.key ? entry.key->weight : 0);
    if (parent->weight > MAX_WEIGHT)
        return refuse_here(loader, "the file holds too much, with its aliases written out",
                           "Use fewer aliases, or sweep with 'parameters'.");
    if (entry.key && parent->entries.len == MAX_KEYS)
        return refuse_here(loader, "a mapping has more than 1,000 keys", "Split the experiment.");
    dc_append(loader->pool, &parent->entries, entry);
    return 0;
}

static int check_key(struct loader *loader, const struct node *mapping, const struct node *key)
{
    if (key->kind != NODE_TEXT) {
        dc_fail(loader->error, DC_USAGE, "%s: a key must be text", key->origin);
        return dc_remedy(loader->error, "Put quotes around text that starts with { or [.");
    }
    dc_each (entry, &mapping->entries) {
        if (!dc_same(entry->key->text, key->text))
            continue;
        dc_fail(loader->error, DC_USAGE, "%s: duplicate key '%s', already given at %s", key->origin,
                key->text, entry->key->origin);
        return dc_remedy(loader->error, "Keep one. Several values go in one [list].");
    }
    return 0;
}

/* `<<: *defaults` adds the keys that the mapping lacks. */
static int merge(struct loader *loader, struct node *mapping, const struct node *from)
{
    if (from->kind != NODE_MAPPING && from->kind != NODE_LIST)
        return refuse_here(loader, "<< needs a mapping", "Write '<<: *NAME'.");
    dc_each (entry, &from->entries) {
        if (!entry->key && merge(loader, mapping, entry->value))
            return -1;
        if (entry->key && !node_find(mapping, entry->key->text) &&
            add_entry(loader, mapping, *entry))
            return -1;
    }
    return 0;
}

static int resolve_merge(struct loader *loader, struct node *mapping)
{
    const struct node *from = node_find(mapping, "<<");
    if (!from)
        return 0;
    size_t kept = 0;
    dc_each (entry, &mapping->entries)
        if (!dc_same(entry->key->text, "<<"))
            mapping->entries.at[kept++] = *entry;
    mapping->entries.len = kept;
    return merge(loader, mapping, from);
}

static const struct node *load_node(struct loader *loader, size_t depth);

static int load_entries(struct loader *loader, struct node *node, size_t depth)
{
    if (depth == MAX_DEPTH)
        return refuse_here(loader, "lists and mappings are nested too deeply",
                           "No experiment needs more than a few levels.");
    while (advance(loader) == 0) {
        if (loader->event.type == YAML_SEQUENCE_END_EVENT)
            return 0;
        if (loader->event.type == YAML_MAPPING_END_EVENT)
            return resolve_merge(loader, node);
        struct entry entry = {0};
        if (node->kind == NODE_MAPPING) {
            entry.key = load_node(loader, depth + 1);
            if (!entry.key || check_key(loader, node, entry.key) || advance(loader))
                return -1;
        }
        entry.value = load_node(loader, depth + 1);
        if (!entry.value || add_entry(loader, node, entry))
            return -1;
        node->bare_braces &= entry.value->kind == NODE_NOTHING;
    }
    return -1;
}

static int load_text(struct loader *loader, struct node *node)
{
    const char *text = (const char *)loader->event.data.scalar.value;
    size_t length = loader->event.data.scalar.length;
    if (strlen(text) != length)
        return refuse_here(loader, "a value holds a NUL byte", "No argument can; remove it.");
    bool plain = loader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (strstr(text, DC_REPLACEMENT))
        return refuse_here(loader, "the text is not UTF-8", "Save the file again as UTF-8.");
    if (plain && dc_starts_with(text, no_break_space))
        return refuse_here(loader, "YAML does not read a no-break space as a space",
                           "Type the indent again with plain spaces.");
    node->kind = plain && !length ? NODE_NOTHING : NODE_TEXT;
    node->text = dc_strdup(loader->pool, text);
    node->weight += length;
    return 0;
}

static const struct node *load_alias(struct loader *loader)
{
    const char *name = (const char *)loader->event.data.alias.anchor;
    const struct node *node = dc_map_get(&loader->anchors, name);
    if (node)
        return node;
    refuse_here(loader, dc_format(loader->pool, "YAML reads *%s as an alias, with no anchor", name),
                "Put quotes around a pattern that starts with *.");
    return NULL;
}

/* From the event at hand. An anchor counts once its node is whole, so there are no cycles. */
static const struct node *load_node(struct loader *loader, size_t depth)
{
    const yaml_event_t *event = &loader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return load_alias(loader);
    struct node *node = dc_new(loader->pool, struct node, 1);
    node->origin = origin_of(loader, event->start_mark.line);
    node->weight = NODE_WEIGHT;
    const yaml_char_t *anchor = event->data.scalar.anchor, *tag = event->data.scalar.tag;
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_LIST;
        anchor = event->data.sequence_start.anchor;
        tag = event->data.sequence_start.tag;
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = NODE_MAPPING;
        node->bare_braces = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        anchor = event->data.mapping_start.anchor;
        tag = event->data.mapping_start.tag;
    }
    if (tag && !dc_same((const char *)tag, YAML_STR_TAG)) {
        refuse_here(loader, "YAML reads a leading ! as a tag", "Put quotes around the value.");
        return NULL;
    }
    if (anchor && loader->anchors.entries.len == MAX_KEYS) {
        refuse_here(loader, "the file has more than 1,000 anchors", "Split the experiment.");
        return NULL;
    }
    const char *name = dc_strdup(loader->pool, (const char *)anchor);
    if (node->kind ? load_entries(loader, node, depth) : load_text(loader, node))
        return NULL;
    node->bare_braces &= node->entries.len > 0;
    if (name)
        dc_map_add(loader->pool, &loader->anchors, name)->value = node;
    return node;
}

/* The one document that holds something. */
static const struct node *load_stream(struct loader *loader)
{
    const struct node *top = NULL;
    while (advance(loader) == 0) {
        if (loader->event.type == YAML_STREAM_END_EVENT) {
            if (!top)
                refuse(loader, 0, "the file is empty", "Start with 'workloads: [COMMAND]'.");
            return top;
        }
        if (loader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        size_t line = loader->event.start_mark.line;
        const struct node *node = advance(loader) ? NULL : load_node(loader, 0);
        if (!node)
            break;
        if (top && node->kind != NODE_NOTHING) {
            refuse(loader, line, "a second document begins", "Keep one experiment to a file.");
            break;
        }
        if (node->kind != NODE_NOTHING)
            top = node;
    }
    return NULL;
}

const struct node *node_tree_read(struct dc_pool *pool, const char *path, struct dc_error *error)
{
    struct loader loader = {.pool = pool, .path = path, .error = error};
    if (read_file(&loader))
        return NULL;
    dc_append(pool, &loader.lines, "");
    const char *text = dc_join(pool, &loader.lines, "\n");
    if (!yaml_parser_initialize(&loader.parser))
        dc_out_of_memory();
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text, strlen(text));
    const struct node *top = load_stream(&loader);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    return top;
}
