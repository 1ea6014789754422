// Threads that wait at a barrier because the work before it is uneven.

IMPORT "advice.asl";
IMPORT "noise.asl";
IMPORT "patterns.asl";

LET
/// Irregular instances must cost at least this much wall time together, so that one slip of the scheduler is none.
time irregularity_floor = 5 ms;

/// Where the machine may be the cause, "aslcheck tune" edits a loop only if this share of its time is waiting.
share least_doubtful_imbalance = 0.1;

/// Even the straggler waits when another thread is last, and then so do all.
time _moving_part(Region r, Experiment e) =
    MIN(imbalance(r, e), _uneven(straggler(r, e)) * COUNT(summary(r, e).thread_sums));

/// As much of the waiting as the straggler's greater share of I/O explains.
time _wait_for_io(Region r, Experiment e) =
    coalesce(MIN(imbalance(r, e), SUM(MAX(0, straggler(r, e).io - t.io) WHERE t IN summary(r, e).thread_sums)), 0);

/// Without instances, other things may explain the waiting as well: a lock within the region, or the barrier itself.
bool _is_untraced(Region r, Experiment e) = defined(e.imported_from) AND NOT defined(sums(r, e).passed_on_wait);

bool _may_be_locks(Region r, Experiment e) =
    _is_untraced(r, e)
    AND coalesce(SUM(p.cross_thread_dep_wait WHERE s IN _contended(e), p IN s.path_sums AND _lies_within(p.path, r))
                 * (team_size(r, e) - 1) > imbalance(r, e) / 4, FALSE);

setof SmRegionSummary _contended(Experiment e) = {s IN e.profile WITH s.sums.cross_thread_dep_wait > 0};

bool _may_be_barrier(Region r, Experiment e) =
    _is_untraced(r, e) AND coalesce(imbalance(r, e) / executions(r, e) / team_size(r, e) < 10 us, FALSE);

bool _has_one_team(Region r, Experiment e) =
    COUNT(summary(r, e).thread_sums) > 1 AND COUNT(summary(r, e).thread_sums) < team_size(r, e) + 0.5;

bool _runs_tasks(Region r, Experiment e) = coalesce(summary(r, e).nr_tasks > 0, FALSE);

/// With that of the constructs within it, such as loops with nowait.
time _work_each(Region r, Experiment e) =
    (IF is_loop(r) THEN sums(r, e).work
     ELSE MAX(sums(r, e).work, coalesce(duration(r, e) - sums(r, e).region_wait - coalesce(sums(r, e).region_ctrl, 0), 0)))
    / executions(r, e);

/// How many chunks to cut a loop into: 32 for each thread, but none shorter than 10 microseconds.
float _chunks_wanted(Region r, Experiment e) = MIN(32 * team_size(r, e), _work_each(r, e) / 10 us);

int _chunk_wanted(Region r, Experiment e) = coalesce(_round_down(iterations(r, e) / _chunks_wanted(r, e)), 16);

/// A parallel region's duration has that of its inner constructs too, whose barriers have waits of their own.
time _time_to_barrier(Region r, Experiment e) =
    IF r.kind == "thread" THEN coalesce(width(r, e) * (summary(r, e).role.end - summary(r, e).role.start), duration(r, e))
    ELSE IF r.kind == "parallel" AND coalesce(sums(r, e).work > imbalance(r, e) / 2, FALSE) AND NOT _runs_tasks(r, e)
    THEN sums(r, e).work + sums(r, e).region_wait ELSE duration(r, e);

bool _has_long_stall(Region r, Experiment e) =
    coalesce(SUM(_uneven(i) WHERE i IN summary(r, e).instance_sums
                 AND _uneven(i) > long_stall * (team_size(r, e) - 1) AND _uneven(i) > 0.4 * i.duration) > imbalance(r, e) / 2, FALSE);

