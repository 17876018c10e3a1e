/* Flags and --help, through argp, from a command's option groups. */
#include "options/command.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

#include "options/habits.h"

enum { FIRST_LONG_KEY = 256 };

static const struct option_group help_options = {
    NULL, (const struct option_spec[]){{"help", 'h', OPTION_FLAG, NULL, "Print this help"}, {0}}};

struct option_parser {
    struct invocation *invocation;
    DC_ARRAY(const struct option_group *) groups;
    DC_ARRAY(struct argp_option) options;
    DC_ARRAY(const struct option_spec *) specs; /* follows `options`; NULL for a title */
    int understood;                             /* words of argp's argv so far */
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

/* hyperfine's -L NAME A,B. */
static bool has_separate_values(const char *value, const char *next)
{
    return !strchr(value, '=') && next && strchr(next, ',') && !dc_starts_with(next, "--");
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
            if (key == 'L' && has_separate_values(value, state->argv[state->next]))
                value = dc_format(invocation->pool, "%s=%s", value, state->argv[state->next++]);
            dc_append(invocation->pool, &invocation->settings,
                      {.option = parser->specs.at[i], .value = value ? value : ""});
            parser->understood = state->next;
            return 0;
        }
    }
    return ARGP_ERR_UNKNOWN;
}

/* By name, or with NULL by letter. */
static const struct option_spec *own_option(const struct option_parser *parser, const char *name,
                                            char letter)
{
    dc_each (spec, &parser->specs)
        if (*spec && (name ? dc_same((*spec)->name, name) : (*spec)->letter == letter))
            return *spec;
    return NULL;
}

/* The option that argp stopped at, of which it says only that it failed. */
struct refused_option {
    const char *text; /* "--name" or "-x" */
    const char *name; /* NULL for a letter */
    char letter;
    const char *rest; /* of its word, less any '='; or NULL */
};

static struct refused_option refused_in(const struct option_parser *parser, const char *word)
{
    struct dc_pool *pool = parser->invocation->pool;
    if (dc_starts_with(word, "--")) {
        const char *end = strchrnul(word, '=');
        const char *text = dc_strndup(pool, word, (size_t)(end - word));
        return (struct refused_option){text, text + 2, .rest = *end ? end + 1 : NULL};
    }
    const char *at = word + 1;
    while (at[1] && own_option(parser, NULL, *at))
        at++;
    return (struct refused_option){dc_format(pool, "-%c", *at), NULL, *at, at[1] ? at + 1 : NULL};
}

static int explain_refusal(const struct option_parser *parser, const struct refused_option *refused,
                           struct dc_error *error)
{
    const struct command *command = parser->invocation->command;
    struct dc_pool *pool = parser->invocation->pool;
    const struct option_spec *option = own_option(parser, refused->name, refused->letter);
    struct dc_nearest nearest = {.word = refused->name};
    dc_strings longer = {0};
    dc_each (spec, &parser->specs) {
        if (!*spec || !refused->name)
            continue;
        dc_nearest_offer(&nearest, (*spec)->name);
        if (dc_starts_with((*spec)->name, refused->name))
            dc_append(pool, &longer, dc_format(pool, "--%s", (*spec)->name));
    }
    if (refused->name && command->takes_workload)
        habits_offer(&nearest);
    if (option && option->argument)
        dc_fail(error, DC_USAGE, "%s needs a value: %s", refused->text, option->argument);
    else if (option)
        dc_fail(error, DC_USAGE, "%s takes no value", refused->text);
    else
        dc_fail(error, DC_USAGE, "unknown option '%s'", refused->text);
    if (!option && longer.len)
        return dc_remedy(error, "It is the start of %s.", dc_join_prose(pool, &longer, longer.len));
    if (!option && nearest.best)
        return dc_remedy(error, "Did you mean '--%s'?", nearest.best);
    return dc_remedy(error, "See 'detcount %s --help'.", command->name);
}

static const struct option_spec *option_for(const struct option_parser *parser,
                                            const struct habit *habit)
{
    struct dc_error ignored;
    const struct option_spec *option = own_option(parser, habit->option, 0);
    if (option || !parser->invocation->command->takes_workload)
        return option;
    return option_lookup((const struct option_group *const[]){&export_options, NULL}, habit->option,
                         "", &ignored);
}

static int refuse_habit(const struct option_parser *parser, const struct refused_option *refused,
                        const struct habit *habit, struct dc_error *error)
{
    const struct command *command = parser->invocation->command;
    dc_fail(error, DC_USAGE, "'detcount %s' has no %s", command->name, refused->text);
    if (habit->advice && command->takes_workload)
        return dc_remedy(error, "%s", habit->advice);
    return dc_remedy(error,
                     "That is an option of perf stat or hyperfine: try it with 'detcount run'.");
}

/* Takes the option at argv[0]. Gives the number of words that it used up, or -1. */
static int follow_habit(const struct option_parser *parser, const struct refused_option *refused,
                        const struct habit *habit, char **argv, struct dc_error *error)
{
    struct dc_pool *pool = parser->invocation->pool;
    const struct option_spec *option = habit->option ? option_for(parser, habit) : NULL;
    if (!option && !dc_same(habit->option, ""))
        return refuse_habit(parser, refused, habit, error);
    dc_strings words = {0};
    int used = 1;
    if (refused->rest && (habit->words || refused->name))
        dc_append(pool, &words, refused->rest);
    else if (refused->rest) /* more letters, for argp */
        argv[--used] = dc_format(pool, "-%s", refused->rest);
    while (words.len < habit->words && argv[used])
        dc_append(pool, &words, argv[used++]);
    if (words.len != habit->words) {
        dc_fail(error, DC_USAGE, "%s takes %zu value%s", refused->text, habit->words,
                dc_plural(habit->words));
        return dc_remedy(error, "Give it as you would to perf stat or hyperfine.");
    }
    const char *value = words.len ? words.at[0] : "";
    if (habit->convert)
        value = habit->convert(pool, words.at);
    if (!value || (habit->only && !dc_same(value, habit->only))) {
        dc_fail(error, DC_USAGE, "%s: can't use '%s'", refused->text, dc_join(pool, &words, " "));
        return dc_remedy(error, "%s", habit->advice);
    }
    if (option)
        dc_append(pool, &parser->invocation->settings,
                  {.option = option, .value = habit->value ? habit->value : value});
    return used;
}

/* Habits are tried only on what argp refuses, so they take no abbreviation from our own options. */
int command_parse(struct invocation *invocation, int argc, char **argv, struct dc_error *error)
{
    struct option_parser parser = {.invocation = invocation, .understood = 1};
    declare_options(&parser, invocation->pool, invocation->command);
    struct argp argp = {.options = parser.options.at, .parser = take};
    while (argp_parse(&argp, argc, argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parser)) {
        int at = DC_MIN(parser.understood, argc - 1);
        struct refused_option refused = refused_in(&parser, argv[at]);
        const struct habit *habit = habit_find(refused.name, refused.letter);
        if (!habit || own_option(&parser, refused.name, refused.letter))
            return explain_refusal(&parser, &refused, error);
        int used = follow_habit(&parser, &refused, habit, argv + at, error);
        if (used < 0)
            return -1;
        /* argp passes over its first word. */
        argv += at + used - 1;
        argc -= at + used - 1;
        parser.understood = 1;
    }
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
