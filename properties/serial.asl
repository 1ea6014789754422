// Work that fewer threads do than the run has.

IMPORT "advice.asl";

LET
bool _has_serial_regions(Experiment e) = EXISTS s IN e.profile SUCH THAT is_serial(s.region);

/// Code that is shorter than a fork cannot be spread, and io.asl ranks the I/O.
/// A written profile may charge the idle threads to any region.
time _serial_loss(Region r, Experiment e) =
    IF r.kind == "serial" AND coalesce(_work_and_sleep(sums(r, e)) / executions(r, e) < 1 us, FALSE) THEN 0
    ELSE IF is_serial(r)
    THEN MAX(0, sums(r, e).idle - coalesce(sums(r, e).no_cpu_wait, 0) - (_io(r, e) + _slow_work(r, e)) * (width(r, e) - 1)) * _left_by_pools(e)
    ELSE IF is_mpi_call(r) OR _has_serial_regions(e) OR defined(sums(r, e).induced_idle) THEN 0
    ELSE coalesce(sums(r, e).idle, 0);

/// The part of a serial loss in which the one thread was asleep.
time _blocked_loss(Region r, Experiment e) =
    coalesce(_serial_loss(r, e) * MIN(1, sums(r, e).blocked / _work_and_sleep(sums(r, e))), 0);

/// Where the creation of tasks was sampled, the estimate's error appears as work of the block that creates them.
float _solo_confidence(Region r, Experiment e) =
    measurement_confidence(r, e) * (IF coalesce(EXISTS s IN e.profile SUCH THAT is_task(s.region) AND s.is_sampled, FALSE) THEN 0.6 ELSE 1);

time _serial_work(Experiment e) = SUM(_work_and_sleep(s.sums) WHERE s IN e.profile AND is_serial(s.region));
int _nr_ranks(Experiment e) = MAX(1, coalesce(COUNT(e.ranks), 1));
/// Serial code's sleeping has its stacks among those of waiting.
setof StackTime _serial_stacks(SmRegionSummary s) = coalesce(union(s.work_stacks, s.loss_stacks), s.work_stacks, s.loss_stacks, {});
time _serial_sleep(Experiment e) = SUM(coalesce(s.sums.blocked, 0) WHERE s IN e.profile AND is_serial(s.region));
IN

/// One thread runs the code outside the parallel regions while the others are idle. The gain is what spreading that
/// code over all threads would win.
PROPERTY serial_execution(Experiment e, Region rank_basis) {
    LET
    share lost = MIN(1, SUM(loss_share(_serial_loss(s.region, e), s.region, e, rank_basis) WHERE s IN e.profile));
    time work = SUM(_work_and_sleep(s.sums) * _part_within(s.region, e, rank_basis) WHERE s IN e.profile AND is_serial(s.region));
    IN
    CONDITION: IF EXISTS s IN e.profile SUCH THAT s.sums.idle > 0 THEN lost > 0 AND _self_driven(e) > 0 ELSE FALSE;
    CONFIDENCE: run_confidence(e) * _self_driven(e) * (1 - 0.5 * coalesce(_serial_sleep(e) / _serial_work(e), 0));
    SEVERITY: lost;
    MESSAGE: IF _is_plain(e) THEN "For {work:time} only the main thread has work."
             ELSE IF coalesce(work > 0, FALSE)
             THEN "For {work / _nr_ranks(e):time} one thread" + (IF _nr_ranks(e) > 1 THEN " of each rank" ELSE "")
                  + (IF _serial_sleep(e) > _serial_work(e) / 2 THEN " is mostly asleep" ELSE " runs") + " outside any parallel region, and the rest are idle."
             ELSE "Threads are idle while one runs outside any parallel region.";
    ADVICE: "Parallelise the longest of this code, or overlap it with " + (IF _is_plain(e) THEN "the other threads' work." ELSE "parallel work by making it a task.");
    CAUTION: _parallel_caution;
    HOTSPOTS: _if_enough({c WHERE s IN {t IN e.profile WITH _serial_loss(t.region, e) > 0 AND _part_within(t.region, e, rank_basis) > 0.5},
                          c IN s.sums.samples});
    CALLERS: _if_enough_stacks({t WHERE s IN {s IN e.profile WITH _serial_loss(s.region, e) > 0}, t IN _serial_stacks(s)});
}

