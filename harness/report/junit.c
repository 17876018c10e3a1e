#include "report/junit.h"

#include "report/gate_functions.h"
#include "table/escape.h"
#include "table/table.h"

/* XML 1.0 has no way at all to write most control characters, or U+FFFE and U+FFFF. */
static void put_text(FILE *file, const char *text)
{
    static const char *const entities[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;"};
    struct dc_pool *pool = dc_pool_new();
    for (const char *rest = dc_visible(pool, text); *rest;) {
        struct dc_character next = dc_character_at(rest);
        if (next.code < DC_LENGTH(entities) && entities[next.code])
            fputs(entities[next.code], file);
        else if (next.code == 0xfffe || next.code == 0xffff)
            fprintf(file, "\\u%04x", next.code);
        else
            fwrite(rest, 1, next.length, file);
        rest += next.length;
    }
    dc_pool_free(pool);
}

static void put_attribute(FILE *file, const char *name, const char *value)
{
    fprintf(file, " %s=\"", name);
    put_text(file, value);
    fputc('"', file);
}

static void put_functions(FILE *file, const struct dc_gate_result *result)
{
    struct dc_pool *pool = dc_pool_new();
    const char *text = gate_functions_text(pool, result);
    dc_strings lines = *text ? dc_split(pool, text, '\n') : (dc_strings){0};
    dc_each (line, &lines) {
        fputc('\n', file);
        put_text(file, *line);
    }
    dc_pool_free(pool);
}

static void put_case(FILE *file, const struct dc_gate_result *result)
{
    static const char *const elements[] = {[DC_SKIPPED] = "skipped",
                                           [DC_PASSED] = "system-out",
                                           [DC_UNDECIDED] = "error",
                                           [DC_FAILED] = "failure"};
    fputs("    <testcase", file);
    put_attribute(file, "classname", result->gate->text);
    put_attribute(file, "name", result->subject);
    fprintf(file, ">\n      <%s", elements[result->outcome]);
    if (result->outcome != DC_PASSED)
        put_attribute(file, "message", result->reason);
    if (result->outcome > DC_PASSED)
        put_attribute(file, "type", dc_outcome_names[result->outcome]);
    fputc('>', file);
    put_text(file, result->reason);
    put_functions(file, result);
    fprintf(file, "</%s>\n    </testcase>\n", elements[result->outcome]);
}

static void put_totals(FILE *file, const struct dc_gate_report *report)
{
    fprintf(file, " name=\"detcount\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\"",
            report->results.len, report->counts[DC_FAILED], report->counts[DC_UNDECIDED]);
}

void junit_write(FILE *file, const struct dc_gate_report *report)
{
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", file);
    put_totals(file, report);
    fputs(">\n  <testsuite", file);
    put_totals(file, report);
    fprintf(file, " skipped=\"%zu\">\n", report->counts[DC_SKIPPED]);
    dc_each (result, &report->results)
        put_case(file, result);
    fputs("    <system-out>", file);
    struct dc_pool *pool = dc_pool_new();
    dc_strings lines = dc_finding_lines(pool, &report->findings, report->configurations);
    dc_each (line, &lines) {
        put_text(file, *line);
        fputc('\n', file);
    }
    dc_pool_free(pool);
    fputs("</system-out>\n  </testsuite>\n</testsuites>\n", file);
}
