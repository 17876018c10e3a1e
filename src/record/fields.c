#include "record/fields.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "record/dataset.h"

#define KEY(member, more) .offset = offsetof(struct dc_key, member), .roles = DC_ROLE_KEY | (more)
#define METHOD(member, all) .offset = offsetof(struct dc_series, method.member), .roles = (all)
#define IN_EVERY_TABLE (DC_ROLE_IN_REPORT | DC_ROLE_IN_COMPARE | DC_ROLE_IN_READINGS)
#define IDENTITY (DC_ROLE_IDENTITY | DC_ROLE_INHERITED | DC_ROLE_COMPARED)
#define WORKLOAD (IDENTITY | DC_ROLE_MATCH_IF_KNOWN | DC_ROLE_SAME_IN_TRUTH)
#define ENVIRONMENT (IDENTITY | DC_ROLE_SHOULD_MATCH)

/* Columns come in this order. */
const struct dc_field dc_row_fields[] = {
    {"workload", DC_FIELD_TEXT,
     KEY(workload, DC_ROLE_REQUIRED | DC_ROLE_CONFIGURATION | DC_ROLE_COMPARED)},
    {"set", DC_FIELD_TEXT, KEY(set, 0)},
    {"parameters", DC_FIELD_PAIRS, KEY(parameters, DC_ROLE_CONFIGURATION)},
    {"event", DC_FIELD_TEXT, KEY(event, DC_ROLE_REQUIRED)},
    {"copy", DC_FIELD_NUMBER, KEY(copy, 0)},
    {"privilege", DC_FIELD_TERM, KEY(privilege, DC_ROLE_REQUIRED), dc_privilege_names},
    {"mux", DC_FIELD_TERM, KEY(mux, DC_ROLE_REQUIRED), dc_mux_names},
    {"counters", DC_FIELD_COUNT, KEY(counters, DC_ROLE_ROTATION)},
    {"places", DC_FIELD_COUNT, KEY(slots, DC_ROLE_ROTATION)},
    {"slice", DC_FIELD_TIME, KEY(slice_ns, DC_ROLE_ROTATION)},
    {"place", DC_FIELD_TEXT, KEY(place, DC_ROLE_SCOPE)},
    {"region", DC_FIELD_TEXT, KEY(region, DC_ROLE_SCOPE)},
    {"thread", DC_FIELD_TEXT, KEY(thread, DC_ROLE_SCOPE)},

    {"source", DC_FIELD_TEXT,
     METHOD(source, DC_ROLE_REQUIRED | DC_ROLE_MUST_MATCH | IN_EVERY_TABLE)},
    {"unit", DC_FIELD_TEXT, METHOD(unit, DC_ROLE_SAME_IN_TRUTH | IN_EVERY_TABLE)},
    {"scale", DC_FIELD_REAL, METHOD(scale, DC_ROLE_ESSENTIAL | DC_ROLE_IN_READINGS)},
    {"first_slice", DC_FIELD_TIME,
     METHOD(first_slice_ns, DC_ROLE_MUST_MATCH | DC_ROLE_IN_REPORT | DC_ROLE_IN_READINGS)},
    {"group", DC_FIELD_INDEX, METHOD(group, DC_ROLE_IN_REPORT | DC_ROLE_IN_READINGS)},
    {"filter", DC_FIELD_TERM, METHOD(filter, DC_ROLE_IN_READINGS), dc_filter_names},
    {"command", DC_FIELD_TEXT,
     METHOD(command, DC_ROLE_MUST_MATCH | DC_ROLE_INHERITED | DC_ROLE_COMPARED)},
    {"controls", DC_FIELD_TEXT,
     METHOD(controls,
            DC_ROLE_MUST_MATCH | DC_ROLE_INHERITED | DC_ROLE_COMPARED | DC_ROLE_IN_REPORT)},
    {"encodings", DC_FIELD_ENCODINGS, METHOD(encodings, DC_ROLE_MATCH_IF_KNOWN | DC_ROLE_COMPARED)},
    {"executable_digest", DC_FIELD_TEXT, METHOD(identity.executable, WORKLOAD)},
    {"interpreter_digest", DC_FIELD_TEXT, METHOD(identity.interpreter, WORKLOAD)},
    {"input", DC_FIELD_TEXT, METHOD(input_name, WORKLOAD | DC_ROLE_STAND_IN)},
    {"input_digest", DC_FIELD_TEXT, METHOD(identity.input, WORKLOAD)},
    {"setup", DC_FIELD_TEXT, METHOD(setup, WORKLOAD)},
    {"prepare", DC_FIELD_TEXT, METHOD(prepare, WORKLOAD)},
    {"scope", DC_FIELD_TEXT, METHOD(scope, WORKLOAD)},
    {"window", DC_FIELD_TEXT,
     METHOD(window, DC_ROLE_ESSENTIAL | DC_ROLE_SAME_IN_TRUTH | DC_ROLE_INHERITED |
                        DC_ROLE_COMPARED | DC_ROLE_IN_REPORT | DC_ROLE_IN_READINGS)},
    {"probed", DC_FIELD_TEXT,
     METHOD(probed,
            DC_ROLE_ESSENTIAL | DC_ROLE_SAME_IN_TRUTH | DC_ROLE_INHERITED | DC_ROLE_COMPARED)},
    {"environment_size", DC_FIELD_COUNT, METHOD(identity.environment_size, ENVIRONMENT)},
    {"libc", DC_FIELD_TEXT, METHOD(identity.libc, ENVIRONMENT)},
    {"backend_version", DC_FIELD_TEXT, METHOD(backend_version, ENVIRONMENT)},
    {"formula", DC_FIELD_TEXT,
     METHOD(formula, DC_ROLE_COMPARED | DC_ROLE_IN_REPORT | DC_ROLE_IN_READINGS)},
    {"parent", DC_FIELD_TEXT, METHOD(parent, DC_ROLE_IN_REPORT)},
    {"reference", DC_FIELD_TEXT, METHOD(reference, 0)},
    {"from_glob", DC_FIELD_BOOL, METHOD(from_glob, 0)},
    {"system_wide", DC_FIELD_BOOL, METHOD(system_wide, 0)},
    {"attached", DC_FIELD_BOOL, METHOD(attached, DC_ROLE_INHERITED)},
    {"intervals", DC_FIELD_BOOL, METHOD(has_intervals, 0)},
    {"by_function", DC_FIELD_BOOL, METHOD(by_function, DC_ROLE_MUST_MATCH)},
    {"by_region", DC_FIELD_BOOL, METHOD(by_region, DC_ROLE_MUST_MATCH)},
    {"by_thread", DC_FIELD_BOOL, METHOD(by_thread, DC_ROLE_MUST_MATCH)},
    {"off_passes", DC_FIELD_COUNT, METHOD(passes, 0)},
    {"order", DC_FIELD_COUNT, METHOD(order, 0)},
    {"round_turns", DC_FIELD_COUNT, METHOD(round_turns, 0)},
    {"perf_command", DC_FIELD_TEXT, METHOD(perf_command, 0)},
    {"slowdown_asked", DC_FIELD_REAL,
     METHOD(slowdown_asked,
            DC_ROLE_MUST_MATCH | DC_ROLE_COMPARED | DC_ROLE_IN_REPORT | DC_ROLE_IN_READINGS)},
    {"turn_group", DC_FIELD_COUNT, METHOD(turn_group, DC_ROLE_IN_REPORT)},
    {0},
};
_Static_assert(DC_LENGTH(dc_row_fields) <= DC_MAX_ROW_FIELDS, "raise DC_MAX_ROW_FIELDS");
_Static_assert(offsetof(struct dc_series, key) == 0, "a key must pass for its series");

