#include "tuning/tuning.h"

#include <math.h>
#include <string.h>

#include "tests/unit/units.h"
#include "tuning/edits/patch.h"
#include "tuning/outputs.h"

typedef struct {
    const char *file, *source;
    int line;
    const char *word;
    const char *expected; /* the whole file; or "!" and a part of the refusal */
} EditCase;

static void check_edits(const EditCase *cases, size_t count)
{
    for (const EditCase *one = cases; one < cases + count; one++) {
        Interner interner = {0};
        Editor editor = {&interner, .root = scratch_folder()};
        EditList edits = {0};
        scratch_file(one->file, one->source);
        const char *why = plan_edit(&editor, one->file, one->line, one->word, &edits);
        Text text = {0};
        if (edits.count)
            write_changed_file(&text, edits.items[0].file, changes_of(&interner, edits));
        const bool is_refusal = one->expected[0] == '!' && one->expected[1] != '$';
        if (is_refusal ? !why || edits.count || !strstr(why, one->expected + 1)
                       : strcmp(text_string(&text), one->expected) != 0)
            fail_msg("%s in\n%s\ngave\n%s", one->word, one->source, why ? why : text_string(&text));
        text_free(&text);
        editor_free(&editor);
        interner_free(&interner);
    }
}

#define FOR "#pragma omp parallel for"
#define LOOP "\nfor (i = 0; i < n; i++) f(i);\n"
#define DO "\n      do i = 1, n\n      end do\n"
#define SPLIT(first, second) \
    "#pragma omp parallel\n{\n#pragma omp for nowait" first LOOP "#pragma omp for" second LOOP "}\n"

static void clauses_are_set_in_the_style_of_the_file(void **state)
{
    (void)state;
    static const EditCase cases[] = {
        {"a.c", FOR " // why" LOOP, 1, "schedule(guided)", FOR " schedule(guided) // why" LOOP},
        {"a.c", FOR " schedule (static,4) private (a,b)" LOOP, 2, "schedule(dynamic, 2)",
         FOR " schedule (dynamic,2) private (a,b)" LOOP},
        {"a.c", "\xEF\xBB\xBF\r\n" FOR " \\\r\n  shared(schedule)\r\nfor (;;);", 2, "schedule(guided)",
         "\xEF\xBB\xBF\r\n" FOR " \\\r\n  shared(schedule) schedule(guided)\r\nfor (;;);"},
        {"a.c", FOR " if(safe || m)" LOOP, 1, "if($iterations > 9)", FOR " if((safe || m) && n > 9)" LOOP},
        {"a.cc", FOR "\nfor (int i = a + 1; i <= v.size(); i += 2) {}\n", 1, "if($iterations > 9)",
         FOR " if((v.size() - (a + 1)) / 2 > 9)\nfor (int i = a + 1; i <= v.size(); i += 2) {}\n"},
        {"a.c", FOR "\nfor (i = n - 1; i >= 0; --i);\n", 1, "if($iterations > 9)",
         FOR " if((n - 1) > 9)\nfor (i = n - 1; i >= 0; --i);\n"},
        {"a.c", "#pragma omp taskloop num_tasks(9)" LOOP, 1, "grainsize(4)", "#pragma omp taskloop grainsize(4)" LOOP},
        {"a.c", FOR " private(one, two, three, four, five, six, seven)" LOOP, 1, "schedule(guided)",
         FOR " private(one, two, three, four, five, six, seven) \\\n    schedule(guided)" LOOP},
        {"a.f90", "!$OMP PARALLEL DO ! why" DO, 1, "schedule(dynamic, $iterations)",
         "!$OMP PARALLEL DO SCHEDULE(DYNAMIC, n) ! why" DO},
        {"a.f", "c$omp parallel do\nc$omp+ private(one, two, three, four, five, six, seven, eight)" DO, 1,
         "schedule(guided)",
         "c$omp parallel do\nc$omp+ private(one, two, three, four, five, six, seven, eight)\nc$omp+ "
         "schedule(guided)" DO},
        {"a.f90", "!$omp parallel do private(one, two, three, four, five, six, seven, eight)" DO, 1, "schedule(guided)",
         "!$omp parallel do private(one, two, three, four, five, six, seven, eight) &\n!$omp& schedule(guided)" DO},
        {"a.c", SPLIT("", ""), 5, "schedule(static, 1)", SPLIT(" schedule(static, 1)", " schedule(static, 1)")},
        {"a.c", SPLIT("", ""), 1, "schedule(guided)", "!no barrier parts"},
        {"a.c", "void f() {\n#pragma omp for nowait" LOOP "}\n", 2, "schedule(static, 1)", "!another function"},
        {"a.cc", FOR "\nfor (auto x : all) {}\n", 1, "if($iterations > 9)", "!number of iterations"},
        {"a.c", "_Pragma(\"omp parallel for\")" LOOP, 1, "schedule(guided)", "!macro"},
        {"a.c", FOR "\rfor (;;);\r", 1, "schedule(guided)", "!carriage return"},
        {"a.c", FOR LOOP "f();\n", 3, "schedule(guided)", "!no OpenMP directive"},
    };
    check_edits(cases, COUNT_OF(cases));
}

