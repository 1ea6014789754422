// What kind of region and of run something is, and its plainest figures.

LET
/// Where the thread time of r went. Undefined if r did not run in e.
SmSums sums(Region r, Experiment e) = summary(r, e).sums;
/// A team's construct counts once for the whole team.
int executions(Region r, Experiment e) = summary(r, e).nr_executions;
/// The mean size of the teams that ran r.
float team_size(Region r, Experiment e) = coalesce(summary(r, e).team_size, e.nr_threads);
/// The thread-seconds that others waited at barriers because r had held up the last thread.
time induced_wait(Region r, Experiment e) = coalesce(sums(r, e).induced_wait, 0);

/// A loop that a team shares, with or without "parallel".
bool is_loop(Region r) = r.kind == "for" OR r.kind == "parallel for";
/// Sections, with or without "parallel".
bool is_sections(Region r) = r.kind == "sections" OR r.kind == "parallel sections";
/// A task or a taskloop.
bool is_task(Region r) = r.kind == "task" OR r.kind == "taskloop";
/// A taskwait or a taskgroup.
bool is_task_wait(Region r) = r.kind == "taskwait" OR r.kind == "taskgroup";
/// What threads take turns at: a critical section, a lock, an atomic that the runtime serves, or an ordered block.
bool is_lock(Region r) = member(r.kind, {"critical", "lock", "atomic", "ordered"});
bool _is_scope(Region r) = r.kind == "user" OR r.kind == "function";
/// Whether the region's buckets are of serial code. Those of a user's region or a function always are.
bool is_serial(Region r) = r.kind == "serial" OR _is_scope(r);
/// A line that calls MPI.
bool is_mpi_call(Region r) = r.kind == "mpi";
/// What one thread of a team runs alone.
bool is_single_or_master(Region r) = r.kind == "single" OR r.kind == "master";

time _io(Region r, Experiment e) = coalesce(sums(r, e).io, 0);
string _serial_name(Region r) = IF _is_scope(r) THEN "serial code in {r.name}" ELSE r.name;
bool _used_mpi(Experiment e) = EXISTS s IN e.profile SUCH THAT is_mpi_call(s.region);
/// Whether the run's threads are plain ones, which no OpenMP runtime has started.
bool _is_plain(Experiment e) = defined(e.concurrency);
bool _used_openmp(Experiment e) =
    NOT _is_plain(e) AND EXISTS s IN e.profile SUCH THAT
    s.region != e.program AND NOT is_serial(s.region) AND NOT is_mpi_call(s.region) AND s.region.kind != "thread";
bool _is_parallel(Experiment e) = _used_openmp(e) OR _used_mpi(e) OR _is_plain(e);

/// The time of serial code's one thread, apart from its I/O.
time _work_and_sleep(SmSums sums) = sums.work + coalesce(sums.sleeping, 0);

/// The wait at a barrier that the recorder has traced to no cause.
time _uneven(SmSums sums) = MAX(0, sums.region_wait - coalesce(sums.passed_on_wait, 0));
bool _is_one_of(string name, setof string patterns) = EXISTS pattern IN patterns SUCH THAT matches(name, pattern);
bool _is_instrumented(Experiment e) = coalesce(e.memory_method == "exact", FALSE);

setof CodeTime _generator_calls(Region r, Experiment e) =
    {c IN coalesce(sums(r, e).samples, {}) WITH coalesce(_is_one_of(c.function, {"rand", "random", "drand48", "lrand48", "mrand48"}), FALSE)};

/// In the C library's generators that keep one state for all threads. The others share their inner functions with these.
time _in_shared_generator(Region r, Experiment e) =
    IF COUNT(_generator_calls(r, e)) == 0 THEN 0
    ELSE SUM(c.seconds WHERE c IN sums(r, e).samples AND coalesce(_is_one_of(c.function, {"rand", "random", "random_r", "*rand48*", "*lll_lock*"}), FALSE));

// Other names for these, which files that were copied from the catalogue may use.
SmSums _sums(Region r, Experiment e) = sums(r, e);
int _executions(Region r, Experiment e) = executions(r, e);
float _team(Region r, Experiment e) = team_size(r, e);
time _induced(Region r, Experiment e) = induced_wait(r, e);
bool _is_loop(Region r) = is_loop(r);
bool _is_sections(Region r) = is_sections(r);
bool _is_task(Region r) = is_task(r);
bool _is_task_wait(Region r) = is_task_wait(r);
bool _is_serial(Region r) = is_serial(r);
bool _is_mpi(Region r) = is_mpi_call(r);
bool _is_solo(Region r) = is_single_or_master(r);
IN
