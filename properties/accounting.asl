// Divides a region's lost thread-seconds among the catalogue's properties, and turns a loss into a severity.
// Where causes compete, lack of a CPU goes first, then grain too fine for the runtime, then serialisation and
// slow work, then imbalance. The recorder has already passed each wait on to its cause in that order.
//
// Names that begin with an underscore are internal, and may change.

IMPORT "slow_work.asl";

LET
/// Plain threads beside OpenMP or MPI, such as a library's pool. Their CPU time is in no bucket.
setof SmRegionSummary _pools(Experiment e) = IF _is_plain(e) THEN {} ELSE {s IN e.profile WITH s.region.kind == "thread" AND s.role.cpu_time > 0};
time _pool_time(Experiment e) = SUM(s.role.cpu_time WHERE s IN _pools(e));
SmRegionSummary _busiest_pool(Experiment e) = ARGMAX(s.role.cpu_time WHERE s IN _pools(e));
time _all_no_cpu(Experiment e) = SUM(coalesce(s.sums.no_cpu, 0) WHERE s IN e.profile);
time _pool_work(Experiment e) = MAX(0, _pool_time(e) - SUM(c.seconds WHERE s IN _pools(e), c IN coalesce(s.spinning_code, {})));

/// The part of the idle CPUs that no pool has used for work meanwhile. It has first those of threads that sleep or lack one.
share _left_by_pools(Experiment e) =
    IF _pool_work(e) == 0 THEN 1
    ELSE 1 - MIN(1, coalesce(MAX(0, _pool_work(e) - _all_no_cpu(e) - SUM(coalesce(s.sums.sleeping, 0) WHERE s IN e.profile))
                             / SUM(coalesce(s.sums.idle, 0) WHERE s IN e.profile), 0));

/// A pool has had the CPU time that the teams lacked, or much of it.
bool _has_rival_pool(Experiment e) = _pool_time(e) > 20 ms AND _pool_time(e) > _all_no_cpu(e) / 2 AND _all_no_cpu(e) > _pool_time(e) / 10;

/// A few samples name a function by chance.
setof CodeTime _if_enough(setof CodeTime code) = IF SUM(c.seconds WHERE c IN code) >= 10 ms THEN code ELSE undefined;

/// What plain threads ran while CPUs stood idle.
setof CodeTime _code_beside_idle(Experiment e) = {c WHERE s IN e.profile, c IN coalesce(s.late_code, {})};

/// One caller must bring this share of a region's waiting to be singled out.
share dominant_caller_limit = 0.67;

setof StackTime _if_enough_stacks(setof StackTime stacks) = IF SUM(t.seconds WHERE t IN stacks) >= 20 ms THEN stacks ELSE undefined;
setof string _callers(setof StackTime stacks) = {t.node.caller WHERE t IN stacks AND defined(t.node.caller)};
time _through(string caller, setof StackTime stacks) = SUM(t.seconds WHERE t IN stacks AND coalesce(t.node.caller == caller, FALSE));

/// For CALLERS. The stacks are of all r's waiting and overhead together, so they are undefined for a small part of that.
setof StackTime stacks_of_loss(time lost, Region r, Experiment e) =
    IF COUNT(summary(r, e).loss_stacks) == 1 OR 2 * lost >= sync(r, e) + coalesce(sums(r, e).mpi, 0)
    THEN summary(r, e).loss_stacks ELSE undefined;

string _dominant_caller(Region r, Experiment e) =
    ARGMAX(_through(c, summary(r, e).loss_stacks) WHERE c IN _callers(summary(r, e).loss_stacks));
share _dominant_part(Region r, Experiment e) =
    _through(_dominant_caller(r, e), summary(r, e).loss_stacks) / SUM(t.seconds WHERE t IN summary(r, e).loss_stacks);
bool _has_dominant_caller(Region r, Experiment e) =
    coalesce(COUNT(_callers(summary(r, e).loss_stacks)) > 1 AND _dominant_part(r, e) >= dominant_caller_limit, FALSE)
    AND NOT defined(summary(r, e).part_in_basis);
string _dominant_caller_in_words(Region r, Experiment e) =
    "{_dominant_part(r, e):percent} of the waiting comes through one call, in {_dominant_caller(r, e)}.";

/// The wait at r's barrier that has no other known cause.
time own_wait(Region r, Experiment e) = MAX(0, _uneven(sums(r, e)) - _wait_for_slow_work(r, e));

/// The thread that the others waited for at r's barrier, which is the one that waited least.
SmThreadSums straggler(Region r, Experiment e) = ARGMIN(_uneven(t) WHERE t IN summary(r, e).thread_sums);

/// From a trace: the thread that was waited for longest in r, and where it was meanwhile.
WaitCause main_wait_cause(Region r, Experiment e) = ARGMAX(c.seconds WHERE c IN summary(r, e).wait_causes);

