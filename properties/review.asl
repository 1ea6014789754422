// The rules for --baseline and the gates. --define changes the constants.

IMPORT "accounting.asl";

LET
/// A change must exceed this share of the baseline to count.
share regression_share = 0.1;

/// A change must also exceed this time.
time regression_floor = 10 ms;

/// A regression is one that chance would give this seldom. 0.01 takes five repeats on each side.
float regression_significance = 0.01;

/// The same for runs in turns, over all the looks that "aslcheck compare" takes at them.
float paired_significance = 0.002;

/// Such runs are the same once a change beyond regression_share has no more than this chance.
float paired_doubt = 0.02;

/// A region or a function is named if its time has changed by this share of the run, and by more than the repeats scatter.
share least_named_change = 0.01;

/// In a history, a step from one version to the next must be this large to be marked. A creep must reach regression_share.
share least_lasting_change = 0.05;

/// If the CPUs' speeds differ by more than this share, the verdict must also hold for times scaled to one speed.
share regression_speed_tolerance = 0.05;

/// What --fail-above X passes over, because the machine is at fault. --fail-above NAME=X still applies.
setof string ungated_properties = {"cpu_contention"};

/// What is compared with the baseline: the wall time, less what other processes took from the run.
time compared_time(Experiment e) =
    e.wall_time - SUM(coalesce(_cpu_loss(s.region, e) / width(s.region, e), 0) WHERE s IN e.profile
                      AND NOT _is_oversubscribed(s.region, e));

/// The same for one region, without the regions within it. These add up to the run's.
time _compared_own_time(SmRegionSummary s, Experiment e) =
    (coalesce(s.sums.work, 0) + coalesce(s.sums.region_wait, 0) + coalesce(s.sums.region_ctrl, 0) + coalesce(s.sums.cross_thread_dep_wait, 0)
     + coalesce(s.sums.cross_thread_dep_ctrl, 0) + coalesce(s.sums.idle, 0) + coalesce(s.sums.no_cpu, 0) + coalesce(s.sums.io, 0)
     + coalesce(s.sums.mpi, 0) + coalesce(s.sums.sleeping, 0) + coalesce(s.sums.probe, 0)
     - (IF _is_oversubscribed(s.region, e) THEN 0 ELSE coalesce(_cpu_loss(s.region, e), 0))) / width(s.region, e);
IN

TEST "a busy machine is left out, but a bad launch is not" {
    system { nr_cpus = 2; }
    region disturbed { no_cpu = 0.4 s; }
    region crowded { width = 8; no_cpu = 0.8 s; }
    ASSERT near(compared_time(e), 0.8 s);
}