static const size_t sizes[] = {
    [DC_FIELD_TEXT] = sizeof(char *),    [DC_FIELD_BOOL] = sizeof(bool),
    [DC_FIELD_TERM] = sizeof(unsigned),  [DC_FIELD_NUMBER] = sizeof(unsigned),
    [DC_FIELD_COUNT] = sizeof(unsigned), [DC_FIELD_INDEX] = sizeof(int),
    [DC_FIELD_TIME] = sizeof(uint64_t),  [DC_FIELD_REAL] = sizeof(double),
    [DC_FIELD_PAIRS] = sizeof(dc_pairs), [DC_FIELD_ENCODINGS] = sizeof(dc_encoding_labels),
};

double dc_field_number(const struct dc_field *field, const void *row)
{
    switch (field->type) {
    case DC_FIELD_NUMBER:
        return DC_MEMBER(unsigned, field, row);
    case DC_FIELD_COUNT:
        return DC_MEMBER(unsigned, field, row) ? (double)DC_MEMBER(unsigned, field, row) : NAN;
    case DC_FIELD_INDEX:
        return DC_MEMBER(int, field, row) >= 0 ? (double)DC_MEMBER(int, field, row) : NAN;
    case DC_FIELD_TIME: {
        uint64_t ns = DC_MEMBER(uint64_t, field, row);
        return ns ? (double)ns / DC_SECOND : NAN;
    }
    case DC_FIELD_REAL:
        return DC_MEMBER(double, field, row) != 0 ? DC_MEMBER(double, field, row) : NAN;
    default:
        return NAN;
    }
}

bool dc_field_is_none(const struct dc_field *field, const void *row)
{
    switch (field->type) {
    case DC_FIELD_TEXT:
        return !DC_MEMBER(const char *, field, row);
    case DC_FIELD_BOOL:
        return !DC_MEMBER(bool, field, row);
    case DC_FIELD_TERM:
        return false;
    case DC_FIELD_PAIRS:
        return !DC_MEMBER(dc_pairs, field, row).len;
    case DC_FIELD_ENCODINGS:
        return !DC_MEMBER(dc_encoding_labels, field, row).len;
    default:
        return isnan(dc_field_number(field, row));
    }
}