/// What the others waited while one thread ran a single or a master. A profile that does not trace waits to their
/// causes has this as the construct's own wait.
time _solo_wait(Region r, Experiment e) =
    IF NOT is_single_or_master(r) THEN 0
    ELSE IF NOT defined(sums(r, e).induced_wait) THEN sums(r, e).region_wait
    ELSE coalesce(MIN(induced_wait(r, e), sums(r, e).held * (summary(r, e).max_team_size - 1)), induced_wait(r, e));

/// Fork, join and barrier, with the waiting for threads that these delayed.
time team_overhead(Region r, Experiment e) =
    IF is_task(r) OR is_task_wait(r) OR member(r.kind, {"critical", "lock", "atomic", "ordered", "mpi", "thread", "join", "wait"}) THEN 0
    ELSE MAX(0, sums(r, e).region_ctrl - coalesce(sums(r, e).chunk_ctrl, 0) + MAX(0, induced_wait(r, e) - _solo_wait(r, e)));

/// With little more work than overhead, what looks like imbalance is the runtime's jitter.
bool _is_too_fine(Region r, Experiment e) =
    coalesce(executions(r, e) >= 100 AND 3 * team_overhead(r, e) > sums(r, e).work + _io(r, e) + _solo_wait(r, e)
             AND team_overhead(r, e) > own_wait(r, e) / 2, FALSE);

/// Of one execution of a loop or of sections. Undefined where neither the runtime nor the source shows them.
float iterations(Region r, Experiment e) = summary(r, e).nr_iterations / executions(r, e);

bool _has_too_few_sections(Region r, Experiment e) =
    is_sections(r) AND coalesce(iterations(r, e) < team_size(r, e) - 0.5, FALSE);

float _nr_at_once(ThreadRole role) = role.lifetime / (role.end - role.start) + (IF coalesce(role.includes_main, FALSE) THEN 1 ELSE 0);

/// The threads of this role are too few for the CPUs, and another role has work too and waits for more. One that only
/// waits for their end does not count.
bool _is_stage(Region r, Experiment e) =
    r.kind == "thread" AND coalesce(_nr_at_once(summary(r, e).role) < width(r, e) - 0.5, FALSE)
    AND EXISTS s IN e.profile SUCH THAT s.region != r
    AND coalesce(s.role.cpu_time > 0.02 * e.wall_time AND s.role.starved * width(r, e) > own_wait(r, e) / 4, FALSE);

/// The call in which plain threads wait longest while a CPU is idle, if that is no lock, barrier or join.
Region _main_queue(Experiment e) = ARGMAX(s.starved WHERE s IN e.profile AND coalesce(s.starved > 0, FALSE)).region;

/// It also seldom waits for work itself.
bool _is_slow_stage(Region r, Experiment e) = _is_stage(r, e) AND coalesce(summary(r, e).role.starved < own_wait(r, e) / 4, FALSE);

time _all_asleep(Experiment e) = IF _is_plain(e) THEN coalesce(sums(e.program, e).sleeping, 0) ELSE 0;

/// While all plain threads sleep, the work comes from outside, as a server's does. The more of that, the less an idle CPU says.
float _self_driven(Experiment e) =
    IF coalesce(_all_asleep(e) > 0.4 * duration(e.program, e), FALSE) THEN 0 ELSE 1 - 1.5 * coalesce(_all_asleep(e) / duration(e.program, e), 0);

/// So short a wait is for a thread to start or to end, and no imbalance.
bool _is_brief_join(Region r, Experiment e) =
    r.kind == "join" AND coalesce(executions(r, e) >= 100 AND own_wait(r, e) < 30 us * executions(r, e) * width(r, e), FALSE);

/// The thread-seconds that r's team waited because its work was uneven, and for no other known reason.
time imbalance(Region r, Experiment e) =
    IF is_task_wait(r) OR r.kind == "task" OR _has_too_few_sections(r, e) OR _is_too_fine(r, e) OR _is_brief_join(r, e)
    OR (r.kind == "thread" AND (_is_slow_stage(r, e) OR _self_driven(e) == 0)) OR (is_single_or_master(r) AND NOT defined(sums(r, e).induced_wait)) THEN 0
    ELSE own_wait(r, e);

/// Waiting for and taking a lock, with the barrier waiting that this causes.
time lock_loss(Region r, Experiment e) =
    sums(r, e).cross_thread_dep_wait + coalesce(sums(r, e).cross_thread_dep_ctrl, 0)
    + (IF is_lock(r) THEN induced_wait(r, e) ELSE 0);

time _task_wait(Region r, Experiment e) = sums(r, e).region_wait + coalesce(sums(r, e).region_ctrl, 0);

