/*
 * Marks a program's own regions for aslcheck. There is nothing to link (before glibc 2.34, -ldl), and without aslcheck
 * each call is one test. Define ASLCHECK_NO_REGIONS to compile them away. The first call in each file uses dlsym, so
 * it must not come from a signal handler.
 */
#ifndef ASLCHECK_REGIONS_H
#define ASLCHECK_REGIONS_H

#define ASLCHECK_INLINE_ static __inline__ __attribute__((always_inline, no_instrument_function))

#ifdef ASLCHECK_NO_REGIONS

ASLCHECK_INLINE_ void aslcheck_tell_(int what, const char *name, double value)
{
    (void)what, (void)name, (void)value;
}

#else

#include <dlfcn.h>

#ifdef __cplusplus
extern "C"
#endif
    void
    aslcheck_annotate(int what, const char *name, int length, double value) __attribute__((weak));

ASLCHECK_INLINE_ void aslcheck_tell_(int what, const char *name, double value)
{
    static __typeof__(&aslcheck_annotate) probe;
    static int has_looked;
    __typeof__(&aslcheck_annotate) found = aslcheck_annotate;
    /* In code that is not position-independent, the linker has settled the weak symbol already. */
    if (!found && !__atomic_load_n(&has_looked, __ATOMIC_ACQUIRE)) {
        found = __extension__(__typeof__(found)) dlsym(0, "aslcheck_annotate");
        (void)dlerror();
        __atomic_store_n(&probe, found, __ATOMIC_RELAXED);
        __atomic_store_n(&has_looked, 1, __ATOMIC_RELEASE);
    }
    found = found ? found : __atomic_load_n(&probe, __ATOMIC_RELAXED);
    if (found)
        found(what, name, -1, value);
}

#endif

/* Regions nest, and each ends on the thread and in the parallel region in which it began. Names are copied. */
ASLCHECK_INLINE_ void aslcheck_begin(const char *name)
{
    aslcheck_tell_(0, name, 0);
}

ASLCHECK_INLINE_ void aslcheck_end(const char *name)
{
    aslcheck_tell_(1, name, 0);
}

/* The innermost region keeps the count, sum, extremes and last of the values of each name. */
ASLCHECK_INLINE_ void aslcheck_value(const char *name, double value)
{
    aslcheck_tell_(2, name, value);
}

/* The time between these two is no part of the run. Call them outside parallel regions. */
ASLCHECK_INLINE_ void aslcheck_pause(void)
{
    aslcheck_tell_(3, "", 0);
}

ASLCHECK_INLINE_ void aslcheck_resume(void)
{
    aslcheck_tell_(4, "", 0);
}

#endif
