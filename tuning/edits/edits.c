#include "tuning/edits/edits.h"

#include <stdio.h>
#include <string.h>

#include "base/files.h"
#include "collector/constructs/loop_facts.h"
#include "tuning/edits/loop_nests.h"
#include "tuning/edits/reductions.h"

static const char ITERATIONS[] = "$iterations";

/* A patch counts lines by their line feeds, and is not for UTF-16. */
static bool has_plain_lines(const EditedFile *file)
{
    size_t nr_lines = 1;
    for (size_t i = 0; i < file->saved.length; i++)
        nr_lines += file->saved.bytes[i] == '\n';
    return nr_lines == file->code.source->line_starts.count && strlen(file->saved.bytes) == file->saved.length;
}

static const char *open_file(Editor *editor, const char *path, EditedFile **found)
{
    Interner *interner = editor->interner;
    Arena *arena = &interner->arena;
    const char *resolved = path_resolved(interner, path_join(interner, editor->root, path));
    const char *whole = resolved ? resolved : intern(interner, ""),
               *below = intern(interner, path_below(editor->root, whole));
    if (below == whole)
        return intern_format(interner, "%s is no file below the source root", path);
    if ((*found = map_get(&editor->files, key_of(below), 0)))
        return NULL;
    Text saved = {0};
    const bool is_read = text_read_file(&saved, whole, SOURCE_SIZE_LIMIT);
    EditedFile file = {below,
                       {arena_string(arena, text_string(&saved), saved.length), saved.length, 0},
                       .code.source = source_from_bytes(arena, below, text_string(&saved), saved.length)};
    text_free(&saved);
    if (!is_read)
        return intern_format(interner, "%s cannot be read", path);
    if (!has_plain_lines(&file))
        return intern_format(interner, "%s is saved as UTF-16, or has lines that end in a carriage return alone", path);
    file.code.directives = find_directives(arena, file.code.source);
    map_put(&editor->files, key_of(below), 0, *found = arena_copy(arena, &file, sizeof file));
    return NULL;
}

static unsigned kinds_that_take(const char *clause)
{
    static const struct {
        const char *clause;
        unsigned kinds;
    } takers[] = {{"schedule", DIRECTIVE_LOOP},
                  {"collapse", DIRECTIVE_LOOP | DIRECTIVE_TASKLOOP},
                  {"grainsize", DIRECTIVE_TASKLOOP},
                  {"num_tasks", DIRECTIVE_TASKLOOP},
                  {"num_threads", DIRECTIVE_PARALLEL},
                  {"proc_bind", DIRECTIVE_PARALLEL},
                  {"if", DIRECTIVE_PARALLEL | DIRECTIVE_TASK | DIRECTIVE_TASKLOOP}};
    for (size_t i = 0; i < COUNT_OF(takers); i++)
        if (strcmp(takers[i].clause, clause) == 0)
            return takers[i].kinds;
    return ~0U;
}

/* The waiting for a loop with nowait shows at the barrier after it, or at the end of the region around it. */
static DirectiveRefs find_takers(Arena *arena, DirectiveList all, const Directive *place, unsigned kinds)
{
    DirectiveRefs takers = {0};
    const bool wants_loops = kinds & DIRECTIVE_LOOP;
    if (wants_loops && place->kinds == DIRECTIVE_BARRIER)
        for (const Directive *at = place; at-- > all.items && at != place->outer && !has_own_barrier(at);)
            if (at->kinds == DIRECTIVE_LOOP && at->outer == place->outer)
                PUSH_IN(arena, takers, at);
    for (const Directive *at = place + 1;
         wants_loops && place->kinds == DIRECTIVE_PARALLEL && at <= &LAST(all) && governs(place, at->line); at++)
        if (at->kinds == DIRECTIVE_LOOP && at->outer == place)
            PUSH_IN(arena, takers, at);
    while (place && !(place->kinds & kinds))
        place = place->kinds & DIRECTIVE_PARALLEL ? NULL : place->outer;
    if (place && !takers.count)
        PUSH_IN(arena, takers, place);
    return takers;
}

