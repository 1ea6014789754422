/* Finds and loads files, follows their imports, and hands each to the checker once. */
#include "asl/spec.h"

#include <errno.h>
#include <string.h>

#include "asl/check.h"
#include "asl/limits.h"
#include "asl/parse.h"
#include "base/files.h"

/* The imports that led to a file, innermost first. */
typedef struct ImportChain {
    Span span;
    const struct ImportChain *outer;
    int depth;
} ImportChain;

static File *load_path(Spec *spec, const char *path, const ImportChain *chain);

static void note_chain(Spec *spec, const ImportChain *chain)
{
    for (int shown = 0; chain && shown < 8; chain = chain->outer, shown++)
        diagnose(spec->diagnostics, LEVEL_NOTE, chain->span, "imported from here");
}

static const char *find_import(Spec *spec, const File *file, const char *name)
{
    const char *beside = path_join(spec->interner, path_folder(spec->interner, file->source->name), name);
    /* A user's own openmp.asl that imports "openmp.asl" means the shipped one. */
    const bool is_itself = same_file(beside, file->source->name);
    if (path_exists(beside) && !is_itself)
        return beside;
    for (size_t i = 0; i <= spec->import_folders.count; i++) {
        const char *folder = i < spec->import_folders.count ? spec->import_folders.items[i] : spec->shipped_folder;
        const char *path = path_join(spec->interner, folder, name);
        if (path_exists(path))
            return path;
    }
    return is_itself ? beside : NULL;
}

static bool load_imports(Spec *spec, File *file, const ImportChain *outer)
{
    bool loaded = true;
    EACH (import, file->imports) {
        const ImportChain chain = {import->path.span, outer, outer ? outer->depth + 1 : 1};
        const char *path = find_import(spec, file, import->path.text);
        if (!path) {
            check_error(spec, import->path.span, "cannot find '%s'", import->path.text);
            diagnose_hint(spec->diagnostics, "looked beside this file, in the -I folders and in %s",
                          spec->shipped_folder);
            note_chain(spec, outer);
        } else if (chain.depth > LIMIT_IMPORT_DEPTH) {
            check_error(spec, import->path.span, "imports nest more than %d files deep", LIMIT_IMPORT_DEPTH);
        } else {
            import->file = load_path(spec, path, &chain);
        }
        loaded &= import->file != NULL;
    }
    return loaded;
}

static void apply_overrides(Spec *spec, const File *file)
{
    EACH (entry, file->definitions) {
        Definition *constant = *entry;
        EACH (override, spec->overrides) {
            if (constant->is_function || strcmp(constant->name.text, override->name) != 0)
                continue;
            override->is_used = true;
            const char *name = intern_format(spec->interner, "--define %s", override->name);
            const Source *source = source_from_bytes(&spec->arena, name, override->value, strlen(override->value));
            const bool is_string =
                same_ignoring_case(constant->type_name.name.text, "string") && !constant->type_name.set_depth;
            if (is_string && override->value[0] != '"') {
                *constant->body =
                    (Expr){EXPR_STRING, {source, 0, source->length}, .string = intern(spec->interner, source->text)};
                continue;
            }
            Expr *value = parse_expression(&spec->arena, spec->interner, spec->diagnostics, source);
            constant->body = value ? value : constant->body;
        }
    }
}

/* A later property takes the place of an earlier one of its name, so a new shipped one never doubles a user's. */
static void publish_properties(Spec *spec, const File *file)
{
    EACH (entry, file->properties) {
        Property *property = *entry;
        EACH (other, spec->properties) {
            if ((*other)->name.text != property->name.text || (*other)->is_replaced)
                continue;
            const bool yields = file->is_shipped && !(*other)->file->is_shipped;
            Property *replaced = yields ? property : *other;
            replaced->is_replaced = true;
            diagnose(spec->diagnostics, LEVEL_WARNING, (yields ? *other : property)->name.span,
                     "this replaces the property '%s' of %s", property->name.text,
                     path_basename(replaced->file->source->name));
        }
        PUSH(spec->properties, property);
    }
}

static bool is_about_declared_name(const File *file, Span span)
{
    EACH (test, file->tests)
        if ((*test)->title.span.start == span.start)
            return true;
    const char *text = span.source->text + span.start + (span.source->text[span.start] == '(');
    const size_t length = span.end - span.start - 2 * (size_t)(span.source->text[span.start] == '(');
    EACH (name, file->likely_names)
        if (strlen(*name) == length && strncasecmp(*name, text, length) == 0)
            return true;
    return false;
}

