/* The C library's own calls for sockets may cancel the thread, and its memcpy is a sanitizer's. So these are raw. */
#include "collector/probe/observers/samples/channel.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "collector/probe/host/process.h"

enum { FEWEST_CHANNELS = 8, ROOM_FOR_MOMENTS = 64 * sizeof(StackNote) };

static LIST_HEAD(, ChannelEnd) open_ends;
static _Atomic long nr_open;
static SpinLock listing;
static uintptr_t first_stack_top;

static void close_file(int file)
{
    if (file >= 0)
        syscall(SYS_close, file);
}

/* Once the launcher has gone, another user might listen under its name. */
static int connect_to_launcher(void)
{
    const char *name = process_settings()->stack_socket;
    struct sockaddr_un address = {AF_UNIX, ""};
    const size_t length = strnlen(name, sizeof process_settings()->stack_socket);
    memcpy(address.sun_path + 1, name, length);
    const int file = (int)syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (file >= 0 && syscall(SYS_connect, file, &address, offsetof(struct sockaddr_un, sun_path) + 1 + length) == 0 &&
        getsockopt(file, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid())
        return file;
    close_file(file);
    return -1;
}

static bool pass_files(int socket, const int *files, size_t count)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof *files)] = "";
    struct iovec byte = {"", 1};
    const struct msghdr message = {
        .msg_iov = &byte, .msg_iovlen = 1, .msg_control = control, .msg_controllen = CMSG_SPACE(count * sizeof *files)};
    struct cmsghdr *header = (struct cmsghdr *)control;
    *header = (struct cmsghdr){CMSG_LEN(count * sizeof *files), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), files, count * sizeof *files);
    return syscall(SYS_sendmsg, socket, &message, MSG_NOSIGNAL) == 1;
}

/* Past the limit on file sizes, the kernel would send a signal. */
static int create_shared(ChannelEnd *end)
{
    struct rlimit limit = {0};
    const bool may_grow = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= sizeof *end->shared;
    const int file = may_grow ? memfd_create("aslcheck", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
    StackChannel *shared =
        file >= 0 && ftruncate(file, sizeof *shared) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0
            ? raw_mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
            : MAP_FAILED;
    if (shared == MAP_FAILED)
        return file;
    raw_madvise(shared, sizeof *shared, MADV_DONTFORK);
    shared->process_start = process_first_reading().at;
    shared->pid = end->pid = getpid();
    shared->thread_id = own_thread_id();
    shared->period = (int64_t)STACK_PERIOD_FACTOR * SAMPLE_PERIOD;
    end->shared = shared;
    return file;
}

static int open_event(ChannelEnd *end)
{
    const int file = perf_event_open_own((struct perf_event_attr){
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)end->shared->period,
        .sample_type = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = PERF_REGISTERS,
        .sample_stack_user = SAMPLED_STACK_SIZE,
        .watermark = true,
        .wakeup_watermark = STACK_RING_SIZE, /* nobody waits to be woken */
    });
    end->ring = perf_ring_map(file, STACK_RING_SIZE);
    return file;
}

static void unmap(ChannelEnd *end)
{
    StackChannel *shared = end->shared;
    end->shared = NULL;
    if (shared)
        raw_munmap(shared, sizeof *shared);
    perf_ring_close(end->ring);
    end->ring = NULL;
    nr_open--;
}

/* Any user may lock memory enough for a thread on each CPU. Further ones get at most half of the process's own limit.
 */
static long most_channels(void)
{
    enum { MOST_FURTHER = 128, LOCKED_FOR_A_THREAD = 400 * 1024 };
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return sysconf(_SC_NPROCESSORS_CONF) + least((int64_t)(limit.rlim_cur / 2 / LOCKED_FOR_A_THREAD), MOST_FURTHER);
}

bool channel_open(ChannelEnd *end, bool with_perf)
{
    const bool has_room = ++nr_open <= FEWEST_CHANNELS || nr_open <= most_channels();
    const int socket = has_room && ELF_MACHINE != 0 ? connect_to_launcher() : -1;
    int files[] = {socket >= 0 ? create_shared(end) : -1, -1};
    if (end->shared && with_perf)
        files[1] = open_event(end);
    const bool is_open = end->shared && (end->ring || !with_perf) && pass_files(socket, files, 1 + with_perf);
    close_file(files[0]);
    close_file(files[1]);
    close_file(socket);
    if (!is_open) {
        unmap(end);
        return false;
    }
    spin_lock(&listing);
    first_stack_top = getauxval(AT_RANDOM);
    LIST_INSERT_HEAD(&open_ends, end, links);
    spin_unlock(&listing);
    return true;
}

void channel_close(ChannelEnd *end)
{
    if (!end->shared)
        return;
    spin_lock(&listing);
    LIST_REMOVE(end, links);
    spin_unlock(&listing);
    if (end->pid == getpid())
        end->shared->has_ended = true;
    unmap(end);
}

/* The first thread's stack ends below the kernel's random bytes, and any other's below the thread's own record. */
static size_t stack_in_use(uintptr_t bottom, size_t most_bytes)
{
    const uintptr_t tops[] = {first_stack_top, (uintptr_t)pthread_self()};
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++)
        most_bytes = tops[i] - bottom < most_bytes ? tops[i] - bottom : most_bytes;
    return most_bytes;
}

static size_t note_size(size_t stack_size)
{
    return (2 * sizeof(StackNote) + stack_size - 1) / sizeof(StackNote) * sizeof(StackNote);
}

/* The kernel copies the stack, and so stops without a fault where a coroutine's ends. */
size_t channel_send(const ChannelEnd *end, StackNote note, size_t most_bytes)
{
    if (end->pid != getpid())
        return 0;
    StackChannel *shared = end->shared;
    const size_t wanted = note.registers.sp ? stack_in_use(note.registers.sp, most_bytes) : 0;
    uint64_t head = atomic_load_explicit(&shared->head, memory_order_relaxed);
    const size_t up_to_end = CHANNEL_RING_SIZE - head % CHANNEL_RING_SIZE,
                 padding = note_size(wanted) > up_to_end ? up_to_end : 0;
    if (head - shared->tail + padding + note_size(wanted) + (wanted ? ROOM_FOR_MOMENTS : 0) > CHANNEL_RING_SIZE)
        return 0;
    if (padding)
        *(StackNote *)&shared->ring[head % CHANNEL_RING_SIZE] = (StackNote){.size = (uint32_t)padding};
    head += padding;
    StackNote *place = (StackNote *)&shared->ring[head % CHANNEL_RING_SIZE];
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a register
    const struct iovec copy = {place + 1, wanted}, stack = {(void *)note.registers.sp, wanted};
    note.stack_size =
        wanted ? (uint64_t)most(0, syscall(SYS_process_vm_readv, shared->thread_id, &copy, 1, &stack, 1, 0)) : 0;
    note.size = (uint32_t)note_size(note.stack_size);
    *place = note;
    atomic_store_explicit(&shared->head, head + note.size, memory_order_release);
    return note.size;
}

/* The child has neither rings nor channels. */
void channels_after_fork(void)
{
    LIST_INIT(&open_ends);
    nr_open = 0;
    spin_reset(&listing);
}

void channels_count_unload(void)
{
    const ChannelEnd *end = NULL;
    spin_lock(&listing);
    LIST_FOREACH (end, &open_ends, links)
        if (end->pid == getpid())
            end->shared->nr_unloads++;
    spin_unlock(&listing);
}
