#include "tuning/edits/patch.h"

#include <string.h>

#include "tuning/edits/directive_text.h"

enum { CONTEXT_LINES = 3 };

static int by_place(const void *a, const void *b)
{
    const LineChange *first = a, *second = b;
    return first->file != second->file ? strcmp(first->file->path, second->file->path)
                                       : ORDER(first->line, second->line);
}

static bool is_outdone(EditList edits, const Edit *edit)
{
    for (const Edit *earlier = edits.items; earlier < edit; earlier++)
        if (edits_collide(earlier, edit))
            return true;
    return false;
}

static void add_change(Interner *interner, EditList edits, const Edit *first, LineChangeList *changes)
{
    const Source *source = first->file->code.source;
    const Directive *directive = first->directive;
    const uint32_t start = source_line(source, (size_t)directive->line).start;
    Text text = {0};
    text_add_bytes(&text, source->text + start, source_line(source, (size_t)directive->last_line).end - start);
    EACH (edit, edits)
        if (edit->directive == directive && !is_outdone(edits, edit) && text.length)
            edit_directive_text(&text, edit);
    const bool is_same = text.length == source_line(source, (size_t)directive->last_line).end - start &&
                         starts_with(source->text + start, text_string(&text));
    if (!is_same)
        PUSH_IN(&interner->arena, *changes,
                (LineChange){first->file, directive->line, directive->last_line,
                             text.length ? intern_format(interner, "%s\n", text.bytes) : ""});
    if (!text.length && directive->has_end_directive)
        PUSH_IN(&interner->arena, *changes, (LineChange){first->file, directive->end_line, directive->end_line, ""});
    text_free(&text);
}

LineChangeList changes_of(Interner *interner, EditList edits)
{
    LineChangeList changes = {0};
    EACH (edit, edits) {
        const Edit *first = edits.items;
        while (first->directive != edit->directive)
            first++;
        if (first == edit)
            add_change(interner, edits, first, &changes);
    }
    SORT(changes, by_place);
    return changes;
}

/* Goes through a file's saved lines, and copies them with or without the marks of a patch. */
typedef struct {
    const char *at;
    int line;
    bool is_patch;
} LineCursor;

/* Without a text it only moves on. Gives how many lines there were. */
static int copy_lines(Text *out, LineCursor *cursor, int last_line, const char *mark)
{
    const int first = cursor->line;
    for (; cursor->line <= last_line && *cursor->at; cursor->line++) {
        const size_t length = strcspn(cursor->at, "\n"), with_end = length + (cursor->at[length] == '\n');
        if (out) {
            text_add(out, cursor->is_patch ? mark : "");
            text_add_bytes(out, cursor->at, with_end);
            text_add(out, cursor->is_patch && with_end == length ? "\n\\ No newline at end of file\n" : "");
        }
        cursor->at += with_end;
    }
    return cursor->line - first;
}

/* Gives how many lines it adds. */
static int copy_change(Text *out, LineCursor *cursor, const LineChange *change)
{
    copy_lines(out, cursor, change->line - 1, " ");
    const size_t length = strcspn(cursor->at, "\n");
    const char *line_end = length && cursor->at[length - 1] == '\r' ? "\r\n" : "\n";
    int added = -copy_lines(cursor->is_patch ? out : NULL, cursor, change->last_line, "-");
    for (const char *line = change->text; *line; line += strcspn(line, "\n") + 1, added++)
        text_format(out, "%s%.*s%s", cursor->is_patch ? "+" : "", (int)strcspn(line, "\n"), line, line_end);
    return added;
}

void write_changed_file(Text *out, const EditedFile *file, LineChangeList changes)
{
    LineCursor cursor = {file->saved.bytes, 1, false};
    EACH (change, changes)
        if (change->file == file)
            copy_change(out, &cursor, change);
    copy_lines(out, &cursor, INT32_MAX, "");
}

/* An odd name is quoted as in C, which patch and git both read. */
static void write_file_name(Text *out, const char *lead, const char *side, const char *path)
{
    Text quoted = {0};
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_format(&quoted, *at < ' ' || *at == '"' || *at == '\\' ? "\\%03o" : "%c", *at);
    const char *quote = quoted.length > strlen(path) || strchr(path, ' ') ? "\"" : "";
    text_format(out, "%s %s%s/%s%s\n", lead, quote, side, text_string(&quoted), quote);
    text_free(&quoted);
}

void write_patch(Text *out, LineChangeList changes)
{
    LineCursor cursor = {0};
    int shift = 0;
    for (size_t i = 0; i < changes.count;) {
        const LineChange *change = &changes.items[i];
        if (i == 0 || change[-1].file != change->file) {
            write_file_name(out, "---", "a", change->file->path);
            write_file_name(out, "+++", "b", change->file->path);
            cursor = (LineCursor){change->file->saved.bytes, 1, true};
            shift = 0;
        }
        copy_lines(NULL, &cursor, change->line - CONTEXT_LINES - 1, "");
        const int first = cursor.line;
        int added = 0;
        Text hunk = {0};
        do
            added += copy_change(&hunk, &cursor, &changes.items[i++]);
        while (i < changes.count && changes.items[i].file == change->file &&
               changes.items[i].line <= cursor.line + 2 * CONTEXT_LINES);
        copy_lines(&hunk, &cursor, cursor.line + CONTEXT_LINES - 1, " ");
        text_format(out, "@@ -%d,%d +%d,%d @@\n%s", first, cursor.line - first, first + shift,
                    cursor.line - first + added, text_string(&hunk));
        shift += added;
        text_free(&hunk);
    }
}
