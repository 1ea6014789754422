#include "tuning/builder.h"

#include <string.h>

#include "base/files.h"
#include "tuning/edits/patch.h"

enum { QUOTED_LINES = 8, LONGEST_MESSAGE = 200, LARGEST_MODULE = 1 << 30 };

static const Source *printed_by(Arena *arena, const RunResult *result)
{
    const Text *text = result->errors.length ? &result->errors : &result->output;
    return source_from_bytes(arena, "", text_string(text), text->length);
}

void quote_last_lines(Diagnostics *diagnostics, const RunResult *result)
{
    Arena arena = {0};
    const Source *printed = printed_by(&arena, result);
    const size_t count = printed->line_starts.count;
    for (size_t line = count > QUOTED_LINES ? count - QUOTED_LINES : 1; line <= count; line++) {
        Text text = {0};
        text_add_span(&text, source_line(printed, line), LONGEST_MESSAGE);
        if (text.length)
            diagnose(diagnostics, LEVEL_NOTE, NOWHERE, "it printed: %s", text.bytes);
        text_free(&text);
    }
    arena_free(&arena);
}

static const char *build_failure(Interner *interner, const RunResult *result)
{
    Arena arena = {0};
    const Source *printed = printed_by(&arena, result);
    const char *error = strcasestr(printed->text, "error");
    Text text = {0};
    text_format(&text, "the build %s%s", result->failure, error ? ": " : "");
    if (error)
        text_add_span(&text, source_line(printed, span_line((Span){printed, (uint32_t)(error - printed->text), 0})),
                      LONGEST_MESSAGE);
    const char *failure = intern(interner, text_string(&text));
    text_free(&text);
    arena_free(&arena);
    return failure;
}

/* It holds no edit yet, so the worst that it can do to the user's files is what their own build would. */
static RunResult build_unedited(TrialBuilder *builder, Side side)
{
    const Workspace *workspace = builder->runner->workspace;
    struct timespec start;
    clock_gettime(CLOCK_REALTIME_COARSE, &start);
    const RunResult result = run_line(builder->runner, side, builder->line, false, "building the original");
    const char *touched = built_in_root_since(workspace, start);
    if (touched)
        builder->obstacle = intern_format(workspace->interner,
                                          "the build reaches outside the copy of the source root: it has written %s, "
                                          "from unedited source; let it use relative paths, or a new build folder",
                                          touched);
    builder->seconds = result.seconds;
    return result;
}

static bool names_folder(const char *line, const char *folder)
{
    for (const char *at = line; (at = strstr(at, folder)); at++)
        if (strchr("/ \t\n'\";&|):", at[strlen(folder)]))
            return true;
    return false;
}

bool build_original(TrialBuilder *builder)
{
    Workspace *workspace = builder->runner->workspace;
    if (!builder->line)
        builder->obstacle = "an edit needs --build";
    else if (names_folder(builder->line, workspace->root))
        builder->obstacle = intern_format(workspace->interner,
                                          "the build was not run, as it names %s and so reaches outside the copy of "
                                          "the source root; write its paths as relative ones",
                                          workspace->root);
    if (builder->obstacle)
        return true;
    if (!workspace_copy_root(workspace))
        return false;
    RunResult result = build_unedited(builder, SIDE_ORIGINAL);
    if (result.failure && !is_over(builder->runner)) {
        diagnose(workspace->diagnostics, LEVEL_ERROR, NOWHERE, "the build %s, before any edit", result.failure);
        quote_last_lines(workspace->diagnostics, &result);
        diagnose_hint(workspace->diagnostics,
                      "it runs in a copy of %s; if it needs files beside that, name a wider --source-root",
                      workspace->root);
    }
    result_free(&result);
    return !result.failure;
}

/* Of the edited copy's programs and libraries whose twins the original has run. 0 if there are none. */
static uint64_t digest_of_modules(const TrialBuilder *builder)
{
    const Workspace *workspace = builder->runner->workspace;
    uint64_t digest = 0;
    Map seen = {0};
    EACH (module, builder->modules) {
        const char *below = path_below(workspace->copies[SIDE_ORIGINAL], *module);
        if (below == *module || map_get(&seen, key_of(*module), 0))
            continue;
        map_put(&seen, key_of(*module), 0, &seen);
        Text bytes = {0};
        text_read_file(&bytes, path_join(workspace->interner, workspace->copies[SIDE_EDITED], below), LARGEST_MODULE);
        digest = hash_word(digest + 1, hash_quickly(text_string(&bytes), bytes.length));
        text_free(&bytes);
    }
    map_free(&seen);
    return digest;
}

static bool edits_file(EditList edits, const EditedFile *file)
{
    EACH (edit, edits)
        if (edit->file == file)
            return true;
    return false;
}

static void write_file(TrialBuilder *builder, const EditedFile *file, LineChangeList changes)
{
    Text content = {0};
    write_changed_file(&content, file, changes);
    builder->runner->has_error |= !workspace_write(builder->runner->workspace, file->path, &content);
    text_free(&content);
}

static void note_files(TrialBuilder *builder, EditList edits)
{
    EACH (edit, edits) {
        bool is_new = true;
        EACH (file, builder->files)
            is_new &= *file != edit->file;
        if (is_new)
            PUSH_IN(&builder->runner->workspace->interner->arena, builder->files, edit->file);
    }
}

void prepare_edits(TrialBuilder *builder, const Tuning *tuning)
{
    Interner *interner = builder->runner->workspace->interner;
    EACH (lead, tuning->leads)
        EACH (trial, lead->trials)
            note_files(builder, trial->reason ? (EditList){0} : trial->alteration.edits);
    if (builder->obstacle || !builder->files.count)
        return;
    if (!digest_of_modules(builder)) {
        builder->obstacle = "the command runs a program outside the copy of the source root, so an edit is not what "
                            "runs; name the program by a relative path";
        return;
    }
    EACH (file, builder->files)
        write_file(builder, *file, (LineChangeList){0});
    RunResult result = build_unedited(builder, SIDE_EDITED);
    if (result.failure && !builder->obstacle && !is_over(builder->runner))
        builder->obstacle = intern_format(interner, "before any edit, %s", build_failure(interner, &result));
    builder->unedited = digest_of_modules(builder);
    result_free(&result);
}

const char *build_edits(TrialBuilder *builder, EditList edits)
{
    Interner *interner = builder->runner->workspace->interner;
    if (!edits.count || edits.items == builder->built.items)
        return NULL;
    const LineChangeList changes = changes_of(interner, edits);
    if (!changes.count)
        return "the source says so already";
    EACH (file, builder->files)
        if (edits_file(edits, *file) || edits_file(builder->built, *file))
            write_file(builder, *file, changes);
    builder->built = edits;
    RunResult result = run_line(builder->runner, SIDE_EDITED, builder->line, false, "building an edit");
    builder->seconds = result.seconds;
    const char *failure = result.failure ? build_failure(interner, &result) : NULL;
    result_free(&result);
    if (!failure && digest_of_modules(builder) == builder->unedited)
        failure = "the edit is not what runs: the build has left the program as it was, so it may read its source "
                  "outside the copy of the source root, or not know that it depends on this file";
    return failure;
}
