/* One process's tables, which the recorded program may have overwritten. The profile made of them must open. */
#include <stdio.h>
#include <string.h>

#include "tests/fuzz/harness.h"
#include "tests/replay/conversion.h"

enum { SEGMENT_SIZE = 256 * 1024 };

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
    if (read_segment(segment, SEGMENT_SIZE, true, &arena, &process)) {
        aslcheck_analysis *analysis = ready_analysis();
        Run run = {.launch = {.start = process.start, .end = process.start + 1000000000},
                   .tables.processes = {&process, 1, 1}};
        finish_reading(&run.tables);
        if (!convert_tables(analysis, run) || !aslcheck_load_profile(analysis, "profile.xml")) {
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
