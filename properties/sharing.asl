// Cache lines that go back and forth between threads. An instrumented build counts that, and --deep measures it in any
// build. These losses are part of a region's work.

IMPORT "advice.asl";

LET
/// What it costs a core to take a cache line from another.
time line_transfer_time = 40 ns;

/// Fewer accesses than this to shared lines, in one execution, are threads that meet at the edges of their parts.
int sharing_floor = 200;

setof VariableRemoteAccesses _accessed(Region r, Experiment e) = sums(r, e).accessed_variables;
VariableRemoteAccesses _accesses_to(Region r, Experiment e, string var) = UNIQUE({v IN _accessed(r, e) WITH v.var_name == var});
Variable _variable(Experiment e, string var) = UNIQUE({v IN e.variables WITH v.name == var});

time _whole_work(Region r, Experiment e) = coalesce(sums(r, e).work, duration(r, e));
time _own_work(Region r, Experiment e) = MAX(0, _whole_work(r, e) - _slow_work(r, e));

/// In an instrumented build the counts are exact, although the times are not.
float _memory_confidence(Region r, Experiment e) =
    IF _is_instrumented(e) THEN _length_confidence(e) ELSE measurement_confidence(r, e);

int _shared_transfers(Region r, Experiment e) =
    coalesce(SUM(v.nr_true_sharing_transfers + v.nr_false_sharing_transfers WHERE v IN _accessed(r, e)), 0);

/// What the work would take in a normal build: 0.5 ns an access and 4 ns a transfer, beside the sharing. Counting an
/// access takes 30 ns at most, and 1 us on a line that goes back and forth; what is left of the work was computing.
time _normal_work(Region r, Experiment e) =
    MAX(SUM(v.nr_accesses * 0.5 ns + v.nr_transfers * 4 ns WHERE v IN _accessed(r, e)) + _shared_transfers(r, e) * line_transfer_time,
        _own_work(r, e) - SUM(v.nr_accesses * 30 ns + (v.nr_falsely_shared_accesses + 4 * v.nr_true_sharing_transfers) * 1 us
                              WHERE v IN _accessed(r, e)));

/// Losses in an instrumented build are stretched by this, so that their share of a region is that of a normal build.
float _slowdown(Region r, Experiment e) =
    IF _is_instrumented(e) THEN MAX(1, coalesce(_own_work(r, e) / _normal_work(r, e), 1)) ELSE 1;

string _in_normal_build(time lost, Region r, Experiment e) =
    IF _is_instrumented(e) THEN " In a normal build that is about {lost / _slowdown(r, e) / width(r, e):time}." ELSE "";

time _sharing_loss(Region r, Experiment e) =
    MIN(_own_work(r, e), _shared_transfers(r, e) * line_transfer_time * _slowdown(r, e));

time _loss_by(int transfers, Region r, Experiment e) = _sharing_loss(r, e) * coalesce(transfers / _shared_transfers(r, e), 0);

bool _has_exact_counts(Region r, Experiment e) =
    coalesce(FORALL v IN _accessed(r, e) SUCH THAT defined(v.nr_false_sharing_transfers), FALSE);

bool _can_measure_sharing(Experiment e) =
    IF _is_instrumented(e) THEN FALSE
    ELSE IF _base_needed(e) == "" THEN missing("that needs a build from 'aslcheck instrument', and --memory") ELSE _has_base(e);

string _variable_of(SlowCode code) = coalesce(code.variable, "memory on the heap or a stack");

setof SlowCode _shared_code(Region r, Experiment e, string var, string kind) =
    {c WHERE x IN repeats(e), c IN coalesce(sums(r, x).slow_code, {}) AND c.kind == kind AND defined(c.name) AND _variable_of(c) == var};

SlowCode _most_shared(Region r, Experiment e, string var, string kind) = ARGMAX(c.seconds WHERE c IN _shared_code(r, e, var, kind));

/// One variable's part of the work that sharing has slowed, with the waiting for it.
time _measured_sharing(time work, Region r, Experiment e, string var, string kind) =
    IF work == 0 THEN 0
    ELSE (work + _wait_for_sharing(work, r, e)) * coalesce(SUM(c.seconds WHERE c IN _shared_code(r, e, var, kind))
                                                           / SUM(c.seconds WHERE x IN repeats(e), c IN _slow_code(sums(r, x), kind) AND defined(c.name)), 0);

