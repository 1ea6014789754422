// How properties are bound, refined and merged.

ENUM Side { left, right }
CLASS Phase { string name; time length; }
EXTEND CLASS Experiment { setof Phase phases; }

LET
time waiting(SmRegion r, Experiment e) = summary(r, e).sums.region_wait;
bool is_called(Region r, string name) = r.function == name;
IN

PROPERTY TEMPLATE share<float cost(SmRegion, Experiment), time least>(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: (some) cost(r, e) > least OR (much) cost(r, e) > 100 * least;
    CONFIDENCE: MAX((some) -> 0.5, (much) -> 1);
    SEVERITY: cost(r, e) / duration(rank_basis, e);
    MESSAGE: "{cost(r, e)}";
}
PROPERTY share<waiting, 1 ms> waits;
PROPERTY share<waiting, (2 * 250 ms)> waits_long REFINES waits;

PROPERTY overstated(SmRegion r, Side side) REFINES waits_long {
    CONDITION: side == right;
    CONFIDENCE: 1;
    SEVERITY: 7;
}

PROPERTY in_function(string name, Experiment e) {
    CONDITION: COUNT({s IN e.profile WITH is_called(s.region, name)}) > 1;
    CONFIDENCE: 1;
    SEVERITY: 0.1;
    MESSAGE: name;
}

PROPERTY long_phase(Phase p, Experiment e) {
    CONDITION: p.length > 0.5 s;
    CONFIDENCE: 1;
    SEVERITY: p.length / e.wall_time;
}

PROPERTY needs_counter(SmRegion r, Experiment e) {
    CONDITION: counter(r, e, "PAPI_L2_DCM") > 0;
    CONFIDENCE: 1;
    SEVERITY: CONFIDENCE(waits(r, e, e.program));
}

TEST "guards choose the confidence, and the function's unit reaches the message" {
    region little { region_wait = 2 ms; }
    region lots { region_wait = 200 ms; }
    EXPECT waits AT little WITH confidence == 0.5 AND message == "2 ms";
    EXPECT waits AT lots WITH confidence == 1;
    EXPECT NO waits_long;
    EXPECT NO overstated;
}

TEST "refinements go to any depth, and never exceed their parent" {
    region r { region_wait = 1 s; }
    EXPECT overstated AT r WITH severity == 0.5;
}

TEST "a string takes the values that it is compared with, also in a function" {
    region a { function = "relax"; }
    region b { function = "relax"; }
    region c { function = "setup"; }
    EXPECT in_function WITH message == "relax";
}

TEST "objects of other experiments are not bound" {
    experiment { nr_threads = 1; phases { length = 0.9 s; } }
    experiment { nr_threads = 2; phases { length = 0.1 s; } }
    EXPECT NO long_phase;
}

TEST "repeats merge to the median, and one outlier is no finding" {
    experiment { region a { region_wait = 0.2 s; } region b { region_wait = 0; } }
    experiment { region a { region_wait = 0.9 s; } region b { region_wait = 0.8 s; } }
    experiment { region a { region_wait = 0.4 s; } region b { region_wait = 0; } }
    EXPECT waits AT a WITH severity == 0.2;
    EXPECT NO waits AT b;
}

TEST "what was not measured is skipped" {
    region r { work = 1 s; }
    EXPECT SKIPPED needs_counter;
    EXPECT SKIPPED waits;
    EXPECT SKIPPED long_phase;
}
