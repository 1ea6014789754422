#include "engine/import/import.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/encoding.h"
#include "base/files.h"
#include "engine/import/readers.h"
#include "engine/profile/profile_xml.h"

typedef bool Reader(CallTree *tree, const char *path);

static bool refuse_cube_3(CallTree *tree, const char *path)
{
    return import_error(tree, path, 0,
                        "this is CUBE's XML alone; name the .cubex archive, or for version 3 make one with cube3to4");
}

/* Only a regular file can be looked into and then read again. */
static Reader *reader_of_file(const char *path)
{
    enum { TAR_MAGIC_AT = 257 };
    char start[2048] = "";
    gzFile file = gzopen(path, "rbe");
    const int length = file ? gzread(file, start, sizeof start - 1) : 0;
    if (file)
        gzclose(file);
    Text text = {0};
    decode(&text, detect_encoding(start, length > 0 ? (size_t)length : 0), start, length > 0 ? (size_t)length : 0,
           true);
    const char *words = text_string(&text) + strspn(text_string(&text), "\ufeff \t\r\n");
    Reader *reader = NULL;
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
    return import_error(tree, folder, 0,
                        cubes.count ? "this folder has several .cubex files; name one"
                                    : "this is a folder, and has neither a .cubex file nor TAU's profile.N.N.N files");
}

static Reader *reader_of(const char *path)
{
    struct stat status;
    return stat(path, &status) != 0  ? NULL
           : S_ISDIR(status.st_mode) ? read_folder
           : S_ISREG(status.st_mode) ? reader_of_file(path)
                                     : NULL;
}

bool is_foreign_profile(const char *path)
{
    return reader_of(path) != NULL;
}

bool profile_open(Store *store, const char *path, Diagnostics *diagnostics)
{
    Reader *reader = reader_of(path);
    if (!reader)
        return profile_read(store, path, diagnostics);
    CallTree tree = {.interner = store->spec->interner, .diagnostics = diagnostics, .path = path};
    const bool is_read = reader(&tree, path) && store_call_tree(store, &tree);
    report_progress(diagnostics, path, 1);
    call_tree_free(&tree);
    return is_read;
}
