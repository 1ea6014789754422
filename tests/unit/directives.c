#include "collector/constructs/directives.h"

#include <string.h>

#include "collector/constructs/loop_facts.h"
#include "tests/unit/units.h"

static Arena arena;

static DirectiveList scan(const char *name, const char *text)
{
    return find_directives(&arena, source_from_bytes(&arena, name, text, strlen(text)));
}

static void assert_directive(DirectiveList list, size_t index, unsigned kinds, int line, int end_line)
{
    assert_true(index < list.count);
    assert_int_equal(list.items[index].kinds, kinds);
    assert_int_equal(list.items[index].line, line);
    assert_int_equal(list.items[index].end_line, end_line);
}

static void c_statements_end_where_they_should(void **state)
{
    (void)state;
    const DirectiveList list = scan("a.c", "/* #pragma omp single */ char *s = \"#pragma omp task\";\r\n"
                                           "  #  pragma omp parallel \\\r\n"
                                           "     shared(a)\r\n"
                                           "{\r\n"
                                           "#pragma omp for schedule(monotonic: dynamic) nowait\r\n"
                                           "  for (int i = 0; i < n; i++)\r\n"
                                           "    if (a[i] == '}') f(\"}\");\r\n"
                                           "    else { g(); }\r\n"
                                           "#pragma omp barrier\r\n"
                                           "  _Pragma(\"omp critical ( tally )\") do x++; while (y);\r\n"
                                           "#pragma omp for schedule(static) private(nowait)\r\n"
                                           "  for (;;) h();\r\n"
                                           "}\r\n");
    assert_int_equal(list.count, 5);
    assert_directive(list, 0, DIRECTIVE_PARALLEL, 2, 13);
    assert_directive(list, 1, DIRECTIVE_LOOP, 5, 8);
    assert_directive(list, 2, DIRECTIVE_BARRIER, 9, 9);
    assert_directive(list, 3, DIRECTIVE_CRITICAL, 10, 10);
    assert_directive(list, 4, DIRECTIVE_LOOP, 11, 12);
    assert_true(list.items[1].has_nowait && list.items[1].is_dispatched && !list.items[1].ends_block);
    assert_true(!list.items[4].has_nowait && !list.items[4].is_dispatched && list.items[4].ends_block);
    assert_string_equal(list.items[3].name, "tally");
}

static void fixed_form_fortran_is_read(void **state)
{
    (void)state;
    const DirectiveList list = scan("A.F", "C$OMP PARALLEL\n"
                                           "C$OMP+SHARED(A)\n"
                                           "C$OMP DO\n"
                                           "      DO 10 I = 1, N\n"
                                           "        DO 10 J = 1, N\n"
                                           "   10 A(I,J) = 0\n"
                                           "*$OMP SINGLE\n"
                                           "      DOUBLED = 2\n"
                                           "*$OMP END SINGLE NOWAIT\n"
                                           "C$OMP ENDPARALLEL\n");
    assert_int_equal(list.count, 3);
    assert_directive(list, 0, DIRECTIVE_PARALLEL, 1, 10);
    assert_directive(list, 1, DIRECTIVE_LOOP, 3, 6);
    assert_directive(list, 2, DIRECTIVE_SINGLE, 7, 9);
    assert_true(list.items[2].has_nowait && list.items[2].ends_block && !list.items[1].ends_block);
}

static LoopFacts facts_of(const char *name, const char *text, size_t index, int64_t *nr_iterations)
{
    Interner interner = {0};
    SourceFile file = {.source = source_from_bytes(&arena, name, text, strlen(text))};
    file.directives = find_directives(&arena, file.source);
    const Construct loop = {.source_file = &file, .directive = &file.directives.items[index]};
    const LoopFacts facts = read_loop_facts(&interner, &loop);
    *nr_iterations = iterations_in_source(&interner, &loop);
    map_free(&file.thread_names);
    RELEASE(file.thread_lines);
    interner_free(&interner);
    return facts;
}

static void loops_that_share_a_split_are_paired(void **state)
{
    (void)state;
    static const char TEXT[] = "subroutine s\n!$omp parallel\n"
                               "!$omp do\ndo i = 1, 20\nend do\n!$omp end do nowait\n"
                               "!$omp do\ndo i = 1, n\nend do\n"
                               "!$omp do\ndo i = 1, 20, 2\nend do\n!$omp end do nowait\n"
                               "!$omp end parallel\nend\n"
                               "subroutine t\n!$omp do\ndo i = 1, n\nend do\n!$omp end do nowait\nend\n";
    static const struct {
        bool shares_split;
        int partner_line, nr_iterations;
    } expected[] = {{true, 7, 20}, {true, 3, 0}, {false, 0, 0}, {true, 0, 0}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        int64_t nr_iterations = 0;
        const LoopFacts facts = facts_of("a.f90", TEXT, i + 1, &nr_iterations);
        assert_int_equal(facts.shares_split, expected[i].shares_split);
        assert_int_equal(facts.partner_line, expected[i].partner_line);
        assert_int_equal(nr_iterations, expected[i].nr_iterations);
    }
}

