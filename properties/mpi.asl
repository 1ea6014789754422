// MPI and hybrid programs. A call site's time is waiting, polling or the call's own cost, and each goes to one property.
// The gain counts the rank's other threads too, which are idle meanwhile.

IMPORT "advice.asl";
IMPORT "launch.asl";
IMPORT "noise.asl";
IMPORT "notes.asl";
IMPORT "patterns.asl";

LET
/// Messages below this size are small if a site has many, and those from that one on are large.
bytes small_message = 1000;
int many_messages = 1000;
bytes large_message = 262144;

MpiCalls _mpi(Region r, Experiment e) = summary(r, e).mpi_calls;
bool _is_mpi_file(Region r) = starts_with(r.mpi_function, "MPI_File_");
bool _completes_requests(Region r) = starts_with(r.mpi_function, "MPI_Wait");
bool _is_communication(Region r) = is_mpi_call(r) AND NOT _is_mpi_startup(r) AND NOT _is_mpi_file(r);

/// The severity of so many seconds of the calling threads.
share _mpi_share(time spent, Region r, Experiment e, Region basis) =
    loss_share(spent * (1 - _mpi_without_cpu(r, e)) * _mpi_factor(r, e), r, e, basis);

time _all_waits(MpiCalls c) = c.wait_for_sender + c.wait_for_receiver + c.wait_for_group;
time _own_cost(Region r, Experiment e) = MAX(0, sums(r, e).mpi - coalesce(sums(r, e).mpi_wait, 0));

time _for_senders(Region r, Experiment e) =
    IF _is_matched(r, e) THEN SUM(m.wait WHERE m IN late_send(e) AND m.call.region == r) ELSE _mpi(r, e).wait_for_sender;
time _for_receivers(Region r, Experiment e) =
    IF _is_matched(r, e) THEN SUM(m.wait WHERE m IN late_receive(e) AND m.call.region == r) ELSE _mpi(r, e).wait_for_receiver;
time _for_root(Region r, Experiment e) =
    IF _is_matched(r, e) THEN SUM(m.wait WHERE m IN late_root(e) AND m.call.region == r) ELSE _mpi(r, e).wait_for_root;
time _at_root(Region r, Experiment e) =
    IF _is_matched(r, e) THEN SUM(m.wait WHERE m IN early_root(e) AND m.call.region == r) ELSE _mpi(r, e).wait_at_root;
time _for_group(Region r, Experiment e) =
    IF NOT _is_matched(r, e) THEN _mpi(r, e).wait_for_group
    ELSE SUM(m.wait WHERE m IN wait_at_nxn(e) AND m.call.region == r) + _for_root(r, e) + _at_root(r, e)
         + SUM(m.wait WHERE m IN late_member(e) AND m.call.region == r);

/// How much of a call's own cost may be waiting after all.
share _doubt(Region r, Experiment e) = MIN(1, coalesce(_mpi(r, e).possible_wait / _own_cost(r, e), 0));

/// Ranks on CPUs of unequal speed wait for each other at whichever call comes next, so all sites count together.
float _ranks_at_fault(Experiment e) =
    coalesce(noise_confidence(SUM(coalesce(s.sums.mpi_wait * _mpi_factor(s.region, e), 0) WHERE s IN e.profile AND _is_communication(s.region))
                              / (duration(e.program, e) - SUM(s.sums.mpi * _mpi_factor(s.region, e) WHERE s IN e.profile
                                  AND is_mpi_call(s.region) AND _is_mpi_startup(s.region))), FALSE, e), 1);

float _lateness_confidence(Region r, Experiment e) =
    measurement_confidence(r, e) * (IF _is_communication(r) THEN _ranks_at_fault(e) ELSE 1);

string _if_noise(Region r, Experiment e) = IF _is_communication(r) AND _ranks_at_fault(e) < 0.7 THEN _noise_in_words(e) ELSE "";

/// Waiting that a slow network could also explain weighs half.
float _wait_confidence(Region r, Experiment e) =
    _lateness_confidence(r, e) * (0.5 + 0.45 * MIN(1, coalesce(_mpi(r, e).certain_wait / _all_waits(_mpi(r, e)), 1)));

MpiCalls _longest(setof MpiCalls ranks) = ARGMAX(_all_waits(c) WHERE c IN ranks AND _all_waits(c) > 0);

setof MpiCalls _next_longest(setof MpiCalls ranks, MpiCalls last) = {c IN ranks WITH c != last AND _all_waits(c) > _all_waits(last) / 4};

