/* perf's grammar, by recursive descent. A metric that a formula names is compiled in its place. */
#include <string.h>

#include "event/catalog.h"
#include "formula/formula.h"
#include "formula/scanner.h"

#define FAILED SIZE_MAX

/* Loosest first. */
static const char *const precedence[] = {"|", "^", "&", "<>", "+-", "*/%"};

static const struct {
    const char *name;
    enum dc_operation operation; /* DC_OP_UNKNOWN for a question about one name */
} functions[] = {
    {"min", DC_OP_MIN},
    {"max", DC_OP_MAX},
    {"d_ratio", DC_OP_RATIO},
    {"has_event", DC_OP_UNKNOWN},
    {"source_count", DC_OP_UNKNOWN},
    {"strcmp_cpuid_str", DC_OP_UNKNOWN},
    {"aggr_nr", DC_OP_UNKNOWN},
};

struct compiler {
    struct dc_pool *pool, *scratch;
    const struct dc_formula_scope *scope; /* NULL for --derive */
    struct dc_formula *formula;
    DC_ARRAY(struct dc_node) nodes;
    DC_ARRAY(struct dc_operand) names; /* for operands and unknown constants */
    struct dc_map by_name;             /* the node of each operand */
    struct dc_map compiled;            /* the node of each metric; NULL while it is under way */
    size_t depth;
    struct dc_error *error;
};

struct formula_parser {
    struct compiler *compiler;
    const struct dc_metric *metric; /* whose text this is */
    const char *text;
    struct dc_token token;
};

static size_t parse_choice(struct formula_parser *parser);
static size_t compile_metric(struct compiler *compiler, const struct dc_metric *metric);

static void advance(struct formula_parser *parser)
{
    parser->token = (parser->metric ? dc_scan_metric : dc_scan_derive)(parser->compiler->scratch,
                                                                       parser->token.end);
}

static size_t refuse(const struct formula_parser *parser, const char *problem, const char *remedy)
{
    struct dc_error *error = parser->compiler->error;
    const char *at = parser->token.start;
    const char *place =
        *at ? dc_format(parser->compiler->scratch, "before '%.24s'", at) : "its end";
    dc_fail(error, DC_USAGE, "the formula of %.200s, column %td (%s): %s",
            parser->metric ? parser->metric->name : parser->compiler->formula->name,
            at - parser->text + 1, place, problem);
    dc_remedy(error, "%s",
              remedy           ? remedy
              : parser->metric ? "Write its MetricExpr as perf's tables do."
                               : "Write it as in 'mpki = 1000 * (a + b) / instructions', with "
                                 "spaces around each operator.");
    return FAILED;
}

static bool take(struct formula_parser *parser, int kind, const char *keyword)
{
    bool found = parser->token.kind == kind && (!keyword || dc_same(parser->token.name, keyword));
    if (found)
        advance(parser);
    return found;
}

static size_t add_node(struct compiler *compiler, struct dc_node node)
{
    dc_append(compiler->scratch, &compiler->nodes, node);
    return compiler->nodes.len - 1;
}

static size_t add_number(struct compiler *compiler, long double number)
{
    return add_node(compiler, (struct dc_node){DC_OP_NUMBER, .number = number});
}

static size_t add_operation(struct compiler *compiler, int operation, size_t a, size_t b, size_t c)
{
    if (a == FAILED || b == FAILED || c == FAILED)
        return FAILED;
    const struct dc_node *left = &compiler->nodes.at[a], *right = &compiler->nodes.at[b];
    if (operation == DC_OP_CHOICE && right->operation == DC_OP_NUMBER)
        return right->number != 0 ? a : c;
    if (operation != DC_OP_CHOICE && left->operation == DC_OP_NUMBER &&
        right->operation == DC_OP_NUMBER)
        return add_number(compiler, dc_operate(operation, left->number, right->number, 0));
    return add_node(compiler, (struct dc_node){operation, .inputs = {a, b, c}});
}

static size_t add_named(struct compiler *compiler, int operation, const char *text, size_t column)
{
    struct dc_map_entry *entry = dc_map_add(compiler->scratch, &compiler->by_name, text);
    if (!entry->value) {
        size_t *node = entry->value = dc_new(compiler->scratch, size_t, 1);
        *node = add_node(compiler, (struct dc_node){operation, .inputs = {compiler->names.len}});
        dc_append(compiler->scratch, &compiler->names, {.text = text, .column = column});
    }
    return *(size_t *)entry->value;
}

