#include "record/line.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/dataset.h"
#include "record/json.h"
#include "record/line_functions.h"
#include "record/line_parts.h"

/* Every value that we write, but for "functions", "parts" and "identity", is a whole number or a
 * list of lists of numbers.
 */

static const char *const ending_keys[] = {"exit", "signal", "timed_out", "stopped"};

struct line_key {
    const char *key;
    size_t offset;
};

/* The first two are always written; the others only when they are not 0. */
static const struct line_key numbers[] = {
    {"pass", offsetof(struct dc_run, pass)},
    {"round", offsetof(struct dc_run, round)},
    {"wall_ns", offsetof(struct dc_run, outcome.wall_ns)},
    {"user_ns", offsetof(struct dc_run, outcome.user_ns)},
    {"left_running", offsetof(struct dc_run, outcome.left_running)},
    {"prepare_left", offsetof(struct dc_run, outcome.prepare_left)},
    {"lost_at_exec", offsetof(struct dc_run, outcome.lost_at_exec)},
    {"unwatched", offsetof(struct dc_run, outcome.unwatched)},
    {"never_enabled", offsetof(struct dc_run, outcome.never_enabled)},
    {"ignored_commands", offsetof(struct dc_run, outcome.ignored_commands)},
    {"skewed", offsetof(struct dc_run, outcome.skewed)},
    {"unattached", offsetof(struct dc_run, outcome.unattached)},
    {"clock_ns", offsetof(struct dc_run, clock_ns)},
    {"turns_ns", offsetof(struct dc_run, turns_ns)},
    {"rotated_ns", offsetof(struct dc_run, time.elapsed_ns)},
    {"stalled_ns", offsetof(struct dc_run, time.stalled_ns)},
    {"switch_ns", offsetof(struct dc_run, switch_ns)},
};

static const struct line_key count_lists[] = {
    {"counts", offsetof(struct dc_entry, counts)},
    {"twins", offsetof(struct dc_entry, twin)},
    {"openings", offsetof(struct dc_entry, opening)},
    {"marked", offsetof(struct dc_entry, marks)},
};

/* Members of an entry that hold nothing but doubles. */
static const struct real_list {
    struct line_key key;
    size_t size;
} real_lists[] = {
    {{"stalls", offsetof(struct dc_entry, turns.stalls)}, sizeof(struct dc_stall_sums)},
    {{"checks", offsetof(struct dc_entry, turns.checks)}, DC_CHECKS * sizeof(struct dc_check_sums)},
};

static double *real_at(const struct dc_entry *entry, const struct line_key *list, size_t index)
{
    return (double *)((char *)entry + list->offset + index * sizeof(double));
}

static dc_counts *list_of(const struct dc_entry *entry, const struct line_key *list)
{
    return (dc_counts *)((char *)entry + list->offset);
}

static void write_counts(FILE *out, const struct dc_run *run, const struct line_key *list)
{
    size_t total = 0;
    dc_each (entry, &run->entries)
        total += list_of(entry, list)->len;
    if (!total)
        return;
    fprintf(out, ",\"%s\":[", list->key);
    dc_each (entry, &run->entries) {
        const dc_counts *counts = list_of(entry, list);
        fputs(entry == run->entries.at ? "[" : ",[", out);
        dc_each (count, counts)
            fprintf(out, "%s%" PRIu64 ",%" PRIu64 ",%" PRIu64, count == counts->at ? "" : ",",
                    count->raw, count->enabled, count->running);
        fputc(']', out);
    }
    fputc(']', out);
}

static void write_turns(FILE *out, const struct dc_run *run)
{
    bool any = false;
    dc_each (entry, &run->entries)
        any |= entry->turns.turns > 0;
    if (!any)
        return;
    dc_each (entry, &run->entries) {
        const struct dc_turn_sums *sums = &entry->turns;
        fprintf(out, "%s[%.17g,%.17g,%.17g,%.17g,%.17g,%.17g",
                entry == run->entries.at ? ",\"turns\":[" : ",", sums->turns, sums->first,
                sums->largest, sums->count_steps, sums->cross_steps, sums->length_steps);
        for (unsigned i = 0; i < sums->earlier; i++)
            fprintf(out, ",%.9g", sums->correlations[i]);
        fputc(']', out);
    }
    fputc(']', out);
}

static void write_reals(FILE *out, const struct dc_run *run, const struct real_list *list)
{
    bool any = false;
    dc_each (entry, &run->entries)
        for (size_t i = 0; i < list->size / sizeof(double); i++)
            any |= *real_at(entry, &list->key, i) != 0;
    if (!any)
        return;
    fprintf(out, ",\"%s\":", list->key.key);
    dc_each (entry, &run->entries) {
        fputs(entry == run->entries.at ? "[" : "],", out);
        for (size_t i = 0; i < list->size / sizeof(double); i++)
            fprintf(out, "%c%.17g", i ? ',' : '[', *real_at(entry, &list->key, i));
    }
    fputs("]]", out);
}

/* Takes the value, which may be NULL. */
static void write_json(FILE *out, const char *key, json_t *value)
{
    if (value) {
        fprintf(out, ",\"%s\":", key);
        json_dumpf(value, out, JSON_COMPACT);
    }
    json_decref(value);
}

