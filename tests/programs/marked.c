/* The user's own regions and functions: marked [CASE]. Prints the seconds of the solver, by its own clock. */
#include <aslcheck/regions.h>
#include <omp.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void spin(double milliseconds)
{
    for (const double end = omp_get_wtime() + milliseconds / 1e3; omp_get_wtime() < end;) {
    }
}

static int tiny(int value)
{
    return value % 7;
}

static int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static void kernel(int i)
{
    spin(i ? 6 : 2);
}

/* Its barrier lies within the function and within the region. */
static void sweep(void)
{
    aslcheck_begin("sweep");
#pragma omp for schedule(static) /* sweep */
    for (int i = 0; i < 2; i++)
        kernel(i);
    aslcheck_value("thread", omp_get_thread_num());
    aslcheck_end("sweep");
}

static void solve(void)
{
    for (int round = 0; round < 10; round++) {
        aslcheck_begin("solver"); /* solver */
        spin(2);
#pragma omp parallel
        sweep();
        aslcheck_value("residual", 1.0 / (round + 1));
        aslcheck_end("solver");
    }
}

static void slip(void)
{
    aslcheck_end("never begun");
    aslcheck_begin("never <ended>");
    aslcheck_begin(NULL);
#pragma omp parallel
    {
        aslcheck_pause();
        aslcheck_end("never <ended>");
        for (int i = 0; i < 5000; i++)
            aslcheck_begin("deep");
    }
}

static void begin_in_wrapper(void)
{
    aslcheck_begin("wrapped");
}

static void end_in_wrapper(void)
{
    aslcheck_end("wrapped");
}

static jmp_buf target;

__attribute__((noinline)) static void jump(void)
{
    longjmp(target, 1);
}

static void wrap_and_jump(void)
{
    begin_in_wrapper();
    spin(30);
    end_in_wrapper();
    for (volatile int i = 0; i < 600; i++)
        if (!setjmp(target))
            jump();
    kernel(0);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "wrappers") == 0)
        wrap_and_jump();
    if (strncmp(name, "pause", 5) == 0)
        aslcheck_pause();
    if (strcmp(name, "pause-and-fork") == 0 && fork() > 0)
        return wait(NULL) < 0;
    spin(100);
#pragma omp parallel /* setup */
    spin(1);
    aslcheck_resume();
    const double start = omp_get_wtime();
    solve();
    printf("%f\n", omp_get_wtime() - start);
    int sum = fibonacci(10);
    for (int i = 0; i < 50000; i++)
        sum += tiny(i);
    if (strcmp(name, "slips") == 0)
        slip();
    return sum < 0;
}
