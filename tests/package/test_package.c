/* Each way of getting detcount must do the main job, away from the source tree. */
#include "support/support.h"

/* The test is BUILD/tests/package/NAME, and `shell` puts BUILD first on PATH. */
#define BUILD "\"${PATH%%%%:*}\""

static void make(const char *arguments)
{
    shell_ok("make -s -C '%s' BUILD=\"$(realpath --relative-to='%s' " BUILD ")\" %s",
             source_path("."), source_path("."), arguments);
}

static void assert_does_main_job(const char *detcount, const char *experiments)
{
    need_event("page-faults:u");
    write_file("some.c", "int main(void) { return 0; }\n");
    json_t *report = shell_json("PATH=/usr/bin:/bin '%s' run -r 3 --format json "
                                "-e page-faults:u,task-clock -- cc -c some.c",
                                detcount);
    assert_true(number_at(find_row(report, "event=page-faults mux=off"), "mean") > 100);
    assert_non_null(find_row(report, "event=page-faults mux=emulated"));

    /* These need the workloads and the script that ship with the program. */
    report = shell_json("PATH=/usr/bin:/bin '%s' run -f '%s/determinism.yaml' -r 3 --format json "
                        "--save runs.jsonl --force",
                        detcount, experiments);
    assert_non_null(find_row(report, "workload=known-loop event=page-faults status=ok"));
    assert_contains(shell_ok("PATH=/usr/bin:/bin '%s' doctor", detcount).out, "exact");
    if (shell("pkg-config --exists valgrind").status == 0)
        find_row(shell_json("PATH=/absent '%s' run -r 1 --format json -e dbi::instructions -- "
                            "known-tiny",
                            detcount),
                 "source=dbi min=1006");
    struct outcome plot =
        shell("PATH=/usr/bin:/bin '%s' plot runs.jsonl --figure runs -o runs.svg", detcount);
    if (plot.status)
        assert_fails(plot, 4, "matplotlib");
    else
        assert_contains(read_file("runs.svg"), "known-loop");
}

static void assert_has_markers(const char *prefix)
{
    write_file("marked.c", "#include <detcount.h>\nint main(void) { detcount_begin(\"a\"); "
                           "(detcount_end)(\"a\"); }\n");
    shell_ok("cc marked.c -o marked $(PKG_CONFIG_PATH=%s/lib/pkgconfig pkg-config --cflags --libs "
             "detcount)",
             prefix);
    find_row(
        shell_json(
            "LD_LIBRARY_PATH=%s/lib %s/bin/detcount run --regions -r 1 --mux off --format json "
            "-e page-faults:u -- ./marked",
            prefix, prefix),
        "region=a calls=1");
}

static void installed_tree_can_be_moved(void **state)
{
    (void)state;
    make("install DESTDIR=\"$PWD/staging area\" PREFIX=/opt/tools");
    shell_ok("mv 'staging area/opt/tools' moved && ln -s moved/bin/detcount link");
    assert_does_main_job("./link", "moved/share/detcount/experiments");
    assert_has_markers("moved");
}

static void uninstall_leaves_only_what_others_put_there(void **state)
{
    (void)state;
    make("install PREFIX=\"$PWD/prefix\"");
    write_file("prefix/bin/other", "");
    make("uninstall PREFIX=\"$PWD/prefix\"");
    assert_string_equal(shell_ok("find prefix ! -type d -o -name '*detcount*'").out,
                        "prefix/bin/other\n");
}

static void manual_has_every_option(void **state)
{
    (void)state;
    need_program("man");
    make("install PREFIX=\"$PWD/manual\"");
    struct outcome page =
        shell_ok("LC_ALL=C MANWIDTH=200 man --warnings -M manual/share/man detcount");
    assert_string_equal(page.err, "");
    char *help = shell_ok("for command in run report compare check explain replay sample doctor "
                          "list plot; do detcount $command --help; done | "
                          "grep -o -e '--[a-z][a-z-]*' | sort -u | xargs")
                     .out;
    dc_strings options = dc_split(test_pool(), help, ' ');
    assert_true(options.len > 30);
    dc_each (option, &options)
        assert_contains(page.out, *option);
}

static const char *complete(const char *words)
{
    return shell_ok("bash -c '. \"$0\"; COMP_WORDS=(\"$@\") COMP_CWORD=$(($# - 1));"
                    "_detcount $1 \"${@: -1}\" \"${@: -2:1}\"; echo -n ${COMPREPLY[*]}' '%s' %s",
                    source_path("packaging/completion.bash"), words)
        .out;
}

static void bash_completes_commands_and_options(void **state)
{
    (void)state;
    assert_string_equal(complete("detcount rep"), "report replay");
    assert_string_equal(complete("detcount run --warm"), "--warmup");
    assert_string_equal(complete("detcount run -r 3 --priv"), "--privilege");
    assert_string_equal(complete("detcount run -- known-loo"), "known-loop");
    assert_string_equal(complete("detcount run -- ls --warm"), "");
}

static void debian_package_works(void **state)
{
    (void)state;
    need_program("dpkg-shlibdeps");
    make("deb");
    shell_ok("cp " BUILD "/detcount_" DC_VERSION
             "_*.deb package.deb && dpkg-deb -x package.deb deb");
    const char *depends = shell_ok("dpkg-deb -f package.deb Depends").out;
    const char *libraries[] = {"libgsl", "libpfm4", "libjansson", "libyaml"};
    for (size_t i = 0; i < DC_LENGTH(libraries); i++)
        assert_contains(depends, libraries[i]);
    assert_does_main_job("deb/usr/bin/detcount", "deb/usr/share/detcount/experiments");
    assert_has_markers("deb/usr");
}

static void clone_and_tarball_build(void **state)
{
    (void)state;
    if (shell("test -e '%s/.git'", source_path(".")).status) {
        print_message("needs a git checkout\n");
        skip();
    }
    shell_ok("git clone -q 'file://%s' clone", source_path("."));
    make("dist");
    shell_ok("tar -xf " BUILD "/detcount-" DC_VERSION ".tar.gz && mv detcount-" DC_VERSION
             " tarball && diff -r -x .git clone tarball");
    shell_ok("env -i PATH=/usr/bin:/bin make -s -C clone -j$(nproc) CFLAGS=-O0");
    assert_does_main_job("clone/build/detcount", "clone/experiments");

    /* An installed copy must outlive its source. */
    shell_ok("env -i PATH=/usr/bin:/bin make -s -C tarball -j$(nproc) CFLAGS=-O0 install "
             "PREFIX=\"$PWD/from-tarball\" && rm -r tarball");
    assert_does_main_job("from-tarball/bin/detcount", "from-tarball/share/detcount/experiments");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(installed_tree_can_be_moved),
        cmocka_unit_test(uninstall_leaves_only_what_others_put_there),
        cmocka_unit_test(manual_has_every_option),
        cmocka_unit_test(bash_completes_commands_and_options),
        cmocka_unit_test(debian_package_works),
        cmocka_unit_test(clone_and_tarball_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
