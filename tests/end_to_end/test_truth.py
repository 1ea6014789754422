"""A report blames the code that holds the work, counts a spread loss, and warns where its advice could do harm."""

import json
import shutil

from support import COMPILERS, EXAMPLE, PROGRAMS, Case, build, line_with, needs_clang, needs_two_cpus

HOLDERS = PROGRAMS / "holders.c"


def profile_of(waits, more=""):
    """A loop of two threads for each wait."""
    regions = "".join(f'<region id="r{n}" name="loop {n}" kind="for" file="f{n % 2}.c" line="{n + 1}"/>' for n in range(len(waits)))
    summaries = "".join(f'<summary region="r{n}" nr_executions="1"><sums duration="{3 * wait:f}s" region_wait="{wait:f}s"/></summary>'
                        for n, wait in enumerate(waits))
    return (f'<profile version="1">{regions}<region id="start" name="MPI_Init" kind="mpi" mpi_function="MPI_Init"/>'
            f'<experiment wall_time="1s" nr_threads="2">{summaries}{more}</experiment></profile>')


@needs_two_cpus
class Blame(Case):
    def check(self, compiler, case, expected, caution):
        self.record(build(compiler, HOLDERS), case)
        top = self.findings("load_imbalance", "work_in_single", "serial_execution")[0]
        self.assertEqual((top["property"], top["location"]["line"]), (expected, line_with(HOLDERS, case)))
        self.assertGreater(top["severity"], 0.2)
        self.assertEqual(self.query("e.nr_threads"), 2)
        self.assertRegex(top.get("caution", ""), caution)
        self.assertLess(self.query("SUM(s.sums.unmeasured WHERE s IN e.profile) / duration(e.program, e)"), 0.02)

    def test_the_loop_that_holds_the_work_is_named_with_what_makes_its_advice_unsafe(self):
        cautions = {"paired": f"line {line_with(HOLDERS, 'paired') + 3}", "after_single": "^$", "before_barrier": "^$",
                    "in_macro": "not checked", "dropped_branch": "^$", "counting": "thread's number", "one_team": "^$"}
        for compiler in COMPILERS:
            for case, caution in cautions.items():
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: self.check(compiler, case, "load_imbalance", caution))

    def test_a_loop_outside_any_team_is_named_as_the_cause(self):
        for compiler in COMPILERS:
            self.timed(lambda: self.check(compiler, "orphaned", "serial_execution", "independent"))
            self.assertIn("orphaned_loop", self.aslcheck("profile.xml").stdout)


class Stripped(Case):
    @needs_clang
    def test_libomp_s_own_record_of_a_construct_s_place_survives_stripping(self):
        self.record(build("clang", HOLDERS, "-s"), "dropped_branch")
        line = line_with(HOLDERS, "dropped_branch")
        self.assertEqual({(region["kind"], region["line"]) for region in self.regions()}, {("parallel", line - 3), ("for", line)})


class Settings(Case):
    def test_runs_under_other_settings_are_no_repeats(self):
        for name, schedule in (("a", "static"), ("b", "Static"), ("c", "dynamic")):
            self.aslcheck("record", "-o", f"{name}.xml", "--", build("gcc", HOLDERS), "counting", OMP_SCHEDULE=schedule)
        self.assertEqual(self.query("e.settings", "b.xml"), "OMP_PROC_BIND=true OMP_SCHEDULE=static")
        self.assertEqual(self.report("a.xml", "b.xml", "c.xml").find("experiment").get("repeats"), "2")
        self.assertIn("OpenMP settings differ", self.aslcheck("a.xml", "--baseline", "c.xml").stdout)

    def test_a_source_folder_may_have_the_user_s_name(self):
        (self.folder / "src" / "app").mkdir(parents=True)
        self.shell("gcc", "-g", "-fopenmp", shutil.copy(HOLDERS, self.folder / "src" / "app"), "-o", "program")
        self.record("./program", "counting", USER="app")
        self.assertEqual({region["file"] for region in self.regions()}, {"src/app/holders.c"})


class Gathering(Case):
    def write(self, *arguments, **options):
        (self.folder / "profile.xml").write_text(profile_of(*arguments, **options))

    def ranked(self, *options):
        return json.loads(self.aslcheck("profile.xml", "--format", "json", *options).stdout)

    def test_small_findings_are_one_and_the_headline_is_the_same_at_any_threshold(self):
        self.write([0.1] + [0.01] * 60 + [0.00001] * 500)
        whole, single = self.ranked()["findings"]
        self.assertAlmostEqual(whole["severity"], 0.3025)
        self.assertEqual((whole["places"], len(whole["findings"]), single["location"]["line"]), (560, 60, 1))
        self.assertEqual({json.dumps(self.ranked("--threshold", threshold)["experiment"]) for threshold in (0, 0.01, 0.9)},
                         {json.dumps(self.ranked()["experiment"])})
        self.assertAlmostEqual(self.ranked()["experiment"]["lost_seconds"], 0.3525)
        self.assertIn("spread over 560 places", self.aslcheck("explain", "profile.xml", "1").stdout)

    def test_losses_that_are_all_negligible_still_add_up(self):
        self.write([0.0001] * 2000)
        (whole,) = self.ranked()["findings"]
        self.assertAlmostEqual(whole["severity"], 0.1)
        self.assertIn("schedule", whole["findings"][0]["advice"])

    def test_the_gate_takes_a_cause_s_total_less_what_is_waived(self):
        for waits in ([0.01] * 60, [0.03] * 20):
            self.write(waits)
            (self.folder / "waivers").write_text("load_imbalance@f0.c 2% known\n")
            self.assertIn("30.0%", self.aslcheck("profile.xml", "--fail-above", "0.2", status=1).stdout)
            self.aslcheck("profile.xml", "--fail-above", "0.2", "--waivers", "waivers")
            self.aslcheck("profile.xml", "--fail-above", "0.1", "--waivers", "waivers", status=1)

    def test_what_the_user_cannot_change_is_shown_last(self):
        self.write([0.2], more='<summary region="start" nr_executions="2"><sums duration="0.8s" mpi="0.8s"/></summary>')
        self.assertRegex(self.aslcheck("profile.xml").stdout, r"(?s)\n1\. load_imbalance.*\n2\. mpi_startup[^\n]*\n\nSkipped [^\n]*\n$")
        self.assertIn("load_imbalance(", self.aslcheck("explain", "profile.xml", "1").stdout)
        self.assertEqual([(found["property"], "aside" in found) for found in self.ranked()["findings"]],
                         [("mpi_startup", True), ("load_imbalance", False)])


class Cautions(Case):
    def test_every_format_shows_one(self):
        (self.folder / "risky.asl").write_text('PROPERTY risky(Experiment e) { CONDITION: TRUE; CONFIDENCE: 1; SEVERITY: 0.5; '
                                               'ADVICE: "Drop it."; CAUTION: "Mind the gap"; }')
        for name in ("text", "xml", "json", "html", "markdown", "sarif", "github", "gitlab", "lines"):
            self.assertIn("Mind the gap", self.aslcheck(EXAMPLE, "risky.asl", "--format", name).stdout, name)
