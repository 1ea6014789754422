#include "collector/recording/network.h"

#include <math.h>

#include "engine/eval/constants.h"

static void load_speed(Speed *speed, Spec *spec, const char *grade, const char *reach)
{
    double latency = 0, bandwidth = 0;
    const WantedConstant constants[] = {
        {intern_format(spec->interner, "mpi_%s_latency_%s", grade, reach), &latency, ABOVE_ZERO, INFINITY},
        {intern_format(spec->interner, "mpi_%s_bandwidth_%s", grade, reach), &bandwidth, ABOVE_ZERO, INFINITY}};
    load_constants(spec, NETWORK_FILE, constants, COUNT_OF(constants));
    *speed = (Speed){round(1e9 * latency), bandwidth / 1e9};
}

bool network_load(Network *network, Spec *spec)
{
    static const char *const reaches[] = {"on_node", "across_nodes"};
    const size_t nr_errors = spec->diagnostics->nr_errors;
    const WantedConstant constants[] = {
        {"mpi_fastest_bandwidth", &network->fastest_bandwidth, ABOVE_ZERO, INFINITY},
        {"mpi_packing_slowdown", &network->packing_slowdown, ABOVE_ZERO, INFINITY},
        {"mpi_length_spread", &network->length_spread, ABOVE_ZERO, INFINITY},
        {"mpi_usual_finalize_time", &network->usual_finalize_time, ABOVE_ZERO, INFINITY}};
    if (!load_constants(spec, NETWORK_FILE, constants, COUNT_OF(constants)))
        return false;
    network->fastest_bandwidth /= 1e9;
    network->usual_finalize_time = round(1e9 * network->usual_finalize_time);
    for (size_t i = 0; i < COUNT_OF(reaches); i++) {
        load_speed(&network->quick[i], spec, "quick", reaches[i]);
        load_speed(&network->usual[i], spec, "usual", reaches[i]);
        load_speed(&network->slowest[i], spec, "slowest", reaches[i]);
    }
    return spec->diagnostics->nr_errors == nr_errors;
}
