/*
 * What the source says about a loop, for advice that must not break it. It is read by names and layout, without a
 * parser, and in doubt says that there is a dependence.
 */
#ifndef COLLECTOR_CONSTRUCTS_LOOP_FACTS_H
#define COLLECTOR_CONSTRUCTS_LOOP_FACTS_H

#include "collector/constructs/constructs.h"

typedef struct {
    bool shares_split; /* with another static loop, from which no barrier parts it */
    int partner_line;  /* of that loop; 0 if it may be in another function */
    bool depends_on_thread;
} LoopFacts;

/* The static loops beside a static one that no barrier parts from it. */
typedef struct {
    const Directive *before, *after; /* or NULL */
    bool may_be_elsewhere;           /* the function may end before the next barrier */
} SplitPartners;

SplitPartners find_split_partners(Interner *interner, const SourceFile *file, const Directive *loop);
/* The construct must have a directive. For one that is no loop, this tells of the loops and the code within it. */
LoopFacts read_loop_facts(Interner *interner, const Construct *construct);
/* Of a loop whose bounds are numbers; else 0. */
int64_t iterations_in_source(Interner *interner, const Construct *construct);

#endif
