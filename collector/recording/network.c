#include "collector/recording/network.h"

#include <math.h>

#include "engine/eval/constants.h"

enum { NR_PLAIN_CONSTANTS = 4, NR_SPEEDS = 6 };

bool network_load(Network *network, Spec *spec)
{
    static const char *const grades[] = {"quick", "usual", "slowest"}, *const reaches[] = {"on_node", "across_nodes"};
    Speed *const speeds[NR_SPEEDS] = {&network->quick[0], &network->usual[0], &network->slowest[0],
                                      &network->quick[1], &network->usual[1], &network->slowest[1]};
    WantedConstant constants[NR_PLAIN_CONSTANTS + 2 * NR_SPEEDS] = {
        {"mpi_fastest_bandwidth", &network->fastest_bandwidth, ABOVE_ZERO, INFINITY},
        {"mpi_packing_slowdown", &network->packing_slowdown, ABOVE_ZERO, INFINITY},
        {"mpi_length_spread", &network->length_spread, ABOVE_ZERO, INFINITY},
        {"mpi_usual_finalize_time", &network->usual_finalize_time, ABOVE_ZERO, INFINITY}};
    WantedConstant *next = constants + NR_PLAIN_CONSTANTS;
    for (size_t i = 0; i < NR_SPEEDS; i++) {
        const char *grade = grades[i % COUNT_OF(grades)], *reach = reaches[i / COUNT_OF(grades)];
        *next++ = (WantedConstant){intern_format(spec->interner, "mpi_%s_latency_%s", grade, reach),
                                   &speeds[i]->latency, ABOVE_ZERO, INFINITY};
        *next++ = (WantedConstant){intern_format(spec->interner, "mpi_%s_bandwidth_%s", grade, reach),
                                   &speeds[i]->bandwidth, ABOVE_ZERO, INFINITY};
    }
    if (!load_constants(spec, NETWORK_FILE, constants, COUNT_OF(constants)))
        return false;
    network->fastest_bandwidth /= 1e9;
    network->usual_finalize_time = round(1e9 * network->usual_finalize_time);
    for (size_t i = 0; i < NR_SPEEDS; i++)
        *speeds[i] = (Speed){round(1e9 * speeds[i]->latency), speeds[i]->bandwidth / 1e9};
    return true;
}
