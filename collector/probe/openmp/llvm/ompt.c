/* The front end for LLVM's and Intel's runtimes. */
#include <errno.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/core/sites.h"
#include "collector/probe/openmp/events.h"
#include "collector/probe/openmp/front_ends.h"
#include "collector/probe/openmp/llvm/kmp.h"
#include "collector/probe/openmp/llvm/ompt_guest.h"

/* OpenMP 5.1 and 5.2 added or retired these, and the header at build time may be older than the runtime. */
enum {
    SYNC_IMPLICIT_BARRIER = 2,
    SYNC_PARALLEL_BARRIER = 9,
    SYNC_TEAMS_BARRIER = 10,
    WORK_STATIC_LOOP = 10,
    WORK_OTHER_LOOP = 13
};
enum { CALLBACK_MASKED = 21 };

/* A task's word is its site and these marks. Sites leave the top bits free. */
#define TASK_IS_LOOP (UINT64_C(1) << 63)
#define TASK_HAS_BEGUN (UINT64_C(1) << 62)
#define TASK_IS_UNTIED (UINT64_C(1) << 61)
#define TASK_IS_FOLLOWED (UINT64_C(1) << 60) /* the rest is the number of a link, which has the true word */

/* A region's word is its team, or one of these. NULL is a region that the GOMP wrappers record. */
static char unrecorded_team;
/* libomp opens a region of its own in each team of a league, whose other threads only wait for the program's. */
static char runtimes_own_team;

/* libomp begins a league of one team in the name of the region around it. */
static PER_THREAD void *opening_league;

static Module *runtime_module;

/* The event's address if that is the program's, else the one that a wrapper has noted for this event. */
static inline const void *take_caller(const void *reported)
{
    const void *noted = noted_caller;
    noted_caller = NULL;
    if (!noted || noted == reported)
        return reported;
    const Module *module = module_at(reported);
    return module && !is_probe_or_runtime(module) ? reported : noted;
}

static inline Site site_of(Thread *thread, const void *return_address)
{
    return site_of_call(thread, take_caller(return_address));
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region, unsigned nr_threads,
                              int flags, const void *caller)
{
    TELL_GUEST(parallel_begin, parallel_begin, task, frame, region, nr_threads, flags, caller);
    HOLD(thread, thread_attach());
    process_flag(thread ? thread->process : NULL, PROCESS_STARTED_OMPT);
    if (!thread || has_forked) {
        set_region_word(region, NULL);
        return;
    }
    if (!caller && !noted_outlined && thread->strand && member_of(thread)->team->kind == ROW_TEAMS) {
        set_region_word(region, &runtimes_own_team);
        return;
    }
    module_publish(runtime_module, thread->process);
    const Site call = site_of(thread, caller), site = noted_outlined ? site_of_entry(thread, noted_outlined) : call;
    noted_outlined = NULL;
    Team *team =
        team_fork(thread, FRONT_OMPT, flags & ompt_parallel_league ? ROW_TEAMS : ROW_PARALLEL, site, call, nr_threads);
    team_note_call(team, noted_fork);
    noted_fork = (Registers){0};
    set_region_word(region, team ? (void *)team : &unrecorded_team);
    if (flags & ompt_parallel_league)
        opening_league = region_word(region);
}

static void on_parallel_end(ompt_data_t *region, ompt_data_t *task, int flags, const void *caller)
{
    void *word = take_region_word(region);
    HOLD(thread, word && word != &runtimes_own_team ? this_thread : NULL);
    if (thread)
        team_join(thread, word == &unrecorded_team ? NULL : word);
    TELL_GUEST(parallel_end, parallel_end, region, task, flags, caller);
}

/* A worker's end is reported only at the next fork, and means nothing by then. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task, unsigned size,
                             unsigned index, int flags)
{
    void *word = endpoint == ompt_scope_begin ? region_word(region) : NULL;
    TELL_GUEST(implicit_task, implicit_task, endpoint, region, task, size, index, flags);
    if (flags & ompt_task_initial && opening_league) {
        word = opening_league;
        opening_league = NULL;
    }
    HOLD(thread, word && word != &runtimes_own_team ? thread_attach() : NULL);
    if (thread)
        team_begin(thread, word == &unrecorded_team ? NULL : word, index, size);
}

static BarrierRole role_of(int kind)
{
    if (kind == ompt_sync_region_barrier_explicit)
        return BARRIER_EXPLICIT;
    return kind == ompt_sync_region_barrier_implementation ? BARRIER_INTERNAL : BARRIER_IMPLICIT;
}

/* A closing barrier needs no site, so none is looked up before a barrier has proved an inner one. */
static void leave_barrier(Thread *thread)
{
    if (thread->strand->index == 0)
        member_of(thread)->barrier_site = site_of_call(thread, member_of(thread)->barrier_caller);
    barrier_leave(thread);
}

