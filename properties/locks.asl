// Threads that take turns: locks, critical sections, atomics and ordered blocks.

IMPORT "advice.asl";
IMPORT "patterns.asl";

LET
/// A lock that is held for longer than this, on average, is held too long; else it is taken too often.
time long_hold = 2 us;

time _hold(Region r, Experiment e) = IF _has_library_lock(r, e) THEN undefined ELSE sums(r, e).held / executions(r, e);

/// Where a lock's holder is not followed, and it idles CPUs for much of the run, what ran meanwhile stands in.
setof CodeTime _while_held(Region r, Experiment e) =
    _if_enough(IF _is_plain(e) AND NOT defined(sums(r, e).held) AND lock_loss(r, e) > 0.2 * duration(e.program, e) THEN _code_beside_idle(e)
               ELSE IF r.kind == "lock" THEN summary(r, e).holding_code ELSE sums(r, e).samples);

string _barrier_part(Region r, Experiment e) =
    IF induced_wait(r, e) <= 0.05 * lock_loss(r, e) THEN "."
    ELSE ", which makes others wait {induced_wait(r, e):time} more " + (IF _is_plain(e) THEN "later on." ELSE "at the next barrier.");

SmRegionSummary _longest_holder(Region r, Experiment e) =
    ARGMAX(s.sums.held WHERE s IN e.profile AND s.region.kind == r.kind AND defined(s.sums.held));

bool _is_held_elsewhere(Region r, Experiment e) =
    sums(r, e).cross_thread_dep_wait > 4 * width(r, e) * sums(r, e).held
    AND sums(r, e).cross_thread_dep_wait / executions(r, e) >= 50 * long_hold
    AND _longest_holder(r, e).sums.held * width(r, e) > sums(r, e).cross_thread_dep_wait;

/// The advice for a lock within the C library, by the function that the program calls.
string _library_lock_advice(string function) =
    IF _is_one_of(function, {"rand", "*random", "*random_*"}) THEN "Give each thread a generator of its own, such as rand_r, erand48 or one from <random>."
    ELSE IF _is_one_of(function, {"*alloc", "*free", "*memalign", "operator new*", "operator delete*", "std::vector*", "std::*string*", "std::make_*"})
    THEN "Allocate less often, and free a block in the thread that allocated it. Or preload an allocator that is made for threads, such as jemalloc."
    ELSE IF _is_one_of(function, {"*printf*", "*put*", "*write*", "*flush*", "std::*ostream*", "std::operator<<", "*endl*"})
    THEN "Let each thread format into a buffer of its own, and write that in large pieces."
    ELSE IF _is_one_of(function, {"*scanf*", "*get[cs]*", "*getline", "*read*", "std::*istream*", "std::operator>>"})
    THEN "Read the input in large pieces, or give each thread a stream of its own."
    ELSE "Call {function} less often, or keep its result in each thread.";

string _library_lock_caution(string function) =
    IF _is_one_of(function, {"rand", "*random", "*random_*"}) THEN "Other generators give other numbers, and each needs a seed of its own."
    ELSE IF _is_one_of(function, {"*alloc", "*free", "*memalign", "operator new*", "operator delete*"}) THEN ""
    ELSE "The order in which the threads' calls take effect will change.";

string _and_waiting(time waiting, time lost) = IF waiting > 0.05 * lost THEN ", which makes others wait {waiting:time} more at the barrier." ELSE ".";

SlowCode _next_line(SlowCode main, Region r, Experiment e) =
    ARGMAX(c.seconds WHERE c IN _slow_code(sums(r, e), main.kind) AND c.name != main.name AND c.seconds > 0.2 * _sampled(sums(r, e), main.kind));

