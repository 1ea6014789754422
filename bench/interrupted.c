/*
 * Prints the share of its time that the team did not get: interrupted SECONDS. Each thread only reads the clock, twenty
 * calls and 8 KiB deep, and adds up the gaps. Unlike a run's length, that hardly depends on the machine's speed.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEPTH = 20, FRAME_SIZE = 400, ROUNDS = 100 };
static const double SHORTEST_GAP = 1e-6, LONGEST_GAP = 5e-3; /* a longer one is the machine's own */

static double gaps_within(double seconds)
{
    double last = omp_get_wtime(), gaps = 0;
    for (const double end = last + seconds; last < end;) {
        const double now = omp_get_wtime();
        gaps += now - last > SHORTEST_GAP && now - last < LONGEST_GAP ? now - last : 0;
        last = now;
    }
    return gaps;
}

__attribute__((noinline)) static double descend(int depth, double seconds) // NOLINT(misc-no-recursion): for the depth
{
    volatile char room[FRAME_SIZE];
    room[0] = 0;
    return (depth ? descend(depth - 1, seconds) : gaps_within(seconds)) + room[0];
}

int main(int argc, char **argv)
{
    const double seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
    double lost = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double worst = 0;
#pragma omp parallel reduction(max : worst)
        worst = descend(DEPTH, seconds / ROUNDS);
        lost += worst;
    }
    printf("share %g\n", lost / seconds);
    return 0;
}
