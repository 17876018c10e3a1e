#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "table/cell.h"
#include "table/escape.h"
#include "table/render.h"

static const char *const hostile[] = {
    "a|b",     "\"q\" 'r'", "back\\slash\\", "\x1b[31mred", "<script>x</script>", "bad\xff\xc0\x80",
    "=1+1",    "[x](y)",    "*em* _em_",     "l1\nl2",      "$x^2$ 5% #1 &amp;",  "{~} `c` --a",
    "é日本語",
};

typedef void renderer(const struct dc_canvas *canvas, const struct dc_page *page);

static const char *render(renderer *print, struct dc_page page)
{
    char *text;
    size_t length;
    struct dc_canvas canvas = {
        .file = open_memstream(&text, &length), .pool = test_pool(), .width = 40, .verbose = true};
    page.format = "test";
    dc_append(test_pool(), &page.sections, page.rows);
    print(&canvas, &page);
    assert_int_equal(fclose(canvas.file), 0);
    const char *kept = dc_strdup(test_pool(), text);
    free(text);
    return kept;
}

static struct dc_page empty_page(void)
{
    static const struct dc_column columns[] = {{.name = "name"}, {.name = "count"}};
    return (struct dc_page){.rows = dc_table_new(test_pool(), columns, DC_LENGTH(columns))};
}

static void add(struct dc_page *page, const char *name, long double count)
{
    struct dc_cell *row = dc_table_add_row(page->rows);
    row[0] = dc_text_cell(name);
    row[1] = dc_number_cell(count);
}

static void add_hint(struct dc_page *page, const char *text)
{
    dc_finding_add(test_pool(), &page->findings, DC_CODE_HINT, text, NULL);
}

static struct dc_page hostile_page(void)
{
    struct dc_page page = empty_page();
    for (size_t i = 0; i < DC_LENGTH(hostile); i++) {
        add(&page, hostile[i], -7);
        add_hint(&page, hostile[i]);
        dc_append(test_pool(), &page.heading, hostile[i]);
    }
    page.rows->title = dc_join(test_pool(), &page.heading, " ");
    return page;
}

static void only_harmless_characters_reach_a_terminal(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"é日本😀", "é日本😀"},
        {"\x1b[0m\n\x7f", "\\x1b[0m\\n\\x7f"},
        {"\xc2\x9b", "\\u009b"},
        {"\xe2\x80\xaex\xe2\x80\xac", "\\u202ex\\u202c"},
        {"\xc0\xaf", "\\xc0\\xaf"},
        {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"},
        {"cut\xe6\x97", "cut\\xe6\\x97"},
    };
    for (size_t i = 0; i < DC_LENGTH(cases); i++)
        assert_string_equal(dc_visible(test_pool(), cases[i][0]), cases[i][1]);
}

static void numbers_for_programs_are_exact_and_short(void **state)
{
    (void)state;
    assert_string_equal(dc_exact_text(test_pool(), UINT64_MAX), "18446744073709551615");
    assert_string_equal(dc_exact_text(test_pool(), 0x1p70L), "1180591620717411303424");
    assert_string_equal(dc_exact_text(test_pool(), 0x1p60L + 1.5L), "1152921504606846977.5");
    assert_string_equal(dc_exact_text(test_pool(), -0.0L), "0");
    assert_string_equal(dc_exact_text(test_pool(), 0.1), "0.1");
    assert_string_equal(dc_exact_text(test_pool(), 0.1 + 0.2), "0.30000000000000004");
    assert_string_equal(dc_exact_text(test_pool(), -2.5e-9), "-2.5e-09");
    assert_int_equal(dc_number_cell(INFINITY).kind, DC_CELL_NONE);
}

static void text_lines_up_in_the_c_locale(void **state)
{
    (void)state;
    assert_string_equal(setlocale(LC_ALL, NULL), "C");
    struct dc_page page = empty_page();
    add(&page, "日本é", UINT64_MAX);
    add(&page, "\x1b", NAN);
    add_hint(&page, "A note that is too long for a line of forty is wrapped.");
    assert_string_equal(render(dc_render_text, page), "name                        count\n"
                                                      "日本é  18,446,744,073,709,551,615\n"
                                                      "\\x1b                            -\n"
                                                      "\nNotes\n"
                                                      "- A note that is too long for a line of\n"
                                                      "  forty is wrapped.\n");
}

