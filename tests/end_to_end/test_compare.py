"""aslcheck compare and history, and the jobs in ci/. The programs sleep, so that the verdicts do not depend on the machine."""

import csv
import json
import random
import re
import textwrap

from support import EXAMPLE, SOURCE, Case
from test_review import FIVE, ODD, Profiles

PROGRAM = """#include <unistd.h>
static void relax(void)
{
#pragma omp parallel for
    for (int row = 0; row < 2; row++)
        for (long end = row * 3L * STEPS, i = 0; i < end; i++)
            __asm__ volatile("");
}
int main(void)
{
    relax();
#pragma omp parallel
    usleep(PAUSE);
}
"""
# Beside other work, few pairs decide only with a wide margin.
DECISIVE = ["-D", "regression_share=0.5", "-D", "paired_significance=0.2", "-D", "paired_doubt=0.2"]


class Compare(Profiles):
    def build(self, name, text=PROGRAM, source="app.c", steps=1000, pause=1000):
        (self.folder / source).write_text(text)
        self.shell("gcc", "-O1", "-g", "-fopenmp", "-fno-inline", f"-DSTEPS={steps}", f"-DPAUSE={pause}", source, "-o", name)

    def test_turns_go_on_until_a_verdict_and_name_what_got_slower(self):
        self.build("old")
        self.build("new", pause=60000)
        report = self.json("compare", "--old", "./old", "--new", "./new", "--threads", "1,2", "--fail-on-regression", *DECISIVE,
                           "--old-profile", "old.xml", "--new-profile", "new.xml", status=1)
        for side in (report["baseline"], *report["other_baselines"]):
            self.assertEqual((side["verdict"], side["regions"][0]["location"]["line"]), ("regression", 13))
            self.assertGreaterEqual(side["pairs"], 4)
        self.assertEqual(report["baseline"]["mismatches"], [])
        self.assertEqual(self.json("new.xml", "--baseline", "old.xml", *DECISIVE)["baseline"], report["baseline"])
        self.aslcheck("new.xml", "--baseline", "old.xml", "--fail-above", "1", "-o", "report.xml")
        self.shell("xmllint", "--noout", "--schema", SOURCE / "schemas/report.xsd", "report.xml")

    def test_a_failure_or_the_budget_ends_the_turns(self):
        self.assertIn("the new version failed in turn 1, with status 3", self.aslcheck("compare", "--old", "true", "--new", "exit 3", status=4).stderr)
        self.assertIn("before both had run once", self.aslcheck("compare", "--old", "sleep 9", "--new", "true", "--budget", "0.1", status=2).stderr)

    def test_a_loop_is_followed_through_a_move_and_the_loss_of_its_directive(self):
        self.build("app", steps=30000000)
        self.aslcheck("record", "-o", "old.xml", "--", "./app")
        old = next(found for found in self.json("old.xml")["findings"] if found["property"] == "load_imbalance")
        (self.folder / "app.c").unlink()
        self.build("app", "\n" + PROGRAM.replace("relax", "smooth").replace("parallel for", "parallel for schedule(static)"), "moved.c", steps=30000000)
        self.record("./app")
        (self.folder / "waivers").write_text(f"{old['id']} 90% Known.\n")
        moved = next(found for found in self.json("profile.xml", "--baseline", "old.xml", "--waivers", "waivers")["findings"] if found["property"] == "load_imbalance")
        self.assertEqual((moved["waived"], "baseline_severity" in moved), ("Known.", True))
        self.assertIn("have grown against the baseline", self.page("profile.xml", "--baseline", "old.xml"))
        self.build("app", PROGRAM.replace("#pragma omp parallel for", "// serial now\n"), steps=30000000)
        self.record("./app")
        self.assertIn("::warning file=app.c,line=6,title=no_longer_parallel::", self.aslcheck("profile.xml", "--baseline", "old.xml", "--format", "github").stdout)
        self.assertNotIn("load_imbalance", [fixed["property"] for fixed in self.json("profile.xml", "--baseline", "old.xml")["baseline"]["fixed"]])

    def test_each_workload_meets_its_own_baseline(self):
        old = [word for name, size in (("long", 10), ("short", 1)) for word in ("--baseline", self.profile(f"old-{name}.xml", [size * x for x in FIVE], command=name))]
        new = [self.profile("long.xml", [10 * x for x in FIVE], command="long"), self.profile("short.xml", [3 * x for x in FIVE], command="short")]
        self.aslcheck("old-short.xml", "old-long.xml", *old, "--fail-on-regression")
        for profiles in (new, new[::-1]):
            self.assertIn("short on 2 threads", self.aslcheck(*profiles, *old, "--fail-on-regression", status=1).stdout)
        added = [new[0], self.profile("added.xml", FIVE, command="added"), *old, "--fail-on-regression"]
        self.assertRegex(" ".join(self.json(*added)["not_compared"]), "The baseline lacks added .* Only the baseline has short")
        self.aslcheck(*added, "--fail-on-inconclusive", status=3)
        self.aslcheck("added.xml", *old, "--fail-on-regression", status=3)

    def test_every_format_shows_what_is_inconclusive(self):
        gate = [self.profile("new.xml", [1.6]), "--baseline", EXAMPLE, "--fail-on-regression"]
        for form in ("text", "xml", "json", "sarif", "markdown", "html", "github", "gitlab", "lines"):
            self.assertRegex(self.aslcheck(*gate, "--format", form).stdout, r'\): inconclusive|verdict="inconclusive"')
        self.aslcheck(*gate, "--fail-on-inconclusive", status=3)

    def test_the_figures_are_those_of_the_verdict(self):
        def starved(experiment):
            for sums in experiment.iterfind("summary/*[@duration]"):
                sums.set("no_cpu", " ".join(str(int(word) * 2 // 3) for word in sums.get("work").split()))

        summary = self.json(self.profile("new.xml", [1.3 * x for x in FIVE], starved), "--baseline", self.profile("old.xml", FIVE))["baseline"]["summary"]
        self.assertRegex(summary, r"^Without the time .* \(-\d+%\): faster")

    def test_the_closest_waiver_applies(self):
        (self.folder / "waivers").write_text("load_imbalance 5% Elsewhere.\nload_imbalance@triangular.c 50% Known.\n")
        self.assertNotIn("no longer covers", self.aslcheck(EXAMPLE, "--waivers", "waivers", "--fail-above", "10%").stderr)

    def test_a_stale_waiver_gives_a_warning(self):
        (self.folder / "waivers").write_text("load_imbalanse 50% Misspelt.\nload_imbalance 5% Outgrown.\n")
        warnings = self.aslcheck(EXAMPLE, "--waivers", "waivers").stderr
        self.assertRegex(warnings, r"(?s)waivers:1:1: .* matches no finding.*did you mean 'load_imbalance'.*waivers:2:1: .* no longer covers")

    def test_a_history_marks_a_step_and_a_creep_but_no_outlier(self):
        (self.folder / "all").mkdir()
        chance = random.Random(1)
        for i in range(60):
            factor = (1.3 if i >= 20 else 1) * 1.01 ** max(0, i - 35) * (2 if i == 10 else 1) * chance.gauss(1, 0.01)
            self.profile(f"all/{99 - i}.xml", [factor], recorded_at=f"2026-01-01T00:{i:02}:00Z", git_commit=f"={i}", command=ODD)
        (self.folder / "all" / "broken.xml").write_text("<profile version=")
        done = self.aslcheck("history", "all", "--format", "csv")
        self.assertRegex(done.stderr, "all/broken.xml.*passed over")
        rows = list(csv.DictReader(done.stdout.splitlines()))
        marks = [(i, row["change"]) for i, row in enumerate(rows) if row["change"]]
        self.assertEqual((len(rows), marks[0], len(marks), marks[1][1], rows[0]["commit"]), (60, (20, "step"), 2, "creep", "'=0"))
        self.assertRegex(self.aslcheck("history", "all").stdout, r"A step to longer times at 79.xml[^-]*-01-01[^-]*mostly\s+in\s+parallel\s+for")
        page = self.page("history", "all")
        self.assertRegex(self.aslcheck("history", *(f"all/{99 - i}.xml" for i in range(5, 11))).stdout, r"too recent to call lasting, at 89.xml")
        self.assertEqual(("A creep to longer" in page, "<img" in page), (True, False))


class Jobs(Case):
    """The shell steps of both services, on a repository of two commits, with stand-ins for gh and curl."""

    def setUp(self):
        super().setUp()
        (self.folder / "bin").mkdir()
        for name in ("gh", "curl"):
            (self.folder / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@" >>"{self.folder}/calls"\n')
            (self.folder / "bin" / name).chmod(0o700)
        self.shell("git", "init", "-q")
        for pause in (1000, 60000):
            (self.folder / "app.c").write_text(f"#define STEPS 1\n#define PAUSE {pause}\n{PROGRAM}")
            self.shell("git", "add", "app.c")
            self.shell("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "A version")
        self.base, self.head = self.shell("git", "rev-parse", "HEAD~", "HEAD").stdout.split()
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"
        self.lines = {"BUILD": "gcc -g -fopenmp app.c -o app", "RUN": "./app", "OPTIONS": " ".join(["--fail-on-regression", *DECISIVE])}

    def steps(self, text, lead):
        return [
            textwrap.dedent(found["block"] or found["line"])
            for found in re.finditer(rf"(?m)^(?P<indent> *){lead}(?:\|\n(?P<block>(?:(?P=indent)  .*\n)+)|(?P<line>.+))", text)]

    def test_the_github_action(self):
        steps = self.steps((SOURCE / "ci/github/action.yml").read_text().split("steps:\n")[1], "run: ")
        variables = self.lines | {"BASE": self.base, "NUMBER": "7", "GITHUB_REPOSITORY": "a/b", "GITHUB_ACTION_PATH": str(SOURCE / "ci/github"), "RUNNER_TEMP": str(self.folder / "temp"),
                                  "GITHUB_STEP_SUMMARY": "summary.md", "GITHUB_OUTPUT": "output"}
        printed = "".join(self.shell("bash", "-eo", "pipefail", "-c", step, **variables).stdout for step in steps[:-1])
        self.assertIn("::warning file=app.c,line=15,title=regression::", printed)
        self.assertEqual((self.folder / "output").read_text(), "status=1\n")
        self.shell("bash", "-c", steps[-1], STATUS="1", status=1)
        self.assertIn("**Gate: failed**", (self.folder / "summary.md").read_text())
        self.assertIn("gh api --silent repos/a/b/issues/7/comments -F body=@-", (self.folder / "calls").read_text())
        self.assertIn("regression", [result["ruleId"] for result in json.loads((self.folder / "temp/aslcheck/report.sarif").read_text())["runs"][0]["results"]])
        self.assertEqual([self.query("e.git_commit", f"temp/aslcheck/{side}.xml") for side in ("old", "new")], [self.base, self.head])

    def test_the_gitlab_template(self):
        setup, review, target = re.findall(r"script:\n((?:    .*\n)+)", (SOURCE / "ci/gitlab/template.yml").read_text())
        variables = {f"ASLCHECK_{name}": line for name, line in (self.lines | {"SOURCE": str(SOURCE), "TOKEN": "none"}).items()}
        for script, status in ((target, 0), (review, 1)):
            self.shell("sh", "-ec", "\n".join(self.steps(setup + script, "- ")), status=status, CI_MERGE_REQUEST_DIFF_BASE_SHA=self.base, **variables)
            checks = [issue["check_name"] for issue in json.loads((self.folder / "aslcheck-reports/report.gitlab").read_text())]
            self.assertEqual("regression" in checks, status == 1)
        self.assertIn("body=<aslcheck-reports/comment.md", (self.folder / "calls").read_text())
