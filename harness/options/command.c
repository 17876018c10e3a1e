/* Flags and --help, through argp, from a command's option groups. */
#include "options/command.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_KEY = 256 };

static const struct option_group help_options = {
    NULL, (const struct option_spec[]){{"help", 'h', OPTION_FLAG, NULL, "Print this help"}, {0}}};

struct option_parser {
    struct invocation *invocation;
    DC_ARRAY(const struct option_group *) groups;
    DC_ARRAY(struct argp_option) options;
    DC_ARRAY(const struct option_spec *) specs; /* follows `options`; NULL for a title */
    int understood;                             /* words of argv so far */
};

static void declare_options(struct option_parser *parser, struct dc_pool *pool,
                            const struct command *command)
{
    for (const struct option_group *const *group = command->groups; *group; group++)
        dc_append(pool, &parser->groups, *group);
    dc_append(pool, &parser->groups, &help_options);
    /* argp sorts each of its groups by name, so every option gets a group of its own. */
    dc_each (group, &parser->groups) {
        dc_append(pool, &parser->specs, NULL);
        dc_append(pool, &parser->options,
                  {.doc = (*group)->title ? dc_format(pool, "%s:", (*group)->title) : "",
                   .group = (int)parser->specs.len});
        for (const struct option_spec *spec = (*group)->options; spec->name; spec++) {
            dc_append(pool, &parser->specs, spec);
            int position = (int)parser->specs.len;
            dc_append(pool, &parser->options,
                      {spec->name, spec->letter ? spec->letter : FIRST_LONG_KEY + position,
                       spec->argument, 0, spec->help, position});
        }
    }
    dc_append(pool, &parser->groups, NULL);
    dc_append(pool, &parser->options, {0});
}

static error_t take(int key, char *value, struct argp_state *state)
{
    struct option_parser *parser = state->input;
    struct invocation *invocation = parser->invocation;
    if (key == ARGP_KEY_ARG) {
        dc_append(invocation->pool, &invocation->operands, value);
        while (invocation->command->takes_workload && state->next < state->argc)
            dc_append(invocation->pool, &invocation->operands, state->argv[state->next++]);
        parser->understood = state->next;
        return 0;
    }
    for (size_t i = 0; i < parser->specs.len; i++) {
        if (parser->specs.at[i] && parser->options.at[i].key == key) {
            dc_append(invocation->pool, &invocation->settings,
                      {.option = parser->specs.at[i], .value = value ? value : ""});
            parser->understood = state->next;
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

/* argp says only that it failed, so look at the word where it stopped. */
static int explain_refusal(struct option_parser *parser, const char *word, struct dc_error *error)
{
    struct dc_pool *pool = parser->invocation->pool;
    const struct option_spec *option = NULL;
    dc_fail(error, DC_USAGE, "unknown option '%s'", word);
    if (dc_starts_with(word, "--")) {
        const char *name = dc_strndup(pool, word + 2, strcspn(word + 2, "="));
        option = option_lookup(parser->groups.at, name, "--", error);
    } else {
        dc_each (spec, &parser->specs)
            if (*spec && (*spec)->letter == word[strlen(word) - 1] && (*spec)->argument)
                option = *spec;
    }
    if (option && option->argument)
        dc_fail(error, DC_USAGE, "%s needs a value: %s", word, option->argument);
    else if (option)
        dc_fail(error, DC_USAGE, "--%s takes no value", option->name);
    if (!*error->remedy)
        dc_remedy(error, "See 'detcount %s --help'.", parser->invocation->command->name);
    return -1;
}

int command_parse(struct invocation *invocation, int argc, char **argv, struct dc_error *error)
{
    struct option_parser parser = {.invocation = invocation, .understood = 1};
    declare_options(&parser, invocation->pool, invocation->command);
    struct argp argp = {.options = parser.options.at, .parser = take};
    if (argp_parse(&argp, argc, argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parser))
        return explain_refusal(&parser, argv[DC_MIN(parser.understood, argc - 1)], error);
    dc_append(invocation->pool, &invocation->operands, NULL);
    invocation->operands.len--;
    return 0;
}

/* argp leaves a blank line between its groups, and so before every option. */
static void print_compactly(const char *text, FILE *file)
{
    for (const char *line = text, *next; *line; line = next) {
        next = line + strcspn(line, "\n");
        next += *next == '\n';
        bool is_blank = line[strspn(line, " ")] == '\n';
        if (!is_blank || (*line == '\n' && !dc_starts_with(next, "  ")))
            fwrite(line, 1, (size_t)(next - line), file);
    }
}

void command_help(const struct command *command, FILE *file)
{
    struct dc_pool *pool = dc_pool_new();
    struct option_parser parser = {0};
    declare_options(&parser, pool, command);
    struct argp argp = {
        .options = parser.options.at,
        .args_doc = command->usage,
        .doc = dc_format(pool, "%s.", command->summary),
    };
    char *text;
    size_t length;
    FILE *draft = open_memstream(&text, &length);
    if (!draft)
        dc_out_of_memory();
    argp_help(&argp, draft, ARGP_HELP_SHORT_USAGE | ARGP_HELP_PRE_DOC | ARGP_HELP_LONG,
              dc_format(pool, "detcount %s", command->name));
    if (fclose(draft))
        dc_out_of_memory();
    print_compactly(text, file);
    free(text);
    fprintf(file, "\nExamples:\n%s", command->examples);
    dc_pool_free(pool);
}