static void json_nests_and_gives_null_for_an_empty_object(void **state)
{
    (void)state;
    static const struct dc_column columns[] = {
        {.name = "error.bias"},
        {.name = "words", .flags = DC_COLUMN_PEOPLE},
        {.name = "a.out", .flags = DC_COLUMN_FLAT},
        {.name = "error.runs"},
    };
    struct dc_page page = {.rows = dc_table_new(test_pool(), columns, DC_LENGTH(columns))};
    dc_table_add_row(page.rows)[2] = dc_bool_cell(false);
    dc_table_add_row(page.rows)[3] = dc_number_cell(3);
    struct dc_page extra = empty_page();
    add(&extra, "top", 1);
    page.extra = extra.rows;
    assert_string_equal(
        render(dc_render_json, page),
        "{\n  \"format\": \"test\",\n  \"version\": 1,\n"
        "  \"name\": \"top\",\n  \"count\": 1,\n  \"notes\": [],\n  \"findings\": [],\n  \"rows\": "
        "[\n"
        "    {\"error\": null, \"a.out\": false},\n"
        "    {\"error\": {\"bias\": null, \"runs\": 3}, \"a.out\": null}\n  ]\n}\n");
}

static void json_gives_text_back(void **state)
{
    (void)state;
    json_t *rows = field(parse_json(render(dc_render_json, hostile_page())), "rows");
    for (size_t i = 0; i < DC_LENGTH(hostile); i++)
        assert_string_equal(text_at(json_array_get(rows, i), "name"),
                            dc_starts_with(hostile[i], "bad") ? "bad\\xff\\xc0\\x80" : hostile[i]);
}

static void csv_holds_no_formula_and_keeps_numbers(void **state)
{
    (void)state;
    struct dc_page page = empty_page();
    add(&page, "=1+1", -5);
    add(&page, " @x", 0.25);
    add(&page, "-2.5", NAN);
    add(&page, "-2+cmd", 1234567);
    add(&page, "a,\"b\"\n\x1b\xff", 0);
    assert_string_equal(render(dc_render_csv, page),
                        "name,count\n'=1+1,-5\n\"' @x\",0.25\n-2.5,\n'-2+cmd,1234567\n"
                        "\"a,\"\"b\"\"\n\\x1b\\xff\",0\n");
}

static void markdown_is_a_table_with_numbers_on_the_right(void **state)
{
    (void)state;
    struct dc_page page = empty_page();
    add(&page, "a_b|<", 1234);
    add_hint(&page, "1. not a list");
    assert_string_equal(render(dc_render_markdown, page), "| name      | count |\n"
                                                          "| --------- | ----: |\n"
                                                          "| a_b\\|&lt; | 1,234 |\n"
                                                          "\n- 1\\. not a list\n");
}

static void people_see_each_findings_severity_and_the_worst_first(void **state)
{
    (void)state;
    struct dc_page page = empty_page();
    add(&page, "a", 1);
    add_hint(&page, "One.");
    dc_finding_add(test_pool(), &page.findings, DC_CODE_NO_TURN, "Two.", "Fix it.");
    dc_finding_add(test_pool(), &page.findings, DC_CODE_COUNTERS_LOST, "Three.", NULL);
    const char *list = "- invalid: Three.\n- warning: Two. Fix it.\n- One.\n";
    assert_contains(render(dc_render_text, page), list);
    assert_contains(render(dc_render_markdown, page), list);
    assert_contains(render(dc_render_latex, page),
                    "\\item invalid: Three.\n\\item warning: Two. Fix it.\n\\item One.\n");
    page.format = "f";
    assert_string_equal(notes_of(parse_json(render(dc_render_json, page))),
                        "Three.\nTwo. Fix it.\nOne.");
}

static void markdown_shows_text_as_it_was(void **state)
{
    (void)state;
    need_program("cmark-gfm");
    write_file("page.md", render(dc_render_markdown, hostile_page()));
    const char *html = shell_ok("cmark-gfm --unsafe -e table -e strikethrough page.md | "
                                "sed 's/&quot;/\"/g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\\&/g'")
                           .out;
    static const char *const places[] = {"<td>%s</td>", "<li>%s</li>", "<p>%s</p>"};
    for (size_t i = 0; i < DC_LENGTH(hostile); i++)
        for (size_t j = 0; j < DC_LENGTH(places); j++)
            assert_contains(html,
                            dc_format(test_pool(), places[j], dc_visible(test_pool(), hostile[i])));
    assert_lacks(read_file("page.md"), "<script>");
}

