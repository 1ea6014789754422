#include "tuning/workspace.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/launch/launch.h"

enum { MOST_FILES = 200000, MOST_GIBIBYTES = 4 };

static bool fail(const Workspace *workspace, const char *path, const char *action)
{
    diagnose_file(workspace->diagnostics, LEVEL_ERROR, path, 0, "cannot %s: %s", action, strerror(errno));
    return false;
}

static bool lies_in(const char *folder, const char *path)
{
    return strcmp(folder, path) == 0 || path_below(folder, path) != path;
}

bool workspace_open(Workspace *workspace)
{
    const char *temporary = temporary_folder();
    if (!(workspace->start = path_resolved(workspace->interner, ".")))
        return fail(workspace, ".", "find the working folder");
    char *folder = duplicate(path_join(workspace->interner, temporary, "aslcheck-XXXXXX"));
    workspace->folder = mkdtemp(folder) ? path_resolved(workspace->interner, folder) : NULL;
    const bool is_made = workspace->folder || fail(workspace, temporary, "make a folder here");
    free(folder);
    return is_made;
}

static FTS *walk(const char *folder)
{
    return fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

/* The workspace itself may lie in the root. */
static FTSENT *next_in_root(const Workspace *workspace, FTS *tree)
{
    FTSENT *entry = NULL;
    while ((entry = fts_read(tree)) && strcmp(entry->fts_path, workspace->folder) == 0)
        fts_set(tree, entry, FTS_SKIP);
    return entry;
}

static bool is_small_enough(const Workspace *workspace)
{
    FTS *tree = walk(workspace->root);
    int64_t files_left = MOST_FILES, bytes_left = (int64_t)MOST_GIBIBYTES << 30;
    for (FTSENT *entry = NULL; files_left >= 0 && bytes_left >= 0 && (entry = next_in_root(workspace, tree));) {
        files_left -= entry->fts_info != FTS_DP;
        bytes_left -= entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0;
    }
    fts_close(tree);
    if (files_left >= 0 && bytes_left >= 0)
        return true;
    diagnose_file(workspace->diagnostics, LEVEL_ERROR, workspace->root, 0,
                  "--build works in a copy of this source root, which has more than %d %s",
                  files_left < 0 ? MOST_FILES : MOST_GIBIBYTES, files_left < 0 ? "files" : "GiB");
    diagnose_hint(workspace->diagnostics, "name a smaller folder with --source-root, or keep large data outside it");
    return false;
}

/* What cannot be read is left out, since the user's build cannot need it. */
static bool copy_file(const FTSENT *entry, const char *target)
{
    const int from = open(entry->fts_path, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return true;
    const int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (entry->fts_statp->st_mode & 0777) | 0200);
    ssize_t size = to;
    while (to >= 0 && (size = sendfile(to, from, NULL, INT_MAX)) > 0)
        continue;
    const bool is_whole =
        size == 0 && futimens(to, (struct timespec[]){entry->fts_statp->st_atim, entry->fts_statp->st_mtim}) == 0;
    close(from);
    return to >= 0 && close(to) == 0 && is_whole;
}

/* A link into the root leads into the copy, and one out of the root to where it did. */
static bool copy_link(const Workspace *workspace, const FTSENT *entry, const char *copy, const char *target)
{
    Interner *interner = workspace->interner;
    char text[PATH_MAX] = "";
    if (readlink(entry->fts_path, text, sizeof text - 1) < 0)
        return false;
    const char *end = path_resolved(interner, entry->fts_path);
    end = end ? end : path_join(interner, path_folder(interner, entry->fts_path), text);
    const bool is_inside = lies_in(workspace->root, end);
    return symlink(is_inside ? intern_format(interner, "%s%s", copy, end + strlen(workspace->root)) : end, target) == 0;
}

static bool copy_root(const Workspace *workspace, const char *copy)
{
    FTS *tree = walk(workspace->root);
    Text target = {0};
    bool is_whole = true;
    for (FTSENT *entry = NULL; is_whole && (entry = next_in_root(workspace, tree));) {
        text_truncate(&target, 0);
        text_format(&target, "%s%s", copy, entry->fts_path + strlen(workspace->root));
        is_whole = entry->fts_info == FTS_D    ? mkdir(target.bytes, 0700) == 0
                   : entry->fts_info == FTS_F  ? copy_file(entry, target.bytes)
                   : entry->fts_info == FTS_SL ? copy_link(workspace, entry, copy, target.bytes)
                                               : true;
        is_whole = (is_whole || fail(workspace, target.bytes, "write this copy")) && !is_stop_pending();
    }
    text_free(&target);
    fts_close(tree);
    return is_whole;
}

/* The two paths are equally long and end like the root, so that neither a build nor a run can tell them apart. */
bool workspace_copy_root(Workspace *workspace)
{
    if (!lies_in(workspace->root, workspace->start) || strlen(workspace->root) == 1) {
        diagnose_file(
            workspace->diagnostics, LEVEL_ERROR, workspace->root, 0,
            "--build works in a copy of this source root, so the working folder must lie in it, and not be /");
        return false;
    }
    if (!is_small_enough(workspace))
        return false;
    for (Side side = 0; side < NR_SIDES; side++) {
        const char *parent = intern_format(workspace->interner, "%s/%c", workspace->folder, 'a' + side);
        workspace->copies[side] = path_join(workspace->interner, parent, path_basename(workspace->root));
        if (mkdir(parent, 0700) != 0)
            return fail(workspace, parent, "make this folder");
        if (!copy_root(workspace, workspace->copies[side]))
            return false;
    }
    return true;
}

bool workspace_enter(const Workspace *workspace, Side side)
{
    if (!workspace->copies[side])
        return true;
    const char *folder =
        intern_format(workspace->interner, "%s%s", workspace->copies[side], workspace->start + strlen(workspace->root));
    return (chdir(folder) == 0 && setenv("PWD", folder, 1) == 0) || fail(workspace, folder, "enter this folder");
}

/* The kernel's own stamps are coarse, and could equal that of what the last build has made. */
bool workspace_write(const Workspace *workspace, const char *path, const Text *content)
{
    const char *target = path_join(workspace->interner, workspace->copies[SIDE_EDITED], path);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return output_write(target, content, workspace->diagnostics) &&
           (utimensat(AT_FDCWD, target, (struct timespec[]){now, now}, 0) == 0 || fail(workspace, target, "write"));
}

static bool is_built(const char *path)
{
    char start[8] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_read = file >= 0 && read(file, start, sizeof start - 1) > 0;
    if (file >= 0)
        close(file);
    return is_read && (starts_with(start, ELFMAG) || starts_with(start, "!<arch>"));
}

const char *built_in_root_since(const Workspace *workspace, struct timespec since)
{
    FTS *tree = walk(workspace->root);
    const char *found = NULL;
    for (FTSENT *entry = NULL; !found && (entry = next_in_root(workspace, tree));) {
        const struct timespec changed = entry->fts_info == FTS_F ? entry->fts_statp->st_ctim : (struct timespec){0};
        const bool is_new =
            changed.tv_sec == since.tv_sec ? changed.tv_nsec > since.tv_nsec : changed.tv_sec > since.tv_sec;
        found = is_new && is_built(entry->fts_path) ? intern(workspace->interner, entry->fts_path) : NULL;
    }
    fts_close(tree);
    return found;
}

void workspace_hide_copies(const Workspace *workspace, Text *text)
{
    for (Side side = 0; side < NR_SIDES && workspace->copies[side]; side++) {
        const char *copy = workspace->copies[side], *at = text_string(text), *end = at + text->length;
        Text hidden = {0};
        for (const char *found = NULL; (found = memmem(at, (size_t)(end - at), copy, strlen(copy)));
             at = found + strlen(copy)) {
            text_add_bytes(&hidden, at, (size_t)(found - at));
            text_add(&hidden, workspace->root);
        }
        text_add_bytes(&hidden, at, (size_t)(end - at));
        text_free(text);
        *text = hidden;
    }
}

void workspace_close(Workspace *workspace)
{
    if (!workspace->folder)
        return;
    if (chdir(workspace->start) != 0)
        fail(workspace, workspace->start, "return to this folder");
    FTS *tree = walk(workspace->folder);
    for (FTSENT *entry = NULL; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, 0700);
        else
            remove(entry->fts_path);
    }
    fts_close(tree);
    if (path_exists(workspace->folder))
        diagnose_file(workspace->diagnostics, LEVEL_WARNING, workspace->folder, 0, "this folder could not be removed");
    workspace->folder = NULL;
}