string _against_base(Region r, Experiment e) =
    "The work " + (IF r.kind == "barrier" THEN "before this barrier" ELSE "here") + " takes {_usual_work(r, repeats(e)):time}, but {_usual_work(r, base_runs(e)):time} "
    + (IF EXISTS x IN base_runs(e) SUCH THAT coalesce(x.further_run == _one_cpu, FALSE) THEN "on one CPU."
       ELSE IF MIN(x.nr_threads WHERE x IN base_runs(e)) == 1 THEN "on one thread." ELSE "on {MIN(x.nr_threads WHERE x IN base_runs(e))} threads.");

string _counting = "--counters auto";

/// The misses in the cache that counters have seen in r, in the ranked run or in a further one.
float _counted_misses(Region r, Experiment e) =
    MAX(c.value WHERE x IN union({e}, varied_runs(e, _counting)), c IN coalesce(sums(r, x).counters, {})
        AND member(c.name, {"PAPI_L3_TCM", "PAPI_L2_DCM", "PAPI_L2_TCM", "perf::CACHE-MISSES"}));

/// For a loss that a comparison of runs has measured. Misses that could take that long confirm one in the memory system.
float _measured_confidence(time lost, Region r, Experiment e) =
    measurement_confidence(r, e) * (IF COUNT(base_runs(e)) >= 3 THEN 1 ELSE 0.75)
    * (IF coalesce(_counted_misses(r, e) * 200 ns > lost, FALSE) THEN 1 ELSE 0.8);

bool _is_frequent(int count, Region r, Experiment e) =
    count >= sharing_floor * (IF r.kind == "task" OR r.kind == "taskloop" OR r.kind == "critical" OR r.kind == "atomic"
                              THEN 1 ELSE coalesce(executions(r, e), 1)) * team_size(r, e);

string _describe(SharedLine pair, string var) =
    "One thread uses byte {pair.offset} of {var}" + coalesce(" at {pair.user.name}", "")
    + ", while another writes byte {pair.other_offset}"
    + coalesce(IF pair.other_var_name == var THEN "" ELSE " of {pair.other_var_name}", "")
    + coalesce(" at {pair.writer.name}", "") + ", in the same cache line.";
IN

