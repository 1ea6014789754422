/* What OPARI2 says about a construct. The program keeps it for us, in a handle that starts as NULL. */
#ifndef COLLECTOR_PROBE_OPENMP_POMP2_DESCRIPTION_H
#define COLLECTOR_PROBE_OPENMP_POMP2_DESCRIPTION_H

#include "collector/probe/openmp/team.h"

typedef struct {
    uint64_t hash;
    const void *caller;
    bool is_parallel;
    Schedule schedule;
    int64_t chunk_size;
    uint64_t nr_sections;
    char name[1024]; /* LINE:FILE, or that of a user's region */
} Region;

typedef const Region *_Atomic Handle;

const Region *region_of(Handle *handle, const char *description, const void *caller); /* NULL without memory */
Site region_site(Thread *thread, const Region *region);

#endif
