/* What plain threads may do that a wrapper could spoil, by the first argument. Each prints what it has seen. */
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static sem_t empty, ready;
static long count;

static pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, argument) != 0)
        abort();
    return thread;
}

static void *join(pthread_t thread)
{
    void *result = NULL;
    pthread_join(thread, &result);
    return result;
}

static struct timespec soon(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += 5000000;
    return (struct timespec){time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}

static void *nothing(void *argument)
{
    return argument;
}

static void let_go(void *mutex)
{
    printf("clean-up %d\n", pthread_mutex_unlock(mutex));
}

static void *wait_for_ever(void *how)
{
    pthread_mutex_lock(&guard);
    pthread_cleanup_push(let_go, &guard);
    sem_post(&ready);
    if (strcmp(how, "condition") == 0)
        pthread_cond_wait(&never, &guard); // NOLINT(bugprone-spuriously-wake-up-functions,cert-con36-c,cert-con54-cpp)
    else if (strcmp(how, "semaphore") == 0)
        sem_wait(&empty);
    else
        sleep(100);
    pthread_cleanup_pop(1);
    return NULL;
}

static void *leave_early(void *result)
{
    pthread_exit(result);
}

static void *refuse_cancellation(void *result)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    return result;
}

static void cancellation(void)
{
    for (int i = 0; i < 20; i++) {
        const pthread_t thread = start(refuse_cancellation, &count);
        pthread_cancel(thread);
        printf("%d", join(thread) == &count);
    }
    static char ways[][16] = {"condition", "semaphore", "sleep"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const pthread_t thread = start(wait_for_ever, ways[i]);
        sem_wait(&ready);
        usleep(2000);
        pthread_cancel(thread);
        printf("%s %d\n", ways[i], join(thread) == PTHREAD_CANCELED); // NOLINT(performance-no-int-to-ptr)
    }
    puts(join(start(leave_early, ways[0])));
}

static void *die_holding(void *mutex)
{
    pthread_mutex_lock(mutex);
    sem_post(&ready);
    usleep(5000);
    return NULL;
}

static void make_mutex(pthread_mutex_t *mutex, int type, int robustness)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutex_init(mutex, &attributes);
}

static void mutex_kinds(void)
{
    static pthread_mutex_t robust, recursive, checking;
    make_mutex(&robust, PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_ROBUST);
    make_mutex(&recursive, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_STALLED);
    make_mutex(&checking, PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_STALLED);
    const pthread_t thread = start(die_holding, &robust);
    sem_wait(&ready);
    printf("owner died %d\n", pthread_mutex_lock(&robust) == EOWNERDEAD);
    pthread_mutex_unlock(&robust);
    printf("not recoverable %d\n", pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
    join(thread);
    for (int i = 0; i < 3; i++)
        printf("lock %d %d\n", pthread_mutex_lock(&recursive), pthread_mutex_lock(&checking));
    for (int i = 0; i < 4; i++)
        printf("unlock %d %d\n", pthread_mutex_unlock(&recursive), pthread_mutex_unlock(&checking));
}

static void timed_waits(void)
{
    static pthread_mutex_t taken = PTHREAD_MUTEX_INITIALIZER;
    static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;
    static int word = 2;
    join(start(die_holding, &taken));
    const struct timespec limit = soon(), invalid = {0, -1}, brief = {0, 1000};
    errno = EDOM;
    printf("mutex %d\n", pthread_mutex_timedlock(&taken, &limit));
    printf("invalid %d %d\n", pthread_mutex_timedlock(&taken, &invalid), pthread_rwlock_timedwrlock(&shared, &invalid));
    pthread_mutex_lock(&guard);
    printf("condition %d\n", pthread_cond_timedwait(&never, &guard, &limit));
    printf("errno %d\n", errno);
    int result = sem_timedwait(&empty, &limit);
    printf("semaphore %d %d\n", result, errno);
    result = (int)syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 2, &brief);
    printf("futex %d %d\n", result, errno);
}

static void nap_in_handler(int number)
{
    nanosleep(&(struct timespec){0, number}, NULL); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

static void interruptions(void)
{
    join(start(nothing, NULL));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = nap_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 3000}, {0, 3000}}, NULL);
    struct timespec left = {0};
    int result = nanosleep(&(struct timespec){100, 0}, &left);
    printf("sleep %d %d %d\n", result, errno, left.tv_sec > 50);
    result = sem_wait(&empty);
    printf("semaphore %d %d\n", result, errno);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void *take_turns(void *unused)
{
    for (int i = 0; i < 20000; i++) {
        pthread_mutex_lock(&guard);
        count++;
        pthread_mutex_unlock(&guard);
    }
    return unused;
}

static void fork_with_lock(void)
{
    pthread_mutex_lock(&guard);
    const pthread_t waiter = start(take_turns, NULL);
    usleep(3000);
    const pid_t child = fork();
    pthread_mutex_unlock(&guard);
    const pthread_t thread = child ? waiter : start(take_turns, NULL);
    take_turns(NULL);
    join(thread);
    int status = 0;
    if (child)
        waitpid(child, &status, 0);
    printf("%ld %d\n", count, status);
}

static int give_seven(void *unused)
{
    return unused ? 0 : -7;
}

static void *finish_alone(void *unused)
{
    usleep(10000);
    puts("last");
    return unused;
}

static void odd_lives(void)
{
    thrd_t thread;
    int result = 0;
    if (thrd_create(&thread, give_seven, NULL) == thrd_success && thrd_join(thread, &result) == thrd_success)
        printf("result %d\n", result);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)1 << 60);
    printf("refused %d\n", pthread_create(&thread, &attributes, nothing, NULL));
    pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN));
    if (pthread_create(&thread, &attributes, take_turns, NULL) == 0)
        printf("small stack %d\n", join(thread) == NULL);
    pthread_detach(start(finish_alone, NULL));
    pthread_exit(NULL);
}

/* Each thread waits for a lock of its own. */
static void many_threads(long nr_threads)
{
    for (long i = 0; i < nr_threads; i++) {
        pthread_mutex_t locks[512], *lock = &locks[i % 512];
        pthread_mutex_init(lock, NULL);
        pthread_mutex_lock(lock);
        const pthread_t thread = start(nothing, NULL);
        pthread_mutex_timedlock(lock, &(struct timespec){0});
        pthread_mutex_unlock(lock);
        join(thread);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak %ld\n", usage.ru_maxrss);
}

static void free_mutex(void)
{
    enum { TURNS = 20000000 };
    struct timespec before, after;
    join(start(nothing, NULL));
    clock_gettime(CLOCK_MONOTONIC, &before);
    for (int i = 0; i < TURNS; i++) {
        pthread_mutex_lock(&guard);
        pthread_mutex_unlock(&guard);
    }
    clock_gettime(CLOCK_MONOTONIC, &after);
    printf("each %.2f\n",
           (1e9 * (double)(after.tv_sec - before.tv_sec) + (double)(after.tv_nsec - before.tv_nsec)) / TURNS);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {
        {"cancellation", cancellation}, {"kinds", mutex_kinds}, {"timed", timed_waits}, {"signals", interruptions},
        {"fork", fork_with_lock},       {"lives", odd_lives},   {"free", free_mutex}};
    sem_init(&empty, 0, 0);
    sem_init(&ready, 0, 0);
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    if (argc == 3)
        many_threads(strtol(argv[2], NULL, 10));
    return 0;
}
