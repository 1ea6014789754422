// The data model. The type checker, the store and the profile reader all derive from these classes.
//
// A "time" is a float in seconds. Times in sums are thread-seconds: they add over threads and executions.
// An attribute that was not measured is undefined. A line that begins "Missing:" in an attribute's comment
// is the reason that reports give for skipping a property that needs the attribute.

PERFORMANCE DATA

/// A construct in the source. Its clones and call paths are one region, and experiments share it.
CLASS Region {
    /// As in "parallel for at solver.c:11".
    string name;
    /// One of: program, serial, parallel, parallel for, parallel sections, teams, for, sections, single, master,
    /// barrier, critical, lock, atomic, ordered, task, taskloop, taskwait, taskgroup. Fortran's do is "for", and
    /// masked is "master". A written profile may use others.
    string kind;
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
    /// In the first ranked experiment.
    int nr_executions;
    /// Whether the compiler optimised the code around the construct. Undefined without debug information.
    bool is_optimised;
}

/// A region of a shared-memory program. A profile's regions are of this class unless they name another.
CLASS SmRegion EXTENDS Region {
    /// True for a single nowait on libgomp, which does not show where that ends, so that it may include the code
    /// that follows. Also for a barrier that the source does not explain, which may be the end of a static loop.
    bool has_uncertain_end;
}

/// A region together with the regions that enclose it at run time.
CLASS CallPath {
    Region region;
    /// Undefined for the program.
    CallPath parent;
}

/// Where thread time went. Each thread-second of a run belongs to one region and to one of the buckets, work to
/// unmeasured. The attributes after those describe parts of the buckets more closely.
CLASS SmSums {
    /// The whole time, with nested regions. The buckets leave nested regions out.
    time duration;
    /// The program's own code.
    time work;
    /// Waiting at the region's barrier (or taskwait) for the last thread, less the tasks run meanwhile.
    time region_wait;
    /// The runtime's cost of fork, join, barrier and scheduling.
    time region_ctrl;
    /// Waiting for a lock, a critical section or an ordered block.
    time cross_thread_dep_wait;
    /// The cost of taking a lock or entering a critical section or an ordered block.
    time cross_thread_dep_ctrl;
    /// Threads of the run with nothing to do, during serial code or beside a narrower team.
    time idle;
    /// Runnable, but without a CPU.
    /// Missing: the profile does not say when threads had no CPU
    time no_cpu;
    /// The recorder's own cost.
    time probe;
    /// Time that no region accounts for: between the run's processes, or in a region that never ended.
    time unmeasured;

    /// The part of region_wait that is not imbalance, because it has a known cause. That cause has it as its
    /// induced_wait, or it is no_cpu_wait, the recorder's cost or a detached task's event.
    time passed_on_wait;
    /// Barrier waiting that this region caused by holding up the last thread to arrive.
    time induced_wait;
    /// Idle time in the program that this region's work caused by running on a narrower team than usual.
    time induced_idle;
    /// Waiting for a thread that had no CPU: a part of passed_on_wait, or of idle in serial code.
    time no_cpu_wait;
    /// The part of region_ctrl that went into handing out a loop's chunks: their number times the mean of a sample.
    time chunk_ctrl;
    /// How long a lock, a critical section or an ordered block was held, or one thread ran a single or a master.
    time held;
    /// The part of serial code's work in which the thread was asleep in the kernel.
    time blocked;

    /// Like the buckets, these two leave nested regions out. Only a summary's sums have variables, and only if memory
    /// was watched there.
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

CLASS Counter {
    string name;
    float value;
}

/// What one experiment measured in one region.
CLASS SmRegionSummary {
    Region region;
    /// A team's construct counts once per team; a lock, a task or a taskwait each time.
    int nr_executions;
    SmSums sums;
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

    /// Of a loop: static, dynamic, guided, auto or runtime.
    string schedule;
    /// Of a loop, as last asked for. Undefined where the runtime does not show it.
    int chunk_size;
    /// The chunks that the runtime handed out.
    int nr_chunks;
    /// Of a loop or of sections, over all executions. Undefined where the runtime does not show it.
    int nr_iterations;
    /// The tasks that ran before this region's barrier released its team, or within this taskwait.
    int nr_tasks;
    /// True for a task whose creations were so brief that only a sample of them was timed. Counts are still exact.
    bool is_sampled;
}

/// The machine, as far as the run could use it.
CLASS System {
    string cpu_model;
    /// How fast a CPU did a fixed calculation just after the run. Only the ratio between two runs has a meaning.
    float cpu_speed;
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
}

/// One run of a program.
CLASS Experiment {
    /// For --experiment.
    string name;
    string command;
    /// From the first start to the last end of the processes that used OpenMP.
    time wall_time;
    int nr_processes;
    /// The run's usual width: for each process the threads with which it spent most of its parallel time, added
    /// over the processes that ran at the same time.
    int nr_threads;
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
    /// A summary for each region that ran.
    setof SmRegionSummary profile;
}

END
