// Time in the kernel, apart from I/O and waits. One cause is mostly spread over many regions, so these add them up.

IMPORT "memory.asl";

LET
/// What a page fault is taken to cost in a profile that has only their count.
time page_fault_time = 1 us;

/// Less time in system calls than this share of the run may be the recorder's or the runtime's.
share least_kernel_share = 0.03;

/// These make the C library's malloc keep what is freed, whatever its size.
string keeping_allocator = "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=17179869184 MALLOC_TOP_PAD_=268435456";

float _count_in(SmSums sums, string name) = UNIQUE({c IN sums.counters WITH c.name == name}).value;

float _events_in(SmSums sums, string name, string other_name) =
    IF COUNT(sums.counters) >= 0
    THEN coalesce(_count_in(sums, name), _count_in(sums, other_name), missing("{name} was not recorded (--counters)"))
    ELSE undefined;

float _counter_confidence(Region r, Experiment e) =
    measurement_confidence(r, e) * (IF coalesce(e.multiplexes_counters, FALSE) THEN 0.7 ELSE 1);

/// Serial code has its neighbour's line, which alone would mislead.
string _where(Region r) = IF is_serial(r) THEN " in the {_serial_name(r)}" ELSE "";

time _work_left(Region r, Experiment e) = _own_work(r, e) - _sharing_loss(r, e) - coalesce(_remote_loss(r, e), 0);

bool _has_kernel_times(Experiment e) = defined(e.nr_page_faults);
float _faults(SmSums sums) = _events_in(sums, "perf::PAGE-FAULTS", "perf::FAULTS");

/// The estimate, for a profile without those times.
time _fault_loss(Region r, Experiment e) = IF _has_kernel_times(e) THEN 0 ELSE MIN(_work_left(r, e), _faults(sums(r, e)) * page_fault_time);

share _share_in_all(_Cause cause, Experiment e, Region rank_basis) =
    MIN(1, SUM(coalesce(loss_share(_loss_to(cause, s.region, e), s.region, e, rank_basis), 0) WHERE s IN e.profile));
time _work_in_all(_Cause cause, Experiment e) = SUM(_work_for(cause, s.region, e) WHERE s IN e.profile);

/// A line that gets more than all faults have mapped leaves most of it untouched, and counts only if no other explains them.
setof FreshMemory _touched_allocations(Experiment e) = {a IN coalesce(e.fresh_memory, {}) WITH a.size < 1.5 * _mapped_memory(e)};

setof FreshMemory _repeated_allocations(Experiment e) =
    {a IN IF SUM(t.size WHERE t IN _touched_allocations(e)) > 0.4 * _mapped_memory(e) THEN _touched_allocations(e) ELSE coalesce(e.fresh_memory, {})
     WITH a.size > 0.05 * _mapped_memory(e) AND _fresh_memory(e) > 1.5 * _peak_memory(e)};
FreshMemory _main_allocation(Experiment e) = ARGMAX(a.size WHERE a IN _repeated_allocations(e));
FreshMemory _next_allocation(FreshMemory main, Experiment e) = ARGMAX(a.size WHERE a IN _repeated_allocations(e) AND a != main);

SlowCode _mapping_call(Experiment e) =
    ARGMAX(c.seconds WHERE c IN {c WHERE s IN e.profile, c IN _slow_code(s.sums, "system call")} AND _is_one_of(c.library_function, {"*mmap*", "*munmap", "*madvise"}));

/// A program with an allocator of its own does not read the C library's settings, and one that maps memory itself passes it by.
bool _uses_malloc(Experiment e) =
    defined(_main_allocation(e)) OR EXISTS n IN coalesce(e.call_nodes, {}) SUCH THAT
    member(n.name, {"malloc", "free", "calloc", "realloc"}) AND coalesce(starts_with(n.module, "libc.so"), FALSE);

time _won_by_keeping(Experiment e) =
    MEDIAN(x.wall_time WHERE x IN repeats(e)) - MEDIAN(x.wall_time WHERE x IN varied_runs(e, keeping_allocator));

string _allocator_advice(time gain, Experiment e) =
    IF NOT defined(_won_by_keeping(e))
    THEN (IF _uses_malloc(e) THEN " Without an edit, try {keeping_allocator}, so that malloc keeps what is freed." ELSE "")
    ELSE IF _won_by_keeping(e) > gain / 3 THEN " Without an edit, {keeping_allocator} wins {_won_by_keeping(e):time}, as measured."
    ELSE " Settings that make malloc keep what is freed were tried, and do not help.";

