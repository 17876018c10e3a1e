/* What every test program includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/finding.h"
#include "base/text.h"

/* Lasts until the test program ends. */
struct dc_pool *test_pool(void);
/* A file or folder of the source tree, which tests are started in. */
const char *source_path(const char *relative);

/* An empty folder, made once per test program and removed at its end. Commands run there. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);
/* Both take a name within the scratch folder. Writing gives the full path. */
const char *write_file(const char *name, const char *text);
char *read_file(const char *name);

struct outcome {
    int status; /* 128 + the signal, if one ended it */
    char *out, *err;
};

/* Runs a shell command in the scratch folder, with this build's detcount and workloads on PATH. */
struct outcome shell(const char *format, ...) DC_PRINTF(1);
/* The same, but it must exit 0. */
struct outcome shell_ok(const char *format, ...) DC_PRINTF(1);
/* The same, and its output must be JSON. */
json_t *shell_json(const char *format, ...) DC_PRINTF(1);
json_t *parse_json(const char *text);

/* The first row with all these values, given as "event=cycles mux=off copy=1". It must exist. */
json_t *find_row(json_t *document, const char *values);
/* A field by its path, "error.bias". NULL if it is null or absent. */
json_t *field(json_t *object, const char *path);
/* These fail the test unless the field has the type. */
double number_at(json_t *object, const char *path);
const char *text_at(json_t *object, const char *path);
/* All the notes of a document, a line each. */
const char *notes_of(json_t *document);

/* A line for each: "code: text remedy". */
const char *findings_text(const struct dc_findings *findings);
/* The document's first finding of that code whose events include this one (NULL: any), or NULL. */
json_t *finding_in(json_t *document, const char *code, const char *event);
#define assert_finding(document, code, event)                                                      \
    check_finding(document, code, event, true, __FILE__, __LINE__)
#define assert_no_finding(document, code, event)                                                   \
    check_finding(document, code, event, false, __FILE__, __LINE__)
void check_finding(json_t *document, const char *code, const char *event, bool wanted,
                   const char *file, int line);

/* Each skips the test, visibly, where the machine lacks the thing. */
void need_program(const char *name);
/* `detcount run` must be able to count it, such as "page-faults:u". */
void need_event(const char *event);

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_near(got, want, margin) check_near(got, want, margin, __FILE__, __LINE__)
/* The command must end with this status and say this on stderr. */
#define assert_fails(outcome, status, part) check_fails(outcome, status, part, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
void check_near(long double got, long double want, long double margin, const char *file, int line);
void check_fails(struct outcome outcome, int status, const char *part, const char *file, int line);
