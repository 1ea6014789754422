// Memory that is far from the threads that use it.

IMPORT "accounting.asl";

/// A region's threads access a variable that lies on another NUMA node. The loss is the number of such accesses times
/// the extra cost of one, and at most the region's work.
PROPERTY remote_access_to_variable(SmRegion r, Experiment e, string var, Region rank_basis) {
    LET
    setof VariableRemoteAccesses variables = _sums(r, e).accessed_variables;
    int accesses = SUM(v.nr_remote_accesses WHERE v IN variables AND v.var_name == var);
    time of_all = SUM(v.nr_remote_accesses WHERE v IN variables) * e.system.remote_access_time;
    /// Accesses overlap, so the product may exceed the time that there was.
    float overlap = coalesce(MIN(1, coalesce(_sums(r, e).work, duration(r, e)) / of_all), 1);
    IN
    CONDITION: accesses > 0;
    CONFIDENCE: 0.7 * measurement_confidence(r, e);
    SEVERITY: loss_share(accesses * e.system.remote_access_time * overlap, r, e, rank_basis);
    MESSAGE: "{accesses:count} accesses to {var} go to another NUMA node, at {e.system.remote_access_time} more each.";
    ADVICE: "Initialise {var} in a parallel loop with the same static schedule, so that each page lies where it is used, "
            "and set OMP_PROC_BIND=true.";
}

TEST "one variable is remote and one is not" {
    system { remote_access_time = 100 ns; }
    region sweep {
        work = 2 s;
        accessed_variables { var_name = "grid"; nr_remote_accesses = 4000000; }
        accessed_variables { var_name = "halo"; nr_remote_accesses = 0; }
    }
    region other { work = 0; accessed_variables { var_name = "halo"; nr_remote_accesses = 0; } }
    EXPECT remote_access_to_variable AT sweep WITH near(severity, 0.2) AND contains(message, "grid");
    EXPECT NO remote_access_to_variable AT other;
}

TEST "the loss is at most the region's work" {
    system { remote_access_time = 100 ns; }
    region sweep { work = 0.5 s; accessed_variables { var_name = "grid"; nr_remote_accesses = 1000000000; } }
    EXPECT remote_access_to_variable WITH near(severity, 0.25);
}

TEST "without such data the property is skipped" {
    region sweep { work = 2 s; }
    EXPECT SKIPPED remote_access_to_variable;
}
