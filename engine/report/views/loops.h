/* The hot loops and their mix of instructions, for "aslcheck show" and the HTML page. */
#ifndef ENGINE_REPORT_VIEWS_LOOPS_H
#define ENGINE_REPORT_VIEWS_LOOPS_H

#include "engine/profile/store.h"

static const struct {
    const char *name;
    AttributeId share;
} INSTRUCTION_MIX[] = {{"memory", ATTR_memory_share},
                       {"scalar", ATTR_scalar_share},
                       {"vector", ATTR_vector_share},
                       {"division", ATTR_division_share},
                       {"locked", ATTR_locked_share}};

ValueList hot_loops_by_time(const Store *store, Value experiment); /* the caller releases it */
void add_loop_name(Text *text, const Store *store, Value loop);    /* as in: relax (solver.c:12) */

#endif