string _worst_ranks(setof MpiCalls ranks, int count) =
    IF count == 0 OR NOT defined(_longest(ranks)) THEN ""
    ELSE (IF count < 3 THEN ", " ELSE "") + "{_longest(ranks).rank}"
         + _worst_ranks(_next_longest(ranks, _longest(ranks)), count - 1);

string _by_rank(Region r, Experiment e) = _ranks_in_words(summary(r, e).rank_calls);

string _ranks_in_words(setof MpiCalls ranks) =
    IF NOT defined(_longest(ranks)) THEN ""
    ELSE IF COUNT(ranks) == 1 THEN " The call is rank {_longest(ranks).rank}'s."
    ELSE " Its {COUNT(ranks):count} ranks wait from {MIN(_all_waits(c) WHERE c IN ranks):time} to {_all_waits(_longest(ranks))}, "
         "in the median {MEDIAN(_all_waits(c) WHERE c IN ranks):time}; the longest: rank {_worst_ranks(ranks, 3)}.";

MpiRank _slowest(Experiment e) = ARGMAX(_outside_mpi(k, e) WHERE k IN e.ranks);
time _usual_time(Experiment e) = AVG(_outside_mpi(k, e) WHERE k IN e.ranks);
time _mean_wait(Experiment e) = SUM(coalesce(s.sums.mpi_wait, 0) WHERE s IN e.profile) / COUNT(e.ranks);

/// How much of all waiting the one slowest rank explains.
share _due_to_slowest(Experiment e) = MIN(1, (_outside_mpi(_slowest(e), e) - _usual_time(e)) / _mean_wait(e));

time _site_wait(Region r, Experiment e) = sums(r, e).mpi_wait;

/// The slowest rank itself hardly waits here, and is not merely one of many like it.
bool _waits_for_slowest(Region r, Experiment e) =
    _due_to_slowest(e) > 0.5 AND NOT _has_slow_company(e)
    AND SUM(_all_waits(c) + c.polling WHERE c IN summary(r, e).rank_calls AND c.rank == _slowest(e).rank)
    < 0.2 * _site_wait(r, e) / COUNT(summary(r, e).rank_calls);

bool _has_slow_company(Experiment e) =
    COUNT({k IN e.ranks WITH 4 * _outside_mpi(k, e) > 3 * _outside_mpi(_slowest(e), e) + _usual_time(e)}) > 1;

bool _is_master_slowest(Experiment e) = _slowest(e).rank == 0 AND COUNT(e.ranks) > 2 AND NOT _is_slowest_asleep(e);

time _asleep(MpiRank k, Experiment e) =
    SUM(coalesce(t.sleeping, 0) WHERE s IN e.profile, t IN coalesce(s.thread_sums, {}) AND t.process == k.process AND t.thread == 0);

/// Its sleeping explains most of what it is behind the others.
bool _is_slowest_asleep(Experiment e) =
    2 * (_asleep(_slowest(e), e) - AVG(_asleep(k, e) WHERE k IN e.ranks)) > _outside_mpi(_slowest(e), e) - _usual_time(e);

string _sleeper_advice = "Let that rank wait in a blocking MPI call and not in a sleep, or shorten what else it waits for.";

string _slowest_in_words(Experiment e) =
    IF _is_slowest_asleep(e) THEN "is asleep for {_asleep(_slowest(e), e)} outside MPI, and the others wait for it."
    ELSE IF _asleep(_slowest(e), e) > 0.05 * _outside_mpi(_slowest(e), e)
    THEN "is outside MPI for {_outside_mpi(_slowest(e), e)}, {_asleep(_slowest(e), e)} of it asleep, and the mean rank for {_usual_time(e)}."
    ELSE "computes for {_outside_mpi(_slowest(e), e)}, and the mean rank for {_usual_time(e)}.";

setof CodeTime _code_of_slowest(Experiment e) =
    IF _is_slowest_asleep(e) THEN undefined
    ELSE _if_enough({c WHERE t IN {t WHERE s IN e.profile, t IN s.thread_sums AND t.process == _slowest(e).process AND defined(t.samples)},
                     c IN t.samples});

Region _main_caller(Region r, Experiment e) = ARGMAX(p.duration WHERE p IN summary(r, e).path_sums).path.parent.region;

bytes _all_bytes(Experiment e) = SUM(coalesce(s.mpi_calls.nr_bytes, 0) WHERE s IN e.profile);

/// Of a call that only completes requests, by their buffers.
float _bytes_each(MpiCalls c) = IF c.nr_messages > 0 THEN c.nr_bytes / c.nr_messages ELSE c.bytes_completed / c.nr_calls;
IN

