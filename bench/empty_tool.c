/* An OMPT tool that asks for the events of parallel loops and tasks, and does nothing: the floor for any tool on that
 * runtime. */
#include <omp-tools.h>

static void ignore(void)
{
}

static int initialise(ompt_function_lookup_t lookup, int device, ompt_data_t *data)
{
    static const ompt_callbacks_t events[] = {ompt_callback_parallel_begin, ompt_callback_parallel_end,
                                              ompt_callback_implicit_task,  ompt_callback_sync_region_wait,
                                              ompt_callback_work,           ompt_callback_task_create,
                                              ompt_callback_task_schedule};
    (void)device, (void)data;
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        ((ompt_set_callback_t)lookup("ompt_set_callback"))(events[i], ignore);
    return 1;
}

static void finalise(ompt_data_t *data)
{
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {initialise, finalise, {0}};
    (void)version, (void)runtime;
    return &tool;
}
