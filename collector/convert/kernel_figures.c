/* The kernel's part in the work of each region and thread. */
#include "collector/convert/conversion.h"

static void add_seconds(Store *store, Value use, AttributeId attribute, int64_t nanoseconds)
{
    put(store, use, attribute,
        seconds_value(1e9 * number_or(get(store, use, attribute), 0) + (double)most(nanoseconds, 0)));
}

static void add_use(Store *store, Value sums, const int64_t *values)
{
    if (!is_defined(sums))
        return;
    if (!is_defined(get(store, sums, ATTR_kernel_use)))
        put(store, sums, ATTR_kernel_use, store_add(store, CLASS_KernelUse));
    const Value use = get(store, sums, ATTR_kernel_use);
    add_seconds(store, use, ATTR_seconds, values[KERNEL_TIME]);
    add_seconds(store, use, ATTR_asleep, values[KERNEL_ASLEEP]);
    add_to(store, use, ATTR_nr_page_faults, (double)most(values[KERNEL_FAULTS], 0));
}

void put_kernel_use(Conversion *conversion)
{
    Store *store = conversion->store;
    put(store, conversion->experiment, ATTR_nr_page_faults, int_value(0));
    put(store, conversion->experiment, ATTR_met_denormals,
        bool_value(flags_of_any(conversion->run) & PROCESS_MET_DENORMALS));
    EACH (process, conversion->run->processes) {
        EACH (record, process->figures) {
            const CallPath *path =
                record->figures.subject.kind == FIGURES_KERNEL ? call_path_of(conversion, process, record->path) : NULL;
            if (!path)
                continue;
            add_use(store, sums_of(conversion, path->construct->index), record->figures.values);
            add_use(store, thread_sums_of(conversion, process, path, record->thread), record->figures.values);
            add_to(store, conversion->experiment, ATTR_nr_page_faults,
                   (double)most(record->figures.values[KERNEL_FAULTS], 0));
        }
    }
}
