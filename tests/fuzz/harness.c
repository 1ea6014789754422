#include "tests/fuzz/harness.h"

#include <stdio.h>

void write_input(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

aslcheck_analysis *new_analysis(void)
{
    aslcheck_analysis *analysis = aslcheck_new();
    const char *folder = getenv("FUZZ_PROPERTIES");
    if (!folder || !aslcheck_set_option(analysis, "shipped-folder", folder))
        abort();
    return analysis;
}

aslcheck_analysis *ready_analysis(void)
{
    enum { USES = 500 };
    static aslcheck_analysis *analysis;
    static size_t nr_uses;
    if (nr_uses++ % USES == 0) {
        aslcheck_free(analysis);
        analysis = new_analysis();
    }
    aslcheck_messages(analysis);
    store_free(&analysis->store);
    analysis->store = (Store){.spec = &analysis->spec};
    analysis->profile_folders.count = analysis->diagnostics.nr_errors = 0;
    analysis->has_failed = false;
    if (!analysis_finish_properties(analysis))
        abort();
    return analysis;
}

void use_profile(aslcheck_analysis *analysis, size_t choice)
{
    static const char *const formats[] = {"text", "xml", "json", "sarif", "markdown", "html", "gitlab", "perfetto"};
    aslcheck_rank(analysis);
    aslcheck_report(analysis, formats[choice % COUNT_OF(formats)]);
    if (choice % 4 == 0)
        analysis_show(analysis, NULL);
    aslcheck_messages(analysis);
}
