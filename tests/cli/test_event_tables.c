/* perf's event names: from the installed perf, from stand-ins for it, and from a folder. */
#include <stdlib.h>
#include <string.h>

#include "support/machines.h"
#include "support/support.h"

#define text(...) dc_format(test_pool(), __VA_ARGS__)
#define SPR "GenuineIntel-6-8F-8"

/* The variables that make `list` and perf see a made-up machine. */
static const char *on(const char *machine, const char *cpuid)
{
    const char *root = machine_root(machine);
    shell_ok("for f in %s/sys/bus/event_source/devices/cpu*/format; do "
             "[ -f $f/ldlat ] || continue; echo config:21 > $f/any; "
             "echo config1:0-63 > $f/offcore_rsp; echo config1:0-23 > $f/frontend; done; "
             "ln -sf %s/sys/bus/event_source/devices/* %s/sys/devices/",
             root, root, root);
    return text("SYSFS_PATH=%s/sys PERF_CPUID=%s", root, cpuid);
}

static void need_x86(void)
{
#ifndef __x86_64__
    skip(); /* perf and libpfm4 hold the tables of one architecture */
#endif
}

/* "pmu:config/config1 ...", and after them where they came from. */
static const char *encodings(json_t *row)
{
    const char *all = "", *from = "";
    size_t i;
    json_t *it;
    json_array_foreach (field(row, "encodings"), i, it) {
        all = text("%s%s:%s/%s ", all, text_at(it, "pmu"), text_at(it, "config"),
                   text_at(it, "config1"));
        from = text_at(it, "from");
    }
    return text("%s%s", all, from);
}

static const char *listed(const char *prefix, const char *arguments)
{
    json_t *rows =
        field(shell_json("%s detcount list --format json %s", prefix, arguments), "rows");
    assert_int_equal(json_array_size(rows), 1);
    return encodings(json_array_get(rows, 0));
}

/* What Intel's and AMD's manuals make of "event=0x3c,umask=0x1", as "config/config1". */
static const char *by_hand(const char *terms)
{
    static const struct {
        const char *prefix;
        unsigned shift; /* from 64 on, in config1 */
    } places[] = {{"event=", 0},  {"umask=", 8},        {"edge=", 18},
                  {"any=", 21},   {"inv=", 23},         {"cmask=", 24},
                  {"ldlat=", 64}, {"offcore_rsp=", 64}, {"frontend=", 64}};
    unsigned long long configs[2] = {0};
    dc_strings parts = dc_split(test_pool(), terms, ',');
    dc_each (part, &parts) {
        for (size_t i = 0; i < DC_LENGTH(places); i++) {
            if (!dc_starts_with(*part, places[i].prefix))
                continue;
            unsigned long long value = strtoull(strchr(*part, '=') + 1, NULL, 0);
            value = i ? value : (value & 0xff) | value >> 8 << 32;
            configs[places[i].shift / 64] |= value << places[i].shift % 64;
        }
    }
    return text("0x%llx/0x%llx", configs[0], configs[1]);
}

static void assert_agrees_with_perf(const char *machine, const char *cpuid)
{
    const char *prefix = on(machine, cpuid), *name = NULL;
    json_t *rows = field(shell_json("%s detcount list perf --format json", prefix), "rows"), *row;
    struct dc_map ours = {0};
    size_t i, names = 0, resolved = 0;
    json_array_foreach (rows, i, row)
        dc_map_add(test_pool(), &ours, text_at(row, "event"))->value = row;
    char *rest = shell_ok("%s perf list --details pmu", prefix).out;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (strspn(line, " ") == 2)
            name = dc_trim(line);
        if (!dc_starts_with(line, "        cpu") || !strstr(line, "/event=") || !name ||
            strchr(name, ' '))
            continue;
        dc_strings parts = dc_split(test_pool(), line, '/');
        row = dc_map_get(&ours, name);
        names++;
        if (!row || !json_array_size(field(row, "encodings")))
            continue;
        resolved++;
        assert_contains(text("%s %s", name, encodings(row)),
                        text(" %s:%s ", parts.at[0], by_hand(parts.at[1])));
    }
    assert_true(names > 200);
    assert_true(100 * resolved >= 99 * names);
}

