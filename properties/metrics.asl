// Figures for "aslcheck show". It prints each function of one Experiment, with its comment's first line, and a column
// for each function of a Region and an Experiment. Of the program, those give the whole run's figure.

IMPORT "counters.asl";

LET
share _of_run(time lost, Region r, Experiment e) = coalesce(lost / width(r, e) / e.wall_time, 0);

time _useful(Experiment e, int process, int thread) =
    SUM(t.work WHERE s IN e.profile, t IN s.thread_sums AND t.process == process AND t.thread == thread);

/// Threads of processes that follow each other cannot be matched up.
time _most_useful(Experiment e) =
    IF COUNT(summary(e.program, e).thread_sums) > e.nr_threads THEN undefined
    ELSE MAX(_useful(e, t.process, t.thread) WHERE t IN summary(e.program, e).thread_sums);

time _mean_useful(Experiment e) =
    SUM(s.sums.work / MAX(e.nr_threads, width(s.region, e)) WHERE s IN e.profile
        AND (s.region != e.program OR defined(s.sums.work)));

/// ompP: locks, critical, ordered, atomics, explicit barriers, taskwait.
/// Like the next three, it is a share of the run's thread time.
share synchronization_overhead(Experiment e) =
    SUM(_of_run(lock_loss(s.region, e), s.region, e)
        + _of_run(IF s.region.kind == "barrier" THEN imbalance(s.region, e)
                  ELSE IF is_task_wait(s.region) THEN s.sums.region_wait ELSE 0, s.region, e)
        WHERE s IN e.profile);

/// ompP: uneven work at the end of loops, sections and regions.
share imbalance_overhead(Experiment e) =
    SUM(_of_run(imbalance(s.region, e), s.region, e) WHERE s IN e.profile AND s.region.kind != "barrier");

/// ompP: waiting for single, master and too few sections.
share limited_parallelism_overhead(Experiment e) =
    SUM(_of_run(_solo_wait(s.region, e) + (IF _has_too_few_sections(s.region, e) THEN own_wait(s.region, e)
                                           ELSE 0), s.region, e)
        WHERE s IN e.profile);

/// ompP: fork, join, barriers, chunks and tasks in the runtime.
share management_overhead(Experiment e) = SUM(_of_run(s.sums.region_ctrl, s.region, e) WHERE s IN e.profile);

/// VTune: wall time outside all parallel regions.
time serial_time(Experiment e) = SUM(IF _is_scope(s.region) THEN _work_and_sleep(s.sums) + _io(s.region, e) ELSE wall_time(s.region, e)
                                     WHERE s IN e.profile AND is_serial(s.region));

/// VTune: wall time to win if the parallel regions lost nothing.
time potential_gain(Experiment e) =
    SUM(coalesce((sync(s.region, e) + coalesce(s.sums.no_cpu, 0) + (IF s.region == e.program THEN 0 ELSE coalesce(s.sums.sleeping, 0)))
                 / width(s.region, e), 0) WHERE s IN e.profile
        AND NOT is_serial(s.region));

/// POP: mean useful time per thread / wall time; 80% is acceptable.
share parallel_efficiency(Experiment e) = IF COUNT(e.profile) > 1 THEN _mean_useful(e) / e.wall_time ELSE undefined;

/// POP: mean / largest useful time of a thread.
share load_balance(Experiment e) = MIN(1, _mean_useful(e) / _most_useful(e));

/// POP: largest useful time of a thread / wall time.
share communication_efficiency(Experiment e) = _most_useful(e) / e.wall_time;

time _mean_outside_mpi(Experiment e) = AVG(_outside_mpi(k, e) WHERE k IN e.ranks);

/// POP, additive: mean time outside MPI / wall time.
share process_efficiency(Experiment e) = _mean_outside_mpi(e) / e.wall_time;

/// POP, additive: its part for ranks with unequal work.
share mpi_load_balance(Experiment e) = 1 - (MAX(_outside_mpi(k, e) WHERE k IN e.ranks) - _mean_outside_mpi(e)) / e.wall_time;

/// POP, additive: its part for the busiest rank's time in MPI.
share mpi_communication_efficiency(Experiment e) = MAX(_outside_mpi(k, e) WHERE k IN e.ranks) / e.wall_time;

/// POP, additive: 1 - what threads lose outside MPI.
share thread_efficiency(Experiment e) = MIN(1, 1 - process_efficiency(e) + parallel_efficiency(e));

/// POP, additive: its part for threads that idle in serial code.
share serial_region_efficiency(Experiment e) =
    IF defined(e.ranks) THEN 1 - SUM(_of_run(s.sums.idle, s.region, e) WHERE s IN e.profile AND is_serial(s.region)) ELSE undefined;

/// POP, additive: its part for losses within parallel regions.
share openmp_region_efficiency(Experiment e) = MIN(1, 1 + thread_efficiency(e) - serial_region_efficiency(e));

float _all_instructions(Region r, Experiment e) = events(r, e, "PAPI_TOT_INS", "perf::INSTRUCTIONS");
time _all_work(Region r, Experiment e) =
    IF r == e.program THEN SUM(coalesce(s.sums.work, 0) WHERE s IN e.profile) ELSE _whole_work(r, e);

