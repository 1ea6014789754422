/* The program can overwrite the channel, so each note is copied and checked. */
#include "collector/stacks/channel_reader.h"

#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NOTED_TIME_BITS = 50 };

static void *map_file(int file, size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}

static size_t ring_mapping_size(void)
{
    return (size_t)getpagesize() + STACK_RING_SIZE;
}

bool channel_reader_open(ChannelReader *reader, int channel, int event)
{
    struct stat status;
    const bool is_sound = fcntl(channel, F_GET_SEALS) == F_SEAL_SHRINK && fstat(channel, &status) == 0 &&
                          status.st_size == sizeof(StackChannel);
    *reader = (ChannelReader){.channel = is_sound ? map_file(channel, sizeof(StackChannel)) : NULL,
                              .event = event,
                              .ring = event >= 0 ? map_file(event, ring_mapping_size()) : NULL,
                              .period = (int64_t)STACK_PERIOD_FACTOR * SAMPLE_PERIOD};
    close(channel);
    if (reader->channel && (reader->ring || event < 0))
        return true;
    channel_reader_close(reader);
    return false;
}

static void forget(HeldStacks *held)
{
    map_free(&held->by_stack);
    arena_reset(&held->arena);
    *held = (HeldStacks){.arena = held->arena};
}

void channel_reader_close(ChannelReader *reader)
{
    if (reader->channel)
        munmap(reader->channel, sizeof *reader->channel);
    if (reader->ring)
        munmap(reader->ring, ring_mapping_size());
    if (reader->event >= 0)
        close(reader->event);
    HeldStacks *const lists[] = {&reader->since_moment, &reader->of_serial_code};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        forget(lists[i]);
        arena_free(&lists[i]->arena);
    }
}

static OwnStack own_stack(const ChannelReader *reader, StackCopy copy)
{
    static UnwoundStack stack;
    copy.is_near_unload = reader->doubts_code;
    unwind(&reader->process->space, copy, &stack);
    return add_own_stack(&reader->process->table, &stack);
}

static void hold(HeldStacks *held, HeldStack stack)
{
    if (stack.stack.end == END_NOT_THE_PROGRAM)
        return;
    HeldStack *sum = map_obtain(&held->by_stack, key_of(stack.stack.innermost),
                                stack.stack.end * NR_STACK_USES + stack.use, &held->arena, sizeof *sum);
    if (!sum->stack.innermost)
        PUSH_IN(&held->arena, held->all, sum);
    stack.time += sum->time;
    *sum = stack;
}

static void copy_from_ring(const ChannelReader *reader, uint64_t position, void *copy, size_t size)
{
    const char *data = (const char *)reader->ring + getpagesize();
    const size_t offset = position % STACK_RING_SIZE,
                 first = size < STACK_RING_SIZE - offset ? size : STACK_RING_SIZE - offset;
    memcpy(copy, data + offset, first);
    memcpy((char *)copy + first, data, size - first);
}

/* Each sample of the run has the same chance to be kept. */
static void keep_registers(const ChannelReader *reader, const RegisterFile *registers)
{
    StackedProcess *process = reader->process;
    const uint64_t ip = unwinding_registers(registers).ip;
    const CodeMapping *mapping = reader->doubts_code ? NULL : mapping_at(&process->space, ip);
    if (!mapping || mapping->image->owner >= CODE_OF_RUNTIME)
        return;
    const RegisterSample sample = {(Site)mapping->image->number << SITE_MODULE_SHIFT |
                                       (ip + 1 - mapping->bias) % SITE_IS_NAMED,
                                   mapping->bias, clock_now(), (uint64_t)reader->channel->thread_id, *registers};
    process->nr_offered++;
    const uint64_t place = hash_word(0, process->nr_offered) % process->nr_offered;
    if (process->register_samples.count < MOST_REGISTER_SAMPLES)
        PUSH(process->register_samples, sample);
    else if (place < MOST_REGISTER_SAMPLES)
        process->register_samples.items[place] = sample;
}

/* A sample has the registers' form, their values, the room for the stack, that room, and how much of it is filled. */
static void take_sample(ChannelReader *reader, uint64_t position, size_t size)
{
    enum { NR_REGISTERS = __builtin_popcountll(PERF_REGISTERS) };
    static char bytes[SAMPLED_STACK_SIZE];
    uint64_t words[1 + NR_REGISTERS + 1], filled = 0;
    if (size != sizeof words + sizeof bytes + sizeof filled)
        return;
    copy_from_ring(reader, position, words, sizeof words);
    copy_from_ring(reader, position + size - sizeof filled, &filled, sizeof filled);
    filled = filled < sizeof bytes ? filled : sizeof bytes;
    copy_from_ring(reader, position + sizeof words, bytes, filled);
    RegisterFile registers = {{0}};
    memcpy(registers.of, words + 1, NR_REGISTERS * sizeof *words);
    keep_registers(reader, &registers);
    const OwnStack stack = own_stack(reader, (StackCopy){unwinding_registers(&registers), true, bytes, .size = filled});
    hold(&reader->since_moment, (HeldStack){stack, STACK_WORK, reader->period});
}

