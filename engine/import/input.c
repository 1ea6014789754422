#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "engine/import/readers.h"

enum { CHUNK_SIZE = 256 * 1024, MOST_EXPANSION = 200, ALWAYS_ALLOWED = 64 << 20, MOST_GIBIBYTES = 4 };

size_t most_expanded(size_t packed)
{
    const uint64_t most = (uint64_t)packed * MOST_EXPANSION + ALWAYS_ALLOWED,
                   limit = ((uint64_t)MOST_GIBIBYTES << 30) - 1;
    return (size_t)(most < limit ? most : limit);
}

bool read_bytes(CallTree *tree, const char *path, Text *bytes)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return import_error(tree, path, 0, "cannot read: it is not a regular file");
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return import_error(tree, path, 0, "cannot read: %s", strerror(errno));
    const size_t most = most_expanded((size_t)status.st_size);
    const size_t chunk_size = status.st_size < CHUNK_SIZE ? (size_t)status.st_size + 4096 : CHUNK_SIZE;
    char *chunk = reallocate(NULL, chunk_size, 1);
    bool fits = (size_t)status.st_size <= most;
    for (size_t length = 0; fits && (length = gzfread(chunk, 1, chunk_size, file)); fits = bytes->length <= most) {
        text_add_bytes(bytes, chunk, length);
        if (status.st_size > CHUNK_SIZE)
            report_progress(tree->diagnostics, tree->path, 0.3 * (double)gzoffset(file) / (double)status.st_size);
    }
    int code = Z_OK;
    gzerror(file, &code);
    if (!fits)
        import_error(tree, path, 0, "a profile may have %d GiB, and expand to %d times its size, at most",
                     MOST_GIBIBYTES, MOST_EXPANSION);
    else if (code != Z_OK)
        import_error(tree, path, 0, "cannot read: %s",
                     code == Z_ERRNO ? strerror(errno) : "the gzip data is damaged or cut short");
    free(chunk);
    gzclose(file);
    return !tree->has_failed;
}

bool read_lines(CallTree *tree, const char *path, Lines *lines)
{
    *lines = (Lines){.file = path};
    if (read_bytes(tree, path, &lines->text))
        text_decode(&lines->text);
    return !tree->has_failed;
}

char *next_line(Lines *lines)
{
    if (lines->at >= lines->text.length)
        return NULL;
    char *line = lines->text.bytes + lines->at, *end = line + strcspn(line, "\r\n");
    lines->at += (size_t)(end - line) + 1 + (end[0] == '\r' && end[1] == '\n');
    lines->number++;
    while (end > line && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *end = '\0';
    return line + strspn(line, " \t");
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

StringList names_in_folder(CallTree *tree, const char *folder)
{
    StringList names = {0};
    DIR *entries = opendir(folder);
    if (!entries) {
        import_error(tree, folder, 0, "cannot read: %s", strerror(errno));
        return names;
    }
    for (const struct dirent *entry = NULL; (entry = readdir(entries));)
        PUSH_IN(&tree->arena, names, arena_string(&tree->arena, entry->d_name, strlen(entry->d_name)));
    closedir(entries);
    SORT(names, by_name);
    return names;
}