/* An error that points at a name which the file declares may only follow from what the parser has dropped. */
static void check_despite_slips(Spec *spec, File *file)
{
    Diagnostics *shown = spec->diagnostics, found = {0};
    spec->diagnostics = &found;
    check_file(spec, file);
    spec->diagnostics = shown;
    bool is_kept = false;
    EACH (diagnostic, found.pending) {
        if (diagnostic->level <= LEVEL_WARNING)
            is_kept = diagnostic->level == LEVEL_ERROR && diagnostic->span.source == file->source &&
                      !is_about_declared_name(file, diagnostic->span);
        if (is_kept)
            diagnose(shown, diagnostic->level, diagnostic->span, "%s", diagnostic->message);
    }
    diagnostics_free(&found);
}

static bool check_and_publish(Spec *spec, File *file, const ImportChain *chain)
{
    const size_t errors = spec->diagnostics->nr_errors;
    apply_overrides(spec, file);
    (file->has_slips ? check_despite_slips : check_file)(spec, file);
    if (file->source == spec->watched)
        spec->watched_file = file;
    if (spec->diagnostics->nr_errors > errors || file->has_slips) {
        note_chain(spec, chain);
        return false;
    }
    PUSH(spec->files, file);
    publish_properties(spec, file);
    return true;
}

/* Content, not the path, identifies a file: the checkout's model.asl is the installed one. */
static uint64_t identity_of(const Source *source)
{
    return hash_bytes(hash_string(0, path_basename(source->name)), source->text, source->length);
}

static bool is_shipped(Spec *spec, const Source *source)
{
    const char *twin = path_join(spec->interner, spec->shipped_folder, path_basename(source->name));
    if (same_file(twin, source->name))
        return true;
    const Source *shipped = source_read_regular(&spec->arena, twin);
    return shipped && identity_of(shipped) == identity_of(source);
}

static File *load_source(Spec *spec, const Source *source, const ImportChain *chain)
{
    const bool shipped = is_shipped(spec, source);
    char *real_path = shipped ? NULL : realpath(source->name, NULL);
    const uint64_t identity = identity_of(source), place = hash_string(0, real_path);
    free(real_path);
    File *file = map_get(&spec->files_by_identity, identity, place);
    if (chain && file && file->state == BEING_CHECKED) {
        check_error(spec, chain->span, "'%s' imports itself, directly or through other files",
                    path_basename(source->name));
        note_chain(spec, chain->outer);
        return NULL;
    }
    if (file)
        return file->has_errors ? NULL : file;

    file = parse_file(&spec->arena, spec->interner, spec->diagnostics, source,
                      shipped && !spec->keeps_shipped_tests && source != spec->watched);
    const bool parsed = file != NULL;
    if (!parsed) {
        note_chain(spec, chain);
        file = ARENA_NEW(&spec->arena, File);
    }
    map_put(&spec->files_by_identity, identity, place, file);
    file->state = BEING_CHECKED;
    file->is_shipped = shipped;
    if (!spec->model)
        spec->model = file;
    file->has_errors = !parsed || !load_imports(spec, file, chain) || !check_and_publish(spec, file, chain);
    file->state = CHECKED;
    return file->has_errors ? NULL : file;
}

static File *load_path(Spec *spec, const char *path, const ImportChain *chain)
{
    EACH (unsaved, spec->unsaved)
        if (strcmp((*unsaved)->name, path) == 0 || same_file((*unsaved)->name, path))
            return load_source(spec, *unsaved, chain);
    const Source *source = source_read(&spec->arena, path);
    if (source)
        return load_source(spec, source, chain);
    if (errno == EFBIG)
        diagnose_file(spec->diagnostics, LEVEL_ERROR, path, 0, "an ASL file may have %d MiB at most",
                      SOURCE_SIZE_LIMIT >> 20);
    else
        diagnose_file(spec->diagnostics, LEVEL_ERROR, path, 0, "cannot read: %s", strerror(errno));
    note_chain(spec, chain);
    return NULL;
}

File *spec_load_shipped(Spec *spec, const char *name)
{
    return load_path(spec, path_join(spec->interner, spec->shipped_folder, name), NULL);
}

bool spec_start(Spec *spec)
{
    return spec_load_shipped(spec, "model.asl") && (spec->prelude = spec_load_shipped(spec, "prelude.asl"));
}