setof SlowCode _system_call_code(Experiment e) =
    {c WHERE s IN {s IN e.profile WITH _work_for(_system_calls, s.region, e) > 0}, c IN _slow_code(s.sums, "system call") AND defined(c.library_function)};
IN

/// The program gives memory back and gets it again, so the kernel maps and clears the same amount over and over. The
/// loss is the kernel's measured time in all regions, less that for the memory that the program needs anyway. Where a
/// profile has only the counts, it is an estimate for each region.
PROPERTY page_faults(SmRegion r, Experiment e, Region rank_basis) {
    LET
    bool is_timed = _has_kernel_times(e);
    share lost = _share_in_all(_faults_again, e, rank_basis);
    FreshMemory main = _main_allocation(e);
    IN
    CONDITION: IF is_timed THEN r == rank_basis AND _work_in_all(_faults_again, e) >= _few_samples
               ELSE _fault_loss(r, e) > 0 AND _faults(sums(r, e)) >= 2000;
    CONFIDENCE: IF is_timed THEN 0.9 * run_confidence(e) ELSE 0.6 * _counter_confidence(r, e);
    SEVERITY: IF is_timed THEN lost ELSE loss_share(_fault_loss(r, e), r, e, rank_basis);
    MESSAGE: IF is_timed
             THEN "The kernel spends {_work_in_all(_faults_again, e):time} on {e.nr_page_faults:count} page faults. It maps "
                  "{_mapped_memory(e):bytes}, although the program never holds more than {_peak_memory(e):bytes}."
                  + (IF NOT defined(main) THEN ""
                     ELSE " About {MIN(1, main.size / MAX(SUM(a.size WHERE a IN _repeated_allocations(e)), _mapped_memory(e))):percent} of that is allocated at {main.name}"
                          + (IF COUNT(_repeated_allocations(e)) > 1 THEN ", and more at {_next_allocation(main, e).name}"
                             + (IF COUNT(_repeated_allocations(e)) > 2 THEN " and other lines." ELSE ".") ELSE "."))
             ELSE "{_faults(sums(r, e)):count} page faults{_where(r)} take an estimated {_fault_loss(r, e):time}.";
    ADVICE: "Keep buffers and use them again, in place of freeing and allocating them."
            + (IF is_timed THEN _allocator_advice(lost * wall_time(rank_basis, e), e)
               ELSE " For memory that is touched once, try huge pages: GLIBC_TUNABLES=glibc.malloc.hugetlb=1.");
    CAUTION: "A buffer that is used again holds its old content, where a fresh one may have held zeros.";
    PLACE: IF is_timed THEN coalesce(CodePlace(main), _mapping_call(e)) ELSE undefined;
    NEEDS: IF r == rank_basis AND lost >= 0.02 AND _uses_malloc(e) THEN keeping_allocator ELSE "";
    TRIALS: IF _uses_malloc(e) OR NOT is_timed THEN {keeping_allocator, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"} ELSE {};
}

/// The part of those faults that one region has, where the memory is first touched or given back.
PROPERTY faults_in_region(SmRegion part, Experiment e, Region rank_basis) REFINES page_faults {
    CONDITION: _work_for(_faults_again, part, e) > 0;
    CONFIDENCE: 0.8 * measurement_confidence(part, e);
    SEVERITY: loss_share(_loss_to(_faults_again, part, e), part, e, rank_basis);
    MESSAGE: "The {_serial_name(part)} " + (IF _nr_faults(sums(part, e)) * longest_page_fault < _fault_time(sums(part, e), e) / 2
                                            THEN "gives the memory back." ELSE "has {_nr_faults(sums(part, e)):count} of them.");
}

/// Threads spend CPU time in system calls that are neither I/O on files nor waits. The loss adds over the regions.
PROPERTY kernel_time(Experiment e, Region rank_basis) {
    LET
    SlowCode call = ARGMAX(c.seconds WHERE c IN _system_call_code(e));
    bool is_known = coalesce(call.seconds >= _few_samples AND call.seconds > SUM(c.seconds WHERE c IN _system_call_code(e)) / 2, FALSE);
    IN
    CONDITION: e.nr_page_faults >= 0 AND _share_in_all(_system_calls, e, e.program) >= least_kernel_share
               AND _work_in_all(_system_calls, e) >= 6 * _few_samples;
    CONFIDENCE: (IF is_known THEN 0.8 ELSE 0.5) * run_confidence(e);
    SEVERITY: _share_in_all(_system_calls, e, rank_basis);
    MESSAGE: "Threads spend {_work_in_all(_system_calls, e):time} in the kernel, beside I/O and page faults"
             + (IF is_known THEN ", mostly for {call.library_function} at {call.name}." ELSE ".");
    ADVICE: IF is_known THEN "Call {call.library_function} less often: keep its result, or ask for more at a time."
            ELSE "Find the system calls with strace -c -f, and make fewer of them.";
    CAUTION: "A result that is kept does not follow what changes meanwhile.";
    PLACE: IF is_known THEN call ELSE undefined;
}

/// The part of that time that one region has.
PROPERTY kernel_time_in_region(SmRegion r, Experiment e, Region rank_basis) REFINES kernel_time {
    CONDITION: _work_for(_system_calls, r, e) > 0;
    CONFIDENCE: 0.7 * measurement_confidence(r, e);
    SEVERITY: loss_share(_loss_to(_system_calls, r, e), r, e, rank_basis);
    MESSAGE: "The {_serial_name(r)} has {_work_for(_system_calls, r, e):time} of that.";
}

/// The first touch of memory that the program needs takes a notable part of the run. No edit removes that.
NOTE PROPERTY first_touch_faults(Experiment e) {
    LET
    time lost = SUM(_fault_time(s.sums, e) * _threads_held(s.region, e) / width(s.region, e) WHERE s IN e.profile);
    IN
    CONDITION: _has_kernel_times(e) AND _repeated_faults(e) == 0 AND lost > 0.1 * e.wall_time AND lost > 50 ms;
    MESSAGE: "The kernel takes {lost:time} of the run to map the program's {_peak_memory(e):bytes} at their first touch.";
    ADVICE: "Huge pages may shorten that: try GLIBC_TUNABLES=glibc.malloc.hugetlb=1.";
}

TEST "faults of the same memory add up over regions, and come before imbalance and serial code" {
    nr_page_faults = 100000; peak_memory = 40960000;
    fresh_memory { name = "a.c:3"; file = "a.c"; line = 3; size = 4000000000; }
    fresh_memory { name = "a.c:4"; file = "a.c"; line = 4; size = 400000000; }
    region fill {
        work = 0.6 s; region_wait = 0.4 s; kernel_use { seconds = 0.4 s; nr_page_faults = 100000; }
        thread_sums { work = 0.5 s; region_wait = 0; kernel_use { seconds = 0.4 s; nr_page_faults = 100000; } }
        thread_sums { work = 0.1 s; region_wait = 0.4 s; }
    }
    region freeing { kind = "serial"; work = 0.1 s; idle = 0.1 s; kernel_use { seconds = 0.1 s; nr_page_faults = 10000; } }
    EXPECT page_faults WITH near(gain, 0.45 s) AND contains(message, "a.c:4") AND contains(advice, "MALLOC_TRIM_THRESHOLD_");
    EXPECT faults_in_region AT fill WITH near(gain, 0.36 s);
    EXPECT NO kernel_time;
    EXPECT NO first_touch_faults;
    ASSERT near(imbalance(fill, e), 0.04 s);
}

TEST "memory that is needed faults once" {
    nr_page_faults = 200000; peak_memory = 409600000;
    region fill { work = 1 s; kernel_use { seconds = 0.5 s; nr_page_faults = 200000; } }
    EXPECT NO page_faults;
    EXPECT NO faults_in_region;
    EXPECT first_touch_faults WITH contains(advice, "hugetlb");
}

TEST "the allocator's setting is advised only if it has won" {
    experiment { nr_page_faults = 100000; peak_memory = 4096000; region fill { work = 1 s; kernel_use { seconds = 0.4 s; nr_page_faults = 100000; } } }
    experiment { further_run = "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=17179869184 MALLOC_TOP_PAD_=268435456"; wall_time = 0.99 s; region fill { work = 1 s; } }
    EXPECT page_faults WITH contains(advice, "do not help");
}

TEST "system calls, unless they watch the clock" {
    nr_page_faults = 0; peak_memory = 1000000;
    call_nodes { id = top; name = "main"; }
    region asking { duration = 1 s; nr_executions = 1; work = 1 s; kernel_use { seconds = 0.6 s; nr_page_faults = 0; }
                    slow_code { kind = "system call"; name = "a.c:8"; library_function = "getrusage"; seconds = 0.1 s; } }
    region pacing { duration = 1 s; nr_executions = 1; work = 1 s; kernel_use { seconds = 0.6 s; nr_page_faults = 0; }
                    slow_code { kind = "system call"; name = "a.c:9"; library_function = "clock_gettime"; seconds = 0.01 s; } }
    EXPECT kernel_time WITH near(gain, 0.3 s) AND contains(message, "getrusage at a.c:8");
    EXPECT kernel_time_in_region AT asking;
    EXPECT NO kernel_time_in_region AT pacing;
}
