// What the runtime costs on the machine that --predict models. "run" and "record" build these into the experiment.
// --define changes them there, and --costs-from takes the first four from a profile that was recorded on such a machine.
//
// The defaults are round estimates for cores that share a cache. On two virtual CPUs of an AMD EPYC, bench/constructs.c has measured
// 0.8 µs for a barrier, 1.6 to 2 µs for a whole region and 0.2 µs for a task, with libgomp 12 and libomp 14. How the costs
// grow follows from the runtimes' algorithms, and has not been measured.

IMPORT "regions.asl";

LET
/// Starting a team of two, and a barrier of two. libomp passes both along a tree, so each doubling of the team adds as much again.
time predicted_fork_time = 500 ns;
time predicted_barrier_time = 300 ns;

/// What each further thread adds to both with libgomp, whose threads all count themselves in one word.
time predicted_arrival_time = 60 ns;

/// Creating one task and handing it over.
time predicted_task_time = 300 ns;

/// Passing a lock, or the counter of a dynamic loop, to another thread.
time predicted_handover_time = 60 ns;

/// Creating one thread.
time predicted_thread_start_time = 25 us;

/// A run is not modelled if this share of its work is spinning, or is done by threads that OpenMP has not started.
share most_unmodelled_work = 0.05;

/// Nor if atomics, or the C library's one random generator, have this share. Their cost depends on how many cores compete.
share most_contended_work = 0.25;

share _atomic_share(Experiment e) =
    SUM(c.seconds WHERE s IN e.profile, c IN coalesce(s.sums.slow_code, {}) AND ends_with(c.kind, "atomic")) / SUM(coalesce(s.sums.work, 0) WHERE s IN e.profile);

share _generator_share(Experiment e) =
    SUM(_in_shared_generator(s.region, e) WHERE s IN e.profile AND NOT is_serial(s.region)) / SUM(coalesce(s.sums.work, 0) WHERE s IN e.profile);

/// Why the experiment is no prediction, or "".
string _obstacle(Experiment e) =
    LET why = "whose cost grows with the cores that compete, which is not modelled; aslcheck run --deep measures it" IN
    IF coalesce(_atomic_share(e) > most_contended_work, FALSE) THEN "{_atomic_share(e)} of the work is in atomics, {why}"
    ELSE IF coalesce(_generator_share(e) > most_contended_work, FALSE) THEN "{_generator_share(e)} of the work is in the C library's one random generator, {why}"
    ELSE "";

bool _runs_often(SmRegionSummary s) = coalesce(s.nr_executions >= 100 AND s.team_size >= 2, FALSE);

time _cost_of_level(setof SmRegionSummary some) =
    SUM(s.sums.region_ctrl - s.sums.chunk_ctrl WHERE s IN some) / SUM(s.nr_executions * s.team_size * ceil(log(s.team_size) / log(2) - 0.001) WHERE s IN some);

/// For --costs-from. A constant keeps its value where its function is undefined. A region has both a fork and a barrier.
time _measured_fork_time(Experiment e) = _cost_of_level({s IN e.profile WITH _runs_often(s) AND starts_with(s.region.kind, "parallel")}) / 2;

time _measured_barrier_time(Experiment e) =
    coalesce(_cost_of_level({s IN e.profile WITH _runs_often(s) AND member(s.region.kind, {"for", "barrier"})}), _measured_fork_time(e));

time _measured_arrival_time(Experiment e) = 0 * _measured_barrier_time(e);

time _measured_task_time(Experiment e) =
    SUM(s.sums.region_ctrl WHERE s IN e.profile AND s.region.kind == "task" AND _runs_often(s))
    / SUM(s.nr_executions WHERE s IN e.profile AND s.region.kind == "task" AND _runs_often(s));
IN

TEST "a profile of eight threads gives the cost of each of three levels" {
    wall_time = 1 s; nr_threads = 8;
    region loop { kind = "parallel for"; nr_executions = 1000; team_size = 8; region_ctrl = 48 ms; chunk_ctrl = 0; }
    ASSERT near(_measured_fork_time(e), 1 us) AND near(_measured_barrier_time(e), 1 us) AND _measured_arrival_time(e) == 0;
    ASSERT NOT defined(_measured_task_time(e));
}
TEST "contended work is no prediction" {
    region count { kind = "parallel for"; work = 1 s; slow_code { kind = "scattered atomic"; seconds = 0.5 s; } }
    ASSERT starts_with(_obstacle(e), "50% of the work is in atomics");
}

TEST "a generator with a state of its own is no obstacle" {
    region draw { kind = "parallel for"; work = 1 s; samples { function = "erand48_r"; seconds = 0.9 s; } }
    ASSERT _obstacle(e) == "";
}
