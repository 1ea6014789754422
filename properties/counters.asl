// What hardware and kernel counters show. A stall is estimated as events times a cost, out of the work that is left:
// memory.asl and kernel.asl take first, and then TLB misses, cache misses and branches in turn.

IMPORT "advice.asl";
IMPORT "imbalance.asl";
IMPORT "kernel.asl";

LET
/// The time that one such event stalls a core, beyond what the core overlaps with other work.
time tlb_miss_time = 7 ns;
time cache_miss_time = 15 ns;
time level_2_miss_time = 3 ns;
time misprediction_time = 5 ns;

/// The instructions in a cycle of a core that never stalls.
float peak_ipc = 4;

/// The count of an event in r; for the program, in the whole run. The second name is Linux's for the same event.
float events(Region r, Experiment e, string name, string other_name) =
    IF r == e.program AND EXISTS s IN e.profile SUCH THAT defined(_events_in(s.sums, name, other_name))
    THEN SUM(coalesce(_events_in(s.sums, name, other_name), 0) WHERE s IN e.profile)
    ELSE _events_in(sums(r, e), name, other_name);

float _cycles(SmSums sums) = _events_in(sums, "PAPI_TOT_CYC", "perf::CYCLES");
float _instructions(SmSums sums) = _events_in(sums, "PAPI_TOT_INS", "perf::INSTRUCTIONS");
float _tlb_misses(SmSums sums) = _events_in(sums, "PAPI_TLB_DM", "perf::DTLB-LOAD-MISSES");
float _mispredictions(SmSums sums) = _events_in(sums, "PAPI_BR_MSP", "perf::BRANCH-MISSES");
float _last_level_misses(SmSums sums) = _events_in(sums, "PAPI_L3_TCM", "perf::CACHE-MISSES");
float _level_2_misses(SmSums sums) = _events_in(sums, "PAPI_L2_DCM", "PAPI_L2_TCM");

/// A core that retires many instructions in a cycle has hidden its misses.
time _stalled(Region r, Experiment e) =
    (_work_left(r, e) - coalesce(_fault_loss(r, e), 0))
    * MAX(0, 1 - coalesce(_instructions(sums(r, e)) / _cycles(sums(r, e)) / peak_ipc, 0));

time _tlb_loss(Region r, Experiment e) = MIN(_stalled(r, e), _tlb_misses(sums(r, e)) * tlb_miss_time);

time _cache_loss(Region r, Experiment e) =
    MIN(_stalled(r, e) - coalesce(_tlb_loss(r, e), 0),
        IF defined(_level_2_misses(sums(r, e))) AND NOT defined(_last_level_misses(sums(r, e)))
        THEN _level_2_misses(sums(r, e)) * level_2_miss_time ELSE _last_level_misses(sums(r, e)) * cache_miss_time);

time _branch_loss(Region r, Experiment e) =
    MIN(_stalled(r, e) - coalesce(_tlb_loss(r, e), 0) - coalesce(_cache_loss(r, e), 0),
        _mispredictions(sums(r, e)) * misprediction_time);

/// The work that no property of memory or of counters claims.
time _plain_work(Region r, Experiment e) =
    _work_left(r, e) - coalesce(_fault_loss(r, e), 0) - coalesce(_tlb_loss(r, e), 0) - coalesce(_cache_loss(r, e), 0)
    - coalesce(_branch_loss(r, e), 0);

float _stall_confidence(Region r, Experiment e) =
    _counter_confidence(r, e) * (IF defined(_instructions(sums(r, e)) / _cycles(sums(r, e))) THEN 0.5 ELSE 0.35);

string _per_thousand(float count, Region r, Experiment e) =
    coalesce(" ({1000 * count / _instructions(sums(r, e)):plain} in 1,000 instructions)", "");

