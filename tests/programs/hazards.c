/* Runs one region ten times, and then does what its argument names. Recording must change nothing that it prints. */
#include <dirent.h>
#include <errno.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int total;
static char **arguments;

static void count(int threads)
{
#pragma omp parallel num_threads(threads)
#pragma omp critical
    total++;
}

static void *count_in_a_team(void *unused)
{
    count(2);
    return unused;
}

static void in_region(void (*act)(void))
{
#pragma omp parallel
    if (omp_get_thread_num() == 1)
        act();
}

static void call_exit(void)
{
    exit(3);
}

static void call_quick_exit(void)
{
    _exit(5);
}

static void crash(void)
{
    raise(SIGSEGV);
}

static void kill_self(void)
{
    raise(SIGKILL);
}

static void start_children(void)
{
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    printf("system %d\n", system("exit 7"));
}

static void replace_self(void)
{
    execl(arguments[0], arguments[0], "none", NULL);
}

static void forget_surroundings(void)
{
    for (int file = 3; file < 1024; file++)
        close(file);
    clearenv();
    printf("chdir %d\n", chdir("/"));
    setlocale(LC_ALL, "C.UTF-8");
    count(3);
}

static void inspect_self(void)
{
    errno = EDOM;
    count(2);
    printf("errno %d\n", errno);
    DIR *folder = opendir("/proc/self/fd");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        printf("descriptor %s\n", entry->d_name);
    if (folder)
        closedir(folder);
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("signal %d %d %d\n", number, sigismember(&mask, number), action.sa_handler == SIG_DFL);
    }
}

static void wide_team(void)
{
    count(300);
}

static void short_lived_threads(void)
{
    for (int round = 0; round < 250; round++) {
        pthread_t threads[2];
        for (int i = 0; i < 2; i++)
            pthread_create(&threads[i], NULL, count_in_a_team, NULL);
        for (int i = 0; i < 2; i++)
            pthread_join(threads[i], NULL);
    }
}

static void nest(int depth)
{
#pragma omp parallel num_threads(depth > 38 ? 2 : 1)
    {
        if (depth > 0)
            nest(depth - 1);
#pragma omp barrier
#pragma omp atomic
        total++;
    }
}

static void deep_regions(void)
{
    omp_set_max_active_levels(2);
    nest(40);
}

static void descend(int depth)
{
#pragma omp task if (0)
    if (depth > 0)
        descend(depth - 1);
    total++;
}

static void deep_tasks(void)
{
#pragma omp parallel
#pragma omp master
    descend(4500);
}

static void cancel(void)
{
    for (int round = 0; round < 50; round++) {
#pragma omp parallel
#pragma omp for schedule(static, 1)
        for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i == 10)
        }
#pragma omp parallel
        {
#pragma omp cancel parallel if (omp_get_thread_num() == round % 2)
#pragma omp barrier
#pragma omp atomic
            total++;
        }
    }
}

static void detach(void)
{
    omp_event_handle_t event = (omp_event_handle_t)0;
#pragma omp parallel reduction(task, + : total)
#pragma omp single
    {
#pragma omp task detach(event) in_reduction(+ : total)
        total++;
        omp_fulfill_event(event);
    }
}

static void league(void)
{
#pragma omp teams num_teams(2) thread_limit(1)
#pragma omp distribute parallel for
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
        total++;
    }
}

static void many_instances(void)
{
    const long rounds = strtol(arguments[2], NULL, 10);
    for (long round = 0; round < rounds; round++)
        count(1);
}

static void linger(void)
{
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*act)(void);
        int is_in_region;
    } hazards[] = {
        {"exit", call_exit, 1},
        {"_exit", call_quick_exit, 1},
        {"abort", abort, 1},
        {"crash", crash, 1},
        {"kill", kill_self, 0},
        {"children", start_children, 1},
        {"exec", replace_self, 0},
        {"surroundings", forget_surroundings, 0},
        {"inspect", inspect_self, 0},
        {"wide", wide_team, 0},
        {"threads", short_lived_threads, 0},
        {"deep-regions", deep_regions, 0},
        {"deep-tasks", deep_tasks, 0},
        {"cancel", cancel, 0},
        {"detach", detach, 0},
        {"league", league, 0},
        {"instances", many_instances, 0},
        {"linger", linger, 0},
    };
    arguments = argv;
    for (int round = 0; round < 10; round++) {
#pragma omp parallel /* @ ten */
        usleep(100);
    }
    puts("ready");
    fflush(stdout);
    for (size_t i = 0; argc > 1 && i < sizeof hazards / sizeof *hazards; i++) {
        if (strcmp(argv[1], hazards[i].name) == 0 && hazards[i].is_in_region)
            in_region(hazards[i].act);
        else if (strcmp(argv[1], hazards[i].name) == 0)
            hazards[i].act();
    }
    printf("total %d\n", total);
    return 0;
}
