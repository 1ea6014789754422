// What shows only over several runs, as --threads and --deep record them. Most compare with the fewest threads.

IMPORT "counters.asl";
IMPORT "grain.asl";
IMPORT "imbalance.asl";
IMPORT "locks.asl";
IMPORT "serial.asl";

LET
/// Below this parallel efficiency a speed-up counts as sublinear.
share acceptable_efficiency = 0.8;

bool _is_same_command(Experiment a, Experiment b) =
    coalesce(a.command, "") == coalesce(b.command, "") AND _has_same_settings(a, b) AND coalesce(a.further_run == _one_thread, TRUE);
int _fewest(Experiment e, setof Experiment all) = MIN(x.nr_threads WHERE x IN all AND _is_same_command(x, e));
bool _is_wider(Experiment e, setof Experiment all) = e.nr_threads > _fewest(e, all);

setof Experiment _runs(int threads, Experiment e, setof Experiment all) =
    {x IN all WITH x.nr_threads == threads AND _is_same_command(x, e)};
setof Experiment _base_runs(Experiment e, setof Experiment all) = _runs(_fewest(e, all), e, all);

time _median_time(Region r, setof Experiment runs) = MEDIAN(wall_time(r, x) WHERE x IN runs AND defined(wall_time(r, x)));

/// How many times faster r runs with e's threads than with the fewest, by the medians of the repeats.
float speedup(Region r, Experiment e, setof Experiment all) =
    _median_time(r, _base_runs(e, all)) / _median_time(r, _runs(e.nr_threads, e, all));

/// The speed-up as a share of the ideal one.
share efficiency(Region r, Experiment e, setof Experiment all) = speedup(r, e, all) * _fewest(e, all) / e.nr_threads;

share _lost_share(Region r, Experiment e) =
    (own_wait(r, e) + lock_loss(r, e) + team_overhead(r, e) + _solo_wait(r, e)) / duration(e.program, e);

string _threads(int n) = IF n == 1 THEN "1 thread" ELSE "{n} threads";

/// Less what the findings from counters and --memory claim of it.
time _unexplained_inflation(Region r, Experiment e) =
    MAX(0, _unshared_inflation(r, e) - _replicated(r, e) - _bandwidth_work(r, e) - _work_on_slower_cores(r, e)
        - MAX(0, _own_work(r, e) - _plain_work(r, e) - coalesce(MEDIAN(_own_work(r, x) - _plain_work(r, x) WHERE x IN base_runs(e) AND defined(sums(r, x).work)), 0)));

bool _is_comparable(Region r, Experiment e) = NOT _is_disturbed(r, e) AND NOT _is_too_fine(r, e);

/// A loop's iterations are shared out, so more of its work means a larger problem.
bool _grows_with_team(Region r, Experiment e) =
    _replicated(r, e) > 0 AND (r.kind == "parallel for" OR is_loop(r)
                               AND coalesce(summary(r, e).nr_iterations > 1.2 * MAX(summary(r, x).nr_iterations WHERE x IN base_runs(e)), FALSE));

time _sampled_at(string file, int line, Region r, setof Experiment runs) =
    SUM(c.seconds WHERE x IN runs, c IN coalesce(sums(r, x).samples, {}) AND coalesce(c.line == line AND c.file == file, FALSE)) / COUNT(runs);

/// The loop whose line has gained most samples against the other runs.
HotLoop _slowed_loop(Region r, Experiment e, setof Experiment others) =
    ARGMAX(_sampled_at(loop.file, loop.line, r, repeats(e)) - _sampled_at(loop.file, loop.line, r, others)
           WHERE loop IN coalesce(summary(r, e).hot_loops, {}) AND defined(loop.file));
IN

