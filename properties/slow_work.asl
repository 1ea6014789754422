// Divides a region's work among the causes that make a busy thread slow. What one run shows goes first: the C library's
// locks, atomics, private copies and the kernel. Then comes what only further runs show. Each cause also takes the
// waiting at the barrier that it explains.

IMPORT "regions.asl";

LET
/// A page fault takes no longer than this in the kernel.
time longest_page_fault = 10 us;

/// Memory counts as mapped again and again once the faults have brought in so many times the most that the program held.
/// A page that is read before it is written faults twice.
float least_page_turnover = 2.5;

/// Fewer samples than this may be chance.
time _few_samples = 5 ms;

setof SlowCode _slow_code(SmSums sums, string kind) = {c IN coalesce(sums.slow_code, {}) WITH c.kind == kind};
time _sampled(SmSums sums, string kind) = SUM(c.seconds WHERE c IN _slow_code(sums, kind));
SlowCode _slowest_line(Region r, Experiment e, string kind) = ARGMAX(c.seconds WHERE c IN _slow_code(sums(r, e), kind) AND defined(c.name));
bool _shows(Region r, Experiment e, string kind) = _sampled(sums(r, e), kind) >= MAX(_few_samples, 1.5 * coalesce(e.sample_period, 0));

int _nr_faults(SmSums sums) = coalesce(sums.kernel_use.nr_page_faults, 0);
time _counted_in_kernel(SmSums sums) = MAX(0, coalesce(sums.kernel_use.seconds, 0) - coalesce(sums.io, 0));
time _hidden_sleep(SmSums sums) = MAX(0, coalesce(sums.kernel_use.asleep, 0) - coalesce(sums.io, 0));

bool _samples_lack_kernel(Experiment e) = coalesce(e.sampling == "perf", FALSE);

time _unsampled(SmSums sums, Experiment e) =
    MAX(0, coalesce(sums.work, 0) - (IF _is_plain(e) THEN 0 ELSE _hidden_sleep(sums)) - SUM(c.seconds WHERE c IN coalesce(sums.samples, {})));

/// The kernel's own count is often a third too low, and is smeared over neighbouring regions. What the samples from perf
/// lack of the work is more exact, where there are enough of them.
float _kernel_scale(Experiment e) =
    IF NOT _samples_lack_kernel(e) THEN 1
    ELSE coalesce(SUM(MIN(_unsampled(s.sums, e), 2.5 * _counted_in_kernel(s.sums)) WHERE s IN e.profile) / SUM(_counted_in_kernel(s.sums) WHERE s IN e.profile), 1);

time _in_kernel(SmSums sums, Experiment e) =
    IF _samples_lack_kernel(e) AND coalesce(sums.work > 10 * _few_samples, FALSE) THEN MIN(_unsampled(sums, e), 4 * _counted_in_kernel(sums))
    ELSE _counted_in_kernel(sums) * _kernel_scale(e);

float _peak_memory(Experiment e) = e.peak_memory * coalesce(e.nr_processes, 1);
float _fresh_memory(Experiment e) = SUM(a.size WHERE a IN coalesce(e.fresh_memory, {}));

/// Beside the faults themselves: giving the pages back, and clearing huge ones. That may be in any region.
share _paging_part(Experiment e) =
    coalesce((e.nr_page_faults * longest_page_fault / 10 + 0.25 ns * MAX(_peak_memory(e), _fresh_memory(e))) / SUM(_in_kernel(s.sums, e) WHERE s IN e.profile), 0);

time _fault_time(SmSums sums, Experiment e) = MIN(_in_kernel(sums, e), _nr_faults(sums) * longest_page_fault + _paging_part(e) * _in_kernel(sums, e));

/// Faults that take long are of huge pages, so their number says too little.
float _mapped_memory(Experiment e) =
    MAX(e.nr_page_faults * coalesce(e.system.page_size, 4096),
        IF SUM(_fault_time(s.sums, e) WHERE s IN e.profile) > e.nr_page_faults * longest_page_fault / 2 THEN _fresh_memory(e) ELSE 0);

/// The share of the faults that the program would not have if it kept its memory.
share _repeated_faults(Experiment e) =
    IF coalesce(_mapped_memory(e) > least_page_turnover * _peak_memory(e), FALSE) THEN 1 - _peak_memory(e) / _mapped_memory(e) ELSE 0;

