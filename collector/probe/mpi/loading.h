/* Whether the MPI wrappers reach the program. A probe that is linked into the program has none. */
#ifndef COLLECTOR_PROBE_MPI_LOADING_H
#define COLLECTOR_PROBE_MPI_LOADING_H

#include "collector/probe/host/basics.h"

void mpi_pass_wrappers_on(void);
bool mpi_went_unseen(void);

#endif
