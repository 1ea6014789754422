// What shows only over several thread counts, as --threads records them. Each compares with the fewest threads.

IMPORT "counters.asl";
IMPORT "grain.asl";
IMPORT "imbalance.asl";
IMPORT "locks.asl";
IMPORT "serial.asl";

LET
/// Below this parallel efficiency a speed-up counts as sublinear.
share acceptable_efficiency = 0.8;

bool _is_same_command(Experiment a, Experiment b) =
    coalesce(a.command, "") == coalesce(b.command, "") AND coalesce(a.settings == b.settings, TRUE);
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
    (_own_wait(r, e) + _lock_loss(r, e) + _team_overhead(r, e) + _solo_wait(r, e)) / duration(e.program, e);

string _threads(int n) = IF n == 1 THEN "1 thread" ELSE "{n} threads";
IN

/// A region's work takes more thread time with more threads. That is the trace that limited memory bandwidth, false
/// sharing, shared cores and work that every thread repeats leave without hardware counters.
PROPERTY work_inflation(SmRegion r, Experiment e, setof Experiment all, Region rank_basis) {
    LET
    time before = MEDIAN(_sums(r, x).work WHERE x IN _base_runs(e, all) AND defined(_sums(r, x).work));
    /// Less what other findings claim of it.
    time growth = MIN(_sums(r, e).work - before, _plain_work(r, e) - MEDIAN(_plain_work(r, x) WHERE x IN _base_runs(e, all) AND defined(_sums(r, x).work)));
    IN
    CONDITION: _is_wider(e, all) AND NOT _is_serial(r) AND NOT _is_disturbed(r, e) AND NOT _is_too_fine(r, e)
               AND growth > 0.1 * before AND growth / width(r, e) > 5 ms;
    CONFIDENCE: (IF COUNT(_base_runs(e, all)) >= 3 THEN 0.8 ELSE 0.6) * measurement_confidence(r, e);
    SEVERITY: loss_share(growth, r, e, rank_basis);
    MESSAGE: "The work here takes {_sums(r, e).work:time} on {_threads(e.nr_threads)}, but {before} on {_threads(_fewest(e, all))}.";
    ADVICE: "Look for data that threads write side by side (pad it, or make it private), for loops that stream through "
            "more memory than the cache holds (block or fuse them), and for code that every thread repeats."
            + (IF _is_set("OMP_PLACES=cores", e) THEN "" ELSE " OMP_PLACES=cores keeps threads off each other's cores.");
    CAUTION: _reordering_caution;
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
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
    CONDITION: _is_wider(e, all) AND starts_with(r.kind, "parallel") AND now > 1.1 * before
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