/// The recorder sees the program's own locks, whose waits are ranked where they are taken.
bool _is_recorded_lock(string function) =
    _is_one_of(function, {"pthread_*", "sem_*", "mtx_*", "cnd_*", "*mutex*", "*_lock*", "*unlock*", "*lock_guard*", "*condition*", "*::notify*"});

bool _has_library_lock(Region r, Experiment e) =
    _shows(r, e, "library lock") AND NOT coalesce(_is_recorded_lock(_slowest_line(r, e, "library lock").library_function), TRUE)
    AND NOT is_lock(r) AND NOT is_serial(r);

setof SlowCode _ways_into_kernel(Region r, Experiment e) = union(_slow_code(sums(r, e), "system call"), _slow_code(sums(r, e), "library lock"));

/// Waking other threads belongs to their waits, and a loop that watches the clock would only turn more often. Without
/// samples of the calls, neither can be ruled out.
bool _calls_kernel_to_wait(Region r, Experiment e) =
    NOT defined(e.call_nodes)
    OR 3 * SUM(c.seconds WHERE c IN _ways_into_kernel(r, e) AND (_is_recorded_lock(c.library_function) OR _is_one_of(c.library_function, {"clock_gettime", "*sleep*", "*yield"})))
    > SUM(c.seconds WHERE c IN _ways_into_kernel(r, e))
    OR _is_plain(e) AND COUNT(_ways_into_kernel(r, e)) == 0;

time _in_system_calls(SmSums sums, Experiment e) = _in_kernel(sums, e) - _fault_time(sums, e);

/// Among brief executions, the kernel's count cannot tell the work from the waits beside it.
time _kernel_time_of_waits(SmSums sums, Region r, Experiment e) =
    IF coalesce(sums(r, e).duration / executions(r, e) > 5 ms * team_size(r, e), FALSE) OR _is_plain(e) THEN 0
    ELSE coalesce(sums.region_wait, 0) + coalesce(sums.region_ctrl, 0) + coalesce(sums.idle, 0) / MAX(1, width(r, e) - 1);

/// Where plain threads count as one, a sleeper leaves no CPU of the run idle.
time _lost_sleep(SmSums sums, Experiment e) = IF e.nr_threads > 1 THEN _hidden_sleep(sums) ELSE 0;

/// A lock's waiters call the kernel, and sleep there.
time _in_library_lock(SmSums sums, Experiment e) =
    _sampled(sums, "library lock") + _lost_sleep(sums, e) + (IF _samples_lack_kernel(e) THEN _in_system_calls(sums, e) ELSE 0);

/// What the lock guards moves between the cores with it, which slows the rest of the call, the more so the hotter the lock.
time _behind_library_lock(SmSums sums, Experiment e) =
    _sampled(sums, "locked call") * MIN(0.9, coalesce(1.25 * _in_library_lock(sums, e) / (_in_library_lock(sums, e) + _sampled(sums, "locked call")), 0));

setof SlowCode _all_copies(Experiment e) = {c WHERE s IN e.profile, c IN _slow_code(s.sums, "private copy")};

/// A task's copies are made while it is created, which is the runtime's cost and no work. With libomp their samples are the creator's.
bool _copies_for_tasks(Region r, Experiment e) =
    is_task(r) AND coalesce(sums(r, e).region_ctrl > 5 us * executions(r, e), FALSE)
    AND MAX(_sampled(sums(r, e), "private copy"), SUM(c.seconds WHERE c IN _all_copies(e) AND c.line == r.line AND c.file == r.file))
    > MAX(_few_samples, 0.15 * sums(r, e).region_ctrl);

/// The causes that one run shows.
ENUM _Cause { _library_lock, _atomics, _copies, _faults_again, _system_calls }
setof _Cause _causes = {_library_lock, _atomics, _copies, _faults_again, _system_calls};

/// In the sums of r, or in those of one of its threads.
time _claimed(_Cause cause, SmSums sums, Region r, Experiment e) =
    IF cause == _library_lock
    THEN (IF _has_library_lock(r, e) THEN _in_library_lock(sums, e) + _behind_library_lock(sums, e) ELSE 0)
    ELSE IF cause == _atomics THEN (IF _shows(r, e, "atomic") THEN _sampled(sums, "atomic") ELSE 0)
    ELSE IF cause == _copies THEN (IF _shows(r, e, "private copy") AND NOT _copies_for_tasks(r, e) THEN _sampled(sums, "private copy") ELSE 0)
    ELSE IF cause == _faults_again THEN _fault_time(sums, e) * _repeated_faults(e)
    ELSE IF _has_library_lock(r, e) OR is_mpi_call(r) OR _calls_kernel_to_wait(r, e) THEN 0
    ELSE MAX(0, MIN(_in_system_calls(sums, e), 1.5 * _counted_in_kernel(sums)) - coalesce(sums.probe, 0) - _kernel_time_of_waits(sums, r, e))
         * (1 + (IF _samples_lack_kernel(e) THEN MIN(0.5, coalesce(_sampled(sums, "system call") / _in_system_calls(sums, e), 0)) ELSE 0));

