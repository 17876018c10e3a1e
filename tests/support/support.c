#include "support/support.h"

#include <ftw.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/notes.h"

static struct dc_pool *pool;
static char *scratch;
static json_t *documents;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void clean_up(void)
{
    if (scratch)
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    json_decref(documents);
    dc_pool_free(pool);
}

struct dc_pool *test_pool(void)
{
    if (!pool) {
        pool = dc_pool_new();
        documents = json_array();
        atexit(clean_up);
    }
    return pool;
}

static char *absolute(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (!resolved)
        fail_msg("no %s: start tests in the top folder of the source tree", path);
    char *kept = dc_strdup(test_pool(), resolved);
    free(resolved);
    return kept;
}

const char *source_path(const char *relative)
{
    return absolute(relative);
}

const char *scratch_folder(void)
{
    if (!scratch) {
        scratch = mkdtemp(dc_strdup(test_pool(), "/tmp/detcount-test-XXXXXX"));
        assert_non_null(scratch);
    }
    return scratch;
}

const char *scratch_path(const char *name)
{
    return dc_format(test_pool(), "%s/%s", scratch_folder(), name);
}

const char *write_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *read_file(const char *name)
{
    struct stat status;
    assert_int_equal(stat(scratch_path(name), &status), 0);
    char *text = dc_alloc(pool, (size_t)status.st_size + 1, 1);
    FILE *file = fopen(scratch_path(name), "r");
    assert_non_null(file);
    assert_int_equal(fread(text, 1, (size_t)status.st_size, file), status.st_size);
    fclose(file);
    return text;
}

static struct outcome run_shell(const char *format, va_list arguments, bool must_succeed)
{
    /* A test program is BUILD/tests/KIND/NAME. */
    const char *build = dirname(dirname(dirname(absolute("/proc/self/exe"))));
    const char *command = dc_vformat(pool, format, arguments);
    const char *script =
        dc_format(pool, "cd '%s'; PATH='%s:%s/workloads':$PATH; exec </dev/null >.out 2>.err\n%s",
                  scratch_folder(), build, build, command);
    int status = system(script); /* NOLINT(cert-env33-c): a shell is what tests ask for */
    struct outcome outcome = {
        .status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
        .out = read_file(".out"),
        .err = read_file(".err"),
    };
    if ((must_succeed && outcome.status) || strstr(outcome.err, "Sanitizer") ||
        strstr(outcome.err, "runtime error:"))
        fail_msg("%s\nexit %d\n%s", command, outcome.status, outcome.err);
    return outcome;
}

struct outcome shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct outcome outcome = run_shell(format, arguments, false);
    va_end(arguments);
    return outcome;
}

struct outcome shell_ok(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct outcome outcome = run_shell(format, arguments, true);
    va_end(arguments);
    return outcome;
}

json_t *shell_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct outcome outcome = run_shell(format, arguments, true);
    va_end(arguments);
    return parse_json(outcome.out);
}

json_t *parse_json(const char *text)
{
    json_error_t error;
    test_pool();
    json_t *document = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &error);
    if (!document)
        fail_msg("not JSON (%s):\n%s", error.text, text);
    json_array_append_new(documents, document);
    return document;
}

json_t *field(json_t *object, const char *path)
{
    dc_strings names = dc_split(test_pool(), path, '.');
    dc_each (name, &names)
        object = json_object_get(object, *name);
    return json_is_null(object) ? NULL : object;
}

static bool has_value(json_t *row, const char *assignment)
{
    const char *value = strchr(assignment, '=') + 1;
    json_t *found = field(row, dc_strndup(pool, assignment, (size_t)(value - 1 - assignment)));
    if (json_is_number(found))
        return json_number_value(found) == strtod(value, NULL);
    if (json_is_boolean(found))
        return dc_same(json_is_true(found) ? "true" : "false", value);
    return dc_same(json_string_value(found), value);
}

json_t *find_row(json_t *document, const char *values)
{
    dc_strings wanted = dc_split(test_pool(), values, ' ');
    size_t index;
    json_t *row;
    json_array_foreach (field(document, "rows"), index, row) {
        bool matches = true;
        dc_each (assignment, &wanted)
            matches &= has_value(row, *assignment);
        if (matches)
            return row;
    }
    fail_msg("no row with %s", values);
    return NULL;
}

double number_at(json_t *object, const char *path)
{
    if (!json_is_number(field(object, path)))
        fail_msg("%s is not a number", path);
    return json_number_value(field(object, path));
}

const char *text_at(json_t *object, const char *path)
{
    if (!json_is_string(field(object, path)))
        fail_msg("%s is not a string", path);
    return json_string_value(field(object, path));
}

const char *notes_of(json_t *document)
{
    dc_strings notes = {0};
    size_t index;
    json_t *note;
    json_array_foreach (field(document, "notes"), index, note)
        dc_append(test_pool(), &notes, json_string_value(note));
    return dc_join(test_pool(), &notes, "\n");
}

const char *findings_text(const struct dc_findings *findings)
{
    dc_notes notes = dc_notes_of(test_pool(), findings, 0);
    dc_strings lines = {0};
    dc_each (note, &notes)
        dc_append(test_pool(), &lines,
                  dc_format(test_pool(), "%s: %s\n", note->finding->code,
                            dc_note_text(test_pool(), note)));
    return dc_join(test_pool(), &lines, "");
}

json_t *finding_in(json_t *document, const char *code, const char *event)
{
    json_t *findings = json_object_get(document, "findings"), *finding, *name;
    size_t i, j;
    assert_true(json_is_array(findings));
    json_array_foreach (findings, i, finding) {
        bool names = !event;
        json_array_foreach (json_object_get(finding, "events"), j, name)
            names |= dc_same(json_string_value(name), event);
        if (names && dc_same(text_at(finding, "code"), code))
            return finding;
    }
    return NULL;
}

void check_finding(json_t *document, const char *code, const char *event, bool wanted,
                   const char *file, int line)
{
    if (!finding_in(document, code, event) != wanted)
        return;
    char *all = json_dumps(json_object_get(document, "findings"), JSON_INDENT(1));
    print_error("%s finding '%s' about %s in:\n%s\n", wanted ? "no" : "an unwanted", code,
                event ? event : "any event", all);
    free(all);
    _fail(file, line);
}

void need_program(const char *name)
{
    if (shell("command -v '%s'", name).status == 0)
        return;
    print_message("needs the program %s\n", name);
    skip();
}

void need_event(const char *event)
{
    struct outcome outcome = shell("detcount run -e '%s' --mux off -r 1 -w 0 -- true", event);
    if (outcome.status == 0)
        return;
    if (outcome.status != 4)
        fail_msg("exit %d\n%s", outcome.status, outcome.err);
    print_message("needs the event %s\n", event);
    skip();
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    print_error("%s \"%s\" in:\n", wanted ? "no" : "unwanted", part);
    fprintf(stderr, "%s\n", text ? text : "(null)");
    _fail(file, line);
}

void check_near(long double got, long double want, long double margin, const char *file, int line)
{
    if (fabsl(got - want) <= margin)
        return;
    print_error("%.21Lg is not within %Lg of %.21Lg\n", got, margin, want);
    _fail(file, line);
}

void check_fails(struct outcome outcome, int status, const char *part, const char *file, int line)
{
    if (outcome.status != status) {
        print_error("exit %d, not %d:\n%s\n", outcome.status, status, outcome.err);
        _fail(file, line);
    }
    check_contains(outcome.err, part, true, file, line);
}