/* Loops that no barrier parts may rely on having the same split. Only one static schedule for all keeps that. */
static const char *add_partners(Interner *interner, const EditedFile *file, Edit edit, DirectiveRefs *loops)
{
    const bool keeps_split = strcmp(edit.name, "schedule") == 0 && starts_with(edit.arguments, "static");
    for (size_t i = 0; i < loops->count; i++) {
        const SplitPartners partners = find_split_partners(interner, &file->code, loops->items[i]);
        const Directive *both[] = {partners.before, partners.after};
        if (partners.may_be_elsewhere)
            return "a loop in another function may rely on this one's split, through nowait";
        for (size_t side = 0; side < COUNT_OF(both); side++) {
            if (both[side] && !keeps_split)
                return intern_format(interner,
                                     "no barrier parts the loops at lines %d and %d, so both keep one static split",
                                     loops->items[i]->line, both[side]->line);
            bool is_new = both[side] != NULL;
            EACH (known, *loops)
                is_new &= *known != both[side];
            if (is_new)
                PUSH_IN(&interner->arena, *loops, both[side]);
        }
    }
    return NULL;
}

static const char *plan_clause(Interner *interner, Edit edit, EditList *edits)
{
    const Source *source = edit.file->code.source;
    const char *why = strcmp(edit.name, "collapse") == 0
                          ? obstacle_to_collapse(interner, source, edit.directive, strtol(edit.arguments, NULL, 10))
                          : NULL;
    for (const char *mark = NULL; !why && (mark = strstr(edit.arguments, ITERATIONS));) {
        const char *count = edit.directive->kinds & (DIRECTIVE_LOOP | DIRECTIVE_TASKLOOP)
                                ? iterations_of(interner, source, edit.directive)
                                : NULL;
        if (!count || strstr(count, ITERATIONS))
            return "the source does not plainly show a loop's number of iterations there";
        edit.arguments = intern_format(interner, "%.*s%s%s", (int)(mark - edit.arguments), edit.arguments, count,
                                       mark + strlen(ITERATIONS));
    }
    PUSH_IN(&interner->arena, *edits, edit);
    return why;
}

static const char *plan_clauses(Interner *interner, const EditedFile *file, const Directive *place, const char *word,
                                EditList *edits)
{
    const size_t length = strcspn(word, "(");
    Edit edit = {file, NULL, EDIT_SET_CLAUSE, intern_lowercase(interner, intern_bytes(interner, word, length)),
                 word[length] ? intern_bytes(interner, word + length + 1, strlen(word) - length - 2) : ""};
    DirectiveRefs takers = find_takers(&interner->arena, file->code.directives, place, kinds_that_take(edit.name));
    if (!takers.count)
        return intern_format(interner, "no directive there takes %s", edit.name);
    const char *why = kinds_that_take(edit.name) & DIRECTIVE_LOOP ? add_partners(interner, file, edit, &takers) : NULL;
    for (size_t i = 0; i < takers.count && !why; i++) {
        edit.directive = takers.items[i];
        why = plan_clause(interner, edit, edits);
    }
    return why;
}

static bool is_written_out(const Edit *edit)
{
    const Source *source = edit->file->code.source;
    const char *line = source->text + source_line(source, (size_t)edit->directive->line).start;
    return is_fortran_file(source->name) || line[strspn(line, " \t")] == '#';
}

const char *plan_edit(Editor *editor, const char *path, int line, const char *word, EditList *edits)
{
    Interner *interner = editor->interner;
    EditedFile *file = NULL;
    const char *why = open_file(editor, path, &file);
    if (!file)
        return why;
    const Directive *place = last_directive_up_to(file->code.directives, line);
    while (place && !governs(place, line))
        place = place->outer;
    if (!place)
        return intern_format(interner, "no OpenMP directive governs line %d of %s", line, path);
    const size_t nr_earlier = edits->count;
    why = strcmp(word, "reduction") == 0 ? plan_reduction(interner, file, place, edits)
                                         : plan_clauses(interner, file, place, word, edits);
    for (size_t i = nr_earlier; i < edits->count && !why; i++)
        if (!is_written_out(&edits->items[i]))
            why = intern_format(interner, "the directive at line %d comes from a macro or from _Pragma",
                                edits->items[i].directive->line);
    if (why)
        edits->count = nr_earlier;
    return why;
}

bool edits_collide(const Edit *a, const Edit *b)
{
    const bool may_repeat = a->kind == EDIT_SET_CLAUSE && strcmp(a->name, "reduction") == 0;
    return a->directive == b->directive && a->kind == b->kind && a->name == b->name &&
           (!may_repeat || a->arguments == b->arguments);
}

void editor_free(Editor *editor)
{
    map_free(&editor->files);
}
