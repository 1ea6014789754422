/*
 * The kernel does not fault on a closed page: it fails with EFAULT. So each call that may hand it a variable keeps
 * that part open meanwhile. All these take only words as arguments and give one, so one kind of wrapper serves.
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "collector/probe/observers/io/io.h"
#include "collector/probe/observers/memory/memory.h"

typedef enum {
    BUFFER,     /* of as many bytes as the next argument says */
    ITEMS,      /* its size is the product of the next two */
    CHECKED,    /* the same, after a bound from _FORTIFY_SOURCE */
    VECTORS,    /* as for readv */
    MESSAGE,    /* as for sendmsg */
    POINTERS,   /* any of the arguments up to this one may be a buffer, of unknown size */
    ANY_CALL,   /* the same, for syscall */
    TAKEN,      /* the program changes the protection of this buffer */
    KEPT,       /* the kernel or libc goes on using this argument */
    KEPT_STACK, /* or the stack that it describes */
    UNSEEN,     /* or memory that cannot be followed */
} BufferUse;

/* X(function, use, the index of the argument) */
/* clang-format off */
#define CALLS(X) \
    X(read, BUFFER, 1) X(__read_chk, BUFFER, 1) X(pread, BUFFER, 1) X(pread64, BUFFER, 1) X(__pread_chk, BUFFER, 1) \
    X(__pread64_chk, BUFFER, 1) X(write, BUFFER, 1) X(pwrite, BUFFER, 1) X(pwrite64, BUFFER, 1) \
    X(recv, BUFFER, 1) X(__recv_chk, BUFFER, 1) X(recvfrom, BUFFER, 1) X(__recvfrom_chk, BUFFER, 1) \
    X(send, BUFFER, 1) X(sendto, BUFFER, 1) X(getrandom, BUFFER, 0) X(getentropy, BUFFER, 0) \
    X(arc4random_buf, BUFFER, 0) X(mlock, BUFFER, 0) X(mlock2, BUFFER, 0) X(getdents64, BUFFER, 1) \
    X(fread, ITEMS, 0) X(fread_unlocked, ITEMS, 0) X(fwrite, ITEMS, 0) X(fwrite_unlocked, ITEMS, 0) \
    X(__fread_chk, CHECKED, 0) X(__fread_unlocked_chk, CHECKED, 0) \
    X(readv, VECTORS, 1) X(preadv, VECTORS, 1) X(preadv64, VECTORS, 1) X(preadv2, VECTORS, 1) \
    X(preadv64v2, VECTORS, 1) X(writev, VECTORS, 1) X(pwritev, VECTORS, 1) X(pwritev64, VECTORS, 1) \
    X(pwritev2, VECTORS, 1) X(pwritev64v2, VECTORS, 1) X(vmsplice, VECTORS, 1) \
    X(sendmsg, MESSAGE, 1) X(recvmsg, MESSAGE, 1) \
    X(open, POINTERS, 0) X(open64, POINTERS, 0) X(openat, POINTERS, 1) X(openat64, POINTERS, 1) X(creat, POINTERS, 0) \
    X(fopen, POINTERS, 0) X(fopen64, POINTERS, 0) X(access, POINTERS, 0) X(unlink, POINTERS, 0) X(mkdir, POINTERS, 0) \
    X(chdir, POINTERS, 0) X(rmdir, POINTERS, 0) X(remove, POINTERS, 0) X(opendir, POINTERS, 0) X(chmod, POINTERS, 0) \
    X(rename, POINTERS, 1) X(stat, POINTERS, 1) X(stat64, POINTERS, 1) X(lstat, POINTERS, 1) X(lstat64, POINTERS, 1) \
    X(fstat, POINTERS, 1) X(fstat64, POINTERS, 1) X(fstatat, POINTERS, 2) X(fstatat64, POINTERS, 2) \
    X(statx, POINTERS, 4) X(readlink, POINTERS, 1) X(getcwd, POINTERS, 0) X(pipe, POINTERS, 0) X(pipe2, POINTERS, 0) \
    X(poll, POINTERS, 0) X(ppoll, POINTERS, 0) X(select, POINTERS, 4) X(epoll_wait, POINTERS, 1) \
    X(ioctl, POINTERS, 2) X(getrusage, POINTERS, 1) X(times, POINTERS, 0) X(waitpid, POINTERS, 1) \
    X(mincore, POINTERS, 2) X(msgsnd, POINTERS, 1) X(msgrcv, POINTERS, 1) X(syscall, ANY_CALL, 6) \
    X(mprotect, TAKEN, 0) X(pkey_mprotect, TAKEN, 0) \
    X(setvbuf, KEPT, 1) X(setbuf, KEPT, 1) X(setbuffer, KEPT, 1) X(pthread_attr_setstack, KEPT, 1) \
    X(sigaltstack, KEPT_STACK, 0) \
    X(aio_read, UNSEEN, 0) X(aio_read64, UNSEEN, 0) X(aio_write, UNSEEN, 0) X(aio_write64, UNSEEN, 0) \
    X(lio_listio, UNSEEN, 0) X(lio_listio64, UNSEEN, 0) X(sendmmsg, UNSEEN, 0) X(recvmmsg, UNSEEN, 0) \
    X(process_vm_readv, UNSEEN, 0) X(process_vm_writev, UNSEEN, 0) X(swapcontext, UNSEEN, 0) X(setcontext, UNSEEN, 0) \
    X(mlockall, UNSEEN, 0)
