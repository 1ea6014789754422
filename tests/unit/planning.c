/* The planner and the batch evaluator against the plain evaluator, on random profiles and expressions. */
#include <string.h>

#include "tests/unit/units.h"

static void add_some(Text *profile, const char *const *names, size_t nr_names, int length, uint32_t absent)
{
    for (size_t name = 0; name < nr_names; name++) {
        if (absent >> name & 1)
            continue;
        text_format(profile, " %s='", names[name]);
        for (int i = 0; i < length; i++)
            text_format(profile, random_below(12) ? "%u " : "- ", random_below(3) ? random_below(3000000) : 0);
        text_add(profile, "'");
    }
}

/* Some figures are absent everywhere, some here and there, and there are regions without a summary. */
static aslcheck_analysis *random_profile(int nr_regions)
{
    static const char *const kinds[] = {"parallel for", "critical", "single", "task", "serial", "barrier"};
    static const char *const times[] = {"duration", "work",   "region_wait", "region_ctrl", "cross_thread_dep_wait",
                                        "idle",     "no_cpu", "held",        "induced_wait"};
    const uint32_t mask = random_below(512), absent = mask & random_below(512),
                   nr_kinds = 1 + random_below(COUNT_OF(kinds));
    Text profile = {0};
    text_add(&profile, "<profile version='1'>");
    for (int i = 0; i < nr_regions + 2; i++)
        text_format(&profile, "<region id='r%d' kind='%s' file='a.c' line='%u'/>", i, kinds[random_below(nr_kinds)],
                    1 + random_below(9));
    text_format(&profile, "<experiment wall_time='%ds' nr_threads='3'>", 1 + nr_regions / 100);
    for (int i = 0; i < nr_regions; i++) {
        text_format(&profile, "<summary region='r%d' nr_executions='%u'><thread_sums", i, random_below(4) * 100);
        add_some(&profile, times, COUNT_OF(times), 3, absent);
        text_add(&profile, random_below(2) ? "/><instance_sums" : "/><!--");
        const bool has_instances = profile.bytes[profile.length - 1] == 's';
        add_some(&profile, times, has_instances ? 3 : 0, 2, 0);
        text_add(&profile, has_instances ? "/></summary>" : "--></summary>");
    }
    text_add(&profile, "</experiment></profile>");
    aslcheck_analysis *analysis = new_analysis();
    assert_true(aslcheck_load_profile(analysis, scratch_file("random.xml", profile.bytes)));
    assert_true(analysis_select(analysis));
    text_free(&profile);
    return analysis;
}

/* In a form, #n stands for a number, #i for an int, #b for a bool, #r for a region and #s for a set of sums. */
static const char *const FORMS[][24] = {
    {"s.sums.work",
     "s.sums.held",
     "s.chunk_size",
     "2.5",
     "e.wall_time",
     "#i",
     "(#n + #n)",
     "(#n - #n)",
     "(#n * #n)",
     "(#n / #n)",
     "(-#n)",
     "MAX(#n, #n, #n)",
     "MIN(#n, #n)",
     "coalesce(#n, #n)",
     "(IF #b THEN #n ELSE #n)",
     "sync(#r, e)",
     "imbalance(#r, e)",
     "sqrt(#n)",
     "SUM(t.work * #n WHERE t IN #s)",
     "MEDIAN(t.region_wait WHERE t IN #s AND #b)",
     "ARGMAX(t.work WHERE t IN #s).duration",
     "counter(#r, e, \"X\")"},
    {"s.nr_executions", "s.region.line", "0", "3", "4611686018427387904", "(#i + #i)", "(#i * #i)", "COUNT(#s)",
     "mod(#i, #i)", "round(#n)", "_round_up(#n)", "coalesce(#i, #i)", "(IF #b THEN #i ELSE #i)", "COUNT(s.sums.files)"},
    {"TRUE", "(s.region.kind == \"task\")", "s.is_sampled", "(s.nr_executions > 100)", "FALSE", "(#n < #n)",
     "(#n >= #n)", "(#i == #n)", "(#r != #r)", "(#b AND #b)", "(#b OR #b)", "(NOT #b)", "defined(#n)",
     "(EXISTS t IN #s SUCH THAT t.work > #n)", "(FORALL t IN #s SUCH THAT #b)", "member(#i, {0, 3})"},
    {"s.region", "s.region", "e.program", "s.region", "s.region", "(IF #b THEN #r ELSE #r)",
     "UNIQUE({u IN e.profile WITH u.region.line == #i}).region"},
    {"s.thread_sums", "s.thread_sums", "s.thread_sums", "s.thread_sums", "s.thread_sums",
     "summary(#r, e).instance_sums", "summary(#r, e).thread_sums", "{t IN #s WITH t.work > #n}"},
};

