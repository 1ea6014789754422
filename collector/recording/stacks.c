#include "collector/recording/stacks.h"

#include <string.h>

static const int64_t LONGEST_STACK_TIME = INT64_C(1) << 56;

static const char *read_modules(const char *bytes, uint32_t count, Arena *arena, RecordedStacks *stacks)
{
    PUSH_IN(arena, stacks->modules, NULL);
    for (uint32_t i = 0; i < count; i++, bytes += STACK_MODULE_SIZE) {
        ModuleRecord *module = arena_copy(arena, bytes, STACK_MODULE_SIZE);
        module->path[PATH_SIZE - 1] = '\0';
        module->build_id_size = module->build_id_size <= MOST_BUILD_ID_BYTES ? module->build_id_size : 0;
        PUSH_IN(arena, stacks->modules, module);
    }
    return bytes;
}

static void *take_items(const char **bytes, size_t count, size_t size, Arena *arena)
{
    *bytes += count * size;
    return arena_copy(arena, *bytes - count * size, count * size);
}

bool read_stacks(const char *bytes, size_t size, int64_t process_start, Arena *arena, RecordedStacks *stacks)
{
    StacksHeader header;
    if (size < sizeof header)
        return false;
    memcpy(&header, bytes, sizeof header);
    if (header.zero || header.process_start != process_start || !header.nr_calls ||
        header.nr_register_samples > MOST_REGISTER_SAMPLES ||
        size - sizeof header <
            (uint64_t)header.nr_modules * STACK_MODULE_SIZE + header.nr_calls * sizeof(RecordedCall) +
                header.nr_times * sizeof(RecordedStackTime) + header.nr_register_samples * sizeof(RegisterSample))
        return false;
    RecordedStacks read = {.lost_time = header.lost_time};
    bytes = read_modules(bytes + sizeof header, header.nr_modules, arena, &read);
    read.calls.items = take_items(&bytes, read.calls.count = header.nr_calls, sizeof(RecordedCall), arena);
    read.times.items = take_items(&bytes, read.times.count = header.nr_times, sizeof(RecordedStackTime), arena);
    read.register_samples.items =
        take_items(&bytes, read.register_samples.count = header.nr_register_samples, sizeof(RegisterSample), arena);
    EACH (sample, read.register_samples)
        if ((sample->site >> SITE_MODULE_SHIFT) - 1 >= header.nr_modules || sample->time < 0)
            return false;
    for (uint32_t i = 1; i < header.nr_calls; i++) {
        const RecordedCall *call = &read.calls.items[i];
        if (call->parent >= i || call->kind == CALL_ROOT || call->kind >= NR_CALL_KINDS ||
            (call->kind == CALL_CODE && (call->value >> SITE_MODULE_SHIFT) - 1 >= header.nr_modules))
            return false;
    }
    EACH (time, read.times)
        if (time->call >= header.nr_calls || time->use >= NR_STACK_USES || time->time < 0 ||
            time->time > LONGEST_STACK_TIME)
            return false;
    *stacks = read;
    return true;
}
