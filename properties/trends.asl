// How times change: with a parameter of the problem, with the threads, and in the course of one run.

IMPORT "library.asl";

LET
/// A region's trend gets a note only if it has this share of the run.
share notable_region = 0.1;

/// A time grows faster than the problem if it follows at least this power of the size.
float superlinear_power = 1.25;

/// A smaller serial share, by Karp and Flatt, gets no note.
share notable_serial_share = 0.05;

/// Executions count as slower, or as another phase, from this many times the work.
float notable_work_ratio = 2;

/// Or where the share of waiting differs by this much.
share notable_waiting_change = 0.25;

/// The wall time in r itself, without nested regions and without the time in which threads had no CPU.
time _exclusive_time(Region r, Experiment e) =
    (sums(r, e).work + _io(r, e) + coalesce(sync(r, e), 0) + coalesce(sums(r, e).mpi, 0) + coalesce(sums(r, e).idle, 0)
     - coalesce(sums(r, e).no_cpu_wait, 0)) / width(r, e);

bool _is_notable(Region r, Experiment e) = r != e.program AND _exclusive_time(r, e) > MAX(20 ms, notable_region * e.wall_time);

/// The p for which r's time follows size^p best, by least squares over the logarithms. Undefined without two sizes.
float growth_power(Region r, string size, setof Experiment runs) =
    SLOPE(log(_exclusive_time(r, x)), log(parameter(x, size)) WHERE x IN runs AND _exclusive_time(r, x) > 0 AND parameter(x, size) > 0);

time _median_wall_time(int threads, Experiment e) = MEDIAN(x.wall_time WHERE x IN runs_with(threads, e));

/// The share of the time on one thread that acts as serial with so many threads, by Karp and Flatt.
share serial_share(int threads, Experiment e) =
    (_median_wall_time(threads, e) / _median_wall_time(1, e) - 1 / threads) / (1 - 1 / threads);

/// Enough executions to show a trend. Those of several processes or call paths are different series.
bool _is_series(Region r, Experiment e) =
    _is_notable(r, e) AND executions(r, e) >= 20 AND NOT is_task(r) AND NOT is_serial(r) AND NOT _is_contended(e)
    AND e.nr_processes == 1 AND coalesce(COUNT(summary(r, e).path_sums) <= 1, TRUE)
    AND coalesce(MAX(i.ordinal WHERE i IN summary(r, e).instance_sums) > executions(r, e) / 2, FALSE);

float _waiting_share(SmSums i) = coalesce(_uneven(i) / i.duration, 0);

/// How well a step at that execution describes the work, and the waiting.
float _step_in_work(int first, setof SmInstanceSums all) =
    coalesce(abs(CORRELATION(i.work, IF i.ordinal >= first THEN 1 ELSE 0 WHERE i IN all)), 0);
float _step_in_waiting(int first, setof SmInstanceSums all) =
    coalesce(abs(CORRELATION(_waiting_share(i), IF i.ordinal >= first THEN 1 ELSE 0 WHERE i IN all)), 0);

/// The first kept execution of the later phase. Each phase must have a tenth of them.
int _best_step(Region r, Experiment e) =
    LET all = summary(r, e).instance_sums IN
    ARGMAX(MAX(_step_in_work(i.ordinal, all), _step_in_waiting(i.ordinal, all))
           WHERE i IN all AND i.ordinal > 0.1 * executions(r, e) AND i.ordinal <= 0.9 * executions(r, e)).ordinal;

float _steadiness(Region r, Experiment e) = coalesce(CORRELATION(i.work, i.ordinal WHERE i IN summary(r, e).instance_sums), 0);
bool _rises_steadily(Region r, Experiment e) =
    _steadiness(r, e) > MAX(0.85, coalesce(_step_in_work(_best_step(r, e), summary(r, e).instance_sums), 0));

time _work_between(float first, float last, Region r, Experiment e) =
    MEDIAN(i.work WHERE i IN summary(r, e).instance_sums AND i.ordinal >= first AND i.ordinal < last);
share _waiting_between(float first, float last, Region r, Experiment e) =
    MEDIAN(_waiting_share(i) WHERE i IN summary(r, e).instance_sums AND i.ordinal >= first AND i.ordinal < last);
IN