static void the_threads_number_is_followed_into_a_loop(void **state)
{
    (void)state;
    static const struct {
        const char *before, *clauses, *body;
        bool depends;
    } cases[] = {
        {"int me = omp_get_thread_num();\nseed = me * 7;", "", "a[i] = draw(&seed);", true},
        {"int me = omp_get_thread_num();\nlog(me);", "", "a[i] = b[i]; // me", false},
        {"i = omp_get_thread_num();", "", "a[i] = 0;", false},
        {"", "", "a[WHO] += i;", true},
        {"", "", "a[whoami()] += i;", true},
        {"", "", "a[i] = scratch;", true},
        {"", "firstprivate(at)", "a[at++] = i;", true},
        {"", "firstprivate(scale)", "a[i] = scale;", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        text_format(&text,
                    "#define WHO omp_get_thread_num()\n#pragma omp threadprivate(scratch)\n"
                    "static int whoami(void)\n{\nreturn WHO;\n}\nvoid f(void)\n{\n#pragma omp parallel\n {\n%s\n"
                    "#pragma omp for %s\nfor (i = 0; i <= 9; i++)\n%s\n }\n}\n",
                    cases[i].before, cases[i].clauses, cases[i].body);
        int64_t nr_iterations = 0;
        assert_int_equal(facts_of("a.c", text.bytes, 1, &nr_iterations).depends_on_thread, cases[i].depends);
        assert_int_equal(nr_iterations, 10);
        text_free(&text);
    }
    static const char FORTRAN[] = "!$omp parallel do\n      do i = 1, 9\nc(i) = omp_get_thread_num()\n      end do\n";
    int64_t nr_iterations = 0;
    assert_true(facts_of("free.f90", FORTRAN, 0, &nr_iterations).depends_on_thread);
    assert_false(facts_of("fixed.f", FORTRAN, 0, &nr_iterations).depends_on_thread);
}

static void branches_and_macros_are_known(void **state)
{
    (void)state;
    const DirectiveList list = scan("a.c", "#if 0\n#pragma omp barrier\n#elif defined(X)\n#pragma omp barrier\n#else\n"
                                           "OMP(parallel for private(i), nowait)\n#endif\nfor (;;) COMPUTE(force);\n"
                                           "OMP_FOR\nfor (;;) g();\n");
    assert_int_equal(list.count, 4);
    assert_true(list.items[0].branch->is_never_taken && !list.items[1].branch->is_usual &&
                list.items[2].branch->is_usual);
    assert_directive(list, 2, DIRECTIVE_PARALLEL | DIRECTIVE_LOOP, 6, 8);
    assert_true(has_clause(&list.items[2], "private") && list.items[2].has_nowait && !list.items[2].is_opaque);
    assert_true(list.items[3].is_opaque && !list.items[3].branch);
}

static void a_digest_survives_a_fix(void **state)
{
    (void)state;
    const uint64_t before = scan("a.c", "#pragma omp parallel for\nfor (;;) f();").items[0].digest;
    assert_int_equal(
        before, scan("a.c", "\n\n#pragma omp parallel for schedule(dynamic)\n  for (;;)  f(); // why").items[0].digest);
    assert_int_not_equal(before, scan("a.c", "#pragma omp parallel for\nfor (;;) g();").items[0].digest);
}

static void any_text_scans(void **state)
{
    (void)state;
    static const char *const pieces[] = {"#pragma omp ",
                                         "!$omp ",
                                         "c$omp",
                                         "parallel ",
                                         "for",
                                         "do ",
                                         "end ",
                                         "critical(",
                                         "if",
                                         "else",
                                         "{",
                                         "}",
                                         "(",
                                         ")",
                                         ";",
                                         "\"",
                                         "'",
                                         "\\",
                                         "\n",
                                         "\n",
                                         "/*",
                                         "&",
                                         "10 ",
                                         "_Pragma(\"omp ",
                                         "schedule("};
    for (int round = 0; round < 3000; round++) {
        Text text = {0};
        for (uint32_t count = random_below(30); count > 0; count--)
            text_add(&text, pieces[random_below(COUNT_OF(pieces))]);
        const DirectiveList list = scan(round % 2 ? "a.c" : "a.f90", text_string(&text));
        EACH (directive, list)
            assert_true(directive->line >= 1 && directive->line <= directive->last_line);
        text_free(&text);
    }
}

int test_directives(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_statements_end_where_they_should),
        cmocka_unit_test(fixed_form_fortran_is_read),
        cmocka_unit_test(loops_that_share_a_split_are_paired),
        cmocka_unit_test(the_threads_number_is_followed_into_a_loop),
        cmocka_unit_test(branches_and_macros_are_known),
        cmocka_unit_test(a_digest_survives_a_fix),
        cmocka_unit_test(any_text_scans),
    };
    const int failures = cmocka_run_group_tests_name("directives", tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
