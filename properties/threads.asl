// Plain threads, and waiting that no OpenMP runtime sees. Their locks, barriers, joins and serial code are ranked by
// locks.asl, imbalance.asl and serial.asl.

IMPORT "advice.asl";
IMPORT "noise.asl";

LET
/// Less spinning than this may be a few samples' chance.
time least_spinning = 20 ms;

int _nr_started(Experiment e) = SUM(coalesce(s.nr_executions, 0) WHERE s IN e.profile AND s.region.kind == "thread");

/// Starting r's threads, with their part of the brief waits at joins.
time _thread_cost(Region r, Experiment e) =
    sums(r, e).region_ctrl + executions(r, e) / _nr_started(e)
    * SUM(coalesce(s.sums.region_ctrl, 0) + (IF _is_brief_join(s.region, e) THEN own_wait(s.region, e) ELSE 0)
          WHERE s IN e.profile AND s.region.kind == "join");

/// The runtimes spin on purpose, and their waits are ranked where they are called.
setof CodeTime _spin_loops(Region r, Experiment e) =
    {c IN coalesce(summary(r, e).spinning_code, {}) WITH NOT coalesce(matches(c.module, "lib*omp*") OR matches(c.module, "lib*mpi*"), FALSE)};

/// Trying a lock takes so little that only a loop around it collects many samples.
setof CodeTime _trying(Region r, Experiment e) =
    {c IN coalesce(sums(r, e).samples, {}) WITH coalesce(matches(c.function, "*pthread_*_try*lock*") AND c.seconds > 0.1 * sums(r, e).work, FALSE)};

setof CodeTime _spinning(Region r, Experiment e) = union(_spin_loops(r, e), _trying(r, e));

time _spin_time(Region r, Experiment e) =
    MIN(sums(r, e).work, IF defined(sums(r, e).samples) OR defined(summary(r, e).spinning_code) THEN SUM(c.seconds WHERE c IN _spinning(r, e)) ELSE 0);
IN

