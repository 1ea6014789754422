// Memory that is far from the threads that use it. These losses are part of a region's work: what sharing.asl leaves.

IMPORT "advice.asl";
IMPORT "sharing.asl";

LET
/// How many cache lines a core fetches at once. The extra time of a remote transfer is spread over so many.
float overlapping_transfers = 10;

/// What one core can keep in its own cache. A thread that uses less fetches it in the first execution only.
bytes core_cache_size = 1048576;

bool _is_modelled(Experiment e) = coalesce(e.system.has_modelled_nodes, FALSE);

/// The bytes that the team fetches in one execution.
float _footprint(Region r, Experiment e) = 64 * SUM(v.nr_transfers WHERE v IN _accessed(r, e)) / executions(r, e);

/// Exact counts allow for the core's cache already, and a written profile's are taken as they are.
time _remote_time(VariableRemoteAccesses v, Region r, Experiment e) =
    e.system.remote_access_time * _slowdown(r, e)
    * (IF NOT defined(v.nr_remote_transfers) THEN v.nr_remote_accesses
       ELSE v.nr_remote_transfers / overlapping_transfers
            / (IF defined(v.nr_samples) AND _footprint(r, e) <= core_cache_size * team_size(r, e) THEN executions(r, e) ELSE 1));

time _all_remote_time(Region r, Experiment e) = SUM(_remote_time(v, r, e) WHERE v IN _accessed(r, e));

share _remote_share(Region r, Experiment e) =
    SUM(v.nr_remote_transfers WHERE v IN _accessed(r, e)) / SUM(v.nr_transfers WHERE v IN _accessed(r, e));

/// No more than the remote transfers' share of the work can be lost to them.
time _remote_loss(Region r, Experiment e) =
    MIN(_all_remote_time(r, e), (_own_work(r, e) - _sharing_loss(r, e)) * coalesce(_remote_share(r, e), 1));

time _remote_loss_of(Region r, Experiment e, string var) =
    _remote_loss(r, e) * coalesce(_remote_time(_accesses_to(r, e, var), r, e) / _all_remote_time(r, e), 0);

bool _may_stay_in_cache(Region r, Experiment e) =
    coalesce(executions(r, e) > 1 AND _footprint(r, e) <= e.system.cache_size * e.system.nr_numa_nodes, FALSE);

float _remote_confidence(Region r, Experiment e, string var) =
    _memory_confidence(r, e) * 0.8 * (1 - 0.5 * coalesce(1 / sqrt(_accesses_to(r, e, var).nr_samples), 0))
    * (IF _is_modelled(e) THEN 0.75 ELSE 1) * (IF _may_stay_in_cache(r, e) THEN 0.5 ELSE 1);

bool _is_used_in_common(VariableRemoteAccesses v, Region r, Experiment e) =
    coalesce(v.nr_used_in_common > 0.25 * v.nr_remote_transfers, FALSE)
    OR coalesce(member(summary(r, e).schedule, {"dynamic", "guided"}), FALSE) OR is_task(r);

string _at(CodePlace place) =
    IF NOT defined(place) THEN ""
    ELSE " at {place.name}" + (IF coalesce(place.function != place.name, FALSE) THEN " in {place.function}" ELSE "");

string _interleaving_advice(string var) =
    "No placement of {var} suits this, since its pages go to changing threads. Use a static schedule here and where it "
    "is first written, give each node a copy, or spread the pages with numactl --interleave=all.";
IN

