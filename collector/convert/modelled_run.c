#include "collector/convert/modelled_run.h"

#include "engine/eval/evaluator.h"

static const char *obstacle_in_processes(const RecordedRun *run)
{
    const uint32_t flags = flags_of_any(run);
    EACH (process, run->processes)
        if (process->nr_ranks || flags & (PROCESS_HAS_UNSEEN_MPI | PROCESS_HAS_OTHER_MPI))
            return "the program uses MPI, which is not modelled";
    if (run->has_only_plain_threads)
        return "the program has plain threads, and only OpenMP's teams are modelled";
    if (has_only_serial_code(run))
        return "no OpenMP region was seen; a plain \"aslcheck run\" says why";
    if (run->processes.count > 1)
        return "the command runs several processes that use OpenMP; predict one at a time";
    if (!run->processes.items->end || run->processes.items->nr_open_teams || flags & PROCESS_TABLES_FULL)
        return "the program did not end in its serial code, or the recorder's tables were full (ASLCHECK_TABLE_KIB)";
    if (flags & PROCESS_HAS_UNMODELLED_TEAMS)
        return "the program runs several teams at once, as nested parallel regions do, and only one is modelled";
    if (flags & PROCESS_HAS_UNMODELLED_WAITS)
        return "a team waits in a way that is not modelled: for a condition, a semaphore, a detached task or ordered "
               "depend";
    return NULL;
}

static double time_of_plain_threads(const RecordedProcess *process)
{
    double seconds = 0;
    EACH (record, process->figures)
        if (record->figures.subject.kind == FIGURES_UNMODELLED)
            seconds += 1e-9 * (double)record->figures.values[0];
    return seconds;
}

const char *obstacle_to_prediction(const Store *store, Value experiment, const Recording *recording,
                                   const RecordedRun *run)
{
    Interner *interner = store->spec->interner;
    const char *obstacle = obstacle_in_processes(run);
    if (obstacle)
        return obstacle;
    const Value profile = get(store, experiment, ATTR_profile);
    double work = 0, spinning = 0;
    Value loop = UNDEFINED;
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value code = get(store, set_item(profile, i), ATTR_spinning_code);
        work += number_or(get(store, get(store, set_item(profile, i), ATTR_sums), ATTR_work), 0);
        for (size_t j = 0; j < set_count(code); j++) {
            const double seconds = number_or(get(store, set_item(code, j), ATTR_seconds), 0);
            spinning += seconds;
            loop = seconds > number_or(get(store, loop, ATTR_seconds), 0) ? set_item(code, j) : loop;
        }
    }
    const double limit = recording->prediction.most_unmodelled_work * work,
                 width = number_or(get(store, experiment, ATTR_nr_threads), 1);
    if (spinning > limit)
        return intern_format(
            interner,
            "threads spin on a flag or a lock of their own in %s, which takes far longer when they share a CPU",
            string_or(get(store, loop, ATTR_function), "the program"));
    if (time_of_plain_threads(run->processes.items) > limit)
        return "threads that OpenMP has not started do part of the work, and they are not modelled";
    if (width != recording->variation.nr_threads)
        return intern_format(interner,
                             "the program ran teams of %.0f, so it fixes its own team size, or OMP_THREAD_LIMIT does; "
                             "give it the size by its own option",
                             width);
    Evaluator evaluator = {.store = store};
    obstacle = intern(interner,
                      string_or(call_function(&evaluator, recording->prediction.file, "_obstacle", &experiment), ""));
    evaluator_free(&evaluator);
    return *obstacle ? obstacle : NULL;
}
