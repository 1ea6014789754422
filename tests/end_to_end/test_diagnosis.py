"""Planted bottlenecks are named, at their lines, with gains near the program's own clock readings."""

import os
import sys

from needs import needs_of_machine
from support import COMPILERS, PROGRAMS, SOURCE, Case, build, needs_two_cpus

sys.path.insert(0, str(SOURCE / "bench"))
import accuracy  # noqa: E402

PLANTED = SOURCE / "bench" / "planted.c"


@needs_two_cpus
class Diagnosis(Case):
    def findings(self, *command, **variables):
        """With the program's own time. What else runs on the machine is left out of the ranking."""
        done = self.aslcheck("run", "--skip", "cpu_contention", "-o", "report.xml", "--", *command, **variables)
        return accuracy.read_findings(self.folder / "report.xml"), done.stdout

    def check_planted(self, program, case, expected):
        found, printed = self.findings(program, case)
        self.assertTrue(found and expected in found[0].properties, found)
        self.assertIn(found[0].line, accuracy.marked_lines(PLANTED, case))
        self.assertLessEqual(sum(finding.severity for finding in found), 1.01)
        self.assertAlmostEqual(self.query("e.wall_time"), float(printed), delta=0.5 * float(printed))
        if case in accuracy.EXPECTED:
            # Every such case loses between a quarter and a half of its time.
            self.assertTrue(0.12 < found[0].gain / float(printed) < 0.6, found)

    def test_planted_bottlenecks(self):
        for compiler in COMPILERS:
            for case, expected in accuracy.cases_for(compiler, PLANTED).items():
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: self.check_planted(build(compiler, PLANTED), case, expected))

    def check_healthy(self, *command):
        self.assertEqual([finding for finding in self.findings(*command)[0] if finding.severity > 0.1], [])

    def test_healthy_programs(self):
        for compiler in COMPILERS:
            for case in accuracy.healthy_cases(PLANTED):
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: self.check_healthy(build(compiler, PLANTED), case))

    def test_waits_that_look_like_something_else(self):
        def check(compiler, case, expected):
            found, _ = self.findings(build(compiler, PROGRAMS / "lookalikes.c"), case)
            self.assertEqual([finding.properties[0] for finding in found if finding.severity > 0.15], expected)

        for compiler in COMPILERS:
            for case, expected in {"dependence": ["wait_at_taskwait"], "event": [], "rare": ["load_imbalance"]}.items():
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: check(compiler, case, expected))
        self.timed(lambda: check("gcc", "target", ["load_imbalance"]))

    def test_the_launch_is_blamed_before_the_code(self):
        def check(compiler, policy):
            program = build(compiler, SOURCE / "examples" / "triangular_fixed.c")
            found, _ = self.findings("taskset", "-c", min(os.sched_getaffinity(0)), program, OMP_WAIT_POLICY=policy)
            self.assertEqual(found[0].properties, ["oversubscription"])
            self.assertGreater(found[0].severity, 0.35)

        for compiler, policy in zip(COMPILERS, ("passive", "active")):
            self.timed(lambda: check(compiler, policy))

    @needs_of_machine(os.path.exists("/proc/self/schedstat"), "schedstat")
    def test_time_without_a_cpu_is_told_from_sleep_in_one_stretch(self):
        self.record("taskset", "-c", min(os.sched_getaffinity(0)), build("gcc", PROGRAMS / "lookalikes.c"), "nap", OMP_WAIT_POLICY="passive")
        self.assertGreater(self.query('SUM(s.sums.no_cpu WHERE s IN e.profile AND s.region.kind == "serial")'), 0.08)
        self.assertLess(self.query('SUM(s.sums.blocked WHERE s IN e.profile AND s.region.kind == "serial")'), 0.17)

    def test_a_run_on_one_thread_stays_one_despite_a_brief_wider_team(self):
        self.aslcheck("record", "--threads", "1,2", "--", build("gcc", PROGRAMS / "lookalikes.c"), "mostly-one")
        self.assertIn("speed-up", self.aslcheck("show", "profile.xml").stdout)

    def test_the_examples_and_their_twins(self):
        def check(name, expected):
            slow, output = self.findings(build("gcc", SOURCE / "examples" / f"{name}.c"))
            fixed, fixed_output = self.findings(build("gcc", SOURCE / "examples" / f"{name}_fixed.c"))
            self.assertEqual((slow[0].properties[0], output), (expected, fixed_output))
            self.assertLess(sum(finding.gain for finding in fixed if expected in finding.properties), slow[0].gain / 3)

        for name, expected in {"triangular": "load_imbalance", "histogram": "lock_contention", "heat": "serial_execution",
                               "queens": "fine_grained_tasks"}.items():
            with self.subTest(example=name):
                self.timed(lambda: check(name, expected))


@needs_two_cpus
class BriefRegions(Case):
    def check(self, compiler, kind, *arguments):
        waiting, length = map(float, self.record(build(compiler, PROGRAMS / "brief.c"), *arguments).stdout.split())
        self.assertLessEqual({(kind, 30000), ("critical", 60)}, {(region["kind"], region["nr_executions"]) for region in self.regions()})

        def of(expression):
            return self.query(f'UNIQUE({{{expression} WHERE s IN e.profile AND s.region.kind == "{kind}"}})')

        self.assertTrue(of("s.is_sampled"))
        self.assertAlmostEqual(of("s.sums.region_wait"), waiting, delta=0.15 * waiting)
        self.assertAlmostEqual(self.query("MAX(wall_time(s.region, e) WHERE s IN e.profile AND s.region != e.program)"), length, delta=0.1 * length)
        self.assertGreater(of("MAX(i.region_wait WHERE i IN s.instance_sums)"), 0.049)
        self.assertAlmostEqual(of("SUM(1.0 WHERE i IN s.instance_sums)"), 30000, delta=200)
        self.assertLess(self.query("SUM(s.sums.unmeasured WHERE s IN e.profile) / duration(e.program, e)"), 0.01)

    def test_counts_stay_exact_and_a_stall_is_found_where_only_a_sample_is_timed(self):
        for compiler in COMPILERS:
            self.timed(lambda: self.check(compiler, "parallel for"))
            self.timed(lambda: self.check(compiler, "for", "within"))