/// A rank waits for a message that has not been sent yet.
PROPERTY late_sender(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: is_mpi_call(r) AND _for_senders(r, e) > 0;
    CONFIDENCE: _wait_confidence(r, e);
    SEVERITY: _mpi_share(_for_senders(r, e), r, e, rank_basis);
    MESSAGE: "{r.mpi_function} waits {_for_senders(r, e)} for ranks that send late." + _by_rank(r, e) + _if_noise(r, e) + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: "Even out the work before the matching send, or send earlier. If there is other work, "
            + (IF _completes_requests(r) THEN "do it before this call." ELSE "post MPI_Irecv early, do that work, and wait only when the data is needed.");
    CAUTION: _buffer_caution;
    CALLERS: stacks_of_loss(_for_senders(r, e), r, e);
}

/// A rank waits for one message while another, which it receives later, has been sent already.
PROPERTY wrong_order(SmRegion r, Experiment e, Region rank_basis) REFINES late_sender {
    LET
    time lost = SUM(m.wait WHERE m IN overtaken_message(e) AND m.call.region == r);
    IN
    CONDITION: lost > 0;
    CONFIDENCE: 0.8 * measurement_confidence(r, e);
    SEVERITY: _mpi_share(lost, r, e, rank_basis);
    MESSAGE: "For {lost} of that, a message that the rank receives later is waiting already.";
    ADVICE: "If there is work to do on each message, receive them as they come, with MPI_ANY_SOURCE or MPI_Waitany. "
            "If not, even out the work before the late send.";
    CAUTION: "The order then changes from run to run, and MPI_ANY_SOURCE may take a message of the next step unless its tag differs.";
}

/// A synchronous or large send waits until its receiver has posted the receive, and is in MPI to take the data.
PROPERTY late_receiver(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: is_mpi_call(r) AND _for_receivers(r, e) > 0;
    CONFIDENCE: _wait_confidence(r, e);
    SEVERITY: _mpi_share(_for_receivers(r, e), r, e, rank_basis);
    MESSAGE: "{r.mpi_function} waits {_for_receivers(r, e)} for ranks that receive late." + _by_rank(r, e) + _if_noise(r, e) + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: "Even out the work before the matching receive, or post it earlier with MPI_Irecv and call MPI_Test now and then. "
            + "If the sender has other work, "
            + (IF _completes_requests(r) THEN "do it before this call." ELSE "use MPI_Isend and wait only when the buffer is needed again.");
    CAUTION: _buffer_caution;
    CALLERS: stacks_of_loss(_for_receivers(r, e), r, e);
}

/// Ranks reach a collective operation at different times, and the early ones wait.
PROPERTY wait_at_collective(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: is_mpi_call(r) AND _for_group(r, e) > 0;
    CONFIDENCE: _wait_confidence(r, e);
    SEVERITY: _mpi_share(_for_group(r, e), r, e, rank_basis);
    MESSAGE: "{r.mpi_function} waits {_for_group(r, e)} for the last rank to arrive." + _by_rank(r, e) + _if_noise(r, e) + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: "Even out the ranks' work before this call."
            + (IF r.mpi_function == "MPI_Barrier" THEN " If no file or window depends on the barrier, remove it."
               ELSE IF _is_mpi_startup(r) OR _completes_requests(r) THEN ""
               ELSE " If the ranks take turns to be late, overlap it with other work in its non-blocking form.");
    CAUTION: IF r.mpi_function == "MPI_Barrier"
             THEN "A barrier may also keep one step's messages from the next one's wildcard receives, or precede a timing."
             ELSE IF _is_mpi_startup(r) THEN "" ELSE _buffer_caution;
    CALLERS: stacks_of_loss(_for_group(r, e), r, e);
}

/// The ranks of a broadcast or scatter wait for its root.
PROPERTY late_broadcast(SmRegion r, Experiment e, Region rank_basis) REFINES wait_at_collective {
    CONDITION: _for_root(r, e) > 0;
    CONFIDENCE: _wait_confidence(r, e);
    SEVERITY: _mpi_share(_for_root(r, e), r, e, rank_basis);
    MESSAGE: "The root, or a rank that passes its data on, arrives after the others.";
    ADVICE: "Shorten what the root does before this call, or share it out. What each rank can compute or read by itself "
            "needs no broadcast.";
    CAUTION: "What each rank computes by itself must come out the same on all, which random numbers and clocks do not.";
}

