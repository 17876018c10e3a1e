/* The commands that the README shows. */
#include <string.h>

#include "support/support.h"

static void every_command_in_the_readme_works(void **state)
{
    (void)state;
    need_event("page-faults:u");
    need_program("gcc");
    need_program("perf");
    shell_ok("cp '%s' README.md; cp -r '%s' .", source_path("README.md"),
             source_path("experiments"));
    dc_strings lines = dc_split(test_pool(), shell_ok("grep '^    ' README.md").out, '\n');
    size_t tried = 0;
    dc_each (line, &lines) {
        if (!dc_starts_with(*line, "detcount ") && !dc_starts_with(*line, "echo ") &&
            !dc_starts_with(*line, "perf "))
            continue;
        if (strstr(*line, " plot ") &&
            shell("python3 -c 'import matplotlib' || /usr/bin/python3 -c 'import matplotlib'")
                .status)
            continue;
        shell_ok("%s", *line);
        tried++;
    }
    assert_true(tried >= 10);
}

static void every_link_in_the_manual_leads_to_a_file(void **state)
{
    (void)state;
    shell_ok("cd '%s'; for page in README.md docs/*.md; do for link in $(grep -o "
             "'](\\([^)#:]*\\)[)#]' $page | "
             "sed 's/^..//; s/.$//'); do test -e $(dirname $page)/$link || { echo $page: $link "
             ">&2; exit 1; }; done; done",
             source_path("."));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_in_the_readme_works),
        cmocka_unit_test(every_link_in_the_manual_leads_to_a_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
