// The library's templates, and one of the user's own that takes a property.

IMPORT "library.asl";

PROPERTY waits(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: own_wait(r, e) > 0;
    CONFIDENCE: 1;
    SEVERITY: loss_share(own_wait(r, e), r, e, rank_basis);
    ADVICE: "Balance it.";
}

PROPERTY TEMPLATE never<PROPERTY p(SmRegion, Experiment, Region)>(SmRegion r, setof Experiment all) {
    CONDITION: defined(own_wait(r, ARGMAX(1 WHERE x IN all))) AND NOT EXISTS x IN all SUCH THAT CONDITION(p(r, x, x.program));
    CONFIDENCE: 1;
    SEVERITY: 0.1;
}

PROPERTY in_every_experiment<waits> always_waits;
PROPERTY grows_with_threads<waits> waits_more;
PROPERTY never<waits> never_waits;

TEST "one region always waits, one only on four threads, and one never" {
    experiment { nr_threads = 2; region steady { region_wait = 0.4 s; } region late { region_wait = 0; } region even { region_wait = 0; } }
    experiment { nr_threads = 4; region steady { region_wait = 0.4 s; } region late { region_wait = 1 s; } region even { region_wait = 0; } }
    EXPECT always_waits AT steady WITH near(severity, 0.1) AND advice == "Balance it.";
    EXPECT NO always_waits AT late;
    EXPECT waits_more AT late WITH near(severity, 0.25);
    EXPECT NO waits_more AT steady;
    EXPECT never_waits AT even;
    EXPECT NO never_waits AT late;
}

TEST "growth needs two thread counts" {
    region loop { region_wait = 0.4 s; }
    EXPECT SKIPPED waits_more;
}

PROPERTY misspelt(Experiment e, setof Experiment all) { CONDITION: COUNT(sweep_over("N", e, all)) > 0; CONFIDENCE: 1; SEVERITY: 0.1; }

TEST "a parameter that no run has is no healthy result" {
    run_parameters { name = "n"; text = "1"; value = 1; }
    EXPECT SKIPPED misspelt;
}
