/* What --predict must refuse, and tasks whose data it must leave alone. The argument names one. */
#include <omp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static void *work(void *steps)
{
    for (volatile long i = 0; i < *(long *)steps; i = i + 1)
        continue;
    return NULL;
}

static void task_data(int length)
{
    long sum = 0;
#pragma omp parallel
#pragma omp single
    for (int i = 0; i < 300; i++) {
        _Alignas(128) long aligned = i;
        long large[1000] = {[999] = i};
#pragma omp task depend(inout : sum) firstprivate(aligned) if (i % 3)
        sum = sum * 3 % 1000003 + aligned;
#pragma omp task depend(mutexinoutset : sum) firstprivate(large) final(i % 2)
        sum += large[999] + length;
    }
    printf("%ld\n", sum);
}

int main(int argc, char **argv)
{
    static long brief = 3000000, lengthy = 30000000;
    static atomic_int turn;
    const char *name = argc > 1 ? argv[1] : "";
    sem_t posted;
    pthread_t helper;
    sem_init(&posted, 0, 0);
    omp_set_max_active_levels(2);
    if (strcmp(name, "task_data") == 0)
        task_data(argc);
    if (strcmp(name, "serial") == 0 || strcmp(name, "task_data") == 0)
        return 0;
    const int has_helper = strcmp(name, "helper") == 0 && pthread_create(&helper, NULL, work, &lengthy) == 0;
    const int spins = strcmp(name, "spinning") == 0;
#pragma omp parallel num_threads(strcmp(name, "fixed_team") ? omp_get_max_threads() : 3)
    {
        const int me = omp_get_thread_num();
        while (spins && turn != me)
            continue;
#pragma omp parallel num_threads(strcmp(name, "nested") ? 1 : 2)
        work(spins ? &lengthy : &brief);
        turn++;
        if (strcmp(name, "semaphore") == 0)
            me ? sem_post(&posted) : sem_wait(&posted) + sem_wait(&posted) + sem_wait(&posted);
    }
    return has_helper ? pthread_join(helper, NULL) : 0;
}
