/* The launcher's side of the tables: it creates them, and maps them to read them. */
#ifndef COLLECTOR_LAUNCH_SHARED_TABLES_H
#define COLLECTOR_LAUNCH_SHARED_TABLES_H

#include "base/diagnostics.h"
#include "collector/recording/run.h"

typedef struct {
    int file;
    uint64_t segment_size;
    uint32_t nr_segments;
} SharedTables;

/* The file lives in memory and has no name, so nothing is left behind, whatever becomes of the launcher. */
bool shared_tables_create(SharedTables *tables, const ProbeSettings *settings, Diagnostics *diagnostics);
/* Copies what has been written so far. */
RecordedRun shared_tables_read(const SharedTables *tables, bool with_events, Arena *arena);
/* Appends the used part of each process's segment, after its size in 64 bits. Gives how many found no room. */
uint32_t shared_tables_copy(const SharedTables *tables, Text *copy);
#endif