/// Over three or more values of a --param, a region's time grows faster than that number. It will dominate larger problems.
NOTE PROPERTY grows_faster_than_problem(SmRegion r, Experiment e, setof Experiment all, string size) {
    LET
    setof Experiment runs = {x IN sweep_over(size, e, all) WITH parameter(x, size) > 0 AND _exclusive_time(r, x) > 0};
    setof float sizes = {parameter(x, size) WHERE x IN runs};
    float rest = SLOPE(log(x.wall_time - _exclusive_time(r, x)), log(parameter(x, size)) WHERE x IN runs);
    IN
    CONDITION: (EXISTS p IN e.run_parameters SUCH THAT p.name == size) AND _is_notable(r, e) AND COUNT(sizes) >= 3
               AND MAX(sizes) >= 2 * MIN(sizes) AND growth_power(r, size, runs) >= superlinear_power
               AND CORRELATION(log(_exclusive_time(r, x)), log(parameter(x, size)) WHERE x IN runs) > 0.95;
    MESSAGE: "From {size} = {MIN(sizes):exact} to {MAX(sizes):exact}, the time of the {r.name} grows as {size}^{round(10 * growth_power(r, size, runs)) / 10}"
             + (IF defined(rest) AND _exclusive_time(r, e) < 0.95 * e.wall_time THEN ", and that of the rest as {size}^{round(10 * rest) / 10}." ELSE ".");
    ADVICE: "Unless the problem itself grows so, as a matrix does with its side, look for a search or a loop over all within its loop, and for data that outgrows a cache.";
}

/// What the speed-ups say of the share that does not get faster, whatever the cause. It needs a run on one thread.
NOTE PROPERTY serial_share_limits_speedup(Experiment e) {
    LET
    setof int counts = {x.nr_threads WHERE x IN e.related_runs AND x.nr_threads > 1 AND x.nr_threads <= e.nr_threads
                        AND COUNT(runs_with(x.nr_threads, e)) > 0};
    /// Amdahl's law is a line over 1 / threads, which meets the axis at the serial time.
    share fitted = INTERCEPT(_median_wall_time(n, e), 1 / n WHERE n IN union(counts, {1})) / _median_wall_time(1, e);
    share first = serial_share(MIN(counts), e);
    share last = serial_share(e.nr_threads, e);
    IN
    CONDITION: e.nr_threads > 1 AND (EXISTS x IN runs_with(1, e) SUCH THAT NOT defined(x.further_run))
               AND NOT _is_too_wide(e.program, e) AND last >= notable_serial_share AND last < 0.95;
    MESSAGE: IF last > 1.25 * first + 0.01
             THEN "By Karp and Flatt the serial share rises from {first} on {MIN(counts)} threads to {last} on {e.nr_threads}, so an overhead grows with the threads."
             ELSE "By Karp and Flatt, {fitted} of the time on one thread acts as serial. If that stays so, no number of threads gives a speed-up above {1 / fitted}.";
}

/// Each execution of a region has more work than those before.
NOTE PROPERTY slows_down_over_time(SmRegion r, Experiment e) {
    LET
    int count = executions(r, e);
    time early = _work_between(1, count / 4, r, e);
    time late = _work_between(3 * count / 4, count + 1, r, e);
    IN
    CONDITION: _is_series(r, e) AND late > notable_work_ratio * early AND _rises_steadily(r, e);
    MESSAGE: "The {r.name} gets slower as the run goes on: an execution has {early} of work in the first quarter of its {count:count}, and {late} in the last.";
    ADVICE: "Unless the problem is meant to grow, look for a list or a table that is never emptied, and for data that loses its order in memory.";
}

/// A region's executions change at one point of the run, so its sums are a mix of two behaviours.
NOTE PROPERTY phases_differ(SmRegion r, Experiment e) {
    LET
    int step = _best_step(r, e);
    setof SmInstanceSums kept = summary(r, e).instance_sums;
    time early = _work_between(1, step, r, e);
    time late = _work_between(step, executions(r, e) + 1, r, e);
    share early_waiting = _waiting_between(1, step, r, e);
    share late_waiting = _waiting_between(step, executions(r, e) + 1, r, e);
    IN
    CONDITION: _is_series(r, e) AND NOT _rises_steadily(r, e)
               AND (MAX(early, late) > notable_work_ratio * MIN(early, late) AND _step_in_work(step, kept) > 0.9
                    OR abs(late_waiting - early_waiting) > notable_waiting_change AND _step_in_waiting(step, kept) > 0.9);
    MESSAGE: "The {r.name} changes near execution {step:count} of {executions(r, e):count}. Before, one has {early} of work and waits for "
             "{early_waiting} of its time; after, {late} and {late_waiting}.";
    ADVICE: "Its findings are of both phases together. --delay and --duration record one alone.";
}

