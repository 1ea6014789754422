// The data model. The type checker, the store and the profile reader all derive from these classes.
//
// A "time" is a float in seconds. Times in sums are thread-seconds: they add over threads and executions.
// An attribute that was not measured is undefined. A line that begins "Missing:" in an attribute's comment
// is the reason that reports give for skipping a property that needs the attribute. One that begins "Values:" lists
// all that a string can be, and a comparison with another text gets a warning.
//
// The build makes the C ids and the profile's schema from this file, and reads three more such lines. "A bucket" marks
// one of the times that divide a run, "Derived" a time of SmSums that the probe has no room for, and "Required" what the
// schema demands.

PERFORMANCE DATA

/// A construct in the source. Its clones and call paths are one region, and experiments share it.
CLASS Region {
    /// As in "parallel for at solver.c:11". A user's region or a function has its bare name.
    string name;
    /// Fortran's do is "for", and masked is "master". Thread, join and wait are of the C library's threads. A written profile may use other kinds.
    /// Values: program, serial, parallel, parallel for, parallel sections, teams, for, sections, single, master, barrier, critical, lock, atomic, ordered, task, taskloop, taskwait, taskgroup, user, function, mpi, thread, join, wait.
    string kind;
    /// Of a region of kind mpi, which is a call site: the function, as in "MPI_Recv".
    string mpi_function;
    /// Relative to the source root, if it lies below it.
    string file;
    int line;
    /// A hash of that line's text, or "changed", so that reports do not quote a file that has changed since.
    string line_digest;
    string function;
    /// The executable or shared library that holds the construct.
    string module;
    /// Identifies the region across rebuilds and moved lines.
    string fingerprint;
    /// Hashes of the first three lines that its directive governs, by which a comparison finds a construct that has moved.
    string code_digest;
    /// In the first ranked experiment.
    int nr_executions;
    /// Whether the compiler optimised the code around the construct. Undefined without debug information.
    bool is_optimized;
}

/// A region of a shared-memory program. A profile's regions are of this class unless they name another.
CLASS SmRegion EXTENDS Region {
    /// True for a single nowait on libgomp, which does not show where that ends, so that it may include the code
    /// that follows. Also for a barrier that the source does not explain, which may be the end of a static loop.
    bool has_uncertain_end;
    /// True for a lock of the C library or on a futex. Its turns are counted only while threads contend for it.
    bool is_library_lock;
    /// Of such a lock that is a global variable, its name.
    string variable;
    /// True for the serial code before the first parallel region.
    bool is_set_up;
    /// The names of the directive's clauses, in lower case. Undefined if the source was not at hand or hides them in a
    /// macro; then the next three were not checked.
    setof string clauses;
    /// True if the code uses the thread's number, something made from it, or a variable that each thread carries from
    /// one iteration to the next.
    bool depends_on_thread;
    /// True for a static loop that no barrier parts from another, which may rely on the two being split alike; and for
    /// a region that holds such a loop.
    bool shares_split;
    /// The line of that other loop. Undefined if it may be in another function.
    int partner_line;
    /// True if the directive says schedule(runtime), so that OMP_SCHEDULE decides.
    bool has_runtime_schedule;
}

/// A region together with the regions that enclose it at run time.
CLASS CallPath {
    /// Required in a profile.
    Region region;
    /// Undefined for the program.
    CallPath parent;
}

