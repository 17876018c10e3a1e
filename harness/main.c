#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "base/terms.h"
#include "io/guard.h"
#include "io/message.h"
#include "io/paths.h"
#include "options/command.h"

static const struct command *const commands[] = {
    &run_command,    &report_command, &compare_command, &check_command, &explain_command,
    &replay_command, &sample_command, &doctor_command,  &list_command,  &plot_command,
};

static void print_help(FILE *file)
{
    fputs("Usage: detcount COMMAND [OPTION...]\n"
          "Does a performance counter give the same count every time, and how wrong is a\n"
          "count that was multiplexed or sampled?\n\nCommands:\n",
          file);
    for (size_t i = 0; i < DC_LENGTH(commands); i++)
        fprintf(file, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  detcount doctor\n"
          "  detcount run -e page-faults,task-clock -- gcc -c some.c\n"
          "  detcount report perf-stat-output.txt\n\n"
          "'stat' is another name for 'run', which also understands perf stat's and\n"
          "hyperfine's options.\n"
          "'detcount COMMAND --help' gives a command's options; --version gives the version.\n"
          "Exit status: 0 done, 1 the workload or I/O failed, 2 bad usage or input,\n"
          "3 a gate failed, 4 can't be measured here, or a gate is undecided.\n",
          file);
}

static const struct command *find_command(const char *name, struct dc_error *error)
{
    const char *names[DC_LENGTH(commands) + 1] = {0};
    for (size_t i = 0; i < DC_LENGTH(commands); i++)
        names[i] = commands[i]->name;
    if (dc_same(name, "stat")) /* as in perf */
        return &run_command;
    int found = dc_term_parse(names, "command", name, error);
    return found < 0 ? NULL : commands[found];
}

static int dispatch(struct dc_pool *pool, int argc, char **argv, struct dc_error *error)
{
    if (argc < 2) {
        print_help(stderr);
        return DC_USAGE;
    }
    if (dc_same(argv[1], "--version") || dc_same(argv[1], "-V")) {
        puts("detcount " DC_VERSION);
        return 0;
    }
    bool help = dc_same(argv[1], "--help") || dc_same(argv[1], "-h") || dc_same(argv[1], "help");
    if (help && argc == 2) {
        print_help(stdout);
        return 0;
    }
    struct invocation invocation = {.command = find_command(argv[1 + help], error), .pool = pool};
    if (!invocation.command || (!help && command_parse(&invocation, argc - 1, argv + 1, error)))
        return -1;
    if (help || option_find(&invocation.settings, "help")) {
        command_help(invocation.command, stdout);
        return 0;
    }
    dc_strings inputs = invocation.command->takes_workload ? (dc_strings){0} : invocation.operands;
    if (paths_check_outputs(pool, &invocation.settings, &inputs, error))
        return -1;
    if (invocation.command->starts_processes)
        guard_start();
    return invocation.command->run(&invocation, error);
}

/* Otherwise the next file that we open would take its number, and get what is printed. */
static void fill_standard_descriptors(void)
{
    for (int fd = 0; fd <= 2; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            return;
}

int main(int argc, char **argv)
{
    fill_standard_descriptors();
    /* A closed pipe or a file-size limit is then an error that can be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct dc_error error = {0};
    struct dc_pool *pool = dc_pool_new();
    int status = dispatch(pool, argc, argv, &error);
    if (status == 0 && (fflush(stdout) || ferror(stdout)))
        status = dc_fail(&error, DC_FAILURE, "can't write the output: %s", strerror(errno));
    if (status < 0) {
        print_error(&error);
        status = error.fault;
    }
    dc_pool_free(pool);
    return status;
}