/// The root of a reduction or gather arrives before the ranks whose data it needs.
PROPERTY early_reduce(SmRegion r, Experiment e, Region rank_basis) REFINES wait_at_collective {
    CONDITION: _at_root(r, e) > 0;
    CONFIDENCE: _wait_confidence(r, e);
    SEVERITY: _mpi_share(_at_root(r, e), r, e, rank_basis);
    MESSAGE: "The root arrives before the others, and waits for their data.";
    ADVICE: "Give the root a larger part of the work, or let it go on with the non-blocking form of this call.";
    CAUTION: "All ranks must use the non-blocking form, or none. " + _buffer_caution;
}

/// A rank tests or probes again and again for something that has not come. That is waiting too, with a busy CPU.
PROPERTY busy_polling(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: is_mpi_call(r) AND _mpi(r, e).nr_failed_tests >= 100;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: _mpi_share(_mpi(r, e).polling, r, e, rank_basis);
    MESSAGE: "{r.mpi_function} finds nothing {_times(_mpi(r, e).nr_failed_tests)}, which takes {_mpi(r, e).polling}."
             + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: "Do useful work between the tests, and test less often. If there is none, the other side is late: even out "
            "the work, since a blocking call would wait as long.";
    CAUTION: "A message is then noticed later, and some libraries move data only during calls.";
    CALLERS: summary(r, e).loss_stacks;
}

/// The function that makes this MPI call has several callers, and one of them brings most of the waiting.
PROPERTY one_mpi_caller(SmRegion r, Experiment e, Region rank_basis) REFINES late_sender, late_receiver, wait_at_collective {
    LET
    time waiting = _for_senders(r, e) + _for_receivers(r, e) + _for_group(r, e);
    IN
    CONDITION: _has_dominant_caller(r, e) AND 2 * waiting >= sums(r, e).mpi;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: _dominant_part(r, e) * _mpi_share(waiting, r, e, rank_basis);
    MESSAGE: _dominant_caller_in_words(r, e);
}

/// One rank computes or sleeps for longer than the others over the whole run, and they wait for it.
PROPERTY slow_rank(SmRegion r, Experiment e, Region rank_basis)
    REFINES late_sender, late_receiver, wait_at_collective, busy_polling {
    CONDITION: _waits_for_slowest(r, e) AND NOT _is_master_slowest(e);
    CONFIDENCE: 0.9 * _lateness_confidence(r, e);
    SEVERITY: _mpi_share(_due_to_slowest(e) * _site_wait(r, e), r, e, rank_basis);
    MESSAGE: "Rank {_slowest(e).rank} " + _slowest_in_words(e);
    ADVICE: IF _is_slowest_asleep(e) THEN _sleeper_advice
            ELSE (IF _if_noise(r, e) == "" THEN "" ELSE _noise_advice)
                 + "Move work from that rank to the others. If their work is the same, check that rank's node and binding.";
    HOTSPOTS: _code_of_slowest(e);
}

/// Rank 0 has more to do than the others, and they wait for it.
PROPERTY overloaded_master(SmRegion r, Experiment e, Region rank_basis)
    REFINES late_sender, late_receiver, wait_at_collective, busy_polling {
    CONDITION: _waits_for_slowest(r, e) AND _is_master_slowest(e);
    CONFIDENCE: 0.9 * _lateness_confidence(r, e);
    SEVERITY: _mpi_share(_due_to_slowest(e) * _site_wait(r, e), r, e, rank_basis);
    MESSAGE: "Rank 0 " + _slowest_in_words(e);
    ADVICE: (IF _if_noise(r, e) == "" THEN "" ELSE _noise_advice)
            + "Take work from rank 0: give it no part of its own if it deals out or collects the others', or let each rank "
            "read and write its own data.";
    HOTSPOTS: _code_of_slowest(e);
}

/// What a call costs when nobody is late: latency, copying and the network. No change wins all of it.
PROPERTY transfer_cost(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _is_communication(r) AND defined(sums(r, e).mpi_wait) AND _own_cost(r, e) > 0;
    CONFIDENCE: (0.7 - 0.3 * _doubt(r, e)) * measurement_confidence(r, e);
    SEVERITY: _mpi_share(_own_cost(r, e), r, e, rank_basis) / _mpi_factor(r, e);
    MESSAGE: "{r.mpi_function} is called {_times(executions(r, e))}, and takes {_own_cost(r, e)} "
             + (IF _doubt(r, e) < 0.25 THEN "apart from any waiting."
                ELSE "to transfer data or to wait: up to {_doubt(r, e)} of that may be waiting for other ranks.");
    ADVICE: (IF _doubt(r, e) < 0.25 THEN "" ELSE "Check that the ranks have equal work before this call. ")
            + "Make the call less often or with less data, or overlap it with computing.";
    CAUTION: "Fewer calls leave ranks with older data, which may change the result. " + _buffer_caution;
    CALLERS: stacks_of_loss(_own_cost(r, e), r, e);
}

