// Threads without a CPU. The launch or the machine is at fault here, not the code.

IMPORT "advice.asl";

LET
/// Below this share, cpu_contention is shown after the findings that the user can act on.
share small_contention = 0.1;

/// What a rival pool has computed meanwhile must still be done, so that much of the teams' loss cannot be won.
share _to_win(Experiment e) =
    IF _has_rival_pool(e) THEN MAX(0, 1 - _pool_work(e) / e.nr_threads / _total_cpu_loss(e)) ELSE 1;

share _share_without_cpu(bool oversubscribed, Experiment e, Region basis) =
    MIN(1, _to_win(e) * SUM(loss_share(_cpu_loss(s.region, e), s.region, e, basis)
                            WHERE s IN e.profile AND defined(s.sums.no_cpu) AND _is_oversubscribed(s.region, e) == oversubscribed));

/// Undefined, with the model's reason, if no region says when its threads had no CPU.
bool _knows_cpu_time(Experiment e) = EXISTS s IN e.profile SUCH THAT s.sums.no_cpu >= 0;

float _widest_starved(Experiment e) =
    width(ARGMAX(_cpu_loss(s.region, e) / width(s.region, e)
                 WHERE s IN e.profile AND defined(s.sums.no_cpu) AND _is_oversubscribed(s.region, e)).region, e);

/// The variable that sets the size of a library's pool.
string _pool_variable(string module) =
    IF matches(module, "libopenblas*") OR matches(module, "libscipy_openblas*") THEN "OPENBLAS_NUM_THREADS"
    ELSE IF matches(module, "libmkl*") THEN "MKL_NUM_THREADS"
    ELSE IF matches(module, "libblis*") THEN "BLIS_NUM_THREADS"
    ELSE undefined;

string _pool_in_words(SmRegionSummary pool) =
    IF coalesce(matches(pool.role.module, "*.so*"), FALSE) THEN "The threads of {pool.role.module}" ELSE "The plain threads ({pool.region.name})";
IN

/// More threads ran than there were CPUs for them: by the affinity mask, by the control group's quota, because threads
/// were bound to one core, or because a library's pool ran beside a team. It takes the time without a CPU and the waiting that this causes.
PROPERTY oversubscription(Experiment e, Region rank_basis) {
    LET
    bool by_quota = coalesce(e.system.cpu_quota <= _cpus(e), FALSE);
    bool by_binding = coalesce(e.system.nr_bound_cpus < e.system.nr_cpus, FALSE);
    string cpus = "{_cpus(e)} CPU" + (IF _cpus(e) == 1 THEN "" ELSE "s");
    SmRegionSummary pool = IF _has_rival_pool(e) AND NOT _is_too_wide(e.program, e) THEN _busiest_pool(e) ELSE undefined;
    IN
    CONDITION: IF _knows_cpu_time(e) THEN _share_without_cpu(TRUE, e, rank_basis) > 0 ELSE FALSE;
    CONFIDENCE: _length_confidence(e) * (IF defined(pool) THEN 0.8 ELSE 1);
    SEVERITY: _share_without_cpu(TRUE, e, rank_basis);
    MESSAGE: IF defined(pool)
             THEN _pool_in_words(pool) + " take {pool.role.cpu_time:time} of CPU time beside the run's {e.nr_threads} on {cpus}, so they "
                  "take turns and wait for each other. The gain leaves out the pool's own work, which must still be done."
             ELSE "{_widest_starved(e):count} threads "
                  + (IF by_quota THEN "share a control group's quota of {cpus}"
                     ELSE IF by_binding THEN "are bound to {cpus} of the {e.system.nr_cpus} available" ELSE "share {cpus}")
                  + ", so they take turns and wait for each other. The gain is what a CPU for each would win.";
    ADVICE: IF defined(pool)
            THEN (IF defined(_pool_variable(pool.role.module))
                  THEN "Set {_pool_variable(pool.role.module)}=1, or call the library only outside parallel regions."
                  ELSE "Give that pool fewer threads, or the teams, so that together they have no more than the CPUs.")
            ELSE (IF by_quota THEN "Raise the container's CPU limit"
                  ELSE IF by_binding THEN "Widen the binding (taskset, OMP_PLACES, OMP_PROC_BIND, or the job launcher's)"
                  ELSE "Run with more CPUs")
                 + (IF _used_mpi(e) THEN ", or keep ranks times threads at {MAX(1, floor(_cpus(e)))} or below. "
                    ELSE IF _is_plain(e) THEN ", or let the program start no more than {MAX(1, floor(_cpus(e)))} busy threads. "
                    ELSE ", or set OMP_NUM_THREADS={MAX(1, floor(_cpus(e)))} and drop larger num_threads clauses. ")
                 + "Do that before acting on the other findings.";
    TRIALS: {coalesce(_pool_variable(pool.role.module) + "=1", ""),
             IF by_binding AND _is_bound(e) THEN "OMP_PROC_BIND=spread OMP_PLACES=threads" ELSE "",
             IF _used_openmp(e) THEN "OMP_NUM_THREADS={MAX(1, floor(_cpus(e) / e.nr_processes)):exact}" ELSE "", _wait_policy("passive", e)};
}

