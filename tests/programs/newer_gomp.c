/*
 * A stand-in for the entry points that libgomp has after gcc 16, and with -DPROGRAM for the code that calls them.
 * -DUNKNOWN adds a call of one that no libgomp has yet.
 */
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

void GOMP_barrier_ext(int kind), GOMP_reduction_start(void), GOMP_reduction_end(void), GOMP_novelty(void);

#ifdef PROGRAM
int main(void)
{
    int sum = 0;
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 5; round++) {
        usleep(10000 * (unsigned)omp_get_thread_num());
        GOMP_barrier_ext(2);
        GOMP_reduction_start();
        sum++;
        GOMP_reduction_end();
    }
#ifdef UNKNOWN
    GOMP_novelty();
#endif
    printf("%d\n", sum);
    return 0;
}
#else
#include <dlfcn.h>

/* Within libgomp such a call passes no wrapper. */
static void call(const char *name)
{
    ((void (*)(void))dlsym(dlopen("libgomp.so.1", RTLD_LAZY), name))();
}

void GOMP_barrier_ext(int kind)
{
    (void)kind;
    call("GOMP_barrier");
}

void GOMP_reduction_start(void)
{
    call("GOMP_atomic_start");
}

void GOMP_reduction_end(void)
{
    call("GOMP_atomic_end");
}

void GOMP_novelty(void)
{
}
#endif
