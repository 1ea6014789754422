#include "collector/probe/host/allocator.h"

#include "collector/probe/host/next.h"

#define X(name) void *_Atomic next_##name;
ALLOCATORS(X)
#undef X

/* All at the first call: a lookup frees the pending dlerror, so one from within dlerror would corrupt the heap. */
void find_allocator(void)
{
#define X(name) next_function(&next_##name, #name);
    ALLOCATORS(X)
#undef X
}
