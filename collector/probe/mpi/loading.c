/* The wrappers go only into what an MPI launcher starts, however deep in a script that launcher is. */
#include "collector/probe/mpi/loading.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/probe/host/process.h"

static bool is_mpi_launcher(const char *name)
{
    static const char *const starts[] = {"mpirun", "mpiexec", "orterun", "prterun", "srun"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void mpi_pass_wrappers_on(void)
{
    const char *library = process_settings()->mpi_library, *others = getenv("LD_PRELOAD");
    char *all = NULL;
    if (is_mpi_launcher(program_invocation_short_name) && others && !strstr(others, library) &&
        asprintf(&all, "%s:%s", library, others) > 0) {
        setenv("LD_PRELOAD", all, 1);
        free(all);
    }
}

/* MPI allows this question at any time, even after its end. */
bool mpi_went_unseen(void)
{
    int (*ask)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, "PMPI_Initialized");
    int was_started = 0;
    return ask && ask(&was_started) == 0 && was_started;
}
