"""Recording changes nothing that the program does, and keeps what it completed."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from needs import is_built_in, needs_built_in
from support import ASLCHECK, COMPILERS, PROGRAMS, SOURCE, Case, build, line_with, needs_clang, needs_perf

HAZARDS = PROGRAMS / "hazards.c"
FRAGILE = PROGRAMS / "fragile.c"
INCLUDE = f"-I{SOURCE / 'include'}"
COUNTERS = ["--counters", "perf::PAGE-FAULTS,perf::TASK-CLOCK"]
OPTIONS = [[], ["--sampling", "timer"], ["--numa-nodes", "2"], *[["--trace"]] * is_built_in("OTF2"), *[COUNTERS] * is_built_in("PAPI")]
TEN = next(number for number, line in enumerate(HAZARDS.read_text().splitlines(), 1) if "@ ten" in line)


class Harmless(Case):
    def assert_unchanged(self, *command, options=(), limit=None, **variables):
        start = ["sh", "-c", f'ulimit {limit}; exec "$@"', "sh"] if limit else []
        bare = self.shell(*start, *command, status=None, **variables)
        recorded = self.shell(*start, ASLCHECK, "record", *options, "--", *command, status=bare.returncode, **variables)
        self.assertEqual(recorded.stdout, bare.stdout)
        self.assertLessEqual(sum(float(finding.get("severity")) for finding in self.report().findall("finding")), 1.01)
        return recorded

    def assert_kept(self, gap=None, executions=10, profile="profile.xml"):
        self.assertEqual(self.query(f'SUM(s.nr_executions WHERE s IN e.profile AND s.region.line == {TEN} '
                                    'AND s.region.kind == "parallel")', profile), executions)
        gaps = " ".join(self.query("e.gaps", profile))
        self.assertEqual(self.query("e.complete", profile), gap is None, gaps)
        self.assertIn(gap or "", gaps)

    def test_hazards(self):
        gaps = {"exit": "inside a parallel region", "_exit": "inside a parallel region", "abort": "signal 6",
                "crash": "signal 11", "kill": "signal 9", "deep-regions": "16 deep", "deep-tasks": "2,000 deep"}
        for compiler in COMPILERS:
            for hazard in (*gaps, "children", "exec", "surroundings", "inspect", "wide", "threads", "cancel", "detach", "league"):
                with self.subTest(compiler=compiler, hazard=hazard):
                    self.assert_unchanged(build(compiler, HAZARDS), hazard, OMP_CANCELLATION="true", OMP_WAIT_POLICY="passive",
                                          OMP_PROC_BIND="false")
                    self.assert_kept(gaps.get(hazard), 20 if hazard == "exec" else 10)

    def test_a_signal_handler_may_enter_the_probe_at_any_moment(self):
        for compiler in COMPILERS:
            for options in OPTIONS:
                with self.subTest(compiler=compiler, options=options):
                    self.assert_unchanged(build(compiler, FRAGILE, INCLUDE, "-finstrument-functions"), "timer", options=options)
                    self.assertIn((line_with(FRAGILE, "@ ticking"), 3000), [(r.get("line"), r["nr_executions"]) for r in self.regions()])

    def test_the_first_thread_that_used_openmp_may_end(self):
        for compiler in COMPILERS:
            self.assertEqual(self.assert_unchanged(build(compiler, FRAGILE, INCLUDE), "first-user").stdout, "total 5\n")

    def test_no_floating_point_flag_is_raised(self):
        for options in OPTIONS:
            self.assertIn("raised 0", self.assert_unchanged(build("gcc", FRAGILE, INCLUDE), "flags", options=options).stdout)

    @needs_perf
    @needs_built_in("PAPI")
    def test_counters_leave_the_program_its_descriptors_and_its_stack(self):
        done = self.assert_unchanged(build("gcc", FRAGILE, INCLUDE), "files", options=COUNTERS, limit="-n 1024")
        self.assertEqual((done.stdout, "ulimit -n" in done.stderr), ("total 1312\n", True))
        self.assert_unchanged(build("gcc", HAZARDS), "wide", options=COUNTERS, OMP_STACKSIZE="16K")
        self.assert_kept()

    def test_the_tables_take_little_of_a_limited_address_space(self):
        for options in OPTIONS:
            done = self.assert_unchanged(build("gcc", FRAGILE, INCLUDE), "allocate", options=options, limit="-v 1000000")
            self.assertEqual((done.stdout, self.query("e.complete")), ("allocated 1\ntotal 2\n", True))

    def test_a_weak_reference_finds_no_lock_routine_without_a_runtime(self):
        self.assertEqual(self.assert_unchanged(build("gcc", PROGRAMS / "weak_openmp.c", "-fno-openmp")).stdout, "locks 0\n")

    def test_the_timer_gives_way_to_the_program_s_own_use_of_its_signal(self):
        done = self.assert_unchanged(build("gcc", FRAGILE, INCLUDE), "sigurg", options=["--sampling", "timer"])
        self.assertEqual((done.stdout, "SIGURG" in done.stderr), ("default 1, signals 0\ntotal 0\n", True))

    def test_scripts_are_not_part_of_the_run(self):
        program = build("gcc", HAZARDS)
        for command in (["sh", "-c", f"sleep 0.5; {program}; {program}; exit 9"],
                        ["python3", "-c", f"import subprocess, time; time.sleep(0.5); [subprocess.run('{program}') for _ in 'ab']"]):
            start = time.monotonic()
            self.record(*command, status=None)
            self.assertLess(self.query("e.wall_time"), time.monotonic() - start - 0.5)
            self.assert_kept(executions=20)
            self.assertEqual(self.query("{e.nr_processes * 10, e.nr_threads}"), [20, 2])

    def linger(self, *options, profile="profile.xml"):
        launcher = subprocess.Popen([ASLCHECK, "record", "-o", profile, *options, "--", build("gcc", HAZARDS), "linger"],
                                    cwd=self.folder, env=self.environment | {"TMPDIR": str(self.folder)}, text=True,
                                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True,
                                    preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))  # also under nohup
        self.addCleanup(launcher.communicate)
        self.addCleanup(self.end_group, launcher.pid)
        self.assertEqual(launcher.stdout.readline(), "ready\n")
        return launcher

    @staticmethod
    def end_group(leader):
        try:
            os.killpg(leader, signal.SIGKILL)
        except ProcessLookupError:
            pass

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def test_signals_are_passed_on_by_two_recordings_at_once(self):
        launchers = {number: self.linger(profile=f"{number}.xml") for number in (signal.SIGTERM.value, signal.SIGHUP.value)}
        for number, launcher in launchers.items():
            launcher.send_signal(number)
            self.assertEqual(launcher.wait(60), 128 + number)
            self.assert_kept(f"signal {number}", profile=f"{number}.xml")
        self.assertEqual(sorted(os.listdir(self.folder)), ["1.xml", "15.xml"])

    def test_sigusr1_writes_a_snapshot(self):
        launcher = self.linger()
        launcher.send_signal(signal.SIGUSR1)
        self.wait_until((self.folder / "profile.xml").exists)
        self.assert_kept("snapshot")
        self.assertIsNone(launcher.poll())

    def test_snapshots_survive_the_launcher(self):
        launcher = self.linger("--snapshot", "0.1")
        self.wait_until(lambda: (self.folder / "profile.xml").exists() and 'nr_executions="10"' in (self.folder / "profile.xml").read_text())
        self.end_group(launcher.pid)
        self.assert_kept("snapshot")

    def test_a_profile_that_cannot_be_written_is_kept_elsewhere(self):
        (self.folder / "out").mkdir()
        done = self.aslcheck("record", "-o", "out/p.xml", "--", "sh", "-c", f"{build('gcc', HAZARDS)}; rmdir out", status=2,
                             TMPDIR=str(self.folder))
        self.assert_kept(profile=re.search(r"the profile is in (\S+)", done.stderr)[1])

    def plugin(self, compiler, name, *flags):
        return shutil.copy(build(compiler, PROGRAMS / "plugin.c", "-shared", "-fPIC", *flags), self.folder / name)

    def host(self):
        return build("gcc", PROGRAMS / "host.c", "-fno-openmp")

    def test_libraries_are_opened_privately_and_closed(self):
        # Closing the last user of libgomp would unmap it under its threads, with or without a recorder.
        keeper, other = self.plugin("gcc", "keeper.so"), self.plugin("gcc", "other.so", "-O1")
        self.assertEqual(self.assert_unchanged(self.host(), keeper, other, "close", "./other.so", "close").stdout, "3\n3\n3\n")
        self.assertIn(("parallel", "sum_of_thread_numbers", 6), [(r["kind"], r["function"], r["nr_executions"]) for r in self.regions()])

    def test_a_worker_calls_a_second_library_while_the_first_is_being_loaded(self):
        for compiler in COMPILERS:
            self.shell(compiler, "-g", "-fopenmp", "-fPIC", "-c", PROGRAMS / "orphan_library.c", "-o", f"{compiler}.o")
            without_runtime = build("gcc", self.folder / f"{compiler}.o", "-shared", "-fno-openmp")
            for second in (build(compiler, PROGRAMS / "orphan_library.c", "-shared", "-fPIC"), without_runtime):
                first = build(compiler, PROGRAMS / "orphan_caller.c", "-shared", "-fPIC", second)
                self.assertEqual(self.assert_unchanged(self.host(), first).stdout, "3\n")
                self.assertIn(("critical", 4), [(r["kind"], r["nr_executions"]) for r in self.regions()])

    def test_a_renamed_private_runtime_stays_in_use(self):
        runtime = Path(self.shell("gcc", "-print-file-name=libgomp.so").stdout.strip())
        (self.folder / "libgoXp.so.1").write_bytes(runtime.read_bytes().replace(b"libgomp.so.1", b"libgoXp.so.1"))
        usual, private = self.plugin("gcc", "usual.so"), self.plugin("gcc", "private.so")
        private.write_bytes(private.read_bytes().replace(b"libgomp.so.1", b"libgoXp.so.1"))
        done = self.assert_unchanged(self.host(), usual, private, usual, LD_LIBRARY_PATH=str(self.folder))
        self.assertEqual(done.stdout, "3\n3\n3\n")
        self.assertIn("mixed_runtimes", [note.get("property") for note in self.report().findall("note")])

    @needs_clang
    def test_gcc_code_on_llvms_runtime_is_recorded_once(self):
        (self.folder / "libgomp.so.1").symlink_to(re.search(r"=> (\S*libomp\S*)", self.shell("ldd", build("clang", HAZARDS)).stdout)[1])
        self.assert_unchanged(build("gcc", PROGRAMS.parents[1] / "examples" / "heat_fixed.c"), LD_LIBRARY_PATH=str(self.folder))
        self.assertEqual([region["nr_executions"] for region in self.regions()], [300, 300])
        self.assertIn("libomp", self.query("e.runtimes")[0])

    @needs_clang
    def test_another_ompt_tool_keeps_working(self):
        tool, program = build("clang", PROGRAMS / "ompt_tool.c", "-shared", "-fPIC", "-fno-openmp"), build("clang", HAZARDS)
        for variable in ("LD_PRELOAD", "OMP_TOOL_LIBRARIES"):
            done = self.assert_unchanged(program, "detach", **{variable: tool}, ASAN_OPTIONS="verify_asan_link_order=0")
            self.assertRegex(done.stdout, r"tool: 11 regions, 1 tasks, 2 threads, 0 mistakes")
            self.assert_kept()

    @needs_clang
    def test_a_runtime_that_refuses_tools_is_named(self):
        self.assertIn("OMP_TOOL", self.record(build("clang", HAZARDS), OMP_TOOL="disabled").stderr)

    def test_a_program_built_with_asan(self):
        self.assert_unchanged(build("gcc", HAZARDS, "-fsanitize=address"), "wide", ASAN_OPTIONS="detect_leaks=0")
        self.assert_kept()

    def test_a_leak_checker_finds_no_more_under_the_memory_probe(self):
        for sanitizer in ("address", "leak"):
            self.assert_unchanged(build("gcc", HAZARDS, f"-fsanitize={sanitizer}"), options=["--numa-nodes", "2"])
            self.assert_kept()

    def test_a_binary_that_is_rebuilt_meanwhile_lends_no_lines(self):
        shutil.copy(build("gcc", HAZARDS), self.folder / "app")
        done = self.record("sh", "-c", f"./app; cp {build('gcc', PROGRAMS / 'constructs.c')} app")
        self.assertIn("app was rebuilt", done.stderr)
        self.assertEqual([(r["nr_executions"], r.get("line")) for r in self.regions()], [(10, None)])

    def test_full_tables_drop_detail_and_say_so(self):
        done = self.assert_unchanged(build("gcc", PROGRAMS / "constructs.c"), ASLCHECK_TABLE_KIB="64")
        self.assertIn("tables were full", done.stderr)
        self.assertGreater(len(self.regions()), 0)

    def test_what_was_not_seen_is_said(self):
        self.assertIn("statically linked", self.record(build("gcc", PROGRAMS / "constructs.c", "-static", "-Wl,--no-warnings")).stderr)
        report = self.aslcheck("run", "--", "true").stderr
        self.assertIn("No OpenMP, MPI or second thread was seen", report)
        self.assertNotIn("No bottleneck", report)

    def test_use_before_the_probe_s_start_turns_no_observer_off(self):
        source = PROGRAMS / "early_use.c"
        self.shell("gcc", "-fopenmp", "-shared", "-fPIC", source, "-o", "libearly.so")
        for flags, nr_runs in ((["-Wl,--no-as-needed,-rpath,$ORIGIN", "-L.", "-learly"], 20), (["-finstrument-functions"], 1)):
            self.shell("gcc", "-fopenmp", "-DPROGRAM", source, *flags)
            for _ in range(nr_runs):
                self.record("./a.out")
                self.assertIn('bytes_written="5"', (self.folder / "profile.xml").read_text())

    def test_a_long_run_needs_no_larger_tables_or_file(self):
        sizes = []
        for rounds in (10000, 1000000):
            self.record(build("gcc", HAZARDS), "instances", rounds, ASLCHECK_TABLE_KIB="128")
            self.assert_kept()
            self.assertIn(rounds, [region["nr_executions"] for region in self.regions()])
            self.assertEqual(self.query("MAX(COUNT(s.instance_sums) WHERE s IN e.profile AND defined(s.instance_sums))"), rounds)
            sizes.append((self.folder / "profile.xml").stat().st_size)
        self.assertLess(sizes[1], 1.2 * sizes[0])
