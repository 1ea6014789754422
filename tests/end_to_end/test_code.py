"""The code behind a finding: samples, the user's regions, instrumented functions, and OPARI2."""

import json
import re
import shutil

from needs import needs_tools
from support import ASLCHECK, BUCKETS, BUILD, COMPILERS, PROGRAMS, SOURCE, Case, build, line_with, needs_perf, needs_two_cpus

HOT = PROGRAMS / "hot_code.c"
SPINNERS = {"prepare", "common", "extra", "guarded"}
MARKED = PROGRAMS / "marked.c"
# libgfortran refers to these weakly, so any static program with threads needs them named.
STATIC_THREADS = "-Wl" + "".join(f",-u,pthread_{name}" for name in (
    "mutex_init", "mutex_destroy", "mutex_trylock", "cond_init", "cond_destroy", "cond_wait", "cond_broadcast", "join"))
INCLUDE = f"-I{SOURCE / 'include'}"


@needs_two_cpus
class Samples(Case):
    def hotspots(self, name):
        (finding,) = self.findings(name)[:1]
        return [(spot["function"], spot["seconds"]) for spot in finding["hotspots"]]

    def check_blame(self, program, case, name, function, seconds, *options):
        self.aslcheck("record", *options, "--", program, case)
        for name, function, seconds in ((name, function, seconds), ("serial_execution", "prepare", 0.06)):
            spots = self.hotspots(name)
            # The program's clock readings are rightly sampled too, so [vdso] or the C library may follow.
            self.assertEqual(spots[0][0], function)
            self.assertEqual(SPINNERS & {spot[0] for spot in spots}, {function})
            self.assertAlmostEqual(spots[0][1], seconds, delta=0.5 * seconds)

    @needs_perf
    def test_each_loss_names_its_own_function(self):
        for compiler in COMPILERS:
            for case, name, function in (("moving", "load_imbalance", "extra"), ("critical", "lock_contention", "guarded"),
                                         ("lock", "lock_contention", "guarded")):
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: self.check_blame(build(compiler, HOT), case, name, function, 0.1))
        self.assertIn(f"Code: prepare (hot_code.c:{line_with(HOT, 'prepare')})", self.aslcheck("profile.xml", "--all").stdout)
        self.report()
        for name in ("profile", "report"):
            self.shell("xmllint", "--noout", "--schema", {"profile": BUILD, "report": SOURCE / "schemas"}[name] / f"{name}.xsd", f"{name}.xml")

    @needs_perf
    def test_sparse_samples_among_and_after_brief_regions_weigh_more(self):
        def check():
            self.record(build("gcc", PROGRAMS / "repeating.c"))
            seconds = 'SUM(c.seconds WHERE s IN e.profile, c IN s.sums.samples AND c.function == "{}")'.format
            self.assertAlmostEqual(self.query(seconds("tidy_up")), 0.2, delta=0.06)
            self.assertGreater(self.query(seconds("spin")), 0.1)
            self.assertTrue(self.query("FORALL s IN e.profile SUCH THAT s.sums.work == 0 OR "
                                       "SUM(c.seconds WHERE c IN s.sums.samples) <= s.sums.work + 1 us"))

        self.timed(check)

    @needs_perf
    def test_what_the_runtime_calls_to_divide_a_loop_is_not_the_program_s(self):
        """Debian's libomp formats a trace message in each of those calls."""
        for case in ("tiny_regions", "tiny_chunks"):
            self.record(build("clang", SOURCE / "bench" / "planted.c"), case)
            self.assertEqual(self.query("e.sampling"), "perf")
            self.assertEqual(self.query('SUM(c.seconds WHERE s IN e.profile, c IN s.sums.samples AND contains(c.function, "printf"))'), 0)

    @needs_perf
    def test_the_flat_profile_and_folded_stacks(self):
        self.aslcheck("record", "--no-stacks", "--", build("gcc", HOT), "critical")
        self.assertRegex(self.aslcheck("show", "profile.xml").stdout, r"function and line\n.*% +common\n.*% +\S*hot_code.c:\d+\n")
        stacks = dict(line.rsplit(" ", 1) for line in self.aslcheck("show", "--format", "folded", "profile.xml").stdout.splitlines())
        (stack,) = [stack for stack in stacks if stack.endswith(";guarded")]
        self.assertRegex(stack, r"^program;parallel for at hot_code.c:\d+;critical at hot_code.c:\d+;guarded$")
        self.assertAlmostEqual(int(stacks[stack]), 100, delta=50)
        self.assertFalse([stack for stack in stacks if "gomp" in stack.lower()])

    def test_where_perf_is_refused_a_timer_serves_unless_the_program_might_notice(self):
        denied = [build("gcc", PROGRAMS / "deny_perf.c"), ASLCHECK, "record"]
        (self.folder / "waiter.c").write_text("#include <signal.h>\nint await(sigset_t *set, int *number) { return sigwait(set, number); }")
        waiter = build("gcc", HOT, self.folder / "waiter.c")
        self.assertRegex(self.shell(*denied, "--", waiter, "moving").stderr, r"^[^\n]*perf_event_paranoid[^\n]*--sampling timer[^\n]*\n$")
        self.assertEqual((self.query("e.complete"), self.hotspots("serial_execution")), (True, []))
        self.assertIn("no samples", self.aslcheck("show", "--format", "folded", "profile.xml", status=2).stderr)
        self.assertEqual(self.shell(*denied, "--sampling", "off", "--", build("gcc", HOT)).stderr, "")
        # On an old kernel the timer's signal can interrupt a system call, so there it is only offered.
        is_offered = "--sampling timer" in self.shell(*denied, "--", build("gcc", HOT), "moving").stderr
        self.assertEqual([name for name, _ in self.hotspots("serial_execution")[:1]], [] if is_offered else ["prepare"])
        self.timed(lambda: self.check_blame(build("gcc", HOT), "moving", "load_imbalance", "extra", 0.1, "--sampling", "timer"))


