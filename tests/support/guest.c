#include "support/guest.h"

#include <stdlib.h>

enum { UNAVAILABLE = 77 };

static DC_ARRAY(const char *const *) commands;
static const char *guest_options;

void guest_prepare(const struct CMUnitTest *tests, size_t count, const char *options)
{
    guest_options = options;
    for (size_t i = 0; i < count; i++)
        for (const char *const *command = tests[i].initial_state; *command; command++)
            dc_append(test_pool(), &commands, command);
}

/* `repeat N EVENT` is there to write long lists of events. */
static struct outcome boot(void)
{
    struct dc_pool *pool = test_pool();
    dc_strings lines = {0};
    dc_append(pool, &lines, "repeat() { yes \"$2\" | head -n \"$1\" | xargs | tr ' ' ,; }");
    dc_append(pool, &lines, "mkdir kept");
    for (size_t i = 0; i < commands.len; i++)
        dc_append(pool, &lines,
                  dc_format(pool,
                            "await-phase || exit\n"
                            "(%s\n) >kept/%zu.out 2>kept/%zu.err; echo $? >kept/%zu.status",
                            *commands.at[i], i, i, i));
    write_file("jobs", dc_join(pool, &lines, "\n"));
    return shell("top='%s'; \"$top/scripts/guest\" %s --with jobs --fetch kept 'sh jobs'",
                 source_path("."), guest_options);
}

struct outcome guest_outcome(void **state, size_t command)
{
    static struct outcome guest;
    if (!guest.out)
        guest = boot();
    if (guest.status == UNAVAILABLE) {
        print_message("%s", guest.err);
        skip();
    }
    if (guest.status)
        fail_msg("scripts/guest: exit %d\n%s", guest.status, guest.err);
    size_t i = 0;
    while (commands.at[i] != (const char *const *)*state + command)
        assert_true(++i < commands.len);
    struct dc_pool *pool = test_pool();
    struct outcome outcome = {
        .status = (int)strtol(read_file(dc_format(pool, "kept/%zu.status", i)), NULL, 10),
        .out = read_file(dc_format(pool, "kept/%zu.out", i)),
        .err = read_file(dc_format(pool, "kept/%zu.err", i)),
    };
    return outcome;
}

struct outcome guest_ok(void **state, size_t command)
{
    struct outcome outcome = guest_outcome(state, command);
    if (outcome.status)
        fail_msg("%s\nexit %d\n%s", ((const char *const *)*state)[command], outcome.status,
                 outcome.err);
    return outcome;
}

json_t *guest_json(void **state, size_t command)
{
    return parse_json(guest_ok(state, command).out);
}