/// By how much the straggler's figure is above the mean of the team.
float _excess_work(Region r, Experiment e) =
    straggler(r, e).work / AVG(t.work WHERE t IN summary(r, e).thread_sums) - 1;
float _excess_instructions(Region r, Experiment e) =
    _instructions(straggler(r, e)) / AVG(_instructions(t) WHERE t IN summary(r, e).thread_sums) - 1;

/// The part of a fixed straggler's extra time that its extra instructions explain.
share _by_instructions(Region r, Experiment e) = MAX(0, MIN(1, _excess_instructions(r, e) / _excess_work(r, e)));

bool _has_slow_straggler(Region r, Experiment e) =
    _has_one_team(r, e) AND coalesce(_excess_work(r, e) > 0.02, FALSE) AND _moving_part(r, e) < 0.3 * imbalance(r, e);
IN

/// The region touches more pages than the TLB holds.
PROPERTY tlb_misses(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _tlb_loss(r, e) > 0.1 * _own_work(r, e) AND _tlb_loss(r, e) > 1 ms;
    CONFIDENCE: _stall_confidence(r, e);
    SEVERITY: loss_share(_tlb_loss(r, e), r, e, rank_basis);
    MESSAGE: "{_tlb_misses(sums(r, e)):count} TLB misses{_where(r)}{_per_thousand(_tlb_misses(sums(r, e)), r, e)} stall for an "
             "estimated {_tlb_loss(r, e):time}.";
    ADVICE: "Make the innermost loop run along memory, or try huge pages: GLIBC_TUNABLES=glibc.malloc.hugetlb=1.";
    CAUTION: _reordering_caution;
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// The region's data is not in the cache: the last level, or the second where only that is counted.
PROPERTY cache_misses(SmRegion r, Experiment e, Region rank_basis) {
    LET
    float misses = coalesce(_last_level_misses(sums(r, e)), _level_2_misses(sums(r, e)));
    IN
    CONDITION: _cache_loss(r, e) > 0.1 * _own_work(r, e) AND _cache_loss(r, e) > 1 ms;
    CONFIDENCE: _stall_confidence(r, e);
    SEVERITY: loss_share(_cache_loss(r, e), r, e, rank_basis);
    MESSAGE: "{misses:count} cache misses{_where(r)}{_per_thousand(misses, r, e)} stall for an estimated {_cache_loss(r, e):time}.";
    ADVICE: "Make the innermost loop run along memory, fuse loops over the same arrays, or work in blocks that fit the cache.";
    CAUTION: _reordering_caution;
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// The processor cannot foresee the region's branches.
PROPERTY branch_mispredictions(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _branch_loss(r, e) > 0.1 * _own_work(r, e) AND _branch_loss(r, e) > 1 ms;
    CONFIDENCE: _stall_confidence(r, e);
    SEVERITY: loss_share(_branch_loss(r, e), r, e, rank_basis);
    MESSAGE: "{_mispredictions(sums(r, e)):count} mispredicted branches{_where(r)}{_per_thousand(_mispredictions(sums(r, e)), r, e)} "
             "stall for an estimated {_branch_loss(r, e):time}.";
    ADVICE: "Replace branches that depend on the data by arithmetic or a table, or sort the data by its cases.";
    CAUTION: "Without the branch both sides are evaluated, so neither may have an effect or fail. Sorting changes the order of the results.";
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// The slowest thread has more to do: it runs more instructions than the others.
PROPERTY uneven_instructions(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: _has_slow_straggler(r, e) AND _by_instructions(r, e) >= 0.3;
    CONFIDENCE: 0.9 * _counter_confidence(r, e);
    SEVERITY: loss_share(_by_instructions(r, e) * imbalance(r, e), r, e, rank_basis);
    MESSAGE: "Thread {straggler(r, e).thread} runs {_excess_instructions(r, e):percent} more instructions than the mean.";
}

/// The slowest thread has no more to do, but does it more slowly.
PROPERTY uneven_speed(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    CONDITION: _has_slow_straggler(r, e) AND _by_instructions(r, e) <= 0.7;
    CONFIDENCE: 0.8 * _counter_confidence(r, e);
    SEVERITY: loss_share((1 - _by_instructions(r, e)) * imbalance(r, e), r, e, rank_basis);
    MESSAGE: "Thread {straggler(r, e).thread} takes {(1 + _excess_work(r, e)) / (1 + _excess_instructions(r, e)) - 1:percent} "
             "longer for an instruction than the mean.";
    ADVICE: "Look for data that is remote for this thread (--memory), for a core that it shares (OMP_PLACES=cores), and "
            "for slower cores, to which schedule(dynamic) adapts.";
    CAUTION: IF is_loop(r) THEN schedule_caution(r, e) ELSE _next_loop_caution;
}

TEST "each stall is its events times their cost" {
    region slow {
        work = 1 s;
        counters { name = "PAPI_TOT_CYC"; value = 3e9; } counters { name = "PAPI_TOT_INS"; value = 3e9; }
        counters { name = "perf::PAGE-FAULTS"; value = 1e5; } counters { name = "PAPI_TLB_DM"; value = 2e7; }
        counters { name = "PAPI_L3_TCM"; value = 2e7; } counters { name = "PAPI_BR_MSP"; value = 3e7; }
    }
    region fast {
        work = 1 s;
        counters { name = "perf::CYCLES"; value = 3e9; } counters { name = "perf::INSTRUCTIONS"; value = 11.4e9; }
        counters { name = "perf::PAGE-FAULTS"; value = 10; } counters { name = "perf::DTLB-LOAD-MISSES"; value = 2e7; }
        counters { name = "perf::CACHE-MISSES"; value = 2e7; } counters { name = "perf::BRANCH-MISSES"; value = 3e7; }
    }
    EXPECT page_faults AT slow WITH near(gain, 50 ms);
    EXPECT tlb_misses AT slow WITH near(gain, 70 ms);
    EXPECT cache_misses AT slow WITH near(gain, 150 ms) AND contains(message, "6.67 in 1,000") AND confidence <= 0.5;
    EXPECT branch_mispredictions AT slow WITH near(gain, 75 ms);
    EXPECT NO page_faults AT fast;
    EXPECT NO tlb_misses AT fast;
    EXPECT NO cache_misses AT fast;
    EXPECT NO branch_mispredictions AT fast;
    ASSERT events(e.program, e, "PAPI_TOT_CYC", "perf::CYCLES") == 6e9;
}

TEST "the stalls together are no more than the work" {
    region slow { work = 1 s; counters { name = "PAPI_TLB_DM"; value = 1e8; } counters { name = "PAPI_L2_DCM"; value = 1e10; } }
    EXPECT tlb_misses WITH near(gain, 0.35 s);
    EXPECT cache_misses WITH near(gain, 0.15 s);
    EXPECT SKIPPED branch_mispredictions;
}

TEST "more instructions, or slower ones" {
    region more {
        thread_sums { work = 0.2 s; region_wait = 0.2 s; counters { name = "PAPI_TOT_INS"; value = 1e9; } }
        thread_sums { work = 0.4 s; region_wait = 0; counters { name = "PAPI_TOT_INS"; value = 2e9; } }
    }
    region slower {
        thread_sums { work = 0.2 s; region_wait = 0.2 s; counters { name = "PAPI_TOT_INS"; value = 1e9; } }
        thread_sums { work = 0.4 s; region_wait = 0; counters { name = "PAPI_TOT_INS"; value = 1e9; } }
    }
    EXPECT uneven_instructions AT more WITH near(gain, 0.1 s);
    EXPECT NO uneven_speed AT more;
    EXPECT uneven_speed AT slower WITH near(gain, 0.1 s) AND contains(message, "33% longer");
    EXPECT NO uneven_instructions AT slower;
}
