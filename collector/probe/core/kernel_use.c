#include "collector/probe/core/kernel_use.h"

#include "collector/probe/core/figures.h"

/* Less waits for a later reading, since figures keep a brief interval from its shortcut. */
enum { LEAST_TIME = 500 * MICROSECOND, FEWEST_FAULTS = 64, LONGEST_FAULT = 10 * MICROSECOND };

static void add_faults(Thread *thread, CpuReading before, CpuReading after, int64_t kernel_time)
{
    thread->cpu.unbooked[KERNEL_FAULTS] += most(0, after.nr_faults - before.nr_faults);
    thread->cpu.unbooked[KERNEL_TIME] += most(0, kernel_time);
    if (after.has_met_denormals)
        process_flag(thread->process, PROCESS_MET_DENORMALS);
}

void kernel_use_add(Thread *thread, CpuReading before, CpuReading after, int64_t asleep, int64_t for_waits)
{
    int64_t *unbooked = thread->cpu.unbooked;
    add_faults(thread, before, after, after.kernel_time - before.kernel_time - for_waits);
    unbooked[KERNEL_ASLEEP] += asleep;
    if (unbooked[KERNEL_TIME] + unbooked[KERNEL_ASLEEP] < LEAST_TIME && unbooked[KERNEL_FAULTS] < FEWEST_FAULTS)
        return;
    Figures *figures = figures_for(thread, (Subject){.kind = FIGURES_KERNEL});
    for (KernelValue value = 0; figures && value < NR_KERNEL_VALUES; value++)
        figures->values[value] += take(&unbooked[value], INT64_MAX);
}

void kernel_use_skip(Thread *thread, CpuReading before, CpuReading after)
{
    add_faults(thread, before, after,
               least(after.kernel_time - before.kernel_time, (after.nr_faults - before.nr_faults) * LONGEST_FAULT));
}
