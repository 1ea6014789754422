/*
 * The program's MPI library. Open MPI and MPICH's family differ in their handles and constants, but all of those fit a
 * word, so one set of wrappers serves both, and needs no mpi.h.
 */
#ifndef COLLECTOR_PROBE_MPI_WRAPPERS_LIBRARY_H
#define COLLECTOR_PROBE_MPI_WRAPPERS_LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

#include "collector/arch/arch.h"

typedef struct {
    bool has_pointer_handles;
    int no_process;                /* MPI_PROC_NULL */
    int status_size, source_index; /* the latter among a status's ints, and the tag follows */
    Word *ignored_in_fortran[4];   /* each is NULL, or holds the address that stands for one status or many */
    Word world, no_comm, byte, no_type, ignored_status;
    int (*type_size)(Word type, int64_t *size);
    int (*type_extent)(Word type, int64_t *start, int64_t *extent);
    int (*type_true_extent)(Word type, int64_t *start, int64_t *extent);
    int (*comm_size)(Word comm, int *size);
    int (*comm_rank)(Word comm, int *rank);
    int (*is_intercomm)(Word comm, int *flag);
    int (*elements_in)(Word status, Word type, int64_t *count);
    int (*comm_group)(Word comm, Word *group);
    int (*translate_ranks)(Word group, int count, const int *ranks, Word other_group, int *other_ranks);
    int (*group_free)(Word *group);
    Word (*type_from_fortran)(int type);
    Word (*comm_from_fortran)(int comm);
} Library;

/* Where the call would have gone without the wrappers. Ends the process, as the loader would have, if nowhere. */
void *next_definition(const char *name, const void *caller);
/*
 * A module for several MPI libraries, such as mpi4py's, refers to newer functions weakly, and does without those that
 * are missing. It must not find a wrapper in their place.
 */
void hide_what_library_lacks(const void *caller);
/* NULL if it is none that is known here. */
const Library *library_of(const void *caller);

#endif
