/* Says what a recording lacks, and why. */
#include "collector/convert/conversion.h"

#include <string.h>

#include "base/files.h"
#include "collector/convert/why_nothing.h"
#include "config.h"

#ifdef HAVE_OMPT
static const char WHY_NO_OMPT[] =
    "The OpenMP runtime did not report its regions. Unset OMP_TOOL if it is disabled; else the executable has an OMPT "
    "tool of its own, or the runtime was built without OMPT.";
#else
static const char WHY_NO_OMPT[] = "This aslcheck was built without OMPT, and so sees no regions of LLVM's or Intel's "
                                  "runtime. Install libomp-dev and build it again.";
#endif

static void add_gap(StringList *gaps, bool applies, const char *sentence)
{
    EACH (gap, *gaps)
        applies &= strcmp(*gap, sentence) != 0;
    if (applies)
        PUSH(*gaps, sentence);
}

static void add_process_gaps(StringList *gaps, const RecordedProcess *process, const Lifetime *life,
                             const Launch *launch)
{
    add_gap(gaps, life->is_running && launch->has_ended,
            "A process was still running when the command ended; the rest of it is missing.");
    add_gap(
        gaps, life->has_vanished,
        "A process ended without its exit handlers (by a signal, _exit or exec), so its last serial code is missing.");
    add_gap(gaps, process->nr_open_teams && !life->is_running,
            "A process ended inside a parallel region; that region's time since its last barrier is missing.");
    add_gap(gaps, process->flags & PROCESS_TABLES_FULL,
            "The recorder's tables were full, so constructs first met after that are missing. ASLCHECK_TABLE_KIB sets "
            "their size.");
    add_gap(gaps, process->flags & PROCESS_TOO_DEEP,
            "Regions nested more than 16 deep, or tasks about 2,000 deep, were counted as work of those around them.");
    add_gap(gaps, process->flags & PROCESS_TASKS_UNSEEN,
            "The program has more than 1,024 task constructs; the time of further ones may appear as waiting.");
    add_gap(gaps, (process->flags & (PROCESS_CALLED_KMP | PROCESS_STARTED_OMPT)) == PROCESS_CALLED_KMP, WHY_NO_OMPT);
    add_gap(gaps, process->flags & PROCESS_PARTLY_POMP2,
            "Code that OPARI2 has not instrumented has barriers or critical sections within a region that it has, so "
            "their waiting counts as work. Instrument all the code, or none.");
    add_gap(gaps, process->nr_ranks && !(process->flags & PROCESS_FINALISED_MPI) && !life->is_running,
            "A rank ended without MPI_Finalize, so the MPI calls that ranks were in at the time are missing.");
    add_gap(gaps, process->flags & PROCESS_HAS_OTHER_MPI,
            "The program's MPI library is neither Open MPI nor of MPICH's family, so its calls count as work.");
    add_gap(gaps, (process->flags & (PROCESS_HAS_UNSEEN_MPI | PROCESS_HAS_OTHER_MPI)) == PROCESS_HAS_UNSEEN_MPI,
            "The program uses MPI, but its calls were not seen, and count as work. Record with --mpi.");
    add_gap(
        gaps, process->flags & PROCESS_SKIPPED_MPI_INIT,
        "The program uses MPI without MPI_Init, as with sessions, so its MPI calls are not ranked. Call MPI_Init too.");
    add_gap(
        gaps, process->flags & PROCESS_LEFT_PROBE,
        "A signal handler interrupted the recorder and did not return, so that thread's time from then on is missing.");
    add_gap(gaps, process->is_damaged,
            "The program overwrote part of the recorder's tables; it may have a memory error.");
}

static void add_unseen_calls(Interner *interner, StringList *gaps, const RecordedRun *run)
{
    const char *entry = obstacle_of_any(run, OBSTACLE_GOMP_ENTRY),
               *function = obstacle_of_any(run, OBSTACLE_MPI_FUNCTION), *module = obstacle_of_any(run, OBSTACLE_BYPASS);
    if (entry)
        PUSH(*gaps, intern_format(interner,
                                  "The program uses %s, an entry point of libgomp that this aslcheck does not know, so "
                                  "constructs may be missing and waiting may count as work.",
                                  entry));
    if (function)
        PUSH(*gaps, intern_format(
                        interner,
                        "The program uses %s, which this aslcheck does not record, so any time in it counts as work.",
                        function));
    /* LLVM's runtime reports such calls by itself. */
    if (module && !(flags_of_any(run) & PROCESS_STARTED_OMPT))
        PUSH(*gaps,
             intern_format(interner,
                           "The OpenMP calls of %s bypass the probe, so its regions are missing. That happens to a "
                           "library that is opened with RTLD_DEEPBIND.",
                           module));
}

static void add_missing_ranks(Interner *interner, StringList *gaps, const RecordedRun *run)
{
    size_t nr_seen = 0;
    int nr_ranks = 0;
    EACH (process, run->processes) {
        nr_seen += process->nr_ranks > 0;
        nr_ranks = process->nr_ranks > nr_ranks ? process->nr_ranks : nr_ranks;
    }
    if (nr_seen < (size_t)nr_ranks)
        PUSH(*gaps, intern_format(
                        interner, "Only %zu of %d ranks were recorded. %s", nr_seen, nr_ranks,
                        run->nr_launchers
                            ? "The launchers of the others were killed, or do not see the same folder and profile name."
                            : "To record on several nodes, start a launcher for each rank: mpirun aslcheck record -- "
                              "PROGRAM."));
}

void put_gaps(Conversion *conversion, const Launch *launch)
{
    Interner *interner = conversion->interner;
    const RecordedRun *run = conversion->run;
    StringList gaps = {0};
    add_gap(
        &gaps, !launch->has_ended,
        "This is a snapshot of a run that had not ended; regions that were open are missing since their last barrier.");
    if (launch->signal)
        PUSH(gaps,
             intern_format(interner, "The command was ended by signal %d (%s); all that it had completed is here.",
                           launch->signal, strsignal(launch->signal)));
    bool has_recorded = !conversion->recording->settings.delay;
    EACH (process, run->processes)
        has_recorded |= process->paused_time > 0;
    add_gap(&gaps, !has_recorded,
            "Nothing was recorded, since no parallel region or MPI call began after the --delay.");
    const char *why_nothing = has_only_serial_code(run)     ? why_nothing_was_seen(conversion, launch)
                              : run->has_only_plain_threads ? why_teams_are_hidden(conversion)
                                                            : NULL;
    if (why_nothing)
        PUSH(gaps, why_nothing);
    add_unseen_calls(interner, &gaps, run);
    if (run->nr_lost)
        PUSH(gaps, intern_format(interner, "%u of the run's processes found no room in the recorder's tables.",
                                 run->nr_lost));
    add_missing_ranks(interner, &gaps, run);
    for (size_t i = 0; i < run->processes.count; i++)
        add_process_gaps(&gaps, &run->processes.items[i], &conversion->timeline.processes[i], launch);
    EACH (module, conversion->placer.constructs.symbols.replaced)
        add_gap(
            &gaps, true,
            intern_format(interner,
                          "%s was rebuilt or removed during the run, so its regions have addresses in place of lines.",
                          path_basename(*module)));
    put(conversion->store, conversion->experiment, ATTR_complete, bool_value(gaps.count == 0));
    put_sentences(conversion->store, conversion->experiment, ATTR_gaps, gaps);
    RELEASE(gaps);
}
