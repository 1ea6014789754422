/* One process's tables, which the recorded program may have overwritten. The profile made of them must open. */
#include <stdio.h>
#include <string.h>

#include "collector/record/profile_file.h"
#include "tests/fuzz/harness.h"

enum { SEGMENT_SIZE = 256 * 1024 };

static bool write_recording(const Spec *spec, Run *run)
{
    char *command[] = {"program", NULL};
    const RecordedProcess *process = run->tables.processes.items;
    const bool has_events = process->threads.count > 0;
    const Recording recording = {command,
                                 .profile = "profile.xml",
                                 .trace_folder = has_events ? "profile.trace" : NULL,
                                 .source_root = "/",
                                 .settings = {.sampling = SAMPLING_PERF,
                                              .trace_limit = has_events,
                                              .nr_counters = 1,
                                              .counters = {"PAPI_TOT_INS"}},
                                 .topology = process->memory_method ? &(Topology){.nr_nodes = 2} : NULL,
                                 .spec = spec};
    run->launch = (Launch){
        .executable = "program", .start = process->start, .end = process->start + 1000000000, .has_ended = true};
    return write_profile(&recording, (RunList){run, 1, 1});
}

/* A segment is mostly zeros, so the input has only the other words: each in 8 bytes, after its index in 2. */
static char *expand(const uint8_t *data, size_t size)
{
    char *segment = memset(aligned_alloc(CACHE_LINE_SIZE, SEGMENT_SIZE), 0, SEGMENT_SIZE);
    for (size_t at = 0; at + 10 <= size; at += 10)
        memcpy(segment + 8 * (size_t)(data[at] | data[at + 1] << 8) % SEGMENT_SIZE, data + at + 2, 8);
    return segment;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *segment = expand(data, size);
    Arena arena = {0};
    RecordedProcess process;
    if (read_segment(segment, SEGMENT_SIZE, &arena, &process)) {
        aslcheck_analysis *analysis = ready_analysis();
        Run run = {.tables.processes = {&process, 1, 1}};
        finish_reading(&run.tables);
        if (!write_recording(&analysis->spec, &run) || !aslcheck_load_profile(analysis, "profile.xml")) {
            fputs(aslcheck_messages(analysis), stderr);
            abort();
        }
        if (size % 7 == 0)
            use_profile(analysis, size);
    }
    arena_free(&arena);
    free(segment);
    return 0;
}