class Scopes(Case):
    def paths(self):
        """Executions by call path, without lines."""
        (self.folder / "path.asl").write_text(
            'string text(CallPath p) = (IF defined(p.parent.parent) THEN text(p.parent) + "/" ELSE "")'
            ' + (IF member(p.region.kind, {"user", "function"}) THEN p.region.name ELSE p.region.kind);')
        rows = self.aslcheck("query", "profile.xml", "path.asl", "--format", "json",
                             '{"{text(p.path)} {p.nr_executions}" WHERE s IN e.profile, p IN s.path_sums}').stdout
        return {path: int(count) for path, count in (row.rsplit(" ", 1) for row in json.loads(rows))}

    def of(self, name, expression):
        return self.query(f'UNIQUE({{{expression} WHERE s IN e.profile AND s.region.name == "{name}"}})')

    def assert_time_adds_up(self):
        self.assertAlmostEqual(self.query("SUM(s.sums.unmeasured WHERE s IN e.profile) / duration(e.program, e)"), 0, delta=0.01)
        self.assertAlmostEqual(self.time_in(BUCKETS[:-1]) / self.query("duration(e.program, e)"), 1, delta=0.01)

    def test_regions_nest_with_openmp_and_keep_values(self):
        for compiler, flags in [(compiler, ()) for compiler in COMPILERS] + [("gcc", ("-no-pie", "-fno-pie")), ("g++", ())]:
            with self.subTest(compiler=compiler, flags=flags):
                program = build(compiler, MARKED, INCLUDE, *flags)
                self.shell(program)
                done = self.record(program)
                paths = self.paths()
                self.assertEqual([paths[path] for path in ("solver", "solver/parallel", "solver/parallel/sweep", "solver/parallel/sweep/for")],
                                 [10, 10, 20, 10])
                self.assertEqual(self.of("solver", '"{s.region.line} {COUNT(s.instance_sums)}"'), f"{line_with(MARKED, 'solver')} 10")
                self.assertAlmostEqual(self.of("solver", "wall_time(s.region, e)"), float(done.stdout), delta=0.1 * float(done.stdout))
                self.assertEqual(self.of("solver", 'user_value(s.region, e, "residual").last'), 0.1)
                self.assertEqual(self.of("sweep", '"{user_value(s.region, e, "thread").count} {user_value(s.region, e, "thread").sum}"'), "20 10")
                self.assert_time_adds_up()
        self.assert_valid()

    @needs_two_cpus
    def test_a_region_serves_as_the_basis(self):
        def check():
            self.record(build("gcc", MARKED, INCLUDE))
            found = json.loads(self.aslcheck("profile.xml", "--basis", "solver", "--threshold", "0.08", "--format", "json").stdout)["findings"]
            self.assertEqual([finding["property"] for finding in found], ["load_imbalance", "serial_execution"])
            self.assertAlmostEqual(found[0]["severity"], 0.25, delta=0.08)
            self.assertAlmostEqual(found[1]["severity"], 0.125, delta=0.04)

        self.timed(check)

    def test_paused_time_is_no_part_of_the_run(self):
        solving = float(self.record(build("gcc", MARKED, INCLUDE), "pause").stdout)
        self.assertLess(self.query("e.wall_time"), solving + 0.07)
        self.assertGreater(self.query("e.paused_time"), 0.1)
        self.assertNotIn("parallel", self.paths())
        self.assert_time_adds_up()

    def test_a_child_inherits_a_pause(self):
        solving = float(self.record(build("gcc", MARKED, INCLUDE), "pause-and-fork").stdout)
        self.assertLess(self.query("e.wall_time"), solving + 0.07)

    def test_regions_outlive_their_wrappers_and_functions_end_at_a_longjmp(self):
        for compiler in COMPILERS:
            warnings = self.record(build(compiler, MARKED, INCLUDE, "-finstrument-functions"), "wrappers").stderr
            self.assertRegex(warnings, r"^[^\n]*longjmp[^\n]*\n$")
            paths = self.paths()
            self.assertEqual([paths["main/wrap_and_jump/" + path] for path in ("wrapped", "wrapped/spin", "jump", "kernel")], [1, 1, 600, 1])
            self.assertGreater(self.of("wrapped", "wall_time(s.region, e)"), 0.029)
            self.assert_time_adds_up()

    def test_slips_give_warnings(self):
        warnings = self.record(build("gcc", MARKED, INCLUDE), "slips").stderr
        for words in ("was ended where it had not begun", "'never <ended>' was not ended", "pause or a resume came within"):
            self.assertIn(words, warnings)
        self.assertEqual(self.paths()["solver"], 10)

    def test_the_fortran_module(self):
        self.shell("gfortran", "-O2", "-g", "-fopenmp", "-Wall", "-Werror", "-std=f2008", SOURCE / "include/aslcheck/regions.f90",
                   PROGRAMS / "marked.f90", "-ldl")
        self.assertEqual(self.record("./a.out").stdout, self.shell("./a.out").stdout)
        self.assertEqual(self.paths()["solver/parallel for"], 5)
        self.shell("gfortran", "-O2", "-g", "-fopenmp", "-finstrument-functions", "-o", "functions",
                   SOURCE / "include/aslcheck/regions.f90", PROGRAMS / "marked.f90", "-ldl")
        self.assertEqual(self.aslcheck("record", "-o", "functions.xml", "--", "./functions").stderr, "")
        self.aslcheck("functions.xml", "--basis", "solver")
        self.assertEqual(self.of("solver", '"{user_value(s.region, e, "round").sum} {user_value(s.region, e, "total").maximum:exact}"'), "15 2502500")

    def test_instrumented_functions_have_exact_call_paths(self):
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler):
                solving = float(self.record(build(compiler, MARKED, INCLUDE, "-finstrument-functions")).stdout)
                paths = self.paths()
                self.assertEqual([paths[path] for path in ("main", "main/spin", "main/solve/solver/spin", "main/fibonacci", "main/tiny")],
                                 [1, 1, 10, 177, 10000])
                self.assertEqual(sum(count for path, count in paths.items() if path.endswith("kernel/spin")), 20)
                self.assertEqual(self.query("{s.region.name WHERE s IN e.profile AND s.is_throttled}"), ["tiny"])
                self.assertAlmostEqual(self.of("solve", "wall_time(s.region, e)"), solving, delta=0.1 * solving)
                self.assertLess(self.of("kernel", "s.sums.exclusive"), 0.2 * self.of("kernel", "s.sums.duration"))
                self.assertGreater(self.of("spin", "s.sums.exclusive"), 0.3)
                self.assert_time_adds_up()

    def test_functions_that_are_left_out_give_their_time_to_their_callers(self):
        program = build("gcc", MARKED, INCLUDE, "-finstrument-functions")
        for option, patterns, kept in (("--exclude-functions", "sp*,tiny,fibonacci,sweep", {"main", "solve", "kernel"}),
                                       ("--include-functions", "kernel", {"kernel"})):
            self.aslcheck("record", option, patterns, "--", program)
            self.assertEqual(set(self.query('{s.region.name WHERE s IN e.profile AND s.region.kind == "function"}')), kept)
            self.assertGreater(self.of("kernel", "s.sums.exclusive"), 0.07)
            self.assert_time_adds_up()