File *spec_load(Spec *spec, const char *path)
{
    const char *name = starts_with(path, "properties/") ? path + strlen("properties/") : path;
    const char *shipped = path_join(spec->interner, spec->shipped_folder, name);
    File *file =
        load_path(spec, !path_exists(path) && !strchr(name, '/') && path_exists(shipped) ? shipped : path, NULL);
    if (file)
        file->is_named = true;
    return file;
}

static void import_everything(Spec *spec, File *file)
{
    EACH (other, spec->files)
        PUSH_IN(&spec->arena, file->imports, ((Import){.file = *other}));
}

File *spec_load_text(Spec *spec, const char *name, const char *text)
{
    const Source *source = source_from_bytes(&spec->arena, name, text, strlen(text));
    File *file = parse_file(&spec->arena, spec->interner, spec->diagnostics, source, false);
    if (!file || file->has_slips || !load_imports(spec, file, NULL))
        return NULL;
    import_everything(spec, file);
    return check_and_publish(spec, file, NULL) ? file : NULL;
}

Variable *spec_variable(Spec *spec, const char *name, Type type)
{
    return arena_copy(&spec->arena, &(Variable){.name.text = intern(spec->interner, name), .type = type},
                      sizeof(Variable));
}

const Definition *spec_query(Spec *spec, const char *name, const char *text, VariableList further)
{
    const size_t errors = spec->diagnostics->nr_errors;
    const Source *source = source_from_bytes(&spec->arena, name, text, strlen(text));
    Expr *body = parse_expression(&spec->arena, spec->interner, spec->diagnostics, source);
    if (!body)
        return NULL;
    File *file = ARENA_NEW(&spec->arena, File);
    file->source = source;
    import_everything(spec, file);
    if (spec->watched_file)
        PUSH_IN(&spec->arena, file->imports, ((Import){.file = spec->watched_file}));
    scope_set_visible(spec, file);

    const Type experiment = scope_type(spec, spec->model, (TypeName){.name.text = "Experiment"});
    Definition *query = ARENA_NEW(&spec->arena, Definition);
    *query = (Definition){.name = {name, body->span}, .is_function = true, .body = body, .file = file};
    PUSH_IN(&spec->arena, query->parameters, spec_variable(spec, "e", experiment));
    /* A user's constant of that name goes first. */
    PUSH_IN(&spec->arena, query->parameters,
            spec_variable(spec, spec_lookup(spec, file, SPACE_CONSTANT, "all") ? "" : "all", set_type(experiment)));
    EACH (variable, further)
        PUSH_IN(&spec->arena, query->parameters, *variable);
    check_definition(spec, query, 0);
    query->type = body->type;
    return spec->diagnostics->nr_errors > errors ? NULL : query;
}

bool spec_finish(Spec *spec)
{
    /* A file without properties is a library, whose functions others may use. */
    EACH (file, spec->files)
        EACH (definition, (*file)->definitions)
            if ((*file)->is_named && !(*file)->is_shipped && (*file)->properties.count && !(*definition)->is_used &&
                !(*definition)->pattern)
                diagnose(spec->diagnostics, LEVEL_WARNING, (*definition)->name.span, "'%s' is never used",
                         (*definition)->name.text);
    bool all_used = true;
    EACH (override, spec->overrides) {
        if (override->is_used)
            continue;
        all_used = false;
        check_error(spec, NOWHERE, "--define %s: no file has a constant of that name at its top level", override->name);
        Suggestion suggestion = {.typed = override->name};
        spec_suggest(spec, NULL, SPACE_CONSTANT, &suggestion);
        diagnose_suggestion(spec->diagnostics, &suggestion);
    }
    return all_used;
}

void spec_free(Spec *spec)
{
    RELEASE(spec->import_folders);
    RELEASE(spec->overrides);
    RELEASE(spec->unsaved);
    RELEASE(spec->uses);
    RELEASE(spec->files);
    RELEASE(spec->classes);
    RELEASE(spec->properties);
    map_free(&spec->symbols);
    map_free(&spec->files_by_identity);
    arena_free(&spec->arena);
}

void add_parameters(Text *text, const Spec *spec, VariableList parameters)
{
    text_add_char(text, '(');
    EACH (parameter, parameters)
        text_format(text, "%s%s %s", parameter == parameters.items ? "" : ", ",
                    type_spelling(spec->interner, (*parameter)->type),
                    (*parameter)->name.text ? (*parameter)->name.text : "");
    text_add_char(text, ')');
}
