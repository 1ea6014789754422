// What advice needs to know so that it is safe, and so that it asks for nothing that is done already.

IMPORT "accounting.asl";

LET
bool _is_set(string setting, Experiment e) = contains(" {e.settings}", " {setting}");
bool _is_bound(Experiment e) =
    (_is_set("OMP_PROC_BIND=", e) OR _is_set("OMP_PLACES=", e)) AND NOT _is_set("OMP_PROC_BIND=false", e);
/// Whether r's directive is seen to have a clause of this name, in lower case.
bool has_clause(SmRegion r, string clause) = coalesce(member(clause, r.clauses), FALSE);
bool _is_balanced_at_run_time(Region r, Experiment e) = coalesce(member(summary(r, e).schedule, {"dynamic", "guided"}), FALSE);

/// For the CAUTION of advice that changes which thread runs which of r's iterations. It is empty if the source shows no risk.
string schedule_caution(SmRegion r, Experiment e) =
    IF _is_balanced_at_run_time(r, e) THEN ""
    ELSE IF NOT defined(r.clauses)
    THEN "The directive's source could not be read, so it was not checked whether the result depends on how the loop is "
         "split, through nowait or the thread's number."
    ELSE IF coalesce(r.shares_split, FALSE)
    THEN "No barrier parts " + (IF is_loop(r) THEN "this loop" ELSE "a loop in here") + " from "
         + (IF defined(r.partner_line) THEN "the one at line {r.partner_line}" ELSE "the code after its function")
         + ". If one reads what the other writes, both must keep the same static schedule: give both schedule(static, N), or remove nowait first."
    ELSE IF coalesce(r.depends_on_thread, FALSE)
    THEN "The code uses the thread's number, or a variable that each thread carries from one iteration to the next. If "
         "it matters which thread runs an iteration, another schedule changes the result."
    ELSE "";

/// For advice that speaks of a loop which is not the finding's own.
string _next_loop_caution =
    "Another schedule for the next loop is unsafe if it relies on its split, through nowait or the thread's number.";

string _nowait_caution =
    "Without the barrier, threads run ahead. That is a data race if they use anything that another thread writes here, "
    "or write anything that it reads.";

string _parallel_caution =
    "Only code whose parts are independent may run in parallel. Check for shared variables, random numbers and the order of output.";

string _reduction_caution =
    "This keeps the result only if the order of the updates does not matter and nobody reads the value meanwhile. "
    "Floating-point sums will round differently.";

string _reordering_caution = "Reordering or fusing loops keeps the result only if no iteration needs one that would then come later.";

/// A condition, a semaphore or a futex may stand for a queue, a barrier or a lock.
string _if_queue_is_lock(Experiment e) =
    IF defined(_main_queue(e))
    THEN " If the {_main_queue(e).name} is for a lock, such as a semaphore or an interpreter's, hold that for less time instead." ELSE "";

string _buffer_caution = "Until the wait, a non-blocking call's buffer must not be changed, nor read if it receives.";

string _spreading_advice(Experiment e) = IF _is_bound(e) THEN "." ELSE ", and set OMP_PROC_BIND=spread so that threads stay on their nodes.";

/// For TRIALS. An empty text is no trial.
string _fewer_threads(Experiment e) =
    IF _used_openmp(e) AND e.nr_threads >= 2 * e.nr_processes THEN "OMP_NUM_THREADS={floor(e.nr_threads / e.nr_processes / 2):exact}" ELSE "";

string _binding(Experiment e) =
    IF _used_openmp(e) AND NOT _is_bound(e) AND NOT _used_mpi(e) THEN "OMP_PROC_BIND=spread OMP_PLACES=cores" ELSE "";

string _wait_policy(string policy, Experiment e) =
    IF _used_openmp(e) AND NOT _is_set("OMP_WAIT_POLICY={policy}", e) THEN "OMP_WAIT_POLICY={policy}" ELSE "";

setof string _grain_trials(Experiment e) =
    {"grainsize(1 + $iterations / {tasks * floor(e.nr_threads / e.nr_processes):exact})" WHERE tasks IN {4, 32, 1}};

/// Without the source it cannot be told whether a loop reads OMP_SCHEDULE.
string _runtime_schedule(string schedule, SmRegion r, Experiment e) =
    IF coalesce(r.has_runtime_schedule, NOT defined(r.clauses)) THEN "OMP_SCHEDULE={schedule} // {schedule_caution(r, e)}" ELSE "";

string _joined(string first, string second) = IF first == "" OR second == "" THEN first + second ELSE "{first} {second}";

// Other names for these, which files that were copied from the catalogue may use.
bool _has_clause(SmRegion r, string clause) = has_clause(r, clause);
string _split_caution(SmRegion r, Experiment e) = schedule_caution(r, e);
IN

TEST "a loop's caution follows from its source" {
    settings = "GOMP_PROC_BIND=true OMP_WAIT_POLICY=active";
    region plain { kind = "for"; clauses = "private"; }
    region paired { kind = "for"; clauses = "nowait"; shares_split = TRUE; partner_line = 19; }
    region orphaned { kind = "for"; clauses = "nowait"; shares_split = TRUE; }
    region counting { kind = "for"; clauses = "schedule"; depends_on_thread = TRUE; }
    region unread { kind = "for"; }
    region dynamic { kind = "for"; schedule = "dynamic"; }
    ASSERT schedule_caution(plain, e) == "" AND schedule_caution(dynamic, e) == "";
    ASSERT contains(schedule_caution(paired, e), "line 19") AND contains(schedule_caution(orphaned, e), "after its function");
    ASSERT contains(schedule_caution(counting, e), "thread's number") AND contains(schedule_caution(unread, e), "not checked");
    ASSERT _is_set("OMP_WAIT_POLICY=active", e) AND NOT _is_bound(e);
}
