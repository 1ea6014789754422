// Work in pieces too small for the runtime: regions, chunks and tasks.

IMPORT "advice.asl";

LET
/// Advice aims for pieces of work this many times as long as the runtime's cost for one.
float grain_factor = 50;

time _overhead_each(Region r, Experiment e) = team_overhead(r, e) / team_size(r, e) / executions(r, e);

/// The first executions create the threads, which is not a matter of grain.
bool _is_start_up(Region r, Experiment e) =
    coalesce(executions(r, e) < 10
             OR MAX(i.region_ctrl + i.induced_wait
                    WHERE i IN summary(r, e).instance_sums) > team_overhead(r, e) / 2, FALSE);

/// How many times its present work a region needs before its team wins back the fork and the join.
float _break_even(Region r, Experiment e) =
    _overhead_each(r, e) * team_size(r, e) / (team_size(r, e) - 1) / (MAX(1 ns, sums(r, e).work + _io(r, e)) / executions(r, e));

string _serial_advice(SmRegion r, Experiment e) =
    IF NOT coalesce(is_loop(r) AND _break_even(r, e) > 1, FALSE) THEN ""
    ELSE " At this size one thread is faster: "
         + (IF has_clause(r, "if") THEN "raise the limit in its if() clause to " ELSE "add if(n > N) for a loop of n iterations, with N ")
         + (IF defined(iterations(r, e)) THEN "about {_round_up(_break_even(r, e) * iterations(r, e))}."
            ELSE "about {_round_up(_break_even(r, e))} times the iterations that it has now.");

/// Where the number of iterations is not known, the limit must be found by trying.
setof string _serial_trials(SmRegion r, Experiment e) =
    IF NOT coalesce(r.kind == "parallel for" AND _break_even(r, e) > 0.2, FALSE) THEN {}
    ELSE {"if($iterations > {limit:exact}) //"
          WHERE limit IN IF defined(iterations(r, e)) THEN {_round_up(MAX(1, _break_even(r, e)) * iterations(r, e))} ELSE {100, 1000, 10000}};

time _brief_task_waits(Experiment e) =
    SUM(_task_wait(s.region, e) WHERE s IN e.profile AND _is_brief_task_wait(s.region, e));

/// Creating tasks and handing them over, with their part of the brief taskwaits.
time _task_cost(Region r, Experiment e) = sums(r, e).region_ctrl * (1 + _brief_task_waits(e) / _all_task_ctrl(e));
IN

/// A parallel region, or a loop or barrier within one, runs so often and so briefly that forking, joining and
/// synchronising take a notable part of the run.
PROPERTY fine_grained_region(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time lost = team_overhead(r, e) + (IF _is_too_fine(r, e) THEN own_wait(r, e) ELSE 0);
    time each = _overhead_each(r, e);
    time length = duration(r, e) / team_size(r, e) / executions(r, e);
    bool forks = starts_with(r.kind, "parallel");
    bool is_alone = forks AND team_size(r, e) < 1.05 AND coalesce(_is_nested(r, e), FALSE) AND e.nr_threads > e.nr_processes;
    bool has_nowait = has_clause(r, "nowait");
    IN
    CONDITION: team_overhead(r, e) > 0 AND NOT _is_start_up(r, e) AND executions(r, e) > 0;
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(lost, r, e, rank_basis);
    MESSAGE: "It runs {_times(executions(r, e))}, for {length:time} each, of which "
             + (IF forks THEN "fork and join take" ELSE IF has_nowait THEN "the next barrier takes" ELSE "the barrier takes") + " {each:time}.";
    ADVICE: (IF is_alone THEN "It runs within another region, on a team of one, so remove this directive. An if() clause would "
             "keep most of the cost."
             ELSE IF forks THEN "Open the parallel region once, around the enclosing loop, or parallelise that loop "
             "instead." + _serial_advice(r, e)
             ELSE IF has_nowait THEN "Do more work between barriers, or merge this construct with its neighbour."
             ELSE IF r.kind == "barrier" THEN "Do more work between barriers, or remove this one if the next step "
             "does not need the other threads' results."
             ELSE "Add nowait if the next step does not need the other threads' results, or merge this construct "
                  "with its neighbour.")
            + (IF each > 10 us AND NOT _is_predicted(e) AND NOT _is_plain(e) AND NOT _is_contended(e) AND NOT _is_set("OMP_WAIT_POLICY=active", e)
               THEN " A cost this high means that threads sleep in between: try OMP_WAIT_POLICY=active." ELSE "");
    CAUTION: IF is_alone THEN "Remove the loop, single and barrier directives within it too, or they bind to the outer team. "
             "Its private variables must be private in the outer region."
             ELSE IF forks THEN "In a wider region, every thread runs the code between the loops unless it is in a single. "
             "The enclosing loop may be parallel only if its iterations are independent."
             ELSE IF has_nowait THEN _reordering_caution ELSE _nowait_caution;
    CALLERS: stacks_of_loss(lost, r, e);
    TRIALS: IF is_alone THEN {} ELSE union(_serial_trials(r, e), {IF each > 10 us THEN _wait_policy("active", e) ELSE "", _binding(e), _fewer_threads(e)});
}

