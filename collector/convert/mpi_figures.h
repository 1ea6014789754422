/* The MPI calls of each site and rank. */
#ifndef COLLECTOR_CONVERT_MPI_FIGURES_H
#define COLLECTOR_CONVERT_MPI_FIGURES_H

#include "collector/convert/conversion.h"
#include "collector/convert/mpi_waiting.h"

/* Adds the waiting to the accounts. Gives the calls by the construct's index, in order of process. */
CallList *account_mpi_calls(Conversion *conversion);
/* Once the experiment has its summaries. */
void put_mpi_calls(Conversion *conversion, const CallList *by_construct);

#endif