#define NEST(clause, body) FOR clause "\nfor (i = 0; i < n; i++) {\n for (j = 0; j < m; j++) " body "\n}\n"
#define DO_NEST(clause, body) "!$omp parallel do" clause "\ndo i = 1, n\ndo j = 1, m\n" body "\nend do\nenddo\n"

static void only_plain_nests_are_collapsed(void **state)
{
    (void)state;
    static const EditCase cases[] = {
        {"a.c", NEST("", "a[i][j] += b[j - 1];"), 1, "collapse(2)", NEST(" collapse(2)", "a[i][j] += b[j - 1];")},
        {"a.c", NEST("", "{ int k = i * m + j; p[k].x = 1; }"), 1, "collapse(2)",
         NEST(" collapse(2)", "{ int k = i * m + j; p[k].x = 1; }")},
        {"a.f90", DO_NEST("", "a(j, i) = 2"), 1, "collapse(2)", DO_NEST(" collapse(2)", "a(j, i) = 2")},
        {"a.c", NEST(" reduction(+:s)", "{ t = a[j]; s += t; }"), 1, "collapse(2)",
         NEST(" reduction(+:s) collapse(2)", "{ t = a[j]; s += t; }")},
        {"a.c", NEST("", "count[i][image[i][j]] += 1;"), 1, "collapse(2)", "!through count"},
        {"a.c", NEST("", "{ int k = j / 2; half[i][k] += 1; }"), 1, "collapse(2)", "!through half"},
        {"a.c", NEST(" private(s)", "{ if (j == 0) s = 0; s += a[j]; b[i][j] = s; }"), 1, "collapse(2)", "!through s"},
        {"a.c", NEST("", "{ b[i][j] = c * s; s = a[j]; }"), 1, "collapse(2)", "!through s"},
        {"a.c", NEST("", "{ b[i][j] = c & s; s = a[j]; }"), 1, "collapse(2)", "!through s"},
        {"a.c", NEST("", "{ static int k = 0; b[i][j] = k++; }"), 1, "collapse(2)", "!through k"},
        {"a.c", NEST("", "{ double *q = &sum[i]; *q += a[j]; }"), 1, "collapse(2)", "!through q"},
        {"a.cc", NEST("", "{ auto &r = sum[i]; r += a[j]; }"), 1, "collapse(2)", "!through r"},
        {"a.c", NEST("", "{ switch (m) { case A: s += a[j]; } }"), 1, "collapse(2)", "!through s"},
        {"a.cc", NEST("", "{ ns::total += a[j]; }"), 1, "collapse(2)", "!through total"},
        {"a.c", NEST("", "{ double *const q = &sum[i], w = a[j]; *q += w; }"), 1, "collapse(2)", "!through q"},
        {"a.c", NEST("", "{ q = &rows[i]; q->sum += a[j]; }"), 1, "collapse(2)", "!through q"},
        {"a.cc", NEST("", "{ double &r = a[j] > 0 ? up[i] : down[i]; r += 1; }"), 1, "collapse(2)", "!through r"},
        {"a.cc", NEST("", "{ double &r = b[i][j]; r = b[i][j - 1]; }"), 1, "collapse(2)", "!through r"},
        {"a.c", NEST("", "{ (*count)++; }"), 1, "collapse(2)", "!through count"},
        {"a.c", NEST("", "{ ++*count; }"), 1, "collapse(2)", "!through count"},
        {"a.c", NEST("", "{ (*row).sum += a[j]; }"), 1, "collapse(2)", "!through row"},
        {"a.c", NEST("", "{ const double *row = a[i]; b[i][j] = row[j]; }"), 1, "collapse(2)",
         NEST(" collapse(2)", "{ const double *row = a[i]; b[i][j] = row[j]; }")},
        {"a.c", NEST("", "{ Cell *c = &b[i][j]; c->x = 1; }"), 1, "collapse(2)",
         NEST(" collapse(2)", "{ Cell *c = &b[i][j]; c->x = 1; }")},
        {"a.c", NEST("", "*last = a[j];"), 1, "collapse(2)", "!through last"},
        {"a.cc", NEST("", "{ my::Cell &r = b[i][j]; r += 1; }"), 1, "collapse(2)",
         NEST(" collapse(2)", "{ my::Cell &r = b[i][j]; r += 1; }")},
        {"a.cc", NEST("", "a[i][j] = draw[i]();"), 1, "collapse(2)", "!through draw"},
        {"a.cc", NEST("", "a[i][j] = normal(engine[i]);"), 1, "collapse(2)", "!through normal"},
        {"a.f90", DO_NEST("", "call advance(s(i), j)"), 1, "collapse(2)", "!through advance"},
        {"a.f90", DO_NEST("", "s = s + j"), 1, "collapse(2)", "!through s"},
        {"a.c", NEST("", "sum[i] += a[i][j];"), 1, "collapse(2)", "!through sum"},
        {"a.c", NEST("", "row[i].count++;"), 1, "collapse(2)", "!through row"},
        {"a.c", NEST("", "a[i][j] = a[i][j - 1];"), 1, "collapse(2)", "!through a"},
        {"a.c", NEST("", "f(j); g(i);"), 1, "collapse(2)", "!not just another loop"},
        {"a.c", NEST("", "{ f(j); } g(i);"), 1, "collapse(2)", "!not just another loop"},
        {"a.f90", DO_NEST("", "S(i) = s(i) + j"), 1, "collapse(2)", "!through s"},
    };
    check_edits(cases, COUNT_OF(cases));
}

