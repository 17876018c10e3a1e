#include "support/reference.h"

void need_counter(const char *event)
{
    struct outcome plan = shell("detcount run --dry-run -e %s -- known-tiny", event);
    if (plan.status == 4) {
        print_message("%s", plan.err);
        skip();
    }
}

void assemble(const char *name, const char *body)
{
#ifndef __x86_64__
    print_message("the program is for x86-64\n");
    skip();
#endif
    need_program("cc");
    write_file("x.S", dc_format(test_pool(),
                                "#include \"bare/rounds.inc\"\n"
                                "#define sys(name) mov $__NR_##name, %%eax; syscall\n_start: %s\n",
                                body));
    shell_ok("cc -static -nostdlib -s -Wl,-N -I'%s' -o %s x.S",
             source_path("experiments/workloads"), name);
}