/// How surely the code is the cause, and not the machine.
float _code_at_fault(Region r, Experiment e) =
    IF _has_long_stall(r, e) THEN 1
    ELSE coalesce(noise_confidence(imbalance(r, e) / _time_to_barrier(r, e),
                                   coalesce(executions(r, e) < 5 AND r.kind != "thread", FALSE) OR coalesce(_moving_part(r, e) > imbalance(r, e) / 2, FALSE), e), 1);

bool _may_be_noise(Region r, Experiment e) = _code_at_fault(r, e) < 0.7;
/// Threads of one role that hardly ever run together, and wait often, may be taking turns at a lock.
float _not_a_lock(Region r, Experiment e) =
    IF coalesce(executions(r, e) > 1 AND imbalance(r, e) > 0.8 * (width(r, e) - 1) * sums(r, e).work
                AND executions(_main_queue(e), e) >= 10, FALSE) THEN 0.6 ELSE 0.9;

float _imbalance_confidence(Region r, Experiment e) =
    measurement_confidence(r, e) * _code_at_fault(r, e) * (IF r.kind == "thread" THEN _self_driven(e) * _not_a_lock(r, e) ELSE 1);

/// Plain threads that wait on a condition leave their loss with the threads that run meanwhile.
string _waiting_in_words(SmRegion r, Experiment e) =
    IF _is_stage(r, e) THEN "CPUs stand idle for {imbalance(r, e):time} while this stage runs, although at other times it waits for the others"
    ELSE IF r.kind == "thread" THEN "CPUs stand idle for {imbalance(r, e):time} while "
    + (IF defined(summary(r, e).role.includes_main) THEN "only some of these threads and the main one have work"
       ELSE IF executions(r, e) == 1 THEN "this thread has work and others have none" ELSE "only some of these threads have work")
    ELSE IF r.kind == "join" THEN "CPUs stand idle for {imbalance(r, e):time} while this join waits for the last thread"
    ELSE "Threads wait {imbalance(r, e):time} for the slowest one "
         + (IF r.kind == "barrier" AND coalesce(r.has_uncertain_end, FALSE) THEN "at a barrier or a loop's end near here"
            ELSE IF r.kind == "barrier" THEN "at this barrier"
            ELSE IF is_loop(r) AND has_clause(r, "nowait") THEN "at the next barrier after this loop"
            ELSE IF is_loop(r) THEN "at the end of this loop" ELSE "at the end of this region");

string _plain_advice(Region r, Experiment e) =
    IF _is_stage(r, e) THEN "Let it work on the next piece while the others work on this one, with a longer queue or a second buffer."
    ELSE "Split the work into many more pieces than threads, and let each thread take the next one when it is free"
         + (IF r.kind == "thread" THEN ". If they do so already, make the pieces smaller, or let more of them be in flight." + _if_queue_is_lock(e)
            ELSE ".");

/// A join and a barrier of plain threads leave that code with the threads' roles.
setof CodeTime _late_code(Region r, Experiment e) =
    IF _is_plain(e) AND r.kind != "thread" THEN _code_beside_idle(e) ELSE summary(r, e).late_code;

string _loop_advice(Region r, Experiment e) =
    IF coalesce(_chunks_wanted(r, e) < 2 * team_size(r, e), FALSE)
    THEN "The loop is too short for a dynamic schedule to pay. Try schedule(static, N) with a small chunk size N."
    ELSE IF coalesce(summary(r, e).schedule == "dynamic"
                     AND summary(r, e).chunk_size <= _round_down(iterations(r, e) / _chunks_wanted(r, e)), FALSE)
    THEN "The chunks are small already, so a few iterations are much longer than the rest. Start those first, or split them."
    ELSE IF defined(iterations(r, e) / _chunks_wanted(r, e))
    THEN "Use schedule(dynamic, {_round_down(iterations(r, e) / _chunks_wanted(r, e))})."
    ELSE IF defined(_chunks_wanted(r, e))
    THEN "Use schedule(dynamic, 1 + n / {_round_down(_chunks_wanted(r, e))}) for a loop of n iterations."
    ELSE "Use schedule(dynamic) with a chunk size that gives each thread about 32 chunks.";