static void on_sync_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                         ompt_data_t *task, const void *caller)
{
    TELL_GUEST(sync_region_wait, sync_region, kind, endpoint, region, task, caller);
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (!thread && kind == ompt_sync_region_barrier_explicit && endpoint == ompt_scope_begin)
        check_reported(true);
    if (!thread || kind == ompt_sync_region_reduction)
        return;
    caller = take_caller(caller);
    const bool waits_for_tasks = kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup;
    /* Before 5.1 only the missing region at its end tells the closing barrier from the others. */
    const bool closes = !region || (int)kind == SYNC_PARALLEL_BARRIER || (int)kind == SYNC_TEAMS_BARRIER;
    if (waits_for_tasks && endpoint == ompt_scope_begin)
        task_wait_begin(thread, kind == ompt_sync_region_taskwait ? ROW_TASKWAIT : ROW_TASKGROUP,
                        site_of_call(thread, caller));
    else if (waits_for_tasks)
        task_wait_end(thread, frame_find(thread, FRAME_TASK_WAIT));
    else if (endpoint == ompt_scope_begin && barrier_arrive(thread, role_of(kind), 0))
        member_of(thread)->barrier_caller = caller;
    else if (endpoint != ompt_scope_begin && !closes)
        leave_barrier(thread);
}

static void on_taskloop(Thread *thread, ompt_scope_endpoint_t endpoint, const void *caller)
{
    member_of(thread)->creation.start = 0;
    member_of(thread)->creation.untimed = NULL;
    if (endpoint == ompt_scope_end)
        frame_leave(thread, frame_find(thread, FRAME_CREATION), clock_now());
    else
        task_creation_begin(thread, ROW_TASKLOOP,
                            member_of(thread)->creation.entry ? site_of_entry(thread, member_of(thread)->creation.entry)
                                                              : site_of(thread, caller),
                            0);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                    uint64_t count, const void *caller)
{
    TELL_GUEST(work, work, kind, endpoint, region, task, count, caller);
    HOLD(thread, thread_in_team(FRONT_OMPT));
    const bool is_loop = kind == ompt_work_loop || ((int)kind >= WORK_STATIC_LOOP && (int)kind <= WORK_OTHER_LOOP);
    const bool is_single = kind == ompt_work_single_executor || kind == ompt_work_single_other;
    if (thread && kind == ompt_work_taskloop) {
        on_taskloop(thread, endpoint, caller);
    } else if (thread && endpoint == ompt_scope_end) {
        construct_end(thread);
    } else if (thread && is_loop) {
        observe_around_runtime(noted_caller ? thread : NULL, MOMENT_WAITED);
        static_loop_begin(thread, site_of(thread, caller), count); /* the dispatcher's wrapper corrects the schedule */
    } else if (thread && (is_single || kind == ompt_work_sections)) {
        construct_begin(thread, is_single ? ROW_SINGLE : ROW_SECTIONS, site_of(thread, caller), is_single ? 0 : count,
                        kind == ompt_work_single_executor);
    } else if (!thread && is_loop && endpoint == ompt_scope_begin) {
        orphaned_loop_begin(take_caller(caller));
    } else if (!thread && is_loop) {
        orphaned_loop_end(NULL);
    }
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task, const void *caller)
{
    if (guest_callbacks[CALLBACK_MASKED])
        ((__typeof__(&on_masked))guest_callbacks[CALLBACK_MASKED])(endpoint, region, task, caller);
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (thread && endpoint == ompt_scope_begin)
        construct_begin(thread, ROW_MASTER, site_of(thread, caller), 0, true);
    else if (thread)
        construct_end(thread);
}

static uint64_t word_of_row(const Row *row)
{
    return row->key.site | (row->key.kind == ROW_TASKLOOP ? TASK_IS_LOOP : 0);
}