static size_t add_constant(struct compiler *compiler, const char *name)
{
    const char *value = compiler->scope->constant(compiler->scope->context, name);
    struct dc_token number = dc_scan_derive(compiler->scratch, value ? value : "");
    if (number.kind != DC_TOKEN_NUMBER)
        return add_named(compiler, DC_OP_UNKNOWN, name, 0);
    dc_pairs *constants = &compiler->formula->constants;
    if (!dc_pairs_find(constants, name))
        dc_append(compiler->pool, constants,
                  {dc_strdup(compiler->pool, name), dc_strdup(compiler->pool, value)});
    return add_number(compiler, number.number);
}

static size_t parse_question(struct formula_parser *parser, const char *function)
{
    struct compiler *compiler = parser->compiler;
    if (parser->token.kind != DC_TOKEN_NAME)
        return refuse(parser, "a name should stand here", NULL);
    const char *subject =
        dc_same(function, "strcmp_cpuid_str")
            ? parser->token.name
            : dc_metric_event(compiler->scratch, parser->metric, parser->token.name);
    advance(parser);
    return add_constant(compiler, dc_format(compiler->scratch, "%s(%s)", function, subject));
}

static size_t parse_arguments(struct formula_parser *parser, enum dc_operation operation)
{
    size_t result = parse_choice(parser);
    if (result != FAILED && parser->token.kind != ',')
        return refuse(parser, "a comma and a second argument should stand here", NULL);
    do {
        if (result == FAILED || !take(parser, ',', NULL))
            break;
        result = add_operation(parser->compiler, operation, result, parse_choice(parser), 0);
    } while (operation != DC_OP_RATIO);
    return result;
}

static size_t close_bracket(struct formula_parser *parser, size_t result)
{
    if (result == FAILED || take(parser, ')', NULL))
        return result;
    return refuse(parser, "an operator or a closing bracket should stand here", NULL);
}

static size_t parse_call(struct formula_parser *parser, struct dc_token name)
{
    for (size_t i = 0; i < DC_LENGTH(functions); i++) {
        bool is_question = functions[i].operation == DC_OP_UNKNOWN;
        if (!dc_same(name.name, functions[i].name) || (is_question && !parser->metric))
            continue;
        advance(parser);
        return close_bracket(parser, is_question ? parse_question(parser, name.name)
                                                 : parse_arguments(parser, functions[i].operation));
    }
    parser->token = name;
    return refuse(
        parser, "this is no function",
        "The functions are min, max and d_ratio. An operator needs a space on each side.");
}

static size_t parse_name(struct formula_parser *parser)
{
    struct compiler *compiler = parser->compiler;
    struct dc_token name = parser->token;
    advance(parser);
    if (name.kind == DC_TOKEN_NAME && parser->token.kind == '(')
        return parse_call(parser, name);
    if (!parser->metric)
        return add_named(compiler, DC_OP_OPERAND, name.name,
                         (size_t)(name.start - parser->text) + 1);
    const struct dc_metric *other =
        dc_metric_referred(compiler->scope->metrics, parser->metric, name.name);
    if (!other)
        return add_named(compiler, DC_OP_OPERAND,
                         dc_metric_event(compiler->scratch, parser->metric, name.name), 0);
    const struct dc_map_entry *known = dc_map_find(&compiler->compiled, other->name);
    if (!known)
        return compile_metric(compiler, other);
    if (known->value)
        return *(const size_t *)known->value;
    parser->token = name;
    return refuse(parser, "this metric depends on itself, in a cycle",
                  "Write one of the metrics in terms of events.");
}

static size_t parse_factor(struct formula_parser *parser)
{
    struct compiler *compiler = parser->compiler;
    struct dc_token token = parser->token;
    bool is_keyword =
        token.kind == DC_TOKEN_NAME && (dc_same(token.name, "if") || dc_same(token.name, "else"));
    size_t result;
    if (++compiler->depth > DC_MAX_FORMULA_DEPTH || compiler->nodes.len > DC_MAX_FORMULA_NODES) {
        result = refuse(parser,
                        dc_format(compiler->scratch,
                                  "it is past the limit of %d levels deep, or of %d operations",
                                  DC_MAX_FORMULA_DEPTH, DC_MAX_FORMULA_NODES),
                        "Simplify it.");
    } else if (take(parser, '(', NULL)) {
        result = close_bracket(parser, parse_choice(parser));
    } else if (take(parser, '-', NULL)) {
        size_t zero = add_number(compiler, 0);
        result = add_operation(compiler, '-', zero, parse_factor(parser), 0);
    } else if (take(parser, DC_TOKEN_NUMBER, NULL)) {
        result = add_number(compiler, token.number);
    } else if (take(parser, DC_TOKEN_CONSTANT, NULL)) {
        result = add_constant(compiler, dc_lower(compiler->scratch, token.name));
    } else if ((token.kind == DC_TOKEN_NAME && !is_keyword) || token.kind == DC_TOKEN_QUOTED) {
        result = parse_name(parser);
    } else {
        result = refuse(parser, "an event, a number or a bracket should stand here", NULL);
    }
    compiler->depth--;
    return result;
}