/// Where thread time went. Each thread-second of a run belongs to one region and to one of the buckets. The times
/// after those describe parts of the buckets more closely, and leave nested regions out too.
CLASS SmSums {
    /// The whole time, with nested regions. The buckets leave nested regions out.
    time duration;
    /// The program's own code.
    /// A bucket, shown as work.
    time work;
    /// Waiting at the region's barrier (or taskwait) for the last thread, less the tasks run meanwhile.
    /// A bucket, shown as waiting.
    time region_wait;
    /// The runtime's cost of fork, join, barrier and scheduling.
    /// A bucket, shown as runtime.
    time region_ctrl;
    /// Waiting for a lock, a critical section or an ordered block.
    /// A bucket, shown as waiting.
    time cross_thread_dep_wait;
    /// The cost of taking a lock or entering a critical section or an ordered block.
    /// A bucket, shown as runtime.
    time cross_thread_dep_ctrl;
    /// Threads of the run with nothing to do, during serial code or beside a narrower team.
    /// A bucket, shown as idle.
    /// Derived after the run.
    time idle;
    /// Runnable, but without a CPU.
    /// A bucket, shown as no CPU.
    /// Missing: the profile does not say when threads had no CPU
    time no_cpu;
    /// System calls on files.
    /// A bucket, shown as I/O.
    time io;
    /// MPI calls.
    /// A bucket, shown as MPI.
    time mpi;
    /// Asleep, or waiting in the C library for anything but a lock. Among plain threads, the time in which all did,
    /// apart from the moments in which one was waking, which are its call's region_ctrl.
    /// A bucket, shown as waiting.
    time sleeping;
    /// The recorder's own cost.
    /// A bucket, shown as probe.
    time probe;
    /// Time that no region accounts for: between the run's processes, or in a region that never ended.
    /// A bucket.
    /// Derived after the run.
    time unmeasured;

    /// The part of region_wait that is not imbalance, because it has a known cause. That cause has it as its
    /// induced_wait, or it is no_cpu_wait, the recorder's cost or a detached task's event.
    time passed_on_wait;
    /// Barrier waiting that this region caused by holding up the last thread to arrive.
    time induced_wait;
    /// Idle time in the program that this region's work caused by running on a narrower team than usual.
    /// Derived after the run.
    time induced_idle;
    /// Waiting for a thread that had no CPU: a part of passed_on_wait, or of idle in serial code.
    time no_cpu_wait;
    /// The part of region_ctrl that went into handing out a loop's chunks: their number times the mean of a sample.
    time chunk_ctrl;
    /// How long a lock, a critical section or an ordered block was held, or one thread ran a single or a master.
    time held;
    /// The I/O that was done while a lock or a critical section was held.
    time held_io;
    /// Of an MPI call: the part of mpi that is waiting for other ranks, or polling.
    /// Derived after the run.
    time mpi_wait;
    /// Of serial code: the time in which the thread was asleep in the kernel. In a profile without `sleeping` it is a part of work.
    time blocked;
    /// Of a user's region or a function: its duration, less the others and the parallel regions within it. Their
    /// buckets hold only their serial code; in a team, that time stays with the constructs.
    time exclusive;

    /// Where the work's CPU time went: by line for a summary's sums, and by function for threads and call paths.
    /// Missing: code was not sampled (--sampling)
    setof CodeTime samples;
    /// The parts of those samples whose instructions or calls show a cause. Undefined where there are none.
    setof SlowCode slow_code;
    /// Of sums and of threads. Undefined where the kernel had next to no part.
    KernelUse kernel_use;
    /// Of a summary's sums. The program's are those of threads that are neither in a team nor the serial one.
    /// Missing: the profile has no I/O
    setof FileCalls files;

    /// Of a summary's sums, if memory was watched there.
    /// Missing: memory accesses were not recorded (--memory)
    setof VariableRemoteAccesses accessed_variables;
    /// Of sums and of threads, without what was counted while waiting. Read them with counter(r, e, "NAME").
    /// Missing: no counters were recorded (--counters auto)
    setof Counter counters;
}

/// One thread's part of a region.
CLASS SmThreadSums EXTENDS SmSums {
    /// Counts the run's processes from 0.
    int process;
    /// The thread's number in its team.
    int thread;
}

/// One execution of a region, added over its team. Aggregates count an instance as often as its weight says.
CLASS SmInstanceSums EXTENDS SmSums {
    /// How many real instances this one stands for. The extreme ones are always kept, with weight 1.
    float weight;
    /// When it began, from the start of the run.
    time start;
    /// Which execution it was, from 1. Each process and call path counts its own, and for a lock or a task each thread.
    int ordinal;
}

/// The part of a region that ran within one chain of enclosing regions.
CLASS SmPathSums EXTENDS SmSums {
    CallPath path;
    int nr_executions;
}

/// A place in the program's code.
CLASS CodePlace {
    /// As in "solver.c:12"; without debug information, a function or an address.
    string name;
    string function;
    string file;
    int line;
    /// As in a Region.
    string line_digest;
}

/// A line of the user's whose samples show why it is slow. A thread's have only a kind and seconds, and so have the lighter lines.
CLASS SlowCode EXTENDS CodePlace {
    /// One of: atomic, on a cache line that other threads are seen to use too, and else scattered atomic; false sharing and true sharing, for other accesses to such
    /// lines; library lock, for a contended lock within the C library, and locked call for the rest of such a call; system call, for the way into the kernel; and
    /// private copy, for the code that a reduction, firstprivate or a like clause makes.
    string kind;
    time seconds;
    /// What the line calls, if the samples are in a library.
    string library_function;
    /// The global that holds the shared cache line.
    string variable;
    /// Where threads use different bytes, an example: within the variable, or else within the cache line.
    int offset;
    int other_offset;
}