static void write_identity(FILE *out, const struct dc_series *identity)
{
    json_t *json = json_object();
    dc_each_field (field, DC_ROLE_IDENTITY)
        json_object_update_new(json, dc_json_pack((struct dc_field[]){*field, {0}}, identity));
    write_json(out, "identity", json);
}

char *dc_line_write(struct dc_pool *pool, const struct dc_run *run)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        dc_out_of_memory();
    for (size_t i = 0; i < DC_LENGTH(numbers); i++) {
        uint64_t value = *(const uint64_t *)((const char *)run + numbers[i].offset);
        if (value || i < 2)
            fprintf(out, "%c\"%s\":%" PRIu64, i ? ',' : '{', numbers[i].key, value);
    }
    fprintf(out, ",\"%s\":%" PRIu64, ending_keys[run->outcome.ending], run->outcome.code);
    for (size_t i = 0; i < DC_LENGTH(count_lists); i++)
        write_counts(out, run, &count_lists[i]);
    write_turns(out, run);
    for (size_t i = 0; i < DC_LENGTH(real_lists); i++)
        write_reals(out, run, &real_lists[i]);
    if (run->identity)
        write_identity(out, run->identity);
    write_json(out, "functions", dc_functions_pack(run));
    write_json(out, "parts", dc_parts_pack(run));
    dc_each (mark, &run->marks)
        fprintf(out, "%s[%" PRIu64 ",%" PRIu64 "]", mark == run->marks.at ? ",\"marks\":[" : ",",
                mark->wall_ns, mark->clock_ns);
    fputs(run->marks.len ? "]}\n" : "}\n", out);
    if (fclose(out))
        dc_out_of_memory();
    char *line = dc_strdup(pool, text);
    free(text);
    return line;
}

struct line_scanner {
    struct dc_pool *pool;
    const char *at;
    struct dc_run *run;
    unsigned required; /* bits: pass, round, ending */
    json_t *functions, *parts;
};

static void skip_space(struct line_scanner *in)
{
    while (*in->at == ' ' || *in->at == '\t' || *in->at == '\r' || *in->at == '\n')
        in->at++;
}

static bool take(struct line_scanner *in, char wanted)
{
    skip_space(in);
    if (*in->at != wanted)
        return false;
    in->at += wanted != '\0';
    return true;
}

static bool take_key(struct line_scanner *in, const char *key)
{
    size_t length = strlen(key);
    if (strncmp(in->at, key, length) != 0 || in->at[length] != '"')
        return false;
    const char *colon = in->at + length + 1;
    colon += strspn(colon, " \t\r\n");
    if (*colon == ':')
        in->at = colon + 1;
    return *colon == ':';
}

static bool take_whole(struct line_scanner *in, uint64_t *value)
{
    skip_space(in);
    const char *start = in->at;
    uint64_t sum = 0;
    for (; *in->at >= '0' && *in->at <= '9'; in->at++)
        if (__builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, *in->at - '0', &sum))
            return false;
    *value = sum;
    return in->at > start;
}

static bool take_real(struct line_scanner *in, double *value)
{
    char *end;
    *value = strtod(in->at, &end);
    bool found = end > in->at && isfinite(*value);
    in->at = end;
    return found;
}

static struct dc_entry *entry_at(struct line_scanner *in, size_t index)
{
    struct dc_run *run = in->run;
    if (index < run->entries.len)
        return &run->entries.at[index];
    if (index == run->entries.cap) {
        run->entries.cap = 2 * index + 16;
        run->entries.at =
            dc_resize(in->pool, run->entries.at, run->entries.cap, sizeof(struct dc_entry));
        memset(&run->entries.at[index], 0, (run->entries.cap - index) * sizeof(struct dc_entry));
    }
    struct dc_entry *entry = &run->entries.at[run->entries.len++];
    entry->counts.len = entry->twin.len = entry->opening.len = entry->marks.len = 0;
    entry->functions.len = 0;
    entry->turns = (struct dc_turn_sums){0};
    return entry;
}

/* Each of these reads the inside of one inner list, and its closing bracket. */
typedef bool inner_reader(struct line_scanner *in, size_t index, const struct line_key *list);

static bool take_counts(struct line_scanner *in, size_t index, const struct line_key *list)
{
    dc_counts *counts = list_of(entry_at(in, index), list);
    if (take(in, ']'))
        return true;
    do {
        struct dc_count *count = dc_push(in->pool, counts);
        if (!take_whole(in, &count->raw) || !take(in, ',') || !take_whole(in, &count->enabled) ||
            !take(in, ',') || !take_whole(in, &count->running))
            return false;
    } while (take(in, ','));
    return take(in, ']');
}