/// Only static schedules keep the split that loops without a barrier between them may rely on.
setof string _schedule_trials(SmRegion r, Experiment e) =
    union({_runtime_schedule("dynamic,{_chunk_wanted(r, e):exact}", r, e), _runtime_schedule("guided", r, e), _runtime_schedule("static,1", r, e)},
          IF coalesce(r.shares_split, FALSE) THEN {"schedule(static, 1)", "schedule(static, 8)", "schedule(static, 64)"}
          ELSE {IF defined(iterations(r, e)) THEN "schedule(dynamic, {_chunk_wanted(r, e):exact})"
                ELSE "schedule(dynamic, 1 + $iterations / {_round_down(coalesce(MAX(_chunks_wanted(r, e), 4 * team_size(r, e)), 64)):exact})",
                "schedule(dynamic, 1)", "schedule(static, 1)", "schedule(guided)"});

string _collapse_caution = "collapse(2) needs an inner loop whose iterations are independent too.";

setof string _collapse_trials(SmRegion r, Experiment e) =
    IF has_clause(r, "collapse") THEN {}
    ELSE {"{words} // {_joined(_collapse_caution, schedule_caution(r, e))}" WHERE words IN {"collapse(2)", "collapse(2) schedule(guided)"}};
IN

/// Threads wait at a barrier for others that have more work. Waiting is taken per instance, and what a lock, a single,
/// the runtime or the lack of a CPU caused is charged to those instead.
PROPERTY load_imbalance(SmRegion r, Experiment e, Region rank_basis) {
    LET
    bool is_for_io = _wait_for_io(r, e) > imbalance(r, e) / 2;
    bool is_for_tasks = _runs_tasks(r, e) OR r.kind == "taskloop";
    IN
    CONDITION: imbalance(r, e) > 0;
    CONFIDENCE: _imbalance_confidence(r, e) * (IF defined(sums(r, e).passed_on_wait) THEN 1 ELSE 0.7)
                * (IF _may_be_locks(r, e) OR _may_be_barrier(r, e) THEN 0.5 ELSE 1);
    SEVERITY: loss_share(imbalance(r, e), r, e, rank_basis);
    MESSAGE: _waiting_in_words(r, e)
             + (IF coalesce(duration(r, e) > 0, FALSE) AND NOT member(r.kind, {"thread", "join"})
                THEN ", {imbalance(r, e) / duration(r, e):percent} of their time in it." ELSE ".")
             + (IF _may_be_locks(r, e) THEN " Waiting for a lock or a critical section in here may be what makes it late."
                ELSE IF _may_be_barrier(r, e) THEN " Each wait is so short that it may be the barrier's own cost."
                ELSE IF _may_be_noise(r, e) THEN _noise_in_words(e) ELSE "")
             + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: IF _may_be_locks(r, e) THEN "Remove the contention for that lock first, and measure again."
            ELSE IF _may_be_barrier(r, e) THEN "Do more work between barriers."
            ELSE IF is_for_io THEN "Share out the I/O in here, or let it overlap with other work."
            ELSE (IF _may_be_noise(r, e) THEN _noise_advice ELSE "")
                 + (IF _is_plain(e) THEN _plain_advice(r, e)
                    ELSE IF is_for_tasks
                    THEN "Split the longest tasks or start them first, and check whether dependences leave enough ready to run."
                    ELSE IF is_loop(r) THEN _loop_advice(r, e)
                    ELSE "Give the threads equal work. For a loop in here: " + _loop_advice(r, e));
    CAUTION: IF _may_be_locks(r, e) OR _may_be_barrier(r, e) OR is_for_tasks THEN ""
             ELSE IF is_for_io THEN "Threads that share one file must not rely on its position, or on the order of their calls."
             ELSE IF _is_plain(e) THEN "Another split changes which thread does which piece, and in what order they finish."
             ELSE IF is_loop(r) OR r.kind == "parallel" THEN schedule_caution(r, e)
             ELSE "It was not checked whether the loops before this barrier rely on their split, through nowait or the thread's number.";
    HOTSPOTS: IF SUM(c.seconds WHERE c IN _late_code(r, e)) >= 0.2 * imbalance(r, e) / team_size(r, e) THEN _late_code(r, e) ELSE undefined;
    CALLERS: stacks_of_loss(imbalance(r, e), r, e);
    TRIALS: IF _is_plain(e) OR _may_be_barrier(r, e) THEN {}
            ELSE IF r.kind == "taskloop" THEN _grain_trials(e)
            ELSE IF is_for_tasks OR NOT (is_loop(r) OR member(r.kind, {"parallel", "barrier"})) THEN {}
            ELSE IF _may_be_noise(r, e) AND imbalance(r, e) < least_doubtful_imbalance * _time_to_barrier(r, e) THEN {_binding(e)}
            ELSE union(_schedule_trials(r, e), IF defined(iterations(r, e)) OR NOT is_loop(r) THEN {} ELSE _collapse_trials(r, e));
}

