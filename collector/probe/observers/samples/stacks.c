/*
 * Samples give the stacks of the work. Waiting and I/O take no CPU, so those get a stack when they end: always if they
 * were long, and else by chance in proportion to their length. A member of a team adds the stack at its team's fork,
 * which stays as it is for as long as the team lasts. So a fork itself costs nothing.
 */
#include "collector/probe/observers/samples/stacks.h"

#include <errno.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/observers/samples/channel.h"

/* Draws begin close together, for the sake of short runs. A deep stack spaces them out, so that the ring keeps up. */
enum { FIRST_GAP = 100 * MICROSECOND, LONGEST_GAP = 10 * MILLISECOND, DRAWS_PER_STEP = 6, TIME_PER_BYTE = 100 };

typedef struct {
    ChannelEnd end;
    bool is_lacking;
    volatile bool is_sending;
    bool has_notes, has_serial_code, has_missed_moment; /* the first two: that wait for their row */
    uint64_t ring_head;                                 /* at the last moment */
    uint64_t strand;                                    /* whose forks were sent last, by its number */
    const ForkPoint *fork;
    int64_t gap;
    uint64_t nr_draws;
} StackSender;

static PER_THREAD StackSender own;

void stacks_start(bool with_perf)
{
    if (!process_settings()->stack_socket[0])
        return;
    own.gap = FIRST_GAP;
    own.is_sending = true;
    own.is_lacking = !channel_open(&own.end, with_perf);
    own.is_sending = false;
    time_to_draw = certain_time = own.is_lacking ? 0 : FIRST_GAP;
}

void stacks_stop(void)
{
    own.is_sending = true;
    channel_close(&own.end);
}

void stacks_after_fork(void)
{
    own = (StackSender){0};
    time_to_draw = certain_time = 0;
    channels_after_fork();
}

void stacks_after_unload(void)
{
    channels_count_unload();
}

void stacks_set_period(int64_t period)
{
    if (own.end.shared)
        own.end.shared->period = STACK_PERIOD_FACTOR * period;
}

/* A signal handler's note is left out while another is being written. */
static size_t send(StackNote note, size_t most_bytes)
{
    if (!own.end.shared || own.is_sending)
        return 0;
    own.is_sending = true;
    atomic_signal_fence(memory_order_seq_cst);
    const int saved = errno;
    const size_t size = channel_send(&own.end, note, most_bytes);
    errno = saved;
    atomic_signal_fence(memory_order_seq_cst);
    own.is_sending = false;
    return size;
}

void stacks_add_sample(const RegisterFile *registers, int64_t time)
{
    own.has_notes |= send((StackNote){.kind = NOTE_SAMPLE, .time = time, .registers = unwinding_registers(registers)},
                          SAMPLED_STACK_SIZE) > 0;
    send((StackNote){.kind = NOTE_REGISTERS, .registers.sp = (uintptr_t)registers}, sizeof *registers);
}

/* Gives the fork's depth, or 0 if the chain could not be sent. */
static uint16_t send_fork(const ForkPoint *fork)
{
    const uint16_t above = fork->outer ? send_fork(fork->outer) : 0;
    const StackNote note = {.kind = NOTE_FORK, .depth = above + 1, .path = fork->path, .registers = fork->call};
    return (above || !fork->outer) && send(note, NOTED_STACK_SIZE) ? note.depth : 0;
}

/* False if the launcher does not know the thread's team. */
static bool send_forks(const Thread *thread, StackNote *note)
{
    const ForkPoint *fork = thread->strand ? thread->strand->fork : NULL;
    for (const ForkPoint *outer = fork; outer; outer = outer->outer)
        note->depth++;
    if (fork && (fork != own.fork || own.strand != thread->nr_strands))
        own.fork = send_fork(fork) ? fork : NULL;
    own.strand = thread->nr_strands;
    return !fork || own.fork;
}

static uint64_t path_of_task(Thread *thread)
{
    const Frame *task = thread->strand ? frame_find(thread, FRAME_TASK) : NULL;
    return task ? task->row->key.path : 0;
}