static bool take_turns(struct line_scanner *in, size_t index, const struct line_key *list)
{
    (void)list;
    struct dc_turn_sums *sums = &entry_at(in, index)->turns;
    double *fields[] = {&sums->turns,       &sums->first,       &sums->largest,
                        &sums->count_steps, &sums->cross_steps, &sums->length_steps};
    for (size_t i = 0; i < DC_LENGTH(fields); i++)
        if ((i && !take(in, ',')) || !take_real(in, fields[i]))
            return false;
    for (double r; sums->earlier < DC_LENGTH(sums->correlations) && take(in, ',');) {
        if (!take_real(in, &r) || fabs(r) > 1)
            return false;
        sums->correlations[sums->earlier++] = (float)r;
    }
    return sums->turns < 1e12 && take(in, ']');
}

static bool take_reals(struct line_scanner *in, size_t index, const struct line_key *list)
{
    const struct dc_entry *entry = entry_at(in, index);
    for (size_t i = 0; i < ((const struct real_list *)list)->size / sizeof(double); i++)
        if ((i && !take(in, ',')) || !take_real(in, real_at(entry, list, i)))
            return false;
    return take(in, ']');
}

static bool take_mark(struct line_scanner *in, size_t index, const struct line_key *list)
{
    (void)index, (void)list;
    struct dc_mark *mark = dc_push(in->pool, &in->run->marks);
    return take_whole(in, &mark->wall_ns) && take(in, ',') && take_whole(in, &mark->clock_ns) &&
           take(in, ']');
}

static bool take_lists(struct line_scanner *in, inner_reader *inner, const struct line_key *list)
{
    size_t index = 0;
    if (!take(in, '['))
        return false;
    do {
        if (!take(in, '[') || !inner(in, index++, list))
            return false;
    } while (take(in, ','));
    return take(in, ']');
}

static json_t *take_json(struct line_scanner *in, size_t flags)
{
    json_error_t end;
    json_t *value = json_loads(in->at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | flags, &end);
    in->at += value ? end.position : 0;
    return value;
}

static bool skip_value(struct line_scanner *in)
{
    json_t *value = take_json(in, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL);
    bool found = value;
    json_decref(value);
    return found;
}

static bool take_identity(struct line_scanner *in)
{
    json_error_t end;
    struct dc_error ignored;
    struct dc_series *identity = dc_new(in->pool, struct dc_series, 1);
    json_t *json = json_loads(in->at, JSON_DISABLE_EOF_CHECK, &end);
    bool sound = json_is_object(json);
    dc_each_field (field, DC_ROLE_IDENTITY)
        sound = sound && !dc_json_unpack(in->pool, json, (struct dc_field[]){*field, {0}}, identity,
                                         &ignored);
    json_decref(json);
    in->at += sound ? end.position : 0;
    in->run->identity = identity;
    return sound;
}

static bool take_member(struct line_scanner *in)
{
    if (!take(in, '"'))
        return false;
    for (size_t i = 0; i < DC_LENGTH(numbers); i++) {
        if (take_key(in, numbers[i].key)) {
            in->required |= i < 2 ? 1U << i : 0;
            return take_whole(in, (uint64_t *)((char *)in->run + numbers[i].offset));
        }
    }
    for (size_t i = 0; i < DC_LENGTH(ending_keys); i++) {
        if (take_key(in, ending_keys[i])) {
            in->required |= 4;
            in->run->outcome.ending = (enum dc_ending)i;
            return take_whole(in, &in->run->outcome.code);
        }
    }
    for (size_t i = 0; i < DC_LENGTH(count_lists); i++)
        if (take_key(in, count_lists[i].key))
            return take_lists(in, take_counts, &count_lists[i]);
    for (size_t i = 0; i < DC_LENGTH(real_lists); i++)
        if (take_key(in, real_lists[i].key.key))
            return take_lists(in, take_reals, &real_lists[i].key);
    if (take_key(in, "turns"))
        return take_lists(in, take_turns, NULL);
    if (take_key(in, "marks"))
        return take_lists(in, take_mark, NULL);
    if (take_key(in, "functions"))
        return !in->functions && (in->functions = take_json(in, JSON_REJECT_DUPLICATES));
    if (take_key(in, "parts"))
        return !in->parts && (in->parts = take_json(in, JSON_REJECT_DUPLICATES));
    if (take_key(in, "identity"))
        return take_identity(in);
    /* A later release added it. Its name is skipped as a string, from the opening quote. */
    in->at--;
    return skip_value(in) && take(in, ':') && skip_value(in);
}

int dc_line_read(struct dc_pool *pool, const char *line, struct dc_run *run, struct dc_error *error)
{
    dc_each (entry, &run->entries)
        dc_parts_release(entry);
    *run = (struct dc_run){.entries = run->entries, .marks = run->marks, .names = run->names};
    run->entries.len = run->marks.len = 0;
    struct line_scanner in = {.pool = pool, .at = line, .run = run};
    bool sound = take(&in, '{');
    do
        sound = sound && take_member(&in);
    while (sound && take(&in, ','));
    sound = sound && (!in.functions || dc_functions_unpack(pool, in.functions, run));
    sound = sound && (!in.parts || dc_parts_unpack(pool, in.parts, run));
    json_decref(in.functions);
    json_decref(in.parts);
    if (sound && take(&in, '}') && take(&in, '\0') && in.required == 7)
        return 0;
    return dc_fail(error, DC_USAGE, "not a whole run (at column %td)", in.at - line + 1);
}
