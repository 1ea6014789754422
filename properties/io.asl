// System calls on files. Small calls and repeated opening take their time first; what is left is a loss only as far as
// other threads are idle meanwhile.

IMPORT "advice.asl";
IMPORT "imbalance.asl";
IMPORT "locks.asl";
IMPORT "serial.asl";

LET
/// Fewer small calls or openings of one file than these are not worth a change.
int many_small_calls = 1000;
int many_openings = 100;

/// Undefined, with the model's reason, if I/O was not recorded at all.
bool _knows_io(Experiment e) = EXISTS s IN e.profile SUCH THAT COUNT(s.sums.files) >= 0;

setof SmRegionSummary _with_io(Experiment e) = {s IN e.profile WITH COUNT(s.sums.files) > 0};
setof FileCalls _calls(SmRegionSummary s, string file) = {f IN s.sums.files WITH f.name == file};
setof FileCalls _all_calls(Experiment e, string file) = {f WHERE s IN _with_io(e), f IN _calls(s, file)};

time _call_time(FileCalls f) = f.read_time + f.write_time + f.open_time + f.seek_time + f.sync_time;

bool _has_small_calls(Experiment e, string file) =
    file != "other files" AND SUM(f.nr_small_calls WHERE f IN _all_calls(e, file)) >= many_small_calls;
bool _is_opened_often(Experiment e, string file) =
    file != "other files" AND SUM(f.nr_opens WHERE f IN _all_calls(e, file)) >= many_openings;

/// With the seeks between them. A longer call on a pipe waits for the other end, which no buffer cures.
time _small_time(FileCalls f, Experiment e) =
    IF NOT _has_small_calls(e, f.name) OR f.nr_small_calls == 0 THEN 0
    ELSE IF f.is_regular THEN f.small_call_time + f.seek_time * f.nr_small_calls / (f.nr_reads + f.nr_writes)
    ELSE MIN(f.small_call_time, f.nr_small_calls * 5 us);

time _opening_time(FileCalls f, Experiment e) = IF _is_opened_often(e, f.name) THEN f.open_time ELSE 0;
time _other_time(FileCalls f, Experiment e) = MAX(0, _call_time(f) - _small_time(f, e) - _opening_time(f, e));

/// In serial code the whole team loses the time. Threads beside a team are taken to overlap their I/O with its work.
share _io_share(time spent, SmRegionSummary s, Experiment e, Region basis) =
    IF s.region == e.program AND _is_parallel(e) THEN 0
    ELSE loss_share(spent * (IF is_serial(s.region) THEN width(s.region, e) ELSE 1), s.region, e, basis);

/// The stacks do not tell files apart, so they serve only where this one has nearly all of a region's I/O.
setof StackTime _io_stacks(setof SmRegionSummary summaries, string file) =
    {t WHERE s IN {s IN summaries WITH defined(s.io_stacks)
                   AND SUM(_call_time(f) WHERE f IN _calls(s, file)) >= 0.8 * SUM(_call_time(f) WHERE f IN s.sums.files)},
     t IN s.io_stacks};

float _io_confidence(Experiment e, string file) =
    run_confidence(e) * (IF coalesce(COUNT(_calls(summary(e.program, e), file)) > 0, FALSE) THEN 0.5 ELSE 1);
IN

/// A file is read or written in pieces of under 1 KiB, each with a system call of its own.
PROPERTY small_io(string file, Experiment e, Region rank_basis) {
    LET
    setof FileCalls all = _all_calls(e, file);
    int count = SUM(f.nr_small_calls WHERE f IN all);
    bool writes = SUM(f.nr_writes - f.nr_reads WHERE f IN all) > 0;
    float size = SUM(f.bytes_read + f.bytes_written WHERE f IN all) / SUM(f.nr_reads + f.nr_writes WHERE f IN all);
    IN
    CONDITION: IF _knows_io(e) THEN _has_small_calls(e, file) ELSE FALSE;
    CONFIDENCE: _io_confidence(e, file);
    SEVERITY: MIN(1, SUM(_io_share(_small_time(f, e), s, e, rank_basis) WHERE s IN _with_io(e), f IN _calls(s, file)));
    MESSAGE: "{count:count} small system calls " + (IF writes THEN "write " ELSE "read ") + file
             + (IF size < 1024 THEN ", {size:bytes} at a time," ELSE "") + " and take {SUM(_small_time(f, e) WHERE f IN all)}.";
    ADVICE: IF writes THEN "Collect the data and write it in blocks of 64 KiB or more. With a stream, drop fflush and std::endl, "
            "and give it a buffer with setvbuf."
            ELSE "Read blocks of 64 KiB or more, through a buffered stream or mmap, and in the file's own order.";
    CAUTION: IF writes THEN "Buffered output is lost in a crash, and reaches other readers later." ELSE "";
    CALLERS: _io_stacks(_with_io(e), file);
}