/* An interval's row is not known before its end, so its samples are the parallel region's. */
static uint64_t path_of_work(const Thread *thread)
{
    if (!thread->strand)
        return active_scope(thread) ? active_scope(thread)->row->key.path : PATH_OF_OPEN_SERIAL_CODE;
    return thread->top->row ? thread->top->row->key.path : thread->top->kind == FRAME_BASE ? thread->top->path : 0;
}

void stacks_pass_moment(Thread *thread, Moment moment)
{
    if (own.is_lacking)
        process_flag(thread->process, PROCESS_LACKS_CHANNEL);
    const uint64_t head = own.end.ring ? __atomic_load_n(&own.end.ring->data_head, __ATOMIC_RELAXED) : 0;
    if (own.end.ring)
        news_watch_also((const volatile uint64_t *)&own.end.ring->data_head, head);
    if (head == own.ring_head && !own.has_notes)
        return;
    StackNote note = {.kind = NOTE_MOMENT, .ring_head = own.ring_head = head, .task_path = path_of_task(thread)};
    own.has_notes = false;
    if (moment == MOMENT_WORKED && !own.has_missed_moment && send_forks(thread, &note))
        note.path = path_of_work(thread);
    own.has_serial_code |= note.path == PATH_OF_OPEN_SERIAL_CODE;
    own.has_missed_moment = !send(note, 0);
}

/* Gives the stack of its caller, in the probe. */
__attribute__((noinline)) static size_t send_with_stack(const StackNote *note)
{
    StackNote whole = *note;
    whole.registers = CALLERS_REGISTERS;
    const volatile size_t size = send(whole, NOTED_STACK_SIZE); /* no tail call, which would reuse this frame */
    return size;
}

bool stacks_are_sent(void)
{
    return own.end.shared && !own.is_sending;
}

void stacks_add_allocation(int64_t fresh_bytes)
{
    own.has_notes |= send_with_stack(&(StackNote){.kind = NOTE_ALLOCATION, .time = fresh_bytes}) > 0;
}

static size_t send_charge(Thread *thread, const Charge *charge, int64_t time)
{
    StackNote note = {.kind = charge->kind == CHARGE_IO ? NOTE_IO : NOTE_LOSS, .path = charge->path, .time = time};
    if (charge->kind == CHARGE_IO) {
        own.has_notes = true;
        return send_with_stack(&note);
    }
    note.task_path = path_of_task(thread);
    if (!send_forks(thread, &note))
        return 0;
    return charge->kind == CHARGE_AT_JOIN ? send(note, 0) : send_with_stack(&note);
}

/* The gaps vary, so that the draws do not keep step with the program. */
static void draw(Thread *thread, const Charge *charge)
{
    if (!own.end.shared)
        return;
    const int64_t start = clock_now();
    const bool is_certain = charge->time >= own.gap;
    int64_t time = is_certain ? charge->time : 0;
    for (time_to_draw += time; !is_certain && time_to_draw <= 0; time += own.gap)
        time_to_draw += own.gap / 2 + (int64_t)(mix(++own.nr_draws, 0) % (uint64_t)most(own.gap, 1));
    own.nr_draws += is_certain;
    const size_t size = send_charge(thread, charge, time);
    const int64_t gap = most(least(FIRST_GAP * (int64_t)(1 + own.nr_draws / DRAWS_PER_STEP), LONGEST_GAP),
                             (int64_t)size * TIME_PER_BYTE);
    time_to_draw = scaled(time_to_draw, gap, own.gap) + 1;
    own.gap = gap;
    certain_time = own.gap;
    unbilled_cost += clock_now() - start;
}

void stacks_charge(Thread *thread, const Charge *charge)
{
    if (charge->kind == CHARGE_FOR_PLACE) {
        const int64_t start = clock_now();
        send_charge(thread, &(Charge){CHARGE_HERE, charge->path, 1}, 1);
        unbilled_cost += clock_now() - start;
    } else if (charge->kind != CHARGE_SERIAL_CODE) {
        draw(thread, charge);
    } else if (own.has_serial_code) {
        own.has_serial_code = false;
        send((StackNote){.kind = NOTE_SERIAL, .path = charge->path}, 0);
    }
}