#define GUARDED(clauses, statement) FOR clauses "\nfor (i = 0; i < n; i++) {\n#pragma omp critical\n" statement "\n}\n"
#define REDUCED(clauses, statement) FOR clauses "\nfor (i = 0; i < n; i++) {\n" statement "\n}\n"
#define BECOMES(statement, clause)                                                    \
    {                                                                                 \
        "a.c", GUARDED("", statement), 3, "reduction", REDUCED(" " clause, statement) \
    }
#define STAYS(statement, why)                                  \
    {                                                          \
        "a.c", GUARDED("", statement), 3, "reduction", "!" why \
    }

static void only_plain_updates_become_reductions(void **state)
{
    (void)state;
    static const EditCase cases[] = {
        BECOMES("s -= v[i];", "reduction(+:s)"),
        BECOMES("s = v[i] * 2 + s;", "reduction(+:s)"),
        BECOMES("{ ++Count; p = p * v[i]; }", "reduction(+:Count) reduction(*:p)"),
        BECOMES("if (m > v[i]) { m = v[i]; }", "reduction(min:m)"),
        BECOMES("m = std::max(v[i], m);", "reduction(max:m)"),
        BECOMES("bins[v[i]]++;", "reduction(+:bins)"),
        {"a.c", GUARDED(" shared(s, v)", "s++;"), 4, "reduction", REDUCED(" shared(v) reduction(+:s)", "s++;")},
        {"a.c", GUARDED(" shared(v, s)", "s++;"), 4, "reduction", REDUCED(" shared(v) reduction(+:s)", "s++;")},
        {"a.c", GUARDED(" shared(s)", "s++;\n#pragma omp atomic\ns += 2;"), 3, "reduction",
         REDUCED(" reduction(+:s)", "s++;\ns += 2;")},
        {"a.f90", "!$omp parallel\n!$omp critical\nS = max(s, &\n v(i))\n!$omp end critical\n!$omp end parallel\n", 2,
         "reduction", "!$omp parallel reduction(max:S)\nS = max(s, &\n v(i))\n!$omp end parallel\n"},
        STAYS("s = s * 2 + v[i];", "not plainly"),
        STAYS("s = v[i] - s;", "not plainly"),
        STAYS("s = s + v[i] >> 1;", "not plainly"),
        STAYS("s += v[next++];", "not plainly"),
        STAYS("p->s += 1;", "not plainly"),
        STAYS("if (v[i] > m) { m = v[i]; at = i; }", "not plainly"),
        STAYS("if (v[i] > m) m = v[i]; else k++;", "not plainly"),
        STAYS("s += s / 2;", "uses s"),
        STAYS("{ s++; t += s; }", "uses s"),
        STAYS("s++;\nv[i] = s;", "uses s"),
        STAYS("s++;\n#pragma omp atomic\ns *= 2;", "uses s"),
        {"a.c", GUARDED(" firstprivate(s)", "s++;"), 3, "reduction", "!uses s"},
        {"a.c", "void f() {\n#pragma omp atomic\ns++;\n}\n", 2, "reduction", "!another function"},
    };
    check_edits(cases, COUNT_OF(cases));
}

