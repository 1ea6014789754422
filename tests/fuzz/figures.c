/* The user's small files: one of figures, and one of waivers. */
#include "engine/experiments/figures.h"

#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_input("input", data, size);
    aslcheck_analysis *analysis = ready_analysis();
    if (!aslcheck_load_profile(analysis, "example.xml"))
        abort();
    join_figures(&analysis->store, "input", &analysis->diagnostics);
    Interner interner = {0};
    read_waivers(&interner, "input", &(WaiverList){0}, &analysis->diagnostics);
    aslcheck_messages(analysis);
    interner_free(&interner);
    return 0;
}
