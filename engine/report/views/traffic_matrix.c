#include "engine/report/views/traffic_matrix.h"

static double rank_of(const Store *store, Value pair, AttributeId side)
{
    const double rank = number_or(get(store, pair, side), -1);
    return rank < INT32_MAX ? rank : -1;
}

TrafficMatrix traffic_matrix(Arena *arena, const Store *store, Value experiment, size_t largest_size)
{
    const Value pairs = get(store, experiment, ATTR_mpi_traffic);
    double nr_ranks = set_count(pairs) ? (double)set_count(get(store, experiment, ATTR_ranks)) : 0;
    for (size_t i = 0; i < set_count(pairs); i++)
        nr_ranks = fmax(nr_ranks, 1 + fmax(rank_of(store, set_item(pairs, i), ATTR_sender),
                                           rank_of(store, set_item(pairs, i), ATTR_receiver)));
    TrafficMatrix matrix = {.nr_ranks = (size_t)nr_ranks,
                            .ranks_in_cell = (size_t)fmax(1, ceil(nr_ranks / (double)largest_size))};
    matrix.size = (matrix.nr_ranks + matrix.ranks_in_cell - 1) / matrix.ranks_in_cell;
    matrix.bytes = arena_allocate(arena, matrix.size * matrix.size * sizeof(double));
    matrix.nr_messages = arena_allocate(arena, matrix.size * matrix.size * sizeof(double));
    for (size_t i = 0; i < set_count(pairs); i++) {
        const Value pair = set_item(pairs, i);
        const double sender = rank_of(store, pair, ATTR_sender), receiver = rank_of(store, pair, ATTR_receiver);
        if (sender < 0 || receiver < 0)
            continue;
        const size_t cell =
            (size_t)sender / matrix.ranks_in_cell * matrix.size + (size_t)receiver / matrix.ranks_in_cell;
        matrix.bytes[cell] += number_or(get(store, pair, ATTR_nr_bytes), 0);
        matrix.nr_messages[cell] += number_or(get(store, pair, ATTR_nr_messages), 0);
    }
    return matrix;
}
