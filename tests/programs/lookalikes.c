/* Waits that are easy to charge to the wrong cause: lookalikes NAME. */
#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static void spin(double milliseconds)
{
    const double end = omp_get_wtime() + milliseconds / 1000;
    while (omp_get_wtime() < end) {
    }
}

/* The runtime waits within the call that creates the second task, which is no cost of creating it. */
static void dependence(void)
{
    static int token;
    for (int round = 0; round < 10; round++) {
#pragma omp task depend(out : token)
        spin(20);
        spin(2);
#pragma omp task depend(in : token) if (0)
        token++;
    }
}

static void awaited(void)
{
    for (int round = 0; round < 10; round++) {
#pragma omp task
        spin(20);
        spin(2);
#pragma omp taskwait
    }
}

static void *fulfil_later(void *handle)
{
    usleep(150000);
    omp_fulfill_event(*(omp_event_handle_t *)handle);
    return NULL;
}

/* All threads wait, so none is the straggler. */
static void event(void)
{
    static omp_event_handle_t kept;
    omp_event_handle_t handle = (omp_event_handle_t)0;
#pragma omp task detach(handle) depend(out : kept)
    spin(0);
#pragma omp task depend(in : kept) /* without a successor, libgomp 12 never wakes the barrier */
    spin(0);
    kept = handle;
    pthread_t thread;
    pthread_create(&thread, NULL, fulfil_later, &kept);
    pthread_detach(thread);
}

/* The few long tasks are no work of the single, although most creations are too brief to be timed. */
static void rare(void)
{
    for (int i = 0; i < 60000; i++) {
#pragma omp task if (0)
        if (i % 2000 == 1999)
            spin(6);
    }
}

/* Without a device, the loop's barrier is that of a team of one, and not of the team around it. */
static void target(void)
{
#pragma omp parallel
    for (int round = 0; round < 4; round++) {
#ifndef __clang__
        if (omp_get_thread_num() == 1) {
#pragma omp target
#pragma omp for
            for (int i = 0; i < 2; i++)
                spin(20);
        }
#endif
        spin(10);
#pragma omp barrier
    }
}

static void take_turns(int nr_regions, int nr_turns)
{
    for (int region = 0; region < nr_regions; region++) {
#pragma omp parallel
        for (int turn = 0; turn < nr_turns; turn++) {
            spin(1);
#pragma omp critical
            spin(4);
        }
    }
}

/* Serial code that sleeps for 100 ms, and then shares its CPU with a rival for 300 ms. */
static void nap(void)
{
    take_turns(1, 1);
    usleep(100000);
    const pid_t rival = fork();
    spin(300);
    if (rival == 0)
        _exit(0);
}

static void mostly_one(void)
{
#pragma omp parallel num_threads(2)
    spin(1);
#pragma omp parallel
    spin(200);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "convoy") == 0 || strcmp(name, "turns") == 0) {
        take_turns(*name == 'c' ? 1 : 20, *name == 'c' ? 20 : 1);
        return 0;
    }
    if (strcmp(name, "nap") == 0) {
        nap();
        return 0;
    }
    if (strcmp(name, "mostly-one") == 0) {
        mostly_one();
        return 0;
    }
    if (strcmp(name, "target") == 0) {
        target();
        return 0;
    }
#pragma omp parallel
#pragma omp single
    (strcmp(name, "dependence") == 0 ? dependence
     : strcmp(name, "event") == 0    ? event
     : strcmp(name, "awaited") == 0  ? awaited
                                     : rare)();
    return 0;
}
