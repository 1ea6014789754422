/*
 * With a launcher for each rank, each leaves a copy of its tables in a folder beside the profile, and rank 0's reads
 * them, one after the other. The launchers need nothing else in common, not even a clock.
 */
#ifndef COLLECTOR_LAUNCH_RANK_FILES_H
#define COLLECTOR_LAUNCH_RANK_FILES_H

#include "collector/launch/launch.h"
#include "collector/launch/shared_tables.h"

typedef struct {
    int rank, nr_ranks; /* the latter is 1 unless this launcher is one of several */
    const char *folder;
    Interner *interner;
} Job;

/* From what mpirun or srun has put into the environment. */
Job find_job(const Recording *recording);
/* Whether the options make sense only for a launcher that starts the whole job. */
bool needs_whole_job(const Recording *recording);
/* Before the command starts. It tells the others that a file will come. */
bool job_join(const Job *job, Diagnostics *diagnostics);
/* False if rank 0's launcher has another folder, so that nobody would read a file. */
bool job_has_collector(const Job *job);
bool job_write_rank(const Job *job, const SharedTables *tables, const Launch *launch, Diagnostics *diagnostics);
bool job_has_rank(const Job *job);
/* For the other ranks' files. Patience is in seconds and may be infinite, but ends soon after a signal to stop. */
bool job_wait(const Job *job, double patience);
/* Sets the launch's status to the first failure, if that is none. */
RecordedRun job_read(const Job *job, Launch *launch, bool with_events, Arena *arena);
void job_remove_rank(const Job *job, int rank); /* and the folder, if it is then empty */

#endif
