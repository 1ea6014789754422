"""Threads that are busy but slow, the instructions of hot loops, and the further runs of --deep."""

import sys

from support import ASLCHECK, COMPILERS, PROGRAMS, SOURCE, Case, build, line_with, needs_perf, needs_two_cpus

sys.path.insert(0, str(SOURCE / "bench"))
import accuracy  # noqa: E402
import busy  # noqa: E402

LOOPS = PROGRAMS / "loops.c"
WISHES = """
NOTE PROPERTY wish(Experiment e, bool is_second) {
    LET bool is_granted = EXISTS x IN e.related_runs SUCH THAT contains(x.further_run, "SETTING"); IN
    CONDITION: is_granted AND NOT is_second; MESSAGE: "granted";
    NEEDS: IF coalesce(is_granted, FALSE) THEN "" ELSE IF NOT is_second THEN "--threads 1" ELSE IF COUNT(base_runs(e)) > 0 THEN "%s" ELSE "";
}
"""


@needs_two_cpus
@needs_perf
class Causes(Case):
    def ranked(self, compiler, case, *options):
        self.aslcheck("run", *options, "--skip", "cpu_contention", "-o", "report.xml", "--", build(compiler, busy.SOURCE), case)
        return accuracy.read_findings(self.folder / "report.xml")

    def check_first(self, compiler, case, *options):
        first = self.ranked(compiler, case, *options)[0]
        self.assertEqual(first.properties[0], (busy.IN_ONE_RUN | busy.WITH_DEEP)[case])
        self.assertIn(first.line, accuracy.marked_lines(busy.SOURCE, case))
        self.assertGreater(first.severity, 0.25)

    def test_planted_causes_of_one_run(self):
        for compiler, case, *options in (("gcc", "shared_random"), (COMPILERS[-1], "temporaries"), ("gcc", "array_reduction"),
                                         (COMPILERS[-1], "large_firstprivate"), ("gcc", "reference_count", "--sampling", "timer")):
            with self.subTest(case=case):
                self.timed(lambda: self.check_first(compiler, case, *options))
        self.assertIn("--deep", self.aslcheck("profile.xml").stdout)

    def test_planted_replication_needs_further_runs(self):
        self.timed(lambda: self.check_first("gcc", "missing_for", "--deep", "--budget", "3"))
        self.assertRegex(self.aslcheck("profile.xml").stdout, "\nAgainst one thread the real loss is .* explain")

    def test_planted_atomics_that_never_meet_are_no_finding(self):
        self.assertEqual([found for found in self.ranked("gcc", "healthy_atomics") if found.properties[0] in busy.CAUSES and found.severity > 0.05], [])


@needs_perf
class HotLoops(Case):
    def check_mix(self):
        self.record(build("gcc", LOOPS))
        loops = {loop["function"]: loop for loop in self.query("{l WHERE s IN e.profile, l IN coalesce(s.hot_loops, {}) AND l.seconds > 50 ms}")}
        self.assertEqual(loops["divide"]["line"], line_with(LOOPS, "divide"))
        self.assertGreater(loops["divide"]["division_share"], 0.5)
        self.assertEqual((loops["divide"]["nr_vector_instructions"], loops["scale"]["nr_scalar_instructions"]), (0, 0))
        self.assertEqual(loops["scale"]["vector_bits"], 128)
        self.assertLess(loops["scale"].get("footprint") or 0, 1 << 16)
        self.assertGreater(loops["scatter"]["memory_share"], 0.6)
        self.assertGreater(loops["scatter"]["footprint"], 1 << 23)

    def test_the_mix_of_instructions(self):
        self.timed(self.check_mix)
        self.assert_valid()
        self.assertRegex(self.aslcheck("show", "profile.xml").stdout, r"Hot loops.*\n.*vector bits(.*\n)+.* 128 .* scale \(")


@needs_two_cpus
class FurtherRuns(Case):
    def search(self, wish, *command, status=0, budget=30):
        (self.folder / "wishes.asl").write_text(WISHES % wish)
        (self.folder / "input.txt").write_text("word")
        return self.shell("sh", "-c", '"$@" < input.txt', "sh", ASLCHECK, "run", "--deep", "--budget", budget, "wishes.asl", "--",
                          build("gcc", LOOPS), *command, status=status)

    def runs(self):
        return (self.folder / "runs.txt").read_text().splitlines()

    def test_one_run_leads_to_another_and_the_last_is_unvaried(self):
        done = self.search("SETTING=on --flush-denormals", "log")
        plain = self.runs()[0]
        self.assertEqual(self.runs(), [plain, "1" + plain[1:], plain, "1" + plain[1:], plain.replace("gradual -", "flushed on"), plain])
        self.assertEqual((plain.split()[-1], done.stdout), ("word", "printed\n"))
        self.assertRegex(done.stderr, r"run 2, after \d s of at most 30 s, with --threads 1\n(.*\n)+Note: granted")
        self.assertEqual(self.query("COUNT(e.related_runs)"), len(self.runs()))
        self.assertEqual(self.query("COUNT(repeats(e))"), self.runs().count(plain))
        self.assert_valid()

    def test_a_run_that_fails_or_hangs_is_left_out(self):
        self.assertIn("the run with --threads 1 failed, with status 3", self.search("", "fail").stderr)
        self.assertIn("the run with --threads 1 was ended", self.search("", "hang", budget=3).stderr)
        self.assertEqual(self.query("{x.nr_threads WHERE x IN e.related_runs}"), [2])

    def test_what_cannot_be_run_is_named(self):
        done = self.shell("sh", "-c", 'echo word | "$@"', "sh", ASLCHECK, "run", "--deep", "--", build("gcc", LOOPS), "log", status=2)
        self.assertIn("is a pipe, which cannot be read twice", done.stderr)
        self.assertFalse((self.folder / "runs.txt").exists())
        self.assertRegex(self.search("--cpus none", "log", status=2).stderr, r"wishes.asl:5:\d+: error: .* not understood at '--cpus'")
        self.assertIn("no --repeat", self.aslcheck("run", "--deep", "--repeat", "2", "--", "true", status=2).stderr)
