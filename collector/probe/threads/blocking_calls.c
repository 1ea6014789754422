/* The wrappers of the calls in which a thread waits for another, or sleeps. Each makes the program's very call. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "collector/probe/host/next.h"
#include "collector/probe/threads/waits.h"

typedef Word BlockingCall(Word, Word, Word, Word, Word, Word);

/* X(function, kind, whether it may wait, the mutex that it lets go of) */
/* clang-format off */
#define CALLS(X) \
    X(pthread_cond_wait, WAIT_QUEUE, true, b) X(pthread_cond_timedwait, WAIT_QUEUE, true, b) \
    X(pthread_cond_clockwait, WAIT_QUEUE, true, b) X(cnd_wait, WAIT_QUEUE, true, 0) X(cnd_timedwait, WAIT_QUEUE, true, 0) \
    X(sem_wait, WAIT_QUEUE, is_empty(a), 0) X(sem_timedwait, WAIT_QUEUE, is_empty(a), 0) \
    X(sem_clockwait, WAIT_QUEUE, is_empty(a), 0) X(pthread_barrier_wait, WAIT_BARRIER, true, 0) \
    X(pthread_join, WAIT_JOIN, true, 0) X(pthread_timedjoin_np, WAIT_JOIN, true, 0) \
    X(pthread_clockjoin_np, WAIT_JOIN, true, 0) X(thrd_join, WAIT_JOIN, true, 0) \
    X(sleep, WAIT_OUTSIDE, true, 0) X(usleep, WAIT_OUTSIDE, true, 0) X(nanosleep, WAIT_OUTSIDE, true, 0) \
    X(clock_nanosleep, WAIT_OUTSIDE, true, 0) X(thrd_sleep, WAIT_OUTSIDE, true, 0) X(sched_yield, WAIT_OUTSIDE, true, 0) \
    X(pause, WAIT_OUTSIDE, true, 0) X(sigsuspend, WAIT_OUTSIDE, true, 0) X(sigwait, WAIT_OUTSIDE, true, 0) \
    X(sigwaitinfo, WAIT_OUTSIDE, true, 0) X(sigtimedwait, WAIT_OUTSIDE, true, 0) \
    X(poll, WAIT_OUTSIDE, as_int(c) != 0, 0) X(__poll_chk, WAIT_OUTSIDE, as_int(c) != 0, 0) X(ppoll, WAIT_OUTSIDE, true, 0) \
    X(select, WAIT_OUTSIDE, true, 0) X(pselect, WAIT_OUTSIDE, true, 0) X(epoll_wait, WAIT_OUTSIDE, as_int(d) != 0, 0) \
    X(epoll_pwait, WAIT_OUTSIDE, as_int(d) != 0, 0) X(accept, WAIT_OUTSIDE, true, 0) X(accept4, WAIT_OUTSIDE, true, 0) \
    X(recv, WAIT_OUTSIDE, true, 0) X(__recv_chk, WAIT_OUTSIDE, true, 0) X(recvfrom, WAIT_OUTSIDE, true, 0) \
    X(recvmsg, WAIT_OUTSIDE, true, 0) X(wait, WAIT_OUTSIDE, true, 0) X(waitpid, WAIT_OUTSIDE, !(as_int(c) & WNOHANG), 0) \
    X(wait4, WAIT_OUTSIDE, !(as_int(c) & WNOHANG), 0) X(waitid, WAIT_OUTSIDE, !(as_int(d) & WNOHANG), 0)
/* clang-format on */

static inline int as_int(Word word)
{
    return (int)(intptr_t)word;
}

/* With --predict, it may be empty on the modelled machine although it is not here. */
static bool is_empty(Word semaphore)
{
    int value = 0;
    return modelled_clock || sem_getvalue((sem_t *)semaphore, &value) != 0 || value <= 0;
}