static uint64_t word_of_new_task(Thread *thread, const void *caller)
{
    const Frame *top = thread->top;
    if (member_of(thread)->creation.untimed)
        return word_of_row(member_of(thread)->creation.untimed->row);
    /* The runtime splits a large taskloop from within its tasks. */
    if (top->kind == FRAME_CREATION ||
        (!member_of(thread)->creation.start && top->kind == FRAME_TASK && top->row->key.kind == ROW_TASKLOOP))
        return word_of_row(top->row);
    /* An undeferred task, which starts at once; or the wrappers are not in use. */
    const Site site = member_of(thread)->creation.start ? site_of_entry(thread, member_of(thread)->creation.entry)
                                                        : site_of(thread, caller);
    frame_leave(thread, task_creation_begin(thread, ROW_TASK, site, member_of(thread)->creation.start), clock_now());
    member_of(thread)->creation.start = 0;
    return site;
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                           int has_dependences, const void *caller)
{
    TELL_GUEST(task_create, task_create, parent, frame, task, flags, has_dependences, caller);
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (!thread || !(flags & ompt_task_explicit)) {
        set_task_word(task, 0);
        return;
    }
    TaskLink *link = member_of(thread)->creation.link;
    member_of(thread)->creation.link = NULL;
    const uint64_t word = word_of_new_task(thread, caller) | (flags & ompt_task_untied ? TASK_IS_UNTIED : 0);
    link = link || !modelled_clock ? link : task_link(thread, false);
    if (link) {
        link->word = word;
        link->is_undeferred |= (flags & ompt_task_undeferred) != 0;
        link->is_final |= (flags & ompt_task_final) != 0;
    }
    set_task_word(task, link ? TASK_IS_FOLLOWED | link_number(link) : word);
}

static void resume_task(Thread *thread, const ompt_data_t *prior, ompt_data_t *next)
{
    const uint64_t given = task_word(next);
    if (!given)
        return;
    TaskLink *link = given & TASK_IS_FOLLOWED ? link_with_number((uint32_t)given) : NULL;
    const uint64_t word = link ? link->word | (given & TASK_HAS_BEGUN) : given;
    member_of(thread)->creation.untimed = NULL;
    Frame *frame = task_begin(thread, word & TASK_IS_LOOP ? ROW_TASKLOOP : ROW_TASK,
                              word & ~(TASK_IS_LOOP | TASK_HAS_BEGUN | TASK_IS_UNTIED));
    if (frame) {
        frame->task = next;
        frame->resumes = prior;
        frame->is_untied = word & TASK_IS_UNTIED;
        frame->is_later_part = word & TASK_HAS_BEGUN;
    }
    if (frame && (link || modelled_clock))
        task_follow(thread, frame, link);
    set_task_word(next, given | TASK_HAS_BEGUN);
}

/* An untied task runs in parts, and the thread that ran its last part is not always told that it has ended. */
static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    TELL_GUEST(task_schedule, task_schedule, prior, status, next);
    HOLD(thread, thread_in_team(FRONT_OMPT));
    if (!thread || !next)
        return;
    const bool switches = status == ompt_task_switch || status == ompt_task_yield;
    while (switches && thread->top->is_untied && thread->top->task != prior)
        task_end(thread, thread->top, false);
    Frame *running = frame_find(thread, FRAME_TASK);
    if (running && running->task == prior && (!switches || running->resumes == next))
        task_end(thread, running, !switches);
    else if (switches)
        resume_task(thread, prior, next);
}

static bool is_lock(ompt_mutex_t kind)
{
    return kind <= ompt_mutex_test_nest_lock;
}

static Thread *thread_at_mutex(void)
{
    return is_in_lock_routine ? NULL : thread_in_team(FRONT_OMPT);
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t id,
                             const void *caller)
{
    TELL_GUEST(mutex_acquire, mutex_acquire, kind, hint, implementation, id, caller);
    HOLD(thread, thread_at_mutex());
    if (thread)
        mutex_ask(thread);
    else if (kind == ompt_mutex_critical)
        check_reported(false);
}

/*
 * The probe does not ask for the event of a release. If a tool does, libomp before 22 reads the state of its first
 * thread at the end of each critical section, and crashes once that thread has ended. So the wrappers tell of releases,
 * and what has passed no wrapper counts as released at once.
 */
static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *caller)
{
    HOLD(thread, thread_at_mutex());
    const void *lock = (const void *)id; // NOLINT(performance-no-int-to-ptr)
    if (thread && is_lock(kind)) {
        lock_acquired(thread, site_of(thread, caller), lock);
        lock_released(thread, lock);
    } else if (thread) {
        mutex_enter(thread,
                    kind == ompt_mutex_critical  ? ROW_CRITICAL
                    : kind == ompt_mutex_ordered ? ROW_ORDERED
                                                 : ROW_ATOMIC,
                    site_of(thread, caller), id);
        if (!will_hear_release)
            mutex_leave(thread);
        will_hear_release = false;
    }
    TELL_GUEST(mutex_acquired, mutex, kind, id, caller);
}

