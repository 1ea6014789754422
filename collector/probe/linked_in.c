/* A static executable has the probe's core and its POMP2 front end linked in. What needs the loader is left out. */
#include "collector/probe/core/observers.h"
#include "collector/probe/mpi/loading.h"
#include "collector/probe/observers/io/io.h"
#include "collector/probe/openmp/runtime.h"

bool has_initial_runtime(void)
{
    return true;
}

void io_start(void)
{
}

void io_collect(Thread *thread, Moment moment)
{
    (void)thread;
    (void)moment;
}

void io_finish(Thread *thread)
{
    (void)thread;
}

void io_after_fork(void)
{
}

void mpi_pass_wrappers_on(void)
{
}

bool mpi_went_unseen(void)
{
    return false;
}
