#include "engine/accounting/traffic.h"

static int by_pair(const void *a, const void *b)
{
    const Traffic *first = a, *second = b;
    return first->sender != second->sender ? ORDER(first->sender, second->sender)
                                           : ORDER(first->receiver, second->receiver);
}

void store_traffic(Store *store, Value experiment, TrafficList all)
{
    SORT(all, by_pair);
    ValueList pairs = {0};
    for (size_t i = 0; i < all.count;) {
        Traffic sum = all.items[i++];
        for (; i < all.count && by_pair(&all.items[i], &sum) == 0; i++) {
            sum.nr_messages += all.items[i].nr_messages;
            sum.bytes += all.items[i].bytes;
        }
        PUSH(pairs, store_add(store, CLASS_MpiTraffic));
        put(store, LAST(pairs), ATTR_sender, int_value(sum.sender));
        put(store, LAST(pairs), ATTR_receiver, sum.receiver < 0 ? UNDEFINED : int_value(sum.receiver));
        put(store, LAST(pairs), ATTR_nr_messages, count_value(sum.nr_messages));
        put(store, LAST(pairs), ATTR_nr_bytes, count_value(sum.bytes));
    }
    put_set(store, experiment, ATTR_mpi_traffic, pairs);
    RELEASE(pairs);
}
