/* A profile in any format. What is accepted must also be accepted once it is written as a native one. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "engine/profile/profile_xml.h"
#include "tests/fuzz/harness.h"

/* A form feed parts two threads' files. */
static const char *write_tau_folder(const uint8_t *data, size_t size)
{
    const uint8_t *mark = memchr(data, '\f', size);
    mkdir("tau", 0700);
    remove("tau/profile.0.0.1");
    write_input("tau/profile.0.0.0", data, mark ? (size_t)(mark - data) : size);
    if (mark)
        write_input("tau/profile.0.0.1", mark + 1, size - (size_t)(mark + 1 - data));
    return "tau";
}

static void check_conversion(const aslcheck_analysis *analysis)
{
    Text native = {0};
    profile_write(&analysis->store, &native);
    write_input("converted.xml", native.bytes, native.length);
    text_free(&native);
    aslcheck_analysis *again = ready_analysis();
    if (!aslcheck_load_profile(again, "converted.xml")) {
        fputs(aslcheck_messages(again), stderr);
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char TAU[] = "templated_functions";
    const bool is_tau = memmem(data, size, TAU, strlen(TAU)) != NULL;
    if (!is_tau)
        write_input("input", data, size);
    aslcheck_analysis *analysis = ready_analysis();
    if (aslcheck_load_profile(analysis, is_tau ? write_tau_folder(data, size) : "input")) {
        use_profile(analysis, size);
        check_conversion(analysis);
    }
    return 0;
}
