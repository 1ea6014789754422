/* An ASL file: it is checked, its tests run, and its properties rank a profile. */
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_input("input.asl", data, size);
    aslcheck_analysis *analysis = new_analysis();
    if (aslcheck_load_properties(analysis, "input.asl") && aslcheck_load_profile(analysis, "example.xml")) {
        analysis_test(analysis, &(TestCounts){0});
        aslcheck_rank(analysis);
        aslcheck_report(analysis, "text");
        analysis_explain(analysis, "1", NULL);
        analysis_list(analysis, false, NULL);
    }
    aslcheck_messages(analysis);
    aslcheck_free(analysis);
    return 0;
}
