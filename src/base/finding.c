#include "base/finding.h"

#include "base/error.h"
#include "base/text.h"

const char *const dc_severity_names[] = {"info", "warning", "invalid", NULL};

#define KIND(name, spelling, level, flags)                                                         \
    {.code = spelling, .severity = level, .is_urgent = (flags) == DC_URGENT},
static const struct dc_finding kinds[] = {DC_CODES(KIND)};

const char *dc_reason_text(struct dc_pool *pool, struct dc_reason reason)
{
    return reason.remedy ? dc_format(pool, "%s %s", reason.text, reason.remedy) : reason.text;
}

struct dc_reason dc_error_reason(struct dc_pool *pool, const struct dc_error *error)
{
    return (struct dc_reason){dc_format(pool, "%s.", error->cause),
                              *error->remedy ? dc_strdup(pool, error->remedy) : NULL};
}

struct dc_finding dc_finding_of(enum dc_code code)
{
    return kinds[code];
}

struct dc_finding dc_finding_without_rows(const struct dc_finding *finding)
{
    struct dc_finding bare = *finding;
    bare.rows.at = NULL;
    bare.rows.len = bare.rows.cap = 0;
    return bare;
}

bool dc_finding_is(const struct dc_finding *finding, enum dc_code code)
{
    return dc_same(finding->code, kinds[code].code);
}

static uint64_t hash_finding(const void *key)
{
    const struct dc_finding *finding = key;
    return dc_hash_text(dc_hash_text(0, finding->text), finding->remedy);
}

static bool say_the_same(const void *first, const void *second)
{
    const struct dc_finding *a = first, *b = second;
    return a->is_clause == b->is_clause && dc_same(a->code, b->code) && dc_same(a->text, b->text) &&
           dc_same(a->remedy, b->remedy);
}

void dc_finding_cover(struct dc_pool *pool, struct dc_finding *finding, const struct dc_key *row)
{
    if (!finding->rows.len || finding->rows.at[finding->rows.len - 1] != row)
        dc_append(pool, &finding->rows, row);
}

/* A new one has no rows yet. */
static struct dc_finding *find_or_add(struct dc_pool *pool, struct dc_findings *findings,
                                      const struct dc_finding *finding)
{
    static const struct dc_map_type by_content = {hash_finding, say_the_same};
    findings->index.type = &by_content;
    struct dc_map_entry *entry = dc_map_add(pool, &findings->index, finding);
    if (!entry->value) {
        struct dc_finding *copy = dc_new(pool, struct dc_finding, 1);
        *copy = (struct dc_finding){
            .code = dc_strdup(pool, finding->code),
            .severity = finding->severity,
            .is_urgent = finding->is_urgent,
            .is_clause = finding->is_clause,
            .text = dc_strdup(pool, finding->text),
            .remedy = dc_strdup(pool, finding->remedy),
        };
        entry->key = entry->value = copy;
        dc_append(pool, findings, copy);
    }
    return entry->value;
}

struct dc_finding *dc_finding_merge(struct dc_pool *pool, struct dc_findings *findings,
                                    const struct dc_finding *finding)
{
    size_t known = findings->len;
    struct dc_finding *merged = find_or_add(pool, findings, finding);
    /* If either is about every row, so is the result. */
    if (!finding->rows.len || (findings->len == known && !merged->rows.len))
        merged->rows.len = 0;
    else
        dc_each (row, &finding->rows)
            dc_finding_cover(pool, merged, *row);
    return merged;
}

void dc_findings_merge(struct dc_pool *pool, struct dc_findings *findings,
                       const struct dc_findings *more)
{
    dc_each (finding, more)
        dc_finding_merge(pool, findings, *finding);
}

struct dc_finding *dc_finding_add(struct dc_pool *pool, struct dc_findings *findings,
                                  enum dc_code code, const char *text, const char *remedy)
{
    struct dc_finding finding = kinds[code];
    finding.text = text;
    finding.remedy = remedy;
    return find_or_add(pool, findings, &finding);
}

void dc_finding_add_row(struct dc_pool *pool, struct dc_findings *findings, enum dc_code code,
                        const struct dc_key *row, const char *clause, const char *remedy)
{
    struct dc_finding finding = kinds[code];
    finding.is_clause = true;
    finding.text = clause;
    finding.remedy = remedy;
    dc_finding_cover(pool, find_or_add(pool, findings, &finding), row);
}

const struct dc_finding *dc_findings_find(const struct dc_findings *findings, enum dc_code code)
{
    dc_each (finding, findings)
        if (dc_finding_is(*finding, code))
            return *finding;
    return NULL;
}
