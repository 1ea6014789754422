#include "collector/launch/counter_choice.h"

#include "config.h"

#ifdef HAVE_PAPI

#include <ctype.h>
#include <string.h>

#include "collector/counters/kernel_events.h"
#include "collector/counters/papi_library.h"

/* In order of worth. Of each row the first that works is taken: PAPI has no presets for a CPU newer than itself. */
static const char *const USEFUL[][3] = {
    {"PAPI_TOT_CYC", "perf::CYCLES"},
    {"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
    {"PAPI_L3_TCM", "perf::CACHE-MISSES", "PAPI_L2_DCM"},
    {"PAPI_BR_MSP", "perf::BRANCH-MISSES"},
    {"PAPI_TLB_DM", "perf::DTLB-LOAD-MISSES"},
    {"PAPI_DP_OPS", "PAPI_FP_OPS"},
    {"PAPI_BR_INS", "perf::BRANCHES"},
    {"PAPI_L3_TCA", "perf::CACHE-REFERENCES"},
    {"perf::PAGE-FAULTS"},
    {"perf::TASK-CLOCK"},
};

static bool papi_knows(const Papi *papi, const char *name)
{
    int code = 0;
    return starts_with(name, "PAPI_") ? papi->query_named_event(name) == PAPI_OK
                                      : papi->event_name_to_code(name, &code) == PAPI_OK;
}

/* PAPI_query_event accepts events that cannot be added, and some fail only when they start. Gives why, or NULL. */
static const char *try_with_papi(const Papi *papi, const ProbeSettings *settings, uint32_t first, uint32_t end,
                                 bool multiplexes)
{
    int set = PAPI_NULL;
    const int status = papi_start_set(papi, settings, first, end, multiplexes, &set);
    papi_destroy_set(papi, &set);
    return status ? papi->strerror(status) : NULL;
}

static const char *try_with_kernel(const ProbeSettings *settings, uint32_t first, uint32_t end, bool multiplexes)
{
    KernelEvents events = {0};
    long long readings[MOST_COUNTERS];
    const int error = kernel_events_start(&events, settings, first, end, multiplexes);
    const bool is_counted = !error && kernel_events_read(&events, readings);
    kernel_events_close(&events);
    return is_counted ? NULL : error == ENOENT ? "Event not supported" : error ? strerror(error) : "No counter is free";
}

static const char *try_counting(const Papi *papi, const ProbeSettings *settings, uint32_t first, uint32_t end,
                                bool multiplexes)
{
    return settings->counts_without_papi ? try_with_kernel(settings, first, end, multiplexes)
                                         : try_with_papi(papi, settings, first, end, multiplexes);
}

static bool happens_only_in_kernel(const char *name)
{
    return (strcasestr(name, "CONTEXT-SWITCHES") || strcasestr(name, "MIGRATIONS") ||
            strcasestr(name, "CONTEXT_SWITCHES") || same_ignoring_case(name, "perf::CS")) &&
           !strcasestr(name, ":k=1");
}

static bool is_chosen(const ProbeSettings *settings, const char *name)
{
    for (uint32_t i = 0; i < settings->nr_counters; i++)
        if (same_ignoring_case(settings->counters[i], name))
            return true;
    return false;
}

/* PAPI takes any letter case, and properties ask for its own. */
static void spell(char *spelt, const char *name)
{
    const bool is_preset = strncasecmp(name, "PAPI_", 5) == 0, is_perf = strncasecmp(name, "perf::", 6) == 0;
    snprintf(spelt, NAME_SIZE, "%s", name);
    for (size_t i = 0; (is_preset || is_perf) && spelt[i] && (i < 6 || spelt[i] != ':'); i++)
        spelt[i] = (char)(is_perf && i < 6 ? tolower((unsigned char)spelt[i]) : toupper((unsigned char)spelt[i]));
}

/* Gives why the event is left out, or NULL. */
static const char *add_counter(const Papi *papi, ProbeSettings *settings, const char *name, bool may_multiplex,
                               Interner *interner)
{
    const uint32_t count = settings->nr_counters;
    if (is_chosen(settings, name))
        return NULL;
    if (count == MOST_COUNTERS)
        return intern_format(interner, "%d events are the most", MOST_COUNTERS);
    if (strlen(name) >= NAME_SIZE)
        return "its name is too long";
    if (happens_only_in_kernel(name))
        return "it happens in the kernel, so it would read 0; add :u=1:k=1, which needs privilege";
    spell(settings->counters[count], name);
    const bool knows_cpu = papi_knows(papi, "perf::TASK-CLOCK");
    const bool needs_kernel = (!knows_cpu || settings->core_kinds[1]) && kernel_event_named(settings->counters[count]);
    if (!needs_kernel && !papi_knows(papi, settings->counters[count]))
        return knows_cpu
                   ? "PAPI knows no such event on this machine; papi_avail and papi_native_avail list its events"
                   : "PAPI cannot count on this machine, and papi_component_avail says why; until that is mended, "
                     "only the kernel's generic events work, as with --counters auto";
    if (count && needs_kernel != settings->counts_without_papi)
        return "it does not go with the events before it";
    settings->counts_without_papi = needs_kernel;
    const char *const speaker = needs_kernel ? "the kernel" : "PAPI";
    const char *why = try_counting(papi, settings, count, count + 1, false);
    if (why)
        return intern_format(interner,
                             "%s says \"%s\"; the machine may have no such hardware counter, or "
                             "the sysctl kernel.perf_event_paranoid may be above 2",
                             speaker, why);
    why = try_counting(papi, settings, 0, count + 1, settings->multiplexes_counters);
    if (why && may_multiplex && !(why = try_counting(papi, settings, 0, count + 1, true)))
        settings->multiplexes_counters = true;
    if (why)
        return intern_format(interner, "it does not go with the events before it; %s says \"%s\"", speaker, why);
    settings->nr_counters++;
    return NULL;
}

static void add_useful_counters(const Papi *papi, ProbeSettings *settings, Interner *interner, Diagnostics *diagnostics)
{
    for (size_t row = 0; row < COUNT_OF(USEFUL); row++) {
        const char *why = "";
        for (size_t i = 0; why && i < COUNT_OF(USEFUL[row]) && USEFUL[row][i]; i++)
            why = add_counter(papi, settings, USEFUL[row][i], false, interner);
        if (why && row == 0)
            diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "--counters auto: this machine gives no hardware counters");
    }
}