/// A region's threads access a variable that lies on another NUMA node. The loss is the cache lines that they fetch from
/// there, times the extra cost of one, and at most those lines' share of the region's work.
PROPERTY remote_access_to_variable(SmRegion r, Experiment e, string var, Region rank_basis) {
    LET
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    string amount = IF defined(v.nr_remote_transfers)
        THEN (IF defined(v.nr_samples) THEN "An estimated " ELSE "")
             + "{v.nr_remote_transfers / v.nr_transfers:percent} of the {64 * v.nr_transfers:bytes} "
             "that threads fetch of {var}"
        ELSE "{v.nr_remote_accesses:count} accesses to {var}";
    IN
    CONDITION: coalesce(v.nr_remote_transfers, v.nr_remote_accesses) > 0;
    CONFIDENCE: _remote_confidence(r, e, var);
    SEVERITY: loss_share(_remote_loss_of(r, e, var), r, e, rank_basis);
    MESSAGE: (IF _is_modelled(e)
              THEN "{amount} would come from another node. This is a prediction, for a model of {e.system.nr_numa_nodes} NUMA nodes."
              ELSE "{amount} come from another NUMA node, at {e.system.remote_access_time} more for an access.")
             + _in_normal_build(_remote_loss_of(r, e, var), r, e)
             + (IF _may_stay_in_cache(r, e) THEN " The data may fit the last cache, and then costs far less." ELSE "");
    ADVICE: IF _is_used_in_common(v, r, e) THEN _interleaving_advice(var)
            ELSE "Initialise {var} in a parallel loop with the same static schedule, so that each page lies where it is "
                 "used" + _spreading_advice(e);
    CAUTION: IF _is_used_in_common(v, r, e) THEN "" ELSE _parallel_caution;
    CALLERS: _if_enough_stacks(summary(r, e).work_stacks);
}

/// One thread touched the variable's pages first, which put them all on that thread's node.
PROPERTY serial_first_touch(SmRegion r, Experiment e, string var, Region rank_basis) REFINES remote_access_to_variable {
    LET
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    share part = v.nr_serially_placed / v.nr_remote_transfers;
    Variable whole = _variable(e, var);
    CodePlace toucher = IF coalesce(whole.serially_touched == 0, FALSE) THEN whole.team_toucher ELSE whole.serial_toucher;
    IN
    CONDITION: coalesce(part >= 0.2, FALSE);
    CONFIDENCE: _remote_confidence(r, e, var);
    SEVERITY: loss_share(part * _remote_loss_of(r, e, var), r, e, rank_basis);
    MESSAGE: "One thread first touches {var}{_at(toucher)}, which puts the pages on its node.";
    ADVICE: IF _is_used_in_common(v, r, e) THEN _interleaving_advice(var)
            ELSE "Before that, write {var} in a parallel loop with the same static schedule as here" + _spreading_advice(e);
    CAUTION: IF _is_used_in_common(v, r, e) THEN "" ELSE "The new loop must not overwrite values that are needed, such as the zeros from calloc.";
}

/// A team placed the variable's pages, but this region shares them out among the threads in another way.
PROPERTY changing_distribution(SmRegion r, Experiment e, string var, Region rank_basis) REFINES remote_access_to_variable {
    LET
    VariableRemoteAccesses v = _accesses_to(r, e, var);
    share part = v.nr_placed_by_team / v.nr_remote_transfers;
    IN
    CONDITION: coalesce(part >= 0.2, FALSE);
    CONFIDENCE: _remote_confidence(r, e, var);
    SEVERITY: loss_share(part * _remote_loss_of(r, e, var), r, e, rank_basis);
    MESSAGE: "A team first touches {var}{_at(_variable(e, var).team_toucher)}, but here the pages go to other threads.";
    ADVICE: IF _is_used_in_common(v, r, e) THEN _interleaving_advice(var)
            ELSE "Give both loops the same order, bounds and static schedule" + _spreading_advice(e);
    CAUTION: IF _is_used_in_common(v, r, e) THEN "" ELSE _joined(_reordering_caution, schedule_caution(r, e));
}

/// The remote accesses of a region, over all its variables. Each variable is ranked on its own, so this is not.
NOTE PROPERTY remote_accesses_in_region(SmRegion r, Experiment e) {
    LET
    int count = COUNT({v IN _accessed(r, e) WITH _remote_time(v, r, e) > 0.01 * _all_remote_time(r, e)});
    time lost = _remote_loss(r, e) / width(r, e);
    IN
    CONDITION: count > 1 AND lost > 0.02 * e.wall_time AND defined(_remote_share(r, e));
    MESSAGE: "Of what the {r.name} fetches from memory, {_remote_share(r, e)} "
             + (IF _is_modelled(e) THEN "would be remote on the model and cost" ELSE "is remote and costs")
             + " {lost}, in {count} variables.";
}

/// Where accesses could not be sampled: serial code placed most of a large variable, on a machine with several nodes.
NOTE PROPERTY serially_placed_variable(Experiment e, Variable v) {
    CONDITION: e.memory_method == "first touch" AND e.system.nr_numa_nodes > 1 AND e.nr_threads > e.nr_processes
               AND v.size > 8 * core_cache_size AND v.serially_touched > 0.5 * v.size;
    MESSAGE: "One thread first touches {v.name} ({v.size}){_at(v.serial_toucher)}, which puts it on that thread's node.";
    ADVICE: "If threads of several nodes use it, write it in a parallel loop first.";
}

