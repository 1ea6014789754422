/* Reads from a call's arguments how much it moves and whom it may wait for. Nothing is ever sent for that. */
#ifndef COLLECTOR_PROBE_MPI_WRAPPERS_ARGUMENTS_H
#define COLLECTOR_PROBE_MPI_WRAPPERS_ARGUMENTS_H

#include "collector/probe/mpi/calls.h"
#include "collector/probe/mpi/wrappers/functions.h"
#include "collector/probe/mpi/wrappers/library.h"

enum { MOST_ARGUMENTS = 14, MOST_STATUSES = 32 };

/* Too large to be cleared for each call. */
typedef struct {
    int64_t room_to_receive[MOST_STATUSES]; /* by status; negative where that is not a receive's */
    int64_t statuses[3 * MOST_STATUSES];    /* in place of those that the program ignores */
} Scratch;

typedef struct {
    const MpiFunction *function;
    const Library *library;
    bool is_fortran;       /* all is passed by reference, and handles are ints */
    bool has_large_counts; /* of 64 bits */
    Word *words;
    int nr_statuses; /* to be read afterwards */
    Scratch *scratch;
    __typeof__(&aslcheck_mpi_send) note_send;
    int receiver; /* as a Request has it */
} Arguments;

Word word_at(const Arguments *arguments, int position);
int int_at(const Arguments *arguments, int position);
uintptr_t request_at(const Arguments *arguments, int position, int index);
/* NULL for a null handle, of which asking anything would be an error. */
Word handle_at(const Arguments *arguments, int position, Word (*from_fortran)(int), Word null);
/* Arguments that MPI ignores may hold anything, so only significant ones may get here. */
int64_t bytes_in(const Arguments *arguments, Buffer buffer, MpiCall *call);

/* May replace ignored statuses. */
void read_before_call(Arguments *arguments, MpiCall *call);
/* Only if it has succeeded. */
void read_after_call(const Arguments *arguments, MpiCall *call);

#endif
