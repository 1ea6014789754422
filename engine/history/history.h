/* Times and causes over many profiles. Each is read, ranked and forgotten in turn, so that thousands fit. */
#ifndef ENGINE_HISTORY_HISTORY_H
#define ENGINE_HISTORY_HISTORY_H

#include "engine/eval/ranking.h"
#include "engine/history/shifts.h"
#include "engine/review/rules.h"

typedef struct {
    const char *key, *name;
    double seconds;
} RegionTime;

/* One configuration in one profile. */
typedef struct {
    const char *file, *date, *commit; /* the last may be NULL */
    double seconds;                   /* as a comparison takes it */
    CauseList causes;
    VECTOR(RegionTime) regions; /* the longest */
} Version;

typedef struct {
    const char *name;
    VECTOR(Version) versions; /* the oldest first */
    ShiftList shifts;
} Workload;

typedef struct {
    Arena arena;
    VECTOR(Workload) workloads;
} VersionHistory;

/* A file that cannot be used gets a warning, and is passed over. */
void history_add(VersionHistory *history, Spec *spec, const char *path, const RankOptions *options,
                 const ReviewRules *rules);
/* Orders the versions, and finds the shifts. */
void history_finish(VersionHistory *history, const ReviewRules *rules);

#endif
