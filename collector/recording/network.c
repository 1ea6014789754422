#include "collector/recording/network.h"

#include "engine/eval/evaluator.h"

static double positive(Evaluator *evaluator, const File *file, const char *name)
{
    const double value = number_or(constant_value(evaluator, file, name), 0);
    if (!(value > 0))
        diagnose(evaluator->store->spec->diagnostics, LEVEL_ERROR, NOWHERE, "%s must be a number above 0", name);
    return value;
}

static Speed speed(Evaluator *evaluator, const File *file, const char *grade, const char *reach)
{
    Interner *interner = evaluator->store->spec->interner;
    const double latency = positive(evaluator, file, intern_format(interner, "mpi_%s_latency_%s", grade, reach));
    return (Speed){round(1e9 * latency),
                   positive(evaluator, file, intern_format(interner, "mpi_%s_bandwidth_%s", grade, reach)) / 1e9};
}

bool network_load(Network *network, Spec *spec)
{
    static const char *const reaches[] = {"on_node", "across_nodes"};
    const size_t nr_errors = spec->diagnostics->nr_errors;
    const File *file = spec_load_shipped(spec, NETWORK_FILE);
    if (!file)
        return false;
    Store store = {.spec = spec};
    Evaluator evaluator = {.store = &store};
    for (size_t i = 0; i < COUNT_OF(reaches); i++) {
        network->quick[i] = speed(&evaluator, file, "quick", reaches[i]);
        network->usual[i] = speed(&evaluator, file, "usual", reaches[i]);
        network->slowest[i] = speed(&evaluator, file, "slowest", reaches[i]);
    }
    network->fastest_bandwidth = positive(&evaluator, file, "mpi_fastest_bandwidth") / 1e9;
    network->packing_slowdown = positive(&evaluator, file, "mpi_packing_slowdown");
    network->length_spread = positive(&evaluator, file, "mpi_length_spread");
    network->usual_finalize_time = round(1e9 * positive(&evaluator, file, "mpi_usual_finalize_time"));
    evaluator_free(&evaluator);
    store_free(&store);
    return spec->diagnostics->nr_errors == nr_errors;
}