bool _has_evidence(Region r, Experiment e) =
    (defined(sums(r, e).slow_code) OR defined(sums(r, e).kernel_use)) AND NOT _is_instrumented(e);

/// The sleeping of plain threads is no part of their work.
time _claimed_sleep(Region r, Experiment e) = IF _is_plain(e) AND _has_library_lock(r, e) THEN _lost_sleep(sums(r, e), e) ELSE 0;

/// The figures are sampled, and so may add up to more than the work.
share _fitted(Region r, Experiment e) =
    MIN(1, coalesce((sums(r, e).work + _claimed_sleep(r, e)) / SUM(_claimed(cause, sums(r, e), r, e) WHERE cause IN _causes), 1));

time _work_for(_Cause cause, Region r, Experiment e) =
    IF _has_evidence(r, e) THEN _claimed(cause, sums(r, e), r, e) * _fitted(r, e) ELSE 0;

time _seen_work(Region r, Experiment e) =
    IF _has_evidence(r, e) THEN SUM(_work_for(cause, r, e) WHERE cause IN _causes) - _claimed_sleep(r, e) ELSE 0;

SmThreadSums _last_thread(Region r, Experiment e) = ARGMIN(_uneven(t) WHERE t IN summary(r, e).thread_sums);

/// Waiting for one thread is a cause's as far as that thread has more of it. These causes also hit threads unevenly, so
/// they have their share of the waiting that moves between threads, and of a moderate difference.
time _wait_by(SmThreadSums t, SmThreadSums last, _Cause cause, share part, Region r, Experiment e) =
    part * _uneven(last)
    + MAX(0, MIN(_uneven(t) - _uneven(last),
                 MAX(_claimed(cause, last, r, e) - _claimed(cause, t, r, e),
                     part * MIN(_uneven(t) - _uneven(last), (IF cause == _library_lock OR cause == _atomics THEN 1 ELSE 0.3) * last.work))));

time _wait_claimed(_Cause cause, Region r, Experiment e) =
    IF _work_for(cause, r, e) == 0 THEN 0
    ELSE coalesce(SUM(_wait_by(t, _last_thread(r, e), cause, MIN(1, _work_for(cause, r, e) / sums(r, e).work), r, e) WHERE t IN summary(r, e).thread_sums), 0);

time _all_wait_claimed(Region r, Experiment e) = IF _has_evidence(r, e) THEN SUM(_wait_claimed(cause, r, e) WHERE cause IN _causes) ELSE 0;
time _seen_wait(Region r, Experiment e) = IF _all_wait_claimed(r, e) > 0 THEN MIN(_all_wait_claimed(r, e), _uneven(sums(r, e))) ELSE 0;

time _wait_for(_Cause cause, Region r, Experiment e) =
    IF _seen_wait(r, e) > 0 THEN _wait_claimed(cause, r, e) * _seen_wait(r, e) / _all_wait_claimed(r, e) ELSE 0;

/// While serial code is slow, the other threads are idle for longer.
float _threads_held(Region r, Experiment e) = IF is_serial(r) THEN width(r, e) ELSE 1;

/// The thread-seconds that a cause costs in r.
time _loss_to(_Cause cause, Region r, Experiment e) = _work_for(cause, r, e) * _threads_held(r, e) + _wait_for(cause, r, e);

// What further runs show.

time _unseen_work(Region r, Experiment e) = sums(r, e).work - _seen_work(r, e);
time _work_percentile(float percent, Region r, setof Experiment runs) =
    PERCENTILE(percent, _unseen_work(r, x) WHERE x IN runs AND defined(sums(r, x).work));
time _usual_work(Region r, setof Experiment runs) = _work_percentile(50, r, runs);

