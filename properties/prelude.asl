// Definitions that every file sees. A file's own definition of the same name hides one of these, in that file only.

/// What experiment e measured in region r. Undefined if r did not run there.
SmRegionSummary summary(Region r, Experiment e) = UNIQUE({s IN e.profile WITH s.region == r});

/// The thread-seconds in r, with its nested regions.
time duration(Region r, Experiment e) = summary(r, e).sums.duration;

time _unless_imported(time part, Experiment e) = IF defined(e.imported_from) THEN coalesce(part, 0) ELSE part;

/// The thread-seconds that r spent waiting and in the runtime. Another tool's waiting may include the runtime's cost.
time sync(Region r, Experiment e) =
    summary(r, e).sums.region_wait + _unless_imported(summary(r, e).sums.region_ctrl, e)
    + _unless_imported(summary(r, e).sums.cross_thread_dep_wait, e) + _unless_imported(summary(r, e).sums.cross_thread_dep_ctrl, e);

/// The count of a named event in r.
float counter(Region r, Experiment e, string name) =
    coalesce(UNIQUE({c IN summary(r, e).sums.counters WITH c.name == name}).value, missing("{name} was not recorded (--counters {name})"));

/// What the program recorded under this name in its region r, or with e.program outside any.
UserValue user_value(Region r, Experiment e, string name) = UNIQUE({v IN summary(r, e).values WITH v.name == name});

/// The value that --param gave the run under this name, as a number. Undefined if it is none.
float parameter(Experiment e, string name) = _parameter(e, name).value;

/// The same as text.
string label(Experiment e, string name) = _parameter(e, name).text;

string _no_parameter(string name) = "the run has no parameter {name} (--param {name}=VALUE)";

NamedValue _parameter(Experiment e, string name) = coalesce(UNIQUE({p IN e.run_parameters WITH p.name == name}), missing(_no_parameter(name)));

/// The number in r's row of a --figures file, under this heading in any letter case.
float figure(Region r, Experiment e, string heading) =
    LET row = summary(r, e).joined_figures, number = UNIQUE({f IN row WITH lower(f.name) == lower(heading)}).value IN
    IF defined(row) AND NOT defined(number) THEN missing("a row of the figures has no number under '{heading}'") ELSE number;

/// The threads that r's losses spread over. Thread-seconds in r, divided by this, are wall time.
float width(Region r, Experiment e) = coalesce(summary(r, e).width, e.nr_threads);

/// The wall time in r, with its nested regions.
time wall_time(Region r, Experiment e) = coalesce(summary(r, e).wall_time, duration(r, e) / width(r, e));

/// How far the instances of a region may scatter, as a multiple of their mean, before they count as irregular.
float irreg_behavior_threshold = 1;

/// Findings of one property that are each under this share are gathered into one, if together they reach it.
share gathering_limit = 0.01;

/// From this severity on, a finding is a warning in a code review. A run whose small losses add up to it is not called healthy.
share notable_severity = 0.05;

/// From this one on, GitLab shows it as major.
share major_severity = 0.2;

/// The further runs of e's command that a property's NEEDS has asked for with these words.
setof Experiment varied_runs(Experiment e, string variation) = {x IN e.related_runs WITH coalesce(x.further_run == variation, FALSE)};

bool _is_predicted(Experiment e) = coalesce(e.is_modelled, FALSE);

setof string _parameters_but(string name, Experiment e) = {"{p.name}={p.text}" WHERE p IN coalesce(e.run_parameters, {}) AND p.name != name};

bool _is_set_alike(Experiment a, Experiment b) = coalesce(a.settings == b.settings, TRUE) AND _is_predicted(a) == _is_predicted(b);

bool _has_same_settings(Experiment a, Experiment b) = _is_set_alike(a, b) AND _parameters_but("", a) == _parameters_but("", b);

/// The runs that differ from e in nothing, with e itself.
setof Experiment repeats(Experiment e) =
    {x IN e.related_runs WITH x.nr_threads == e.nr_threads AND _has_same_settings(x, e) AND coalesce(x.further_run, "") == coalesce(e.further_run, "")};

string _one_thread = "--threads 1";
string _one_cpu = "--cpus 1 OMP_WAIT_POLICY=passive";

setof Experiment _narrower(Experiment e) =
    {x IN e.related_runs WITH x.nr_threads < e.nr_threads AND _has_same_settings(x, e) AND coalesce(x.further_run == _one_thread, TRUE)
     AND NOT _is_predicted(x)};

/// The runs of e's command with the fewest threads, if those are fewer than e's. Else those of --deep on one CPU.
setof Experiment base_runs(Experiment e) =
    IF COUNT(_narrower(e)) > 0 THEN {x IN _narrower(e) WITH x.nr_threads == MIN(y.nr_threads WHERE y IN _narrower(e))}
    ELSE IF defined(e.further_run) OR _is_predicted(e) THEN {} ELSE varied_runs(e, _one_cpu);

/// The wall time of e's repeats, less what the base runs would take if their time were spread over e's threads.
time real_loss(Experiment e) =
    MEDIAN(x.wall_time WHERE x IN repeats(e))
    - MEDIAN(x.wall_time * (IF coalesce(x.further_run == _one_cpu, FALSE) THEN 1 ELSE x.nr_threads) WHERE x IN base_runs(e)) / e.nr_threads;

/// This property says where time is lost but not why, so a headline does not count it as explained.
string _loss_without_cause = "work_inflation";

setof Experiment _modelled_runs(Experiment e) = {x IN e.related_runs WITH _is_predicted(x) AND _has_same_settings(x, e)};

time _work_and_sleep(SmRegionSummary s) = coalesce(s.sums.work, 0) + coalesce(s.sums.io, 0) + coalesce(s.sums.sleeping, 0);

/// What each further thread adds to r's work in a prediction, if that clearly grows with the team. Threads that share a CPU
/// disturb a brief execution too much to tell.
time _work_of_each_thread(Region r, Experiment e) =
    LET runs = {x IN _modelled_runs(e) WITH defined(summary(r, x))}, widest = ARGMAX(x.nr_threads WHERE x IN runs),
    each = SLOPE(summary(r, x).sums.work, x.nr_threads WHERE x IN runs) IN
    IF coalesce(each > 0.2 ms * summary(r, e).nr_executions
                AND summary(r, widest).sums.work > 1.5 * summary(r, ARGMIN(x.nr_threads WHERE x IN runs)).sums.work, FALSE)
    THEN MIN(each, summary(r, e).sums.work / e.nr_threads) ELSE 0;

/// What one thread takes, or would take for the work of e. A predicted speed-up is against this.
time _time_alone(Experiment e) =
    coalesce(MEDIAN(x.wall_time WHERE x IN e.related_runs AND x.nr_threads == 1 AND NOT _is_predicted(x) AND NOT defined(x.further_run)),
             SUM(_work_and_sleep(s) - (e.nr_threads - 1) * _work_of_each_thread(s.region, e) WHERE s IN e.profile));

/// In a prediction, more threads count as paying while each doubling of them saves this share of the time.
share worthwhile_doubling = 0.15;

bool _pays(float more_threads, float more_speed) = 1 / more_speed <= pow(1 - worthwhile_doubling, log(more_threads) / log(2));
