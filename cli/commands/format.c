/* aslcheck format FILE.asl... */
#include "asl/editing/format.h"

#include <errno.h>
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"

/* With the line ends and the byte-order mark that the file has. */
static bool rewrite(const char *path, const Text *original, const Text *formatted, Diagnostics *diagnostics)
{
    static const char MARK[] = "\xef\xbb\xbf";
    if (strlen(text_string(original)) < original->length) {
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0,
                      "it is saved as UTF-16, and is left as it is; save it as UTF-8");
        return false;
    }
    const bool has_returns = strstr(text_string(original), "\r\n") != NULL;
    Text content = {0};
    text_add(&content, starts_with(text_string(original), MARK) ? MARK : "");
    for (size_t i = 0; i < formatted->length; i++) {
        text_repeat(&content, "\r", has_returns && formatted->bytes[i] == '\n');
        text_add_char(&content, formatted->bytes[i]);
    }
    const bool is_written = output_write(path, &content, diagnostics);
    text_free(&content);
    return is_written;
}

static Status format_file(const Invocation *invocation, const char *path)
{
    aslcheck_analysis *analysis = open_analysis(invocation, (StringList){0});
    if (!analysis)
        return STATUS_BAD_INPUT;
    Diagnostics *diagnostics = &analysis->diagnostics;
    Text original = {0}, formatted = {0};
    bool differs = false;
    if (!text_read_file(&original, path, SOURCE_SIZE_LIMIT)) {
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "cannot read: %s", strerror(errno));
    } else if (!aslcheck_load_properties(analysis, path)) {
        diagnose_file(diagnostics, LEVEL_NOTE, path, 0, "it has errors, and is left as it is");
    } else {
        const Source *source = source_from_bytes(&analysis->spec.arena, path, text_string(&original), original.length);
        format_source(&formatted, &analysis->interner, source);
        differs =
            formatted.length != source->length || memcmp(text_string(&formatted), source->text, source->length) != 0;
        if (differs && invocation->only_checks)
            diagnose_file(diagnostics, LEVEL_WARNING, path, 0, "'aslcheck format' would change this file");
        else if (differs)
            rewrite(path, &original, &formatted, diagnostics);
    }
    text_free(&original);
    text_free(&formatted);
    const Status status = close_analysis(analysis, "");
    return status == STATUS_DONE && differs && invocation->only_checks ? STATUS_FAILED : status;
}

int command_format(const Invocation *invocation)
{
    if (invocation->words.count || !invocation->asl_files.count)
        return usage_error(COMMAND_FORMAT, "name the files to format; their names end in .asl");
    Status worst = STATUS_DONE;
    EACH (path, invocation->asl_files) {
        const Status status = format_file(invocation, *path);
        worst = status > worst ? status : worst;
    }
    return (int)worst;
}
