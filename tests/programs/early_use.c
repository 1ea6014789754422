/*
 * A library whose constructor uses OpenMP on two threads at once, before the probe's has run. With PROGRAM, a program
 * with a pread of its own, so that the probe meets instrumented code while it reads its settings.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef PROGRAM
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
ssize_t pread(int file, void *bytes, size_t size, off_t offset)
{
    return syscall(SYS_pread64, file, bytes, size, offset);
}

int main(void)
{
#pragma omp parallel num_threads(1)
    sched_yield();
    FILE *file = fopen("written", "w");
    return !file || fputs("12345", file) < 0 || fclose(file);
}
#else
static atomic_int nr_arrived;

static void *work_together(void *nothing)
{
    for (nr_arrived++; nr_arrived < 2;) {
    }
#pragma omp parallel num_threads(1)
    nr_arrived++;
    return nothing;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t other;
    if (pthread_create(&other, NULL, work_together, NULL) == 0) {
        work_together(NULL);
        pthread_join(other, NULL);
    }
}
#endif
