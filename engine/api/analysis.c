/* The public functions. */
#include "engine/api/analysis.h"

#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/number.h"
#include "config.h"
#include "engine/experiments/figures.h"
#include "engine/experiments/forecast.h"
#include "engine/experiments/real_loss.h"
#include "engine/import/import.h"
#include "engine/profile/source_paths.h"
#include "engine/report/wording.h"
#include "folders.h"

/* The public part comes first, so that a pointer to it is one to the whole. */
typedef struct {
    aslcheck_finding view;
    const Finding *finding;
} FindingView;

const char *aslcheck_version(void)
{
    return PACKAGE_VERSION;
}

aslcheck_analysis *aslcheck_new(void)
{
    aslcheck_analysis *analysis = allocate_zeroed(1, sizeof *analysis);
    analysis->spec = (Spec){&analysis->interner, &analysis->diagnostics, .shipped_folder = SHIPPED_FOLDER};
    analysis->store.spec = &analysis->spec;
    analysis->options.threshold = 0.01;
    analysis->presentation.width = 100;
    return analysis;
}

static void forget_ranking(aslcheck_analysis *analysis)
{
    ranking_free(&analysis->ranking);
    selection_free(&analysis->selection);
    places_free(&analysis->places);
    analysis->has_ranking = false;
}

void aslcheck_free(aslcheck_analysis *analysis)
{
    if (!analysis)
        return;
    forget_ranking(analysis);
    review_free(&analysis->review);
    RELEASE(analysis->options.only);
    RELEASE(analysis->options.skip);
    RELEASE(analysis->profile_folders);
    RELEASE(analysis->unjoined_figures);
    text_free(&analysis->result);
    store_free(&analysis->store);
    spec_free(&analysis->spec);
    diagnostics_free(&analysis->diagnostics);
    interner_free(&analysis->interner);
    free(analysis);
}

static bool refuse_option(aslcheck_analysis *analysis, const char *name, const char *value, const char *why)
{
    diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "--%s %s: %s", name, value, why);
    return false;
}

static void add_patterns(aslcheck_analysis *analysis, StringList *patterns, const char *list)
{
    do {
        list += strspn(list, " ");
        PUSH(*patterns, intern_bytes(&analysis->interner, list, strcspn(list, ", ")));
        list = strchr(list, ',');
    } while (list++);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool set_loading_option(aslcheck_analysis *analysis, const char *name, const char *value)
{
    const char *equals = strchr(value, '=');
    const bool defines = strcmp(name, "define") == 0;
    if (analysis->has_started)
        return refuse_option(analysis, name, value, "this must be set before any file is loaded");
    if (defines ? !equals || equals == value : !is_folder(value))
        return refuse_option(analysis, name, value, defines ? "expected NAME=VALUE" : "there is no such folder");
    if (defines)
        PUSH(analysis->spec.overrides,
             (Override){intern_bytes(&analysis->interner, value, strcspn(value, " =")), equals + 1, false});
    else if (strcmp(name, "import-folder") == 0)
        PUSH(analysis->spec.import_folders, value);
    else
        analysis->spec.shipped_folder = value;
    return true;
}

bool aslcheck_set_option(aslcheck_analysis *analysis, const char *name, const char *value)
{
    value = intern(&analysis->interner, value);
    if (strcmp(name, "define") == 0 || strcmp(name, "import-folder") == 0 || strcmp(name, "shipped-folder") == 0)
        return set_loading_option(analysis, name, value);
    if (strcmp(name, "threshold") == 0) {
        double share = 0;
        if (!parse_share(value, &share))
            return refuse_option(analysis, name, value, "expected a share from 0 to 1, as in 0.05 or 5%");
        analysis->options.threshold = share;
    } else if (strcmp(name, "basis") == 0) {
        analysis->options.basis = value;
    } else if (strcmp(name, "experiment") == 0) {
        analysis->options.experiment = value;
    } else if (strcmp(name, "only") == 0) {
        add_patterns(analysis, &analysis->options.only, value);
    } else if (strcmp(name, "skip") == 0) {
        add_patterns(analysis, &analysis->options.skip, value);
    } else if (strcmp(name, "figures") == 0) {
        PUSH(analysis->unjoined_figures, value);
    } else if (strcmp(name, "source-root") == 0) {
        if (!is_folder(value))
            return refuse_option(analysis, name, value, "there is no such folder");
        analysis->source_root = value;
    } else {
        return refuse_option(analysis, name, value, "there is no such option");
    }
    return true;
}

bool analysis_start(aslcheck_analysis *analysis)
{
    if (!analysis->has_started) {
        analysis->has_started = true;
        analysis->has_failed = !spec_start(&analysis->spec);
    }
    return analysis->spec.prelude != NULL;
}

bool aslcheck_load_properties(aslcheck_analysis *analysis, const char *path)
{
    analysis->has_properties = true;
    const bool loaded = analysis_start(analysis) && spec_load(&analysis->spec, path);
    analysis->has_failed |= !loaded;
    return loaded;
}

static bool is_usable(aslcheck_analysis *analysis)
{
    if (analysis->has_failed && !analysis->diagnostics.pending.count)
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "an earlier file could not be loaded");
    return !analysis->has_failed;
}