static void add_random(Text *text, char type, int depth)
{
    enum { NR_ATOMS = 5 };
    static const char TYPES[] = "nibrs";
    const char *const *forms = FORMS[strchr(TYPES, type) - TYPES];
    uint32_t count = 0;
    while (forms[count] && (depth > 0 || count < NR_ATOMS))
        count++;
    for (const char *at = forms[random_below(count)]; *at; at++) {
        if (*at == '#')
            add_random(text, *++at, depth - 1);
        else
            text_add_char(text, *at);
    }
}

static const char *outcome(aslcheck_analysis *analysis, const Definition *query, size_t least_batch)
{
    Evaluator evaluator = {.store = &analysis->store, .least_batch = least_batch};
    evaluator_restart(&evaluator);
    const Value value = evaluate_function(&evaluator, query, analysis->selection.experiments.items);
    uint64_t hash = value.kind == VALUE_SET ? 0 : value.bits;
    for (size_t i = 0; i < set_count(value); i++)
        hash = hash_word(hash + set_item(value, i).kind, set_item(value, i).bits);
    const char *words = intern_format(&analysis->interner, "%d %llx %s", value.kind, (unsigned long long)hash,
                                      evaluator.error ? evaluator.error : "");
    evaluator_free(&evaluator);
    return words;
}

static void a_plan_gives_the_same_values_reasons_and_errors(void **state)
{
    (void)state;
    static const char *const wholes[][3] = {{"{coalesce(", "n", ", -1.5) WHERE s IN e.profile}"},
                                            {"SUM(", "n", " WHERE s IN e.profile)"},
                                            {"MAX(", "i", " WHERE s IN e.profile)"},
                                            {"{s IN e.profile WITH ", "b", "}"},
                                            {"FORALL s IN e.profile SUCH THAT ", "b", ""}};
    size_t nr_sets = 0;
    for (int round = 0; round < 12; round++) {
        aslcheck_analysis *analysis = random_profile(round % 4 ? 1 + (int)random_below(12) : 270);
        for (int i = 0; i < 150; i++) {
            const char *const *whole = wholes[random_below(COUNT_OF(wholes))];
            Text text = {0};
            text_add(&text, whole[0]);
            add_random(&text, *whole[1], 1 + (int)random_below(4));
            text_add(&text, whole[2]);
            const Definition *query = spec_query(&analysis->spec, "query", text.bytes, (VariableList){0});
            if (!query)
                fail_msg("%s\n%s", text.bytes, aslcheck_messages(analysis));
            const char *plain = outcome(analysis, query, 0), *planned = outcome(analysis, query, 1);
            if (plain != planned)
                fail_msg("%s: plain %s, planned %s", text.bytes, plain, planned);
            nr_sets += *plain == '0' + VALUE_SET;
            text_free(&text);
        }
        aslcheck_free(analysis);
    }
    assert_true(nr_sets > 400);
}

static void add_findings(Text *text, FindingList findings)
{
    EACH (finding, findings) {
        text_format(text, "%s %s %a %a (", (*finding)->property->name.text, (*finding)->id, (*finding)->severity,
                    (*finding)->confidence);
        add_findings(text, (*finding)->all_refinements);
        text_add(text, ")\n");
    }
}

static Text ranking_in_words(aslcheck_analysis *analysis, size_t least_batch)
{
    Evaluator evaluator = {.store = &analysis->store, .least_batch = least_batch};
    Ranking ranking;
    rank(&ranking, &evaluator, &analysis->selection, &analysis->options, &analysis->diagnostics);
    Text text = {0};
    add_findings(&text, ranking.all);
    EACH (skipped, ranking.skipped)
        text_format(&text, "%s: %s\n", skipped->property->name.text, skipped->reason);
    ranking_free(&ranking);
    evaluator_free(&evaluator);
    return text;
}

static void the_catalogue_ranks_the_same_through_plans(void **state)
{
    (void)state;
    size_t nr_with_findings = 0;
    for (int round = 0; round < 16; round++) {
        aslcheck_analysis *analysis = random_profile(round % 4 ? 1 + (int)random_below(20) : 300);
        Text plain = ranking_in_words(analysis, 0), planned = ranking_in_words(analysis, 1);
        assert_string_equal(text_string(&plain), text_string(&planned));
        nr_with_findings += strstr(text_string(&plain), "load_imbalance") != NULL;
        text_free(&plain);
        text_free(&planned);
        aslcheck_free(analysis);
    }
    assert_true(nr_with_findings > 8);
}

int test_planning(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plan_gives_the_same_values_reasons_and_errors),
        cmocka_unit_test(the_catalogue_ranks_the_same_through_plans),
    };
    return cmocka_run_group_tests_name("planning", tests, NULL, NULL);
}
