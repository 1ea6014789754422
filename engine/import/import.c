#include "engine/import/import.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/files.h"
#include "config.h"
#include "engine/import/own_trace.h"
#include "engine/import/readers.h"
#include "engine/profile/profile_xml.h"

typedef bool FormatReader(CallTree *tree, const char *path);

static bool refuse_cube_3(CallTree *tree, const char *path)
{
    return import_error(tree, path, 0,
                        "this is CUBE's XML alone; name the .cubex archive, or for version 3 make one with cube3to4");
}

/* Only a regular file can be looked into and then read again. */
static FormatReader *reader_of_file(const char *path)
{
    enum { TAR_MAGIC_AT = 257 };
    char start[2048] = "";
    gzFile file = gzopen(path, "rbe");
    const int length = file ? gzread(file, start, sizeof start - 1) : 0;
    if (file)
        gzclose(file);
    Text text = {0};
    text_add_bytes(&text, start, length > 0 ? (size_t)length : 0);
    text_decode(&text);
    const char *words = text_string(&text) + strspn(text_string(&text), " \t\r\n");
    FormatReader *reader = NULL;
    const bool is_archive = memcmp(start + TAR_MAGIC_AT, "ustar", 5) == 0;
    if (!is_archive && *words == '<')
        reader = strstr(words, "<cube ") ? refuse_cube_3 : NULL;
    else if (!is_archive && strcasestr(words, "templated_functions"))
        reader = read_tau;
    else if (!is_archive && (strcasestr(words, "ompP General Information") || strcasestr(words, "##BEG header")))
        reader = read_ompp;
    else if (is_archive || ends_with_ignoring_case(path, ".cubex"))
        reader = read_cube;
    text_free(&text);
    return reader;
}

static bool read_folder(CallTree *tree, const char *folder)
{
    static const char *const preferred[] = {"profile.cubex", "summary.cubex", "trace.cubex"};
    const StringList names = names_in_folder(tree, folder);
    StringList cubes = {0};
    EACH (name, names) {
        if (is_tau_name(*name))
            return read_tau(tree, folder);
        if (ends_with_ignoring_case(*name, ".cubex") || ends_with_ignoring_case(*name, ".cubex.gz"))
            PUSH_IN(&tree->arena, cubes, *name);
    }
    for (size_t i = 0; i < COUNT_OF(preferred); i++)
        EACH (name, cubes)
            if (cubes.count == 1 || same_ignoring_case(*name, preferred[i]))
                return read_cube(tree, intern_format(tree->interner, "%s/%s", folder, *name));
    return import_error(
        tree, folder, 0,
        cubes.count ? "this folder has several .cubex files; name one"
                    : "this is a folder, and has no .cubex file, no .otf2 file and none of TAU's profile.N.N.N files");
}

static FormatReader *reader_of(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0  ? NULL
           : S_ISDIR(status.st_mode) ? read_folder
           : S_ISREG(status.st_mode) ? reader_of_file(path)
                                     : NULL;
}

static bool is_anchor(const char *path)
{
    char start[8] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    const bool has_mark =
        file && fread(start, 1, sizeof start, file) > 0 && memcmp(start + 2, "OTF2", sizeof "OTF2") == 0;
    if (file)
        fclose(file);
    return has_mark || (file && ends_with_ignoring_case(path, ".otf2"));
}

/* The path itself, the one anchor in its folder, or that beside a folder of events. A trace tells more than a profile
 * beside it. */
static const char *anchor_of(CallTree *tree, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return is_anchor(path) ? path : NULL;
    const char *anchor = NULL;
    const StringList names = names_in_folder(tree, path);
    EACH (name, names) {
#ifndef HAVE_OTF2
        if (ends_with_ignoring_case(*name, ".cubex"))
            return NULL;
#endif
        if (!ends_with_ignoring_case(*name, ".otf2"))
            continue;
        if (anchor)
            import_error(tree, path, 0, "this folder has several .otf2 files; name one");
        anchor = path_join(tree->interner, path, *name);
    }
    const char *beside = intern_format(tree->interner, "%s.otf2", path_join(tree->interner, ".", path));
    return anchor ? anchor : is_anchor(beside) ? beside : NULL;
}

bool is_foreign_profile(const char *path)
{
    return reader_of(path) != NULL || is_anchor(path);
}

/* The profile is whole without its trace, so losing that is only a warning. */
static void attach_recorded_trace(Store *store, Value experiment, const char *profile, Diagnostics *diagnostics)
{
    Interner *interner = store->spec->interner;
    const char *name = string_or(get(store, experiment, ATTR_trace_folder), NULL);
    if (!name)
        return;
    const char *folder = path_join(interner, path_folder(interner, profile), path_basename(name));
    const char *anchor = path_join(interner, folder, TRACE_ARCHIVE_NAME ".otf2");
    Diagnostics own = {.show_progress = diagnostics->show_progress};
    CallTree tree = {.interner = interner, .diagnostics = &own, .path = folder};
    if (!path_exists(anchor) || !attach_trace(store, &tree, anchor, experiment))
        diagnose_file(diagnostics, LEVEL_WARNING, folder, 0, "the profile is ranked without its trace: %s",
                      own.pending.count ? LAST(own.pending).message : "there is no such archive");
    put(store, experiment, ATTR_trace_folder, UNDEFINED);
    put(store, experiment, ATTR_trace_id, UNDEFINED);
    report_progress(diagnostics, folder, 1);
    call_tree_free(&tree);
    diagnostics_free(&own);
}

static bool open_native(Store *store, const char *path, Diagnostics *diagnostics)
{
    const size_t first = store->experiments.count;
    if (!profile_read(store, path, diagnostics))
        return false;
    for (size_t i = first; i < store->experiments.count; i++)
        attach_recorded_trace(store, store->experiments.items[i], path, diagnostics);
    return true;
}

bool profile_open(Store *store, const char *path, Diagnostics *diagnostics)
{
    CallTree tree = {.interner = store->spec->interner, .diagnostics = diagnostics, .path = path};
    const char *anchor = anchor_of(&tree, path);
    FormatReader *reader = anchor ? NULL : reader_of(path);
    const bool is_read = tree.has_failed ? false
                         : anchor        ? import_trace(store, &tree, anchor)
                         : reader        ? reader(&tree, path) && store_call_tree(store, &tree)
                                         : open_native(store, path, diagnostics);
    report_progress(diagnostics, path, 1);
    call_tree_free(&tree);
    return is_read;
}