/* Without a guest, these take the events of a parallel loop first: they have less to do. */

static void on_implicit_task_alone(ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                                   unsigned size, unsigned index, int flags)
{
    if (endpoint != ompt_scope_begin)
        return;
    HOLD(thread, region && region->ptr && region->ptr != &unrecorded_team && region->ptr != &runtimes_own_team &&
                         !(flags & ompt_task_initial)
                     ? this_thread
                     : NULL);
    if (thread)
        team_begin(thread, region->ptr, index, size);
    else
        on_implicit_task(endpoint, region, task, size, index, flags);
}

static void on_sync_wait_alone(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region,
                               ompt_data_t *task, const void *caller)
{
    const bool is_implicit = (int)kind == SYNC_IMPLICIT_BARRIER || (int)kind == SYNC_PARALLEL_BARRIER;
    if (is_implicit && endpoint != ompt_scope_begin && !region)
        return;
    HOLD(thread, is_implicit && endpoint == ompt_scope_begin ? thread_in_team(FRONT_OMPT) : NULL);
    if (thread && !is_in_barrier(thread)) {
        member_of(thread)->barrier_caller = take_caller(caller);
        barrier_arrive(thread, BARRIER_IMPLICIT, 0);
    } else {
        OUTSIDE(thread, on_sync_wait(kind, endpoint, region, task, caller));
    }
}

static void on_work_alone(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *region, ompt_data_t *task,
                          uint64_t count, const void *caller)
{
    HOLD(thread, kind == ompt_work_loop || (int)kind == WORK_STATIC_LOOP ? thread_in_team(FRONT_OMPT) : NULL);
    const Site site = thread && endpoint == ompt_scope_begin ? site_at_hand(thread, caller) : 0;
    observe_around_runtime(site && noted_caller ? thread : NULL, MOMENT_WAITED);
    if (site)
        static_loop_begin(thread, site, count);
    else if (thread && endpoint == ompt_scope_end)
        construct_end(thread);
    else
        OUTSIDE(thread, on_work(kind, endpoint, region, task, count, caller));
}

static const ompt_callback_t lone_callbacks[NR_OMPT_EVENTS] = {
    [ompt_callback_implicit_task] = (ompt_callback_t)on_implicit_task_alone,
    [ompt_callback_sync_region_wait] = (ompt_callback_t)on_sync_wait_alone,
    [ompt_callback_work] = (ompt_callback_t)on_work_alone,
};

static const ompt_callback_t callbacks[NR_OMPT_EVENTS] = {
    [ompt_callback_parallel_begin] = (ompt_callback_t)on_parallel_begin,
    [ompt_callback_parallel_end] = (ompt_callback_t)on_parallel_end,
    [ompt_callback_implicit_task] = (ompt_callback_t)on_implicit_task,
    [ompt_callback_sync_region_wait] = (ompt_callback_t)on_sync_wait,
    [ompt_callback_work] = (ompt_callback_t)on_work,
    [CALLBACK_MASKED] = (ompt_callback_t)on_masked,
    [ompt_callback_task_create] = (ompt_callback_t)on_task_create,
    [ompt_callback_task_schedule] = (ompt_callback_t)on_task_schedule,
    [ompt_callback_mutex_acquire] = (ompt_callback_t)on_mutex_acquire,
    [ompt_callback_mutex_acquired] = (ompt_callback_t)on_mutex_acquired,
};

static int initialise(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)data;
    Module *module = module_at((void *)lookup);
    /* A runtime that is linked into the executable shares its module with the program's own code. */
    runtime_module = module && module->name[0] ? module_mark_runtime((void *)lookup) : NULL;
    const ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    for (int event = 0; set_callback && event < NR_OMPT_EVENTS; event++)
        if (callbacks[event])
            set_callback((ompt_callbacks_t)event,
                         lone_callbacks[event] && !guest ? lone_callbacks[event] : callbacks[event]);
    guest_initialise(lookup, device, callbacks);
    return set_callback != NULL;
}

static void finalise(ompt_data_t *data)
{
    (void)data;
    guest_finalise();
}

EXPORTED ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime_version)
{
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    static PER_THREAD bool is_looking; /* the runtime's own stand-in for this function looks for the next one */
    if (is_looking)
        return NULL;
    const int saved = errno;
    is_looking = true;
    guest_find(version, runtime_version);
    is_looking = false;
    errno = saved;
    return &tool;
}
