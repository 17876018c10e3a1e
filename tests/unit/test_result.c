#include <stdio.h>
#include <string.h>

#include "analysis/summary/summary.h"
#include "base/random.h"
#include "record/line.h"
#include "record/result.h"
#include "support/datasets.h"
#include "support/support.h"

static char *version_1(void)
{
    shell_ok("cp '%s' v1", source_path("tests/fixtures/version-1.jsonl"));
    return read_file("v1");
}

/* NULL if it is refused. */
static struct dc_dataset *read_text(char *text, size_t length, struct dc_error *error)
{
    struct dc_dataset *dataset = made_up_dataset();
    FILE *file = fmemopen(text, length, "r");
    assert_non_null(file);
    int status = dc_result_read(file, "f", dataset, error);
    fclose(file);
    return status ? NULL : dataset;
}

static const struct dc_findings *findings_of(struct dc_dataset *dataset)
{
    return &summary_of(dataset)->findings;
}

static void add_counts(struct dc_random *random, dc_counts *counts, size_t count)
{
    while (count--)
        dc_append(
            test_pool(), counts,
            {dc_random_next(random), dc_random_next(random) >> 20, dc_random_next(random) >> 40});
}

static void a_run_survives_its_line_to_the_last_digit(void **state)
{
    (void)state;
    struct dc_random random = dc_random_seed(1, 0);
    struct dc_run back = {0};
    struct dc_error error;
    for (int i = 0; i < 200; i++) {
        struct dc_run run = {.pass = dc_random_next(&random), .clock_ns = dc_random_next(&random)};
        for (size_t marks = dc_random_below(&random, 3); marks--;)
            dc_append(test_pool(), &run.marks, {dc_random_next(&random), dc_random_next(&random)});
        for (size_t entries = 1 + dc_random_below(&random, 20); entries--;) {
            struct dc_entry *entry = dc_push(test_pool(), &run.entries);
            add_counts(&random, &entry->counts, 2);
            add_counts(&random, &entry->twin, dc_random_below(&random, 3));
            add_counts(&random, &entry->marks, 2 * run.marks.len);
            entry->turns = (struct dc_turn_sums){
                9,
                1,
                2,
                (double)dc_random_next(&random) / 7,
                -0.1,
                3,
                .stalls = {0.1, 2, (double)dc_random_next(&random) / 3, -4, 5},
                .checks[1] = {1, 2, 3, 4, -5, 6, 7, 8, 9, 0.3}};
        }
        const char *line = dc_line_write(test_pool(), &run);
        assert_int_equal(dc_line_read(test_pool(), line, &back, &error), 0);
        assert_int_equal(back.entries.len, run.entries.len);
        dc_each (entry, &run.entries) {
            const struct dc_entry *read = &back.entries.at[entry - run.entries.at];
            assert_memory_equal(read->counts.at, entry->counts.at, 2 * sizeof(struct dc_count));
            assert_memory_equal(&read->turns, &entry->turns, sizeof(entry->turns));
        }
        assert_string_equal(dc_line_write(test_pool(), &back), line);
    }
}

static void a_file_cut_anywhere_loses_only_the_cut_run(void **state)
{
    (void)state;
    char *text = version_1();
    size_t header = strcspn(text, "\n") + 1, whole = 0;
    struct dc_error error;
    assert_null(read_text(text, header / 2, &error));
    for (size_t length = header; text[length]; length++) {
        whole += text[length] == '\n';
        if (length % 97 && text[length] != '\n')
            continue;
        struct dc_dataset *dataset = read_text(text, length, &error);
        assert_non_null(dataset);
        assert_int_equal(dataset->runs, whole);
        assert_int_equal(!!dc_findings_find(findings_of(dataset), DC_CODE_CUT_SHORT),
                         text[length] != '\n' && text[length - 1] != '\n');
    }
    assert_true(whole > 10);
}

static void damage_before_the_end_is_refused_with_its_line(void **state)
{
    (void)state;
    char *text = version_1();
    struct dc_error error;
    strstr(text, "\"counts\":[[")[11] = 'x';
    assert_null(read_text(text, strlen(text), &error));
    assert_contains(error.cause, "f:2:");
}

static void a_doubled_run_is_refused(void **state)
{
    (void)state;
    version_1();
    char *text = shell_ok("cat v1; tail -n 1 v1").out;
    struct dc_error error;
    assert_null(read_text(text, strlen(text), &error));
    assert_contains(error.cause, "f:20:");
}

static void a_newer_version_is_refused_by_name(void **state)
{
    (void)state;
    char text[] = "{\"format\":\"detcount-result\",\"version\":99}\n";
    struct dc_error error;
    assert_null(read_text(text, strlen(text), &error));
    assert_int_equal(error.fault, DC_USAGE);
    assert_contains(error.cause, "version 99");
}