/// A site moves many messages so small that their latency is all of their cost.
PROPERTY many_small_messages(SmRegion r, Experiment e, Region rank_basis) REFINES transfer_cost {
    LET
    MpiCalls c = _mpi(r, e);
    IN
    CONDITION: MAX(c.nr_messages, c.nr_calls) >= many_messages * COUNT(summary(r, e).rank_calls)
               AND _bytes_each(c) > 0 AND _bytes_each(c) + coalesce(c.bytes_under_way / c.nr_calls, 0) < small_message
               AND _doubt(r, e) < 0.5;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: SEVERITY(transfer_cost(r, e, rank_basis)) * (1 - _doubt(r, e));
    MESSAGE: "Each moves {_bytes_each(c):bytes} on average.";
    ADVICE: "Pack the data of many calls into one.";
    CAUTION: "The receiver must unpack alike. Holding back a message that the other side needs before it can answer is a deadlock.";
}

/// A site moves messages so large that bandwidth is their cost.
PROPERTY large_messages(SmRegion r, Experiment e, Region rank_basis) REFINES transfer_cost {
    LET
    MpiCalls c = _mpi(r, e);
    IN
    CONDITION: _bytes_each(c) >= large_message AND c.bytes_completed <= 4 * _all_bytes(e) AND _doubt(r, e) < 0.5;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: SEVERITY(transfer_cost(r, e, rank_basis)) * (1 - _doubt(r, e));
    MESSAGE: "Each moves {_bytes_each(c):bytes} on average, at {_bytes_each(c) * MAX(c.nr_messages, c.nr_calls) / _own_cost(r, e):bytes} a second.";
    ADVICE: "Send only what has changed or is needed, in a smaller type if that will do, and compute while it is under way.";
    CAUTION: "A smaller type loses precision. " + _buffer_caution;
}

/// In a hybrid run one thread communicates, and the rank's other threads have nothing to do meanwhile.
PROPERTY idle_during_mpi(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _is_communication(r) AND defined(sums(r, e).mpi_wait) AND _mpi_factor(r, e) > 1 AND _own_cost(r, e) > 0;
    CONFIDENCE: 0.8 * measurement_confidence(r, e);
    SEVERITY: _mpi_share(_own_cost(r, e), r, e, rank_basis) * (1 - 1 / _mpi_factor(r, e));
    MESSAGE: "While {r.mpi_function} takes {_own_cost(r, e)}, the rank's other threads are idle.";
    ADVICE: "Communicate in a master block within the parallel region, while the others take over its work through "
            "schedule(dynamic) or tasks. More ranks with fewer threads each also help.";
    CAUTION: "That needs MPI_THREAD_FUNNELED, and a barrier before the others use the data. " + _next_loop_caution;
    CALLERS: summary(r, e).loss_stacks;
}

/// Time in an MPI call, from a profile that cannot tell waiting from transfer.
PROPERTY time_in_mpi(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _is_communication(r) AND NOT defined(sums(r, e).mpi_wait) AND sums(r, e).mpi > 0;
    CONFIDENCE: 0.6 * measurement_confidence(r, e);
    SEVERITY: _mpi_share(sums(r, e).mpi, r, e, rank_basis);
    MESSAGE: "{r.mpi_function} takes {sums(r, e).mpi}"
             + (IF coalesce(_main_caller(r, e) != e.program AND _main_caller(r, e).kind != "serial", FALSE) THEN ", mostly called from {_main_caller(r, e).name}" ELSE "")
             + ". This profile does not show how much of that is waiting.";
    ADVICE: "Record the program with aslcheck to tell late ranks from the cost of transfer.";
    CALLERS: summary(r, e).loss_stacks;
}

/// Time in MPI's functions on files, with any waiting in the collective ones.
PROPERTY mpi_file_io(SmRegion r, Experiment e, Region rank_basis) {
    LET
    float size = _mpi(r, e).nr_bytes / _mpi(r, e).nr_calls;
    IN
    CONDITION: is_mpi_call(r) AND _is_mpi_file(r) AND sums(r, e).mpi > 0;
    CONFIDENCE: 0.7 * measurement_confidence(r, e);
    SEVERITY: _mpi_share(_own_cost(r, e), r, e, rank_basis);
    MESSAGE: "{r.mpi_function} takes {sums(r, e).mpi}" + (IF coalesce(size > 0, FALSE) THEN ", for {size:bytes} at a time." ELSE ".");
    ADVICE: IF coalesce(size > 0 AND size < large_message, FALSE)
            THEN "Move larger pieces, through a file view and the collective form of the call."
            ELSE "Do it less often, or overlap it with computing in a non-blocking form. A collective call also waits for late ranks.";
    CAUTION: "Every rank that has opened the file must make a collective call. " + _buffer_caution;
    CALLERS: summary(r, e).loss_stacks;
}

