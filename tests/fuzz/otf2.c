/* An OTF2 archive of two locations, whose files stand one after the other with a mark between them. */
#include <string.h>
#include <sys/stat.h>

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {"traces.otf2",  "traces.def",   "traces/0.def",
                                        "traces/0.evt", "traces/1.def", "traces/1.evt"};
    static const char MARK[] = "<next file>";
    const uint8_t *end = data + size;
    mkdir("traces", 0700);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const uint8_t *mark = memmem(data, (size_t)(end - data), MARK, strlen(MARK));
        write_input(files[i], data, (size_t)((mark ? mark : end) - data));
        data = mark ? mark + strlen(MARK) : end;
    }
    aslcheck_analysis *analysis = ready_analysis();
    if (aslcheck_load_profile(analysis, files[0]))
        use_profile(analysis, size);
    return 0;
}
