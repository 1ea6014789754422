/* What people who write properties ask of an analysis. */
#include <math.h>
#include <string.h>

#include "asl/parse.h"
#include "engine/api/analysis.h"
#include "engine/eval/run_test.h"
#include "engine/report/catalogue.h"
#include "engine/report/explain.h"
#include "engine/report/show/show.h"

const char *analysis_show(aslcheck_analysis *analysis, const char *format)
{
    const bool is_folded = format && same_ignoring_case(format, "folded");
    if (format && !is_folded && !same_ignoring_case(format, "text")) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "show has no format '%s'; it has text and folded",
                 format);
        return NULL;
    }
    const File *metrics = analysis_select(analysis) ? spec_load_shipped(&analysis->spec, "metrics.asl") : NULL;
    if (!metrics)
        return NULL;
    if (is_folded) {
        if (write_folded_stacks(analysis_result(analysis), &analysis->store, analysis->selection.experiments.items[0]))
            return text_string(&analysis->result);
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "the profile has no samples of code to fold");
        diagnose_hint(&analysis->diagnostics,
                      "record a longer run; where perf events are refused, with --sampling timer");
        return NULL;
    }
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

void analysis_test(aslcheck_analysis *analysis, TestCounts *counts)
{
    const Spec *spec = &analysis->spec;
    bool tests_shipped = false;
    EACH (file, spec->files)
        tests_shipped |= (*file)->is_named && (*file)->is_shipped;
    EACH (file, spec->files)
        EACH (test, (*file)->tests)
            if (tests_shipped || !(*file)->is_shipped)
                ++*(run_test(spec, *test, &analysis->diagnostics) ? &counts->passed : &counts->failed);
}
