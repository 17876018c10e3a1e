#include "workload/identity.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "workload/target.h"

static const struct dc_file_facts *facts_of(struct dc_identifier *identifier, const char *path)
{
    return path ? dc_file_facts(identifier->pool, &identifier->files, path) : NULL;
}

/* The bytes that it takes on a new process's stack. */
static unsigned environment_size(const char *const *envp)
{
    size_t size = sizeof(*envp);
    for (; *envp; envp++)
        size += sizeof(*envp) + strlen(*envp) + 1;
    return (unsigned)size;
}

/* The first file of that name in the folders that one of the workload's variables lists. */
static const char *search(struct dc_identifier *identifier, const struct dc_launch *launch,
                          const char *variable, const char *name)
{
    for (const char *const *entry = launch->envp; *entry; entry++) {
        if (!dc_starts_with(*entry, variable))
            continue;
        dc_strings folders = dc_split(identifier->pool, *entry + strlen(variable), ':');
        dc_each (folder, &folders) {
            const char *path = dc_launch_from_here(
                launch, dc_format(identifier->pool, "%s/%s", **folder ? *folder : ".", name));
            if (**folder && facts_of(identifier, path))
                return path;
        }
    }
    return NULL;
}

/* For "#!/usr/bin/env -S python3 -u", that is python3. */
static const char *find_interpreter(struct dc_identifier *identifier,
                                    const struct dc_launch *launch, const char *shebang)
{
    char *rest = dc_strdup(identifier->pool, shebang), *word = strsep(&rest, " \t");
    if (!dc_ends_with(word, "/env"))
        return dc_launch_from_here(launch, word);
    while ((word = strsep(&rest, " \t")))
        if (*word && *word != '-' && !strchr(word, '='))
            return strchr(word, '/') ? dc_launch_from_here(launch, word)
                                     : search(identifier, launch, "PATH=", word);
    return NULL;
}

/* glibc's libc.so lies beside its loader, and musl's is its loader. */
static const char *libc_of(struct dc_identifier *identifier, const struct dc_launch *launch,
                           const struct dc_file_facts *program)
{
    char loader[PATH_MAX];
    if (!program || !program->is_elf)
        return NULL;
    if (!program->loader)
        return "static";
    if (!realpath(program->loader, loader))
        return NULL;
    const char *path = search(identifier, launch, "LD_LIBRARY_PATH=", "libc.so.6");
    if (!path)
        path = dc_format(identifier->pool, "%s/libc.so.6",
                         dirname(dc_strdup(identifier->pool, loader)));
    const struct dc_file_facts *libc = facts_of(identifier, path);
    if (!libc)
        libc = facts_of(identifier, loader);
    return !libc ? NULL : libc->glibc ? libc->glibc : libc->digest;
}

/* A file that has gone is left for the run to report. */
static int hold(const char **digest, const struct dc_file_facts *file, const char *what,
                const char *path, struct dc_error *error)
{
    if (!file || dc_same(*digest, file->digest))
        return 0;
    if (!*digest) {
        *digest = file->digest;
        return 0;
    }
    dc_fail(error, DC_USAGE, "the %s %s changed during the experiment", what, path);
    return dc_remedy(error, "Its runs can't be pooled with the earlier ones. Measure a copy that "
                            "nothing changes, or put the same one back with --prepare.");
}

int dc_launch_identify(struct dc_identifier *identifier, struct dc_launch *launch, int64_t prepared,
                       struct dc_error *error)
{
    struct dc_identity *identity = &launch->identity;
    if (dc_launch_find(launch, error))
        return -1;
    if (launch->target) {
        if (dc_target_open(launch->target, error) || dc_target_check(launch->target, error))
            return -1;
        const char *path = launch->program = launch->target->executable;
        return hold(&identity->executable, facts_of(identifier, path), "executable", path, error);
    }
    bool is_first = !launch->program;
    if (is_first)
        launch->program = dc_launch_from_here(launch, launch->path);
    const struct dc_file_facts *program = facts_of(identifier, launch->program);
    if (is_first && program && program->shebang)
        launch->interpreter = find_interpreter(identifier, launch, program->shebang);
    const struct dc_file_facts *interpreter = facts_of(identifier, launch->interpreter);
    if (is_first) {
        identity->libc = libc_of(identifier, launch, interpreter ? interpreter : program);
        identity->environment_size = environment_size(launch->envp);
    }
    if (hold(&identity->executable, program, "executable", launch->program, error) ||
        hold(&identity->interpreter, interpreter, "interpreter", launch->interpreter, error))
        return -1;

    if (dc_same(identity->input, DC_VARIES))
        return 0;
    const struct dc_file_facts *input = facts_of(identifier, launch->workload.input);
    if (input && identity->input && !dc_same(identity->input, input->digest) &&
        launch->workload.prepare && dc_file_changed(input) >= prepared) {
        identity->input = DC_VARIES;
        return 0;
    }
    return hold(&identity->input, input, "input", launch->workload.input, error);
}
