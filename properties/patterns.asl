// Compound events in a trace. mpi.asl and locks.asl rank them where there is one, and the profile's figures elsewhere.

IMPORT "accounting.asl";

LET
/// A call that completes several messages waits only for the last.
MpiMessage _last_sent(Visit call) = ARGMAX(m.send.start WHERE m IN call.received);
MpiMessage _last_taken(Visit call) = ARGMAX(m.taker.start WHERE m IN call.sent AND m.taker.start < call.end);

time _done_with_senders(Visit call) =
    IF defined(call.received) THEN MAX(call.start, MAX(m.send.start WHERE m IN call.received)) ELSE call.start;

/// The call waits until another has begun, or until its own end.
time _until(Visit late, Visit call) = MIN(late.start, call.end) - call.start;
IN

/// A call waits for a message whose send has not begun.
PATTERN late_send(Experiment e) {
    ROOT: MpiMessage message IN e.trace.messages;
    RELATED: Visit call = message.receive;
    CONSTRAINT: message.send.start > call.start AND (COUNT(call.received) == 1 OR message == _last_sent(call));
    EXPORT: time wait = _until(message.send, call);
}

/// While a call waits for a late send, an older message is there to be received.
PATTERN overtaken_message(Experiment e) {
    ROOT: late_send late IN late_send(e);
    RELATED: MpiMessage older = late.message.oldest_later;
    CONSTRAINT: older.send.start < late.message.send.start;
    EXPORT: Visit call = late.call;
    EXPORT: time wait = MIN(late.wait, late.message.send.start - older.send.start);
}

/// A send is still running when its receiver comes to take the data. What the same call waits for a late send does not count.
PATTERN late_receive(Experiment e) {
    ROOT: MpiMessage message IN e.trace.messages;
    RELATED: Visit call = message.send_completion;
    CONSTRAINT: message.taker.start > call.start AND message.taker.start < call.end
                AND message.taker.start > _done_with_senders(call) AND (COUNT(call.sent) == 1 OR message == _last_taken(call));
    EXPORT: time wait = message.taker.start - _done_with_senders(call);
}

/// In a barrier or another operation from all to all, a member waits for the last.
PATTERN wait_at_nxn(Experiment e) {
    ROOT: Collective operation IN {c IN e.trace.collectives WITH c.kind == "all"};
    RELATED: Visit call IN operation.members;
    CONSTRAINT: operation.last.start > call.start;
    EXPORT: time wait = _until(operation.last, call);
}

/// A member of a broadcast or a scatter waits for the root.
PATTERN late_root(Experiment e) {
    ROOT: Collective operation IN {c IN e.trace.collectives WITH c.kind == "from_root"};
    RELATED: Visit call IN operation.members;
    CONSTRAINT: operation.root.start > call.start;
    EXPORT: time wait = _until(operation.root, call);
}

/// The root of a reduction or a gather waits for the last member.
PATTERN early_root(Experiment e) {
    ROOT: Collective operation IN {c IN e.trace.collectives WITH c.kind == "to_root"};
    RELATED: Visit call IN operation.members;
    CONSTRAINT: call.thread.process == operation.root.thread.process AND operation.last.start > call.start;
    EXPORT: time wait = _until(operation.last, call);
}

/// Any other wait in a collective operation: for a rank that must take the data, or pass it on.
PATTERN late_member(Experiment e) {
    ROOT: Collective operation IN {c IN e.trace.collectives WITH c.kind != "all"};
    RELATED: Visit call IN operation.members;
    RELATED: time from = IF operation.kind == "from_root" THEN MAX(call.start, operation.root.start) ELSE call.start;
    CONSTRAINT: call.awaited.start > from
                AND (operation.kind != "to_root" OR call.thread.process != operation.root.thread.process);
    EXPORT: time wait = MIN(call.awaited.start, call.end) - from;
}

/// A thread waits for a lock behind one that had to wait for it too, so the queue never empties.
PATTERN queued_turn(Experiment e) {
    ROOT: LockTurn turn IN e.trace.lock_turns;
    RELATED: LockTurn ahead = turn.previous;
    CONSTRAINT: turn.request.start < ahead.released AND ahead.request.start < ahead.previous.released;
    EXPORT: Visit call = turn.request;
    EXPORT: time wait = turn.acquired - call.start;
}

LET
bool _is_matched(Region r, Experiment e) = coalesce(member(r, e.trace.matched_sites), FALSE);

Visit _longest_wait(Region r, Experiment e) = ARGMAX(v.wait WHERE v IN e.trace.waits AND v.region == r);

string _thread_name(WaitCause c, Experiment e) =
    IF NOT defined(e.ranks) THEN "thread {c.thread}" ELSE IF c.thread == 0 THEN "rank {c.process}" ELSE "thread {c.thread} of rank {c.process}";

string _cause_in_words(WaitCause c, share part, Region r, Experiment e) =
    (IF part > 0.9 THEN " The " ELSE " For {part} of the waiting the ")
    + (IF r.kind == "critical" OR r.kind == "lock" THEN "holder" ELSE "late one") + " is {_thread_name(c, e)}"
    + (IF c.region == e.program THEN ", in its own code" ELSE IF c.region == r THEN ", in this region" ELSE ", in {c.region.name}")
    + (IF c.arrival == r OR c.arrival == c.region OR NOT is_mpi_call(r) THEN "." ELSE " before {c.arrival.name}.");

/// A sentence, or nothing without a trace.
string _cause(Region r, Experiment e) =
    IF NOT defined(main_wait_cause(r, e)) THEN ""
    ELSE _cause_in_words(main_wait_cause(r, e), main_wait_cause(r, e).seconds / SUM(c.seconds WHERE c IN summary(r, e).wait_causes), r, e);
IN