/// The same thread has the most work every time.
PROPERTY persistent_straggler(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    LET
    time lost = imbalance(r, e) - _moving_part(r, e);
    IN
    CONDITION: _has_one_team(r, e) AND coalesce(executions(r, e) > 1, TRUE) AND lost > 0.7 * imbalance(r, e)
               AND NOT _may_be_locks(r, e);
    CONFIDENCE: _imbalance_confidence(r, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "Thread {straggler(r, e).thread} " + (IF _may_be_noise(r, e) THEN "is the last" ELSE "has the most work") + " nearly every time.";
}

/// A different thread is last from one instance to the next, so that totals per thread look even.
PROPERTY moving_straggler(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: _has_one_team(r, e) AND coalesce(executions(r, e) > 1, TRUE)
               AND _moving_part(r, e) >= 0.3 * imbalance(r, e) AND NOT _may_be_locks(r, e) AND NOT _may_be_barrier(r, e);
    CONFIDENCE: _imbalance_confidence(r, e);
    SEVERITY: loss_share(_moving_part(r, e), r, e, rank_basis);
    MESSAGE: "The slowest thread changes from one execution to the next, so no fixed split will even the work out.";
}

/// Most instances wait little, and some wait long. The severity is the waiting beyond that of a typical instance.
PROPERTY irregular_sync_across_instances(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    LET
    setof SmInstanceSums instances = summary(r, e).instance_sums;
    time typical = MEDIAN(_uneven(i) WHERE i IN instances);
    time excess = SUM(MAX(0, _uneven(i) - typical) WHERE i IN instances);
    SmInstanceSums worst = ARGMAX(_uneven(i) WHERE i IN instances);
    IN
    CONDITION: NOT _is_plain(e) AND STDEV(_uneven(i) WHERE i IN instances) > irreg_behavior_threshold * AVG(_uneven(i) WHERE i IN instances)
               AND excess / width(r, e) > irregularity_floor;
    CONFIDENCE: _imbalance_confidence(r, e) * (IF FORALL i IN instances SUCH THAT i.weight == 1 THEN 1 ELSE 0.85);
    SEVERITY: loss_share(excess, r, e, rank_basis);
    MESSAGE: "A typical execution waits {typical:time}, but the worst waits {_uneven(worst):time}"
             + (IF defined(worst.start) THEN ", {worst.start:time} into the run." ELSE ".");
}

/// A loop has so few iterations that no schedule can even them out.
PROPERTY too_few_iterations(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: is_loop(r) AND coalesce(iterations(r, e) <= 2 * team_size(r, e), FALSE);
    CONFIDENCE: _imbalance_confidence(r, e);
    SEVERITY: loss_share(imbalance(r, e), r, e, rank_basis);
    MESSAGE: "The loop has only {iterations(r, e)} iterations for {team_size(r, e):count} threads.";
    ADVICE: (IF _may_be_noise(r, e) THEN _noise_advice ELSE "") + "Make at least {8 * team_size(r, e):count} iterations, with "
            + (IF has_clause(r, "collapse") THEN "" ELSE "collapse(2) or ") + "smaller blocks"
            + (IF _is_balanced_at_run_time(r, e) THEN "." ELSE ", and use schedule(dynamic).");
    CAUTION: _joined(IF has_clause(r, "collapse") THEN "" ELSE _collapse_caution, schedule_caution(r, e));
    TRIALS: _collapse_trials(r, e);
}

/// There are sections enough, but of different lengths.
PROPERTY uneven_sections(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: is_sections(r) AND NOT _runs_tasks(r, e) AND NOT _may_be_noise(r, e);
    CONFIDENCE: _imbalance_confidence(r, e);
    SEVERITY: loss_share(imbalance(r, e), r, e, rank_basis);
    MESSAGE: "The sections differ in length, or do not divide evenly among the threads.";
    ADVICE: "Split the longest section, or make the sections tasks and create the longest first.";
    CAUTION: "The parts of a section that is split run at the same time, so they must be independent.";
}

/// The waiting is at a barrier of its own, not at the end of a loop or a region.
PROPERTY wait_at_barrier(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: r.kind == "barrier" AND NOT _is_plain(e) AND NOT _runs_tasks(r, e) AND NOT coalesce(r.has_uncertain_end, FALSE) AND NOT _may_be_noise(r, e);
    CONFIDENCE: _imbalance_confidence(r, e);
    SEVERITY: loss_share(imbalance(r, e), r, e, rank_basis);
    MESSAGE: "The code since the previous barrier is uneven.";
    ADVICE: "Even out the code before this barrier. If only some of the next step depends on it, replace the "
            "barrier by tasks with depend clauses.";
    CAUTION: "The depend clauses must name all that the barrier protects. A loop before it may rely on its split, "
             "through nowait or the thread's number.";
}

TEST "one thread always has three times the work" {
    wall_time = 0.3 s;
    region loop {
        kind = "parallel for"; nr_executions = 10; nr_iterations = 6400; schedule = "static";
        thread_sums { duration = 0.3 s, 0.3 s; work = 0.1 s, 0.3 s; region_wait = 0.2 s, 0; passed_on_wait = 0, 0; }
        instance_sums { region_wait = 19 ms, 21 ms; }
    }
    EXPECT load_imbalance AT loop WITH near(gain, 0.1 s) AND advice == "Use schedule(dynamic, 10).";
    EXPECT persistent_straggler AT loop WITH contains(message, "Thread 1");
    EXPECT NO moving_straggler;
    EXPECT NO irregular_sync_across_instances;
    EXPECT NO too_few_iterations;
    EXPECT NO uneven_sections;
    EXPECT NO wait_at_barrier;
}

TEST "equal totals do not hide a straggler that rotates" {
    region loop { kind = "for"; nr_executions = 10; thread_sums { work = 0.6 s, 0.6 s; region_wait = 0.4 s, 0.4 s; } }
    EXPECT moving_straggler AT loop WITH near(severity, 0.4);
    EXPECT NO persistent_straggler;
}

TEST "waiting that has another cause is no imbalance" {
    region loop { kind = "for"; region_wait = 0.5 s; passed_on_wait = 0.5 s; }
    EXPECT NO load_imbalance;
}

TEST "another tool's profile leaves other causes open" {
    imported_from = "Score-P";
    path outer { region = guarded; }
    path inner { region = guard; parent = outer; }
    region guarded { kind = "parallel"; nr_executions = 10; thread_sums { region_wait = 0.2 s, 0; } }
    region guard { kind = "critical"; cross_thread_dep_wait = 0.2 s; path_sums { path = inner; cross_thread_dep_wait = 0.2 s; } }
    region brief { kind = "for"; nr_executions = 100000; thread_sums { region_wait = 0.1 s, 0.1 s; } }
    region plain { kind = "for"; nr_executions = 10; region_wait = 0.2 s; }
    EXPECT load_imbalance AT guarded WITH confidence < 0.35 AND contains(message, "lock");
    EXPECT load_imbalance AT brief WITH confidence < 0.35 AND contains(message, "own cost");
    EXPECT load_imbalance AT plain WITH confidence > 0.6;
    EXPECT NO persistent_straggler;
    EXPECT NO moving_straggler;
}

TEST "one stall in thousands is found" {
    region loop { nr_executions = 5000; region_wait = 0.25 s; instance_sums { weight = 4999, 1; region_wait = 10 us, 0.2 s; } }
    EXPECT irregular_sync_across_instances AT loop WITH near(gain, 0.1 s);
}

TEST "a thread that was away for a millisecond is not irregular" {
    region loop { nr_executions = 100; region_wait = 1.1 ms; instance_sums { weight = 99, 1; region_wait = 1 us, 1 ms; } }
    EXPECT NO irregular_sync_across_instances;
}

TEST "the kind of construct says more" {
    region short { kind = "for"; nr_executions = 10; nr_iterations = 30; region_wait = 0.2 s; }
    region parts { kind = "sections"; nr_executions = 1; nr_iterations = 2; region_wait = 0.2 s; }
    region meeting { kind = "barrier"; region_wait = 0.2 s; }
    EXPECT too_few_iterations AT short WITH contains(message, "only 3 iterations");
    EXPECT uneven_sections AT parts;
    EXPECT wait_at_barrier AT meeting;
}

TEST "equal work on an uneven machine is not blamed on the code" {
    system { unevenness = 0.15; }
    region slowed { kind = "for"; nr_executions = 200; duration = 1 s; thread_sums { region_wait = 0.2 s, 0; } }
    region rotating { kind = "for"; nr_executions = 10; duration = 0.6 s; thread_sums { region_wait = 0.1 s, 0.1 s; } }
    region stalled { kind = "for"; nr_executions = 500; duration = 0.4 s; region_wait = 50 ms; passed_on_wait = 0;
                     instance_sums { weight = 499, 1; duration = 0.6 ms, 0.1 s; region_wait = 1 us, 49 ms; } }
    EXPECT load_imbalance AT slowed WITH confidence < 0.5 AND contains(message, "differed by 15%") AND starts_with(advice, "Record again");
    EXPECT moving_straggler AT rotating WITH confidence > 0.7;
    EXPECT load_imbalance AT stalled WITH confidence > 0.9;
}

TEST "a schedule is advised with a caution only where it is unsafe" {
    region safe { kind = "for"; clauses = "private"; region_wait = 0.2 s; }
    region paired { kind = "for"; clauses = "nowait"; shares_split = TRUE; partner_line = 19; region_wait = 0.2 s; }
    EXPECT load_imbalance AT safe WITH NOT defined(caution);
    EXPECT load_imbalance AT paired WITH contains(caution, "line 19") AND contains(message, "next barrier");
}

TEST "trials keep a split that another loop relies on" {
    wall_time = 1 s; nr_threads = 2;
    region free { kind = "for"; clauses = "private"; nr_executions = 10; nr_iterations = 64000; duration = 1 s; work = 0.5 s; region_wait = 0.5 s; }
    region paired { kind = "for"; clauses = "nowait"; shares_split = TRUE; nr_executions = 10; duration = 0.5 s; work = 0.25 s; region_wait = 0.25 s; }
    region chosen { kind = "for"; clauses = "schedule"; has_runtime_schedule = TRUE; }
    ASSERT member("schedule(dynamic, 100)", TRIALS(load_imbalance(free, e, e.program)));
    ASSERT FORALL t IN TRIALS(load_imbalance(paired, e, e.program)) SUCH THAT NOT contains(t, "dynamic");
    ASSERT member("OMP_SCHEDULE=guided // ", _schedule_trials(chosen, e)) AND NOT member("OMP_SCHEDULE=guided // ", _schedule_trials(free, e));
}