/// An innermost loop of the machine code, placed at its busiest line. What it calls is no part of it.
CLASS HotLoop EXTENDS CodePlace {
    string module;
    time seconds;
    /// The shares of its samples by the instruction that held them up. One that fits two counts for the later, but for a scalar addition from memory.
    /// Scalar and vector are arithmetic in the floating-point and vector registers, and division includes square roots.
    share scalar_share;
    share vector_share;
    share memory_share;
    share division_share;
    share locked_share;
    /// In its code, however often each runs: all, and the arithmetic of the two sorts.
    int nr_instructions;
    int nr_scalar_instructions;
    int nr_vector_instructions;
    /// Of the widest vector that it computes with or moves.
    int vector_bits;
    bool has_call;
    /// Roughly how much memory one of its instructions goes through on one thread.
    bytes footprint;
}

/// What the kernel says of threads while they worked or did I/O. It counts by its ticks, so this is sampled.
CLASS KernelUse {
    /// The CPU time in the kernel. Samples from perf leave it out.
    time seconds;
    int nr_page_faults;
    /// Of a team or of plain threads: asleep in calls that the recorder does not see, as for a lock within the C library.
    time asleep;
}

/// A line that allocates large blocks whose pages the kernel has yet to map.
CLASS FreshMemory EXTENDS CodePlace {
    /// Over the whole run, from a sample of the blocks.
    bytes size;
}

/// Sampled CPU time in one line or function. Time in the OpenMP runtime is left out.
CLASS CodeTime {
    /// The innermost, if inlined. In brackets: the module and the start of a function without a symbol, or "[other]" for
    /// all that is not kept by name.
    string function;
    /// The functions around it, the outermost first, with ";" between.
    string inlined_into;
    string module;
    /// Of a whole function, the line with most samples.
    string file;
    int line;
    time seconds;
}

/// A function or a construct, together with the chain of calls that leads to it. These nodes form a tree. A team's
/// stacks go on from the one at its fork, and the runtime's own frames are left out.
CLASS CallNode {
    /// A function, or a construct's region. "[cut]" stands for callers that are not known, and "[other]" for callees that
    /// were too light to be kept.
    /// Required in a profile.
    string name;
    /// Undefined for an outermost node, such as main.
    CallNode parent;
    /// Of a construct or an MPI call.
    Region region;
    string module;
    /// Where the parent makes this call.
    string file;
    int line;
    bool is_inlined;
    /// Whether it is code of the system's libraries and headers, or of a shared library without lines and parallel regions.
    bool is_library;

    /// This and the rest follow from the profile's stacks, and are not stored in it.
    setof CallNode children;
    /// The work in this node and all below it, and in itself alone.
    time inclusive;
    time exclusive;
    /// The waiting, the runtime's cost, MPI and I/O, in this node and all below it.
    time waiting;
    /// The innermost of the user's functions on the way here, itself included. One without a symbol counts as a part
    /// of the nearest caller that has one.
    string own_function;
    /// The nearest call in the user's code, as in "smooth (mg.c:80)": into the library that this node is in, else into
    /// the function that it is in. Undefined if the stack does not reach that.
    string caller;
}

/// A region's time under one call stack. It is sampled, so only the shares within one set are sound.
CLASS StackTime {
    /// The stack's innermost node.
    CallNode node;
    time seconds;
}

/// The work in one of the user's functions: in its own code, or in its calls of one library function.
CLASS FunctionTime {
    /// As in "fill_table" or "tgamma from fill_table".
    /// Missing: the profile has no call stacks
    string name;
    string function;
    /// Undefined for the function's own code, as is the next.
    string library_function;
    /// The heaviest of those calls.
    CallNode call;
    time seconds;
}