/* The conditions have two versions on x86-64, and an older loader gives the one from before 2003. */
static void *look_up_call(void *_Atomic *known, const char *name)
{
    void *function = look_up_next(known, name);
    if (function && strncmp(name, "pthread_cond_", strlen("pthread_cond_")) == 0) {
        const int saved = errno;
        void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
        if (newer && function == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5"))
            function = newer;
        dlerror();
        errno = saved;
    }
    *known = function;
    return function;
}

/* A barrier's execution counts once, for the thread that is told apart. */
static Word wait_in(BlockingCall *real, WaitKind kind, bool may_spin, const Word *words, const void *caller)
{
    LibraryWait wait = {kind, .may_spin = may_spin};
    wait_begin(&wait, caller);
    Word result = real(words[0], words[1], words[2], words[3], words[4], words[5]);
    wait_end(&wait, kind == WAIT_BARRIER && !as_int(result) ? WAIT_FAILED : WAIT_ENDED);
    return result;
}

/* The names are weak, since --memory has wrappers of its own for some. */
#define X(name, kind, may_wait, mutex)                                                                           \
    static void *_Atomic next_##name;                                                                            \
    EXPORTED BlockingCall wrap_##name __asm__(#name) __attribute__((weak));                                      \
    Word wrap_##name(Word a, Word b, Word c, Word d, Word e, Word f)                                             \
    {                                                                                                            \
        void *known = atomic_load_explicit(&next_##name, memory_order_relaxed);                                  \
        BlockingCall *real = (BlockingCall *)(known ? known : look_up_call(&next_##name, #name));                \
        if (!real)                                                                                               \
            return not_implemented();                                                                            \
        if (!may_record_wait() || !(may_wait))                                                                   \
            return real(a, b, c, d, e, f);                                                                       \
        if (mutex)                                                                                               \
            wait_release_if_held(mutex);                                                                         \
        return wait_in(real, kind, strcmp(#name, "sched_yield") == 0, (const Word[]){a, b, c, d, e, f}, CALLER); \
    }
CALLS(X)
#undef X

static void *_Atomic next_syscall;

/* A signal handler may call most of them, and must not ask the loader. */
__attribute__((constructor)) static void look_up_calls(void)
{
#define X(name, kind, may_wait, mutex) look_up_call(&next_##name, #name);
    CALLS(X)
#undef X
    next_function(&next_syscall, "syscall");
    dlerror();
}

#ifdef HAS_SYSTEM_CALL

typedef long RawCall(long, long, long, long, long, long, long);

/* For an allocator that makes one while the loader looks the real function up. */
static long call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
    enum { LARGEST_ERROR = 4095 };
    const long result = cpu_system_call(number, a, b, c, d, e, f);
    if (result >= 0 || result < -LARGEST_ERROR)
        return result;
    errno = (int)-result;
    return -1;
}

/* A lock that is built on a futex waits for the value 2, by a convention that Rust and most others follow. */
__attribute__((noinline)) static long wait_on_futex(RawCall *real, const long *words, const void *caller)
{
    enum { CONTENDED = 2 };
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the futex's address
    LibraryWait wait = {(int)words[2] == CONTENDED ? WAIT_LOCK : WAIT_QUEUE, .lock = (const void *)words[0]};
    wait_begin(&wait, caller);
    const long result = real(SYS_futex, words[0], words[1], words[2], words[3], words[4], words[5]);
    wait_end(&wait, WAIT_ENDED);
    return result;
}

/* Rust, TBB and the C++ library's futures and atomic waits skip the C library's threads, and come here. */
EXPORTED RawCall wrap_syscall __asm__("syscall") __attribute__((weak));
long wrap_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    RawCall *found = (RawCall *)next_function(&next_syscall, "syscall"), *real = found ? found : call_kernel;
    const long command = b & FUTEX_CMD_MASK & INT32_MAX;
    if (number == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) && may_record_wait())
        return wait_on_futex(real, (const long[]){a, b, c, d, e, f}, CALLER);
    return real(number, a, b, c, d, e, f);
}

#endif