/// With libgomp, threads merge their copies of an array under the lock of atomics. This is the region that reduces.
Region _merged_for(Region r, Experiment e) =
    IF r.kind == "atomic" AND coalesce(sums(r, e).held / executions(r, e) > 5 * long_hold, FALSE)
    THEN ARGMAX(p.duration WHERE p IN summary(r, e).path_sums AND has_clause(p.path.parent.region, "reduction")).path.parent.region ELSE undefined;

bool _has_merges(Experiment e) = EXISTS s IN e.profile SUCH THAT defined(_merged_for(s.region, e));

string _reduction_trial =
    "reduction // Functions that the parallel region calls must not use the variable, and those in the update now run in several "
    "threads at once. Floating-point sums will round differently.";

string _turns(SmRegion r, Experiment e) =
    (IF coalesce(r.is_library_lock, FALSE) THEN "While threads contend for it, it" ELSE "It") + " is taken {_times(executions(r, e))}";
IN

/// Threads wait for a lock or a critical section. The loss includes the cost of taking it, and the barrier waiting
/// that it causes by making a thread late. A lock within the C library, as in rand, stdio and malloc, shows by its samples
/// and by the time in the kernel.
PROPERTY lock_contention(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time waiting = sums(r, e).cross_thread_dep_wait;
    time taking = coalesce(sums(r, e).cross_thread_dep_ctrl, 0);
    string what = IF r.kind == "critical" THEN "this critical section" ELSE IF defined(r.variable) THEN "the lock {r.variable}" ELSE "this lock";
    time in_library = _loss_to(_library_lock, r, e);
    SlowCode call = IF in_library > 0 THEN _slowest_line(r, e, "library lock") ELSE undefined;
    IN
    CONDITION: in_library > 0 OR r.kind != "ordered" AND r.kind != "atomic" AND lock_loss(r, e) > 0 AND NOT _waits_for_pool(r, e);
    CONFIDENCE: measurement_confidence(r, e) * (IF in_library > 0 THEN 0.9 ELSE 1);
    SEVERITY: loss_share(IF in_library > 0 THEN in_library ELSE lock_loss(r, e), r, e, rank_basis);
    MESSAGE: IF in_library > 0
             THEN "{call.library_function} takes a lock within the C library, and threads spend {_work_for(_library_lock, r, e):time} on that"
                  + _and_waiting(_wait_for(_library_lock, r, e), in_library)
             ELSE (IF taking > 0.1 * waiting THEN "Threads spend {waiting + taking:time} taking {what} and waiting for it"
                   ELSE "Threads wait {waiting:time} for {what}") + _barrier_part(r, e) + _cause(r, e);
    PLACE: call;
    WORST: IF in_library > 0 THEN undefined ELSE _longest_wait(r, e);
    ADVICE: IF in_library > 0 THEN _library_lock_advice(call.library_function)
            ELSE "Hold it for less time, or let each thread work on a copy of its own and merge the copies at the end.";
    CAUTION: IF in_library > 0 THEN _library_lock_caution(call.library_function)
             ELSE "All that touches shared data must stay under the lock. Copies keep the result only if the order of the updates does not matter.";
    HOTSPOTS: IF in_library > 0 THEN undefined ELSE _while_held(r, e);
    CALLERS: IF in_library > 0 THEN undefined ELSE stacks_of_loss(lock_loss(r, e), r, e);
    TRIALS: {IF r.kind == "critical" AND in_library == 0 THEN _reduction_trial ELSE "",
             IF coalesce(_is_one_of(call.library_function, {"*alloc", "*free", "operator new*", "operator delete*"}), FALSE)
             THEN "GLIBC_TUNABLES=glibc.malloc.tcache_count=4096" ELSE "", _fewer_threads(e)};
}

