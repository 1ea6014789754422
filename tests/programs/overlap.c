/* Two brief regions take turns, and once the second runs beside another thread's team. */
#include <pthread.h>

static pthread_barrier_t meeting;
static volatile int sink;

static void *hold_team_open(void *argument)
{
#pragma omp parallel num_threads(1)
    for (int i = 0; i < 2; i++)
        pthread_barrier_wait(&meeting);
    return argument;
}

int main(void)
{
    pthread_t other;
    pthread_barrier_init(&meeting, NULL, 2);
    for (int round = 0; round < 50000; round++) {
        for (volatile int i = 0; i < 2; i++)
#pragma omp parallel num_threads(1)
            sink = 1;
        const int overlaps = round == 5000 && pthread_create(&other, NULL, hold_team_open, NULL) == 0;
        if (overlaps)
            pthread_barrier_wait(&meeting);
        for (int i = 0; i < (overlaps ? 20 : 1); i++)
#pragma omp parallel num_threads(1)
            sink = 2;
        if (overlaps) {
            pthread_barrier_wait(&meeting);
            pthread_join(other, NULL);
        }
    }
    return 0;
}
