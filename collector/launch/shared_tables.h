/* The launcher's side of the tables: it creates them, and maps them to read them. */
#ifndef COLLECTOR_LAUNCH_SHARED_TABLES_H
#define COLLECTOR_LAUNCH_SHARED_TABLES_H

#include "collector/recording/recording.h"
#include "collector/recording/run.h"
#include "collector/stacks/stack_collector.h"

typedef struct {
    int file;
    uint64_t segment_size;
    uint32_t nr_segments;
    StackCollector *stacks; /* or NULL */
} SharedTables;

/* The file lives in memory and has no name, so nothing is left behind, whatever becomes of the launcher. */
bool shared_tables_create(SharedTables *tables, const Recording *recording);
void shared_tables_close(const SharedTables *tables);
/* Copies what has been written so far. */
RecordedRun shared_tables_read(const SharedTables *tables, bool with_events, Arena *arena);
/* Appends the used part of each process's segment and its stacks, each after its size in 64 bits. Gives how many found
 * no room. */
uint32_t shared_tables_copy(const SharedTables *tables, Text *copy);
#endif
