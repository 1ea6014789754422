/* Each loss has one function behind it, and "common" takes longer than all: hot_code CASE. */
#include <omp.h>
#include <string.h>
#include <time.h>

/* Spins for so much of the thread's own CPU time, mostly within the function itself. */
#define SPINNER(name)                                                                         \
    __attribute__((noinline)) static void name(double milliseconds)                           \
    {                                                                                         \
        for (const double end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;) \
            for (volatile int i = __LINE__; i < 50000; i++) {                                 \
            }                                                                                 \
    }

static double cpu_milliseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

SPINNER(prepare) /* prepare */
SPINNER(common)
SPINNER(extra)
SPINNER(guarded)

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    omp_lock_t lock;
    omp_init_lock(&lock);
    prepare(strcmp(name, "long") == 0 ? 11000 : 60);
    if (strcmp(name, "long") == 0)
        extra(6000);
    for (int round = 0; round < 10; round++) {
#pragma omp parallel for schedule(static)
        for (int i = 0; i < 2; i++) {
            common(15);
            if (strcmp(name, "moving") == 0 && i == round % 2)
                extra(10);
            if (strcmp(name, "critical") == 0) {
#pragma omp critical
                guarded(5);
            }
            if (strcmp(name, "lock") == 0) {
                omp_set_lock(&lock);
                guarded(5);
                omp_unset_lock(&lock);
            }
        }
    }
    return 0;
}
