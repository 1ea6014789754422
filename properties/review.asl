// The rules for --baseline and the gates. --define changes the constants.

IMPORT "accounting.asl";

LET
/// A change must exceed this share of the baseline to count.
share regression_share = 0.1;

/// A change must also exceed this time.
time regression_floor = 10 ms;

/// A regression is one that chance would give this seldom. 0.01 takes five repeats on each side.
float regression_significance = 0.01;

/// If the CPUs' speeds differ by more than this share, the verdict must also hold for times scaled to one speed.
share regression_speed_tolerance = 0.05;

/// What --fail-above X passes over, because the machine is at fault. --fail-above NAME=X still applies.
setof string ungated_properties = {"cpu_contention"};

/// What is compared with the baseline: the wall time, less what other processes took from the run.
time compared_time(Experiment e) =
    e.wall_time - SUM(coalesce(_cpu_loss(s.region, e) / width(s.region, e), 0) WHERE s IN e.profile
        AND NOT _is_oversubscribed(s.region, e));
IN

TEST "a busy machine is left out, but a bad launch is not" {
    system { nr_cpus = 2; }
    region disturbed { no_cpu = 0.4 s; }
    region crowded { width = 8; no_cpu = 0.8 s; }
    ASSERT near(compared_time(e), 0.8 s);
}