/// Other threads wait on a queue or a condition while these few run, and CPUs stand idle. The gain is what spreading
/// their work over all CPUs would win.
PROPERTY slow_stage(SmRegion r, Experiment e, Region rank_basis) {
    LET
    ThreadRole role = summary(r, e).role;
    time lost = own_wait(r, e);
    IN
    CONDITION: _is_slow_stage(r, e) AND lost > 0 AND _self_driven(e) > 0;
    CONFIDENCE: measurement_confidence(r, e) * _self_driven(e) * noise_confidence(lost / duration(e.program, e), FALSE, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "This stage computes for {role.cpu_time:time}, {MIN(1, role.cpu_time / role.lifetime):percent} of its life. "
             "CPUs stand idle for {lost:time} while the other threads wait for it.";
    ADVICE: "Run this stage on more threads, make it faster, or move a part of its work to a stage that waits.";
    CAUTION: "With several threads in one stage, items overtake each other, and any state that it keeps becomes shared.";
    HOTSPOTS: _if_enough(sums(r, e).samples);
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// Several threads of one role are alive, but one at a time has work, so that the run counts as one thread. The gain is
/// what running them side by side would win.
PROPERTY threads_take_turns(SmRegion r, Experiment e, Region rank_basis) {
    LET
    float possible = MIN(_cpus(e), _nr_at_once(summary(r, e).role));
    IN
    CONDITION: _is_plain(e) AND e.nr_threads == 1 AND _self_driven(e) > 0.7
               AND coalesce(possible > 1.5 AND sums(r, e).work > e.wall_time / 2, FALSE);
    CONFIDENCE: 0.6 * measurement_confidence(r, e);
    SEVERITY: loss_share(_unseen_work(r, e) * (1 - 1 / possible), r, e, rank_basis);
    MESSAGE: "There are {_nr_at_once(summary(r, e).role):count} of these threads, but hardly ever more than one has work.";
    ADVICE: "Hand out several pieces of work at a time." + _if_queue_is_lock(e);
    CAUTION: _parallel_caution;
    HOTSPOTS: _if_enough(sums(r, e).samples);
}

/// A member of a team sleeps, or waits in the C library for a condition, a socket or a process. The loss includes the
/// barrier waiting that this causes.
PROPERTY blocked_in_region(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _sleep_loss(r, e) > 0 AND NOT _waits_for_pool(r, e);
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: loss_share(_sleep_loss(r, e), r, e, rank_basis);
    MESSAGE: "The team's threads sleep or wait here {_times(executions(r, e))}, for {sums(r, e).sleeping / executions(r, e):time} each"
             + (IF induced_wait(r, e) > 0.05 * _sleep_loss(r, e) THEN ", which makes others wait {induced_wait(r, e):time} more at the next barrier." ELSE ".");
    ADVICE: "If they poll for each other, use a barrier or a condition, which wakes them at once. If they wait for "
            "something outside, do that in a thread of its own, or give the team other work meanwhile.";
    CAUTION: "A sleep that paces the program, or gives a device its time, must stay.";
    CALLERS: stacks_of_loss(_sleep_loss(r, e), r, e);
}

/// Threads are started so often that starting and joining them takes a notable part of the run.
PROPERTY thread_startup(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time each = _thread_cost(r, e) / executions(r, e);
    time work = sums(r, e).work / executions(r, e);
    IN
    CONDITION: r.kind == "thread" AND _thread_cost(r, e) / width(r, e) > 2 ms AND executions(r, e) >= 20;
    CONFIDENCE: 0.8 * measurement_confidence(r, e);
    SEVERITY: loss_share(_thread_cost(r, e), r, e, rank_basis);
    MESSAGE: "{executions(r, e):count} threads are started here. Each runs for {work:time}, and costs {each:time} to start and join.";
    ADVICE: "Start the threads once, and hand them their work through a queue.";
    CAUTION: "A thread that is used again keeps its thread-local variables.";
    CALLERS: stacks_of_loss(sums(r, e).region_ctrl, r, e);
}

/// Plain threads hand work to each other in pieces so small that often none runs, because the next is still waking. The
/// system calls for this count as work, so a fix wins more.
PROPERTY frequent_wakeups(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time lost = sums(r, e).region_ctrl;
    IN
    CONDITION: r.kind == "wait" AND _is_plain(e) AND lost / width(r, e) > 2 ms;
    CONFIDENCE: 0.8 * measurement_confidence(r, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "Threads go to sleep here {_times(executions(r, e))}. For {lost / width(r, e):time} none runs, since one is still waking from that.";
    ADVICE: "Hand work over in batches, or let one thread do both steps.";
    CAUTION: "A batch that is not yet full must still be handed over when its receiver has to answer.";
    CALLERS: _if_enough_stacks(summary(r, e).loss_stacks);
}

/// Threads keep a CPU busy in a loop that only waits for another thread: on a flag, or on a lock of the program's own
/// making. Samples and the machine code show it. The gain is what using that time for work would win.
PROPERTY spinning(SmRegion r, Experiment e, Region rank_basis) {
    LET
    CodeTime loop = ARGMAX(c.seconds WHERE c IN _spinning(r, e));
    bool is_in_library = coalesce(matches(loop.module, "*.so*") AND NOT defined(loop.file) AND NOT member(loop, _trying(r, e)), FALSE);
    IN
    CONDITION: coalesce(_spin_time(r, e) >= least_spinning, FALSE);
    CONFIDENCE: 0.85 * measurement_confidence(r, e);
    SEVERITY: loss_share(_spin_time(r, e), r, e, rank_basis);
    MESSAGE: "Threads spin for {_spin_time(r, e):time} in " + (IF is_in_library THEN loop.module ELSE loop.function)
             + ", waiting for another thread. That is no work, although it keeps CPUs busy.";
    ADVICE: IF is_in_library THEN "The library's threads lack work: give it larger pieces, or fewer threads."
            ELSE "Shorten what they wait for, or share that work with them. A mutex or a condition in place of the loop "
                 "frees the CPU, and lets the next report name the cause.";
    CAUTION: IF is_in_library THEN "" ELSE _parallel_caution;
    HOTSPOTS: _spinning(r, e);
    CALLERS: IF member(loop, _trying(r, e)) THEN {t IN summary(r, e).work_stacks WITH matches(t.node.name, "*_try*lock*")} ELSE undefined;
}

/// For much of the run no plain thread had anything to do. That is no loss in a server, so it is not ranked.
NOTE PROPERTY mostly_asleep(Experiment e) {
    LET
    time asleep = _all_asleep(e) / e.nr_threads;
    IN
    CONDITION: asleep > 0.1 * e.wall_time AND asleep > 20 ms;
    MESSAGE: "For {asleep:time}, {asleep / e.wall_time:percent} of the run, all threads slept or waited for something outside. That is not ranked.";
    ADVICE: "Unless the program waits for requests, look for a sleep or a time-out. \"aslcheck show\" lists where the threads wait.";
}

/// Plain threads beside OpenMP or MPI have much of the run's work.
NOTE PROPERTY unranked_threads(Experiment e) {
    CONDITION: _pool_time(e) > 0.2 * e.wall_time AND _pool_time(e) > 20 ms AND NOT _has_rival_pool(e);
    MESSAGE: "Plain threads, above all the {_busiest_pool(e).region.name}, ran for {_pool_time(e):time}. Beside OpenMP or MPI their "
             "waiting is not ranked.";
}

TEST "threads that never run together" {
    nr_threads = 1;
    system { nr_cpus = 4; }
    concurrency { nr_running = 1; seconds = 1 s; }
    region pair { kind = "thread"; work = 1 s; role { start = 0; end = 1 s; lifetime = 2 s; } }
    region turn { kind = "wait"; starved = 0.5 s; }
    EXPECT threads_take_turns AT pair WITH near(gain, 0.5 s) AND contains(advice, "If the turn is for a lock");
    EXPECT NO unranked_threads;
}

TEST "a thread that outlasts its sibling is no stage, and a pool beside OpenMP is owned up to" {
    region waiting { kind = "thread"; work = 0; role { start = 0; end = 1 s; lifetime = 1 s; cpu_time = 1 ms; starved = 0.8 s; } }
    region long { kind = "thread"; work = 1 s; region_wait = 0.8 s; role { start = 0; end = 1 s; lifetime = 1 s; cpu_time = 1 s; starved = 0; } }
    EXPECT NO slow_stage;
    EXPECT NO threads_take_turns;
    EXPECT unranked_threads WITH contains(message, "the long");
}

TEST "the stage that never waits holds the pipeline up" {
    concurrency { nr_running = 1, 2; seconds = 0.6 s, 0.4 s; }
    region reader { kind = "thread"; work = 0.4 s; region_wait = 0; role { start = 0; end = 1 s; lifetime = 1 s; cpu_time = 0.4 s; starved = 0.6 s; } }
    region encoder { kind = "thread"; work = 1 s; region_wait = 0.6 s; role { start = 0; end = 1 s; lifetime = 1 s; cpu_time = 1 s; starved = 0; } }
    EXPECT slow_stage AT encoder WITH near(gain, 0.3 s) AND contains(message, "100% of its life");
    EXPECT NO slow_stage AT reader;
    EXPECT NO mostly_asleep;
    ASSERT imbalance(encoder, e) == 0;
}

TEST "a pool with a thread for each CPU is uneven, and no slow stage" {
    concurrency { nr_running = 1, 2; seconds = 0.6 s, 0.4 s; }
    region pool { kind = "thread"; work = 1.4 s; region_wait = 0.6 s; role { start = 0; end = 1 s; lifetime = 2 s; cpu_time = 1.4 s; starved = 0.6 s; } }
    EXPECT NO slow_stage;
    ASSERT imbalance(pool, e) == 0.6 s;
}

TEST "a server that mostly waits has no finding" {
    concurrency { nr_running = 0, 1, 2; seconds = 0.7 s, 0.2 s, 0.1 s; }
    region whole { kind = "program"; duration = 2 s; sleeping = 1.4 s; }
    region handler { kind = "thread"; work = 0.3 s; region_wait = 0.2 s; role { start = 0; end = 1 s; lifetime = 1 s; cpu_time = 0.3 s; starved = 0; } }
    EXPECT NO slow_stage;
    EXPECT NO frequent_wakeups;
    EXPECT mostly_asleep WITH contains(message, "70%");
    ASSERT imbalance(handler, e) == 0;
}

TEST "a sleep in a team takes the waiting that it causes" {
    region nap { kind = "wait"; nr_executions = 100; sleeping = 0.4 s; induced_wait = 0.2 s; }
    region loop { kind = "for"; region_wait = 0.2 s; passed_on_wait = 0.2 s; }
    EXPECT blocked_in_region AT nap WITH near(gain, 0.3 s) AND contains(message, "4 ms each");
    EXPECT NO blocked_in_region AT loop;
}

TEST "a thread for each small job" {
    region brief { kind = "thread"; nr_executions = 10000; work = 0.2 s; region_ctrl = 0.4 s; }
    region lasting { kind = "thread"; nr_executions = 2; work = 1.2 s; region_ctrl = 5 ms; }
    region reap { kind = "join"; nr_executions = 10000; region_wait = 0.2 s; }
    ASSERT imbalance(reap, e) == 0;
    EXPECT thread_startup AT brief WITH near(gain, 0.3 s) AND contains(message, "10,000 threads");
    EXPECT NO thread_startup AT lasting;
}

TEST "threads that wake each other all the time" {
    concurrency { nr_running = 0, 1, 2; seconds = 0.5 s, 0.4 s, 0.1 s; }
    region take { kind = "wait"; nr_executions = 50000; region_ctrl = 1 s; }
    region put { kind = "wait"; nr_executions = 40; region_ctrl = 1 ms; }
    EXPECT frequent_wakeups AT take WITH near(gain, 0.5 s);
    EXPECT NO frequent_wakeups AT put;
    EXPECT NO mostly_asleep;
}

TEST "spinning is no work, unless the runtime does it" {
    region consumer { kind = "thread"; work = 1 s; spinning_code { function = "await"; module = "solver"; seconds = 0.6 s; } }
    region team { kind = "parallel"; work = 1 s; spinning_code { function = "wait"; module = "libgomp.so.1"; seconds = 0.6 s; } }
    EXPECT spinning AT consumer WITH near(gain, 0.3 s) AND contains(message, "in await");
    region trying { kind = "thread"; work = 1 s; samples { function = "pthread_mutex_trylock"; module = "libc.so.6"; seconds = 0.4 s; } }
    EXPECT spinning AT trying WITH near(gain, 0.2 s) AND starts_with(advice, "Shorten");
    EXPECT NO spinning AT team;
}