/// A region's system calls on one file. What stdio only buffers is work.
CLASS FileCalls {
    /// Its path, or words such as "the standard output" and "other files".
    /// Missing: the profile has no I/O
    string name;
    /// False for a pipe or a terminal, where a call may wait for the other end.
    bool is_regular;
    int nr_reads;
    bytes bytes_read;
    time read_time;
    int nr_writes;
    bytes bytes_written;
    time write_time;
    /// The reads and writes of under 1 KiB.
    int nr_small_calls;
    time small_call_time;
    int nr_opens;
    /// With closing.
    time open_time;
    int nr_seeks;
    time seek_time;
    int nr_syncs;
    time sync_time;
}

/// What the program gave to aslcheck_value under one name. Read it with user_value(r, e, "NAME").
CLASS UserValue {
    string name;
    int count;
    float sum;
    float minimum;
    float maximum;
    float last;
}

/// A global, a Fortran module variable or common, or the heap blocks from one line.
CLASS Variable {
    string name;
    /// global or heap; with exact counts also stack and other.
    string kind;
    /// Of heap blocks, the largest.
    bytes size;
    CodePlace allocation;
    /// How much of it was first touched, and so placed, by serial code, a single or a master; and mostly where.
    bytes serially_touched;
    CodePlace serial_toucher;
    /// The same for the threads of a team.
    bytes touched_by_team;
    CodePlace team_toucher;
}

/// A region's accesses to one variable. Sampling takes each cache line that a thread uses as one access.
CLASS VariableRemoteAccesses {
    /// Missing: memory accesses were not recorded (--memory)
    string var_name;
    int nr_accesses;
    /// Those to a page on another NUMA node than the thread's.
    int nr_remote_accesses;
    /// The cache lines that threads had to fetch, and those that came from another node's memory.
    int nr_transfers;
    int nr_remote_transfers;
    /// The remote transfers from pages that serial code placed, and from those that a team placed.
    int nr_serially_placed;
    int nr_placed_by_team;
    /// The remote transfers from pages that threads of several nodes use here.
    int nr_used_in_common;
    /// The page faults that these figures rest on. Undefined if they are exact.
    int nr_samples;
    /// The transfers of lines that another thread had just written: to the same bytes, and to other bytes.
    int nr_true_sharing_transfers;
    int nr_false_sharing_transfers;
    /// The accesses to lines of which other threads write other bytes, whether or not the threads met there.
    int nr_falsely_shared_accesses;
    /// The pairs of source lines with the most false sharing.
    setof SharedLine shared_lines;
}

/// One thread uses bytes of a cache line, and another writes others.
CLASS SharedLine {
    CodePlace user;
    /// An example, within the variable; for the stack and other memory, within the cache line.
    int offset;
    CodePlace writer;
    string other_var_name;
    int other_offset;
    int nr_transfers;
}

/// The calls at one MPI call site, of one rank or of all. Waiting is estimated from the calls' lengths.
CLASS MpiCalls {
    int rank;
    int nr_calls;
    time seconds;
    /// What the calls sent or started to send, and what C's blocking ones received.
    int nr_messages;
    bytes nr_bytes;
    /// What the calls completed. A receive whose size is not seen counts its buffer.
    bytes bytes_completed;
    /// Of other requests, which the library may have moved during the calls.
    bytes bytes_under_way;
    /// Waiting for a message that was not yet sent, and for a receive that was not yet posted.
    /// Missing: the profile does not tell waiting in MPI from transfer
    time wait_for_sender;
    /// Missing: the profile does not tell waiting in MPI from transfer
    time wait_for_receiver;
    /// Waiting in a collective operation; and the parts of that for its root, and of its root for the others.
    /// Missing: the profile does not tell waiting in MPI from transfer
    time wait_for_group;
    time wait_for_root;
    time wait_at_root;
    /// The part of all that waiting which not even a slow network would explain.
    time certain_wait;
    /// Time that is not counted as waiting, but may be: too brief to tell from a slow transfer, or in a call of unknown size.
    time possible_wait;
    /// Tests and probes that found nothing, and their time less what moving the data under way may take.
    /// Missing: the profile does not tell waiting in MPI from transfer
    int nr_failed_tests;
    time polling;
}

CLASS MpiRank {
    /// In MPI_COMM_WORLD.
    int rank;
    /// As in SmThreadSums.
    int process;
    int nr_threads;
    /// That its threads were bound to.
    int nr_cpus;
}