@needs_tools("opari2")
class Opari2(Case):
    def check(self, compiler, source, expected, *flags):
        shutil.copyfile(PROGRAMS / source, self.folder / source)
        instrumented = "instrumented" + (".c" if source.endswith(".c") else ".F90")
        self.shell("opari2", source, instrumented)
        self.aslcheck("instrument", "--pomp2", compiler, "-O2", "-fopenmp", *flags, instrumented)
        self.assertEqual(self.record("./a.out").stdout, self.shell("./a.out").stdout)
        lines = (self.folder / source).read_text().splitlines()
        found = [(region["kind"], region["nr_executions"]) for region in self.regions()]
        self.assertEqual(sorted(found), sorted(expected))
        for region in self.regions():
            if region["kind"] != "lock":
                self.assertIn("omp " + region["kind"].replace("for", "for" if source.endswith(".c") else "do"), lines[region["line"] - 1])
        self.assertTrue(self.query("e.complete"))

    def test_c_dynamic_and_static(self):
        expected = [("parallel", 10), ("for", 10), ("master", 10), ("barrier", 10), ("single", 10), ("task", 10), ("taskwait", 10),
                    ("critical", 20), ("sections", 10), ("lock", 20), ("parallel for", 1), ("parallel", 2)]
        for compiler, flags in [(compiler, ["-g"]) for compiler in COMPILERS] + [("gcc", ["-static", "-s"])]:
            with self.subTest(compiler=compiler, flags=flags):
                self.check(compiler, "for_opari2.c", expected, *flags)
                self.assertGreater(self.findings("work_in_master")[0]["gain_seconds"], 0.01)

    def test_a_static_program_shares_no_name_with_the_probe(self):
        names = [line.split()[-2:] for line in self.shell("nm", "-g", BUILD / "linked-in-probe.o").stdout.splitlines()]
        self.assertIn(["T", "POMP2_Parallel_fork"], names)
        self.assertEqual([name for kind, name in names if kind != "U" and not re.match(r"(?i)pomp2?_|__|aslcheck_", name)], [])

    def test_fortran(self):
        for flags in (["-g"], ["-g", "-static", STATIC_THREADS]):
            self.check("gfortran", "for_opari2.f90", [("parallel", 10), ("for", 10), ("master", 10), ("lock", 20)], *flags)

    def test_a_critical_section_without_instrumentation_makes_the_profile_partial(self):
        (self.folder / "a.c").write_text("void b(void);\nint main(void) {\n#pragma omp parallel\nb();\n}\n")
        (self.folder / "b.c").write_text("int n;\nvoid b(void) {\n#pragma omp critical\nn++;\n}\n")
        self.shell("opari2", "a.c")
        for compiler in COMPILERS:
            self.aslcheck("instrument", "--pomp2", compiler, "-fopenmp", "a.mod.c", "b.c")
            self.assertIn("Instrument all the code", self.record("./a.out").stderr)

    def test_with_memory_the_program_is_still_recorded_once(self):
        shutil.copyfile(PROGRAMS / "placement.c", self.folder / "placement.c")
        self.shell("opari2", "placement.c")
        self.aslcheck("instrument", "--pomp2", "gcc", "-O2", "-g", "-fopenmp", "placement.mod.c")
        self.aslcheck("record", "--memory", "--", "./a.out")
        self.assertEqual(self.query('"{e.nr_processes} {e.memory_method}"'), "1 sampled")