bool aslcheck_load_profile(aslcheck_analysis *analysis, const char *path)
{
    if (!analysis_start(analysis) || !is_usable(analysis))
        return false;
    PUSH(analysis->profile_folders, source_root(&analysis->interner, path_folder(&analysis->interner, path)));
    analysis->has_failed = !profile_open(&analysis->store, path, &analysis->diagnostics);
    return !analysis->has_failed;
}

bool analysis_finish_properties(aslcheck_analysis *analysis)
{
    if (analysis_start(analysis) && !analysis->has_failed && !analysis->has_finished_properties) {
        analysis->has_finished_properties = true;
        analysis->has_failed =
            (!analysis->has_properties &&
             !spec_load(&analysis->spec, path_join(&analysis->interner, analysis->spec.shipped_folder, "all.asl"))) ||
            !spec_finish(&analysis->spec);
    }
    return is_usable(analysis);
}

bool analysis_select(aslcheck_analysis *analysis)
{
    forget_ranking(analysis);
    analysis->places = (Places){&analysis->store, .root = source_root(&analysis->interner, analysis->source_root)};
    PUSH(analysis->places.folders, source_root(&analysis->interner, NULL));
    EACH (folder, analysis->profile_folders)
        PUSH(analysis->places.folders, *folder);
    EACH (path, analysis->unjoined_figures)
        analysis->has_failed = analysis->has_failed || !analysis_start(analysis) ||
                               !join_figures(&analysis->store, *path, &analysis->diagnostics);
    analysis->unjoined_figures.count = 0;
    return analysis_finish_properties(analysis) &&
           selection_make(&analysis->selection, &analysis->store, &analysis->options, &analysis->diagnostics);
}

bool aslcheck_rank(aslcheck_analysis *analysis)
{
    if (!analysis_select(analysis))
        return false;
    Evaluator evaluator = {.store = &analysis->store, .least_batch = USUAL_LEAST_BATCH};
    rank(&analysis->ranking, &evaluator, &analysis->selection, &analysis->options, &analysis->diagnostics);
    analysis->ranking.real_loss = find_real_loss(&evaluator, &analysis->ranking, &analysis->options);
    analysis->ranking.forecast = find_forecast(&evaluator, &analysis->ranking, &analysis->options);
    evaluator_free(&evaluator);
    analysis->has_ranking = true;
    return !analysis->ranking.has_errors;
}

bool analysis_find_needs(aslcheck_analysis *analysis, const char *profile, NeedList *needs)
{
    const size_t nr_errors = analysis->diagnostics.nr_errors;
    Store store = {.spec = &analysis->spec};
    Selection selection = {0};
    if (analysis_finish_properties(analysis) && profile_open(&store, profile, &analysis->diagnostics) &&
        selection_make(&selection, &store, &analysis->options, &analysis->diagnostics)) {
        Evaluator evaluator = {.store = &store, .least_batch = USUAL_LEAST_BATCH};
        find_needs(&evaluator, &selection, &analysis->options, needs, &analysis->diagnostics);
        evaluator_free(&evaluator);
    }
    selection_free(&selection);
    store_free(&store);
    return analysis->diagnostics.nr_errors == nr_errors;
}

const aslcheck_finding *aslcheck_finding_at(aslcheck_analysis *analysis, const aslcheck_finding *parent, size_t index)
{
    const FindingList findings =
        parent ? ((const FindingView *)parent)->finding->refinements : analysis->ranking.findings;
    if (!analysis->has_ranking || index >= findings.count)
        return NULL;
    const Finding *finding = findings.items[index];
    const Place place = place_of(&analysis->places, shown_location(&analysis->store, finding));
    FindingView *view = ARENA_NEW(&analysis->ranking.arena, FindingView);
    *view =
        (FindingView){{finding->id, finding->property->name.text, finding->severity, finding->confidence, finding->gain,
                       place.file, place.line, place.function, finding->message, finding->advice, finding->caution},
                      finding};
    return &view->view;
}

Text *analysis_result(aslcheck_analysis *analysis)
{
    text_truncate(&analysis->result, 0);
    return &analysis->result;
}

const char *aslcheck_report(aslcheck_analysis *analysis, const char *format)
{
    const ReportFormat *writer = report_format(format, NULL, &analysis->diagnostics);
    if (writer && !analysis->has_ranking)
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE,
                 "there is no ranking to report; call aslcheck_rank first");
    if (!writer || !analysis->has_ranking)
        return NULL;
    if (writer->needs_trace && !is_defined(get(&analysis->store, analysis->selection.typical, ATTR_trace))) {
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "the format %s shows a trace, and this run has none",
                 writer->name);
        diagnose_hint(&analysis->diagnostics, "record the program with --trace, or name an OTF2 archive");
        return NULL;
    }
    Review *review = &analysis->review;
    const Report report = {
        &analysis->ranking,     &analysis->places, review->comparison.baseline ? &review->comparison : NULL,
        &review->places,        review->gate,      review->options.waivers,
        analysis->presentation, review->others,    review->unpartnered};
    writer->write(analysis_result(analysis), &report);
    if (writer->is_plain)
        text_disarm(&analysis->result);
    return text_string(&analysis->result);
}

const char *aslcheck_messages(aslcheck_analysis *analysis)
{
    diagnostics_render(&analysis->diagnostics, analysis_result(analysis), false);
    return text_string(&analysis->result);
}
