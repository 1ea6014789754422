/* Each thread's stack of the user's regions and instrumented functions. */
#ifndef COLLECTOR_PROBE_CORE_SCOPES_H
#define COLLECTOR_PROBE_CORE_SCOPES_H

#include "collector/probe/core/thread.h"

void scope_enter(Thread *thread, RowKind kind, Site id, StackCall call);
/* False if it is not open. Those of its kind within it end too, and the others go on outside it. */
bool scope_leave(Thread *thread, RowKind kind, Site id, Scope *ended);
/* Ends the functions that a longjmp or an exception has left, as seen from this call. Its caller may be NULL. */
void scopes_unwind(Thread *thread, StackCall call);
void scopes_leave(Thread *thread, uint32_t level); /* those that began in so many teams or more */
void scopes_after_fork(void);
uint64_t present_user_region(const Thread *thread); /* its path, or 0 */

#endif
