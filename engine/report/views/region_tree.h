/* An experiment's regions by call path. A profile without call paths is a flat list below the program. */
#ifndef ENGINE_REPORT_VIEWS_REGION_TREE_H
#define ENGINE_REPORT_VIEWS_REGION_TREE_H

#include "engine/profile/store.h"

/* A region within one chain of enclosing regions. */
typedef struct RegionNode {
    Value region, sums, executions, parent_path;
    double duration;
    bool is_throttled;
    VECTOR(struct RegionNode *) children; /* the longest first */
} RegionNode;

const RegionNode *region_tree(Arena *arena, const Store *store, Value experiment);
/* As in: parallel for at solver.c:11 in relax */
void add_region_label(Text *text, const Store *store, Value region);

#endif