/// The standard error of that median, by the quartiles. Of few runs, it is taken to be 3.5%.
time _scatter(Region r, setof Experiment runs) =
    IF COUNT(runs) < 3 THEN 0.035 * _usual_work(r, runs) ELSE (_work_percentile(75, r, runs) - _work_percentile(25, r, runs)) / sqrt(COUNT(runs));

/// How much more work r has in the first runs than in the others; 0 if that may be chance.
time _more_work(Region r, setof Experiment runs, setof Experiment others) =
    IF coalesce(_usual_work(r, runs) - _usual_work(r, others)
                > 2 * sqrt(pow(_scatter(r, runs), 2) + pow(_scatter(r, others), 2)) + 0.01 * _usual_work(r, others), FALSE)
    THEN _usual_work(r, runs) - _usual_work(r, others) ELSE 0;

string _flushing = "--flush-denormals";

time _usual_wait(Region r, setof Experiment runs) = MEDIAN(_uneven(sums(r, x)) WHERE x IN runs AND defined(sums(r, x).region_wait));

time _denormal_work(Region r, Experiment e) =
    IF COUNT(varied_runs(e, _flushing)) > 0 AND NOT defined(e.further_run) AND executions(r, e) > 0
    THEN MIN(_unseen_work(r, e), _more_work(r, repeats(e), varied_runs(e, _flushing))) ELSE 0;

time _denormal_wait(Region r, Experiment e) =
    IF _denormal_work(r, e) > 0
    THEN MAX(0, MIN(coalesce(_usual_wait(r, repeats(e)) - _usual_wait(r, varied_runs(e, _flushing)), 0), _uneven(sums(r, e)) - _seen_wait(r, e),
                    _denormal_work(r, e) * (team_size(r, e) - 1))) ELSE 0;

/// A few disturbed runs widen the scatter, although nearly all runs may agree on the order.
bool _is_mostly_more(Region r, setof Experiment runs, setof Experiment others) =
    coalesce(COUNT(runs) >= 5 AND COUNT(others) >= 5 AND _work_percentile(25, r, runs) > _usual_work(r, others)
             AND _usual_work(r, runs) > _work_percentile(75, r, others), FALSE);

/// How much more work r has than with the fewest threads, beyond what the causes above take.
time _inflation(Region r, Experiment e) =
    IF COUNT(base_runs(e)) == 0 OR is_serial(r) THEN 0
    ELSE MAX(0, (IF _is_mostly_more(r, repeats(e), base_runs(e)) THEN _usual_work(r, repeats(e)) - _usual_work(r, base_runs(e))
                 ELSE _more_work(r, repeats(e), base_runs(e))) - _denormal_work(r, e));

time _usually_sampled(Region r, setof Experiment runs, string kind) =
    coalesce(AVG(_sampled(sums(r, x), kind) WHERE x IN runs AND defined(sums(r, x).work)), 0);

/// The slow access also holds up the instructions around it, whose samples do not count for it.
time _sharing_reach(Region r, Experiment e, string kind) = 1.5 * _usually_sampled(r, repeats(e), kind);

/// Atomics on a large array seldom meet in the samples. That they contend shows in that they take longer than on one thread.
time _scattered_atomics(Region r, Experiment e) =
    IF _inflation(r, e) == 0 THEN 0
    ELSE MAX(0, MIN(_inflation(r, e), 1.5 * (_usually_sampled(r, repeats(e), "scattered atomic") + _usually_sampled(r, repeats(e), "atomic")
                                             - _usually_sampled(r, base_runs(e), "scattered atomic"))));

time _falsely_shared_work(Region r, Experiment e) =
    IF _inflation(r, e) > 0 THEN MIN(_inflation(r, e) - _scattered_atomics(r, e), _sharing_reach(r, e, "false sharing")) ELSE 0;
time _truly_shared_work(Region r, Experiment e) =
    IF _inflation(r, e) > 0 THEN MIN(_inflation(r, e) - _scattered_atomics(r, e) - _falsely_shared_work(r, e), _sharing_reach(r, e, "true sharing")) ELSE 0;

time _shared_work(Region r, Experiment e) = _scattered_atomics(r, e) + _falsely_shared_work(r, e) + _truly_shared_work(r, e);

/// Threads get a contended line unevenly, so sharing has the part of the waiting that it has of the work.
time _wait_for_sharing(time work, Region r, Experiment e) =
    IF work > 0 THEN coalesce(MAX(0, _uneven(sums(r, e)) - _seen_wait(r, e) - _denormal_wait(r, e)) * MIN(1, work / _usual_work(r, repeats(e))), 0) ELSE 0;

