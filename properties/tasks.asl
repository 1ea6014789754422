// Threads that find no task to run. Tasks that are too small are in grain.asl.

IMPORT "grain.asl";
IMPORT "imbalance.asl";
IMPORT "serial.asl";

LET
/// The tasks that ran up to r's barrier or, if it has none, up to that of the region around it.
int _tasks_nearby(Region r, Experiment e) =
    coalesce(summary(r, e).nr_tasks, 0)
    + coalesce(SUM(summary(p.path.parent.region, e).nr_tasks WHERE p IN summary(r, e).path_sums
                   AND NOT _runs_tasks(r, e)), 0);

/// A task's call path lies directly below that of its parallel region.
bool _shares_team(Region tasks, Region r, Experiment e) =
    coalesce(EXISTS t IN summary(tasks, e).path_sums SUCH THAT EXISTS p IN summary(r, e).path_sums SUCH THAT _lies_within(p.path, t.path.parent.region), TRUE);

setof SmRegionSummary _chained(Experiment e) = {s IN e.profile WITH defined(s.chain_time)};
setof SmRegionSummary _linked_tasks(Region r, Experiment e) = {s IN _chained(e) WITH _shares_team(s.region, r, e)};

/// One long task in each execution is no chain.
time _longest_task(Region tasks, Region r, Experiment e) =
    coalesce(MAX(i.work WHERE i IN summary(tasks, e).instance_sums) * (IF is_task_wait(r) THEN 1 ELSE executions(r, e)), 0);
IN

/// A thread waits at a taskwait, at the end of a taskgroup or for an undeferred task's dependences, and has no task to
/// run meanwhile.
PROPERTY wait_at_taskwait(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time lost = IF r.kind == "task" THEN sums(r, e).region_wait ELSE _task_wait(r, e);
    IN
    CONDITION: (is_task_wait(r) OR r.kind == "task") AND lost > 0 AND NOT _is_brief_task_wait(r, e);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "Threads spend {lost:time} here with no task to run"
             + (IF r.kind == "task" THEN ", waiting for the dependences of a task that is not deferred."
                ELSE ", {lost / executions(r, e):time} each time.")
             + _cause(r, e);
    WORST: _longest_wait(r, e);
    ADVICE: IF r.kind == "task" THEN "Drop the task's if clause, or create fewer tasks ahead: libgomp defers only 64 per thread."
            ELSE "Split the longest task, or replace the wait by depend clauses, so that later tasks can start meanwhile.";
    CAUTION: IF r.kind == "task" THEN "A task that is deferred may run after the code that follows it, and after its variables are gone."
             ELSE "The depend clauses must name all that the wait protects, and order only tasks that have one parent.";
    CALLERS: stacks_of_loss(lost, r, e);
}

/// There are so few tasks between two barriers that threads run out of them.
PROPERTY too_few_tasks(SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    LET
    float each = summary(r, e).nr_tasks / executions(r, e);
    IN
    CONDITION: _runs_tasks(r, e) AND r.kind != "taskloop" AND each < 4 * team_size(r, e);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(imbalance(r, e), r, e, rank_basis);
    MESSAGE: "{team_size(r, e):count} threads have only {each} tasks to share.";
    ADVICE: "Cut the work into at least {8 * team_size(r, e):count} tasks.";
    CAUTION: _parallel_caution;
}

