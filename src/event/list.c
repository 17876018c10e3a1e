/* The syntax of an event list: commas, {groups}, A|B and globs. */
#include <string.h>

#include "event/catalog.h"
#include "event/spelling.h"

struct list_parser {
    struct dc_catalog *catalog;
    struct dc_pool *pool;
    const char *list, *at;
    dc_events *events;
    int group, next_group;
    struct dc_error *error;
};

static int reject(struct list_parser *parser, const char *problem, const char *remedy)
{
    dc_fail(parser->error, DC_USAGE, "%s in the event list '%s'", problem, parser->list);
    return dc_remedy(parser->error, "%s", remedy);
}

static struct dc_lookup new_lookup(const struct list_parser *parser)
{
    return (struct dc_lookup){.catalog = parser->catalog,
                              .pool = parser->pool,
                              .machine = parser->catalog->machine,
                              .error = parser->error};
}

static int add(struct list_parser *parser, struct dc_event event)
{
    if (parser->events->len >= DC_MAX_EVENTS) {
        dc_fail(parser->error, DC_USAGE, "more than %d events in one set", DC_MAX_EVENTS);
        return dc_remedy(parser->error, "Narrow the globs, or split the list with --set.");
    }
    if (event.kind == DC_EVENT_TIME && parser->group >= 0)
        return reject(parser, dc_format(parser->pool, "%s within a {group}", event.name),
                      "It takes no counter, so list it outside the braces.");
    event.group = parser->group;
    dc_append(parser->pool, parser->events, event);
    return 0;
}

/* Whether a task's survey would want it without being told to. */
static bool is_ordinary(const struct list_parser *parser, const struct dc_event *event)
{
    if (event->kind == DC_EVENT_CORE)
        return parser->catalog->machine->core_pmus;
    return event->kind != DC_EVENT_UNCORE && event->kind != DC_EVENT_REFERENCE &&
           event->kind != DC_EVENT_TIME;
}

/* A match that can't stand alone, as some unit masks can't, gets a status and not an error. */
static struct dc_event resolve_match(struct list_parser *parser, const char *name,
                                     const char *modifiers)
{
    struct dc_lookup lookup = new_lookup(parser);
    if (dc_lookup_resolve(&lookup, dc_format(parser->pool, "%s%s", name, modifiers)) < 0)
        dc_lookup_absent(
            &lookup, DC_STATUS_NOT_SUPPORTED,
            dc_format(parser->pool, "It cannot be counted as it stands: %s.", parser->error->cause),
            NULL);
    lookup.event.from_glob = true;
    return lookup.event;
}

/* Tracepoints that can't be listed must not go missing in silence, so one row stands for them. */
static int add_unlisted_tracepoints(struct list_parser *parser, const struct dc_spelling *glob)
{
    bool is_everything = dc_same(glob->base, "*");
    struct dc_lookup lookup = new_lookup(parser);
    lookup.event = (struct dc_event){.name = is_everything ? "*:*" : glob->name,
                                     .has_privilege = glob->has_privilege,
                                     .privilege = glob->privilege,
                                     .filter = dc_tracepoint_filter(glob->base),
                                     .scale = 1};
    dc_tracepoint_unreadable(&lookup);
    return add(parser, lookup.event);
}

static int reject_glob(struct list_parser *parser, const char *glob)
{
    struct dc_pool *pool = parser->pool;
    size_t length = strcspn(glob, ":/");
    struct dc_nearest nearest = {.word = dc_strndup(pool, glob, length)};
    dc_known_events all = dc_catalog_list(parser->catalog, "*");
    dc_each (known, &all)
        dc_nearest_offer(&nearest, dc_strndup(pool, known->name, strcspn(known->name, ":/")));
    dc_fail(parser->error, DC_USAGE, "no event matches '%s'", glob);
    if (glob[length] && nearest.best && nearest.distance)
        return dc_remedy(parser->error, "Did you mean '%s%s'?", nearest.best, glob + length);
    return dc_remedy(parser->error, "`detcount list` shows the events of this machine.");
}

/* The privilege and other modifiers, ready to follow a name. */
static const char *suffix_of(struct dc_pool *pool, const struct dc_spelling *spelling)
{
    static const char *const letters[] = {[DC_USER] = "u", [DC_KERNEL] = "k", [DC_ALL] = "uk"};
    const char *privilege = spelling->has_privilege ? letters[spelling->privilege] : "";
    return *privilege || *spelling->modifiers
               ? dc_format(pool, ":%s%s", privilege, spelling->modifiers)
               : "";
}

static int add_glob(struct list_parser *parser, const char *text)
{
    struct dc_spelling glob = dc_spelling_read(parser->pool, text, false);
    struct dc_lookup modifiers_only = new_lookup(parser);
    modifiers_only.modifiers = glob.modifiers;
    if (dc_modifiers_apply(&modifiers_only) < 0)
        return dc_locate(parser->error, "%s", text);

    dc_known_events matches = dc_catalog_list(parser->catalog, glob.base);
    const char *suffix = suffix_of(parser->pool, &glob);
    dc_events ordinary = {0}, special = {0};
    dc_each (match, &matches) {
        struct dc_event event = resolve_match(parser, match->name, suffix);
        dc_events *pile = is_ordinary(parser, &event) ? &ordinary : &special;
        dc_append(parser->pool, pile, event);
    }
    const dc_events *chosen = ordinary.len ? &ordinary : &special;
    dc_each (event, chosen)
        if (add(parser, *event) < 0)
            return -1;

    bool wants_tracepoints = dc_same(glob.base, "*") || dc_same(glob.base, "*:*") ||
                             (!matches.len && strchr(glob.base, ':') && !strstr(glob.base, "::"));
    if (wants_tracepoints && !dc_catalog_tracefs(parser->catalog)->path)
        return add_unlisted_tracepoints(parser, &glob);
    return matches.len ? 0 : reject_glob(parser, glob.base);
}

