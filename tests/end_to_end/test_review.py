"""Repeats, baselines, gates and the formats. Verdicts are tested on edited profiles, so no clock decides them."""

import copy
import json
import os
import re
import xml.etree.ElementTree as ElementTree

from needs import needs_tools
from support import BUCKETS, EXAMPLE, SOURCE, Case, build

ODD = '</script><img src=x> | "q" `t` [l](u) %0A ::error::\n\x7f\u202e'
TIMES = {*BUCKETS, "wall_time", "duration", "passed_on_wait", "induced_wait", "induced_idle", "no_cpu_wait"}
FIVE = (1, 1.01, 0.99, 1.02, 0.98)


def balanced(experiment):
    for node in experiment.iter():
        if "region_wait" in node.attrib:
            pairs = zip(node.get("work").split(), node.get("region_wait").split())
            node.set("work", " ".join(str(int(work) + int(wait)) for work, wait in pairs))
            for name in {"region_wait", "passed_on_wait", "no_cpu_wait"} & set(node.attrib):
                node.set(name, re.sub(r"\d+", "0", node.get(name)))


class Profiles(Case):
    def profile(self, name, factors=(1,), edit=None, region=None, **attributes):
        """The example, with one run for each factor by which its times are stretched."""
        root = ElementTree.parse(EXAMPLE).getroot()
        root.find("region[@id='r2']").attrib.update(region or {})
        original = root.find("experiment")
        root.remove(original)
        for factor in factors:
            experiment = copy.deepcopy(original)
            for node in experiment.iter():
                for key in TIMES & set(node.attrib):
                    node.set(key, " ".join(str(round(int(word) * factor)) for word in node.get(key).split()))
            experiment.attrib.update(attributes)
            if edit:
                edit(experiment)
            root.append(experiment)
        ElementTree.ElementTree(root).write(self.folder / name, encoding="utf-8")
        return name

    def json(self, *words, status=0, form="json"):
        return json.loads(self.aslcheck(*words, "--format", form, status=status).stdout)


