/* Turns the unpacked capture in the working folder into a profile: replay PROPERTIES_FOLDER. No clock is read. */
#include <stdio.h>

#include "collector/launch/rank_files.h"
#include "tests/replay/conversion.h"

int main(int argc, char **argv)
{
    aslcheck_analysis *analysis = aslcheck_new();
    Arena arena = {0};
    /* The tables are in the form in which one rank's launcher hands them to another. */
    const Job job = {.nr_ranks = 1, .folder = "tables", .interner = &analysis->interner};
    Run run = {.launch = {.pid = -1, .start = 1000000000}};
    run.tables = job_read(&job, &run.launch, true, &arena);
    run.tables.nr_launchers = 0;
    EACH (process, run.tables.processes)
        run.launch.end = process->last_seen > run.launch.end ? process->last_seen : run.launch.end;
    if (!run.tables.processes.count)
        fputs("replay: tables/0 is missing, or the tables' layout has changed; run ./dev capture\n", stderr);
    const bool is_written = run.tables.processes.count && argc == 2 &&
                            aslcheck_set_option(analysis, "shipped-folder", argv[1]) && analysis_start(analysis) &&
                            convert_tables(analysis, run);
    fputs(aslcheck_messages(analysis), stderr);
    arena_free(&arena);
    aslcheck_free(analysis);
    return !is_written;
}