/// Tasks depend on each other in a chain that takes nearly as long as all of them together do, so more threads cannot help.
PROPERTY task_chain(SmRegion tasks, SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance, wait_at_taskwait {
    LET
    setof SmRegionSummary linked = _linked_tasks(r, e);
    time chain = SUM(s.chain_time WHERE s IN linked);
    time work = SUM(s.sums.work WHERE s IN e.profile AND is_task(s.region) AND _shares_team(s.region, r, e));
    time lost = MIN(IF is_task_wait(r) THEN _task_wait(r, e) ELSE imbalance(r, e), chain * team_size(r, e) - work);
    IN
    CONDITION: _runs_tasks(r, e) AND defined(summary(tasks, e).chain_time) AND tasks == ARGMAX(s.chain_time WHERE s IN linked).region
               AND lost > 0.5 * sums(r, e).region_wait
               AND summary(tasks, e).chain_time > 1.5 * _longest_task(tasks, r, e);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "The longest chain of tasks that must run one after another takes {chain:time}, of {work:time} in all tasks. So on average at most "
             "{MAX(1, work / chain)} of them can run at once.";
    ADVICE: "Shorten the chain: split its tasks into parts that can run together, or make their depend clauses name only what they use.";
    CAUTION: "Tasks that no dependence orders run at the same time, which is a data race if one writes what the other uses.";
}

/// One thread runs nearly all tasks of a construct while the others wait.
PROPERTY tasks_on_one_thread(SmRegion tasks, SmRegion r, Experiment e, Region rank_basis) REFINES load_imbalance {
    LET
    time work = sums(tasks, e).work;
    IN
    CONDITION: is_task(tasks) AND _runs_tasks(r, e) AND executions(tasks, e) >= 4 * team_size(r, e)
               AND work <= duration(r, e) AND work * (team_size(r, e) - 1) > imbalance(r, e) / 2
               AND MAX(t.work WHERE t IN summary(tasks, e).thread_sums) > 0.9 * work;
    CONFIDENCE: 0.9 * measurement_confidence(r, e);
    SEVERITY: loss_share(MIN(imbalance(r, e), work * (team_size(r, e) - 1)), r, e, rank_basis);
    MESSAGE: "One thread does nearly all the work of these {executions(tasks, e):count} tasks.";
    ADVICE: IF tasks.kind == "taskloop" AND executions(tasks, e) / executions(r, e) > 64 * team_size(r, e)
            THEN "Use num_tasks({32 * team_size(r, e):count}): libgomp runs a taskloop of more than 64 tasks per thread serially."
            ELSE "Check whether an if or final clause makes the tasks run at once, or their dependences form one chain, "
                 "or one task is far longer than the rest.";
    TRIALS: IF tasks.kind == "taskloop" THEN _grain_trials(e) ELSE {};
}

/// One thread creates the tasks, and does so much between them that the others run dry.
PROPERTY single_producer(SmRegion r, Experiment e, Region rank_basis) REFINES work_in_single, work_in_master {
    CONDITION: _tasks_nearby(r, e) > 0;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(_solo_wait(r, e), r, e, rank_basis);
    MESSAGE: "This thread creates the tasks, and works {sums(r, e).held / _tasks_nearby(r, e):time} for each.";
    ADVICE: "Move the preparation into the tasks, or let several threads create them.";
    CAUTION: "The preparation then runs in parallel and in any order, so it must not depend on that for earlier tasks.";
}

TEST "a parent waits for its one long child" {
    region wait { kind = "taskwait"; nr_executions = 10; region_wait = 0.6 s; }
    EXPECT wait_at_taskwait AT wait WITH near(gain, 0.3 s);
    EXPECT NO load_imbalance;
}

TEST "a taskwait that is busy with tasks loses nothing" {
    region wait { kind = "taskwait"; nr_executions = 10; nr_tasks = 500; region_wait = 0; }
    EXPECT NO wait_at_taskwait;
}

TEST "a million brief taskwaits belong to the tiny tasks" {
    region wait { kind = "taskwait"; nr_executions = 1000000; region_wait = 0.6 s; }
    region job { kind = "task"; nr_executions = 2000000; work = 0.1 s; region_ctrl = 1 s; }
    EXPECT NO wait_at_taskwait;
    EXPECT fine_grained_tasks AT job WITH near(gain, 0.8 s);
}

TEST "three tasks for two threads" {
    region few { kind = "single"; nr_executions = 1; nr_tasks = 3; region_wait = 0.5 s; induced_wait = 0; }
    region many { kind = "single"; nr_executions = 1; nr_tasks = 300; region_wait = 0.5 s; induced_wait = 0; }
    EXPECT too_few_tasks AT few;
    EXPECT NO too_few_tasks AT many;
}

TEST "a taskloop that one thread runs" {
    region block { kind = "single"; nr_executions = 1; nr_tasks = 400; duration = 2 s; region_wait = 0.9 s; induced_wait = 0; }
    region crowded { kind = "taskloop"; nr_executions = 400; thread_sums { work = 0.9 s, 0; } }
    region shared { kind = "task"; nr_executions = 400; thread_sums { work = 0.5 s, 0.5 s; } }
    EXPECT tasks_on_one_thread AT crowded WITH near(severity, 0.45) AND contains(advice, "num_tasks(64)");
    EXPECT NO tasks_on_one_thread AT shared;
}

TEST "a slow producer" {
    region producer { kind = "single"; nr_tasks = 100; max_team_size = 2; held = 1 s; induced_wait = 0.8 s; }
    region plain { kind = "single"; nr_tasks = 0; max_team_size = 2; held = 0.1 s; induced_wait = 0.1 s; }
    EXPECT single_producer AT producer WITH contains(message, "10 ms for each");
    EXPECT NO single_producer AT plain;
}

TEST "a chain explains the waiting only if it is longer than the work spread evenly" {
    wall_time = 1 s; nr_threads = 4;
    region team { kind = "parallel"; nr_executions = 1; nr_tasks = 100; duration = 4 s; region_wait = 2 s; }
    region links { kind = "task"; nr_executions = 100; work = 2 s; duration = 2 s; chain_time = 1 s; }
    EXPECT task_chain WITH near(gain, 0.5 s);
}

TEST "a short chain" {
    wall_time = 1 s; nr_threads = 4;
    region team { kind = "parallel"; nr_executions = 1; nr_tasks = 100; duration = 4 s; region_wait = 2 s; }
    region links { kind = "task"; nr_executions = 100; work = 2 s; duration = 2 s; chain_time = 0.5 s; }
    EXPECT NO task_chain;
}
