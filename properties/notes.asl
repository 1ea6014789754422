// What is worth knowing about a run, but is no ranked loss.

IMPORT "advice.asl";

LET
/// A run shorter than this gets a note.
time short_run_limit = 50 ms;

/// Whether a region is large enough for a note about how it was built.
bool _matters(SmRegionSummary s, Experiment e) = coalesce(s.sums.duration > 0.01 * duration(e.program, e), FALSE);

share _probe_share(Experiment e) = SUM(coalesce(s.sums.probe / width(s.region, e), 0) WHERE s IN e.profile) / e.wall_time;
IN

/// The run has fewer threads than CPUs, so the report says nothing of what more would do.
NOTE PROPERTY small_team(Experiment e) {
    LET
    int cpus = floor(MIN(e.system.nr_cpus, coalesce(e.system.cpu_quota, 1e9)));
    IN
    CONDITION: (_used_openmp(e) OR _is_plain(e)) AND e.nr_threads < cpus;
    MESSAGE: "The run used {e.nr_threads} of {cpus} CPUs" + (IF e.nr_threads == 1 THEN ", and one thread shows no parallel bottleneck." ELSE ".");
    ADVICE: IF _used_mpi(e) THEN "Start more ranks, or give each more CPUs and threads."
            ELSE IF _is_plain(e) THEN "That is how many threads usually had work at once. Ask the program for more, or give it more to do."
            ELSE "Try OMP_NUM_THREADS={cpus}, unless the program chooses its own number.";
    TRIALS: IF _used_mpi(e) OR _is_plain(e) THEN {} ELSE {"OMP_NUM_THREADS={cpus:exact}"};
}

/// The times are a model's, from --predict.
NOTE PROPERTY modelled_run(Experiment e) {
    CONDITION: _is_predicted(e);
    MESSAGE: "This is a best case. The model leaves out memory bandwidth, NUMA, caches and the lines that threads share, and locks within "
             "the kernel and the C library.";
}

/// One process ran parallel regions on two OpenMP runtimes, each with threads of its own.
NOTE PROPERTY mixed_runtimes(Experiment e) {
    CONDITION: e.mixes_runtimes;
    MESSAGE: "One process uses several OpenMP runtimes, {e.runtimes}. Their threads compete for the CPUs.";
    ADVICE: "Link all libraries against one" + (IF _is_set("OMP_WAIT_POLICY=passive", e) THEN "." ELSE ", or set OMP_WAIT_POLICY=passive.");
}

/// Parallel code was compiled without optimisation, which changes the balance between work and overhead.
NOTE PROPERTY unoptimized_build(Experiment e, string module) {
    CONDITION: EXISTS s IN e.profile SUCH THAT s.region.module == module AND NOT s.region.is_optimized AND _matters(s, e);
    MESSAGE: "{module} was built without optimisation, so the ranking may not hold for a real build.";
    ADVICE: "Build with -O2 -g.";
}

/// Regions have addresses in place of lines.
NOTE PROPERTY no_debug_information(Experiment e, string module) {
    CONDITION: EXISTS s IN e.profile SUCH THAT s.region.module == module AND NOT defined(s.region.file) AND _matters(s, e);
    MESSAGE: "{module} has no debug information, so its regions have no lines.";
    ADVICE: "Build it with -g, or install its debug symbols.";
}

/// The run is so short that start-up and chance make up much of it.
NOTE PROPERTY short_run(Experiment e) {
    CONDITION: _is_parallel(e) AND e.wall_time < short_run_limit;
    MESSAGE: "The run took only {e.wall_time}, so start-up and chance weigh heavily.";
    ADVICE: "Record a larger input.";
}

/// The run has target regions, whose work on a device is not measured.
NOTE PROPERTY unmeasured_offloading(Experiment e) {
    CONDITION: e.offloads;
    MESSAGE: "The program has target regions. Time on a device is not measured, and appears as work of the host thread that waits for it.";
}

/// The recorder's own cost is a notable part of the run. It is in no finding's gain, but it lengthens the wall time.
NOTE PROPERTY probe_overhead(Experiment e) {
    CONDITION: _probe_share(e) > 0.05 AND _probe_share(e) * e.wall_time > 5 ms;
    MESSAGE: "Recording took about {_probe_share(e):percent} of the run. Gains leave that out"
             + (IF EXISTS s IN e.profile SUCH THAT _is_disturbed(s.region, e)
                THEN ", but for tiny tasks and locks it changes the threads' rhythm, so both figures are estimates." ELSE ".");
}

/// An option such as --memory or --counters could not record all that it should.
NOTE PROPERTY limited_measurement(Experiment e, string remark) {
    CONDITION: member(remark, e.remarks);
    MESSAGE: remark;
}

/// Another tool has measured the run, and keeps only totals.
NOTE PROPERTY imported_profile(Experiment e) {
    CONDITION: defined(e.imported_from) AND _is_parallel(e) AND NOT defined(summary(e.program, e).sums.passed_on_wait);
    MESSAGE: "This profile is from {e.imported_from}, and has only totals. So waiting is not told from the runtime's own cost "
             "or traced to its cause, and confidences are lower.";
}

/// The program reports every memory access, which makes it many times slower.
NOTE PROPERTY instrumented_build(Experiment e) {
    CONDITION: _is_instrumented(e);
    MESSAGE: "This build counts every access, so it runs many times slower, and the gains are in its seconds. A finding "
             "about a variable has the share that a normal build would lose.";
    ADVICE: "Rank all else with a normal build.";
}

TEST "a run that deserves every note" {
    remarks { value = "No pages were sampled."; }
    memory_method = "exact";
    wall_time = 20 ms;
    mixes_runtimes = TRUE;
    offloads = TRUE;
    imported_from = "TAU";
    runtimes = "libgomp.so.1", "libomp.so.5";
    system { nr_cpus = 8; }
    region slow { module = "solver"; file = "solver.c"; is_optimized = FALSE; duration = 20 ms; probe = 12 ms; }
    region blind { module = "libblas.so"; duration = 10 ms; }
    EXPECT small_team WITH contains(advice, "OMP_NUM_THREADS=8");
    EXPECT mixed_runtimes WITH contains(message, "libomp.so.5");
    EXPECT unoptimized_build WITH starts_with(message, "solver was");
    EXPECT no_debug_information WITH starts_with(message, "libblas.so has");
    EXPECT limited_measurement WITH message == "No pages were sampled.";
    EXPECT instrumented_build;
    EXPECT imported_profile WITH contains(message, "from TAU");
    EXPECT short_run;
    EXPECT unmeasured_offloading;
    EXPECT probe_overhead WITH contains(message, "30%");
}

TEST "a run that deserves none" {
    mixes_runtimes = FALSE;
    offloads = FALSE;
    system { nr_cpus = 64; cpu_quota = 2; }
    region loop { module = "solver"; file = "solver.c"; is_optimized = TRUE; duration = 2 s; probe = 1 ms; }
    EXPECT NO small_team;
    EXPECT NO mixed_runtimes;
    EXPECT NO unoptimized_build;
    EXPECT NO no_debug_information;
    EXPECT NO limited_measurement;
    EXPECT NO instrumented_build;
    EXPECT NO imported_profile;
    EXPECT NO short_run;
    EXPECT NO unmeasured_offloading;
    EXPECT NO probe_overhead;
}

TEST "a prediction says what it leaves out, and is less sure" {
    wall_time = 100 s; is_modelled = TRUE;
    EXPECT modelled_run;
    ASSERT run_confidence(e) < 0.71;
}

TEST "a measured run is no model" {
    wall_time = 1 s;
    EXPECT NO modelled_run;
}