/// Each turn is long, so the others queue.
PROPERTY lock_held_too_long(SmRegion r, Experiment e, Region rank_basis) REFINES lock_contention {
    CONDITION: _hold(r, e) > long_hold AND NOT coalesce(_is_held_elsewhere(r, e), FALSE);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(lock_loss(r, e), r, e, rank_basis);
    MESSAGE: "{_turns(r, e)} and held for {_hold(r, e):time} each time.";
    ADVICE: "Compute outside it and keep only the update of shared data inside. If it guards independent data, use "
            + (IF r.kind == "critical" THEN "a named critical section or a lock" ELSE "a lock") + " for each part.";
    CAUTION: "What moves outside must touch no shared data. Parts with different locks no longer exclude each other.";
}

/// Each turn is short, so the cost lies in passing the lock from thread to thread.
PROPERTY lock_taken_too_often(SmRegion r, Experiment e, Region rank_basis) REFINES lock_contention {
    LET
    time cost = (sums(r, e).cross_thread_dep_wait + coalesce(sums(r, e).cross_thread_dep_ctrl, 0)) / executions(r, e);
    IN
    /// A short turn that waits long is queueing behind another place that takes the same lock.
    CONDITION: _hold(r, e) <= long_hold AND cost < 50 * long_hold;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(lock_loss(r, e), r, e, rank_basis);
    MESSAGE: "{_turns(r, e)}, at {cost:time} each, and held for only {_hold(r, e):time}.";
    ADVICE: (IF _is_plain(e) THEN "Collect" ELSE "Use a reduction clause, or collect") + " in private variables and take it once for every "
            "{_round_up(MAX(10, lock_loss(r, e) / (0.002 * duration(e.program, e)))):count} updates or more.";
    CAUTION: _reduction_caution;
}

/// The lock passes from one waiting thread to the next, so the threads run one after the other.
PROPERTY lock_convoy(SmRegion r, Experiment e, Region rank_basis) REFINES lock_contention {
    LET
    share queued = MIN(1, SUM(m.wait WHERE m IN queued_turn(e) AND m.call.region == r) / sums(r, e).cross_thread_dep_wait);
    IN
    CONDITION: queued > 0.25;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(queued * lock_loss(r, e), r, e, rank_basis);
    MESSAGE: "In {queued} of the waiting, the thread ahead had to wait for the lock too. More threads would only lengthen the queue.";
}

/// This place holds the lock only briefly, but waits long for it, so another place that takes the same lock is the cause.
PROPERTY lock_held_elsewhere(SmRegion r, Experiment e, Region rank_basis) REFINES lock_contention {
    LET
    SmRegionSummary holder = _longest_holder(r, e);
    IN
    CONDITION: _is_held_elsewhere(r, e);
    CONFIDENCE: 0.7 * measurement_confidence(r, e);
    SEVERITY: loss_share(lock_loss(r, e), r, e, rank_basis);
    MESSAGE: "It is held here for only {sums(r, e).held:time}. The likely holder is the {holder.region.name}, with {holder.sums.held:time}.";
    ADVICE: "Shorten the {holder.region.name}. If the two guard different data, give each "
            + (IF r.kind == "critical" THEN "a name of its own: all unnamed critical sections share one lock."
               ELSE "a lock of its own.");
    CAUTION: "With different locks the two run at the same time, which is a data race if they share anything.";
    HOTSPOTS: _while_held(holder.region, e);
}

