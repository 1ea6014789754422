/* An editor's text: all that the language server does with it. Formatting must keep it sound, and settle at once. */
#include <string.h>

#include "asl/editing/format.h"
#include "cli/lsp/answers.h"
#include "tests/fuzz/harness.h"

static aslcheck_analysis *checked(const char *text, size_t size)
{
    aslcheck_analysis *analysis = new_analysis();
    analysis->spec.watched = source_from_bytes(&analysis->spec.arena, "/unsaved.asl", text, size);
    PUSH(analysis->spec.unsaved, analysis->spec.watched);
    aslcheck_load_properties(analysis, "/unsaved.asl");
    return analysis;
}

static void check_formatting(Spec *spec)
{
    Text once = {0}, twice = {0};
    format_source(&once, spec->interner, spec->watched);
    aslcheck_analysis *again = checked(text_string(&once), once.length);
    if (again->diagnostics.nr_errors)
        abort();
    format_source(&twice, &again->interner, again->spec.watched);
    if (once.length != twice.length || memcmp(text_string(&once), text_string(&twice), once.length) != 0)
        abort();
    aslcheck_free(again);
    text_free(&once);
    text_free(&twice);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static LspAnswer *const answers[] = {lsp_diagnostics, lsp_hover, lsp_definition, lsp_completions};
    aslcheck_analysis *analysis = checked((const char *)data, size);
    const Source *source = analysis->spec.watched;
    const char *dot = strrchr(source->text, '.');
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        json_decref(answers[i](&analysis->spec, source, dot ? (uint32_t)(dot + 1 - source->text) : source->length / 2));
    if (!analysis->diagnostics.nr_errors)
        check_formatting(&analysis->spec);
    aslcheck_free(analysis);
    return 0;
}