static void take_samples_up_to(ChannelReader *reader, uint64_t end)
{
    if (!reader->ring)
        return;
    const uint64_t head = __atomic_load_n(&reader->ring->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = reader->ring->data_tail;
    for (struct perf_event_header header; tail < end && tail < head && head - tail <= STACK_RING_SIZE;
         tail += header.size) {
        copy_from_ring(reader, tail, &header, sizeof header);
        if (header.size < sizeof header)
            return;
        if (header.type == PERF_RECORD_SAMPLE)
            take_sample(reader, tail + sizeof header, header.size - sizeof header);
        uint32_t nr_lost = 0;
        if (header.type == PERF_RECORD_LOST) /* it follows the event's id */
            copy_from_ring(reader, tail + sizeof header + sizeof(uint64_t), &nr_lost, sizeof nr_lost);
        reader->process->lost_time += nr_lost * reader->period;
    }
    __atomic_store_n(&reader->ring->data_tail, tail, __ATOMIC_RELEASE);
}

/* The innermost construct of the note's thread: its task, or its team. */
static StackLink *construct_of(const ChannelReader *reader, const StackNote *note, size_t depth)
{
    CallTable *table = &reader->process->table;
    return note->task_path ? call_below(table, reader->teams[depth], CALL_CONSTRUCT, note->task_path)
                           : reader->teams[depth];
}

static StackLink *place(const ChannelReader *reader, const StackNote *note, size_t depth, OwnStack own)
{
    CallTable *table = &reader->process->table;
    return depth && reader->teams[depth]
               ? place_below(table, construct_of(reader, note, depth), reader->forks[depth], own)
               : place_alone(table, own);
}

static void release(ChannelReader *reader, HeldStacks *held, const StackNote *note)
{
    EACH (entry, held->all) {
        const HeldStack *stack = *entry;
        if (note->path == PATH_OF_OPEN_SERIAL_CODE && held != &reader->of_serial_code)
            hold(&reader->of_serial_code, *stack);
        else if (note->path)
            add_call_time(&reader->process->table, (CallTime){place(reader, note, note->depth, stack->stack),
                                                              stack->use, note->path, stack->time});
    }
    forget(held);
}

static void take_note(ChannelReader *reader, const StackNote *note, const char *bytes)
{
    CallTable *table = &reader->process->table;
    const StackCopy copy = {note->registers, note->kind == NOTE_SAMPLE, bytes, .size = note->stack_size};
    const size_t depth = note->depth;
    if (note->kind == NOTE_SAMPLE || note->kind == NOTE_IO || note->kind == NOTE_ALLOCATION) {
        const StackUse use = note->kind == NOTE_SAMPLE ? STACK_WORK
                             : note->kind == NOTE_IO   ? STACK_IO
                                                       : STACK_ALLOCATION;
        hold(&reader->since_moment, (HeldStack){own_stack(reader, copy), use, note->time});
    } else if (note->kind == NOTE_REGISTERS && note->stack_size == sizeof(RegisterFile)) {
        RegisterFile registers;
        memcpy(&registers, bytes, sizeof registers);
        keep_registers(reader, &registers);
    } else if (note->kind == NOTE_FORK && depth) {
        reader->forks[depth] = place(reader, note, depth - 1, own_stack(reader, copy));
        reader->teams[depth] = call_below(table, reader->forks[depth], CALL_CONSTRUCT, note->path);
    } else if (note->kind == NOTE_MOMENT) {
        take_samples_up_to(reader, note->ring_head);
        release(reader, &reader->since_moment, note);
    } else if (note->kind == NOTE_SERIAL) {
        release(reader, &reader->of_serial_code, note);
    } else if (note->kind == NOTE_LOSS && (note->registers.ip || reader->teams[depth])) {
        StackLink *call =
            note->registers.ip ? place(reader, note, depth, own_stack(reader, copy)) : reader->teams[depth];
        add_call_time(table, (CallTime){call, STACK_LOSS, note->path, note->time});
    }
}

static void take_notes_up_to(ChannelReader *reader, uint64_t head)
{
    StackChannel *channel = reader->channel;
    uint64_t tail = channel->tail;
    for (StackNote note; tail < head && head - tail <= CHANNEL_RING_SIZE && tail % sizeof note == 0;
         tail += note.size) {
        const size_t offset = tail % CHANNEL_RING_SIZE;
        memcpy(&note, channel->ring + offset, sizeof note);
        if (note.size < sizeof note || note.size > CHANNEL_RING_SIZE - offset ||
            note.stack_size > note.size - sizeof note)
            break;
        if (note.depth <= MOST_FORK_DEPTH && (uint64_t)note.time >> LONGEST_NOTED_TIME_BITS == 0)
            take_note(reader, &note, channel->ring + offset + sizeof note);
    }
    channel->tail = head;
}

/* The samples after the last note are the next moment's, since a thread writes its notes before it runs on. */
bool channel_reader_drain(ChannelReader *reader)
{
    const uint64_t ring_head = reader->ring ? __atomic_load_n(&reader->ring->data_head, __ATOMIC_ACQUIRE) : 0,
                   head = reader->channel->head, size_of_notes = head - reader->channel->tail;
    const uint32_t nr_unloads = reader->channel->nr_unloads;
    reader->doubts_code = nr_unloads != reader->nr_unloads;
    reader->nr_unloads = nr_unloads;
    if (reader->doubts_code)
        address_space_read(&reader->process->space);
    take_notes_up_to(reader, head);
    take_samples_up_to(reader, ring_head);
    const int64_t period = reader->channel->period;
    if (reader->ring && period != reader->period && period >= SAMPLE_PERIOD && period >> LONGEST_NOTED_TIME_BITS == 0 &&
        ioctl(reader->event, PERF_EVENT_IOC_PERIOD, &period) == 0)
        reader->period = period;
    return size_of_notes < CHANNEL_RING_SIZE / 8 && !reader->doubts_code;
}
