#include "collector/stacks/stack_collector.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "collector/stacks/channel_reader.h"

enum { MOST_DESCRIPTORS = 800 }; /* within the usual limit; a reader holds one, and so does a connection */

/* A ring holds seven samples, and is emptied after four. Each look holds up a busy team. */
enum {
    SAMPLES_PER_PAUSE = 4,
    SHORT_PAUSE = SAMPLES_PER_PAUSE * STACK_PERIOD_FACTOR * SAMPLE_PERIOD,
    LONG_PAUSE = 10 * SHORT_PAUSE
};

struct StackCollector {
    int socket;
    bool signals_connections;
    Images images;
    size_t nr_calls;
    VECTOR(int) waiting; /* connections whose message has not come yet */
    VECTOR(ChannelReader) readers;
    VECTOR(StackedProcess *) processes;
    Map processes_by_start;
};

/* In a PID namespace that shares its parent's /proc, the mappings there would be another process's. */
static bool has_own_proc(void)
{
    char self[32] = "";
    return readlink("/proc/self", self, sizeof self - 1) > 0 && strtol(self, NULL, 10) == getpid();
}

/* Without an address, the kernel picks an abstract name, which goes with the socket. */
StackCollector *stack_collector_start(ProbeSettings *settings)
{
    struct sockaddr_un address = {AF_UNIX, ""};
    socklen_t size = sizeof address;
    const int file = has_own_proc() ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;
    if (file < 0)
        return NULL;
    if (bind(file, (struct sockaddr *)&address, sizeof address.sun_family) != 0 || listen(file, SOMAXCONN) != 0 ||
        getsockname(file, (struct sockaddr *)&address, &size) != 0 || fcntl(file, F_SETOWN, getpid()) != 0 ||
        fcntl(file, F_SETSIG, SIGCHLD) != 0) {
        close(file);
        return NULL;
    }
    memcpy(settings->stack_socket, address.sun_path + 1, sizeof settings->stack_socket - 1);
    StackCollector *collector = allocate_zeroed(1, sizeof *collector);
    collector->socket = file;
    return collector;
}

static void drop_reader(StackCollector *collector, size_t index)
{
    channel_reader_close(&collector->readers.items[index]);
    collector->readers.items[index] = LAST(collector->readers);
    collector->readers.count--;
}

/* After an exec the process has a new start, and the event of its old image would go on sampling. */
static StackedProcess *process_of(StackCollector *collector, const StackChannel *channel, int pid)
{
    const uint64_t own_pid = (uint64_t)channel->pid, start = (uint64_t)channel->process_start;
    StackedProcess *process = map_get(&collector->processes_by_start, own_pid, start);
    if (process)
        return process;
    EACH (reader, collector->readers)
        if (reader->process->space.pid == pid)
            reader->channel->has_ended = true;
    PUSH(collector->processes, process = allocate_zeroed(1, sizeof *process));
    process->space = (AddressSpace){.images = &collector->images, .pid = pid};
    process->table.nr_all_calls = &collector->nr_calls;
    map_put(&collector->processes_by_start, own_pid, start, process);
    address_space_read(&process->space);
    if (collector->processes.count == 1)
        address_space_open_images(&process->space);
    return process;
}

/* False if the message has not come yet. */
static bool receive_channel(StackCollector *collector, int connection)
{
    int files[] = {-1, -1};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof files)];
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct ucred peer = {0};
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 || peer.uid != geteuid())
        return true;
    if (recvmsg(connection, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) < 0)
        return errno != EAGAIN;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!header || header->cmsg_type != SCM_RIGHTS)
        return true;
    memcpy(files, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
    ChannelReader reader;
    if (!channel_reader_open(&reader, files[0], files[1]))
        return true;
    reader.process = process_of(collector, reader.channel, peer.pid);
    PUSH(collector->readers, reader);
    return true;
}

/* An accept in vain costs the kernel a new socket, for which a busy team would wait. */
static bool has_caller(int socket)
{
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) > 0;
}

static void accept_channels(StackCollector *collector)
{
    for (int connection = 0; collector->readers.count + collector->waiting.count < MOST_DESCRIPTORS &&
                             has_caller(collector->socket) &&
                             (connection = accept4(collector->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        PUSH(collector->waiting, connection);
    size_t nr_left = 0;
    EACH (connection, collector->waiting) {
        if (receive_channel(collector, *connection))
            close(*connection);
        else
            collector->waiting.items[nr_left++] = *connection;
    }
    collector->waiting.count = nr_left;
}

/*
 * A new thread cannot wait through a longer pause. So those begin once the socket has signalled for a round. It also
 * signals the first thread, while the program is still starting and leaves a CPU free to open its images.
 */
static int64_t next_pause(StackCollector *collector, int64_t bearable)
{
    const bool wants_signals = bearable > SHORT_PAUSE || !collector->processes.count;
    if (wants_signals == collector->signals_connections)
        return bearable;
    if (fcntl(collector->socket, F_SETFL, O_NONBLOCK | (wants_signals ? O_ASYNC : 0)) == 0)
        collector->signals_connections = wants_signals;
    return SHORT_PAUSE;
}

int64_t stack_collector_drain(StackCollector *collector)
{
    if (!collector)
        return INT64_MAX;
    accept_channels(collector);
    int64_t bearable = collector->readers.count && !collector->waiting.count ? LONG_PAUSE : SHORT_PAUSE;
    for (size_t i = collector->readers.count; i-- > 0;) {
        ChannelReader *reader = &collector->readers.items[i];
        const bool has_ended =
            reader->channel->has_ended || (kill(reader->process->space.pid, 0) != 0 && errno == ESRCH);
        const bool is_calm = channel_reader_drain(reader);
        bearable = least(bearable, is_calm ? SAMPLES_PER_PAUSE * reader->period : SHORT_PAUSE);
        if (has_ended)
            drop_reader(collector, i);
    }
    return next_pause(collector, bearable);
}

void stack_collector_write(StackCollector *collector, int pid, int64_t start, Text *out)
{
    StackedProcess *process =
        collector ? map_get(&collector->processes_by_start, (uint64_t)pid, (uint64_t)start) : NULL;
    if (!process)
        return;
    const RegisterSampleList samples = process->register_samples;
    write_call_table(&process->table, &collector->images,
                     (StacksHeader){.process_start = start,
                                    .lost_time = process->lost_time,
                                    .nr_register_samples = (uint32_t)samples.count},
                     out);
    if (samples.count)
        text_add_bytes(out, (const char *)samples.items, samples.count * sizeof *samples.items);
}

void stack_collector_free(StackCollector *collector)
{
    if (!collector)
        return;
    while (collector->readers.count)
        drop_reader(collector, 0);
    EACH (connection, collector->waiting)
        close(*connection);
    EACH (process, collector->processes) {
        address_space_free(&(*process)->space);
        call_table_free(&(*process)->table);
        RELEASE((*process)->register_samples);
        free(*process);
    }
    close(collector->socket);
    images_free(&collector->images);
    map_free(&collector->processes_by_start);
    RELEASE(collector->waiting);
    RELEASE(collector->readers);
    RELEASE(collector->processes);
    free(collector);
}
