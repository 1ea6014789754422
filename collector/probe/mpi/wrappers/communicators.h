/*
 * Gives each communicator a key that is the same on all its members, without a message between them: it comes from the
 * parent's key, from how many were made of that before, and from the first member.
 */
#ifndef COLLECTOR_PROBE_MPI_WRAPPERS_COMMUNICATORS_H
#define COLLECTOR_PROBE_MPI_WRAPPERS_COMMUNICATORS_H

#include "collector/probe/mpi/wrappers/library.h"
#include "collector/tables/trace_events.h"

/* False for one between two groups, or of unknown origin. The event has its number, and is to be traced if it has a
 * kind. */
bool communicator_find(const Library *library, Word comm, Event *event);
/* Every member of the parent must come here, also one that gets NULL, unless only the new one's members take part. */
void communicator_derive(const Library *library, Word parent, Word comm, bool involves_parent);
void communicator_forget(Word comm);

/* That of a communicator's member in MPI_COMM_WORLD, or -1. */
int world_rank(const Library *library, Word comm, int rank);
void world_ranks_forget(void);

#endif
