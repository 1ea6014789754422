/* Reads from a call's arguments how much it moves and whom it may wait for. Nothing is ever sent for that. */
#ifndef COLLECTOR_MPI_ARGUMENTS_H
#define COLLECTOR_MPI_ARGUMENTS_H

#include "collector/mpi/functions.h"
#include "collector/mpi/library.h"
#include "collector/mpi_events.h"

enum { MOST_ARGUMENTS = 14 };

typedef struct {
    const Function *function;
    const Library *library;
    bool is_fortran; /* all is passed by reference, and handles are ints */
    Word *words;
    int64_t room_to_receive;
    int64_t own_status[4]; /* in place of one that the program ignores */
} Arguments;

/* May replace an ignored status. */
void read_before_call(Arguments *arguments, MpiCall *call);
/* Only if it has succeeded. */
void read_after_call(const Arguments *arguments, MpiCall *call);

#endif
