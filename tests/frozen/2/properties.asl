// Written against the second release. It uses what that has added to the language and the library, and never changes.
IMPORT "library.asl";

PROPERTY waits(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: LET time least = 1 ms, lost = sums(r, e).region_wait IN is_loop(r) AND NOT is_lock(r) AND lost > least;
    CONFIDENCE: 1;
    SEVERITY: sums(r, e).region_wait / duration(rank_basis, e);
    MESSAGE: "In {executions(r, e)} executions by {team_size(r, e)} threads, with n = {label(e, "n")}.";
    CAUTION: "None.";
    PLACE: ARGMAX(l.seconds WHERE l IN summary(r, e).hot_loops);
    CALLERS: summary(r, e).loss_stacks;
    ASIDE: FALSE;
    NEEDS: "--threads 1";
    TRIALS: {"schedule(dynamic, 1 + $iterations / 50)", "OMP_WAIT_POLICY=active // Why not."};
}

PROPERTY TEMPLATE somewhere<PROPERTY p(SmRegion, Experiment, Region)>(SmRegion r, setof Experiment all) {
    CONDITION: EXISTS x IN all SUCH THAT CONDITION(p(r, x, x.program));
    CONFIDENCE: 1;
    SEVERITY: 0.02;
}

PROPERTY somewhere<waits> waits_somewhere;
PROPERTY grows_with_threads<waits> waits_more;
PROPERTY in_every_experiment<waits> always_waits;

TEST "the recorded sweep" ON "profile.xml", "figures.csv" {
    region loop = "triangular.c:13";
    EXPECT waits AT loop WITH caution == "None.";
    EXPECT waits_somewhere AT loop;
    EXPECT NO always_waits;
    ASSERT {parameter(x, "n") WHERE x IN all AND defined(label(x, "n"))} == {1, 2};
    ASSERT MAX(COUNT(sweep_over("n", x, all)) WHERE x IN all AND defined(label(x, "n"))) == 2;
    ASSERT figure(loop, e, "joules") == 41.5 AND EXISTS i IN summary(loop, e).instance_sums SUCH THAT i.ordinal == 1;
    ASSERT EXISTS x IN all SUCH THAT coalesce(x.is_modelled, FALSE);
    ASSERT SUM(t.nr_bytes WHERE x IN all, t IN coalesce(x.mpi_traffic, {})) == 372;
    ASSERT _sums(loop, e) == sums(loop, e) AND _is_loop(loop) AND _team(loop, e) == 16 AND _executions(loop, e) == 1;
    ASSERT NOT (_is_sections(loop) OR _is_task(loop) OR _is_task_wait(loop) OR _is_serial(loop) OR _is_mpi(loop) OR _is_solo(loop));
    ASSERT coalesce(_iterations(loop, e), 1) > 0 AND _own_wait(loop, e) > 0 AND _induced(loop, e) == 0 AND _team_overhead(loop, e) >= 0;
    ASSERT defined(_straggler(loop, e)) AND _run_confidence(e) > 0 AND _has_clause(loop, "reduction");
    ASSERT TOP(1, x WHERE x IN {1, 2}) == {2} AND near(SLOPE(2 * x, x WHERE x IN {1, 2}), 2);
    ASSERT near(INTERCEPT(x + 1, x WHERE x IN {1, 2}), 1) AND near(CORRELATION(x, x WHERE x IN {1, 2}), 1);
}
