/* The instances that a summary keeps: a fixed number, however many there were. */
#ifndef ENGINE_ACCOUNTING_INSTANCES_H
#define ENGINE_ACCOUNTING_INSTANCES_H

#include "engine/accounting/sums.h"

typedef struct {
    int64_t start; /* in nanoseconds, from the start of the run */
    double weight;
    Sums sums;
    int64_t ordinal; /* 0 if it is not known */
} WeightedInstance;

typedef VECTOR(WeightedInstance) InstanceList;

/* With thousands of ranks, the list is thinned on the way. */
void keep_instance(Arena *arena, InstanceList *instances, const WeightedInstance *instance);
/* Keeps the extremes and an even sample of the rest, with the same total weight, in order of start. */
void thin_instances(InstanceList *instances);
/* Thins them, and gives them to the summary. */
void store_instances(Store *store, Value summary, InstanceList *instances, MetricSet measured);

#endif