bool _has_many_tasks(Region r, Experiment e) =
    is_task(r) AND coalesce(executions(r, e) >= 100 AND sums(r, e).region_ctrl > 0, FALSE) AND NOT _copies_for_tasks(r, e);
time _all_task_ctrl(Experiment e) = SUM(s.sums.region_ctrl WHERE s IN e.profile AND _has_many_tasks(s.region, e));

/// Waits as short as handing a task over are the runtime's cost for tasks that are too small.
bool _is_brief_task_wait(Region r, Experiment e) =
    is_task_wait(r) AND coalesce(_task_wait(r, e) / executions(r, e) < 5 us, FALSE) AND _all_task_ctrl(e) > 0;

/// The CPUs that the run's threads could use together.
float _cpus(Experiment e) =
    MIN(coalesce(e.system.nr_bound_cpus, e.system.nr_cpus), coalesce(e.system.cpu_quota, 1e9));

bool _is_too_wide(Region r, Experiment e) = coalesce(width(r, e) > _cpus(e) + 0.05, FALSE);
bool _is_oversubscribed(Region r, Experiment e) = _is_too_wide(r, e) OR _has_rival_pool(e);

bool _is_mpi_startup(Region r) = member(r.mpi_function, {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"});

/// While a thread is in MPI, its team-mates are idle or wait for it at their next barrier. This is the thread time that
/// goes with each of its seconds.
float _mpi_factor(Region r, Experiment e) = coalesce(1 + (coalesce(sums(r, e).idle, 0) + induced_wait(r, e)) / sums(r, e).mpi, 1);

/// The wall time in which a rank's first thread is not in MPI.
time _outside_mpi(MpiRank k, Experiment e) =
    coalesce(UNIQUE({t IN summary(e.program, e).thread_sums WITH t.process == k.process AND t.thread == 0}).duration, e.wall_time)
    - SUM(t.mpi WHERE s IN {s IN e.profile WITH s.region.kind == "mpi"}, t IN s.thread_sums AND t.process == k.process AND t.thread == 0);

/// With more threads than CPUs, this part of the time in MPI goes on waiting for ranks that have none.
share _mpi_without_cpu(Region r, Experiment e) =
    IF _is_too_wide(r, e) AND NOT _is_mpi_startup(r) THEN 1 - _cpus(e) / width(r, e) ELSE 0;

/// A team's wait within the library whose pool competes with it is a wait for that pool.
bool _waits_for_pool(Region r, Experiment e) =
    _has_rival_pool(e) AND member(r.kind, {"wait", "lock"})
    AND coalesce(r.module == _busiest_pool(e).role.module
                 OR EXISTS t IN summary(r, e).loss_stacks SUCH THAT t.node.is_library AND t.node.module == _busiest_pool(e).role.module, FALSE);

/// Sleeping in a team, with the barrier waiting that this causes.
time _sleep_loss(Region r, Experiment e) = IF r.kind == "wait" THEN coalesce(sums(r, e).sleeping, 0) + induced_wait(r, e) ELSE 0;

time _cpu_loss(Region r, Experiment e) =
    sums(r, e).no_cpu + coalesce(sums(r, e).no_cpu_wait, 0) + (IF _waits_for_pool(r, e) THEN _sleep_loss(r, e) + lock_loss(r, e) ELSE 0)
    + (IF is_mpi_call(r) THEN _mpi_without_cpu(r, e) * _mpi_factor(r, e) * sums(r, e).mpi ELSE 0);

/// The wall time that the whole run lost to threads without a CPU.
time _total_cpu_loss(Experiment e) = SUM(coalesce(_cpu_loss(s.region, e) / width(s.region, e), 0) WHERE s IN e.profile);

bool _lies_within(CallPath path, Region basis) =
    defined(path) AND (path.region == basis OR _lies_within(path.parent, basis));

bool _lies_in_team(CallPath path) =
    defined(path.parent) AND (NOT _is_scope(path.region) OR _lies_in_team(path.parent));

bool _is_nested(Region r, Experiment e) = EXISTS p IN summary(r, e).path_sums SUCH THAT _lies_in_team(p.path.parent);

/// How much of r ran within the basis.
float _part_within(Region r, Experiment e, Region basis) =
    IF basis == e.program OR basis == r THEN 1
    ELSE coalesce(summary(r, e).part_in_basis, SUM(p.duration WHERE p IN summary(r, e).path_sums AND _lies_within(p.path, basis)) / duration(r, e), 0);

/// The severity of losing so many thread-seconds in r: the wall time that they cost, as a share of the basis.
share loss_share(time lost, Region r, Experiment e, Region rank_basis) =
    MIN(1, lost / width(r, e) * _part_within(r, e, rank_basis) / wall_time(rank_basis, e));

/// One slip of the scheduler weighs more in a short run.
float _length_confidence(Experiment e) = 1 - 0.5 * 10 ms / (e.wall_time + 10 ms);

/// Another tool's own cost is within its figures. Its profile is partial if those cannot be true.
float _import_confidence(Experiment e) = IF NOT defined(e.imported_from) THEN 1 ELSE IF e.complete THEN 0.9 ELSE 0.3;

/// The part of measurement_confidence that holds for the whole run.
float run_confidence(Experiment e) =
    _length_confidence(e) * (IF _is_instrumented(e) THEN 0.3 ELSE 1) * _import_confidence(e) * (IF _is_predicted(e) THEN 0.7 ELSE 1)
    * (1 - MIN(0.5, 2 * _total_cpu_loss(e) / e.wall_time))
    * (IF _is_oversubscribed(e.program, e) THEN 0.6 ELSE 1)
    * (1 - 0.5 * MIN(1, coalesce(sums(e.program, e).unmeasured / duration(e.program, e), 0)));

bool _is_contended(Experiment e) = _all_no_cpu(e) > 0.1 * duration(e.program, e);

/// Where the probe takes longer than a lock is held or a task runs, threads meet in another rhythm than without it.
bool _is_disturbed(Region r, Experiment e) =
    (is_task(r) OR member(r.kind, {"critical", "lock", "atomic"}))
    AND coalesce(sums(r, e).probe > MAX(sums(r, e).work + _io(r, e), sums(r, e).held), FALSE);

/// How far r's figures can be trusted, from 0 to 1. It falls with a short run, with threads that lacked a CPU, with
/// time that was not measured, and with a probe cost that is a large part of r or of the work in it.
float measurement_confidence(Region r, Experiment e) =
    run_confidence(e) * (1 - MIN(0.5, coalesce(sums(r, e).probe / duration(r, e), 0)))
    * (IF _is_disturbed(r, e) THEN 0.75 ELSE 1);

string _times(int n) = IF n == 1 THEN "once" ELSE "{n:count} times";

/// The nearest of 1, 2, 5, 10, 20, 50... that is not below x.
int _round_up(float x) =
    IF x <= 1 THEN 1 ELSE IF x <= 2 THEN 2 ELSE IF x <= 5 THEN 5 ELSE IF x > 1e12 THEN 1000000000000
    ELSE 10 * _round_up(x / 10);

int _round_down(float x) = IF x < 2 THEN 1 ELSE IF x < 5 THEN 2 ELSE IF x < 10 THEN 5
    ELSE IF x > 1e12 THEN 1000000000000 ELSE 10 * _round_down(x / 10);

// Other names for these, which files that were copied from the catalogue may use.
float _iterations(Region r, Experiment e) = iterations(r, e);
time _own_wait(Region r, Experiment e) = own_wait(r, e);
time _lock_loss(Region r, Experiment e) = lock_loss(r, e);
time _team_overhead(Region r, Experiment e) = team_overhead(r, e);
float _run_confidence(Experiment e) = run_confidence(e);
SmThreadSums _straggler(Region r, Experiment e) = straggler(r, e);
WaitCause _main_cause(Region r, Experiment e) = main_wait_cause(r, e);
setof StackTime _stacks_of_loss(time lost, Region r, Experiment e) = stacks_of_loss(lost, r, e);
IN

TEST "a loss becomes wall time by the region's own width" {
    nr_threads = 2;
    region wide { width = 100; region_wait = 10 s; }
    region usual { region_wait = 0.2 s; }
    ASSERT near(loss_share(10 s, wide, e, e.program), 0.1);
    ASSERT near(loss_share(0.2 s, usual, e, e.program), 0.1);
}

TEST "within a basis, only the part of a region that ran there counts" {
    path root { region = whole; }
    path in_solver { region = solver; parent = root; }
    path inside { region = guard; parent = in_solver; }
    path outside { region = guard; parent = root; }
    region whole { kind = "program"; }
    region solver { duration = 1 s; }
    region guard { duration = 0.4 s; path_sums { path = inside, outside; duration = 0.1 s, 0.3 s; } }
    ASSERT near(loss_share(0.4 s, guard, e, solver), 0.1);
}

TEST "confidence falls with the probe's share, and with a lack of CPUs" {
    wall_time = 100 s;
    region long { duration = 100 s; probe = 1 ms; }
    region tiny { duration = 1 s; probe = 0.4 s; no_cpu = 20 s; }
    ASSERT near(measurement_confidence(long, e), 0.8);
    ASSERT near(measurement_confidence(tiny, e), 0.48);
}

TEST "advice uses round numbers" {
    ASSERT _round_up(0.3) == 1 AND _round_up(3) == 5 AND _round_up(11) == 20 AND _round_up(700) == 1000;
    ASSERT _round_down(0.3) == 1 AND _round_down(3) == 2 AND _round_down(99) == 50;
}