class Review(Profiles):
    def compared(self, status=0, **now):
        return self.json(self.profile("new.xml", **now), "--baseline", self.profile("old.xml", FIVE),
                         "--fail-on-regression", status=status)

    def test_repeats_and_thread_counts_are_experiments(self):
        done = self.aslcheck("record", "--repeat", "2", "--threads", "1,3", "--", build("gcc", SOURCE / "bench/steady.c"), "1")
        self.assertIn("run 4 of 4", done.stderr)
        runs = ElementTree.parse(self.folder / "profile.xml").findall("experiment")
        self.assertEqual([run.get("nr_threads") for run in runs], ["1", "3", "1", "3"])
        self.assertIn("speed-up", self.aslcheck("show", "profile.xml").stdout)

    def test_repeats_give_a_median_and_a_range_in_one_profile_or_several(self):
        finding = self.json(self.profile("all.xml", (2, 1, 4)))["findings"][0]
        self.assertAlmostEqual(finding["gain_seconds"] / finding["least_gain_seconds"], 2, 3)
        self.assertAlmostEqual(finding["most_gain_seconds"] / finding["least_gain_seconds"], 4, 3)
        apart = self.json(*(self.profile(f"{factor}.xml", (factor,)) for factor in (2, 1, 4)))["findings"][0]
        self.assertEqual(apart, finding)

    def test_a_regression_needs_evidence_and_both_floors(self):
        for factors, verdict, change in (([1.2 * x for x in FIVE], "regression", "worse"),
                                         ([1.05 * x for x in FIVE], "same", "unchanged"),
                                         ([0.7 * x for x in FIVE], "faster", "better"),
                                         ([1.5], "inconclusive", "worse"),
                                         ([0.9, 0.95, 1.3, 1.4, 1.5], "inconclusive", "unchanged")):
            report = self.compared(status=int(verdict == "regression"), factors=factors)
            self.assertEqual((report["baseline"]["verdict"], report["findings"][0]["change"]), (verdict, change))
            self.assertEqual(report["baseline"].get("repeats_wanted", 0) >= 5, verdict == "inconclusive")
        self.aslcheck(self.profile("new.xml", [x / 100 for x in FIVE]), "--fail-on-regression",
                      "--baseline", self.profile("old.xml", [x / 200 for x in FIVE]))

    def test_a_slower_machine_is_no_regression(self):
        def at_speed(speed):
            return lambda experiment: experiment.find("system").set("cpu_speed", str(speed))

        self.profile("old.xml", FIVE, at_speed(1))
        for factor, speed, verdict in ((1.25, 0.8, "inconclusive"), (1.6, 0.8, "regression"), (1, 1.25, "inconclusive"),
                                       (1.25, 0.97, "regression")):
            self.profile("new.xml", [factor * x for x in FIVE], at_speed(speed))
            self.assertEqual(self.json("new.xml", "--baseline", "old.xml")["baseline"]["verdict"], verdict)

    def test_fixed_new_moved_and_unlike(self):
        fixed = self.compared(factors=(0.66,), edit=balanced)["baseline"]
        self.assertEqual([finding["property"] for finding in fixed["fixed"]], ["load_imbalance"])
        self.assertAlmostEqual(fixed["fixed"][0]["gain_seconds"], fixed["won_seconds"], 2)
        self.assertEqual(self.json("old.xml", "--baseline", "new.xml")["findings"][0]["change"], "new")
        moved = self.compared(region={"line": "99", "file": "/elsewhere/triangular.c", "fingerprint": "1"}, command="other")
        self.assertEqual(moved["findings"][0]["change"], "unchanged")
        self.assertIn("commands differ", moved["baseline"]["mismatches"][0])

    def test_a_machine_that_has_grown_quiet_is_no_fix(self):
        def disturbed(experiment):
            for node in experiment.iter():
                if {"work", "no_cpu"} <= set(node.attrib):
                    works, absences = (list(map(int, node.get(name).split())) for name in ("work", "no_cpu"))
                    node.set("work", " ".join(str(work - work // 16) for work in works))
                    node.set("no_cpu", " ".join(str(absence + work // 16) for work, absence in zip(works, absences)))

        busy = self.profile("busy.xml", edit=disturbed)
        self.assertIn("cpu_contention", [finding["property"] for finding in self.json(busy)["findings"]])
        self.assertEqual(self.json(EXAMPLE, "--baseline", busy)["baseline"]["fixed"], [])

    def test_limits(self):
        for limits, status in ((["0.3"], 1), (["40%"], 0), (["load_*=5%"], 1), (["0.1", "load_imbalance=0.5"], 0),
                               (["lock_contention=0"], 0), (["remote_access_to_variable=0.1"], 3), (["no_such=0.1"], 2),
                               (["many"], 2)):
            self.aslcheck(EXAMPLE, "--threshold", "0.9", *(f"--fail-above={limit}" for limit in limits), status=status)
        self.aslcheck(EXAMPLE, "--fail-on-regression", status=2)

    def test_doubtful_data_never_passes(self):
        for doubt in ({"complete": "false"}, {"exit_status": "1"}):
            self.aslcheck(self.profile("doubtful.xml", **doubt), "--fail-above", "0.9", status=3)
            self.aslcheck(EXAMPLE, "--baseline", "doubtful.xml", "--fail-on-regression", status=3)
        self.aslcheck("run", "--fail-above", "0.9", "--", "true", status=3)

    def test_waivers(self):
        waivers = self.folder / ".aslcheck-waivers"
        for line, status in ((f"{self.json(EXAMPLE)['findings'][0]['id']} 40% known", 0), ("load_imbalance 0.3 known", 1),
                             ("load_imbalance@triangular.c 0.4 known", 0), ("load_imbalance@other.c 0.4 known", 1)):
            for encoding in ("utf-8", "utf-16"):
                waivers.write_bytes(f"# accepted\r\n\r\n{line}\r\n".encode(encoding))
                self.aslcheck(EXAMPLE, "--fail-above", "0.1", status=status)
        waivers.write_text("\nload_imbalance 0.4\n")
        self.assertRegex(self.aslcheck(EXAMPLE, "--fail-above", "0.1", status=2).stderr, r"waivers:2:16: .*needs a reason")

    def test_formats_agree_and_repeat(self):
        finding = self.json(EXAMPLE)["findings"][0]
        run = self.json(EXAMPLE, "--baseline", EXAMPLE, form="sarif")["runs"][0]
        self.assertEqual(run["results"][0]["baselineState"], "unchanged")
        self.assertIn(finding["id"], run["results"][0]["partialFingerprints"].values())
        self.assertTrue(run["tool"]["driver"]["rules"][0]["help"]["text"])
        self.assertEqual(self.json(EXAMPLE, form="gitlab")[0]["location"], {"path": "examples/triangular.c", "lines": {"begin": 13}})
        for form, expected in {"lines": "examples/triangular.c:13: warning: ", "markdown": "| `load_imbalance` |",
                               "github": "::warning file=examples/triangular.c,line=13,", "html": finding["id"],
                               "sarif": finding["message"]}.items():
            output = self.aslcheck(EXAMPLE, "--format", form).stdout
            self.assertIn(expected, output)
            self.assertEqual(output, self.aslcheck(EXAMPLE, "--format", form).stdout)

    def test_the_xml_report_follows_its_schema(self):
        self.aslcheck(self.profile("new.xml", (1.5, 1.6)), "--baseline", EXAMPLE, "--fail-above", "0.9", "-o", "1.xml")
        self.aslcheck(self.profile("new.xml", edit=balanced), "--baseline", EXAMPLE, "-o", "2.xml")
        self.shell("xmllint", "--noout", "--schema", SOURCE / "schemas/report.xsd", "1.xml", "2.xml")

    def test_users_text_stays_text(self):
        odd = self.profile("odd.xml", region={"name": ODD, "function": ODD, "file": f"{ODD}.c"}, command=ODD)
        self.assertEqual(self.json(odd)["findings"][0]["location"]["function"], ODD[:-3] + " \\x7f\\u202e")
        place = self.json(odd, form="sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]
        self.assertRegex(place["artifactLocation"]["uri"], r"^[\w%/.~()-]+$")
        for form in ("github", "lines"):
            self.assertEqual(len(self.aslcheck(odd, "--format", form).stdout.splitlines()), 1)
        markdown = self.aslcheck(odd, "--format", "markdown").stdout
        self.assertNotRegex(markdown, r"(?<!\\)(<img|\[l\]|`t`|\| \"q)|\u202e")
        self.assertNotIn("<img", self.aslcheck(odd, "--format", "html").stdout)

    def test_no_line_is_a_command_for_a_runner(self):
        for text in ("::error::x", "##[error]x", "a\n ::error::x"):
            odd = self.profile("odd.xml", region={"name": text, "function": text, "file": text}, command=text)
            (self.folder / "odd.asl").write_text(f"/// {text.splitlines()[-1]}\nPROPERTY p(Experiment e) {{ CONDITION: TRUE; CONFIDENCE: 1; "
                                                 "SEVERITY: 1; MESSAGE: e.command; ADVICE: e.command; }")
            commands = [[odd, *files, "--format", form] for form in ("text", "lines", "markdown", "csv") for files in ([], ["odd.asl"])]
            for words in (*commands, ["show", odd], ["query", odd, "e.command"], ["list", "odd.asl"], ["explain", "p", odd, "odd.asl"], [text]):
                done = self.aslcheck(*words, status=None)
                self.assertNotRegex(done.stdout + done.stderr, r"(?m)^\s*::|##\[", words)

    def test_every_result_has_a_file_and_a_line_and_no_placeholder(self):
        (self.folder / "whole.asl").write_text('PROPERTY p(Experiment e) { CONDITION: TRUE; CONFIDENCE: 1; SEVERITY: 1; MESSAGE: "\\{0\\}"; }')
        result, = self.json(EXAMPLE, "whole.asl", form="sarif")["runs"][0]["results"]
        self.assertEqual(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "examples/triangular.c")
        self.assertEqual(result["locations"][0]["physicalLocation"]["region"], {"startLine": 1})
        self.assertRegex(result["partialFingerprints"]["primaryLocationLineHash"], r"^[0-9a-f]+:1$")
        self.assertIn("{{0}}", result["message"]["text"])
        self.assertEqual(self.json(EXAMPLE, "whole.asl", form="gitlab")[0]["location"]["path"], "examples/triangular.c")

    @needs_tools("chromium")
    def test_the_page_draws_itself(self):
        odd = {"name": ODD, "function": ODD}
        page = self.page(self.profile("two.xml", (2, 2.1), region=odd), self.profile("one.xml", (3,), region=odd, nr_threads="1"),
                         "--baseline", EXAMPLE, "--source-root", SOURCE)
        for part in ("1. load_imbalance", "#pragma omp parallel for", "Time of each thread", "Scaling", "Baseline", "Regions",
                     "&lt;img src=x&gt;"):
            self.assertIn(part, page)
        self.assertNotIn("<img src", page)
        self.assertNotRegex(page, "NaN|undefined")