static void the_installed_perf_s_names_have_its_encodings(void **state)
{
    (void)state;
    need_x86();
    need_program("perf");
    assert_agrees_with_perf("xeon", "GenuineIntel-6-5E-3");
    assert_agrees_with_perf("xeon", SPR);
    assert_agrees_with_perf("alder-lake", "GenuineIntel-6-9A-3");
    assert_agrees_with_perf("zen", "AuthenticAMD-25-21-0");
}

/* Gives the variables for a Xeon whose perf is this script. */
static const char *with_perf(const char *script)
{
    shell_ok("mkdir -p bin");
    write_file("bin/perf", text("#!/bin/sh\necho \"$PERF_CPUID\" >> asked\n%s\n", script));
    shell_ok("chmod +x bin/perf; rm -f asked");
    return text("PATH=%s:$PATH %s", scratch_path("bin"), on("xeon", SPR));
}

static const char old_perf[] = "[ $2 = --json ] && exit 129; cat <<E\n"
                               "  mem-loads OR cpu/mem-loads/   [Kernel PMU event]\n\n"
                               "pipeline:\n"
                               "  topdown.bad_spec_slots    \n"
                               "       [Wasted]\n"
                               "        cpu/event=0xa4,period=0x989683,umask=0x4/ \n"
                               "  unc_m.reads\n"
                               "       [Reads of memory. Unit:\n"
                               "        uncore_imc]\n"
                               "        uncore_imc_0/event=0x5/ \n"
                               "  unc_m.one\n"
                               "       [One box. Unit: uncore_imc_1]\n"
                               "        uncore_imc_1/event=0x6/ \n"
                               "E";

static const char new_perf[] =
    "cat <<E\n[{\"Unit\": \"cpu\", \"EventName\": \"topdown.bad_spec_slots\","
    "  \"Encoding\": \"cpu/event=0xa4,period=9,umask=4/\"},"
    " {\"Unit\": \"uncore_imc\", \"EventName\": \"unc_m.reads\", \"Encoding\": "
    "\"uncore_imc/event=5/\"},"
    " {\"Unit\": \"uncore_imc_1\", \"EventName\": \"unc_m.one\", \"Encoding\": "
    "\"uncore_imc_1/event=6/\"}]\nE";

static void text_and_json_give_the_same_events(void **state)
{
    (void)state;
    for (int is_new = 0; is_new < 2; is_new++) {
        const char *prefix = with_perf(is_new ? new_perf : old_perf);
        assert_string_equal(listed(prefix, "TopDown.Bad_Spec_Slots:D"), "cpu:0x4a4/0x0 perf");
        assert_string_equal(listed(prefix, "cpu/topdown.bad_spec_slots,inv,cmask=1/"),
                            "cpu:0x18004a4/0x0 perf");
        assert_string_equal(listed(prefix, "'unc_m.r*'"),
                            "uncore_imc_0:0x5/0x0 uncore_imc_1:0x5/0x0 uncore_imc_2:0x5/0x0 "
                            "uncore_imc_10:0x5/0x0 perf");
        assert_string_equal(listed(prefix, "unc_m.one"), "uncore_imc_1:0x6/0x0 perf");
        assert_fails(shell("%s detcount list topdown.bad_spek_slots", prefix), 2,
                     "'topdown.bad_spec_slots'");
    }
    assert_string_equal(listed(on("xeon", SPR), "cpu/event=0x24,period=0x30d43,umask=0x3f/"),
                        "cpu:0x3f24/0x0 typed");
}

static void a_run_asks_perf_only_for_a_name_and_only_of_this_machine(void **state)
{
    (void)state;
    const char *prefix = with_perf(new_perf);
    shell("%s detcount run -r 1 -e page-faults:u,cycles,r1c4 -- true", prefix);
    shell_ok("test ! -e asked");
    shell("%s detcount run -r 1 -e topdown.bad_spec_slots -- true", prefix);
    shell_ok("! grep -qs Intel asked");
}

