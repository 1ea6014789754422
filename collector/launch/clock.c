#include "collector/launch/clock.h"

#include <string.h>

#include "base/source.h"

uint64_t clock_scale;
int64_t (*modelled_clock)(void);

typedef struct {
    uint64_t ticks;
    int64_t nanoseconds;
} ClockPair;

/* Of several tries, the one that nothing interrupted. */
static ClockPair read_both_clocks(void)
{
    ClockPair best = {0};
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < 16; i++) {
        const int64_t before = read_clock(CLOCK_MONOTONIC);
        const uint64_t ticks = (uint64_t)cpu_counter(UINT64_C(1) << 32);
        const int64_t length = read_clock(CLOCK_MONOTONIC) - before;
        if (length < shortest) {
            shortest = length;
            best = (ClockPair){ticks, before + length / 2};
        }
    }
    return best;
}

void calibrate_clock(Interner *interner)
{
    enum { CALIBRATION_NANOSECONDS = 300000 }; /* for an error of about one part in 20,000 */
    const Source *source =
        source_read(&interner->arena, "/sys/devices/system/clocksource/clocksource0/current_clocksource");
    if (!CPU_HAS_COUNTER || !source || strcmp(source->text, CPU_CLOCK_SOURCE "\n") != 0)
        return;
    if (cpu_counter_frequency()) {
        clock_scale = (uint64_t)(1e9 / (double)cpu_counter_frequency() * 0x1p32);
        return;
    }
    const ClockPair first = read_both_clocks();
    while (read_clock(CLOCK_MONOTONIC) - first.nanoseconds < CALIBRATION_NANOSECONDS) {
    }
    const ClockPair second = read_both_clocks();
    if (second.ticks > first.ticks)
        clock_scale = (uint64_t)((double)(second.nanoseconds - first.nanoseconds) /
                                 (double)(second.ticks - first.ticks) * 0x1p32);
}