/// Creating or waking the team's threads takes a notable part of the run, although the region runs only a few times.
PROPERTY team_startup(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: NOT _is_plain(e) AND team_overhead(r, e) / width(r, e) > 2 ms AND _is_start_up(r, e);
    CONFIDENCE: 0.8 * measurement_confidence(r, e);
    SEVERITY: loss_share(team_overhead(r, e), r, e, rank_basis);
    MESSAGE: "Starting and joining a team of {team_size(r, e):count} threads takes {team_overhead(r, e) / team_size(r, e):time} here.";
    ADVICE: "Use fewer threads for a run this short, and keep the team's size the same, so that threads are created once.";
    TRIALS: {_fewer_threads(e)};
}

/// A dynamic or guided loop hands out chunks so small that fetching them takes a notable part of the run. The cost is
/// the number of chunks times the mean of a sample.
PROPERTY scheduling_overhead(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time cost = sums(r, e).chunk_ctrl / summary(r, e).nr_chunks;
    time work = (sums(r, e).work + _io(r, e)) / summary(r, e).nr_chunks;
    float per_chunk = summary(r, e).nr_iterations / summary(r, e).nr_chunks;
    time iteration = MAX(1 ns, (sums(r, e).work + _io(r, e)) / summary(r, e).nr_iterations);
    /// Large enough to hide the cost, but leaving each thread several chunks.
    int chunk = MIN(_round_up(MAX(2 * per_chunk, grain_factor * cost / iteration)),
                    _round_down(iterations(r, e) / team_size(r, e) / 8));
    int tried = coalesce(chunk, 64);
    IN
    CONDITION: is_loop(r) AND sums(r, e).chunk_ctrl > 0;
    CONFIDENCE: 0.85 * measurement_confidence(r, e);
    SEVERITY: loss_share(sums(r, e).chunk_ctrl, r, e, rank_basis);
    MESSAGE: "The runtime hands out {summary(r, e).nr_chunks:count} chunks at {cost:time} each, and a chunk holds "
             + (IF work < cost / 10 THEN "next to no work." ELSE "only {work:time} of work.");
    ADVICE: IF coalesce(chunk > per_chunk, FALSE)
            THEN "Use schedule(dynamic, {chunk}), or schedule(static) if the iterations are even."
            ELSE "Use schedule(static): the loop is too short for larger chunks.";
    CAUTION: IF has_clause(r, "ordered") THEN "With larger chunks, threads wait longer for their turn at the ordered block." ELSE "";
    CALLERS: stacks_of_loss(sums(r, e).chunk_ctrl, r, e);
    TRIALS: {_runtime_schedule("dynamic,{tried:exact}", r, e), _runtime_schedule("static", r, e),
             "schedule(dynamic, {tried:exact})", "schedule(guided)", "schedule(static)"};
}

/// Tasks are so small that creating them and handing them to threads takes a notable part of the run. The loss
/// includes the waiting for a thread that is busy creating them.
PROPERTY fine_grained_tasks(SmRegion r, Experiment e, Region rank_basis) {
    LET
    time cost = _task_cost(r, e) / executions(r, e);
    time work = MAX(1 ns, (sums(r, e).work + _io(r, e)) / executions(r, e));
    int batch = _round_up(MAX(2, grain_factor * cost / work));
    IN
    CONDITION: _has_many_tasks(r, e);
    CONFIDENCE: (IF coalesce(summary(r, e).is_sampled, FALSE) THEN 0.7 ELSE 0.9) * measurement_confidence(r, e);
    SEVERITY: loss_share(_task_cost(r, e) + induced_wait(r, e), r, e, rank_basis);
    MESSAGE: "{executions(r, e):count} tasks do {work:time} of work each, and cost {cost:time} each to create and hand over.";
    ADVICE: "Give each task about {batch:count} times the work ({batch * work:time}): "
            + (IF r.kind == "taskloop" THEN "multiply the grainsize by that."
               ELSE "batch the items, use taskloop with grainsize({batch}), or in a recursion call the code directly "
                    "once a part is that small.");
    CAUTION: IF has_clause(r, "depend") THEN "A batch needs the dependences of all its items, and taskloop takes none."
             ELSE IF r.kind == "taskloop" THEN ""
             ELSE "A task has its own copy of each firstprivate variable, and a direct call or a batch has not.";
    CALLERS: stacks_of_loss(sums(r, e).region_ctrl, r, e);
    TRIALS: IF r.kind == "taskloop" THEN _grain_trials(e) ELSE {_fewer_threads(e)};
}