/// Starting and ending MPI. It is the same in a longer run.
PROPERTY mpi_startup(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: is_mpi_call(r) AND _is_mpi_startup(r) AND _own_cost(r, e) > 0;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: _mpi_share(_own_cost(r, e), r, e, rank_basis);
    MESSAGE: "{r.mpi_function} takes {_own_cost(r, e) / MAX(1, executions(r, e)):time} on each rank.";
    ADVICE: "That cost does not grow with the run, so record a longer one before acting on it."
            + (IF r.mpi_function == "MPI_Finalize" THEN "" ELSE " It includes waiting for ranks that start later.");
    ASIDE: TRUE;
}

/// The MPI launcher has bound a rank to one CPU, and all its threads take turns there.
PROPERTY rank_bound_to_one_core(Experiment e, Region rank_basis) REFINES oversubscription {
    LET
    setof MpiRank cramped = {k IN e.ranks WITH k.nr_cpus == 1 AND k.nr_threads > 1};
    int threads = MAX(k.nr_threads WHERE k IN cramped);
    IN
    CONDITION: coalesce(COUNT(cramped) > 0, FALSE);
    CONFIDENCE: _length_confidence(e);
    SEVERITY: SEVERITY(oversubscription(e, rank_basis));
    MESSAGE: "{COUNT(cramped):count} of {COUNT(e.ranks):count} ranks have up to {threads} threads on a single CPU.";
    ADVICE: "Give each rank {threads} CPUs: mpirun --map-by slot:PE={threads} for Open MPI, -bind-to core:{threads} for MPICH, "
            "or srun --cpus-per-task={threads}.";
    TRIALS: {"OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none"};
}

TEST "each kind of waiting goes to its own property" {
    ranks { rank = 0, 1; process = 0, 1; }
    region receive {
        kind = "mpi"; mpi_function = "MPI_Recv"; mpi = 0.5 s; mpi_wait = 0.4 s;
        mpi_calls { wait_for_sender = 0.4 s; wait_for_receiver = 0; wait_for_group = 0; certain_wait = 0.4 s; }
    }
    region send {
        kind = "mpi"; mpi_function = "MPI_Ssend"; mpi = 0.2 s; mpi_wait = 0.2 s;
        mpi_calls { wait_for_sender = 0; wait_for_receiver = 0.2 s; wait_for_group = 0; certain_wait = 0; }
    }
    region spread {
        kind = "mpi"; mpi_function = "MPI_Bcast"; mpi = 0.2 s; mpi_wait = 0.2 s;
        mpi_calls { wait_for_sender = 0; wait_for_receiver = 0; wait_for_group = 0.2 s; wait_for_root = 0.2 s; wait_at_root = 0;
                    certain_wait = 0.2 s; }
    }
    region add {
        kind = "mpi"; mpi_function = "MPI_Reduce"; mpi = 0.1 s; mpi_wait = 0.1 s;
        mpi_calls { wait_for_sender = 0; wait_for_receiver = 0; wait_for_group = 0.1 s; wait_for_root = 0; wait_at_root = 0.1 s;
                    certain_wait = 0.1 s; }
    }
    region ask { kind = "mpi"; mpi_function = "MPI_Test"; mpi = 0.1 s; mpi_wait = 0.1 s; mpi_calls { nr_failed_tests = 9000; polling = 0.1 s; } }
    EXPECT late_sender AT receive WITH near(gain, 0.2 s) AND confidence > 0.9;
    EXPECT transfer_cost AT receive WITH near(gain, 0.05 s);
    EXPECT late_receiver AT send WITH near(gain, 0.1 s) AND confidence < 0.6;
    EXPECT late_broadcast AT spread;
    EXPECT early_reduce AT add;
    EXPECT busy_polling AT ask WITH near(gain, 0.05 s);
    EXPECT NO late_sender AT send;
    EXPECT NO late_receiver AT receive;
    EXPECT NO wait_at_collective AT receive;
    EXPECT NO late_broadcast AT add;
    EXPECT NO early_reduce AT spread;
    EXPECT NO busy_polling AT receive;
    EXPECT NO transfer_cost AT send;
    EXPECT NO time_in_mpi;
    EXPECT NO idle_during_mpi;
}

