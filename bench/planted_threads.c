/*
 * Like planted.c, for two plain threads and for waits that no OpenMP runtime sees: planted NAME [fixed]. "@ NAME" marks
 * the line that the finding must point at.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 40 };

static bool fixed;
static int indexes[] = {0, 1};
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t meeting;
static sem_t filled, room;
static atomic_int published;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline __attribute__((always_inline)) void compute(double milliseconds)
{
    for (const double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + milliseconds / 1000;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 40000; i = i + 1) {
        }
}

static double share_of(const void *index)
{
    return fixed ? 4 : *(const int *)index ? 7 : 1;
}

static void run_pair(void *(*routine)(void *))
{
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, routine, &indexes[i]); /* @ uneven_phases @ flag_wait */
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL); /* @ uneven_threads */
}

static void *long_mutex(void *index)
{
    for (int round = 0; round < ROUNDS; round++) {
        compute(fixed ? 4 : 0.2);
        pthread_mutex_lock(&table_lock); /* @ long_mutex */
        compute(fixed ? 0 : 3.8);
        pthread_mutex_unlock(&table_lock);
    }
    return index;
}

static void *long_writer(void *index)
{
    for (int round = 0; round < ROUNDS; round++) {
        compute(fixed ? 4 : 0.2);
        pthread_rwlock_wrlock(&index_lock); /* @ long_writer */
        compute(fixed ? 0 : 3.8);
        pthread_rwlock_unlock(&index_lock);
    }
    return index;
}

static void *plain_critical(void *index)
{
    for (int round = 0; round < ROUNDS; round++) {
        compute(fixed ? 4 : 0.2);
#pragma omp critical /* @ plain_critical */
        compute(fixed ? 0 : 3.8);
    }
    return index;
}

static void *uneven_steps(void *index)
{
    for (int round = 0; round < ROUNDS; round++) {
        compute(share_of(index));
        pthread_barrier_wait(&meeting); /* @ uneven_steps */
    }
    return index;
}

static void *uneven_threads(void *index)
{
    compute(ROUNDS * share_of(index));
    return index;
}

/* A barrier of the program's own making. */
static void *uneven_phases(void *index)
{
    static int arrivals;
    for (int round = 1; round <= ROUNDS; round++) {
        compute(share_of(index));
        pthread_mutex_lock(&table_lock);
        arrivals++;
        pthread_cond_broadcast(&changed);
        while (arrivals < 2 * round) // NOLINT(bugprone-infinite-loop): the other thread arrives
            pthread_cond_wait(&changed, &table_lock);
        pthread_mutex_unlock(&table_lock);
    }
    return index;
}

static void main_among_workers(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, uneven_phases, &indexes[0]); /* @ main_among_workers */
    uneven_phases(&indexes[1]);
    pthread_join(thread, NULL);
}

static void *flag_wait(void *index)
{
    for (int round = 1; round <= ROUNDS; round++) {
        compute(share_of(index));
        atomic_fetch_add(&published, 1);
        while (atomic_load(&published) < 2 * round) {
        }
    }
    return index;
}

static void *even_work(void *index)
{
    compute(ROUNDS * 2);
    return index;
}

static void serial_start(void)
{
    compute(fixed ? 0 : ROUNDS * 4); /* @ serial_start */
    for (int i = 0; i <= fixed; i++)
        run_pair(even_work);
}

static void *encode(void *index)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        sem_wait(&filled);
        compute(fixed ? 2 : 3);
        sem_post(&room);
    }
    return index;
}

static void slow_consumer(void)
{
    pthread_t consumer;
    pthread_create(&consumer, NULL, encode, NULL); /* @ slow_consumer */
    for (int round = 0; round < 2 * ROUNDS; round++) {
        sem_wait(&room);
        compute(fixed ? 2 : 1);
        sem_post(&filled);
    }
    pthread_join(consumer, NULL);
}

static void *small_jobs(void *count)
{
    for (int job = 0; job < *(const int *)count; job++)
        for (volatile int i = 0; i < 20000; i = i + 1) {
        }
    return count;
}