/// Every thread does work that one would do alone. With all threads on one CPU the work is still more than on one thread,
/// which tells that from threads that slow each other.
PROPERTY replicated_work(SmRegion r, Experiment e, Region rank_basis) {
    LET
    float factor = _usual_work(r, repeats(e)) / _usual_work(r, base_runs(e));
    time predicted = (e.nr_threads - 1) * _work_of_each_thread(r, e);
    bool is_whole = IF _is_predicted(e) THEN predicted > 0.85 * sums(r, e).work * (1 - 1 / e.nr_threads) ELSE factor > 0.85 * team_size(r, e);
    IN
    CONDITION: IF _is_predicted(e) THEN predicted > 0 AND r.kind != "parallel for"
               AND NOT coalesce(summary(r, e).nr_iterations > 1.2 * MIN(summary(r, x).nr_iterations WHERE x IN _modelled_runs(e)), FALSE)
               ELSE IF _has_base(e) THEN _replicated(r, e) > 0 AND NOT _grows_with_team(r, e) ELSE FALSE;
    CONFIDENCE: (IF is_whole AND NOT is_loop(r) THEN 0.9 ELSE 0.65) * measurement_confidence(r, e);
    SEVERITY: loss_share(IF _is_predicted(e) THEN predicted ELSE _replicated(r, e), r, e, rank_basis);
    MESSAGE: (IF _is_predicted(e) THEN "Each further thread adds {_work_of_each_thread(r, e)} of work."
              ELSE _against_base(r, e) + (IF is_whole THEN " So each thread does about all of it." ELSE " More threads have more to do, also where they share one CPU."))
             + " That is no loss if the problem is meant to grow with the threads.";
    ADVICE: IF r.kind == "parallel" AND is_whole THEN "Share the loop out: the directive may lack its for or do."
            ELSE "Look for code that every thread runs in full, such as setting up a table. Share it out, or run it once before the region.";
    CAUTION: "Threads must not need what they computed for themselves. " + _parallel_caution;
    HOTSPOTS: _if_enough(sums(r, e).samples);
    NEEDS: IF COUNT(base_runs(e)) == 0 THEN _base_needed(e)
           ELSE IF _can_replicate(r, e) AND NOT _used_mpi(e) AND _unshared_inflation(r, e) > 0.2 * _usual_work(r, base_runs(e))
                AND loss_share(_unshared_inflation(r, e), r, e, rank_basis) > 0.02 THEN _one_cpu ELSE "";
}

/// The program gives more threads a larger problem, so a run with fewer is no measure for it.
NOTE PROPERTY problem_grows_with_threads(Experiment e) {
    LET
    Region r = ARGMAX(_replicated(s.region, e) WHERE s IN e.profile AND _grows_with_team(s.region, e)).region;
    IN
    CONDITION: COUNT(base_runs(e)) > 0 AND defined(r);
    MESSAGE: "The {r.name} shares out more work if it has more threads. The speed-up and the real loss assume the same work.";
    ADVICE: "Keep the problem's size the same to measure those.";
}

/// Loops that stream through memory are slower beside each other, since the threads share its bandwidth and the last cache.
PROPERTY memory_bandwidth(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: IF _has_base(e) THEN _bandwidth_work(r, e) > 0 AND _is_comparable(r, e) ELSE FALSE;
    CONFIDENCE: 0.8 * _measured_confidence(_bandwidth_work(r, e), r, e);
    SEVERITY: loss_share(_bandwidth_work(r, e), r, e, rank_basis);
    MESSAGE: _against_base(r, e) + " {_streaming_part(r, e):percent} of its samples are in loops that mostly wait for memory.";
    PLACE: ARGMAX(l.seconds WHERE l IN {l WHERE x IN repeats(e), l IN _streaming_loops(r, x)});
    ADVICE: "Move fewer bytes: fuse loops over the same arrays, work in blocks that fit the cache, or use smaller types.";
    CAUTION: _reordering_caution;
    NEEDS: IF COUNT(base_runs(e)) == 0 THEN _base_needed(e)
           ELSE IF loss_share(_bandwidth_work(r, e), r, e, rank_basis) > 0.02 AND NOT defined(sums(r, e).counters) THEN _counting ELSE "";
}

/// Much of that memory lies on another NUMA node than its thread. A further run with --memory shows that.
PROPERTY remote_streaming(SmRegion r, Experiment e, Region rank_basis) REFINES memory_bandwidth {
    LET
    Experiment watched = ARGMAX(x.wall_time WHERE x IN varied_runs(e, "--memory"));
    VariableRemoteAccesses worst = ARGMAX(v.nr_remote_transfers WHERE v IN _accessed(r, watched));
    IN
    CONDITION: coalesce(_remote_share(r, watched) > 0.2, FALSE);
    CONFIDENCE: 0.6 * measurement_confidence(r, e);
    SEVERITY: loss_share(_bandwidth_work(r, e) * MIN(1, 2 * _remote_share(r, watched)), r, e, rank_basis);
    MESSAGE: "{_remote_share(r, watched):percent} of the cache lines that it fetches lie on another NUMA node, most of them in {worst.var_name}.";
    ADVICE: "Let each thread be the first to write the part of {worst.var_name} that it uses later. A run with --memory names the line that does so now.";
    NEEDS: IF coalesce(e.system.nr_numa_nodes > 1, FALSE) AND NOT defined(e.memory_method)
           AND loss_share(_bandwidth_work(r, e), r, e, rank_basis) > 0.02 THEN "--memory" ELSE "";
}