TEST "one region grows with the square of the size" {
    experiment { command = "a 10"; wall_time = 0.2 s; run_parameters { name = "n"; text = "10"; value = 10; } region pairs { work = 0.2 s; } region scan { work = 0.2 s; } }
    experiment { command = "a 20"; wall_time = 0.6 s; run_parameters { name = "n"; text = "20"; value = 20; } region pairs { work = 0.8 s; } region scan { work = 0.4 s; } }
    experiment { command = "a 40"; wall_time = 2 s; run_parameters { name = "n"; text = "40"; value = 40; } region pairs { work = 3.2 s; } region scan { work = 0.8 s; } }
    EXPECT grows_faster_than_problem AT pairs WITH contains(message, "n^2, and that of the rest as n^1.");
    EXPECT NO grows_faster_than_problem AT scan;
    EXPECT NO serial_share_limits_speedup;
    ASSERT parameter(e, "n") == 40 AND label(e, "n") == "40" AND NOT defined(parameter(e, "m")) AND COUNT(sweep_over("n", e, all)) == 3;
}

TEST "runs with other parameters are no repeats and no base" {
    experiment { nr_threads = 1; run_parameters { name = "solver"; text = "cg"; } }
    experiment { run_parameters { name = "solver"; text = "gmres"; } }
    experiment { run_parameters { name = "solver"; text = "bicg"; } }
    ASSERT COUNT(repeats(e)) == 1 AND COUNT(base_runs(e)) == 0;
    EXPECT NO serial_share_limits_speedup;
}

TEST "a fifth is serial" {
    experiment { nr_threads = 1; wall_time = 10 s; }
    experiment { nr_threads = 2; wall_time = 6 s; }
    experiment { nr_threads = 4; wall_time = 4 s; }
    EXPECT serial_share_limits_speedup WITH contains(message, "20% of") AND contains(message, "above 5.");
}

TEST "an overhead makes the serial share rise" {
    experiment { nr_threads = 1; wall_time = 10 s; }
    experiment { nr_threads = 2; wall_time = 5.5 s; }
    experiment { nr_threads = 4; wall_time = 4.75 s; }
    EXPECT serial_share_limits_speedup WITH contains(message, "from 10% on 2 threads to 30% on 4");
}

TEST "a ramp, a step and scatter" {
    wall_time = 3 s;
    region ramp { nr_executions = 80; work = 2 s; instance_sums { ordinal = 5, 15, 25, 35, 45, 55, 65, 75; work = 1, 2, 3, 4, 5, 6, 7, 8; } }
    region step { nr_executions = 80; work = 2 s; instance_sums { ordinal = 5, 15, 25, 35, 45, 55, 65, 75; work = 1, 1, 1, 1, 1, 4, 4, 4; } }
    region noisy { nr_executions = 80; work = 2 s; instance_sums { ordinal = 5, 15, 25, 35, 45, 55, 65, 75; work = 1, 2, 7, 1, 5, 1, 6, 3; } }
    EXPECT slows_down_over_time AT ramp;
    EXPECT NO slows_down_over_time AT step;
    EXPECT NO slows_down_over_time AT noisy;
    EXPECT phases_differ AT step WITH contains(message, "near execution 55 of 80");
    EXPECT NO phases_differ AT ramp;
    EXPECT NO phases_differ AT noisy;
}

TEST "the same work is shared out evenly only at first" {
    region loop { nr_executions = 40; work = 1 s; instance_sums { ordinal = 5, 15, 25, 35; work = 2, 2, 2, 2; region_wait = 0, 0, 2, 2; duration = 2, 2, 4, 4; } }
    EXPECT phases_differ WITH contains(message, "and 50%");
}
