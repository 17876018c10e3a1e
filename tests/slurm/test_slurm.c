/* scripts/slurm-array against a real Slurm. `make test-slurm` runs this. */
#include "support/support.h"

#define EXPERIMENT "-r 12 -e page-faults:u --mux off -- sh -c 'exec touch-pages 100'"

static struct outcome submit(const char *arguments)
{
    write_file("job",
               dc_format(test_pool(), "'%s' %s", source_path("scripts/slurm-array"), arguments));
    struct outcome outcome =
        shell("SBATCH_WAIT=1 '%s' 'sh job'", source_path("scripts/slurm-local"));
    if (outcome.status == 77) {
        print_message("%s", outcome.err);
        skip();
    }
    if (outcome.status)
        fail_msg("%s%s", outcome.err, shell("cat */*.log").out);
    return outcome;
}

static double runs_in(const char *files)
{
    json_t *report = shell_json("detcount report --format json %s", files);
    return number_at(find_row(report, "event=page-faults"), "runs");
}

static void shards_add_up_and_a_second_call_finishes_them(void **state)
{
    (void)state;
    const char *arguments = "--shards 3 '100% out' --time=5 -- " EXPERIMENT;
    assert_contains(submit(arguments).out, "detcount report");
    assert_near(runs_in("100*/*.jsonl"), 12, 0);
    assert_contains(read_file("100% out/shard-3.log"), "page-faults");

    shell_ok("cd 100*; rm shard-2.jsonl; sed -i '$d' shard-3.jsonl");
    assert_contains(shell_ok("detcount report 100*/*.jsonl").out, "2/3");
    submit(arguments);
    assert_near(runs_in("100*/*.jsonl"), 12, 0);
}

static void each_node_type_does_all_runs(void **state)
{
    (void)state;
    submit("--types small,big types -- " EXPERIMENT);
    assert_near(runs_in("types/small.jsonl"), 12, 0);
    assert_near(runs_in("types/big.jsonl"), 12, 0);
    assert_contains(shell_ok("detcount compare types/*.jsonl").out, "page-faults");
}

static void mistakes_show_before_anything_is_queued(void **state)
{
    (void)state;
    const char *script = source_path("scripts/slurm-array");
    assert_fails(shell("'%s' --shards 0 out -- true", script), 2, "a number from 1");
    assert_fails(shell("'%s' --shards 2 -- true", script), 2, "give a folder");
    assert_fails(shell("'%s' --shards 2 out", script), 2, "after --");
    assert_fails(shell("'%s' --shards 2 out -- --rusn 3 true", script), 2, "--runs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_add_up_and_a_second_call_finishes_them),
        cmocka_unit_test(each_node_type_does_all_runs),
        cmocka_unit_test(mistakes_show_before_anything_is_queued),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