TEST "rank 0 keeps the others waiting" {
    nr_threads = 3;
    ranks { rank = 0, 1, 2; process = 0, 1, 2; }
    region meet {
        kind = "mpi"; mpi_function = "MPI_Barrier";
        thread_sums { process = 0, 1, 2; thread = 0, 0, 0; mpi = 0, 0.6 s, 0.3 s; mpi_wait = 0, 0.6 s, 0.3 s; }
        mpi_calls { wait_for_sender = 0; wait_for_receiver = 0; wait_for_group = 0.9 s; certain_wait = 0.9 s; }
        rank_calls { rank = 0, 1, 2; wait_for_sender = 0, 0, 0; wait_for_receiver = 0, 0, 0; wait_for_group = 0, 0.6 s, 0.3 s; polling = 0, 0, 0; }
    }
    EXPECT wait_at_collective WITH near(gain, 0.3 s) AND contains(message, "the longest: rank 1, 2.");
    EXPECT overloaded_master WITH near(gain, 0.3 s);
    EXPECT NO slow_rank;
}

TEST "another rank does" {
    ranks { rank = 0, 1; process = 0, 1; }
    region meet {
        kind = "mpi"; mpi_function = "MPI_Barrier";
        thread_sums { process = 0, 1; thread = 0, 0; mpi = 0.6 s, 0; mpi_wait = 0.6 s, 0; }
        mpi_calls { wait_for_sender = 0; wait_for_receiver = 0; wait_for_group = 0.6 s; certain_wait = 0.6 s; }
        rank_calls { rank = 0, 1; wait_for_sender = 0, 0; wait_for_receiver = 0, 0; wait_for_group = 0.6 s, 0; polling = 0, 0; }
    }
    EXPECT slow_rank WITH starts_with(message, "Rank 1 computes for 1 s");
    EXPECT NO overloaded_master;
}

TEST "a master that sleeps is not told to give work away" {
    nr_threads = 3;
    ranks { rank = 0, 1, 2; process = 0, 1, 2; }
    region between { kind = "serial"; thread_sums { process = 0, 1, 2; thread = 0, 0, 0; sleeping = 0.9 s, 0, 0; } }
    region meet {
        kind = "mpi"; mpi_function = "MPI_Barrier";
        thread_sums { process = 0, 1, 2; thread = 0, 0, 0; mpi = 0, 0.6 s, 0.6 s; mpi_wait = 0, 0.6 s, 0.6 s; }
        mpi_calls { wait_for_sender = 0; wait_for_receiver = 0; wait_for_group = 1.2 s; certain_wait = 1.2 s; }
        rank_calls { rank = 0, 1, 2; wait_for_sender = 0, 0, 0; wait_for_receiver = 0, 0, 0; wait_for_group = 0, 0.6 s, 0.6 s; polling = 0, 0, 0; }
    }
    EXPECT slow_rank WITH starts_with(message, "Rank 0 is asleep for 900 ms") AND contains(advice, "blocking MPI call");
    EXPECT NO overloaded_master;
}

TEST "transfer in a hybrid run is ranked once, and start-up and files apart" {
    nr_threads = 8;
    region halo {
        kind = "mpi"; mpi_function = "MPI_Sendrecv"; nr_executions = 100; mpi = 0.4 s; mpi_wait = 0; idle = 1.2 s;
        mpi_calls { nr_calls = 100; nr_messages = 200; nr_bytes = 800000000; bytes_completed = 800000000; } rank_calls { rank = 0, 1; }
    }
    region dot {
        kind = "mpi"; mpi_function = "MPI_Allreduce"; nr_executions = 90000; mpi = 0.2 s; mpi_wait = 0;
        mpi_calls { nr_calls = 90000; nr_messages = 90000; nr_bytes = 720000; bytes_completed = 720000; } rank_calls { rank = 0, 1; }
    }
    region start { kind = "mpi"; mpi_function = "MPI_Init"; nr_executions = 2; mpi = 0.4 s; mpi_wait = 0; idle = 1.2 s; }
    region save { kind = "mpi"; mpi_function = "MPI_File_write"; mpi = 0.2 s; mpi_wait = 0; idle = 0.6 s; }
    EXPECT transfer_cost AT halo WITH near(gain, 0.05 s);
    EXPECT idle_during_mpi AT halo WITH near(gain, 0.15 s);
    EXPECT large_messages AT halo;
    EXPECT many_small_messages AT dot;
    EXPECT mpi_startup AT start WITH near(gain, 0.2 s);
    EXPECT mpi_file_io AT save WITH near(gain, 0.1 s);
    EXPECT NO large_messages AT dot;
    EXPECT NO many_small_messages AT halo;
    EXPECT NO mpi_startup AT halo;
    EXPECT NO mpi_file_io AT halo;
    EXPECT NO transfer_cost AT start;
    EXPECT NO rank_bound_to_one_core;
}