/// Memory was watched on a machine with one NUMA node, where no access is remote.
NOTE PROPERTY single_numa_node(Experiment e) {
    CONDITION: e.system.nr_numa_nodes == 1 AND NOT _is_modelled(e) AND (defined(e.memory_method) OR NOT defined(e.system.team_slowdown));
    MESSAGE: "This machine has one NUMA node, so no access is remote.";
    ADVICE: "--numa-nodes 2 predicts them for a server with two.";
}

TEST "a written profile's accesses each cost the extra time" {
    system { remote_access_time = 100 ns; }
    region sweep {
        work = 2 s;
        accessed_variables { var_name = "grid"; nr_remote_accesses = 4000000; }
        accessed_variables { var_name = "halo"; nr_remote_accesses = 0; }
    }
    region other { work = 0; accessed_variables { var_name = "halo"; nr_remote_accesses = 0; } }
    EXPECT remote_access_to_variable AT sweep WITH near(severity, 0.2) AND contains(message, "grid");
    EXPECT NO remote_access_to_variable AT other;
    EXPECT NO serial_first_touch;
    EXPECT NO remote_accesses_in_region;
    EXPECT NO single_numa_node;
}

TEST "the loss is at most the remote transfers' share of the work" {
    system { remote_access_time = 100 ns; nr_numa_nodes = 2; }
    region sweep {
        nr_executions = 1; work = 0.5 s;
        accessed_variables { var_name = "a"; nr_transfers = 2000000000; nr_remote_transfers = 1000000000; }
        accessed_variables { var_name = "b"; nr_transfers = 2000000000; nr_remote_transfers = 1000000000; }
    }
    EXPECT remote_access_to_variable WITH near(severity, 0.0625);
    EXPECT remote_accesses_in_region WITH contains(message, "50% is remote and costs 125 ms, in 2 variables");
}

TEST "who placed the pages decides the advice" {
    system { remote_access_time = 100 ns; nr_numa_nodes = 2; has_modelled_nodes = TRUE; cache_size = 8000000; }
    variables { name = "grid"; serial_toucher { name = "setup.c:12"; function = "fill"; } }
    region sweep {
        nr_executions = 10; work = 1 s;
        accessed_variables { var_name = "grid"; nr_samples = 100; nr_transfers = 20000000; nr_remote_transfers = 10000000;
                             nr_serially_placed = 10000000; nr_placed_by_team = 0; nr_used_in_common = 0; }
    }
    region gather {
        nr_executions = 10; work = 1 s;
        accessed_variables { var_name = "table"; nr_samples = 100; nr_transfers = 20000000; nr_remote_transfers = 10000000;
                             nr_serially_placed = 0; nr_placed_by_team = 10000000; nr_used_in_common = 9000000; }
    }
    EXPECT remote_access_to_variable AT sweep WITH near(gain, 50 ms) AND contains(message, "model") AND confidence < 0.6;
    EXPECT serial_first_touch AT sweep WITH contains(message, "at setup.c:12 in fill");
    EXPECT NO changing_distribution AT sweep;
    EXPECT changing_distribution AT gather WITH contains(advice, "interleave");
    EXPECT NO serially_placed_variable;
}

TEST "what fits the cores' caches is fetched once" {
    system { remote_access_time = 100 ns; nr_numa_nodes = 2; cache_size = 8000000; }
    region small {
        nr_executions = 1000; work = 1 s;
        accessed_variables { var_name = "row"; nr_samples = 100; nr_transfers = 20000000; nr_remote_transfers = 10000000; }
    }
    EXPECT remote_access_to_variable WITH near(gain, 50 us) AND confidence < 0.4 AND contains(message, "cache");
}

TEST "with first touches alone there is a note" {
    memory_method = "first touch";
    system { nr_numa_nodes = 2; }
    variables { name = "grid"; size = 80000000; serially_touched = 79000000; }
    region sweep { work = 2 s; }
    EXPECT serially_placed_variable;
    EXPECT SKIPPED remote_access_to_variable;
}

TEST "one node" {
    system { nr_numa_nodes = 1; }
    EXPECT single_numa_node;
}