/// The serial code between two parallel regions. It is placed at its busiest line, or without samples after the
/// region before it. That of a user's region or an instrumented function is placed there.
PROPERTY serial_stretch(SmRegion r, Experiment e, Region rank_basis) REFINES serial_execution {
    CONDITION: is_serial(r) AND _serial_loss(r, e) > 0;
    CONFIDENCE: measurement_confidence(r, e) * (1 - 0.5 * _blocked_loss(r, e) / _serial_loss(r, e));
    SEVERITY: loss_share(_serial_loss(r, e), r, e, rank_basis);
    MESSAGE: IF coalesce(r.is_set_up AND executions(r, e) <= e.nr_processes, FALSE)
             THEN "The {r.name} is set-up, and takes {_work_and_sleep(sums(r, e)) / e.nr_processes:time}."
                  + (IF loss_share(_serial_loss(r, e), r, e, rank_basis) >= 0.1 THEN " --basis FUNCTION or --delay leaves it out." ELSE "")
             ELSE "The {_serial_name(r)} " + (IF _is_scope(r) OR _is_plain(e) OR NOT defined(executions(r, e)) THEN "" ELSE "runs {_times(executions(r, e))} and ")
                  + "takes {_work_and_sleep(sums(r, e)):time}.";
    HOTSPOTS: _if_enough(sums(r, e).samples);
    CALLERS: _if_enough_stacks(_serial_stacks(summary(r, e)));
}

/// A loop has a worksharing directive but runs outside any parallel region, so one thread does all of it.
PROPERTY orphaned_loop(SmRegion r, Experiment e, Region rank_basis) REFINES serial_stretch {
    CONDITION: coalesce(summary(r, e).orphaned_time > 0, FALSE);
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: loss_share(_serial_loss(r, e) * MIN(1, summary(r, e).orphaned_time / _work_and_sleep(sums(r, e))), r, e, rank_basis);
    MESSAGE: "The loop at line {r.line} has a directive, but is reached outside any parallel region, so one thread runs it.";
    ADVICE: "Add \"parallel\" to the directive, or call this code from within a parallel region.";
    CAUTION: "This loop has not run in parallel here, so check that its iterations are independent and its temporaries private. "
             "If other callers are in a parallel region, open the new one at this caller.";
}

/// The serial thread is not computing but asleep: in a sleep, or waiting for a socket, a process or threads that are not
/// OpenMP's. More threads would not shorten that.
PROPERTY blocked_in_serial_code(SmRegion r, Experiment e, Region rank_basis) REFINES serial_stretch {
    CONDITION: _blocked_loss(r, e) > 0.2 * _serial_loss(r, e) AND sums(r, e).blocked > 5 ms
               AND coalesce(summary(r, e).part_in_basis > 0.9, TRUE);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(_blocked_loss(r, e), r, e, rank_basis);
    MESSAGE: "For {sums(r, e).blocked:time} of that the thread is asleep, or waits for a socket, a process or "
             "threads that are not OpenMP's.";
    ADVICE: "Find what it waits for (strace -T shows that), and shorten the wait or overlap it with computing. "
            "Parallelising this code will not help.";
}