/// The same file is opened and closed again and again.
PROPERTY repeated_opening(string file, Experiment e, Region rank_basis) {
    CONDITION: IF _knows_io(e) THEN _is_opened_often(e, file) ELSE FALSE;
    CONFIDENCE: _io_confidence(e, file);
    SEVERITY: MIN(1, SUM(_io_share(f.open_time, s, e, rank_basis) WHERE s IN _with_io(e), f IN _calls(s, file)));
    MESSAGE: "The program opens {file} {_times(SUM(f.nr_opens WHERE f IN _all_calls(e, file)))}, which with closing it takes "
             "{SUM(f.open_time WHERE f IN _all_calls(e, file))}.";
    ADVICE: "Open it once and keep it open, or keep its content in memory.";
    CAUTION: "The program then no longer sees what others write to the file, or that it has been replaced.";
    CALLERS: _io_stacks(_with_io(e), file);
}

/// Serial code reads or writes a file while the other threads are idle. The gain is what giving them work meanwhile would win.
PROPERTY io_while_team_idle(string file, Experiment e, Region rank_basis) {
    LET
    setof SmRegionSummary serial = {s IN _with_io(e) WITH is_serial(s.region) AND width(s.region, e) > 1};
    time spent = SUM(_other_time(f, e) WHERE s IN serial, f IN _calls(s, file));
    bool syncs = SUM(f.sync_time WHERE s IN serial, f IN _calls(s, file)) > spent / 2;
    bool waits = EXISTS f IN _all_calls(e, file) SUCH THAT NOT f.is_regular AND file != "other files";
    IN
    CONDITION: IF _knows_io(e) THEN spent > 0 ELSE FALSE;
    CONFIDENCE: run_confidence(e) * (IF waits THEN 0.5 ELSE 0.9);
    SEVERITY: MIN(1, SUM(loss_share(_other_time(f, e) * (width(s.region, e) - 1), s.region, e, rank_basis)
                         WHERE s IN serial, f IN _calls(s, file)));
    MESSAGE: "For {spent} one thread " + (IF syncs THEN "waits for {file} to reach the disk" ELSE "reads or writes {file}")
             + ", and the rest are idle.";
    ADVICE: IF syncs THEN "Call fsync less often, or from a task that runs beside the next step."
            ELSE IF waits THEN "It may be waiting for the other end. Speed that up, or record with a file in its place."
            ELSE "Do it in a task or a thread beside the next step's work, with a second buffer, or let each thread move a part with "
                 "pread or pwrite.";
    CAUTION: IF syncs THEN "What is not yet synchronised is lost if the machine fails."
             ELSE IF waits THEN "" ELSE "The data must not be changed while it is written, nor used before it is read.";
    CALLERS: _io_stacks(serial, file);
}

/// Where the calls on that file are made.
PROPERTY io_in_region(SmRegion r, string file, Experiment e, Region rank_basis)
    REFINES small_io, repeated_opening, io_while_team_idle {
    LET
    time spent = SUM(_call_time(f) WHERE f IN _calls(summary(r, e), file));
    IN
    CONDITION: coalesce(r != e.program AND _is_parallel(e) OR _is_scope(r), FALSE) AND coalesce(spent > 0, FALSE);
    CONFIDENCE: run_confidence(e);
    SEVERITY: _io_share(spent, summary(r, e), e, rank_basis);
    MESSAGE: "All calls on it together take {spent} in the " + (IF is_serial(r) THEN _serial_name(r) ELSE r.name) + ".";
}

/// The thread that holds a lock or is in a critical section or an ordered block does I/O, while the others wait.
PROPERTY io_in_critical_section(SmRegion r, Experiment e, Region rank_basis) REFINES lock_contention, ordered_serialization {
    LET
    share part = MIN(1, sums(r, e).held_io / sums(r, e).held);
    IN
    CONDITION: coalesce(part >= 0.2, FALSE);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(part * lock_loss(r, e), r, e, rank_basis);
    MESSAGE: "For {part} of the time that it is held, the holder is in system calls on files.";
    ADVICE: "Collect each thread's output in a buffer of its own and write that outside, or let each thread use pread or "
            "pwrite at its own offset.";
    CAUTION: "The output may then come in another order.";
}