/* Files with only the fields that are required: events a and b in one pass, and c in another. */
#define ROW(event, more)                                                                           \
    "{'workload':'w','event':'" event "','privilege':'user','source':'perf_event',"                \
    "'combine':'raw'," more "}"
#define OFF "'mux':'off'"
#define HEADER_WITH(version, more, a)                                                              \
    "{'format':'detcount-result','version':" #version "," more "'id':'1',"                         \
    "'passes':[{'rows':[0,1],'rounds':1},{'rows':[2],'rounds':1}],"                                \
    "'rows':[" ROW("a", a) "," ROW("b", OFF) "," ROW("c", OFF) "]}\n"
#define HEADER(more) HEADER_WITH(2, more, OFF)
#define FIRST(more) "{" more ",'pass':0,'round':0,'counts':[[6,9,9],[3,9,9]]}\n"
#define SECOND(more) "{'pass':1,'round':0,'counts':[[5,9,9]]," more "}\n"
#define RUNS FIRST("'exit':0") SECOND("'exit':0")
#define OTHER_FILE(event, more)                                                                    \
    "{'format':'detcount-result','version':2,'id':'2','passes':[],"                                \
    "'rows':[" ROW(event, more) "]}\n"
#define ANY_VALUES                                                                                 \
    "'n':-1.5e3,'big':18446744073709551615,'t':true,'z':null,'s':'}],\\'\\u0000',"                 \
    "'o':{'pass':[7,{}]},'pass\\'':7,'':[]"

/* Apostrophes stand for quotes. */
static struct dc_dataset *read_sketch(const char *sketch, struct dc_error *error)
{
    char *text = dc_strdup(test_pool(), sketch);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    return read_text(text, strlen(text), error);
}

static struct dc_dataset *accepted(const char *sketch)
{
    struct dc_error error;
    struct dc_dataset *dataset = read_sketch(sketch, &error);
    if (!dataset)
        fail_msg("%s", error.cause);
    return dataset;
}

static void assert_refused(const char *sketch, const char *name)
{
    struct dc_error error;
    assert_null(read_sketch(sketch, &error));
    assert_int_equal(error.fault, DC_USAGE);
    assert_contains(error.cause, name);
}

static const char *events_of(const struct dc_finding *finding)
{
    dc_strings events = {0};
    assert_non_null(finding);
    dc_each (row, &finding->rows)
        dc_append(test_pool(), &events, (*row)->event);
    return dc_join(test_pool(), &events, " ");
}

static void missing_fields_take_their_defaults(void **state)
{
    (void)state;
    const struct dc_series *a = accepted(HEADER("") RUNS)->series.at[0];
    assert_string_equal(a->key.set, "default");
    assert_int_equal(a->method.group, -1);
    assert_near(a->readings.at->value, 6, 0);
    assert_refused(HEADER_WITH(2, "", "'copy':0"), "mux");
    assert_refused(HEADER_WITH(2, "", OFF ",'scale':'2'"), "scale");
}

static void unknown_keys_are_skipped(void **state)
{
    (void)state;
    const struct dc_dataset *dataset =
        accepted(HEADER_WITH(2, ANY_VALUES ",", ANY_VALUES "," OFF) FIRST(ANY_VALUES ",'exit':0")
                     SECOND("'exit':0," ANY_VALUES));
    assert_int_equal(dataset->runs, 2);
    assert_near(dataset->series.at[0]->readings.at->value, 6, 0);
    assert_near(dataset->series.at[2]->readings.at->value, 5, 0);
    assert_refused(HEADER("") FIRST("'new':[1,'exit':0"), "f:2:");
}

static void what_would_change_the_counts_is_refused_by_name(void **state)
{
    (void)state;
    assert_refused(HEADER_WITH(2, "'requires':['event','later'],", OFF ",'later':'x'"), "later");
    assert_refused(HEADER_WITH(2, "", "'mux':'adaptive'"), "adaptive");
    assert_refused(HEADER("") FIRST("'detached':0"), "f:2:");
}

static void a_header_requires_the_fields_that_it_uses(void **state)
{
    (void)state;
    const struct dc_dataset *dataset =
        accepted(HEADER_WITH(2, "", OFF ",'place':'S0','scale':2,'unit':'J'"));
    assert_contains(dc_header_write(test_pool(), &dataset->run_index->sets.at[0]->header),
                    "\"requires\":[\"workload\",\"set\",\"event\",\"place\",\"scale\"]");
}

static void an_unknown_finding_keeps_its_severity_and_rows(void **state)
{
    (void)state;
    struct dc_dataset *dataset = accepted(
        HEADER("'findings':[{'code':'later','severity':'invalid','text':'T','rows':[1]}],"));
    dataset = accepted(dc_header_write(test_pool(), &dataset->run_index->sets.at[0]->header));
    const struct dc_finding *finding = findings_of(dataset)->at[0];
    assert_string_equal(finding->code, "later");
    assert_int_equal(finding->severity, DC_INVALID);
    assert_string_equal(events_of(finding), "b");
}

