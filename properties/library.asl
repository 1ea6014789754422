// What properties of your own can build on. It brings no property, and its names keep working in every later release.

IMPORT "advice.asl";
IMPORT "noise.asl";

LET
/// The runs of e's command and parameters with that many threads.
setof Experiment runs_with(int threads, Experiment e) =
    {x IN e.related_runs WITH x.nr_threads == threads AND _has_same_settings(x, e) AND coalesce(x.further_run == _one_thread, TRUE)};

/// The runs that differ from e in nothing but this parameter, and perhaps in the command that holds it.
setof Experiment sweep_over(string name, Experiment e, setof Experiment all) =
    IF NOT defined(label(e, name)) THEN missing(_no_parameter(name))
    ELSE {x IN all WITH x.nr_threads == e.nr_threads AND _is_set_alike(x, e) AND NOT defined(x.further_run)
          AND defined(label(x, name)) AND _parameters_but(name, x) == _parameters_but(name, e)};

share _of_basis(share of_run, Experiment e, Region rank_basis) = of_run * duration(e.program, e) / duration(rank_basis, e);
IN

/// Takes a property p(SmRegion, Experiment, Region), which must hold for the region in every experiment. The severity is its least.
PROPERTY TEMPLATE in_every_experiment<PROPERTY p(SmRegion, Experiment, Region)>(SmRegion r, Experiment e, setof Experiment all, Region rank_basis) {
    CONDITION: FORALL x IN all SUCH THAT CONDITION(p(r, x, x.program));
    CONFIDENCE: MIN(CONFIDENCE(p(r, x, x.program)) WHERE x IN all);
    SEVERITY: _of_basis(MIN(SEVERITY(p(r, x, x.program)) WHERE x IN all), e, rank_basis);
    MESSAGE: "It holds in all {COUNT(all)} experiments. " + coalesce(MESSAGE(p(r, e, e.program)), "");
    ADVICE: ADVICE(p(r, e, e.program));
    CAUTION: CAUTION(p(r, e, e.program));
}

/// Takes a property p(SmRegion, Experiment, Region), whose severity must rise with the threads of e's command. The severity here is that rise.
PROPERTY TEMPLATE grows_with_threads<PROPERTY p(SmRegion, Experiment, Region)>(SmRegion r, Experiment e, Region rank_basis) {
    LET
    setof int counts = {x.nr_threads WHERE x IN e.related_runs AND x.nr_threads <= e.nr_threads AND COUNT(runs_with(x.nr_threads, e)) > 0};
    share severity_on(int threads) =
        MEDIAN(IF coalesce(CONDITION(p(r, x, x.program)), FALSE) THEN SEVERITY(p(r, x, x.program)) ELSE 0 WHERE x IN runs_with(threads, e));
    share before = severity_on(MIN(counts));
    share now = severity_on(e.nr_threads);
    IN
    CONDITION: IF COUNT(counts) < 2 THEN missing("only one number of threads was recorded (--threads)")
               ELSE now > before AND SLOPE(severity_on(n), log2(n) WHERE n IN counts) > 0;
    CONFIDENCE: CONFIDENCE(p(r, e, e.program));
    SEVERITY: _of_basis(now - before, e, rank_basis);
    MESSAGE: "It grows from {before} of the run to {now}, as the threads go from {MIN(counts)} to {e.nr_threads}.";
    ADVICE: ADVICE(p(r, e, e.program));
    CAUTION: CAUTION(p(r, e, e.program));
}
