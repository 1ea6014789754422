#include "collector/probe/host/next.h"

#include <dlfcn.h>
#include <errno.h>

void *look_up_next(void *_Atomic *known, const char *name)
{
    static PER_THREAD volatile bool is_looking_up;
    if (is_looking_up)
        return NULL;
    const int saved = errno;
    is_looking_up = true;
    void *function = dlsym(RTLD_NEXT, name);
    is_looking_up = false;
    atomic_store(known, function);
    errno = saved;
    return function;
}
