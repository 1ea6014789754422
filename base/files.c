#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

const char *path_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_folder(Interner *interner, const char *path)
{
    const size_t length = (size_t)(path_basename(path) - path);
    return length ? intern_bytes(interner, path, length > 1 ? length - 1 : 1) : intern(interner, ".");
}

const char *path_join(Interner *interner, const char *folder, const char *path)
{
    const char *rest = path[0] == '/' ? path : intern_format(interner, "%s/%s", folder, path);
    Text clean = {0};
    text_add(&clean, rest[0] == '/' ? "/" : "");
    const size_t root = clean.length;
    while (*(rest += strspn(rest, "/"))) {
        const size_t length = strcspn(rest, "/");
        const char *last = path_basename(text_string(&clean));
        if (length == 2 && starts_with(rest, "..") && *last && strcmp(last, "..") != 0) {
            const size_t kept = clean.length - strlen(last);
            text_truncate(&clean, kept > root ? kept - 1 : root);
        } else if (length != 1 || rest[0] != '.') {
            text_add(&clean, clean.length > root ? "/" : "");
            text_add_bytes(&clean, rest, length);
        }
        rest += length;
    }
    const char *joined = intern(interner, clean.length ? clean.bytes : ".");
    text_free(&clean);
    return joined;
}

const char *path_below(const char *folder, const char *path)
{
    const size_t length = strlen(folder);
    return length > 1 && starts_with(path, folder) && path[length] == '/' ? path + length + 1 : path;
}

bool paths_agree(const char *a, const char *b)
{
    const char *longer = strlen(a) > strlen(b) ? a : b, *shorter = longer == a ? b : a;
    const char *tail = longer + strlen(longer) - strlen(shorter);
    return *shorter && strcmp(tail, shorter) == 0 && (tail == longer || tail[-1] == '/');
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

const char *temporary_xml_file(Interner *interner)
{
    char *path = duplicate(path_join(interner, temporary_folder(), "aslcheck-profile-XXXXXX.xml"));
    const int file = mkstemps(path, strlen(".xml"));
    const char *made = file >= 0 && close(file) == 0 ? intern(interner, path) : NULL;
    free(path);
    return made;
}

const char *path_resolved(Interner *interner, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? intern(interner, resolved) : NULL;
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return strcmp(a, b) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

typedef struct {
    char *target; /* the path with links followed, so that a link stays a link */
    Text draft;   /* empty for a device or a pipe, which is written in place */
    int descriptor;
} Output;

static bool is_stream(const char *path)
{
    struct stat status;
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

/* Returns 0 or an errno value, as do the functions below. */
static int output_open(Output *output, const char *path)
{
    *output = (Output){.descriptor = -1};
    if (is_stream(path)) {
        output->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        return output->descriptor < 0 ? errno : 0;
    }
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return EISDIR;
    if (!*path || (!exists && errno != ENOENT) || (exists && access(path, W_OK) != 0))
        return errno;
    output->target = exists ? realpath(path, NULL) : duplicate(path);
    if (!output->target)
        return errno;
    for (int attempt = 0; output->descriptor < 0; attempt++) {
        text_truncate(&output->draft, 0);
        text_format(&output->draft, "%.*s.aslcheck-%ld-%d", (int)(path_basename(output->target) - output->target),
                    output->target, (long)getpid(), attempt);
        output->descriptor = open(text_string(&output->draft), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (output->descriptor < 0 && errno != EEXIST)
            return errno;
    }
    if (exists)
        fchmod(output->descriptor, status.st_mode & 0777);
    return 0;
}

static int write_plain(int descriptor, const Text *content)
{
    for (size_t done = 0; done < content->length;) {
        const ssize_t written = write(descriptor, content->bytes + done, content->length - done);
        if (written < 0 && errno != EINTR)
            return errno;
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

static int write_compressed(int descriptor, const Text *content)
{
    errno = EIO;
    gzFile file = gzdopen(dup(descriptor), "wb");
    if (!file)
        return errno;
    const bool whole = gzfwrite(text_string(content), 1, content->length, file) == content->length;
    return gzclose(file) == Z_OK && whole ? 0 : errno;
}

/* Without content, this only finds out whether the file could be written. */
static bool attempt(const char *path, const Text *content, Diagnostics *diagnostics)
{
    Output output;
    int error = output_open(&output, path);
    if (!error && !content)
        error = write_plain(output.descriptor, &(Text){"\n", 1, 1}); /* finds a full disk */
    if (!error && content)
        error = (ends_with_ignoring_case(path, ".gz") ? write_compressed : write_plain)(output.descriptor, content);
    if (output.descriptor >= 0 && close(output.descriptor) != 0 && !error)
        error = errno;
    if (output.descriptor >= 0 && output.target) {
        if (!error && content && rename(text_string(&output.draft), output.target) != 0)
            error = errno;
        if (error || !content)
            unlink(text_string(&output.draft));
    }
    if (error)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "cannot write: %s", strerror(error));
    free(output.target);
    text_free(&output.draft);
    return !error;
}

bool output_check(const char *path, Diagnostics *diagnostics)
{
    /* Opening a pipe would make its reader see the end too early. */
    return is_stream(path) || attempt(path, NULL, diagnostics);
}

bool output_write(const char *path, const Text *content, Diagnostics *diagnostics)
{
    return attempt(path, content, diagnostics);
}