/// The plain threads that one line starts to run one function, or the process's first thread. No OpenMP runtime has
/// started them. Their region is of kind thread, and each of its executions is one thread.
CLASS ThreadRole {
    /// As one of them was called at its end.
    string name;
    string function;
    string module;
    /// True if the process's first thread runs the same function. The idle CPUs beside it are then booked here, but not its times.
    bool includes_main;
    /// Of the first and of the last, from the start of the run.
    time start;
    time end;
    /// These add over the threads.
    time lifetime;
    time cpu_time;
    time waiting;
    /// The waiting on queues while a CPU stood idle.
    time starved;
}

/// For how long so many of a process's plain threads were running, or ready to.
CLASS Concurrency {
    int nr_running;
    time seconds;
}

/// What one rank has sent to another, or to itself, in messages from point to point.
CLASS MpiTraffic {
    /// Ranks in MPI_COMM_WORLD. The receiver is undefined for messages through an intercommunicator.
    int sender;
    int receiver;
    int nr_messages;
    bytes nr_bytes;
}

/// A parameter of a run, or a figure from a CSV file.
CLASS NamedValue {
    string name;
    /// As it was given.
    string text;
    /// Undefined unless that is a number.
    float value;
}

CLASS Counter {
    string name;
    float value;
}

/// What one experiment measured in one region.
CLASS SmRegionSummary {
    Region region;
    /// A team's construct counts once per team; a lock, a task, a taskwait, a user's region or a function each time.
    int nr_executions;
    SmSums sums;
    /// With more than 64 threads, serial code of under 1% of the run has only its own thread's, and the program has the others'.
    /// Missing: the profile has no figures per thread
    setof SmThreadSums thread_sums;
    /// Missing: the profile has no figures per instance
    setof SmInstanceSums instance_sums;
    setof SmPathSums path_sums;

    /// The mean size of the teams that ran the region, weighted by time.
    float team_size;
    int min_team_size;
    int max_team_size;
    /// The threads that the region's losses spread over: its team, times the teams that ran beside it.
    /// A loss in thread-seconds, divided by this, is wall time.
    float width;

    /// Where the duration leaves idle threads out, as another tool's does. Read it with wall_time(r, e).
    time wall_time;

    /// Of a loop.
    /// Values: static, dynamic, guided, auto, runtime.
    string schedule;
    /// Of a loop, as last asked for. Undefined where the runtime does not show it.
    int chunk_size;
    /// The chunks that the runtime handed out.
    int nr_chunks;
    /// Of a loop or of sections, over all executions. Undefined where neither the runtime nor the source shows it.
    int nr_iterations;
    /// Of serial code: the part of its work in a loop whose directive ran outside any team. The region is placed there.
    time orphaned_time;
    /// The tasks that ran before this region's barrier released its team, or within this taskwait.
    int nr_tasks;
    /// Of a task construct: its part of the longest chain of tasks that must run one after another, added over the
    /// stretches between barriers. A measured run follows only depend clauses.
    time chain_time;
    /// True for a task whose creations, or a region whose executions, were so brief that only a sample of them was
    /// timed in full. Counts are still exact.
    bool is_sampled;
    /// True for a function that proved tiny and frequent. Its figures are of the calls until then.
    bool is_throttled;

    /// By function: how much longer the last thread to reach the barrier ran it than the mean other one, added over the
    /// executions that had a wait of 100 us or more. What may be chance is left out.
    setof CodeTime late_code;
    /// Of a lock: what ran while it was held. A critical section has that as its own samples.
    setof CodeTime holding_code;
    /// The part of its samples in loops that only wait for another thread to change memory.
    setof CodeTime spinning_code;
    /// Its eight heaviest loops, of those that have 10 ms and 0.5% of the run's samples.
    setof HotLoop hot_loops;
    /// The stacks of the region's work. With gcc, a static loop's are those of its parallel region.
    /// Missing: the profile has no call stacks
    setof StackTime work_stacks;
    /// Those of its waiting, the runtime's cost and its time in MPI; and those of its I/O.
    /// Missing: the profile has no call stacks
    setof StackTime loss_stacks;
    setof StackTime io_stacks;
    /// The eight heaviest parts of work_stacks.
    setof FunctionTime functions;
    /// Of a region of kind thread.
    ThreadRole role;
    /// Of a call in which plain threads wait: all their time in it, whether or not that was a loss.
    time time_in_call;
    /// The part of that which was waiting on a queue while a CPU stood idle.
    time starved;
    /// Only with a function as --basis: how much of the region's loss came through it.
    share part_in_basis;
    /// Of a user's region; the program has those from outside any.
    setof UserValue values;
    /// Read them with figure(r, e, "NAME").
    /// Missing: no figures were joined to the regions (--figures)
    setof NamedValue joined_figures;
    /// Of an MPI call site, over all ranks and by rank.
    /// Missing: the profile does not tell waiting in MPI from transfer
    MpiCalls mpi_calls;
    setof MpiCalls rank_calls;

    /// From a trace: whom the threads waited for here, and in what that one was meanwhile.
    /// Missing: no trace was recorded (--trace)
    setof WaitCause wait_causes;
    /// From a trace: the wall time for which the critical path runs through the region, without those within it.
    /// Missing: no trace was recorded (--trace)
    time critical_path_time;
}

