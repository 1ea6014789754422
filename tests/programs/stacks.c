/* Call stacks of every shape, by the first argument. Each function does something after its calls, to keep its frame.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <omp.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile double sink;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

APART void compute(double milliseconds)
{
    for (const double end = cpu_seconds() + milliseconds / 1000; cpu_seconds() < end;)
        for (volatile int i = 0; i < 20000; i = i + 1) {
        }
}

APART void sweep(double first, double second)
{
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 2; i++) {
        compute(i ? second : first);
        sink = 0;
    }
    sink = 0;
}

APART void assemble(void)
{
    sweep(20, 20);
    sink = 0;
}

APART void smooth(void)
{
    sweep(2, 22); /* uneven */
    sink = 0;
}

APART void left(void)
{
    for (volatile int i = 0; i < 5000; i = i + 1) {
    }
}

APART void right(void)
{
    for (volatile int i = 0; i < 5001; i = i + 1) {
    }
}

APART void on_each_thread(void (*work)(void))
{
#pragma omp parallel
    {
        work();
        sink = 0;
    }
    sink = 0;
}

APART void go_left(void)
{
    on_each_thread(left);
    sink = 0;
}

APART void go_right(void)
{
    on_each_thread(right);
    sink = 1;
}

APART void fill_table(void)
{
    for (const double end = cpu_seconds() + 0.2; cpu_seconds() < end;)
        for (int i = 1; i < 10000; i++)
            sink = tgamma(1 + 1e-6 * i); /* library */
}

APART void spawn(void)
{
    for (int i = 0; i < 20; i++) {
#pragma omp task
        {
            compute(10);
            sink = 0;
        }
    }
    sink = 0;
}

APART void update(double milliseconds)
{
#pragma omp critical
    compute(milliseconds);
    sink = 0;
}

APART void update_often(void)
{
    for (int i = 0; i < 20; i++)
        update(4); /* locking */
    sink = 0;
}

APART void log_lines(void)
{
    FILE *file = fopen("log.txt", "w");
    for (int i = 0; file && i < 30000; i++) {
        fputs("line\n", file);
        fflush(file); /* flushing */
    }
    if (file)
        fclose(file);
}

APART void recurse(int depth) // NOLINT(misc-no-recursion): it is the case
{
    volatile char room[32] = "";
    if (depth)
        recurse(depth - 1);
    else
        compute(150);
    sink = room[0];
}

APART void with_large_array(void)
{
    volatile char array[200000];
    array[0] = 1;
    compute(150);
    sink = array[0];
}

/* Its return address points into a function that is never called, for as long as it computes. */
APART void never_called(void)
{
    compute(1);
    sink = 2;
}

APART void smashed(void)
{
    char *volatile *slot = (char **)__builtin_frame_address(0) + 1;
    char *const own = *slot;
    *slot = (char *)never_called + 1;
    compute(150);
    *slot = own;
}

APART void jump_back(jmp_buf *place)
{
    compute(10);
    longjmp(*place, 1);
}

APART void jumping(void)
{
    jmp_buf place;
    for (volatile int i = 0; i < 15; i = i + 1)
        if (!setjmp(place))
            jump_back(&place);
}

APART void compute_long(void)
{
    compute(150);
    sink = 0;
}

/* The code calls its argument. It is x86-64's, and the tests know that. */
APART void generated(void)
{
    static const unsigned char code[] = {0x50, 0xff, 0xd7, 0x58, 0xc3};
    void *page = mmap(NULL, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED)
        ((void (*)(void (*)(void)))memcpy(page, code, sizeof code))(compute_long);
    sink = 0;
}

APART void on_signal(int number)
{
    compute(150);
    sink = number;
}

APART void signalled(void)
{
    signal(SIGUSR2, on_signal);
    sink = raise(SIGUSR2);
}

APART void in_coroutine(void)
{
    sweep(70, 70);
    sink = 0;
}

