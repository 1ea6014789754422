// What MPI calls cost when they wait for nobody. "run" and "record" use these to tell waiting from transfer, so they are
// built into a profile when it is recorded. --define changes them there. Bandwidths are in bytes a second.

LET
/// A call that takes less than this latency, plus its size at this bandwidth, is never suspected of waiting.
time mpi_quick_latency_on_node = 2 us;
float mpi_quick_bandwidth_on_node = 4e9;
time mpi_quick_latency_across_nodes = 10 us;
float mpi_quick_bandwidth_across_nodes = 2e9;

/// One that takes less than this has at most a possible_wait.
time mpi_usual_latency_on_node = 10 us;
float mpi_usual_bandwidth_on_node = 1e9;
time mpi_usual_latency_across_nodes = 50 us;
float mpi_usual_bandwidth_across_nodes = 0.5e9;

/// One that takes more than this has waited, even if all others of its kind took as long.
time mpi_slowest_latency_on_node = 100 us;
float mpi_slowest_bandwidth_on_node = 20e6;
time mpi_slowest_latency_across_nodes = 400 us;
float mpi_slowest_bandwidth_across_nodes = 20e6;

/// A call that is quicker than this allows cannot have held its transfer, and says nothing about the cost of one.
float mpi_fastest_bandwidth = 50e9;

/// By how much a type with holes divides the bandwidths.
float mpi_packing_slowdown = 20;

/// A call that takes this many times as long as the shortest of its kind has waited.
float mpi_length_spread = 2.5;

/// What MPI_Finalize may take without waiting for another rank.
time mpi_usual_finalize_time = 20 ms;