/// Waiting that one thread has caused by being late.
CLASS WaitCause {
    int process;
    int thread;
    /// Where it was for most of each wait; the program if in no other region.
    Region region;
    /// Where it then arrived: a send, a receive, a collective, a barrier's construct or a lock.
    Region arrival;
    time seconds;
}

CLASS TraceThread {
    /// As in "rank 2", "thread 1" or "rank 2, thread 1".
    string name;
    int process;
    int thread;
    /// In order of their starts. The first is of the program, and holds the others.
    setof Visit visits;
}

/// One thread's time in a region, from entering to leaving. Times count from the run's start, on aligned clocks.
CLASS Visit {
    Region region;
    /// Undefined for the region itself; else its barrier, the block that a lock or a single holds, or a task's creation:
    /// barrier, block or creation.
    string part;
    TraceThread thread;
    time start;
    time end;
    /// The visit around it, on the same thread.
    Visit parent;
    /// How long it waited, for which other thread's visit, and in which region that thread was meanwhile. Undefined if
    /// it did not wait.
    time wait;
    Visit awaited;
    Region cause;
    /// The messages that this MPI call completes.
    setof MpiMessage received;
    setof MpiMessage sent;
}

/// A send with the receive that it matches. Of a blocking call, the two visits on one side are the same.
CLASS MpiMessage {
    /// The call that starts the send, and the one that completes it, if that is seen.
    Visit send;
    Visit send_completion;
    /// The call that posts the receive, and the one that completes it.
    Visit post;
    Visit receive;
    /// The receiver's call that takes the data: post, or after a non-blocking one the next that waits or tests, if the
    /// send lasts until then.
    Visit taker;
    int tag;
    bytes size;
    /// Among the messages that the same thread receives in later calls, the one that was sent first.
    MpiMessage oldest_later;
}

/// One instance of an MPI collective operation or of an OpenMP barrier.
CLASS Collective {
    /// Who needs whom: all (as in a barrier or MPI_Allreduce), from_root, to_root or other.
    string kind;
    /// The visits that complete it, one for each member: the call itself, or a wait for its request.
    setof Visit members;
    /// The root's call, and the call that began last.
    Visit root;
    Visit last;
}

/// One thread's hold of a lock, a critical section or an ordered block.
CLASS LockTurn {
    /// The visit in which the thread asked for it.
    Visit request;
    time acquired;
    time released;
    /// The turn before at the same lock.
    LockTurn previous;
}

/// A part of the critical path on one thread.
CLASS PathSegment {
    TraceThread thread;
    time start;
    time end;
}

/// The events of a run.
CLASS Trace {
    setof TraceThread threads;
    setof Visit visits;
    /// Those of the visits that waited.
    setof Visit waits;
    setof MpiMessage messages;
    setof Collective collectives;
    setof Collective barriers;
    setof LockTurn lock_turns;
    /// The chain of work without waiting that ends last, in order of time.
    setof PathSegment critical_path;
    /// The MPI call sites whose partners the trace shows for the whole run.
    setof Region matched_sites;
}

/// The machine, as far as the run could use it.
CLASS System {
    string cpu_model;
    /// Of an MPI run. The numbers of CPUs add over them.
    int nr_nodes;
    /// How fast a CPU did a fixed calculation just after the run. Only the ratio between two runs has a meaning.
    float cpu_speed;
    /// By what share of its time the slowest CPU lagged the mean one, when all did equal work just after the run.
    share unevenness;
    /// With --deep: how many times as long that work took on the mean CPU as on the first one alone.
    float team_slowdown;
    /// The CPUs that the launch allowed the run, by its affinity mask.
    int nr_cpus;
    /// The CPUs that the run's threads were bound to, all together.
    int nr_bound_cpus;
    /// The CPUs' worth of time that the control group allows. Undefined without a quota.
    float cpu_quota;
    /// What a remote memory access costs beyond a local one.
    /// Missing: memory accesses were not recorded (--memory)
    time remote_access_time;
    /// measured, default or given.
    string remote_access_time_source;
    int nr_numa_nodes;
    /// Whether those nodes are a model, from --numa-nodes.
    bool has_modelled_nodes;
    /// Of the last level, on one node.
    bytes cache_size;
    bytes page_size;
}

