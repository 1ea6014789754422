#include "engine/experiments/forecast.h"

#include <math.h>

static bool is_modelled(const Store *store, Value experiment)
{
    return is_true(get(store, experiment, ATTR_is_modelled));
}

static ForecastPoint point_of(Arena *arena, const Ranking *ranking)
{
    const Store *store = ranking->store;
    const Value typical = ranking->selection->typical;
    ForecastPoint point = {(int)number_or(get(store, typical, ATTR_nr_threads), 1), is_modelled(store, typical),
                           .seconds = number_or(get(store, typical, ATTR_wall_time), 0)};
    EACH (cause, ranking->causes)
        PUSH_IN(arena, point.causes, *cause);
    if (ranking->causes.count && ranking->causes.items->severity >= ranking->threshold)
        point.limit = *ranking->causes.items;
    for (size_t i = ranking->findings.count; i-- > 0;)
        if (ranking->findings.items[i]->property == point.limit.property)
            point.limit_place = pointed_at(ranking->findings.items[i]);
    return point;
}

static ForecastPoint rank_point(Evaluator *evaluator, Ranking *whole, ValueList repeats, const RankOptions *options)
{
    if (are_repeats(whole->store, repeats.items[0], whole->selection->typical))
        return point_of(&whole->arena, whole);
    const Selection selection = {repeats, of_median_wall_time(whole->store, repeats),
                                 .all_experiments = whole->selection->all_experiments};
    Diagnostics ignored = {0};
    Ranking ranking;
    rank(&ranking, evaluator, &selection, options, &ignored);
    const ForecastPoint point = point_of(&whole->arena, &ranking);
    ranking_free(&ranking);
    diagnostics_free(&ignored);
    return point;
}

static int by_threads(const void *a, const void *b)
{
    const ForecastPoint *first = a, *second = b;
    return first->nr_threads != second->nr_threads ? ORDER(first->nr_threads, second->nr_threads)
                                                   : ORDER(first->is_modelled, second->is_modelled);
}

static int paying_threads(Evaluator *evaluator, const Forecast *forecast)
{
    ForecastPoint best = {1, .speed_up = 1};
    EACH (point, forecast->points) {
        const Value growth[] = {float_value((double)point->nr_threads / best.nr_threads),
                                float_value(point->speed_up / best.speed_up)};
        if (point->is_modelled && point->nr_threads > best.nr_threads &&
            is_true(call_function(evaluator, evaluator->store->spec->prelude, "_pays", growth)))
            best = *point;
    }
    return best.nr_threads;
}

Forecast find_forecast(Evaluator *evaluator, Ranking *ranking, const RankOptions *options)
{
    const Store *store = ranking->store;
    const Value related = get(store, ranking->selection->typical, ATTR_related_runs);
    Forecast forecast = {0};
    /* Threads that share a CPU only add to the work, so the least stands for one thread's. */
    double alone = INFINITY;
    for (size_t i = 0; i < set_count(related); i++)
        if (is_modelled(store, set_item(related, i)))
            alone = fmin(alone, number_or(call_function(evaluator, store->spec->prelude, "_time_alone",
                                                        (Value[]){set_item(related, i)}),
                                          alone));
    Map taken = {0};
    for (size_t i = 0; isfinite(alone) && !is_defined(ranking->selection->basis) && i < set_count(related); i++) {
        if (map_get(&taken, i, 0) || is_defined(get(store, set_item(related, i), ATTR_further_run)))
            continue;
        ValueList repeats = {0};
        PUSH(repeats, set_item(related, i));
        for (size_t j = i + 1; j < set_count(related); j++) {
            if (are_repeats(store, set_item(related, i), set_item(related, j))) {
                PUSH(repeats, set_item(related, j));
                map_put(&taken, j, 0, &taken);
            }
        }
        ForecastPoint point = rank_point(evaluator, ranking, repeats, options);
        point.speed_up = alone / point.seconds;
        PUSH_IN(&ranking->arena, forecast.points, point);
        RELEASE(repeats);
    }
    map_free(&taken);
    SORT(forecast.points, by_threads);
    forecast.paying_threads = paying_threads(evaluator, &forecast);
    return forecast;
}
