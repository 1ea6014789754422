/* All that an instrumented program and the probe share. Programs are linked with it, so it cannot change. */
#ifndef COLLECTOR_HOOKS_ACCESS_HOOK_H
#define COLLECTOR_HOOKS_ACCESS_HOOK_H

#include <stdbool.h>
#include <stddef.h>

typedef void AccessHook(const void *start, size_t size, bool is_write, const void *return_address);

#define ACCESS_HOOK_NAME "aslcheck_access_hook" /* a pointer, which is NULL unless --memory sets it */

#endif