/// One run of a program.
CLASS Experiment {
    /// For --experiment.
    string name;
    string command;
    /// The program's OMP_, GOMP_ and KMP_ variables other than the thread count, as in "OMP_PROC_BIND=true
    /// OMP_SCHEDULE=static": sorted, with their values in lower case. Runs with other settings are no repeats.
    string settings;
    /// From --param. Read them with parameter(e, "NAME") and label(e, "NAME"). Runs with others are no repeats.
    /// Missing: the run has no parameters (--param)
    setof NamedValue run_parameters;
    /// When it was recorded, in UTC, as in "2026-03-01T12:00:00Z".
    string recorded_at;
    /// The commit that was checked out where the program lies, or else at the source root.
    string git_commit;
    /// Of a run of "aslcheck compare": a name that it shares with the other side's run of the same turn.
    string compared_turn;
    /// The tool that measured it, as in "Score-P 8.4", if that is not aslcheck.
    string imported_from;
    /// From the first start to the last end of the processes that used OpenMP or MPI, or else several threads.
    /// Required in a profile.
    time wall_time;
    /// For which the program paused the recording. It is no part of wall_time.
    time paused_time;
    /// The most resident memory that one of its processes had.
    bytes peak_memory;
    /// Missing: the profile does not say what the kernel did
    int nr_page_faults;
    /// The eight lines that got most fresh memory from malloc and its kin.
    setof FreshMemory fresh_memory;
    /// Whether a thread has computed with denormal numbers, however few.
    bool met_denormals;
    /// True if its times are those that --predict has derived for a machine with a CPU for each thread.
    bool is_modelled;
    /// Of a further run of --deep: what a property's NEEDS has asked for, as in "--threads 1".
    string further_run;
    /// The loaded experiments with the same command, this one included. This is not stored in a profile.
    setof Experiment related_runs;
    /// How code was sampled: perf or timer. Undefined if it was not.
    string sampling;
    /// The most CPU time that one sample stands for.
    time sample_period;
    int nr_processes;
    /// The run's usual width: for each process the threads with which it spent most of its parallel time, added
    /// over the processes that ran at the same time.
    /// Required in a profile.
    int nr_threads;
    /// Undefined without MPI.
    setof MpiRank ranks;
    /// One for each pair of ranks with a message, by sender and then receiver.
    /// Missing: the profile does not say who sent messages to whom
    setof MpiTraffic mpi_traffic;
    /// The command's exit status; 128 plus the signal if one ended it.
    int exit_status;
    /// False if part of the run is missing from the profile.
    bool complete;
    /// What is missing from the profile and why, a sentence each.
    setof string gaps;
    /// What an option could not record and why, a sentence each. Unlike a gap, this leaves the times whole.
    setof string remarks;
    /// How memory was watched: sampled, exact, or first touch, which gives variables but no accesses.
    string memory_method;
    setof Variable variables;
    /// Whether the counters took turns, so that their values are estimates.
    bool multiplexes_counters;
    /// The OpenMP runtimes that the run used, by file name.
    setof string runtimes;
    /// Whether one process used more than one of them.
    bool mixes_runtimes;
    /// Whether the run has target regions. What they do on a device is not measured.
    bool offloads;
    /// The root region, of kind program. Its duration is nr_threads times wall_time.
    Region program;
    System system;
    /// Only of a run whose threads are plain ones, and neither OpenMP's nor MPI's.
    setof Concurrency concurrency;
    /// The tree of calling contexts, each node after its parent.
    /// Missing: the profile has no call stacks
    setof CallNode call_nodes;
    /// The eight heaviest parts of all the work.
    setof FunctionTime functions;
    /// A summary for each region that ran.
    setof SmRegionSummary profile;
    /// Missing: no trace was recorded (--trace)
    Trace trace;
    /// The folder beside the profile that holds the trace, and what tells that archive from another run's.
    string trace_folder;
    string trace_id;
}

END