/// Arithmetic on numbers so small that they lack their leading bit is slow. The loss is what a run wins that flushes them to zero.
PROPERTY denormal_arithmetic(SmRegion r, Experiment e, Region rank_basis) {
    LET
    setof Experiment flushed = varied_runs(e, _flushing);
    IN
    CONDITION: IF NOT coalesce(e.met_denormals, FALSE) THEN FALSE
               ELSE IF COUNT(flushed) > 0 THEN _denormal_work(r, e) > 0 ELSE missing("no run has flushed denormals (--deep)");
    CONFIDENCE: measurement_confidence(r, e) * (IF COUNT(flushed) >= 3 THEN 0.9 ELSE 0.6);
    SEVERITY: loss_share(_denormal_work(r, e) * _threads_held(r, e) + _denormal_wait(r, e), r, e, rank_basis);
    MESSAGE: "The work{_where(r)} takes {_usual_work(r, repeats(e)):time}, but {_usual_work(r, flushed):time} with denormal numbers flushed to zero"
             + _and_waiting(_denormal_wait(r, e), _denormal_work(r, e));
    PLACE: _slowed_loop(r, e, flushed);
    ADVICE: "Flush them on every thread, since the mode is each thread's own: _MM_SET_FLUSH_ZERO_MODE and _MM_SET_DENORMALS_ZERO_MODE "
            "within a parallel region, or -ffast-math when linking. Or cut values off before they get that small.";
    CAUTION: "Numbers below about 1e-38, or 1e-308 for a double, then become zero, which can change results and make divisors zero.";
    NEEDS: IF coalesce(e.met_denormals, FALSE) THEN _flushing ELSE "";
}

/// The CPUs are slower together than the first one alone: they share a core or their power, or some are of a slower kind.
/// A fixed calculation shows that after each run of --deep, and as much of the work's growth is put down to it.
PROPERTY slower_cores(Experiment e, Region rank_basis) {
    LET
    share lost = MIN(1, SUM(coalesce(loss_share(_work_on_slower_cores(s.region, e), s.region, e, rank_basis), 0) WHERE s IN e.profile));
    IN
    CONDITION: _team_slowdown(e) > 1.03 AND lost > 0;
    CONFIDENCE: 0.6 * run_confidence(e);
    SEVERITY: lost;
    MESSAGE: "The machine is the likely cause: a fixed calculation takes {_team_slowdown(e) - 1:percent} longer on all its CPUs at once than on the first alone.";
    ADVICE: "Use one thread for each core, with OMP_PLACES=cores, on a machine that nobody shares.";
    ASIDE: TRUE;
}

/// A region's work takes more thread time with more threads, and no other property has found why. Data that moves
/// between the cores' caches from one loop to the next does that.
PROPERTY work_inflation(SmRegion r, Experiment e, setof Experiment all, Region rank_basis) {
    LET
    time growth = _unexplained_inflation(r, e);
    IN
    CONDITION: COUNT(base_runs(e)) > 0 AND _is_comparable(r, e) AND growth > 0.03 * _usual_work(r, base_runs(e)) AND growth / width(r, e) > 1 ms;
    CONFIDENCE: (IF COUNT(base_runs(e)) >= 3 THEN 0.8 ELSE 0.6) * measurement_confidence(r, e);
    SEVERITY: loss_share(growth, r, e, rank_basis);
    MESSAGE: _against_base(r, e) + (IF growth < 0.9 * _inflation(r, e) THEN " For {growth:time} of the difference no" ELSE " No") + " cause was found.";
    ADVICE: "Look for data that one thread writes and another then reads, and keep each part of an array with the same thread in every loop."
            + (IF _is_set("OMP_PLACES=cores", e) THEN "" ELSE " OMP_PLACES=cores keeps threads off each other's cores.")
            + (IF EXISTS x IN all SUCH THAT defined(x.further_run) THEN "" ELSE " --deep tells more causes apart.");
    CAUTION: _reordering_caution;
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
    NEEDS: _base_needed(e);
}