/// Threads use different bytes of one cache line, and at least one writes, so the line goes back and forth. The loss is
/// how much slower the work is than on one thread, as far as samples land on such lines. In an instrumented run it is
/// the transfers times the cost of one.
PROPERTY false_sharing(SmRegion r, Experiment e, string var, Region rank_basis) {
    LET
    bool is_counted = _has_exact_counts(r, e);
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    SharedLine worst = ARGMAX(p.nr_transfers WHERE p IN v.shared_lines);
    SlowCode code = _most_shared(r, e, var, "false sharing");
    time measured = _measured_sharing(_falsely_shared_work(r, e), r, e, var, "false sharing");
    IN
    CONDITION: IF is_counted THEN coalesce(_is_frequent(v.nr_falsely_shared_accesses, r, e) AND v.nr_falsely_shared_accesses > 0.001 * v.nr_accesses, FALSE)
               ELSE IF _can_measure_sharing(e) THEN measured > 0 ELSE FALSE;
    CONFIDENCE: IF is_counted THEN 0.7 * _memory_confidence(r, e) ELSE _measured_confidence(measured, r, e);
    SEVERITY: loss_share(IF is_counted THEN _loss_by(v.nr_false_sharing_transfers, r, e) ELSE measured, r, e, rank_basis);
    MESSAGE: IF is_counted
             THEN coalesce(_describe(worst, var), "Threads use different bytes of the same cache lines of {var}.")
                  + " Such lines changed hands {_times(v.nr_false_sharing_transfers)} in {v.nr_falsely_shared_accesses:count} accesses."
                  + _in_normal_build(_loss_by(v.nr_false_sharing_transfers, r, e), r, e)
             ELSE "Threads write different bytes of the same cache lines of {var}"
                  + (IF defined(code.offset) THEN ", such as {MIN(code.offset, code.other_offset)} and {MAX(code.offset, code.other_offset)}. " ELSE ". ")
                  + _against_base(r, e);
    PLACE: IF is_counted THEN undefined ELSE code;
    NEEDS: _base_needed(e);
    ADVICE: "Let each thread work in a private variable and store the result once, or align what each thread writes to "
            "64 bytes. For a loop over an array, use chunks that fill whole cache lines.";
    CAUTION: _joined("Padding changes the layout that files, messages and other code may expect.", IF is_loop(r) THEN schedule_caution(r, e) ELSE "");
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// Threads use the very bytes that another has just written, as with an atomic counter. Padding does not help.
PROPERTY true_sharing(SmRegion r, Experiment e, string var, Region rank_basis) {
    LET
    bool is_counted = _has_exact_counts(r, e);
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    time measured = _measured_sharing(_truly_shared_work(r, e), r, e, var, "true sharing");
    IN
    CONDITION: IF is_counted THEN coalesce(_is_frequent(v.nr_true_sharing_transfers, r, e), FALSE)
               ELSE IF _can_measure_sharing(e) THEN measured > 0 ELSE FALSE;
    CONFIDENCE: IF is_counted THEN 0.7 * _memory_confidence(r, e) ELSE 0.8 * _measured_confidence(measured, r, e);
    SEVERITY: loss_share(IF is_counted THEN _loss_by(v.nr_true_sharing_transfers, r, e) ELSE measured, r, e, rank_basis);
    MESSAGE: "Threads use the same bytes of {var} while one writes them, so cache lines "
             + (IF is_counted THEN "changed hands {_times(v.nr_true_sharing_transfers)}." + _in_normal_build(_loss_by(v.nr_true_sharing_transfers, r, e), r, e)
                ELSE "go back and forth. " + _against_base(r, e));
    PLACE: IF is_counted THEN undefined ELSE _most_shared(r, e, var, "true sharing");
    NEEDS: _base_needed(e);
    ADVICE: IF contains(var, "drand48") THEN "Give each thread a generator of its own, such as erand48."
            ELSE "Padding will not help. Use a reduction, or a private copy for each thread that is merged at the end.";
    CAUTION: _reduction_caution;
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

TEST "false sharing is told from true sharing, and from the edge of a part" {
    region count {
        nr_executions = 1; work = 1 s;
        accessed_variables {
            var_name = "sums"; nr_accesses = 9000000; nr_falsely_shared_accesses = 8000000;
            nr_false_sharing_transfers = 5000000; nr_true_sharing_transfers = 0;
            shared_lines { offset = 8; other_offset = 0; other_var_name = "sums"; nr_transfers = 5000000;
                           user { name = "a.c:7"; } writer { name = "a.c:9"; } }
        }
    }
    region total {
        nr_executions = 1; work = 0.1 s;
        accessed_variables { var_name = "total"; nr_accesses = 9000000; nr_falsely_shared_accesses = 0;
                             nr_false_sharing_transfers = 0; nr_true_sharing_transfers = 5000000; }
    }
    region sweep {
        nr_executions = 1000; work = 0.5 s;
        accessed_variables { var_name = "grid"; nr_accesses = 9000000; nr_falsely_shared_accesses = 14000;
                             nr_false_sharing_transfers = 900; nr_true_sharing_transfers = 900; }
    }
    EXPECT false_sharing AT count WITH near(gain, 0.1 s)
        AND starts_with(message, "One thread uses byte 8 of sums at a.c:7, while another writes byte 0 at a.c:9,");
    EXPECT NO true_sharing AT count;
    EXPECT true_sharing AT total WITH near(gain, 50 ms);
    EXPECT NO false_sharing AT total;
    EXPECT NO false_sharing AT sweep;
}

TEST "samples do not show sharing" {
    region sweep { work = 1 s; accessed_variables { var_name = "grid"; nr_remote_accesses = 5; } }
    EXPECT SKIPPED false_sharing;
}

TEST "an instrumented build gives the share that a normal one would lose" {
    memory_method = "exact";
    region count {
        nr_executions = 1; work = 2 s;
        accessed_variables { var_name = "sums"; nr_accesses = 72000000; nr_transfers = 1000000; nr_true_sharing_transfers = 0;
                             nr_falsely_shared_accesses = 72000000; nr_false_sharing_transfers = 1000000; }
    }
    EXPECT false_sharing WITH near(severity, 0.5) AND contains(message, "about 20 ms");
}