APART void switching(void)
{
    enum { SIZE = 256 * 1024 };
    ucontext_t own, other;
    getcontext(&other);
    char *stack = mmap(NULL, SIZE + 65536, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(stack + SIZE, 65536, PROT_NONE);
    other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    other.uc_link = &own;
    makecontext(&other, in_coroutine, 0);
    swapcontext(&own, &other);
}

/* Each plug-in comes to lie where the other was. Its function has its file's name, and a caller of its own. */
APART void call_plugin(const char *path, const char *name, double milliseconds)
{
    void *plugin = dlopen(path, RTLD_NOW);
    ((void (*)(void (*)(double), double))dlsym(plugin, name))(compute, milliseconds);
    dlclose(plugin);
}

APART void use_first(const char *path, double milliseconds)
{
    call_plugin(path, "first", milliseconds);
    sink = 0;
}

APART void use_second(const char *path, double milliseconds)
{
    call_plugin(path, "second", milliseconds);
    sink = 1;
}

APART void apply(void (*step)(void))
{
    step();
    sink = 0;
}

APART void outer_step(void)
{
    apply(compute_long);
    sink = 0;
}

APART void dispatching(void)
{
    apply(outer_step);
    sink = 0;
}

APART void nap(void)
{
    usleep(300000);
    sink = 0;
}

APART void napping(void)
{
    nap();
    compute_long();
    sink = 0;
}

/* The child runs no handlers. */
APART void cloning(void)
{
    int status = 1;
    const long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    const int file = open("log.txt", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; child == 0 && i < 5000; i++)
        status = write(file, "line\n", 5) < 0;
    if (child == 0)
        _exit(status);
    if (wait(&status) < 0 || status != 0)
        puts("the child has failed");
}

APART void with_secret(void)
{
    volatile char secret[64];
    for (size_t i = 0; i < sizeof secret; i++)
        secret[i] = (char)('A' + i % 4 * 5);
    compute(100);
    sweep(50, 50);
    sink = secret[0];
}

APART void run_brief_regions(double seconds)
{
    for (const double end = omp_get_wtime() + seconds; omp_get_wtime() < end;) {
        go_left();
        go_right();
    }
}

/* Brief regions make sampling sparse, and then the launcher looks more rarely than these children live. */
APART void start_children(const char *program)
{
    for (int round = 0; round < 6; round++) {
        run_brief_regions(0.11 + 0.013 * round);
        const pid_t child = fork();
        if (child == 0)
            _exit(execl(program, program, "child", (char *)NULL));
        waitpid(child, NULL, 0);
    }
}

APART void in_child(void)
{
    compute(30);
    sweep(1, 1);
    exit(0);
}

// NOLINTBEGIN(bugprone-branch-clone): it does not look into directives
APART void in_teams(const char *name)
{
    if (strcmp(name, "tasks") == 0) {
#pragma omp parallel
#pragma omp single
        spawn();
    } else if (strcmp(name, "nested") == 0) {
        omp_set_max_active_levels(2);
#pragma omp parallel
        for (int i = 0; i < 3; i++)
            assemble();
    } else if (strcmp(name, "lock") == 0) {
#pragma omp parallel
        {
            update(0);
            update_often();
        }
    }
    sink = 0;
}
// NOLINTEND(bugprone-branch-clone)

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } plain[] = {{"library", fill_table},   {"io", log_lines},        {"array", with_large_array},
                 {"smashed", smashed},      {"longjmp", jumping},     {"generated", generated},
                 {"signal", signalled},     {"coroutine", switching}, {"secret", with_secret},
                 {"dispatch", dispatching}, {"nap", napping},         {"clone", cloning},
                 {"child", in_child}};
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < sizeof plain / sizeof *plain; i++)
        if (strcmp(name, plain[i].name) == 0)
            plain[i].run();
    for (int round = 0; strcmp(name, "callers") == 0 && round < 10; round++) {
        assemble();
        smooth();
    }
    if (strcmp(name, "brief") == 0)
        run_brief_regions(0.5);
    if (strcmp(name, "children") == 0)
        start_children(argv[0]);
    for (int round = 0; strcmp(name, "plugins") == 0 && argc > 3 && round < 22; round++) {
        use_first(argv[2], round < 20 ? 3 : 60);
        use_second(argv[3], round < 20 ? 3 : 60);
    }
    if (strcmp(name, "recursion") == 0)
        recurse(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0);
    in_teams(name);
    sweep(1, 1);
    puts("done");
    return 0;
}