/// Unlike rand, drand48 and its kin take no lock, so one run cannot tell what their shared state costs.
NOTE PROPERTY shared_generator(SmRegion r, Experiment e) {
    CONDITION: defined(sums(r, e).samples) AND team_size(r, e) > 1 AND NOT is_serial(r) AND NOT is_lock(r) AND NOT is_single_or_master(r)
               AND _in_shared_generator(r, e) > MAX(20 ms, 0.05 * duration(e.program, e))
               AND EXISTS c IN _generator_calls(r, e) SUCH THAT ends_with(c.function, "48");
    MESSAGE: "{_in_shared_generator(r, e) / duration(e.program, e):percent} of the run is in {ARGMAX(c.seconds WHERE c IN _generator_calls(r, e)).function}, in the {r.name}. "
             "It has one state for all threads, which slow each other and may draw the same numbers.";
    ADVICE: "Give each thread a generator of its own, such as erand48.";
}

/// One thread count cannot show that threads slow each other's work.
NOTE PROPERTY slowed_work_not_sought(Experiment e) {
    LET
    SlowCode suspect = ARGMAX(c.seconds WHERE c IN {c WHERE s IN e.profile, c IN _slow_code(s.sums, "false sharing") AND defined(c.name)});
    IN
    CONDITION: _base_needed(e) != "" AND COUNT(base_runs(e)) == 0 AND NOT defined(e.imported_from) AND _has_kernel_times(e);
    MESSAGE: (IF coalesce(suspect.seconds > 0.05 * duration(e.program, e), FALSE)
              THEN "Up to {suspect.seconds / duration(e.program, e):percent} of the run may be lost to false sharing at {suspect.name}. " ELSE "")
             + "Without a run on fewer threads, work that threads slow down or repeat was not looked for.";
    ADVICE: "--deep does that" + (IF coalesce(e.met_denormals, FALSE) THEN ", and prices the denormal numbers that the program has met." ELSE ".");
    TRIALS: {_fewer_threads(e), _binding(e)};
}

/// The loss takes a larger share of the run with more threads, so it will dominate on a larger machine.
PROPERTY loss_grows_with_threads(SmRegion r, Experiment e, setof Experiment all, Region rank_basis)
    REFINES load_imbalance, lock_contention, fine_grained_region, work_in_single {
    LET
    /// One thread never waits, so growth is measured from the next count.
    int fewer = MIN(x.nr_threads WHERE x IN all AND _is_same_command(x, e) AND x.nr_threads > 1);
    share before = MEDIAN(_lost_share(r, x) WHERE x IN _runs(fewer, e, all));
    IN
    CONDITION: fewer < e.nr_threads AND _lost_share(r, e) > 1.25 * before + 0.01;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: loss_share((_lost_share(r, e) - before) * duration(e.program, e), r, e, rank_basis);
    MESSAGE: "The region's losses grow from {before} of the run on {_threads(fewer)} to {_lost_share(r, e)} on {e.nr_threads}.";
}

/// The program gains less from its threads than it should. The findings say why, so this is not ranked again.
NOTE PROPERTY sublinear_speedup(Experiment e, setof Experiment all) {
    CONDITION: _is_wider(e, all) AND efficiency(e.program, e, all) < acceptable_efficiency;
    MESSAGE: "From {_threads(_fewest(e, all))} to {e.nr_threads} the speed-up is {speedup(e.program, e, all)}, "
             "an efficiency of {efficiency(e.program, e, all)}.";
}

/// A parallel region takes longer with more threads than with the fewest.
NOTE PROPERTY slower_in_parallel(SmRegion r, Experiment e, setof Experiment all) {
    LET
    time before = _median_time(r, _base_runs(e, all));
    time now = _median_time(r, _runs(e.nr_threads, e, all));
    IN
    CONDITION: _is_wider(e, all) AND NOT _is_predicted(e) AND starts_with(r.kind, "parallel") AND now > 1.1 * before
               AND now - before > MAX(5 ms, 0.01 * e.wall_time);
    MESSAGE: "The {r.name} takes {now} on {_threads(e.nr_threads)}, but only {before} on {_threads(_fewest(e, all))}.";
    ADVICE: IF _is_contended(e) THEN "Its threads often had no CPU, so check that on a quiet machine first."
            ELSE "Until its findings are fixed, give it num_threads({_fewest(e, all)}).";
}