/// Instructions in a cycle.
float ipc(Region r, Experiment e) = _all_instructions(r, e) / events(r, e, "PAPI_TOT_CYC", "perf::CYCLES");

/// Millions of floating-point operations in a second of one thread's work.
float mflops(Region r, Experiment e) = events(r, e, "PAPI_DP_OPS", "PAPI_FP_OPS") / _all_work(r, e) / 1e6;

/// Misses among the accesses to the last cache, or else to the second.
share cache_miss_rate(Region r, Experiment e) =
    coalesce(events(r, e, "PAPI_L3_TCM", "perf::CACHE-MISSES") / events(r, e, "PAPI_L3_TCA", "perf::CACHE-REFERENCES"),
             events(r, e, "PAPI_L2_DCM", "PAPI_L2_TCM") / events(r, e, "PAPI_L2_DCA", "PAPI_L2_TCA"));

/// TLB misses in 1,000 instructions.
float tlb_miss_rate(Region r, Experiment e) =
    1000 * events(r, e, "PAPI_TLB_DM", "perf::DTLB-LOAD-MISSES") / _all_instructions(r, e);

/// Mispredicted branches among all.
share branch_miss_rate(Region r, Experiment e) =
    events(r, e, "PAPI_BR_MSP", "perf::BRANCH-MISSES") / events(r, e, "PAPI_BR_INS", "perf::BRANCHES");

share _stall(float count, time cost, Region r, Experiment e) = MIN(1, count * cost / _all_work(r, e));

/// Estimated share of the work that goes to cache misses.
share cache_stalls(Region r, Experiment e) =
    coalesce(_stall(events(r, e, "PAPI_L3_TCM", "perf::CACHE-MISSES"), cache_miss_time, r, e),
             _stall(events(r, e, "PAPI_L2_DCM", "PAPI_L2_TCM"), level_2_miss_time, r, e));

/// Estimated share of the work that goes to TLB misses.
share tlb_stalls(Region r, Experiment e) = _stall(events(r, e, "PAPI_TLB_DM", "perf::DTLB-LOAD-MISSES"), tlb_miss_time, r, e);

/// Estimated share of the work that goes to mispredicted branches.
share branch_stalls(Region r, Experiment e) =
    _stall(events(r, e, "PAPI_BR_MSP", "perf::BRANCH-MISSES"), misprediction_time, r, e);

/// Estimated share of the work that goes to page faults.
share fault_stalls(Region r, Experiment e) = _stall(events(r, e, "perf::PAGE-FAULTS", "perf::FAULTS"), page_fault_time, r, e);
IN

TEST "rates from counters" {
    region loop {
        work = 2 s;
        counters { name = "PAPI_TOT_CYC"; value = 6e9; } counters { name = "PAPI_TOT_INS"; value = 9e9; }
        counters { name = "PAPI_DP_OPS"; value = 3e9; } counters { name = "PAPI_TLB_DM"; value = 18e6; }
        counters { name = "PAPI_L3_TCM"; value = 2e7; } counters { name = "PAPI_L3_TCA"; value = 8e7; }
        counters { name = "PAPI_BR_MSP"; value = 4e7; } counters { name = "PAPI_BR_INS"; value = 8e8; }
    }
    ASSERT near(ipc(loop, e), 1.5) AND near(mflops(e.program, e), 1500) AND near(tlb_miss_rate(loop, e), 2);
    ASSERT near(cache_miss_rate(loop, e), 0.25) AND near(branch_miss_rate(loop, e), 0.05);
    ASSERT near(cache_stalls(loop, e), 0.15) AND near(tlb_stalls(loop, e), 0.063) AND near(branch_stalls(loop, e), 0.1);
    ASSERT NOT defined(fault_stalls(loop, e));
}

TEST "a run with serial code, imbalance and a lock" {
    region whole { kind = "program"; thread_sums { work = 0, 0; } }
    region setup { kind = "serial"; duration = 0.4 s; thread_sums { work = 0.2 s, 0; idle = 0, 0.2 s; } }
    region loop {
        kind = "parallel for";
        thread_sums { work = 0.6 s, 0.3 s; region_wait = 0, 0.3 s; region_ctrl = 0.1 s, 0.1 s;
                      cross_thread_dep_wait = 0, 0; cross_thread_dep_ctrl = 0, 0; }
    }
    region guard {
        kind = "critical";
        thread_sums { work = 0, 0; region_wait = 0, 0; region_ctrl = 0, 0;
                      cross_thread_dep_wait = 0.1 s, 0.1 s; cross_thread_dep_ctrl = 0, 0; }
    }
    ASSERT near(synchronization_overhead(e), 0.1) AND near(imbalance_overhead(e), 0.15);
    ASSERT limited_parallelism_overhead(e) == 0 AND near(management_overhead(e), 0.1);
    ASSERT near(serial_time(e), 0.2 s) AND near(potential_gain(e), 0.35 s);
    ASSERT near(parallel_efficiency(e), 0.55) AND near(communication_efficiency(e), 0.8);
    ASSERT near(load_balance(e) * communication_efficiency(e), parallel_efficiency(e));
}
