/* The MPI calls of each site and rank. */
#ifndef COLLECTOR_RECORD_MPI_FIGURES_H
#define COLLECTOR_RECORD_MPI_FIGURES_H

#include "collector/record/mpi_waiting.h"
#include "collector/record/scribe.h"

/* Adds the waiting to the ledger. Gives the calls by the construct's index, in order of process. */
CallList *book_mpi_calls(Scribe *scribe);
/* Once the experiment has its summaries. */
void put_mpi_calls(Scribe *scribe, const CallList *by_construct);

#endif
