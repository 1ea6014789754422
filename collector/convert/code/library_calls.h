/* What the stacks say of the user's calls into libraries: which lead to a sampled function, and which get fresh memory.
 */
#ifndef COLLECTOR_CONVERT_CODE_LIBRARY_CALLS_H
#define COLLECTOR_CONVERT_CODE_LIBRARY_CALLS_H

#include "collector/convert/conversion.h"

typedef struct {
    const char *function; /* the library's; NULL for no call */
    SourcePlace place;
    double time;
} LibraryCall;

typedef struct {
    VECTOR(LibraryCall) calls;
    double time;
} LibraryCalls;

/* The function is the innermost, by its label. */
void note_library_call(Conversion *conversion, const Construct *construct, const char *function, LibraryCall call);
/* With gcc a static loop has no stacks of its own, so those of the constructs around it serve. NULL if there are none.
 */
const LibraryCalls *calls_that_reach(const Conversion *conversion, const CallPath *path, const char *function);

typedef struct {
    SourcePlace place, caller;
    double size;
} Allocation;

typedef VECTOR(Allocation) AllocationList;

void put_allocations(Conversion *conversion, AllocationList allocations);

#endif
