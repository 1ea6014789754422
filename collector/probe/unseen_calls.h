/* Finds the calls of OpenMP and MPI that the probe cannot have seen, so that a profile never lacks them without a word.
 */
#ifndef COLLECTOR_PROBE_UNSEEN_CALLS_H
#define COLLECTOR_PROBE_UNSEEN_CALLS_H

#include "collector/probe/host/process.h"

/* At the end of the process. */
void note_unseen_calls(ProcessRecord *process);

#endif