/// The thread that runs a single or a master block does I/O, while the others wait.
PROPERTY io_in_single(SmRegion r, Experiment e, Region rank_basis) REFINES work_in_single, work_in_master {
    LET
    share part = MIN(1, sums(r, e).io / sums(r, e).held);
    IN
    CONDITION: coalesce(part >= 0.2, FALSE);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(part * _solo_wait(r, e), r, e, rank_basis);
    MESSAGE: "For {part} of the block, its thread is in system calls on files.";
    ADVICE: "Let the others go on meanwhile: " + (IF r.kind == "master" OR has_clause(r, "nowait") THEN "" ELSE "add nowait, ")
            + "work from a copy of the data, and give the next loop schedule(dynamic).";
    CAUTION: _joined(_nowait_caution, _next_loop_caution);
}

/// Some threads do I/O in a region, and the others wait for them at its barrier.
PROPERTY uneven_io(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: _wait_for_io(r, e) >= 0.2 * imbalance(r, e);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(_wait_for_io(r, e), r, e, rank_basis);
    MESSAGE: "Thread {straggler(r, e).thread}, which the others wait for, is in system calls on files for {straggler(r, e).io}.";
    ADVICE: "Let each thread move a part with pread or pwrite, or give the thread that does the I/O less other work.";
    CAUTION: "Threads that share one file must not rely on its position, or on the order of their calls.";
}

TEST "a thread is late because of its I/O" {
    region save { thread_sums { work = 0.1 s, 0.1 s; io = 0.5 s, 0; region_wait = 0, 0.5 s; } }
    region read { thread_sums { work = 0.3 s, 0.1 s; io = 0.1 s, 0.1 s; region_wait = 0, 0.2 s; } }
    EXPECT uneven_io AT save WITH near(gain, 0.25 s);
    EXPECT load_imbalance AT save WITH contains(advice, "I/O");
    EXPECT NO uneven_io AT read;
}

TEST "I/O in serial code is ranked once" {
    region setup {
        kind = "serial"; nr_executions = 1; work = 0.1 s; io = 0.7 s; idle = 0.8 s;
        files { name = "log"; is_regular = TRUE; nr_reads = 0; nr_writes = 50000; bytes_read = 0; bytes_written = 400000;
                nr_small_calls = 50000; small_call_time = 0.2 s; read_time = 0; write_time = 0.2 s;
                nr_opens = 500; open_time = 0.1 s; seek_time = 0; sync_time = 0; }
        files { name = "mesh"; is_regular = TRUE; nr_reads = 10; nr_writes = 0; bytes_read = 900000000; bytes_written = 0;
                nr_small_calls = 1; small_call_time = 1 us; read_time = 0.4 s; write_time = 0;
                nr_opens = 1; open_time = 0; seek_time = 0; sync_time = 0; }
    }
    region loop { kind = "parallel for"; work = 0.4 s; idle = 0; }
    EXPECT small_io WITH near(gain, 0.2 s) AND contains(message, "write log, 8 B at a time");
    EXPECT repeated_opening WITH near(gain, 0.1 s) AND contains(message, "500 times");
    EXPECT io_while_team_idle WITH near(gain, 0.2 s) AND contains(message, "mesh");
    EXPECT serial_execution WITH near(gain, 0.05 s);
    EXPECT io_in_region AT setup;
    EXPECT NO io_in_region AT loop;
}

TEST "one thread that moves large blocks loses nothing, nor does one that waits for a pipe" {
    nr_threads = 1;
    region all {
        kind = "serial"; work = 0; io = 1 s; idle = 0;
        files { name = "the standard input"; is_regular = FALSE; nr_reads = 900; nr_writes = 0; nr_small_calls = 900;
                small_call_time = 1 s; read_time = 1 s; write_time = 0; nr_opens = 0; open_time = 0; seek_time = 0; sync_time = 0; }
    }
    EXPECT NO small_io;
    EXPECT NO repeated_opening;
    EXPECT NO io_while_team_idle;
}

TEST "I/O that others wait for" {
    region print { kind = "critical"; nr_executions = 10; held = 0.8 s; held_io = 0.6 s; cross_thread_dep_wait = 0.8 s; }
    region update { kind = "critical"; nr_executions = 10; held = 0.1 s; held_io = 0; cross_thread_dep_wait = 0.1 s; }
    region save { kind = "single"; max_team_size = 2; held = 0.1 s; io = 0.1 s; induced_wait = 0.1 s; }
    region sum { kind = "single"; max_team_size = 2; held = 0.1 s; io = 0; induced_wait = 0.1 s; }
    EXPECT io_in_critical_section AT print WITH near(gain, 0.3 s);
    EXPECT NO io_in_critical_section AT update;
    EXPECT io_in_single AT save;
    EXPECT NO io_in_single AT sum;
    EXPECT SKIPPED small_io;
}
