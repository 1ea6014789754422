/* What people who write properties ask of an analysis. */
#include <math.h>
#include <string.h>

#include "asl/parse.h"
#include "base/files.h"
#include "engine/api/analysis.h"
#include "engine/eval/run_test.h"
#include "engine/experiments/figures.h"
#include "engine/import/import.h"
#include "engine/report/catalogue.h"
#include "engine/report/explain.h"
#include "engine/report/show/show.h"

typedef enum { SHOW_TEXT, SHOW_TOP_DOWN, SHOW_BOTTOM_UP, SHOW_FOLDED, SHOW_PPROF, NR_SHOW_FORMATS } ShowFormat;

static const char *show_stacks(aslcheck_analysis *analysis, ShowFormat format)
{
    static const double SMALLEST_BRIEF_CALL = 0.01;
    const Store *store = &analysis->store;
    const Value experiment = analysis->selection.experiments.items[0];
    Text *out = analysis_result(analysis);
    if (format == SHOW_FOLDED ? !write_folded_stacks(out, store, experiment)
                              : !set_count(get(store, experiment, ATTR_call_nodes))) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE,
                 format == SHOW_FOLDED ? "the profile has no samples of code to fold"
                                       : "the profile has no call stacks");
        diagnose_hint(&analysis->diagnostics,
                      "record a longer run, without --no-stacks; where perf events are refused, with --sampling timer");
        return NULL;
    }
    if (format == SHOW_PPROF)
        write_pprof(out, store, experiment);
    else if (format != SHOW_FOLDED)
        (format == SHOW_TOP_DOWN ? write_top_down : write_bottom_up)(
            out, store, experiment, analysis->presentation.is_brief ? SMALLEST_BRIEF_CALL : 0, analysis->presentation);
    return text_string(out) + (*text_string(out) == '\n' && format != SHOW_PPROF);
}

const char *analysis_show(aslcheck_analysis *analysis, const char *format)
{
    static const char *const names[] = {"text", "top-down", "bottom-up", "folded", "pprof"};
    ShowFormat chosen = SHOW_TEXT;
    while (format && chosen < NR_SHOW_FORMATS && !same_ignoring_case(format, names[chosen]))
        chosen++;
    if (chosen == NR_SHOW_FORMATS) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE,
                 "show has no format '%s'; it has text, top-down, bottom-up, folded and pprof", format);
        return NULL;
    }
    const File *metrics = analysis_select(analysis) ? spec_load_shipped(&analysis->spec, "metrics.asl") : NULL;
    if (!metrics)
        return NULL;
    if (chosen != SHOW_TEXT)
        return show_stacks(analysis, chosen);
    Evaluator evaluator = {.store = &analysis->store, .least_batch = USUAL_LEAST_BATCH};
    write_profile_view(analysis_result(analysis), &evaluator, analysis->selection.experiments.items[0], metrics,
                       analysis->presentation);
    evaluator_free(&evaluator);
    return text_string(&analysis->result);
}

const char *analysis_explain(aslcheck_analysis *analysis, const char *subject, const char *region)
{
    analysis->options.threshold = -INFINITY;
    aslcheck_rank(analysis);
    if (!analysis->has_ranking)
        return NULL;
    Evaluator evaluator = {.store = &analysis->store, .least_batch = USUAL_LEAST_BATCH};
    const bool found = write_explanation(analysis_result(analysis), &analysis->ranking, &evaluator, subject, region,
                                         analysis->presentation, &analysis->diagnostics);
    evaluator_free(&evaluator);
    return found ? text_string(&analysis->result) : NULL;
}

const char *analysis_list(aslcheck_analysis *analysis, bool lists_model, const char *format)
{
    const bool is_markdown = format && (same_ignoring_case(format, "md") || same_ignoring_case(format, "markdown"));
    if (format && !is_markdown && !same_ignoring_case(format, "text")) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "a list has no format '%s'; it has text and md", format);
        return NULL;
    }
    if (!analysis_finish_properties(analysis) ||
        !check_patterns(&analysis->spec, &analysis->options, &analysis->diagnostics))
        return NULL;
    const Presentation presentation = is_markdown ? (Presentation){.width = 120} : analysis->presentation;
    if (lists_model)
        write_model(analysis_result(analysis), &analysis->spec, is_markdown, presentation);
    else
        write_catalogue(analysis_result(analysis), &analysis->spec, &analysis->options, is_markdown, presentation);
    return text_string(&analysis->result);
}

const char *analysis_enter(aslcheck_analysis *analysis, const char *line, const char *format)
{
    Arena arena = {0};
    const bool declares =
        looks_like_declaration(&analysis->interner, source_from_bytes(&arena, "", line, strlen(line)));
    arena_free(&arena);
    if (!declares)
        return aslcheck_query(analysis, line, format);
    /* A spare semicolon is harmless, and the line break ends a comment. */
    return spec_load_text(&analysis->spec, "query", intern_format(&analysis->interner, "%s\n;", line)) ? "" : NULL;
}

/* The files are named from the test's own folder. */
static bool load_test_files(Store *store, const Test *test, Diagnostics *diagnostics)
{
    Interner *interner = store->spec->interner;
    const char *folder = path_folder(interner, test->title.span.source->name);
    for (int of_figures = 0; of_figures <= 1; of_figures++) {
        EACH (name, test->files) {
            if ((ends_with_ignoring_case(name->text, ".csv") || ends_with_ignoring_case(name->text, ".tsv")) ==
                    of_figures &&
                !(of_figures ? join_figures : profile_open)(store, path_join(interner, folder, name->text),
                                                            diagnostics)) {
                diagnose(diagnostics, LEVEL_NOTE, name->span, "test \"%s\" names it here", test->title.text);
                return false;
            }
        }
    }
    return true;
}

static bool passes(const Spec *spec, const Test *test, Diagnostics *diagnostics)
{
    Store store = {.spec = spec};
    const bool has_passed = (test->files.count ? load_test_files : build_test_data)(&store, test, diagnostics) &&
                            run_test(&store, test, diagnostics);
    store_free(&store);
    return has_passed;
}

void analysis_test(aslcheck_analysis *analysis, TestCounts *counts)
{
    const Spec *spec = &analysis->spec;
    bool tests_shipped = false;
    EACH (file, spec->files)
        tests_shipped |= (*file)->is_named && (*file)->is_shipped;
    EACH (file, spec->files)
        EACH (test, (*file)->tests)
            if (tests_shipped || !(*file)->is_shipped)
                ++*(passes(spec, *test, &analysis->diagnostics) ? &counts->passed : &counts->failed);
}