/// Nested teams multiply the number of threads past the CPUs.
PROPERTY nested_oversubscription(SmRegion r, Experiment e, Region rank_basis) REFINES oversubscription {
    CONDITION: starts_with(r.kind, "parallel") AND _is_too_wide(r, e) AND team_size(r, e) < width(r, e)
               AND team_size(r, e) > 1 AND _is_nested(r, e) AND _cpu_loss(r, e) > 0;
    CONFIDENCE: _length_confidence(e);
    SEVERITY: loss_share(_cpu_loss(r, e), r, e, rank_basis);
    MESSAGE: "Each outer thread opens a team of {team_size(r, e):count} here, which makes {width(r, e):count} threads.";
    ADVICE: "Set OMP_MAX_ACTIVE_LEVELS=1, or give OMP_NUM_THREADS a list whose product is at most {MAX(1, floor(_cpus(e)))}.";
    TRIALS: {"OMP_MAX_ACTIVE_LEVELS=1"};
}

/// There were CPUs enough, but threads were kept from them: by other processes, by the host of a virtual machine, or
/// because the kernel put two on one CPU.
PROPERTY cpu_contention(Experiment e, Region rank_basis) {
    LET
    bool is_small = _share_without_cpu(FALSE, e, rank_basis) < small_contention;
    IN
    CONDITION: IF _knows_cpu_time(e) THEN _share_without_cpu(FALSE, e, rank_basis) * wall_time(rank_basis, e) > 10 ms
               ELSE FALSE;
    CONFIDENCE: 0.9 * _length_confidence(e);
    SEVERITY: _share_without_cpu(FALSE, e, rank_basis);
    MESSAGE: IF is_small THEN "Something else on the machine took CPU time."
             ELSE "Threads were ready to run but had no CPU, and others waited for them. Something else used the "
                  "machine, or the kernel put two threads on one CPU.";
    ADVICE: "The code is not at fault. Record again on a quiet machine"
            + (IF defined(e.ranks) THEN ", with each rank bound to its own cores." ELSE IF _is_bound(e) OR _is_plain(e) THEN "."
               ELSE ", with OMP_PROC_BIND=true.")
            + " Where the program must share its CPUs, use fewer threads"
            + (IF _is_set("OMP_WAIT_POLICY=passive", e) OR _is_plain(e) THEN "." ELSE ", or OMP_WAIT_POLICY=passive.");
    ASIDE: is_small;
    TRIALS: IF is_small THEN {} ELSE {_binding(e), _wait_policy("passive", e), _fewer_threads(e)};
}

TEST "two threads bound to one CPU" {
    system { nr_cpus = 8; nr_bound_cpus = 1; }
    region loop { no_cpu = 0.8 s; region_wait = 0.2 s; passed_on_wait = 0.2 s; no_cpu_wait = 0.2 s; }
    EXPECT oversubscription WITH near(severity, 0.5) AND contains(message, "bound to 1 CPU of the 8")
        AND contains(advice, "OMP_NUM_THREADS=1");
    EXPECT NO cpu_contention;
    EXPECT NO nested_oversubscription;
}

TEST "a quota below the team" {
    nr_threads = 8;
    system { nr_cpus = 64; nr_bound_cpus = 64; cpu_quota = 2.5; }
    region loop { no_cpu = 4 s; }
    EXPECT oversubscription WITH contains(message, "quota of 2.5 CPUs") AND contains(advice, "OMP_NUM_THREADS=2");
}

TEST "nested teams" {
    nr_threads = 16;
    system { nr_cpus = 4; }
    path root { region = whole; }
    path outer_path { region = outer; parent = root; }
    path inner_path { region = inner; parent = outer_path; }
    region whole { kind = "program"; }
    region outer { kind = "parallel"; team_size = 4; width = 4; no_cpu = 0; path_sums { path = outer_path; } }
    region inner { kind = "parallel"; team_size = 4; width = 16; no_cpu = 12 s; path_sums { path = inner_path; } }
    EXPECT nested_oversubscription AT inner WITH near(severity, 0.75);
    EXPECT NO nested_oversubscription AT outer;
}

TEST "a library's pool beside a team" {
    system { nr_cpus = 2; }
    region loop { kind = "parallel for"; no_cpu = 0.6 s; }
    region inside { kind = "wait"; module = "libopenblas.so.0"; no_cpu = 0; sleeping = 0.2 s; cross_thread_dep_wait = 0; }
    region pool { kind = "thread"; no_cpu = 0; role { module = "libopenblas.so.0"; cpu_time = 0.6 s; } spinning_code { seconds = 0.4 s; } }
    EXPECT oversubscription WITH near(gain, 0.3 s) AND contains(message, "libopenblas.so.0") AND contains(advice, "OPENBLAS_NUM_THREADS=1");
    EXPECT NO cpu_contention;
}

TEST "a busy machine is not the launch's fault" {
    system { nr_cpus = 2; }
    region loop { no_cpu = 0.4 s; }
    EXPECT cpu_contention WITH near(gain, 0.2 s);
    EXPECT NO oversubscription;
}

TEST "one lost time slice is no finding" {
    wall_time = 50 ms;
    system { nr_cpus = 2; }
    region loop { no_cpu = 4 ms; }
    EXPECT NO cpu_contention;
}

TEST "a profile that does not know is skipped" {
    region loop { region_wait = 1 s; }
    EXPECT SKIPPED oversubscription;
}