/* A hybrid processor has a source of events for each kind of core, in place of the usual one. */
static void find_core_kinds(ProbeSettings *settings, Interner *interner)
{
    static const char *const names[MOST_CORE_KINDS] = {"cpu_core", "cpu_atom", "cpu_lowpower"};
    for (size_t i = 0; i < MOST_CORE_KINDS; i++) {
        const Source *type =
            source_read(&interner->arena, intern_format(interner, "/sys/bus/event_source/devices/%s/type", names[i]));
        settings->core_kinds[i] = type ? (uint32_t)strtoul(type->text, NULL, 10) : 0;
    }
}

bool choose_counters(ProbeSettings *settings, const char *wanted, Interner *interner, Diagnostics *diagnostics)
{
    find_core_kinds(settings, interner);
    Papi papi;
    if (!papi_load(&papi)) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--counters: cannot load and start PAPI %d.%d",
                 PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
        diagnose_hint(diagnostics, "install it, or add its folder to LD_LIBRARY_PATH");
        return false;
    }
    for (const char *rest = wanted; *(rest += strspn(rest, ", ")); rest += strcspn(rest, ", ")) {
        const char *name = intern_bytes(interner, rest, strcspn(rest, ", "));
        const char *why = same_ignoring_case(name, "auto") ? NULL : add_counter(&papi, settings, name, true, interner);
        if (same_ignoring_case(name, "auto"))
            add_useful_counters(&papi, settings, interner, diagnostics);
        if (why)
            diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "%s is not counted: %s", name, why);
    }
    papi.shutdown();
    return true;
}

#else

bool choose_counters(ProbeSettings *settings, const char *wanted, Interner *interner, Diagnostics *diagnostics)
{
    (void)settings;
    (void)wanted;
    (void)interner;
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--counters: this aslcheck was built without PAPI");
    diagnose_hint(diagnostics, "install libpapi-dev, and configure and build again");
    return false;
}

#endif
