#include "collector/probe/core/sites.h"

#include "collector/probe/core/frames.h"

static Site site_in(Thread *thread, Module *module, const void *address)
{
    if (!module)
        return (uintptr_t)address & (SITE_IS_ENTRY - 1);
    module_publish(module, thread->process);
    return site_within(module, address);
}

Site search_site(Thread *thread, const void *address)
{
    return site_in(thread, module_at(address), address);
}

Site search_site_of_call(Thread *thread, const void *return_address)
{
    Module *module = module_at(return_address);
    if (return_address && !is_probe_or_runtime(module))
        return site_in(thread, module, return_address);
    if (!thread->strand)
        return 0;
    const Frame *task = frame_find(thread, FRAME_TASK);
    return task ? task->row->key.site : thread->strand->group->site;
}
