/* Does what its argument names: something that a recorder could easily spoil. What it prints must not change. */
#include <aslcheck/regions.h>
#include <fcntl.h>
#include <fenv.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static long total;
static int sink;
static volatile sig_atomic_t nr_signals;

static void count(int threads)
{
#pragma omp parallel num_threads(threads) /* @ count */
#pragma omp critical
    total++;
}

static __attribute__((noinline)) void note_signal(void)
{
    nr_signals += write(sink, "x", 1) == 1;
}

static void on_signal(int number)
{
    (void)number;
    aslcheck_begin("handler");
    note_signal();
    aslcheck_end("handler");
}

static __attribute__((noinline)) void step(omp_lock_t *lock)
{
    aslcheck_begin("step");
    omp_set_lock(lock);
    total += write(sink, "y", 1);
    omp_unset_lock(lock);
    aslcheck_end("step");
}

static void under_fast_timer(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    aslcheck_resume(); /* the first call uses dlsym, which a handler must not */
    sink = open("/dev/null", O_WRONLY);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (int round = 0; round < 3000; round++) {
#pragma omp parallel num_threads(2) /* @ ticking */
        {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 4; i++)
                step(&lock);
#pragma omp task
            step(&lock);
        }
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    printf("signalled %d\n", nr_signals > 0);
}

static void *count_in_a_team(void *unused)
{
    count(2);
    return unused;
}

static void after_first_user(void)
{
    pthread_t second, first;
    pthread_create(&first, NULL, count_in_a_team, NULL);
    pthread_join(first, NULL);
    pthread_create(&second, NULL, count_in_a_team, NULL);
    pthread_join(second, NULL);
#pragma omp critical
    total++;
}

static void watch_float_flags(void)
{
    int raised = 0;
    count(2);
    for (int round = 0; round < 2000; round++) {
#pragma omp parallel num_threads(2) reduction(| : raised)
        {
            if (round == 0)
                feclearexcept(FE_ALL_EXCEPT);
#pragma omp critical
            total++;
#pragma omp barrier
            raised |= fetestexcept(FE_ALL_EXCEPT);
        }
    }
    printf("raised %d\n", raised);
}

static void open_many_files(void)
{
    count(512);
    while (total < 512 + 800 && open("/dev/null", O_RDONLY) >= 0)
        total++;
}

static void allocate_much(void)
{
    count(2);
    void *volatile block = malloc((size_t)700 << 20);
    printf("allocated %d\n", block != NULL);
    free(block);
}

static void compute(void)
{
    for (const double end = omp_get_wtime() + 0.05; omp_get_wtime() < end;)
        count(2);
    total = 0;
}

static void use_sigurg(void)
{
    compute();
    struct sigaction old;
    sink = open("/dev/null", O_WRONLY);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = on_signal}, &old);
    compute();
    printf("default %d, signals %d\n", old.sa_handler == SIG_DFL, (int)nr_signals);
}

static void *count_late(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    count(2);
    exit(0);
}

static void end_main_thread(void)
{
    static pthread_t main_thread;
    pthread_t other;
    main_thread = pthread_self();
    pthread_create(&other, NULL, count_late, &main_thread);
    pthread_exit(NULL);
}

/* It goes on until the file "stop" is there, or for five seconds. */
static void go_to_background(void)
{
    if (daemon(1, 0) == 0)
        for (int i = 0; i < 500 && access("stop", F_OK) != 0; i++)
            usleep(10000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
    } acts[] = {
        {"timer", under_fast_timer}, {"first-user", after_first_user},  {"flags", watch_float_flags},
        {"files", open_many_files},  {"allocate", allocate_much},       {"compute", compute},
        {"sigurg", use_sigurg},      {"pthread_exit", end_main_thread}, {"daemon", go_to_background},
    };
    for (size_t i = 0; argc > 1 && i < sizeof acts / sizeof *acts; i++)
        if (strcmp(argv[1], acts[i].name) == 0)
            acts[i].act();
    printf("total %ld\n", total);
    return 0;
}
