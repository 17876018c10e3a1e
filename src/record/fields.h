/*
 * The one description of a row's key and method. To add a field, give struct dc_key or struct
 * dc_method a member and dc_row_fields a row: its roles say what follows from it.
 */
#pragma once

#include "base/map.h"
#include "base/text.h"

/* Each has a C type, and some have a value that means "none". */
enum dc_field_type {
    DC_FIELD_TEXT,      /* const char *, or NULL */
    DC_FIELD_BOOL,      /* bool; false is none */
    DC_FIELD_TERM,      /* an enumeration, written by name */
    DC_FIELD_NUMBER,    /* unsigned */
    DC_FIELD_COUNT,     /* unsigned, or 0 */
    DC_FIELD_INDEX,     /* int, or -1 */
    DC_FIELD_TIME,      /* uint64_t nanoseconds, or 0. Tables give seconds, and files NAME_ns */
    DC_FIELD_REAL,      /* double, or 0 */
    DC_FIELD_PAIRS,     /* dc_pairs, in any order */
    DC_FIELD_ENCODINGS, /* dc_encoding_labels, which are equal where their text is */
    DC_FIELD_U64,       /* uint64_t, below 2^63. From here on they are not for rows */
    DC_FIELD_STRINGS,   /* dc_strings */
    DC_FIELD_INDEXES,   /* dc_indexes */
};

enum dc_role {
    DC_ROLE_REQUIRED = 1 << 0, /* a result file can't leave it out */

    /* A key field is in every table. A reader that does not know it refuses a file that sets it. */
    DC_ROLE_KEY = 1 << 1,
    DC_ROLE_CONFIGURATION = 1 << 2, /* names what was run */
    DC_ROLE_SCOPE = 1 << 3,         /* names a part of a run, which a formula's operands share */
    DC_ROLE_ROTATION = 1 << 4,      /* may differ in a row's truth, and between compared rows */

    /* What a difference in a method field does to pooling and --resume. */
    DC_ROLE_ESSENTIAL = 1 << 5,      /* stops them, and older readers refuse it as they do a key */
    DC_ROLE_MUST_MATCH = 1 << 6,     /* stops them; "none" is a value like any other */
    DC_ROLE_MATCH_IF_KNOWN = 1 << 7, /* stops them; "none" is unknown, as in an older file */
    DC_ROLE_SHOULD_MATCH = 1 << 8,   /* gives a warning; "none" is unknown */
    DC_ROLES_OF_POOLING = DC_ROLE_ESSENTIAL | DC_ROLE_MUST_MATCH | DC_ROLE_MATCH_IF_KNOWN,

    DC_ROLE_SAME_IN_TRUTH = 1 << 9, /* a row that differs in it is not this one's truth */
    DC_ROLE_INHERITED = 1 << 10,    /* a derived row takes it from its left operand */
    DC_ROLE_COMPARED = 1 << 11,     /* `compare` lists it where two known values differ */

    /* The tables in which a method field is a column. */
    DC_ROLE_IN_REPORT = 1 << 12,
    DC_ROLE_IN_COMPARE = 1 << 13,
    DC_ROLE_IN_READINGS = 1 << 14,

    /* Says what was measured: all rows of one event must agree, and a run may bring it. */
    DC_ROLE_IDENTITY = 1 << 15,
    DC_ROLE_STAND_IN = 1 << 16, /* counts only where one of two rows lacks the next field */
};

/* A text that differed from run to run by design. It conflicts with no other. */
#define DC_VARIES "(varies from run to run)"

/* One member of a struct. A table of them ends with a zeroed one. */
struct dc_field {
    const char *name;
    enum dc_field_type type;
    size_t offset;
    unsigned roles;
    const char *const *terms;
};

/* Of struct dc_series. That begins with its key, so a struct dc_key will do for the key fields. */
extern const struct dc_field dc_row_fields[];
#define DC_MAX_ROW_FIELDS 64

/* `it` points at each row field that has any of the roles. */
#define dc_each_field(it, any_of)                                                                  \
    for (const struct dc_field *it = dc_next_field(dc_row_fields, any_of); it;                     \
         it = dc_next_field(it + 1, any_of))

static inline const struct dc_field *dc_next_field(const struct dc_field *field, unsigned roles)
{
    while (field->name && !(field->roles & roles))
        field++;
    return field->name ? field : NULL;
}

/* The member itself. */
#define DC_MEMBER(type, field, object) (*(type *)((char *)(object) + (field)->offset))

bool dc_field_is_none(const struct dc_field *field, const void *row);
/* NaN for none, and for a field that is not a number. A time is in seconds. */
double dc_field_number(const struct dc_field *field, const void *row);
/* For people; NULL for none. */
const char *dc_field_text(struct dc_pool *pool, const struct dc_field *field, const void *row);

bool dc_field_varies(const struct dc_field *field, const void *row);
bool dc_field_equal(const struct dc_field *field, const void *a, const void *b);
/* Unequal, and not merely because one is unknown. */
bool dc_field_conflicts(const struct dc_field *field, const void *a, const void *b);
/* A deep copy into the pool. */
void dc_field_copy(struct dc_pool *pool, const struct dc_field *field, void *to, const void *from);
void dc_field_clear(const struct dc_field *field, void *row);

/* These go over the fields that have any of the roles. */
bool dc_fields_agree(unsigned roles, const void *a, const void *b);
uint64_t dc_fields_hash(unsigned roles, const void *row);