static void thread_per_job(void)
{
    int jobs = fixed ? 3000 : 1;
    pthread_t threads[2];
    for (int round = 0; round < 3000 / jobs; round++) {
        for (int i = 0; i < 2; i++)
            pthread_create(&threads[i], NULL, small_jobs, &jobs); /* @ thread_per_job */
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
    }
}

static void *take_items(void *count)
{
    int jobs = 6000 / *(const int *)count;
    for (int item = 0; item < *(const int *)count; item++) {
        sem_wait(&filled); /* @ tiny_items */
        small_jobs(&jobs);
        sem_post(&room);
    }
    return count;
}

static void tiny_items(void)
{
    int count = fixed ? 60 : 6000;
    pthread_t consumer;
    sem_init(&room, 0, 0);
    pthread_create(&consumer, NULL, take_items, &count);
    for (int item = 0; item < count; item++) {
        sem_post(&filled);
        sem_wait(&room);
    }
    pthread_join(consumer, NULL);
}

static void team_mutex(void)
{
#pragma omp parallel num_threads(2)
    for (int round = 0; round < ROUNDS; round++) {
        compute(fixed ? 4 : 0.2);
        pthread_mutex_lock(&table_lock); /* @ team_mutex */
        compute(fixed ? 0 : 3.8);
        pthread_mutex_unlock(&table_lock);
    }
}

static void team_sleep(void)
{
#pragma omp parallel num_threads(2)
    for (int round = 0; round < ROUNDS; round++) {
        compute(4);
        if (!fixed)
            usleep(3000); /* @ team_sleep */
    }
}

static void *stand_by(void *unused)
{
    while (sem_wait(&filled) == 0) {
    }
    return unused;
}

static void *tick(void *unused)
{
    while (usleep(10000) == 0) {
    }
    return unused;
}

static void healthy_pool(void)
{
    pthread_t thread;
    for (int i = 0; i < 5; i++)
        pthread_create(&thread, NULL, i ? stand_by : tick, NULL);
    fixed = true;
    run_pair(uneven_threads);
}

static void *serve(void *socket)
{
    for (char request = 0; read(*(const int *)socket, &request, 1) == 1;)
        compute(request);
    return socket;
}

static void healthy_server(void)
{
    int ends[2];
    pthread_t handlers[2];
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
    for (int i = 0; i < 2; i++)
        pthread_create(&handlers[i], NULL, serve, &ends[0]);
    for (int round = 0; round < ROUNDS / 2 && write(ends[1], "\1\3", 1 + round % 2) > 0; round++)
        usleep(12000);
    close(ends[1]);
    for (int i = 0; i < 2; i++)
        pthread_join(handlers[i], NULL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void *(*routine)(void *);
        void (*run)(void);
    } cases[] = {{"long_mutex", long_mutex, NULL},         {"long_writer", long_writer, NULL},
                 {"plain_critical", plain_critical, NULL}, {"uneven_steps", uneven_steps, NULL},
                 {"uneven_threads", uneven_threads, NULL}, {"uneven_phases", uneven_phases, NULL},
                 {"flag_wait", flag_wait, NULL},           {"serial_start", NULL, serial_start},
                 {"slow_consumer", NULL, slow_consumer},   {"thread_per_job", NULL, thread_per_job},
                 {"tiny_items", NULL, tiny_items},         {"main_among_workers", NULL, main_among_workers},
                 {"team_mutex", NULL, team_mutex},         {"team_sleep", NULL, team_sleep},
                 {"healthy_pool", NULL, healthy_pool},     {"healthy_server", NULL, healthy_server}};
    fixed = argc > 2;
    pthread_barrier_init(&meeting, NULL, 2);
    sem_init(&filled, 0, 0);
    sem_init(&room, 0, 4);
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++) {
        if (strcmp(argv[1], cases[i].name) != 0)
            continue;
        const double start = seconds_on(CLOCK_MONOTONIC);
        if (cases[i].run)
            cases[i].run();
        else
            run_pair(cases[i].routine);
        printf("%.6f\n", seconds_on(CLOCK_MONOTONIC) - start);
        return 0;
    }
    fputs("usage: planted NAME [fixed]\n", stderr);
    return 2;
}