static void the_sentences_of_version_1_become_findings_of_that_file(void **state)
{
    (void)state;
#define OLD HEADER_WITH(1, "'notes':['N'],'warnings':['W'],", OFF) RUNS
    const struct dc_findings *alone = findings_of(accepted(OLD));
    assert_string_equal(dc_findings_find(alone, DC_CODE_SAVED_NOTE)->text, "N");
    assert_string_equal(events_of(dc_findings_find(alone, DC_CODE_SET_UID)), "");
    const struct dc_findings *pooled = findings_of(accepted(OLD OTHER_FILE("d", OFF)));
    assert_string_equal(events_of(dc_findings_find(pooled, DC_CODE_SET_UID)), "a b c");
}

static void a_warning_covers_its_pass_and_what_is_derived_from_it(void **state)
{
    (void)state;
#define DERIVING HEADER("'derive':['r = a / b','s = r - b'],")
    static const struct {
        const char *file;
        enum dc_code code;
        const char *events;
    } cases[] = {
        {DERIVING FIRST("'exit':0,'left_running':1") SECOND("'exit':0"), DC_CODE_CHILDREN_KILLED,
         "a b r s"},
        {DERIVING FIRST("'exit':0") SECOND("'exit':0,'user_ns':900000000"), DC_CODE_COUNTERS_LOST,
         "c"},
        {DERIVING FIRST("'exit':0") SECOND("'exit':1"), DC_CODE_WORKLOAD_FAILED, "c"},
        {DERIVING FIRST("'exit':0"), DC_CODE_INCOMPLETE, "c"},
        {DERIVING FIRST("'exit':0") "{'pass':1", DC_CODE_CUT_SHORT, "c"},
        {HEADER("'shard':2,'shards':2,"), DC_CODE_INCOMPLETE, "a b c"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++) {
        const struct dc_findings *findings = findings_of(accepted(cases[i].file));
        assert_string_equal(events_of(dc_findings_find(findings, cases[i].code)), cases[i].events);
    }
}

static void what_is_derived_from_an_invalid_row_is_invalid(void **state)
{
    (void)state;
    struct dc_dataset *dataset = accepted(HEADER("'derive':['r = a / b'],") RUNS);
    dc_finding_add_row(dataset->pool, &dataset->findings, DC_CODE_IMPLAUSIBLE,
                       &dataset->series.at[1]->key, "too high.", NULL);
    assert_string_equal(events_of(dc_findings_find(findings_of(dataset), DC_CODE_IMPLAUSIBLE)),
                        "b r");
}

static void rows_pool_only_if_measured_alike(void **state)
{
    (void)state;
    assert_int_equal(accepted(HEADER("") OTHER_FILE("a", OFF ",'order':3"))->series.len, 3);
    assert_refused(HEADER("") OTHER_FILE("a", OFF ",'controls':'no-aslr'"), "controls");
    assert_refused(HEADER("") OTHER_FILE("a", OFF ",'scale':2"), "scale");
}

static void an_unknown_value_conflicts_with_none(void **state)
{
    (void)state;
    const char *unknown = NULL, *one = "1", *two = "2";
    struct dc_field field = {.name = "digest", .roles = DC_ROLE_MATCH_IF_KNOWN};
    assert_false(dc_field_conflicts(&field, &unknown, &one));
    assert_true(dc_field_conflicts(&field, &one, &two));
    field.roles = DC_ROLE_MUST_MATCH;
    assert_true(dc_field_conflicts(&field, &unknown, &one));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_survives_its_line_to_the_last_digit),
        cmocka_unit_test(a_file_cut_anywhere_loses_only_the_cut_run),
        cmocka_unit_test(damage_before_the_end_is_refused_with_its_line),
        cmocka_unit_test(a_doubled_run_is_refused),
        cmocka_unit_test(a_newer_version_is_refused_by_name),
        cmocka_unit_test(missing_fields_take_their_defaults),
        cmocka_unit_test(unknown_keys_are_skipped),
        cmocka_unit_test(what_would_change_the_counts_is_refused_by_name),
        cmocka_unit_test(a_header_requires_the_fields_that_it_uses),
        cmocka_unit_test(an_unknown_finding_keeps_its_severity_and_rows),
        cmocka_unit_test(the_sentences_of_version_1_become_findings_of_that_file),
        cmocka_unit_test(a_warning_covers_its_pass_and_what_is_derived_from_it),
        cmocka_unit_test(what_is_derived_from_an_invalid_row_is_invalid),
        cmocka_unit_test(rows_pool_only_if_measured_alike),
        cmocka_unit_test(an_unknown_value_conflicts_with_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