static const char *difference(Interner *interner, const char *first, const char *second, const char *trial)
{
    UsualOutput usual = {.tolerance = 1e-6};
    learn_output(&usual, &(Text){(char *)first, strlen(first), 0});
    learn_output(&usual, &(Text){(char *)second, strlen(second), 0});
    const char *found = output_difference(&usual, &(Text){(char *)trial, strlen(trial), 0}, interner);
    usual_output_free(&usual);
    return found ? found : "";
}

static void outputs_may_differ_only_where_unchanged_runs_do(void **state)
{
    (void)state;
    static const char *const cases[][4] = {
        {"sum 7\ntook 0.51 s\n", "sum 7\ntook 0.52 s\n", "sum 7\r\ntook 90 ms\n", ""},
        {"sum 7\ntook 0.51 s\n", "sum 7\ntook 0.52 s\n", "sum 8\ntook 0.51 s\n",
         "the output has \"sum 8\" in place of \"sum 7\""},
        {"e 1.0000001D+00", "e 1.0000001D+00", "e 0.9999999D+00", ""},
        {"e 1.00001", "e 1.00001", "e -1.00001", "the output has \"e -1.00001\" in place of \"e 1.00001\""},
        {"12345678901", "12345678901", "12345678902", "the output has \"12345678902\" in place of \"12345678901\""},
        {"e 3.14159 t 2\ne 2.71828 t 3", "e 3.14159 t 2\ne 2.71828 t 4", "e 3.14159 t 1\ne 2.71828 t 1", ""},
        {"e 3.14159 t 2", "e 3.14159 t 3", "e 3.14169 t 1",
         "the output has \"e 3.14169 t 1\" in place of \"e 3.14159 t 2\""},
        {"7\n0.5", "7\n0.6", "8\n0.4", "the output has \"8\" in place of \"7\""},
        {"a\nb\n", "a\nb\n", "b\na\n", "the output has \"a\" in another place"},
        {"a\nb\nc", "b\na\nc", "c\na\nb", ""},
        {"a\nb\n", "a\nb\n", "a\n", "the output lacks \"b\""},
        {"a\n", "a\n", "a\na\n", "the output also has \"a\""},
        {"", "", "oops\n", "the output also has \"oops\""},
        {"at 0xab\nok", "at 0xcd\nok", "at 0xef\nok", ""},
    };
    Interner interner = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(difference(&interner, cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
    interner_free(&interner);
}

static void any_output_equals_itself(void **state)
{
    (void)state;
    static const char LETTERS[] = "01.e+-D \n\r\xFFx";
    Interner interner = {0};
    for (int round = 0; round < 2000; round++) {
        char texts[2][24] = {""};
        for (size_t i = 0; i < 2 * (sizeof texts[0] - 1); i++)
            texts[i % 2][i / 2] = LETTERS[random_below(sizeof LETTERS - 1)];
        assert_string_equal(difference(&interner, texts[0], texts[0], texts[0]), "");
        assert_string_equal(difference(&interner, texts[0], texts[1], texts[1]), "");
    }
    interner_free(&interner);
}

static void intervals_follow_student(void **state)
{
    (void)state;
    static const double QUANTILES[] = {[2] = 63.657, 9.925, 5.841, 4.604, 4.032};
    for (size_t count = 2; count < COUNT_OF(QUANTILES); count++) {
        /* Logarithms of 0.1, -0.1 and zeros. */
        TimedPair pairs[] = {{1, exp(0.1)}, {1, exp(-0.1)}, {1, 1}, {1, 1}, {1, 1}, {1, 1}};
        const TimeRatio found = estimate_ratio((PairList){pairs, count, 0}, 0.01);
        assert_true(fabs(log(found.most) / sqrt(0.02 / (double)(count * (count - 1))) - QUANTILES[count]) < 1e-3);
    }
    TimedPair stalled[] = {{2, 1}, {2, 1}, {2, 1}, {2, 1}, {2, 1}, {2, 1}, {2, 1}, {2, 50}};
    assert_true(fabs(estimate_ratio((PairList){stalled, COUNT_OF(stalled), 0}, 0.01).most - 0.5) < 1e-9);
}

int test_tuning(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clauses_are_set_in_the_style_of_the_file),
        cmocka_unit_test(only_plain_nests_are_collapsed),
        cmocka_unit_test(only_plain_updates_become_reductions),
        cmocka_unit_test(outputs_may_differ_only_where_unchanged_runs_do),
        cmocka_unit_test(any_output_equals_itself),
        cmocka_unit_test(intervals_follow_student),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