static size_t parse_level(struct formula_parser *parser, size_t level)
{
    if (level == DC_LENGTH(precedence))
        return parse_factor(parser);
    size_t result = parse_level(parser, level + 1);
    for (int sign;
         result != FAILED && (sign = parser->token.kind) && strchr(precedence[level], sign);) {
        advance(parser);
        result = add_operation(parser->compiler, sign, result, parse_level(parser, level + 1), 0);
    }
    return result;
}

static size_t parse_choice(struct formula_parser *parser)
{
    size_t result = parse_level(parser, 0);
    if (result == FAILED || !take(parser, DC_TOKEN_NAME, "if"))
        return result;
    size_t condition = parse_level(parser, 0);
    if (condition == FAILED)
        return FAILED;
    if (!take(parser, DC_TOKEN_NAME, "else"))
        return refuse(parser, "'else' should stand here", NULL);
    parser->compiler->depth++;
    size_t otherwise = parse_choice(parser);
    parser->compiler->depth--;
    return add_operation(parser->compiler, DC_OP_CHOICE, result, condition, otherwise);
}

static size_t parse_text(struct formula_parser *parser, const char *start)
{
    if (strlen(start) > DC_MAX_FORMULA_LENGTH) {
        parser->token.start = start + DC_MAX_FORMULA_LENGTH;
        return refuse(parser,
                      dc_format(parser->compiler->scratch, "it is past the limit of %d bytes",
                                DC_MAX_FORMULA_LENGTH),
                      "Give a part of it a name, as a formula of its own.");
    }
    parser->token.end = start;
    advance(parser);
    size_t result = parse_choice(parser);
    if (result == FAILED || parser->token.kind == DC_TOKEN_END)
        return result;
    return refuse(parser,
                  parser->token.kind == ')' ? "this bracket closes nothing"
                                            : "an operator should stand here",
                  NULL);
}

static size_t compile_metric(struct compiler *compiler, const struct dc_metric *metric)
{
    if (metric->is_ambiguous) {
        dc_fail(compiler->error, DC_USAGE, "the metric %.200s has two different formulas",
                metric->name);
        dc_remedy(compiler->error, "Give it just one, in one --metric-file.");
        return FAILED;
    }
    dc_map_add(compiler->scratch, &compiler->compiled, metric->name);
    dc_append(compiler->pool, &compiler->formula->used, metric);
    size_t *node = dc_new(compiler->scratch, size_t, 1);
    *node = parse_text(&(struct formula_parser){compiler, metric, .text = metric->formula},
                       metric->formula);
    dc_map_find(&compiler->compiled, metric->name)->value = node;
    return *node;
}

static int keep_node(struct compiler *compiler, struct dc_node node, const size_t *numbers)
{
    struct dc_formula *formula = compiler->formula;
    if (node.operation == DC_OP_UNKNOWN) {
        const char *name = compiler->names.at[node.inputs[0]].text;
        dc_fail(compiler->error, DC_CANNOT, "it needs %.200s, which is not known", name);
        return dc_remedy(compiler->error, "Give it with --constant '%.200s=VALUE'.",
                         name + (*name == '#'));
    }
    if (node.operation == DC_OP_OPERAND) {
        struct dc_operand operand = compiler->names.at[node.inputs[0]];
        operand.text = dc_strdup(compiler->pool, operand.text);
        operand.is_narrowed = dc_event_split_privilege(compiler->pool, operand.text, &operand.event,
                                                       &operand.privilege);
        node.inputs[0] = formula->operands.len;
        dc_append(compiler->pool, &formula->operands, operand);
    }
    for (size_t i = 0; i < dc_node_inputs(&node); i++)
        node.inputs[i] = numbers[node.inputs[i]];
    dc_append(compiler->pool, &formula->nodes, node);
    return 0;
}

/* Keeps the nodes that the result depends on, and frees the rest. */
static int finish(struct compiler *compiler, size_t result)
{
    int status = result == FAILED ? -1 : 0;
    size_t count = status ? 0 : result + 1;
    bool *is_live = dc_new(compiler->scratch, bool, count);
    size_t *numbers = dc_new(compiler->scratch, size_t, count);
    for (size_t i = count; i-- > 0;) {
        is_live[i] |= i == result;
        for (size_t j = 0; is_live[i] && j < dc_node_inputs(&compiler->nodes.at[i]); j++)
            is_live[compiler->nodes.at[i].inputs[j]] = true;
    }
    for (size_t i = 0; i < count && !status; i++) {
        numbers[i] = compiler->formula->nodes.len;
        status = is_live[i] ? keep_node(compiler, compiler->nodes.at[i], numbers) : 0;
    }
    dc_pool_free(compiler->scratch);
    return status;
}