const char *dc_field_text(struct dc_pool *pool, const struct dc_field *field, const void *row)
{
    if (dc_field_is_none(field, row))
        return NULL;
    switch (field->type) {
    case DC_FIELD_TEXT:
        return DC_MEMBER(const char *, field, row);
    case DC_FIELD_BOOL:
        return "true";
    case DC_FIELD_TERM:
        return field->terms[DC_MEMBER(unsigned, field, row)];
    case DC_FIELD_PAIRS:
        return dc_pairs_text(pool, &DC_MEMBER(dc_pairs, field, row));
    case DC_FIELD_ENCODINGS:
        return dc_labels_text(pool, &DC_MEMBER(dc_encoding_labels, field, row));
    case DC_FIELD_TIME:
        return dc_time_text(pool, DC_MEMBER(uint64_t, field, row));
    case DC_FIELD_REAL:
        return dc_format(pool, "%.15g", dc_field_number(field, row));
    default:
        return dc_count_text(pool, dc_field_number(field, row));
    }
}

static bool same_pairs(const dc_pairs *a, const dc_pairs *b)
{
    dc_each (pair, a)
        if (!dc_same(pair->value, dc_pairs_find(b, pair->name)))
            return false;
    return a->len == b->len;
}

static bool same_text(const struct dc_field *field, const void *a, const void *b)
{
    struct dc_pool *pool = dc_pool_new();
    bool same = dc_same(dc_field_text(pool, field, a), dc_field_text(pool, field, b));
    dc_pool_free(pool);
    return same;
}

bool dc_field_equal(const struct dc_field *field, const void *a, const void *b)
{
    if (field->type == DC_FIELD_TEXT)
        return dc_same(DC_MEMBER(const char *, field, a), DC_MEMBER(const char *, field, b));
    if (field->type == DC_FIELD_PAIRS)
        return same_pairs(&DC_MEMBER(dc_pairs, field, a), &DC_MEMBER(dc_pairs, field, b));
    if (field->type == DC_FIELD_ENCODINGS)
        return same_text(field, a, b);
    return memcmp(&DC_MEMBER(char, field, a), &DC_MEMBER(char, field, b), sizes[field->type]) == 0;
}

bool dc_field_varies(const struct dc_field *field, const void *row)
{
    return field->type == DC_FIELD_TEXT && dc_same(DC_MEMBER(const char *, field, row), DC_VARIES);
}

static bool is_known(const struct dc_field *field, const void *row)
{
    return !(field->roles & (DC_ROLE_MATCH_IF_KNOWN | DC_ROLE_SHOULD_MATCH)) ||
           !(dc_field_is_none(field, row) || dc_field_varies(field, row));
}

bool dc_field_conflicts(const struct dc_field *field, const void *a, const void *b)
{
    if (field->roles & DC_ROLE_STAND_IN && is_known(field + 1, a) && is_known(field + 1, b))
        return false;
    return !dc_field_equal(field, a, b) && is_known(field, a) && is_known(field, b);
}

void dc_field_copy(struct dc_pool *pool, const struct dc_field *field, void *to, const void *from)
{
    if (field->type == DC_FIELD_TEXT) {
        DC_MEMBER(const char *, field, to) = dc_strdup(pool, DC_MEMBER(const char *, field, from));
    } else if (field->type == DC_FIELD_PAIRS) {
        dc_pairs copy = {0};
        dc_each (pair, &DC_MEMBER(dc_pairs, field, from))
            dc_append(pool, &copy, {dc_strdup(pool, pair->name), dc_strdup(pool, pair->value)});
        DC_MEMBER(dc_pairs, field, to) = copy;
    } else if (field->type == DC_FIELD_ENCODINGS) {
        dc_encoding_labels copy = {0};
        dc_each (it, &DC_MEMBER(dc_encoding_labels, field, from))
            dc_append(pool, &copy,
                      {dc_strdup(pool, it->pmu), it->type, dc_strdup(pool, it->config),
                       dc_strdup(pool, it->config1), dc_strdup(pool, it->from)});
        DC_MEMBER(dc_encoding_labels, field, to) = copy;
    } else {
        memcpy(&DC_MEMBER(char, field, to), &DC_MEMBER(char, field, from), sizes[field->type]);
    }
}

void dc_field_clear(const struct dc_field *field, void *row)
{
    memset(&DC_MEMBER(char, field, row), field->type == DC_FIELD_INDEX ? -1 : 0,
           sizes[field->type]);
}

bool dc_fields_agree(unsigned roles, const void *a, const void *b)
{
    dc_each_field (field, roles)
        if (dc_field_conflicts(field, a, b))
            return false;
    return true;
}

uint64_t dc_fields_hash(unsigned roles, const void *row)
{
    uint64_t hash = 0;
    dc_each_field (field, roles) {
        if (field->type == DC_FIELD_TEXT) {
            hash = dc_hash_text(hash, DC_MEMBER(const char *, field, row));
        } else if (field->type == DC_FIELD_PAIRS) {
            /* A sum, so that their order does not matter. */
            dc_each (pair, &DC_MEMBER(dc_pairs, field, row))
                hash += dc_hash_text(dc_hash_text(0, pair->name), pair->value);
        } else {
            hash = dc_hash_bytes(hash, &DC_MEMBER(char, field, row), sizes[field->type]);
        }
    }
    return hash;
}
