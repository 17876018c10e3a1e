#include "plan/formula.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "event/event.h"

static bool is_gap(char c)
{
    return !c || isspace((unsigned char)c);
}

/* Event names hold '-' and '/', so an operator is one that stands alone. */
static char *find_operator(char *text)
{
    for (char *c = text; *c; c++)
        if (strchr("-/+*", *c) && (c == text || is_gap(c[-1])) && is_gap(c[1]))
            return c;
    return NULL;
}

static int refuse(const char *text, const char *problem, struct dc_error *error)
{
    dc_fail(error, DC_USAGE, "the formula '%s' %s", text, problem);
    return dc_remedy(error, "Write 'NAME = A - B' or 'NAME = A / B', with spaces around the "
                            "operator. A later formula may use NAME.");
}

int dc_formula_parse(struct dc_pool *pool, const char *text, struct dc_formula *formula,
                     struct dc_error *error)
{
    char *name = dc_strdup(pool, text), *equals = strchr(name, '=');
    if (!equals)
        return refuse(text, "has no name", error);
    *equals = '\0';
    char *sign = find_operator(equals + 1);
    if (!sign)
        return refuse(text, "has no operator between spaces", error);
    if (find_operator(sign + 1))
        return refuse(text, "has more than one operator", error);
    if (*sign != '-' && *sign != '/')
        return refuse(text, "neither subtracts nor divides", error);
    formula->operation = *sign;
    *sign = '\0';
    formula->name = dc_trim(name);
    formula->left = dc_trim(equals + 1);
    formula->right = dc_trim(sign + 1);
    if (!*formula->name)
        return refuse(text, "has no name", error);
    if (!*formula->left || !*formula->right)
        return refuse(text, "lacks an event on one side", error);

    const char *bare;
    enum dc_privilege privilege;
    if (dc_event_split_privilege(pool, formula->name, &bare, &privilege)) {
        dc_fail(error, DC_USAGE, "the formula '%s' has a privilege in its name", text);
        return dc_remedy(error, "Call it '%s': it takes its privilege from its events.", bare);
    }
    return 0;
}

bool dc_formula_spans_privileges(struct dc_pool *pool, const struct dc_formula *formula)
{
    const char *left, *right;
    enum dc_privilege of_left, of_right;
    bool left_says = dc_event_split_privilege(pool, formula->left, &left, &of_left);
    bool right_says = dc_event_split_privilege(pool, formula->right, &right, &of_right);
    return (of_left == DC_ALL) != (of_right == DC_ALL) &&
           ((left_says && right_says) || dc_event_same(pool, left, right));
}