int dc_metric_compile(struct dc_pool *pool, const struct dc_metric *metric,
                      const struct dc_formula_scope *scope, struct dc_formula *formula,
                      struct dc_error *error)
{
    *formula = (struct dc_formula){metric->name, metric->formula, .metric = metric};
    struct compiler compiler = {pool, dc_pool_new(), scope, formula, .error = error};
    if (finish(&compiler, compile_metric(&compiler, metric)))
        return -1;
    if (formula->operands.len)
        return 0;
    dc_fail(error, DC_CANNOT, "its formula needs no event here, and so says nothing about a run");
    return dc_remedy(error, "'detcount list --metrics' shows what can be measured.");
}

/* Words with balanced brackets after the first, as in an imported "L1 misses (sum)". */
static bool is_plain_name(struct dc_pool *pool, const char *text)
{
    struct dc_token token = dc_scan_derive(pool, text);
    int open = 0;
    if (token.kind != DC_TOKEN_NAME && token.kind != DC_TOKEN_NUMBER)
        return false;
    for (size_t i = 0; i < DC_LENGTH(functions); i++)
        if (dc_same(token.name, functions[i].name))
            return false;
    for (; token.kind != DC_TOKEN_END && open >= 0; token = dc_scan_derive(pool, token.end)) {
        open += (token.kind == '(') - (token.kind == ')');
        if (strchr("+-*/", token.kind) ||
            (token.kind == DC_TOKEN_NAME && dc_same(token.name, "if")))
            return false;
    }
    return !open;
}

/* In a formula of just "A - B" or "A / B", such names need no quotes. */
static size_t parse_two_names(struct compiler *compiler, const char *text, const char *start)
{
    struct dc_pool *pool = compiler->scratch;
    const char *sign = strstr(start, " - ") ? strstr(start, " - ") : strstr(start, " / ");
    if (!sign || strlen(start) > DC_MAX_FORMULA_LENGTH)
        return FAILED;
    const char *sides[] = {dc_trim(dc_strndup(pool, start, (size_t)(sign - start))),
                           dc_trim(dc_strdup(pool, sign + 3))};
    if (!is_plain_name(pool, sides[0]) || !is_plain_name(pool, sides[1]))
        return FAILED;
    size_t left =
        add_named(compiler, DC_OP_OPERAND, sides[0], (size_t)(strstr(start, sides[0]) - text) + 1);
    size_t right = add_named(compiler, DC_OP_OPERAND, sides[1],
                             (size_t)(strstr(sign + 3, sides[1]) - text) + 1);
    return add_operation(compiler, sign[1], left, right, 0);
}

static int read_name(struct dc_pool *pool, const char *text, struct dc_formula *formula,
                     struct dc_error *error)
{
    const char *equals = strchr(text, '='), *bare;
    enum dc_privilege privilege;
    formula->name = dc_trim(dc_strndup(pool, text, equals ? (size_t)(equals - text) : 0));
    if (!equals || !*formula->name) {
        dc_fail(error, DC_USAGE, "the formula '%.300s' has no name", text);
        return dc_remedy(error, "Give it one: 'ipc = instructions / cycles'.");
    }
    formula->text = dc_trim(dc_strdup(pool, equals + 1));
    if (!dc_event_split_privilege(pool, formula->name, &bare, &privilege))
        return 0;
    dc_fail(error, DC_USAGE, "the formula '%.300s' has a privilege in its name", text);
    return dc_remedy(error, "Call it '%.200s': it takes its privilege from its events.", bare);
}

int dc_formula_parse(struct dc_pool *pool, const char *text, struct dc_formula *formula,
                     struct dc_error *error)
{
    *formula = (struct dc_formula){0};
    if (read_name(pool, text, formula, error))
        return -1;
    struct compiler compiler = {pool, dc_pool_new(), NULL, formula, .error = error};
    const char *start = strchr(text, '=') + 1;
    size_t result = parse_text(&(struct formula_parser){&compiler, NULL, .text = text}, start);
    if (finish(&compiler, result == FAILED ? parse_two_names(&compiler, text, start) : result))
        return -1;
    if (formula->operands.len)
        return 0;
    dc_fail(error, DC_USAGE, "the formula of %.200s needs no event", formula->name);
    return dc_remedy(error, "Put an event in it, or its number into the formulas that use it.");
}