time _wait_for_slow_work(Region r, Experiment e) = _seen_wait(r, e) + _denormal_wait(r, e) + _wait_for_sharing(_shared_work(r, e), r, e);

time _unshared_inflation(Region r, Experiment e) = _inflation(r, e) - _shared_work(r, e);

/// On one CPU threads do not slow each other, so what they have beyond one thread's work is more work. Switching
/// between them disturbs a brief execution too much to tell.
bool _can_replicate(Region r, Experiment e) =
    _unshared_inflation(r, e) > 0 AND NOT _is_plain(e) AND coalesce(sums(r, e).work / executions(r, e) > 0.2 ms * team_size(r, e), FALSE);

time _work_on_one_cpu(Region r, Experiment e) =
    IF _can_replicate(r, e) THEN _more_work(r, varied_runs(e, _one_cpu), base_runs(e)) ELSE 0;

time _replicated(Region r, Experiment e) =
    IF _work_on_one_cpu(r, e) == 0 OR _work_on_one_cpu(r, e) < 0.2 * _usual_work(r, base_runs(e)) THEN 0
    ELSE IF _work_on_one_cpu(r, e) > 0.6 * _unshared_inflation(r, e) THEN _unshared_inflation(r, e) ELSE _work_on_one_cpu(r, e);

/// A loop that goes through more than this on each thread does not fit a core's own cache.
bytes streaming_footprint = 2097152;

/// Half of the instructions of any loop may be loads and stores, and they alone say little.
bool _waits_for_memory(HotLoop loop) = coalesce(loop.memory_share >= 0.6 AND loop.footprint >= streaming_footprint, FALSE);

setof HotLoop _streaming_loops(Region r, Experiment e) = {loop IN coalesce(summary(r, e).hot_loops, {}) WITH _waits_for_memory(loop)};

share _streaming_part(Region r, Experiment e) =
    MIN(1, coalesce(AVG(SUM(loop.seconds WHERE loop IN _streaming_loops(r, x)) / SUM(c.seconds WHERE c IN sums(r, x).samples)
                        WHERE x IN repeats(e) AND SUM(c.seconds WHERE c IN sums(r, x).samples) > 0), 0));

/// The trial is of all the CPUs, and so says nothing of a team that leaves many out.
float _team_slowdown(Experiment e) =
    IF coalesce(e.nr_threads >= 0.75 * e.system.nr_cpus, FALSE) THEN coalesce(AVG(x.system.team_slowdown WHERE x IN e.related_runs AND defined(x.system.team_slowdown)), 1) ELSE 1;

/// A loop that waits for memory feels a slower core less than the trial does.
time _work_on_slower_cores(Region r, Experiment e) =
    IF _inflation(r, e) > 0 AND _team_slowdown(e) > 1.03
    THEN MIN(_unshared_inflation(r, e) - _replicated(r, e), (_team_slowdown(e) - 1) * (1 - _streaming_part(r, e) / 2) * _usual_work(r, base_runs(e))) ELSE 0;

time _bandwidth_work(Region r, Experiment e) =
    IF _inflation(r, e) > 0 AND _streaming_part(r, e) >= 0.3
    THEN (_unshared_inflation(r, e) - _replicated(r, e) - _work_on_slower_cores(r, e)) * MIN(1, 1.25 * _streaming_part(r, e)) ELSE 0;

/// All of r's work that has a cause above.
time _slow_work(Region r, Experiment e) =
    _seen_work(r, e) + _denormal_work(r, e) + _shared_work(r, e) + _replicated(r, e) + _bandwidth_work(r, e) + _work_on_slower_cores(r, e);

/// For a property that compares with fewer threads.
bool _has_base(Experiment e) =
    IF COUNT(base_runs(e)) > 0 THEN TRUE ELSE IF _base_needed(e) != "" THEN missing("there is no run with fewer threads (--deep)") ELSE FALSE;

/// A program that chooses its own number of threads gets one CPU instead.
string _base_needed(Experiment e) =
    IF e.nr_threads <= coalesce(e.nr_processes, 1) OR _is_predicted(e) OR _used_mpi(e) AND NOT _used_openmp(e) THEN ""
    ELSE IF NOT _is_plain(e) AND NOT EXISTS x IN varied_runs(e, _one_thread) SUCH THAT x.nr_threads >= e.nr_threads THEN _one_thread
    ELSE IF _used_mpi(e) THEN "" ELSE _one_cpu;
IN