TEST "what may be waiting is not called the cost of small messages" {
    region dot {
        kind = "mpi"; mpi_function = "MPI_Allreduce"; nr_executions = 90000; mpi = 0.5 s; mpi_wait = 0;
        mpi_calls { nr_calls = 90000; nr_messages = 90000; nr_bytes = 720000; possible_wait = 0.4 s; } rank_calls { rank = 0, 1; }
    }
    EXPECT transfer_cost WITH confidence < 0.5 AND contains(message, "up to 80");
    EXPECT NO many_small_messages;
}

TEST "a lack of CPUs takes its part of the waiting first" {
    nr_threads = 4;
    system { nr_cpus = 8; nr_bound_cpus = 2; }
    ranks { rank = 0, 1; process = 0, 1; nr_threads = 2, 2; nr_cpus = 1, 1; }
    region receive {
        kind = "mpi"; mpi_function = "MPI_Recv"; mpi = 0.4 s; mpi_wait = 0.4 s; idle = 0.4 s; no_cpu = 0;
        mpi_calls { wait_for_sender = 0.4 s; wait_for_receiver = 0; wait_for_group = 0; certain_wait = 0.4 s; }
    }
    EXPECT rank_bound_to_one_core WITH near(gain, 0.1 s) AND contains(advice, "PE=2");
    EXPECT late_sender WITH near(gain, 0.1 s);
}

TEST "in a trace, the patterns give the waiting" {
    region get { kind = "mpi"; mpi_function = "MPI_Recv"; mpi = 0.5 s; mpi_wait = 0.4 s; mpi_calls { wait_for_sender = 0; } }
    region other { kind = "mpi"; mpi_function = "MPI_Recv"; mpi = 0.2 s; mpi_wait = 0.1 s; mpi_calls { wait_for_sender = 0.1 s; } }
    trace {
        matched_sites = get;
        visits first { region = get; start = 0; end = 0.45 s; received = late; }
        visits second { region = get; start = 0.5 s; end = 0.55 s; received = early; }
        visits late_one { start = 0.4 s; end = 0.41 s; }
        visits early_one { start = 0.3 s; end = 0.31 s; }
        messages late { send = late_one; receive = first; oldest_later = early; }
        messages early { send = early_one; receive = second; }
    }
    EXPECT late_sender AT get WITH near(gain, 0.2 s);
    EXPECT wrong_order AT get WITH near(gain, 0.05 s);
    EXPECT late_sender AT other WITH near(gain, 0.05 s);
    EXPECT NO wrong_order AT other;
}

TEST "another tool's profile has only the time" {
    region wait { kind = "mpi"; mpi_function = "MPI_Waitall"; mpi = 0.4 s; }
    EXPECT time_in_mpi WITH near(gain, 0.2 s);
    EXPECT SKIPPED late_sender;
    EXPECT NO transfer_cost;
}

TEST "one of two exchanges brings the waiting" {
    call_nodes { id = top; name = "main"; }
    call_nodes { id = coarse; name = "exchange"; parent = top; file = "mg.c"; line = 10; }
    call_nodes { id = fine; name = "exchange"; parent = top; file = "mg.c"; line = 20; }
    region halo { kind = "mpi"; mpi_function = "MPI_Wait"; mpi = 0.5 s; loss_stacks { node = coarse, fine; seconds = 0.1 s, 0.4 s; }
                  mpi_calls { nr_calls = 10; seconds = 0.5 s; wait_for_sender = 0.5 s; wait_for_receiver = 0; wait_for_group = 0; } }
    region even { kind = "mpi"; mpi_function = "MPI_Wait"; mpi = 0.5 s; loss_stacks { node = coarse, fine; seconds = 0.25 s, 0.25 s; }
                  mpi_calls { nr_calls = 10; seconds = 0.5 s; wait_for_sender = 0.5 s; wait_for_receiver = 0; wait_for_group = 0; } }
    EXPECT one_mpi_caller AT halo WITH near(gain, 0.2 s) AND contains(message, "main (mg.c:20)");
    EXPECT NO one_mpi_caller AT even;
}