/// Threads update the same cache lines atomically, as with a shared counter or a reference count, which the samples of
/// those instructions show. Or the hardware cannot do an atomic or a reduction, so that the runtime does it under one lock.
PROPERTY frequent_atomics(SmRegion r, Experiment e, Region rank_basis) {
    LET
    bool is_locked = r.kind == "atomic" AND lock_loss(r, e) > 0 AND NOT defined(_merged_for(r, e));
    time work = _work_for(_atomics, r, e) + _scattered_atomics(r, e);
    time inline = _loss_to(_atomics, r, e) + _scattered_atomics(r, e) + _wait_for_sharing(_scattered_atomics(r, e), r, e);
    bool is_scattered = _scattered_atomics(r, e) > work / 2;
    SlowCode code = IF is_locked THEN undefined ELSE _slowest_line(r, e, IF is_scattered THEN "scattered atomic" ELSE "atomic");
    IN
    CONDITION: is_locked OR inline > 0;
    CONFIDENCE: measurement_confidence(r, e) * (IF is_locked THEN 1 ELSE 0.9);
    SEVERITY: loss_share(inline + (IF is_locked THEN lock_loss(r, e) ELSE 0), r, e, rank_basis);
    MESSAGE: IF is_locked
             THEN "An atomic update or a reduction takes the runtime's one lock {_times(executions(r, e))} here, and threads "
                  "spend {lock_loss(r, e) - induced_wait(r, e):time} on that" + _barrier_part(r, e)
             ELSE "Threads lose {work:time} on atomic updates of " + coalesce(code.variable, "memory")
                  + coalesce(" in " + code.library_function, "") + " whose cache lines go back and forth between them"
                  + _and_waiting(inline - work, inline)
                  + coalesce(" More of that is at " + _next_line(code, r, e).name + ".", "");
    PLACE: code;
    ADVICE: IF NOT is_locked
            THEN (IF defined(code.offset) THEN "The threads update different bytes, so align what each one updates to 64 bytes."
                  ELSE IF is_scattered THEN "Let each thread update a part of the array of its own, as by sorting the updates by their target first, or count in private copies."
                  ELSE "Use a reduction clause, or collect in a private variable and update the shared one seldom. "
                       "If this is a reference count, pass the shared pointer by reference, in place of copying it.")
            ELSE IF coalesce(_hold(r, e) > long_hold, FALSE)
            THEN "The threads merge their copies one after the other. Reduce less data, or merge the copies in a parallel loop."
            ELSE "Use a reduction clause, or a type that the hardware updates atomically, such as double.";
    CAUTION: IF defined(code.offset) THEN "Padding changes the layout that files, messages and other code may expect." ELSE _reduction_caution;
    CALLERS: IF is_locked THEN stacks_of_loss(lock_loss(r, e), r, e) ELSE undefined;
    TRIALS: {_reduction_trial, _fewer_threads(e)};
}