TEST "work that doubles with the team" {
    experiment { nr_threads = 1; wall_time = 1 s;
                 region stream { kind = "parallel for"; duration = 0.5 s; work = 0.5 s; }
                 region clash { kind = "parallel for"; duration = 0.1 s; work = 0.1 s; }
                 region good { kind = "parallel for"; duration = 0.4 s; work = 0.4 s; } }
    experiment { nr_threads = 4; wall_time = 0.65 s;
                 region stream { duration = 1 s; work = 1 s; }
                 region clash { duration = 1.2 s; work = 1.2 s; }
                 region good { duration = 0.4 s; work = 0.4 s; } }
    EXPECT work_inflation AT stream WITH near(gain, 0.125 s);
    EXPECT NO work_inflation AT good;
    EXPECT slower_in_parallel AT clash;
    EXPECT NO slower_in_parallel AT stream;
    EXPECT sublinear_speedup WITH contains(message, "1.54");
    ASSERT near(speedup(good, e, {e}), 1);
}

TEST "one loss grows, and one keeps its share" {
    experiment { nr_threads = 2; wall_time = 2 s;
                 region guard { kind = "lock"; region_wait = 0; cross_thread_dep_wait = 0.04 s; }
                 region loop { region_wait = 0.2 s; region_ctrl = 0; cross_thread_dep_wait = 0; } }
    experiment { nr_threads = 4; wall_time = 1.1 s;
                 region guard { region_wait = 0; cross_thread_dep_wait = 0.44 s; }
                 region loop { region_wait = 0.22 s; region_ctrl = 0; cross_thread_dep_wait = 0; } }
    EXPECT loss_grows_with_threads AT guard WITH near(severity, 0.09);
    EXPECT NO loss_grows_with_threads AT loop;
    EXPECT NO sublinear_speedup;
}

TEST "another command is no base" {
    experiment { command = "small"; nr_threads = 1; region loop { work = 0.1 s; } }
    experiment { command = "large"; nr_threads = 2; region loop { work = 2 s; } }
    EXPECT NO work_inflation;
}

TEST "one slow repeat hides no inflation, and other settings are no base" {
    experiment { settings = ""; nr_threads = 1; region loop { work = 0.5 s; } }
    experiment { settings = ""; nr_threads = 1; region loop { work = 0.5 s; } }
    experiment { settings = ""; nr_threads = 1; region loop { work = 1.1 s; } }
    experiment { settings = "OMP_SCHEDULE=dynamic"; nr_threads = 1; region loop { work = 9 s; } }
    experiment { settings = ""; nr_threads = 2; region loop { work = 1 s; } }
    EXPECT work_inflation WITH near(gain, 0.25 s);
}

TEST "further runs divide the growth of the work" {
    experiment {
        nr_threads = 2; wall_time = 3 s; nr_page_faults = 0;
        region states { work = 1 s; slow_code { kind = "false sharing"; name = "a.c:3"; variable = "seeds"; offset = 8; other_offset = 0; seconds = 0.7 s; } }
        region flag { work = 0.6 s; slow_code { kind = "true sharing"; name = "a.c:5"; seconds = 0.3 s; } }
        region all_rows { kind = "parallel"; nr_executions = 1; work = 1 s; }
        region triad { nr_executions = 10; work = 1 s; samples { seconds = 1 s; } hot_loops { seconds = 1 s; memory_share = 0.9; footprint = 67108864; } }
        region other { nr_executions = 10; work = 1 s; }
    }
    experiment { nr_threads = 1; further_run = "--threads 1"; region states { work = 0.2 s; } region flag { work = 0.2 s; } region all_rows { work = 0.5 s; }
                 region triad { work = 0.6 s; } region other { work = 0.8 s; } }
    experiment { nr_threads = 2; further_run = "--cpus 1 OMP_WAIT_POLICY=passive"; region all_rows { work = 0.95 s; } region triad { work = 0.6 s; } region other { work = 0.8 s; } }
    experiment { nr_threads = 2; further_run = "--memory"; region triad { accessed_variables { var_name = "a"; nr_transfers = 100; nr_remote_transfers = 50; } } }
    EXPECT false_sharing AT states WITH near(gain, 0.4 s) AND contains(message, "of seeds, such as 0 and 8");
    EXPECT true_sharing AT flag WITH near(gain, 0.2 s);
    EXPECT replicated_work AT all_rows WITH near(gain, 0.25 s) AND contains(advice, "lack its for");
    EXPECT memory_bandwidth AT triad WITH near(gain, 0.2 s);
    EXPECT remote_streaming AT triad WITH contains(message, "50%");
    EXPECT work_inflation AT other WITH near(gain, 0.1 s);
    EXPECT NO work_inflation AT states;
    EXPECT NO work_inflation AT all_rows;
    EXPECT NO work_inflation AT triad;
    EXPECT NO replicated_work AT other;
    EXPECT NO memory_bandwidth AT other;
    EXPECT NO slower_cores;
    EXPECT NO problem_grows_with_threads;
    EXPECT NO slowed_work_not_sought;
    ASSERT near(real_loss(e), 2.5 s);
}

