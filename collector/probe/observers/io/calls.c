/* Stands in for the POSIX calls on files. All take only words and give one, so one kind of wrapper serves. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "collector/probe/observers/io/io.h"

/* Besides the counts of FileValue. */
enum { OPENS_STREAM = NR_FILE_VALUES, OPENS_PIPE, CLOSES, CLOSES_PIPE, CLOSES_FROM, REPLACES };

/* clang-format off */
#define CALLS(X) \
    X(read, FILE_READS) X(__read_chk, FILE_READS) X(pread, FILE_READS) X(pread64, FILE_READS) \
    X(__pread_chk, FILE_READS) X(__pread64_chk, FILE_READS) X(readv, FILE_READS) X(preadv, FILE_READS) \
    X(preadv64, FILE_READS) X(preadv2, FILE_READS) X(preadv64v2, FILE_READS) \
    X(write, FILE_WRITES) X(pwrite, FILE_WRITES) X(pwrite64, FILE_WRITES) X(writev, FILE_WRITES) \
    X(pwritev, FILE_WRITES) X(pwritev64, FILE_WRITES) X(pwritev2, FILE_WRITES) X(pwritev64v2, FILE_WRITES) \
    X(lseek, FILE_SEEKS) X(lseek64, FILE_SEEKS) X(fsync, FILE_SYNCS) X(fdatasync, FILE_SYNCS) \
    X(open, FILE_OPENS) X(open64, FILE_OPENS) X(__open_2, FILE_OPENS) X(__open64_2, FILE_OPENS) X(openat, FILE_OPENS) \
    X(openat64, FILE_OPENS) X(__openat_2, FILE_OPENS) X(__openat64_2, FILE_OPENS) X(creat, FILE_OPENS) \
    X(creat64, FILE_OPENS) X(mkstemp, FILE_OPENS) X(mkstemp64, FILE_OPENS) X(mkostemp, FILE_OPENS) \
    X(fopen, OPENS_STREAM) X(fopen64, OPENS_STREAM) X(freopen, OPENS_STREAM) X(freopen64, OPENS_STREAM) \
    X(tmpfile, OPENS_STREAM) X(tmpfile64, OPENS_STREAM) X(popen, OPENS_PIPE) X(pclose, CLOSES_PIPE) \
    X(close_range, CLOSES_FROM) X(closefrom, CLOSES_FROM) X(close, CLOSES) X(dup2, REPLACES) X(dup3, REPLACES)
/* clang-format on */

typedef Word FileCall(Word, Word, Word, Word, Word, Word);

static inline int64_t begin(int use, Word first)
{
    if (use == CLOSES_PIPE)
        io_closed(fileno((FILE *)first), 0);
    return use == FILE_OPENS || use == OPENS_STREAM ? io_begin_opening()
           : use == OPENS_PIPE || use > CLOSES      ? 0
                                                    : io_begin((int)(intptr_t)first);
}

static inline void end(int use, Word first, int64_t start, Word result)
{
    if (use == OPENS_PIPE && result)
        stdio_hook_pipes((FILE *)result);
    if (use == OPENS_STREAM || use == OPENS_PIPE)
        io_end(result ? fileno((FILE *)result) : -1, FILE_OPENS, start, 0);
    else if (use == CLOSES || use == REPLACES)
        io_closed((int)(intptr_t)(use == CLOSES ? first : result), start);
    else if (use == CLOSES_FROM)
        io_closed_from((unsigned)(uintptr_t)first);
    else if (use != CLOSES_PIPE)
        io_end((int)(intptr_t)(use == FILE_OPENS ? result : first), (FileValue)use, start, (intptr_t)result);
}

/* The exported names are weak, since --memory puts wrappers of its own before some. */
#define X(name, use)                                                               \
    static void *_Atomic next_##name;                                              \
    static Word timed_##name(Word a, Word b, Word c, Word d, Word e, Word f)       \
    {                                                                              \
        FileCall *next = (FileCall *)next_function(&next_##name, #name);           \
        if (!next) /* a program has asked by name for what an older glibc lacks */ \
            return not_implemented();                                              \
        const int64_t start = begin(use, a);                                       \
        Word result = next(a, b, c, d, e, f);                                      \
        end(use, a, start, result);                                                \
        return result;                                                             \
    }                                                                              \
    EXPORTED FileCall wrap_##name __asm__(#name) __attribute__((weak, alias("timed_" #name)));
CALLS(X)
#undef X

/* A signal handler may call any of them, and must not ask the loader. */
void io_calls_start(void)
{
#define X(name, use) next_function(&next_##name, #name);
    CALLS(X)
#undef X
    dlerror();
}

void *timed_function(const char *wanted)
{
#define X(name, use)                \
    if (strcmp(wanted, #name) == 0) \
        return (void *)timed_##name;
    CALLS(X)
#undef X
    return NULL;
}
