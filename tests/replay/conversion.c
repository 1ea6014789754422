#include "tests/replay/conversion.h"

/* Tables do not keep the options that they were recorded with, but show what those were. */
static void infer_options(Recording *recording, const RecordedProcess *process)
{
    static const Topology two_nodes = {.nr_nodes = 2, .remote_access_time = 60e-9, .source = "default"};
    if (process->flags & PROCESS_IS_SAMPLED)
        recording->settings.sampling = SAMPLING_PERF;
    if (process->memory_method)
        recording->topology = &two_nodes;
    if (process->threads.count) {
        recording->trace_folder = "profile.trace";
        recording->settings.trace_limit = 1;
    }
    EACH (record, process->figures)
        recording->settings.nr_counters |= record->figures.subject.kind == FIGURES_COUNTER;
}

bool convert_tables(aslcheck_analysis *analysis, Run run)
{
    char *command[] = {"program", NULL};
    Recording recording = {command, .profile = "profile.xml", .source_root = "/",
                           .settings.counters = {"perf::PAGE-FAULTS"}, .spec = &analysis->spec};
    EACH (process, run.tables.processes)
        infer_options(&recording, process);
    run.launch.executable = command[0];
    run.launch.has_ended = run.tables.has_events = true;
    run.tables.machine = (Machine){.cpu_model = "a captured CPU", .nr_cpus = 2};
    return network_load(&recording.network, &analysis->spec) && write_profile(&recording, (RunList){&run, 1, 1});
}