TEST "counters confirm the memory system, and slower cores come before it" {
    experiment { nr_threads = 2; system { nr_cpus = 2; team_slowdown = 1.2; } wall_time = 100 s;
                 region plain { work = 1.2 s; }
                 region counted { work = 2 s; samples { seconds = 1 s; } hot_loops { seconds = 1 s; memory_share = 0.9; footprint = 67108864; } }
                 region uncounted { work = 2 s; samples { seconds = 1 s; } hot_loops { seconds = 1 s; memory_share = 0.9; footprint = 67108864; } } }
    experiment { nr_threads = 1; region plain { work = 1 s; } region counted { work = 1 s; } region uncounted { work = 1 s; } }
    experiment { further_run = "--counters auto"; region counted { counters { name = "PAPI_L3_TCM"; value = 1e8; } } }
    EXPECT slower_cores WITH near(gain, 0.2 s);
    EXPECT memory_bandwidth AT counted WITH near(gain, 0.45 s) AND near(confidence, 0.6);
    EXPECT memory_bandwidth AT uncounted WITH near(confidence, 0.48);
    EXPECT NO remote_streaming;
    EXPECT NO work_inflation;
}

TEST "denormals on one thread are no imbalance" {
    experiment { met_denormals = TRUE; region filter { nr_executions = 1; work = 1.1 s; region_wait = 0.9 s; } region mix { nr_executions = 1; work = 0.2 s; } }
    experiment { further_run = "--flush-denormals"; region filter { work = 0.2 s; region_wait = 0; } region mix { work = 0.195 s; } }
    EXPECT denormal_arithmetic AT filter WITH near(gain, 0.9 s);
    EXPECT NO denormal_arithmetic AT mix;
    EXPECT NO load_imbalance;
}

TEST "one thread count says what it cannot see" {
    nr_page_faults = 0; met_denormals = TRUE;
    region states { kind = "for"; work = 1 s; slow_code { kind = "false sharing"; name = "a.c:3"; seconds = 0.7 s; } }
    EXPECT slowed_work_not_sought WITH contains(message, "a.c:3") AND starts_with(advice, "--deep") AND contains(advice, "denormal");
    EXPECT SKIPPED false_sharing;
    EXPECT SKIPPED denormal_arithmetic;
}

TEST "a shared loop that grows with the team is a larger problem" {
    experiment { nr_threads = 2; region loop { kind = "parallel for"; nr_executions = 1; work = 2 s; } }
    experiment { nr_threads = 1; region loop { work = 1 s; } }
    experiment { further_run = "--cpus 1 OMP_WAIT_POLICY=passive"; region loop { work = 2 s; } }
    EXPECT problem_grows_with_threads;
    EXPECT NO replicated_work;
    EXPECT NO work_inflation;
}

TEST "a prediction shows repeated work by two team sizes" {
    experiment { is_modelled = TRUE; nr_threads = 4; region table { kind = "parallel"; nr_executions = 1; work = 0.4 s; } region rest { kind = "parallel"; nr_executions = 1; work = 1 s; } }
    experiment { is_modelled = TRUE; nr_threads = 16; region table { nr_executions = 1; work = 1.6 s; } region rest { nr_executions = 1; work = 1.3 s; } }
    EXPECT replicated_work AT table WITH near(gain, 1.5 s / 16);
    EXPECT NO replicated_work AT rest;
    ASSERT near(_time_alone(e), 1.4 s);
}

TEST "drand48 shares its state, and erand48 does not" {
    region shared { team_size = 2; work = 1 s; samples { function = "drand48"; seconds = 0.1 s; } samples { function = "erand48_r"; seconds = 0.5 s; } }
    region own { team_size = 2; work = 1 s; samples { function = "erand48_r"; seconds = 0.5 s; } }
    EXPECT shared_generator AT shared;
    EXPECT NO shared_generator AT own;
}