/// Each thread fills a large private copy of an array, for a reduction or firstprivate, and merges it at the end.
PROPERTY private_copies(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time merging = IF has_clause(r, "reduction") AND _has_merges(e)
        THEN SUM(lock_loss(s.region, e) + _unseen_work(s.region, e) + _work_for(_copies, s.region, e)
                 WHERE s IN e.profile AND s.region.kind == "atomic" AND _merged_for(s.region, e) == r) ELSE 0;
    time lost = _loss_to(_copies, r, e) + merging + (IF _copies_for_tasks(r, e) THEN sums(r, e).region_ctrl + induced_wait(r, e) ELSE 0);
    bool reduces = merging > 0 OR has_clause(r, "reduction") AND NOT has_clause(r, "firstprivate");
    IN
    CONDITION: lost > 0 AND NOT defined(_merged_for(r, e));
    CONFIDENCE: 0.85 * measurement_confidence(r, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "Threads spend {lost:time} on the private copies that the directive's clauses ask for"
             + coalesce(IF is_task(r) THEN ", {lost / executions(r, e):time} for each task." ELSE IF executions(r, e) > 1 THEN ", {lost / executions(r, e) / team_size(r, e):time} each in every execution." ELSE ".", ".");
    PLACE: _slowest_line(r, e, "private copy");
    ADVICE: IF reduces THEN "Reduce only the part of the array that changes, or keep the copies over many executions and merge them once. "
            "If updates seldom meet, use one shared array and atomics."
            ELSE "Make what the threads only read shared. If they write it, keep each thread's copy over many executions.";
    CAUTION: IF reduces THEN _reduction_caution ELSE "A shared variable that a thread writes is a data race, and a kept copy holds its old content.";
}

/// Iterations wait their turn at an ordered block, or for the iterations that they depend on.
PROPERTY ordered_serialization(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: r.kind == "ordered" AND lock_loss(r, e) > 0;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(lock_loss(r, e), r, e, rank_basis);
    MESSAGE: "Threads wait {lock_loss(r, e) - induced_wait(r, e):time} for their turn"
             + (IF coalesce(_hold(r, e) > 0, FALSE) THEN " at a block of {_hold(r, e):time}" ELSE "") + _barrier_part(r, e)
             + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: IF coalesce(sums(r, e).held * width(r, e) < lock_loss(r, e) / 2 AND _hold(r, e) > 0, FALSE)
            THEN "The block is short, so threads wait for earlier iterations to reach it: use schedule(static, 1) or "
                 "schedule(dynamic, 1), or store the results by index and put them in order after the loop."
            ELSE "Move work out of the ordered block, or store the results by index and put them in order after the loop.";
    CAUTION: "What leaves the ordered block runs in any order, and another schedule changes which thread runs an iteration.";
    HOTSPOTS: _while_held(r, e);
    CALLERS: stacks_of_loss(lock_loss(r, e), r, e);
    TRIALS: {"schedule(static, 1)", "schedule(dynamic, 1)"};
}

TEST "a critical section takes the barrier waiting that it causes" {
    region guard { kind = "critical"; nr_executions = 20; held = 1 s; cross_thread_dep_wait = 0.5 s; induced_wait = 0.5 s; }
    region team { kind = "parallel"; region_wait = 0.5 s; passed_on_wait = 0.5 s; cross_thread_dep_wait = 0; }
    EXPECT lock_contention AT guard WITH near(gain, 0.5 s);
    EXPECT lock_held_too_long AT guard WITH contains(message, "50 ms each");
    EXPECT NO lock_taken_too_often;
    EXPECT NO lock_held_elsewhere;
    EXPECT NO lock_contention AT team;
    EXPECT NO frequent_atomics;
    EXPECT NO ordered_serialization;
    ASSERT imbalance(team, e) == 0;
}

TEST "a queue that never empties" {
    region busy { kind = "critical"; cross_thread_dep_wait = 0.5 s; }
    region calm { kind = "critical"; cross_thread_dep_wait = 0.1 s; }
    trace {
        visits a { region = busy; start = 0; }
        visits b { region = busy; start = 0; }
        visits c { region = busy; start = 0; }
        lock_turns first { request = a; acquired = 0; released = 0.1 s; }
        lock_turns second { request = b; acquired = 0.1 s; released = 0.4 s; previous = first; }
        lock_turns third { request = c; acquired = 0.4 s; released = 0.5 s; previous = second; }
    }
    EXPECT lock_convoy AT busy WITH near(gain, 0.2 s);
    EXPECT NO lock_convoy AT calm;
}

TEST "a lock around one increment" {
    region counter { kind = "lock"; nr_executions = 10000000; held = 0.1 s; cross_thread_dep_wait = 0.4 s; cross_thread_dep_ctrl = 0.6 s; }
    EXPECT lock_taken_too_often AT counter WITH near(severity, 0.5) AND contains(advice, "every 500 updates");
    EXPECT lock_contention WITH contains(message, "taking this lock");
    EXPECT NO lock_held_too_long;
}

TEST "a short critical section queues behind a long one" {
    region quick { kind = "critical"; nr_executions = 10; held = 10 us; cross_thread_dep_wait = 0.8 s; }
    region slow { kind = "critical"; nr_executions = 10; held = 0.9 s; cross_thread_dep_wait = 0; }
    EXPECT lock_held_elsewhere AT quick WITH contains(advice, "Shorten the slow");
    EXPECT NO lock_taken_too_often;
}

TEST "atomics and ordered blocks have properties of their own" {
    region sum { kind = "atomic"; nr_executions = 1000000; held = 0.1 s; cross_thread_dep_wait = 0.2 s; }
    region output { kind = "ordered"; nr_executions = 30; held = 0.9 s; cross_thread_dep_wait = 0.8 s; }
    EXPECT frequent_atomics AT sum WITH near(severity, 0.1);
    EXPECT ordered_serialization AT output WITH near(severity, 0.4) AND starts_with(advice, "Move work out");
    EXPECT NO lock_contention;
}

TEST "a lock within the C library takes the kernel's time, the sleep and the waiting that it explains" {
    sampling = "perf"; nr_page_faults = 0;
    region draw {
        kind = "for"; work = 1.6 s; region_wait = 0.2 s; cross_thread_dep_wait = 0; samples { seconds = 1 s; }
        kernel_use { seconds = 0.5 s; asleep = 0.1 s; nr_page_faults = 0; }
        slow_code { kind = "library lock"; name = "dice.c:9"; library_function = "rand"; seconds = 0.6 s; }
        thread_sums { work = 0.9 s, 0.7 s; region_wait = 0, 0.2 s; }
    }
    region wake { kind = "for"; work = 0.2 s; slow_code { kind = "library lock"; name = "a.c:3"; library_function = "pthread_mutex_unlock"; seconds = 0.1 s; } }
    EXPECT lock_contention AT draw WITH near(gain, 0.675 s) AND starts_with(message, "rand takes") AND contains(advice, "rand_r");
    EXPECT NO lock_contention AT wake;
    ASSERT near(imbalance(draw, e), 0.05 s);
}

TEST "atomics count where threads meet at them" {
    region counter { work = 1 s; slow_code { kind = "atomic"; name = "a.c:3"; variable = "hits"; seconds = 0.8 s; } }
    region apart { work = 1 s; slow_code { kind = "atomic"; name = "a.c:5"; offset = 0; other_offset = 8; seconds = 0.4 s; } }
    region scattered { work = 1 s; slow_code { kind = "scattered atomic"; name = "a.c:7"; seconds = 0.8 s; } }
    EXPECT frequent_atomics AT counter WITH near(gain, 0.4 s) AND contains(message, "of hits");
    EXPECT frequent_atomics AT apart WITH contains(advice, "64 bytes");
    EXPECT NO frequent_atomics AT scattered;
}

TEST "scattered atomics are priced against one thread" {
    experiment { nr_threads = 2; region degrees { work = 1 s; slow_code { kind = "scattered atomic"; name = "a.c:7"; seconds = 0.8 s; } } }
    experiment { nr_threads = 1; region degrees { work = 0.4 s; slow_code { kind = "scattered atomic"; name = "a.c:7"; seconds = 0.2 s; } } }
    EXPECT frequent_atomics WITH near(gain, 0.3 s) AND contains(advice, "part of the array");
}

TEST "an array reduction takes its copies, and their merging under the runtime's lock" {
    path outer { region = loop; }
    path inner { region = merge; parent = outer; }
    region loop { kind = "parallel for"; clauses = "reduction"; nr_executions = 100; work = 0.6 s;
                  slow_code { kind = "private copy"; name = "a.c:3"; seconds = 0.2 s; } }
    region merge { kind = "atomic"; nr_executions = 200; work = 0.2 s; held = 0.2 s; cross_thread_dep_wait = 0.1 s; path_sums { path = inner; duration = 0.3 s; } }
    EXPECT private_copies AT loop WITH near(gain, 0.25 s) AND starts_with(advice, "Reduce only");
    EXPECT NO private_copies AT merge;
    EXPECT NO frequent_atomics;
}

TEST "a task's large copy is no matter of grain" {
    region job { kind = "task"; nr_executions = 1000; work = 0.1 s; region_ctrl = 0.6 s; induced_wait = 0.4 s;
                 slow_code { kind = "private copy"; name = "a.c:3"; seconds = 0.5 s; } }
    EXPECT private_copies WITH near(gain, 0.5 s);
    ASSERT NOT _has_many_tasks(job, e);
}
