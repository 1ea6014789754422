#include "collector/launch/machine.h"

#include <glob.h>
#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
#include "base/number.h"
#include "collector/launch/unevenness.h"

static int allowed_cpus(void)
{
    uint64_t mask[CPU_MASK_WORDS] = {0};
    if (sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask) != 0)
        return (int)sysconf(_SC_NPROCESSORS_ONLN);
    return CPU_COUNT_S(sizeof mask, (cpu_set_t *)mask);
}

static double cpu_speed(void)
{
    enum { TRIES = 8, STEPS = 25000 };
    double shortest = INFINITY;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        const int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
        uint64_t value = 3;
        for (int step = 0; step < STEPS; step++) {
            value = value * value + 1;
            __asm__ volatile("" : "+r"(value)); /* or the compiler drops the loop */
        }
        shortest = fmin(shortest, (double)(read_clock(CLOCK_THREAD_CPUTIME_ID) - start));
    }
    return STEPS / fmax(shortest, 1);
}

bool try_perf_events(void)
{
    struct perf_event_attr event = {
        .type = PERF_TYPE_SOFTWARE, .size = sizeof event, .disabled = true, .exclude_kernel = true};
    return syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC) >= 0;
}

bool has_harmless_cpu_timers(void)
{
    struct utsname system;
    const char *since = HARMLESS_TIMERS_SINCE;
    return *since && uname(&system) == 0 && strverscmp(system.release, since) >= 0;
}

/* Only the first CPU's entry is read: on a large machine the whole file takes long to make. */
static const char *cpu_model(Interner *interner)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    const char *model = NULL;
    char line[256];
    while (file && !model && fgets(line, sizeof line, file) && line[0] != '\n') {
        const char *value = strstr(line, ": ");
        if (value && starts_with(line, "model name"))
            model = intern_bytes(interner, value + 2, strcspn(value + 2, "\n"));
    }
    if (file)
        fclose(file);
    return model;
}

static const char *read_text(Interner *interner, const char *folder, const char *name)
{
    const Source *source = source_read(&interner->arena, intern_format(interner, "%s/%s", folder, name));
    return source ? source->text : "";
}

/* Version 2 has "QUOTA PERIOD" in one file, version 1 a file for each. No limit is "max" or -1. */
static double quota_of_group(Interner *interner, const char *folder)
{
    double quota = 0, period = 0;
    const char *rest = scan_number(read_text(interner, folder, "cpu.max"), &quota);
    if (rest && *rest)
        scan_number(rest + 1, &period);
    else if (scan_number(read_text(interner, folder, "cpu.cfs_quota_us"), &quota))
        scan_number(read_text(interner, folder, "cpu.cfs_period_us"), &period);
    return quota > 0 && period > 0 ? quota / period : 0;
}

double cpu_quota(Interner *interner, const char *root)
{
    double tightest = 0;
    /* Lines are NUMBER:CONTROLLERS:GROUP, with no controllers for version 2. */
    for (const char *line = read_text(interner, root, "proc/self/cgroup"); (line = strchr(line, ':'));
         line += strcspn(line, "\n")) {
        const char *controllers = intern_bytes(interner, line + 1, strcspn(line + 1, ":\n"));
        const char *group = line + 1 + strlen(controllers);
        if (*group != ':' || group[1] != '/' ||
            (*controllers && !strstr(intern_format(interner, ",%s,", controllers), ",cpu,")))
            continue;
        for (group = intern_bytes(interner, group + 1, strcspn(group + 1, "\n"));;
             group = path_folder(interner, group)) {
            const double quota =
                quota_of_group(interner, intern_format(interner, "%s/sys/fs/cgroup/%s%s", root, controllers, group));
            tightest = quota > 0 && (tightest == 0 || quota < tightest) ? quota : tightest;
            if (strlen(group) == 1)
                break;
        }
    }
    return tightest;
}

static int count_numa_nodes(void)
{
    glob_t nodes = {0};
    glob("/sys/devices/system/node/node[0-9]*", GLOB_NOSORT, NULL, &nodes);
    const int count = (int)nodes.gl_pathc;
    globfree(&nodes);
    return count;
}

Machine describe_machine(const Recording *recording, const Launch *launch)
{
    Interner *interner = recording->spec->interner;
    const double speed = launch->has_ended ? cpu_speed() : 0;
    if (recording->settings.predicts)
        return (Machine){cpu_model(interner), recording->variation.nr_threads, 0, speed, .page_size = getpagesize()};
    const Unevenness trial =
        launch->has_ended ? measure_unevenness(launch->end - launch->start, recording->is_deep) : (Unevenness){0};
    return (Machine){
        cpu_model(interner), allowed_cpus(),      cpu_quota(interner, ""), speed,
        trial.unevenness,    trial.team_slowdown, getpagesize(),           recording->is_deep ? count_numa_nodes() : 0};
}