/* clang-format on */

enum { NR_WORDS = 7, MOST_HELD = 16, MOST_VECTORS = 1024 };

typedef Word SystemCall(Word, Word, Word, Word, Word, Word, Word);

typedef struct {
    const char *name;
    BufferUse use;
    int index;
    void *_Atomic next;
} Call;

typedef struct {
    Block *blocks[MOST_HELD];
    size_t count;
} Held;

enum {
#define X(name, use, index) CALL_##name,
    CALLS(X)
#undef X
        NR_CALLS
};

static Call calls[NR_CALLS] = {
#define X(name, use, index) {#name, use, index, NULL},
    CALLS(X)
#undef X
};

/* A signal handler may call any of them, and must not ask the loader. */
void system_calls_start(void)
{
    for (Call *call = calls; call < calls + NR_CALLS; call++) {
        call->next = timed_function(call->name);
        next_function(&call->next, call->name);
    }
    dlerror();
}

int real_mprotect(void *start, size_t size, int protection)
{
    return ((int (*)(void *, size_t, int))next_function(&calls[CALL_mprotect].next, "mprotect"))(start, size,
                                                                                                 protection);
}

static void hold(Held *held, const void *start, size_t size)
{
    blocks_hold(start, size, held->blocks, &held->count, MOST_HELD);
}

static void hold_vectors(Held *held, const struct iovec *vectors, size_t count)
{
    if (!vectors || count > MOST_VECTORS)
        return;
    hold(held, vectors, count * sizeof *vectors);
    for (size_t i = 0; i < count; i++)
        hold(held, vectors[i].iov_base, vectors[i].iov_len);
}

static void hold_for_any_call(Held *held, const Word *words)
{
    const long number = (long)words[0];
    if (number == SYS_io_uring_setup || number == SYS_io_setup)
        stop_protecting(number == SYS_io_setup ? "io_setup" : "io_uring");
    if (number == SYS_readv || number == SYS_writev || number == SYS_preadv || number == SYS_pwritev)
        hold_vectors(held, (const struct iovec *)words[2], (unsigned)(uintptr_t)words[3]);
    /* The probe makes these two itself, about pages that must stay closed. */
    for (size_t i = 1; i < NR_WORDS && number != SYS_mincore && number != SYS_move_pages; i++)
        hold(held, words[i], SIZE_MAX);
}

/* 0 unless the call has one buffer of a known size. */
static size_t size_of_buffer(BufferUse use, const Word *buffer)
{
    if (use == ITEMS || use == CHECKED)
        return (size_t)buffer[2] * (size_t)buffer[use == ITEMS ? 1 : 3];
    return use == BUFFER ? (size_t)buffer[1] : 0;
}

/* glibc copies what is less than the stream's buffer, and a copy may fault like any other code. */
static bool is_buffered(size_t size, const FILE *stream)
{
    enum { SMALLEST_BUFFER = 128 };
    const size_t room = stream ? (size_t)(stream->_IO_buf_end - stream->_IO_buf_base) : 0;
    return room >= SMALLEST_BUFFER && size < room;
}

static void prepare(const Call *call, const Word *words, Held *held)
{
    const Word *argument = &words[call->index];
    switch (call->use) {
    case VECTORS:
        hold_vectors(held, (const struct iovec *)*argument, (unsigned)(uintptr_t)argument[1]);
        break;
    case MESSAGE:
        if (*argument)
            hold_vectors(held, ((const struct msghdr *)*argument)->msg_iov,
                         ((const struct msghdr *)*argument)->msg_iovlen);
        break;
    case POINTERS:
        for (const Word *word = words; word <= argument; word++)
            hold(held, *word, SIZE_MAX);
        break;
    case ANY_CALL:
        hold_for_any_call(held, words);
        break;
    case TAKEN:
    case KEPT:
        blocks_forget(*argument, call->use == TAKEN ? (size_t)argument[1] : 1);
        break;
    case KEPT_STACK:
        if (*argument)
            blocks_forget(((const stack_t *)*argument)->ss_sp, 1);
        break;
    case UNSEEN:
        stop_protecting(call->name);
        break;
    default:
        if (call->use == BUFFER ||
            !is_buffered(size_of_buffer(call->use, argument), (FILE *)argument[call->use == ITEMS ? 3 : 4]))
            hold(held, *argument, size_of_buffer(call->use, argument));
    }
}

static Word make_call(Call *call, const Word *words, const void *caller)
{
    Held held;
    held.count = 0;
    int saved = errno;
    if (memory_method == MEMORY_SAMPLED)
        prepare(call, words, &held);
    SystemCall *next = (SystemCall *)next_function(&call->next, call->name);
    errno = saved;
    Word result = next(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
    saved = errno;
    for (size_t i = 0; i < held.count; i++)
        block_release(held.blocks[i], caller);
    if (memory_method == MEMORY_EXACT && size_of_buffer(call->use, &words[call->index]))
        exact_note_filled(words[call->index], size_of_buffer(call->use, &words[call->index]), caller);
    errno = saved;
    return result;
}

#define X(name, use, index)                                                                 \
    EXPORTED SystemCall wrap_##name __asm__(#name);                                         \
    Word wrap_##name(Word a, Word b, Word c, Word d, Word e, Word f, Word g)                \
    {                                                                                       \
        return make_call(&calls[CALL_##name], (const Word[]){a, b, c, d, e, f, g}, CALLER); \
    }
CALLS(X)
#undef X
