/* Seeded counts, printed as perf would in each locale and with each separator, and read back. */
#include <inttypes.h>
#include <string.h>

#include "base/random.h"
#include "support/imports.h"
#include "support/support.h"

enum { EVENTS = 40, SEEDS = 3 };

static const struct locale {
    const char *group, *point;
    size_t first_group, later_groups; /* digits, from the right */
} locales[] = {
    {"", ".", 3, 3},       {",", ".", 3, 3},      {".", ",", 3, 3},    {"", ",", 3, 3},
    {" ", ",", 3, 3},      {"\u202f", ",", 3, 3}, {"\xa0", ",", 3, 3}, {"'", ".", 3, 3},
    {"\u2019", ".", 3, 3}, {",", ".", 3, 2},      {",", ".", 4, 4},
};

struct count {
    const char *event;
    uint64_t whole;
    int hundredths; /* -1 unless it is a time */
    unsigned share; /* in hundredths of a percent */
};

static struct count random_count(struct dc_random *random, size_t index)
{
    static const char *const shapes[] = {"l2_rqsts.x%zu", "cpu/event=%zu,umask=0x10/", "sys:e%zu"};
    struct count count = {.hundredths = -1, .share = 10000};
    count.event = dc_format(test_pool(), shapes[dc_random_below(random, DC_LENGTH(shapes))], index);
    count.whole = dc_random_next(random);
    count.whole >>= 8 + dc_random_below(random, 56);
    if (!dc_random_below(random, 4))
        count.hundredths = (int)dc_random_below(random, 100);
    if (dc_random_below(random, 2))
        count.share = 1 + (unsigned)dc_random_below(random, 9900);
    return count;
}

static const char *grouped(const struct locale *locale, uint64_t number)
{
    char *head = dc_format(test_pool(), "%" PRIu64, number);
    const char *tail = "";
    for (size_t size = locale->first_group; strlen(head) > size; size = locale->later_groups) {
        char *cut = head + strlen(head) - size;
        tail = dc_format(test_pool(), "%s%s%s", locale->group, cut, tail);
        *cut = '\0';
    }
    return dc_format(test_pool(), "%s%s", head, tail);
}

/* `form` is "text", "json" or a separator. */
static const char *line_of(const struct count *count, const struct locale *locale, const char *form)
{
    struct dc_pool *pool = test_pool();
    bool is_time = count->hundredths >= 0;
    const char *unit = is_time ? "msec" : "";
    const char *decimals =
        is_time ? dc_format(pool, "%s%02d", locale->point, count->hundredths) : "";
    const char *share =
        dc_format(pool, "%u%s%02u", count->share / 100, locale->point, count->share % 100);
    unsigned running = count->share * 1000;
    if (dc_same(form, "text"))
        return dc_format(pool, "%18s %-4s %-32s #    1%s250 M/sec   (%s%%)\n",
                         dc_format(pool, "%s%s", grouped(locale, count->whole), decimals), unit,
                         count->event, locale->point, share);
    if (dc_same(form, "json"))
        return dc_format(pool,
                         "{\"counter-value\" : \"%" PRIu64 "%s%02d0000\", \"unit\" : \"%s\", "
                         "\"event\" : \"%s\", \"event-runtime\" : %u, \"pcnt-running\" : %s}\n",
                         count->whole, locale->point, DC_MAX(count->hundredths, 0), unit,
                         count->event, running, share);
    const char *fields[] = {dc_format(pool, "%" PRIu64 "%s", count->whole, decimals),
                            unit,
                            count->event,
                            dc_format(pool, "%u", running),
                            share,
                            dc_format(pool, "1%s250", locale->point),
                            "M/sec\n"};
    return dc_join(pool, &(dc_strings){fields, DC_LENGTH(fields), 0}, form);
}

static void check_form(const struct locale *locale, const char *form, uint64_t seed)
{
    struct dc_random random = dc_random_seed(seed, (uint64_t)(locale - locales));
    struct count counts[EVENTS];
    dc_strings lines = {0};
    if (dc_same(form, "text"))
        dc_append(test_pool(), &lines, " Performance counter stats for 'x':\n\n");
    for (size_t i = 0; i < EVENTS; i++) {
        counts[i] = random_count(&random, i);
        dc_append(test_pool(), &lines, line_of(&counts[i], locale, form));
    }
    const struct dc_dataset *dataset = import_text(dc_join(test_pool(), &lines, ""));
    assert_int_equal(dataset->series.len, EVENTS);
    for (size_t i = 0; i < EVENTS; i++) {
        const struct dc_series *series = dataset->series.at[i];
        const struct dc_reading *reading = series->readings.at;
        long double want = counts[i].whole + DC_MAX(counts[i].hundredths, 0) / 100.0L;
        assert_string_equal(series->key.event, counts[i].event);
        assert_near(reading->value, want, want * 1e-18L);
        assert_near((double)reading->running / (double)reading->enabled, counts[i].share / 1e4,
                    1e-6);
    }
}

static void no_locale_or_separator_changes_a_value(void **state)
{
    static const char *const forms[] = {"text", "json", ",", ";", "\t", "|", " ", ":", "::", ", "};
    (void)state;
    for (size_t i = 0; i < DC_LENGTH(locales); i++)
        for (size_t j = 0; j < DC_LENGTH(forms); j++)
            for (uint64_t seed = 0; seed < SEEDS; seed++)
                check_form(&locales[i], forms[j], seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_locale_or_separator_changes_a_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
