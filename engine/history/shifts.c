/*
 * The logarithms are cut into level and sloping stretches, so that the squared errors and a penalty for each stretch
 * are least (optimal partitioning). A jump between two stretches is a step, and all that adds up between steps a creep.
 */
#include "engine/history/shifts.h"

#include <math.h>

#include "engine/eval/statistics.h"

enum { SHORTEST_LEVEL = 3, SHORTEST_SLOPE = 6, NEIGHBOURS = 5 };

static const double LEAST_NOISE = 0.004, OUTLYING = 4;

typedef struct {
    double y, xy, yy;
} RunningSums;

typedef struct {
    size_t first, end;
    double start, finish; /* the fitted values at its first and its last time */
    double cost;          /* of all up to its end */
} FittedStretch;

static double median_of(const double *values, size_t count)
{
    SampleList samples = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(samples, (Sample){values[i], 1});
    const double median = samples_percentile(samples, 50);
    RELEASE(samples);
    return median;
}

/* By the differences of neighbours, which few steps touch. In a short series that is unsure, and so taken larger. */
static double noise_of(Arena *arena, const double *values, size_t count)
{
    double *differences = arena_allocate(arena, count * sizeof *differences);
    for (size_t i = 1; i < count; i++)
        differences[i - 1] = fabs(values[i] - values[i - 1]);
    return fmax(LEAST_NOISE, median_of(differences, count - 1) / 0.954 * (1 + 3 / (double)count));
}

static RunningSums *sums_without_outliers(Arena *arena, const double *values, size_t count, double noise)
{
    RunningSums *sums = arena_allocate(arena, (count + 1) * sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        const size_t first = i < NEIGHBOURS / 2            ? 0
                             : i + NEIGHBOURS / 2 >= count ? count - NEIGHBOURS
                                                           : i - NEIGHBOURS / 2;
        const double usual = median_of(values + first, NEIGHBOURS),
                     y = fabs(values[i] - usual) > OUTLYING * noise ? usual : values[i];
        sums[i + 1] = (RunningSums){sums[i].y + y, sums[i].xy + (double)i * y, sums[i].yy + y * y};
    }
    return sums;
}

static FittedStretch fit(const RunningSums *sums, size_t first, size_t end, double penalty)
{
    const double n = (double)(end - first), mean = (sums[end].y - sums[first].y) / n,
                 middle = (double)(first + end - 1) / 2;
    const double error = sums[end].yy - sums[first].yy - n * mean * mean, spread = n * (n * n - 1) / 12;
    const double slope = (sums[end].xy - sums[first].xy - n * middle * mean) / spread,
                 explained = slope * slope * spread;
    const bool slopes = end - first >= SHORTEST_SLOPE && explained > penalty / 2;
    const double rise = slopes ? slope * (n - 1) / 2 : 0;
    return (FittedStretch){first, end, mean - rise, mean + rise,
                           error + penalty + (slopes ? penalty / 2 - explained : 0)};
}

/* For each number of times, the last stretch of the best way to cut so many. */
static FittedStretch *partition(Arena *arena, const RunningSums *sums, size_t count, double penalty)
{
    FittedStretch *best = arena_allocate(arena, (count + 1) * sizeof *best);
    for (size_t end = 1; end <= count; end++) {
        best[end].cost = INFINITY;
        for (size_t first = 0; first + SHORTEST_LEVEL <= end; first++) {
            FittedStretch stretch = fit(sums, first, end, penalty);
            stretch.cost += best[first].cost;
            best[end] = stretch.cost < best[end].cost ? stretch : best[end];
        }
    }
    return best;
}

static int by_first(const void *a, const void *b)
{
    return ORDER(((const Shift *)a)->first, ((const Shift *)b)->first);
}

ShiftList find_shifts(Arena *arena, const double *times, size_t count, double least_step, double least_creep)
{
    ShiftList shifts = {0};
    if (count < 2 * (size_t)SHORTEST_LEVEL)
        return shifts;
    double *values = arena_allocate(arena, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = log(times[i] / times[0]);
    const double noise = noise_of(arena, values, count), penalty = 4 * noise * noise * (1 + log((double)count));
    const FittedStretch *best = partition(arena, sums_without_outliers(arena, values, count, noise), count, penalty);
    Shift creep = {.kind = SHIFT_CREEP};
    for (size_t end = count; end; end = best[end].first) {
        const FittedStretch *stretch = &best[end], *earlier = stretch->first ? &best[stretch->first] : NULL;
        const double start = times[0] * exp(stretch->start), before = earlier ? times[0] * exp(earlier->finish) : start;
        const bool is_step = fabs(start / before - 1) > least_step, slopes = stretch->finish != stretch->start;
        if (slopes || (earlier && !is_step)) {
            creep.last = creep.after ? creep.last : slopes ? end - 1 : stretch->first;
            creep.after = creep.after ? creep.after : times[0] * exp(stretch->finish);
            creep.first = stretch->first + (slopes && !earlier);
            creep.before = is_step ? start : before;
        }
        if (is_step)
            PUSH_IN(arena, shifts, (Shift){SHIFT_STEP, stretch->first, stretch->first, before, start, .culprit = NULL});
        if ((is_step || !earlier) && creep.after && fabs(creep.after / creep.before - 1) > least_creep)
            PUSH_IN(arena, shifts, creep);
        creep = is_step ? (Shift){.kind = SHIFT_CREEP} : creep;
    }
    SORT(shifts, by_first);
    return shifts;
}

void add_recent_shift(Arena *arena, ShiftList *shifts, const double *times, size_t count, double share)
{
    enum { MOST_RECENT = 2, NR_BEFORE = 3 };
    for (size_t length = MOST_RECENT; length > 0; length--) {
        if (count <= length || (shifts->count && LAST(*shifts).last + NR_BEFORE >= count - length))
            continue;
        const size_t first = count - length;
        SampleList earlier = {0};
        for (size_t i = first > NR_BEFORE ? first - NR_BEFORE : 0; i < first; i++)
            PUSH_IN(arena, earlier, (Sample){times[i], 1});
        const double before = samples_percentile(earlier, 50), after = times[count - 1];
        if (fmin(times[first], after) > (1 + share) * before || fmax(times[first], after) < (1 - share) * before) {
            PUSH_IN(arena, *shifts, (Shift){SHIFT_RECENT, first, first, before, after, .culprit = NULL});
            return;
        }
    }
}
