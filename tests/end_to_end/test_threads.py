"""Plain threads, and the waits that no OpenMP runtime sees."""

import json
import sys

from needs import is_built_in, needs, needs_tools
from support import BUCKETS, PROGRAMS, SOURCE, Case, build, line_with, needs_no_sanitizer, needs_perf, needs_two_cpus

sys.path.insert(0, str(SOURCE / "bench"))
import accuracy  # noqa: E402

PLANTED = accuracy.THREADS_SOURCE
HAZARDS = PROGRAMS / "thread_hazards.c"
STANDARD = PROGRAMS / "standard_threads.cpp"


class Plain(Case):
    def setUp(self):
        super().setUp()
        del self.environment["OMP_PROC_BIND"]

    def ranked(self, *command, options=()):
        done = self.aslcheck("run", *options, "--profile", "profile.xml", "--skip", "cpu_contention", "-o", "report.xml", "--", *command)
        return accuracy.read_findings(self.folder / "report.xml"), done.stdout


@needs_two_cpus
@needs_perf
class Diagnosis(Plain):
    def test_planted_bottlenecks_of_plain_threads(self):
        def check(case, expected):
            found, printed = self.ranked(build("gcc", PLANTED), case)
            self.assertIn(expected, found[0].properties, found)
            self.assertIn(found[0].line, accuracy.marked_lines(PLANTED, case))
            self.assertTrue(0.15 < found[0].gain / float(printed) < 0.7, found)
            self.assertLess(sum(finding.severity for finding in found[1:]), 0.25 if case in accuracy.FINE_GRAIN else 0.1, found)
            total = self.time_in(BUCKETS)
            self.assertAlmostEqual(total / self.query("e.nr_threads * e.wall_time"), 1, delta=0.05)

        for case, expected in accuracy.cases_for("gcc", PLANTED).items():
            with self.subTest(case=case):
                self.timed(lambda: check(case, expected))
        self.assert_valid()

    def test_threads_that_wake_each_other_all_the_time(self):
        self.timed(lambda: self.assertEqual(self.ranked(build("gcc", PLANTED), "tiny_items")[0][0].properties, ["frequent_wakeups"]))

    def test_idle_threads_and_a_server_give_no_finding(self):
        for case in accuracy.healthy_cases(PLANTED):
            with self.subTest(case=case):
                self.timed(lambda: self.assertEqual([found for found in self.ranked(build("gcc", PLANTED), case)[0] if found.severity > 0.05], []))

    def test_waits_are_placed_at_the_user_s_calls(self):
        def check(*flags):
            self.record(build("g++", STANDARD, *flags))
            places = {(region["kind"], region.get("line")) for region in self.regions()}
            self.assertLessEqual({(kind, line_with(STANDARD, mark)) for kind, mark in (("lock", "lock"), ("wait", "nap"), ("wait", "future"))}, places)
            finding = self.findings("lock_contention")[0]
            self.assertIn("the lock ledger_lock", finding["message"])
            self.assertIn("book_entries", json.dumps(finding["hotspots"]))

        for level in ("-O0", "-O2"):
            with self.subTest(level=level):
                self.timed(lambda: check(level))


@needs_two_cpus
class Views(Plain):
    def test_roles_and_the_histogram_are_shown_and_gates_judge(self):
        self.record(build("gcc", PLANTED), "slow_consumer")
        self.assertRegex(self.aslcheck("show", "profile.xml").stdout, r"(?s)by role.*thread encode.*How many threads ran at once")
        self.assertAlmostEqual(self.query("SUM(c.seconds WHERE c IN e.concurrency) / e.wall_time"), 1, delta=0.05)
        self.assertTrue(self.query("e.complete"))
        self.timed(lambda: (self.record(build("gcc", PLANTED), "slow_consumer"), self.aslcheck("profile.xml", "--fail-above", "0.1", status=1)))

    @needs_tools("chromium")
    def test_the_page_has_them_too(self):
        self.record(build("gcc", PLANTED), "slow_consumer")
        self.assertRegex(self.page("profile.xml"), r"(?s)thread encode.*running")

    @needs(is_built_in("OTF2"), "OTF2")
    def test_a_trace_has_each_thread_and_its_waits(self):
        self.aslcheck("record", "--trace", "--", build("gcc", PLANTED), "uneven_steps")
        self.assertEqual(self.query('COUNT({v IN e.trace.visits WITH v.region.kind == "barrier"})'), 80)
        self.assertEqual(self.query('COUNT({v.thread WHERE v IN e.trace.visits})'), 3)
        self.assertIn("load_imbalance", self.aslcheck("profile.xml", "--threshold", "0").stdout)
        self.assertIn("cannot be ranked from a trace alone", self.aslcheck("profile.trace/traces.otf2").stdout)


class Unharmed(Plain):
    def test_threads_behave_as_they_do_bare(self):
        program = build("gcc", HAZARDS, "-D_GNU_SOURCE")
        for case in ("cancellation", "kinds", "timed", "signals", "fork", "lives"):
            bare = self.shell(program, case).stdout
            self.assertNotEqual(bare, "")
            for options in ((), ("--sampling", "timer"), ("--memory",), *([("--trace",)] if is_built_in("OTF2") else [])):
                with self.subTest(case=case, options=options):
                    self.assertEqual(self.aslcheck("record", *options, "--", program, case).stdout, bare)

    def test_an_allocator_may_lock_while_it_starts(self):
        program = build("gcc", HAZARDS, "-D_GNU_SOURCE", "-fno-builtin", PROGRAMS / "locking_allocator.c")
        self.assertEqual(self.record(program, "cancellation").stdout, self.shell(program, "cancellation").stdout)

    def test_the_thread_sanitizer_finds_no_race_in_the_probe(self):
        program = build("gcc", HAZARDS, "-D_GNU_SOURCE", "-fsanitize=thread")
        self.assertNotIn("data race", self.record(program, "many", 5, status=None).stderr)  # it does not start under every kernel

    @needs_no_sanitizer
    def test_memory_does_not_grow_with_threads_and_locks(self):
        few, many = (int(self.record(build("gcc", HAZARDS, "-D_GNU_SOURCE"), "many", count).stdout.split()[1]) for count in (2000, 20000))
        self.assertLess(many - few, 1024)
        self.assertEqual(self.query('SUM(s.nr_executions WHERE s IN e.profile AND s.region.kind == "thread")'), 20001)