/// One thread runs a single construct while the others wait at the next barrier.
PROPERTY work_in_single(SmRegion r, Experiment e, Region rank_basis) {
    LET
    bool is_unclear = coalesce(r.has_uncertain_end, FALSE);
    IN
    CONDITION: r.kind == "single" AND _solo_wait(r, e) > 0;
    CONFIDENCE: _solo_confidence(r, e) * (IF is_unclear THEN 0.4 ELSE 1);
    SEVERITY: loss_share(_solo_wait(r, e), r, e, rank_basis);
    MESSAGE: IF is_unclear
             THEN "Threads wait {_solo_wait(r, e):time} for the one that ran this single nowait. Either the single is "
                  "long, or the code after it is uneven; libgomp does not show where it ends."
             ELSE "The other threads wait {_solo_wait(r, e):time} while one runs this block.";
    ADVICE: IF is_unclear THEN "Remove nowait and record again to tell which, or build with clang."
            ELSE "Share the block's work with a loop or tasks. If the others do not need its result yet, "
                 + (IF has_clause(r, "nowait") THEN "" ELSE "add nowait and ") + "give the next loop schedule(dynamic).";
    CAUTION: IF is_unclear THEN "" ELSE _joined(IF has_clause(r, "nowait") THEN "" ELSE _nowait_caution, _next_loop_caution);
    HOTSPOTS: _if_enough(sums(r, e).samples);
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// The master thread runs a master or masked block, and the others wait for it at the next barrier. libgomp does not
/// show these blocks; there the loss appears as load_imbalance with thread 0 as the straggler.
PROPERTY work_in_master(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: r.kind == "master" AND _solo_wait(r, e) > 0;
    CONFIDENCE: _solo_confidence(r, e);
    SEVERITY: loss_share(_solo_wait(r, e), r, e, rank_basis);
    MESSAGE: "This block makes its thread late, so the others wait {_solo_wait(r, e):time} at the next barrier.";
    ADVICE: "Share the block's work, or give the next loop schedule(dynamic) so that the others take over the master's part.";
    CAUTION: _joined(_parallel_caution, _next_loop_caution);
    HOTSPOTS: _if_enough(sums(r, e).samples);
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// A sections construct has fewer sections than its team has threads.
PROPERTY too_few_sections(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: _has_too_few_sections(r, e) AND NOT _is_too_fine(r, e) AND own_wait(r, e) > 0;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(own_wait(r, e), r, e, rank_basis);
    MESSAGE: "{team_size(r, e):count} threads have {iterations(r, e):count} section"
             + (IF iterations(r, e) < 1.5 THEN "" ELSE "s") + " to share, and wait {own_wait(r, e):time}.";
    ADVICE: "Split the work into at least {team_size(r, e):count} sections of equal length, or use a loop or tasks within them.";
    CAUTION: _parallel_caution;
    CALLERS: stacks_of_loss(own_wait(r, e), r, e);
}

/// A region runs with a smaller team than the run usually has, so the other threads are idle meanwhile.
PROPERTY changing_team_size(SmRegion r, Experiment e, Region rank_basis) {
    LET
    int least = summary(r, e).min_team_size;
    string size = IF least == summary(r, e).max_team_size THEN "{least}" ELSE "as few as {least}";
    IN
    CONDITION: coalesce(sums(r, e).induced_idle, 0) > 0 AND _left_by_pools(e) > 0;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: loss_share(sums(r, e).induced_idle * _left_by_pools(e) * width(r, e) / e.nr_threads, r, e, rank_basis);
    MESSAGE: "This runs on {size} of the run's {e.nr_threads} threads, and the rest are idle meanwhile.";
    ADVICE: "Check the region's num_threads and if clauses, calls of omp_set_num_threads, and OMP_DYNAMIC.";
    CAUTION: "A team may be small on purpose, as for code that is not safe with more threads.";
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

TEST "serial code idles all threads but one" {
    nr_threads = 4;
    region setup { kind = "serial"; nr_executions = 1; work = 0.4 s; idle = 1.2 s; blocked = 0; }
    region loop { kind = "parallel for"; work = 2.4 s; idle = 0; }
    EXPECT serial_execution WITH near(gain, 0.3 s);
    EXPECT serial_stretch AT setup WITH near(gain, 0.3 s);
    EXPECT NO serial_stretch AT loop;
    EXPECT NO blocked_in_serial_code;
}

TEST "serial code before the first region is set-up" {
    region start { kind = "serial"; is_set_up = TRUE; nr_executions = 1; work = 0.4 s; idle = 0.4 s; }
    region later { kind = "serial"; nr_executions = 1; work = 0.4 s; idle = 0.4 s; }
    EXPECT serial_stretch AT start WITH contains(message, "is set-up") AND contains(message, "--delay");
    EXPECT serial_stretch AT later WITH contains(message, "runs once");
}

TEST "a loop directive outside any team is named as the cause" {
    region rows { kind = "serial"; line = 6; nr_executions = 10; work = 0.5 s; idle = 0.5 s; orphaned_time = 0.4 s; }
    region other { kind = "serial"; nr_executions = 1; work = 0.1 s; idle = 0.1 s; }
    EXPECT orphaned_loop AT rows WITH near(gain, 0.2 s) AND contains(message, "line 6");
    EXPECT NO orphaned_loop AT other;
}

TEST "sleeping is told from computing" {
    region reading { kind = "serial"; nr_executions = 1; work = 0.8 s; idle = 0.8 s; blocked = 0.6 s; }
    EXPECT blocked_in_serial_code AT reading WITH near(gain, 0.3 s);
    EXPECT serial_execution WITH confidence < 0.7;
}

TEST "sleeping is no work, and a pool that computes leaves no CPU idle" {
    region reading { kind = "serial"; nr_executions = 1; work = 0.2 s; idle = 0.8 s; sleeping = 0.6 s; blocked = 0.6 s; }
    region pool { kind = "thread"; role { cpu_time = 1 s; } }
    EXPECT serial_execution WITH near(gain, 0.2 s) AND contains(message, "mostly asleep");
    EXPECT blocked_in_serial_code AT reading WITH near(gain, 0.15 s);
}

TEST "one thread loses nothing to serial code" {
    nr_threads = 1;
    region all { kind = "serial"; work = 1 s; idle = 0; }
    EXPECT NO serial_execution;
}

TEST "a written profile may charge idle threads to the program" {
    region whole { kind = "program"; idle = 0.5 s; }
    EXPECT serial_execution WITH near(severity, 0.25);
}

TEST "single and master take the waiting that they cause" {
    region once { kind = "single"; max_team_size = 2; work = 0.4 s; held = 0.4 s; induced_wait = 0.4 s;
                  region_wait = 0.4 s; passed_on_wait = 0.4 s; }
    region log { kind = "master"; max_team_size = 2; work = 0.2 s; held = 0.2 s; induced_wait = 0.2 s; }
    EXPECT work_in_single AT once WITH near(gain, 0.2 s) AND confidence > 0.9;
    EXPECT work_in_master AT log WITH near(gain, 0.1 s);
    ASSERT imbalance(once, e) == 0;
}

TEST "a single whose end is unknown names both readings" {
    region once { kind = "single"; has_uncertain_end = TRUE; induced_wait = 0.4 s; }
    EXPECT work_in_single WITH confidence < 0.5 AND contains(message, "Either");
}

TEST "nobody waits for these" {
    region once { kind = "single"; work = 0.4 s; induced_wait = 0; }
    region log { kind = "master"; work = 0.4 s; induced_wait = 0; }
    EXPECT NO work_in_single;
    EXPECT NO work_in_master;
}

TEST "two sections for four threads" {
    nr_threads = 4;
    region few { kind = "sections"; nr_executions = 10; nr_iterations = 20; region_wait = 1 s; }
    region enough { kind = "sections"; nr_executions = 10; nr_iterations = 40; region_wait = 1 s; }
    EXPECT too_few_sections AT few WITH near(severity, 0.25);
    EXPECT NO too_few_sections AT enough;
    ASSERT imbalance(few, e) == 0 AND imbalance(enough, e) == 1 s;
}

TEST "a team of one in a run of four" {
    nr_threads = 4;
    region narrow { width = 1; min_team_size = 1; max_team_size = 1; work = 0.4 s; induced_idle = 1.2 s; }
    region full { width = 4; work = 2.4 s; induced_idle = 0; }
    EXPECT changing_team_size AT narrow WITH near(gain, 0.3 s);
    EXPECT NO changing_team_size AT full;
}