static void latex_escapes_what_tex_would_act_on(void **state)
{
    (void)state;
    const char *latex = render(dc_render_latex, hostile_page());
    assert_contains(latex, "\\begin{tabular}{@{}lr@{}}\n\\toprule\nname & count \\\\\n\\midrule\n");
    assert_contains(latex, "\\$x\\textasciicircum{}2\\$ 5\\% \\#1 \\&amp; & $-$7 \\\\\n");
    assert_contains(latex, "\n{[}x](y) & ");
    assert_contains(latex, "\né{[U+65E5]}");
}

static void latex_splits_a_long_table(void **state)
{
    (void)state;
    struct dc_page page = empty_page();
    for (int i = 1; i <= 41; i++)
        add(&page, dc_format(test_pool(), "%d", i), i);
    const char *latex = render(dc_render_latex, page);
    assert_contains(latex, "40 & 40 \\\\\n\\bottomrule");
    assert_contains(latex, "\\midrule\n41 & 41 \\\\\n\\bottomrule");
}

static void latex_compiles_with_every_character(void **state)
{
    (void)state;
    need_program("pdflatex");
    if (shell("kpsewhich booktabs.sty").status)
        skip();
    struct dc_page page = hostile_page();
    for (unsigned code = 1; code < 0x400; code++)
        add_hint(&page, code < 0x80
                            ? dc_format(test_pool(), "%c%c", code, code)
                            : dc_format(test_pool(), "%c%c", 0xc0 | code >> 6, 0x80 | code % 64));
    add(&page, "–—‘’“”…→−≈≤≥😀", 1);
    write_file("table.tex", render(dc_render_latex, page));
    write_file("paper.tex", "\\documentclass{article}\\usepackage{booktabs}\n"
                            "\\begin{document}\\input{table}\\end{document}\n");
    struct outcome made =
        shell("TEXMFVAR=\"$PWD\" pdflatex -interaction=nonstopmode paper >/dev/null");
    assert_string_equal(shell("grep -a -e '^!' -e 'Missing character' paper.log").out, "");
    assert_int_equal(made.status, 0);
}

static void benchmark_entries_have_values_and_names_of_their_own(void **state)
{
    (void)state;
    static const struct dc_column columns[] = {
        {.name = "event"}, {.name = "mean"}, {.name = "status"}, {.name = "error.mean_abs"}};
    struct dc_page page = {.rows = dc_table_new(test_pool(), columns, DC_LENGTH(columns))};
    add(&page, "a", 1);
    dc_table_set(page.rows, "error.mean_abs", dc_number_cell(0.25));
    add(&page, "a", 2);
    add(&page, "a #2", 3);
    add(&page, "missing", NAN);
    add(&page, "gappy", 4);
    dc_table_set(page.rows, "status", dc_text_cell("partial"));
    json_t *entries = parse_json(render(dc_render_github_benchmark, page));
    static const struct {
        const char *name, *unit;
        double value;
    } wanted[] = {{"a", "count", 1},
                  {"a, mean absolute error", "%", 25},
                  {"a #2", "count", 2},
                  {"a #2 #2", "count", 3}};
    assert_int_equal(json_array_size(entries), DC_LENGTH(wanted));
    for (size_t i = 0; i < DC_LENGTH(wanted); i++) {
        assert_string_equal(text_at(json_array_get(entries, i), "name"), wanted[i].name);
        assert_string_equal(text_at(json_array_get(entries, i), "unit"), wanted[i].unit);
        assert_near(number_at(json_array_get(entries, i), "value"), wanted[i].value, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_harmless_characters_reach_a_terminal),
        cmocka_unit_test(numbers_for_programs_are_exact_and_short),
        cmocka_unit_test(text_lines_up_in_the_c_locale),
        cmocka_unit_test(json_nests_and_gives_null_for_an_empty_object),
        cmocka_unit_test(json_gives_text_back),
        cmocka_unit_test(csv_holds_no_formula_and_keeps_numbers),
        cmocka_unit_test(markdown_is_a_table_with_numbers_on_the_right),
        cmocka_unit_test(people_see_each_findings_severity_and_the_worst_first),
        cmocka_unit_test(markdown_shows_text_as_it_was),
        cmocka_unit_test(latex_escapes_what_tex_would_act_on),
        cmocka_unit_test(latex_splits_a_long_table),
        cmocka_unit_test(latex_compiles_with_every_character),
        cmocka_unit_test(benchmark_entries_have_values_and_names_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