/* "uncore_imc_*" before a slash is perf's way to name one event on every box. */
static bool is_glob(const char *text)
{
    const char *boxes = strstr(text, "_*/"), *wildcard = strpbrk(text, DC_WILDCARDS);
    if (boxes && wildcard == boxes + 1)
        wildcard = strpbrk(wildcard + 1, DC_WILDCARDS);
    return wildcard && !strstr(text, "name=");
}

/* One event with its fallbacks. */
static int add_choices(struct list_parser *parser, const dc_strings *choices, const char *modifiers)
{
    for (size_t i = 0; i < choices->len; i++) {
        const char *text = dc_format(parser->pool, "%s%s", choices->at[i], modifiers);
        if (is_glob(text) && choices->len > 1)
            return reject(parser, "a glob beside '|'", "A fallback joins single events.");
        if (is_glob(text))
            return add_glob(parser, text);
        struct dc_lookup lookup = new_lookup(parser);
        lookup.has_fallback = i + 1 < choices->len;
        if (dc_lookup_resolve(&lookup, text) < 0)
            return -1;
        lookup.event.is_fallback = i > 0;
        if (add(parser, lookup.event) < 0)
            return -1;
    }
    return 0;
}

/* Takes the text up to the next of the `stops` that is not among a PMU's terms. */
static char *take_until(struct dc_pool *pool, const char **at, const char *stops)
{
    const char *start = *at + strspn(*at, " \t\r\n"), *end = start;
    bool is_breakpoint = dc_starts_with(start, "mem:"), in_terms = false, quoted = false;
    for (; *end && (in_terms || !strchr(stops, *end)); end++) {
        quoted ^= in_terms && *end == '\'';
        bool ends_glob = *end == '/' && end[1] == '*' && strchr(",}", end[2]);
        in_terms ^= *end == '/' && !quoted && !is_breakpoint && !ends_glob;
    }
    *at = end;
    return dc_trim(dc_strndup(pool, start, (size_t)(end - start)));
}

dc_strings dc_events_split(struct dc_pool *pool, const char *list)
{
    dc_strings parts = {0};
    do {
        const char *part = take_until(pool, &list, ",");
        dc_append(pool, &parts, part);
    } while (*list++);
    return parts;
}

static char *take_name(struct list_parser *parser)
{
    return take_until(parser->pool, &parser->at, ",|{}");
}

static bool take(struct list_parser *parser, char wanted)
{
    parser->at += strspn(parser->at, " \t\r\n");
    bool found = *parser->at == wanted;
    parser->at += found;
    return found;
}

static int take_choices(struct list_parser *parser, dc_strings *choices)
{
    do {
        const char *name = take_name(parser);
        if (*parser->at == '{')
            return reject(parser, "a misplaced '{'",
                          "A group stands between commas, and holds no other group.");
        if (!*name)
            return reject(parser, "an empty name", "Remove the stray comma, bar or brace.");
        dc_append(parser->pool, choices, name);
    } while (take(parser, '|'));
    return 0;
}

/* The kernel lets only a group's leader be pinned or exclusive, which then holds for all. */
static void move_flags_to_leader(struct list_parser *parser, size_t first)
{
    bool pinned = false, exclusive = false, leads = true;
    dc_events members = {.at = parser->events->at + first, .len = parser->events->len - first};
    dc_each (member, &members) {
        dc_each (encoding, &member->encodings) {
            pinned |= encoding->attr.pinned;
            exclusive |= encoding->attr.exclusive;
        }
    }
    dc_each (member, &members) {
        leads &= member == members.at || member->is_fallback;
        dc_each (encoding, &member->encodings) {
            encoding->attr.pinned = pinned && leads;
            encoding->attr.exclusive = exclusive && leads;
        }
    }
}

static int take_group(struct list_parser *parser)
{
    DC_ARRAY(dc_strings) members = {0};
    do {
        if (take_choices(parser, dc_push(parser->pool, &members)) < 0)
            return -1;
    } while (take(parser, ','));
    if (!take(parser, '}'))
        return reject(parser, "no closing '}'", "Write a group as '{cycles,instructions}'.");
    const char *modifiers = take_name(parser);
    if (*modifiers && *modifiers != ':')
        return reject(parser, "no comma or colon after '}'", "Write '{a,b},c' or '{a,b}:u'.");
    if (*modifiers && !dc_are_modifiers(modifiers + 1))
        return dc_modifiers_reject(modifiers + 1, parser->error);

    size_t first = parser->events->len;
    parser->group = parser->next_group++;
    dc_each (member, &members)
        if (add_choices(parser, member, modifiers) < 0)
            return -1;
    parser->group = -1;
    move_flags_to_leader(parser, first);
    return 0;
}

static int take_item(struct list_parser *parser)
{
    if (take(parser, '{'))
        return take_group(parser);
    dc_strings choices = {0};
    return take_choices(parser, &choices) < 0 ? -1 : add_choices(parser, &choices, "");
}

int dc_events_parse(struct dc_catalog *catalog, const char *list, dc_events *events,
                    struct dc_error *error)
{
    struct list_parser parser = {catalog, catalog->pool, list, list, events, -1, 0, error};
    dc_each (event, events)
        parser.next_group = DC_MAX(parser.next_group, event->group + 1);
    do {
        if (take_item(&parser) < 0)
            return -1;
    } while (take(&parser, ','));
    if (*parser.at)
        return reject(&parser, dc_format(parser.pool, "a stray '%c'", *parser.at),
                      "Commas separate events and groups, and '|' joins single events.");
    return 0;
}
