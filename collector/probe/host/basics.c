#include "collector/probe/host/basics.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *raw_mmap(void *place, size_t size, int protection, int flags, int file, off_t offset)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives a number
    return (void *)syscall(SYS_mmap, place, size, (long)protection, (long)flags, (long)file, offset);
}

void *raw_mremap(void *block, size_t size, size_t new_size, int flags)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives a number
    return (void *)syscall(SYS_mremap, block, size, new_size, (long)flags, NULL);
}

int raw_munmap(void *block, size_t size)
{
    return (int)syscall(SYS_munmap, block, size);
}

int raw_madvise(void *block, size_t size, int advice)
{
    return (int)syscall(SYS_madvise, block, size, (long)advice);
}

void *allocate_private(size_t size)
{
    const int saved = errno;
    void *block = raw_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return block == MAP_FAILED ? NULL : block;
}

/* The kernel reads the mask before it refuses the call, and so tells without a fault where the stack ends. */
bool has_stack_room(size_t size)
{
    enum { SMALLEST_GUARD = 4096, NO_SUCH_ACTION = -1 };
    const int saved = errno;
    const uintptr_t top = (uintptr_t)__builtin_frame_address(0);
    size_t room = 0;
    while (room < size &&
           (syscall(SYS_rt_sigprocmask, NO_SUCH_ACTION, top - room, NULL, sizeof(uint64_t)) == 0 || errno != EFAULT))
        room += SMALLEST_GUARD;
    errno = saved;
    return room >= size;
}

/* glibc has gettid only from 2.30 on. */
int own_thread_id(void)
{
    return (int)syscall(SYS_gettid);
}

void spin_lock(SpinLock *lock)
{
    /* One of these that comes while it is blocked ends the process. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, own;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &own);
    while (atomic_exchange(&lock->is_taken, true))
        syscall(SYS_sched_yield); /* past the probe's own wrapper */
    lock->mask = own;
}

void spin_unlock(SpinLock *lock)
{
    const sigset_t own = lock->mask;
    lock->is_taken = false;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
}

uint64_t hash_of_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
    return mix(hash, 0);
}
