#include "engine/history/history.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "engine/import/import.h"
#include "engine/review/workloads.h"

enum { KEPT_REGIONS = 40, VERSIONS_AROUND = 3 };

static const char *date_of(Interner *interner, const Store *store, Value experiment, const char *path)
{
    struct stat status = {0};
    struct tm parts;
    char date[32] = "";
    if (stat(path, &status) == 0 && gmtime_r(&status.st_mtime, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return string_or(get(store, experiment, ATTR_recorded_at), intern(interner, date));
}

static int by_seconds(const void *a, const void *b)
{
    return ORDER(((const RegionTime *)b)->seconds, ((const RegionTime *)a)->seconds);
}

static void add_regions(Arena *arena, Version *version, Evaluator *evaluator, Value experiment,
                        const ReviewRules *rules)
{
    const Store *store = evaluator->store;
    const Value profile = get(store, experiment, ATTR_profile);
    VECTOR(RegionTime) all = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value region = get(store, set_item(profile, i), ATTR_region);
        PUSH(all, (RegionTime){get(store, region, ATTR_fingerprint).string, get(store, region, ATTR_name).string,
                               compared_own_time(evaluator, set_item(profile, i), experiment, rules)});
    }
    SORT(all, by_seconds);
    for (size_t i = 0; i < all.count && i < KEPT_REGIONS; i++)
        PUSH_IN(arena, version->regions, all.items[i]);
    RELEASE(all);
}

static Workload *workload_named(VersionHistory *history, const char *name)
{
    EACH (workload, history->workloads)
        if (workload->name == name)
            return workload;
    PUSH_IN(&history->arena, history->workloads, (Workload){.name = name});
    return &LAST(history->workloads);
}

/* Only the repeat of median time is ranked. */
static void add_version(VersionHistory *history, Store *store, const Repeats *repeats, const char *path,
                        RankOptions options, const ReviewRules *rules)
{
    Interner *interner = store->spec->interner;
    Diagnostics *diagnostics = store->spec->diagnostics;
    Selection selection;
    options.experiment = number_of_configuration(repeats);
    if (!selection_make(&selection, store, &options, diagnostics)) {
        selection_free(&selection);
        return;
    }
    const Value typical = selection.typical;
    Version version = {path, date_of(interner, store, typical, path),
                       string_or(get(store, typical, ATTR_git_commit), NULL),
                       .seconds = samples_percentile(compared_times(&history->arena, *repeats, rules), 50)};
    if (!selection_is_complete(&selection, store) || number_or(get(store, typical, ATTR_exit_status), 0) != 0 ||
        !(version.seconds > 0)) {
        diagnose_file(diagnostics, LEVEL_WARNING, path, 0, "%s is passed over, since it is partial or has failed",
                      name_of_configuration(repeats));
    } else {
        Evaluator evaluator = {.store = store, .least_batch = USUAL_LEAST_BATCH};
        Ranking ranking;
        selection.experiments.items[0] = typical;
        selection.experiments.count = 1;
        rank(&ranking, &evaluator, &selection, &options, diagnostics);
        EACH (cause, ranking.causes)
            if (cause->severity >= options.threshold)
                PUSH_IN(&history->arena, version.causes, *cause);
        add_regions(&history->arena, &version, &evaluator, typical, rules);
        Workload *workload = workload_named(history, name_of_configuration(repeats));
        PUSH_IN(&history->arena, workload->versions, version);
        ranking_free(&ranking);
        evaluator_free(&evaluator);
    }
    selection_free(&selection);
}

void history_add(VersionHistory *history, Spec *spec, const char *path, const RankOptions *options,
                 const ReviewRules *rules)
{
    Store store = {.spec = spec};
    Diagnostics own = {0};
    Arena arena = {0};
    if (profile_open(&store, path, &own)) {
        const ConfigurationList all = find_configurations(&arena, &store);
        EACH (configuration, all)
            add_version(history, &store, configuration, path, *options, rules);
    } else {
        const Diagnostic *why = own.pending.count ? own.pending.items : &(Diagnostic){.message = "cannot read"};
        diagnose_file(spec->diagnostics, LEVEL_WARNING, path, why->line, "passed over: %s", why->message);
    }
    arena_free(&arena);
    diagnostics_free(&own);
    store_free(&store);
}

static int by_date(const void *a, const void *b)
{
    const Version *first = a, *second = b;
    const int order = strcmp(first->date, second->date);
    return order ? order : strverscmp(first->file, second->file);
}

static double usual_time(const Workload *workload, size_t first, size_t end, const char *key)
{
    SampleList times = {0};
    for (size_t i = first; i < end && i < workload->versions.count; i++) {
        PUSH(times, (Sample){0, 1});
        EACH (region, workload->versions.items[i].regions)
            LAST(times).value += region->key == key ? region->seconds : 0;
    }
    const double median = samples_percentile(times, 50);
    RELEASE(times);
    return median;
}

/* The region that has most of the change, if one has a third of it. */
static const char *find_culprit(const Workload *workload, const Shift *shift)
{
    const size_t before = shift->first > VERSIONS_AROUND ? shift->first - VERSIONS_AROUND : 0,
                 after = shift->kind != SHIFT_RECENT && shift->last + VERSIONS_AROUND > workload->versions.count
                             ? workload->versions.count - VERSIONS_AROUND
                             : shift->last;
    const char *culprit = NULL;
    double largest = 1.0 / 3;
    EACH (region, workload->versions.items[shift->after > shift->before ? shift->last : before].regions) {
        const double part = (usual_time(workload, after, after + VERSIONS_AROUND, region->key) -
                             usual_time(workload, before, shift->first, region->key)) /
                            (shift->after - shift->before);
        culprit = part > largest ? region->name : culprit;
        largest = fmax(largest, part);
    }
    return culprit;
}

void history_finish(VersionHistory *history, const ReviewRules *rules)
{
    EACH (workload, history->workloads) {
        SORT(workload->versions, by_date);
        double *times = arena_allocate(&history->arena, workload->versions.count * sizeof *times);
        for (size_t i = 0; i < workload->versions.count; i++)
            times[i] = workload->versions.items[i].seconds;
        workload->shifts =
            find_shifts(&history->arena, times, workload->versions.count, rules->least_lasting_change, rules->share);
        add_recent_shift(&history->arena, &workload->shifts, times, workload->versions.count, rules->share);
        EACH (shift, workload->shifts)
            shift->culprit = find_culprit(workload, shift);
    }
}
