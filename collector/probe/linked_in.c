/* A static executable has the probe's core and its POMP2 front end linked in. What needs the loader is left out. */
#include "collector/probe/mpi/loading.h"
#include "collector/probe/openmp/runtime.h"
#include "collector/probe/unseen_calls.h"

bool has_initial_runtime(void)
{
    return true;
}

void mpi_pass_wrappers_on(void)
{
}

bool mpi_went_unseen(void)
{
    return false;
}

void note_unseen_calls(ProcessRecord *process)
{
    (void)process;
}