TEST "a region with more overhead than work also takes its jitter" {
    region loop { kind = "parallel for"; nr_executions = 1000000; duration = 2 s; work = 0.1 s; region_ctrl = 1.5 s;
                  induced_wait = 0.2 s; region_wait = 0.4 s; passed_on_wait = 0.2 s; }
    EXPECT fine_grained_region AT loop WITH near(severity, 0.95) AND contains(message, "1,000,000 times");
    EXPECT NO team_startup;
    ASSERT imbalance(loop, e) == 0;
}

TEST "one slow fork is start-up, not grain" {
    region once { kind = "parallel"; nr_executions = 1; team_size = 300; width = 300; region_ctrl = 9 s; }
    EXPECT team_startup AT once WITH near(gain, 30 ms);
    EXPECT NO fine_grained_region;
}

TEST "chunks of one iteration" {
    region loop { kind = "parallel for"; nr_executions = 1; nr_iterations = 10000000; nr_chunks = 10000000;
                  work = 0.1 s; region_ctrl = 1 s; chunk_ctrl = 1 s; }
    EXPECT scheduling_overhead AT loop WITH near(severity, 0.5) AND contains(advice, "schedule(dynamic, 500)");
    EXPECT NO team_startup;
}

TEST "a static loop has no scheduling cost" {
    region loop { kind = "parallel for"; nr_executions = 1; region_ctrl = 0; chunk_ctrl = 0; }
    EXPECT NO scheduling_overhead;
}

TEST "tiny tasks take the waiting for their producer too" {
    region job { kind = "task"; nr_executions = 1000000; work = 0.1 s; region_ctrl = 1 s; induced_wait = 0.6 s; }
    EXPECT fine_grained_tasks AT job WITH near(severity, 0.8) AND contains(advice, "grainsize(500)");
    EXPECT NO fine_grained_region;
}

TEST "a few tasks are not fine grain, whatever the first one cost" {
    region job { kind = "task"; nr_executions = 8; work = 1.9 s; region_ctrl = 1 ms; }
    EXPECT NO fine_grained_tasks;
}

TEST "an if() limit is in iterations, and is given only where one thread is faster" {
    region tiny { kind = "parallel for"; nr_executions = 100000; nr_iterations = 6400000; work = 0.1 s; region_ctrl = 0.4 s; }
    region unseen { kind = "parallel for"; nr_executions = 100000; work = 0.1 s; region_ctrl = 0.4 s; clauses = "if"; }
    region small { kind = "parallel for"; nr_executions = 100000; work = 0.7 s; region_ctrl = 0.1 s; }
    path root { region = whole; }
    path outer { region = small; parent = root; }
    path nested { region = inner; parent = outer; }
    region whole { kind = "program"; }
    region inner { kind = "parallel for"; nr_executions = 100000; team_size = 1; work = 0.1 s; region_ctrl = 0.1 s; path_sums { path = nested; } }
    EXPECT fine_grained_region AT tiny WITH contains(advice, "with N about 500.") AND defined(caution);
    EXPECT fine_grained_region AT unseen WITH contains(advice, "raise the limit in its if() clause to about 5 times");
    EXPECT fine_grained_region AT small WITH NOT contains(advice, "if(");
    EXPECT fine_grained_region AT inner WITH contains(advice, "remove this directive");
}

TEST "advice that is followed already is left out" {
    settings = "OMP_WAIT_POLICY=active";
    region loop { kind = "for"; clauses = "nowait"; nr_executions = 10000; work = 0.1 s; region_ctrl = 0.8 s; }
    EXPECT fine_grained_region WITH NOT contains(advice, "nowait") AND NOT contains(advice, "OMP_WAIT_POLICY");
}
