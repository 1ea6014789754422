/* Loops whose instructions and memory are known, each for 0.15 s; and a program that counts its runs in a file. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHORT = 1024, LONG = 8 << 20 };

#define FOR_A_WHILE for (const double end = omp_get_wtime() + 0.15; omp_get_wtime() < end;)

static float packed[SHORT];

__attribute__((noinline)) static double divide(double x)
{
    for (int i = 0; i < 100000; i++)
        x = 3 / (x + 2); /* divide */
    return x;
}

__attribute__((noinline)) static void scale(void)
{
    for (int round = 0; round < 100; round++) {
#pragma omp simd
        for (int i = 0; i < SHORT; i++)
            packed[i] = ((packed[i] * 0.5F + 1) * 0.5F + 1) * 0.5F + 1;
    }
}

__attribute__((noinline)) static void scatter(long *table)
{
    for (unsigned i = 0; i < LONG / 8; i++)
        table[i * 2654435761U % LONG] += i; /* scatter */
}

/* It logs its input and how it was run, and misbehaves on one thread if it is told to. */
static int log_run(const char *how)
{
    volatile float tiny = 1e-30F;
    char input[32] = "";
    const int nr_threads = omp_get_max_threads();
    FILE *log = fopen("runs.txt", "a");
    fprintf(log, "%d %d %s %s %s\n", nr_threads, omp_get_num_procs(), tiny * 1e-10F > 0 ? "gradual" : "flushed",
            getenv("SETTING") ? getenv("SETTING") : "-", scanf("%31s", input) == 1 ? input : "-");
    fclose(log);
    puts("printed");
#pragma omp parallel
    usleep(1000);
    if (nr_threads == 1 && strcmp(how, "hang") == 0)
        pause();
    return nr_threads == 1 && strcmp(how, "fail") == 0 ? 3 : 0;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return log_run(argv[1]);
    long *table = calloc(LONG, sizeof *table);
    double x = 1;
    scatter(table);
#pragma omp parallel num_threads(1)
    {
        FOR_A_WHILE x = divide(x);
        FOR_A_WHILE scale();
        FOR_A_WHILE scatter(table);
    }
    free(table);
    return !isfinite(x);
}
