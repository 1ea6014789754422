// Cache lines that go back and forth between threads. These losses are part of a region's work, and take from it first.

IMPORT "advice.asl";

LET
/// What it costs a core to take a cache line from another.
time line_transfer_time = 40 ns;

/// Fewer accesses than this to shared lines, in one execution, are threads that meet at the edges of their parts.
int sharing_floor = 200;

setof VariableRemoteAccesses _accessed(Region r, Experiment e) = _sums(r, e).accessed_variables;
VariableRemoteAccesses _accesses_to(Region r, Experiment e, string var) = UNIQUE({v IN _accessed(r, e) WITH v.var_name == var});
Variable _variable(Experiment e, string var) = UNIQUE({v IN e.variables WITH v.name == var});

time _own_work(Region r, Experiment e) = coalesce(_sums(r, e).work, duration(r, e));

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

/// Only exact counts show sharing. Without --memory at all, the model's own reason stands.
bool _has_exact_counts(Region r, Experiment e) =
    IF EXISTS v IN _accessed(r, e) SUCH THAT NOT defined(v.nr_false_sharing_transfers)
    THEN missing("that needs a build from 'aslcheck instrument', and --memory") ELSE TRUE;

bool _is_frequent(int count, Region r, Experiment e) =
    count >= sharing_floor * (IF r.kind == "task" OR r.kind == "taskloop" OR r.kind == "critical" OR r.kind == "atomic"
                              THEN 1 ELSE coalesce(_executions(r, e), 1)) * _team(r, e);

string _describe(SharedLine pair, string var) =
    "One thread uses byte {pair.offset} of {var}" + coalesce(" at {pair.user.name}", "")
    + ", while another writes byte {pair.other_offset}"
    + coalesce(IF pair.other_var_name == var THEN "" ELSE " of {pair.other_var_name}", "")
    + coalesce(" at {pair.writer.name}", "") + ", in the same cache line.";
IN

/// Threads use different bytes of one cache line, and at least one writes, so the line goes back and forth. The loss is
/// the transfers in the instrumented run, times the cost of one.
PROPERTY false_sharing(SmRegion r, Experiment e, string var, Region rank_basis) {
    LET
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    SharedLine worst = ARGMAX(p.nr_transfers WHERE p IN v.shared_lines);
    IN
    CONDITION: IF _has_exact_counts(r, e)
               THEN _is_frequent(v.nr_falsely_shared_accesses, r, e) AND v.nr_falsely_shared_accesses > 0.001 * v.nr_accesses
               ELSE FALSE;
    CONFIDENCE: 0.7 * _memory_confidence(r, e);
    SEVERITY: loss_share(_loss_by(v.nr_false_sharing_transfers, r, e), r, e, rank_basis);
    MESSAGE: coalesce(_describe(worst, var), "Threads use different bytes of the same cache lines of {var}.")
             + " Such lines changed hands {_times(v.nr_false_sharing_transfers)} in {v.nr_falsely_shared_accesses:count} accesses."
             + _in_normal_build(_loss_by(v.nr_false_sharing_transfers, r, e), r, e);
    ADVICE: "Let each thread work in a private variable and store the result once, or align what each thread writes to "
            "64 bytes. For a loop over an array, use chunks that fill whole cache lines.";
    CAUTION: _joined("Padding changes the layout that files, messages and other code may expect.", IF _is_loop(r) THEN _split_caution(r, e) ELSE "");
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// Threads use the very bytes that another has just written, as with an atomic counter. Padding does not help.
PROPERTY true_sharing(SmRegion r, Experiment e, string var, Region rank_basis) {
    LET
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    IN
    CONDITION: IF _has_exact_counts(r, e) THEN _is_frequent(v.nr_true_sharing_transfers, r, e) ELSE FALSE;
    CONFIDENCE: 0.7 * _memory_confidence(r, e);
    SEVERITY: loss_share(_loss_by(v.nr_true_sharing_transfers, r, e), r, e, rank_basis);
    MESSAGE: "Threads use the same bytes of {var} while one writes them, so cache lines changed hands "
             "{_times(v.nr_true_sharing_transfers)}." + _in_normal_build(_loss_by(v.nr_true_sharing_transfers, r, e), r, e);
    ADVICE: "Padding will not help. Use a reduction, or a private copy for each thread that is merged at the end.";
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