static void a_broken_perf_is_named(void **state)
{
    (void)state;
    assert_fails(shell("%s detcount list some.event", with_perf("echo no tools >&2; exit 2")), 2,
                 "status 2: no tools");
    assert_fails(shell("%s detcount list some.event", with_perf("printf '[{\\377\\n  x\\n   /'")),
                 2, SPR);
    assert_fails(shell("PATH=/none %s $(command -v detcount) list some.event", on("xeon", SPR)), 2,
                 "--event-tables");
}

static void perf_wins_over_libpfm4_which_alone_is_corrected(void **state)
{
    (void)state;
    need_x86();
    const char *prefix = text("LIBPFM_FORCE_PMU=spr %s", with_perf(new_perf));
    assert_finding(shell_json("%s detcount list topdown.bad_spec_slots --format json", prefix),
                   "encoding-differs", NULL);
    assert_string_equal(listed(prefix, "topdown.bad_spec_slots"), "cpu:0x4a4/0x0 perf");
    assert_string_equal(listed(prefix, "inst_retired.any_p:c=2"), "cpu:0x20000c0/0x0 libpfm4");
    assert_string_equal(listed(prefix, "TOPDOWN:BAD_SPEC_SLOTS"), "cpu:0x4a4/0x0 corrected");
    prefix = text("LIBPFM_FORCE_PMU=spr %s", with_perf("exit 1"));
    assert_string_equal(listed(prefix, "uops_retired.ms"), "cpu:0x4c2/0x8 corrected");
    assert_fails(shell("%s detcount list arith:idiv_active:c=3", prefix), 2, "0x10008b0");
    assert_finding(shell_json("%s detcount list l2_rqsts.all_code_rd.c=1 --format json", prefix),
                   "encoding-unchecked", NULL);
}

static void a_processor_that_libpfm4_lacks_is_named(void **state)
{
    (void)state;
    need_x86();
    json_t *document =
        shell_json("LIBPFM_FORCE_PMU=ix86arch %s detcount list l2_rqsts.miss --format json",
                   with_perf("exit 1"));
    assert_contains(text_at(find_row(document, "status=not-supported"), "why"), SPR);
}

static void write_tables(void)
{
    shell_ok("rm -rf t; mkdir -p t/arch/x86/a t/arch/x86/b t/arch/arm64/arm/c");
    write_file("t/arch/x86/mapfile.csv", "Family-model,Version,Filename,EventType\n"
                                         "GenuineIntel-6-55-[0-4],v1,a,core\n"
                                         "\"GenuineIntel-6-(55|9A)\",v1,\"b\",core\n");
    write_file(
        "t/arch/x86/a/x.json",
        "[{\"EventName\": \"FAR.READS\", \"EventCode\": \"0xB7, 0xBB\", \"UMask\": \"0x1\","
        "  \"CounterMask\": \"10\", \"MSRIndex\": \"0x1a6,0x1a7\", \"MSRValue\": \"0x700000001\"},"
        " {\"EventName\": \"INST_RETIRED.ANY\", \"UMask\": \"0x1\"},"
        " {\"EventName\": \"ODD\", \"EventCode\": \"1\", \"MSRIndex\": \"0x3e0\"},"
        " {\"EventName\": \"BYTES\", \"EventCode\": \"4\", \"Unit\": \"iMC_1\", \"ScaleUnit\": "
        "\"64Bytes\"},"
        " {\"MetricName\": \"m\", \"MetricExpr\": \"1\"}]");
    write_file("t/arch/x86/b/x.json",
               "[{\"EventName\": \"BOTH\", \"EventCode\": \"1\", \"Unit\": \"cpu_atom\"},"
               " {\"EventName\": \"BOTH\", \"EventCode\": \"2\", \"Unit\": \"cpu_core\"}]");
    write_file("t/arch/arm64/mapfile.csv", "# MIDR\n0x00000000410fd0b0,v1,arm/c,core\n");
    write_file("t/arch/arm64/common.json", "[{\"EventName\": \"STD\", \"EventCode\": \"0x70\"}]");
    write_file("t/arch/arm64/arm/c/x.json", "[{\"ArchStdEvent\": \"STD\"}]");
}

