/*
 * Chunks, sections and tasks go to whichever thread is free. Threads that share a CPU take them unevenly, so they are
 * noted, and dealt anew. Times count from the start of an interval.
 */
#ifndef COLLECTOR_PROBE_SIMULATION_DEALING_H
#define COLLECTOR_PROBE_SIMULATION_DEALING_H

#include "collector/probe/host/basics.h"

enum { MOST_PIECES = 8192 };

typedef enum { PIECE_CHUNK, PIECE_TASK, NR_PIECE_KINDS } PieceKind;

/* One, or several that were neighbours when the room ran out. */
typedef struct {
    int64_t ready;
    uint64_t ticket; /* in the order in which they were really taken */
    int64_t length, longest;
    uint64_t count;
    PieceKind kind;
} Piece;

typedef struct {
    uint32_t count;
    Piece items[MOST_PIECES];
} Pieces;

/* A thread of the modelled machine. */
typedef struct {
    int64_t free_at;
    int64_t dealt[NR_PIECE_KINDS];
} Processor;

void pieces_add(Pieces *pieces, Piece piece);
void pieces_sort(Piece *pieces, uint32_t count); /* by when they are ready, and by ticket */
/* Empties them, and gives when the last ends. */
int64_t pieces_deal(Pieces *pieces, Processor *processors, uint32_t nr_processors);

#endif
