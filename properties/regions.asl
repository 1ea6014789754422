// What kind of region and of run something is, and its plainest figures.

LET
SmSums _sums(Region r, Experiment e) = summary(r, e).sums;
int _executions(Region r, Experiment e) = summary(r, e).nr_executions;
float _team(Region r, Experiment e) = coalesce(summary(r, e).team_size, e.nr_threads);
time _induced(Region r, Experiment e) = coalesce(_sums(r, e).induced_wait, 0);

bool _is_loop(Region r) = r.kind == "for" OR r.kind == "parallel for";
bool _is_sections(Region r) = r.kind == "sections" OR r.kind == "parallel sections";
bool _is_task(Region r) = r.kind == "task" OR r.kind == "taskloop";
bool _is_task_wait(Region r) = r.kind == "taskwait" OR r.kind == "taskgroup";
bool _is_scope(Region r) = r.kind == "user" OR r.kind == "function";
/// Whether the region's buckets are of serial code. Those of a user's region or a function always are.
bool _is_serial(Region r) = r.kind == "serial" OR _is_scope(r);
bool _is_mpi(Region r) = r.kind == "mpi";
bool _is_solo(Region r) = r.kind == "single" OR r.kind == "master";

time _io(Region r, Experiment e) = coalesce(_sums(r, e).io, 0);
string _serial_name(Region r) = IF _is_scope(r) THEN "serial code in {r.name}" ELSE r.name;
bool _used_mpi(Experiment e) = EXISTS s IN e.profile SUCH THAT _is_mpi(s.region);
/// Whether the run's threads are plain ones, which no OpenMP runtime has started.
bool _is_plain(Experiment e) = defined(e.concurrency);
bool _used_openmp(Experiment e) =
    NOT _is_plain(e) AND EXISTS s IN e.profile SUCH THAT
        s.region != e.program AND NOT _is_serial(s.region) AND NOT _is_mpi(s.region) AND s.region.kind != "thread";
bool _is_parallel(Experiment e) = _used_openmp(e) OR _used_mpi(e) OR _is_plain(e);

/// The time of serial code's one thread, apart from its I/O.
time _work_and_sleep(SmSums sums) = sums.work + coalesce(sums.sleeping, 0);

/// The wait at a barrier that the recorder has traced to no cause.
time _uneven(SmSums sums) = MAX(0, sums.region_wait - coalesce(sums.passed_on_wait, 0));
bool _is_one_of(string name, setof string patterns) = EXISTS pattern IN patterns SUCH THAT matches(name, pattern);
bool _is_instrumented(Experiment e) = coalesce(e.memory_method == "exact", FALSE);
IN