static void a_folder_of_tables_serves_in_place_of_perf(void **state)
{
    (void)state;
    write_tables();
    const char *xeon = on("xeon", "GenuineIntel-6-55-4"),
               *hybrid = on("alder-lake", "GenuineIntel-6-9A-3");
    assert_string_equal(listed(xeon, "--event-tables t far.reads"),
                        "cpu:0xa0001b7/0x700000001 event-tables");
    assert_string_equal(listed(xeon, "--event-tables t/arch/x86 inst_retired.any"),
                        "cpu:0xc0/0x0 event-tables");
    assert_string_equal(listed(xeon, "--event-tables t/arch/x86/a 'bytes*'"),
                        "uncore_imc_1:0x4/0x0 event-tables");
    assert_string_equal(listed(xeon, "--event-tables t 'odd*'"), "");
    assert_string_equal(listed(hybrid, "--event-tables t both"),
                        "cpu_atom:0x1/0x0 cpu_core:0x2/0x0 event-tables");
    assert_string_equal(listed(hybrid, "--event-tables t cpu_core/BOTH/"),
                        "cpu_core:0x2/0x0 event-tables");
    assert_contains(listed(on("big-little", "0x00000000413fd0b1"), "--event-tables t 'std*'"),
                    "a76:0x70/0x0");
    assert_fails(
        shell("%s detcount list --event-tables t far.reads", on("xeon", "GenuineIntel-6-55-7")), 2,
        "far.reads");
    assert_fails(shell("%s detcount list --event-tables t far.reads", on("xeon", SPR)), 2, SPR);
}

static void every_command_refuses_bad_tables(void **state)
{
    (void)state;
    write_tables();
    write_file("t/arch/x86/a/y.json", "[{\"EventName\": \"X\", \"UMask\": \"ten\"}]");
    assert_fails(shell("detcount list --event-tables t/arch/x86/a"), 2, "y.json: entry 1");
    assert_fails(shell("detcount doctor --event-tables nowhere"), 2, "nowhere");
    const char *commands[] = {"run", "explain", "sample"};
    for (size_t i = 0; i < DC_LENGTH(commands); i++)
        assert_fails(
            shell("detcount %s -e page-faults:u --event-tables nowhere -- true", commands[i]), 2,
            "nowhere");
}

static void runs_with_other_encodings_do_not_pool(void **state)
{
    (void)state;
    need_event("page-faults:u");
    shell_ok("for f in a b; do detcount run -r 2 --mux off -e page-faults:u --save $f.jsonl -- "
             "true; done");
    json_t *row = json_array_get(field(shell_json("head -1 a.jsonl"), "rows"), 0);
    assert_string_equal(encodings(row), "software:0x2/0x0 generic");
    shell_ok("detcount report a.jsonl b.jsonl");
    assert_fails(shell("sed -i 's/\"0x2\"/\"0x5\"/' b.jsonl; detcount report a.jsonl b.jsonl"), 2,
                 "0x5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_installed_perf_s_names_have_its_encodings),
        cmocka_unit_test(text_and_json_give_the_same_events),
        cmocka_unit_test(a_run_asks_perf_only_for_a_name_and_only_of_this_machine),
        cmocka_unit_test(a_broken_perf_is_named),
        cmocka_unit_test(perf_wins_over_libpfm4_which_alone_is_corrected),
        cmocka_unit_test(a_processor_that_libpfm4_lacks_is_named),
        cmocka_unit_test(a_folder_of_tables_serves_in_place_of_perf),
        cmocka_unit_test(every_command_refuses_bad_tables),
        cmocka_unit_test(runs_with_other_encodings_do_not_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
