/* Another OMPT tool. It checks that its own words in regions and tasks come back unchanged, and prints its counts. */
#include <omp-tools.h>
#include <stdatomic.h>
#include <stdio.h>

enum { MARK = 1000000 };
static atomic_int regions, tasks, threads, mistakes;

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *region, unsigned size,
                              int flags, const void *caller)
{
    (void)task, (void)frame, (void)size, (void)flags, (void)caller;
    region->value = MARK + (uint64_t)++regions;
}

static void on_parallel_end(ompt_data_t *region, ompt_data_t *task, int flags, const void *caller)
{
    (void)task, (void)flags, (void)caller;
    mistakes += region->value != MARK + (uint64_t)regions;
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags, int waits,
                           const void *caller)
{
    (void)parent, (void)frame, (void)flags, (void)waits, (void)caller;
    task->value = MARK;
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    (void)next;
    const int has_ended = status == ompt_task_complete || status == ompt_task_detach; /* whichever a race makes it */
    tasks += has_ended;
    mistakes += has_ended && prior->value != MARK;
}

static void on_thread_begin(ompt_thread_t kind, ompt_data_t *thread)
{
    (void)kind, (void)thread;
    threads++;
}

static int initialise(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    (void)device, (void)data;
    const ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
    set(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set(ompt_callback_task_create, (ompt_callback_t)on_task_create);
    set(ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule);
    set(ompt_callback_thread_begin, (ompt_callback_t)on_thread_begin);
    return 1;
}

static void finalise(ompt_data_t *data)
{
    (void)data;
    printf("tool: %d regions, %d tasks, %d threads, %d mistakes\n", regions, tasks, threads, mistakes);
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    return &tool;
}
