"""Sweeps, tables, figures of the user's own, and the worked study."""

import json

from needs import needs_tools
from support import EXAMPLE, PROGRAMS, SOURCE, Case, build, needs_two_cpus


class Sweeps(Case):
    def test_each_combination_runs_with_its_values(self):
        program = build("gcc", PROGRAMS / "trends.c")
        done = self.aslcheck("record", "--threads", "1,2", "--param", "n=1,2", "--param", r"tag=a\,{n}<", "--",
                             "sh", "-c", f'echo "$0 {{other}}"; {program} flat {{n}}', "{tag}")
        self.assertEqual(done.stdout, "a,{n}< {other}\n" * 4)
        self.assert_valid()
        self.assertEqual(self.query('{"{parameter(x, "n")} {x.nr_threads} {label(x, "tag")}" WHERE x IN all}'),
                         [f"{n} {threads} a,{{n}}<" for n in (1, 2) for threads in (1, 2)])
        self.assertEqual(self.query("COUNT(repeats(e))"), 1)
        self.assertEqual(self.aslcheck("query", "profile.xml", "--experiment", "n=1", '"{label(e, "n")} {e.nr_threads}"').stdout, "1 2\n")

    def test_slips_are_refused_before_any_run(self):
        for words, cause in ((["n"], "expected NAME=VALUE"), (["n=1,"], "empty"), (["n=1", "--param", "n=2"], "twice"),
                             (["n=1,2", "--trace"], "one run")):
            done = self.aslcheck("record", "--param", *words, "--", "echo", "{n}", status=2)
            self.assertTrue(cause in done.stderr and not done.stdout, done.stderr)

    @needs_two_cpus
    def test_planted_trends_get_their_notes(self):
        def notes(*words):
            self.aslcheck("record", *words)
            report = json.loads(self.aslcheck("profile.xml", "--format", "json").stdout)
            return {note["property"] for note in report["notes"]} & {"slows_down_over_time", "phases_differ", "grows_faster_than_problem"}

        def check():
            program = build("gcc", PROGRAMS / "trends.c")
            self.assertEqual(notes("--param", "n=10,20,40", "--", program, "square", "{n}"), {"grows_faster_than_problem"})
            self.assertEqual(notes("--", program, "ramp", 100), {"slows_down_over_time"})
            self.assertEqual(notes("--", program, "step", 100), {"phases_differ"})
            self.assertEqual(notes("--", program, "flat", 100), set())
        self.timed(check)

    def test_instances_are_numbered_in_order(self):
        self.record(build("gcc", PROGRAMS / "trends.c"), "flat", 20)
        self.assertEqual(self.query('{i.ordinal WHERE s IN e.profile, i IN s.instance_sums AND s.region.kind == "parallel"}'), list(range(1, 21)))

    @needs_tools("gnuplot")
    def test_the_worked_study(self):
        self.aslcheck("test", SOURCE / "examples/study/chunks.asl")
        self.shell("sh", SOURCE / "examples/study/study.sh", REPEATS="1")
        self.assertEqual([line.split(",")[0] for line in (self.folder / "chunks.csv").read_text().splitlines()],
                         ["chunk", "1", "16", "256", "4096", "65536", "524288"])
        self.assertIn("waiting", (self.folder / "chunks.svg").read_text())


class Figures(Case):
    def joules(self, text, encoding="utf-8", status=0):
        (self.folder / "own.csv").write_bytes(text.encode(encoding))
        return self.aslcheck("query", EXAMPLE, "--figures", "own.csv",
                             'SUM(coalesce(figure(s.region, e, "joules"), 0) WHERE s IN e.profile)', status=status)

    def test_however_a_spreadsheet_saves_it(self):
        line, = self.query('{s.region.line WHERE s IN e.profile AND s.region.kind == "parallel for"}', EXAMPLE)
        for text, encoding in ((f"region,joules\ntriangular.c:{line},1234.5", "utf-8"),
                               (f'\ufeffFile;Line;JOULES;;\r\n;;;;\r\ntriangular.c;{line};1.234,5;;\r\n', "utf-8"),
                               (f'sep=|\nRegion|Joules|note\n"parallel for"|"1,234.5"|"a\n""b"""\n', "utf-8"),
                               (f"region\tjoules\tGröße\rtriangular.c:{line}\t 1234,5 \tü\r", "utf-16"),
                               ("region;joules\nparallel for;1\u202f234,5", "utf-8"),
                               ("region,threads,joules,größe\nparallel for,2,123450%\nprogram,,\n", "latin-1")):
            done = self.joules(text, encoding)
            self.assertEqual((done.stdout, done.stderr), ("1234.5\n", ""), text)

    def test_what_is_doubtful_is_named_with_its_line(self):
        for text, message in (("name,joules\n", "own.csv:1: error: the first row needs"), ("", "own.csv: error: expected from 1"),
                              ('region,joules\nprogram,"1,234"', "own.csv:2: error: '1,234' may have three decimals"),
                              ("region;a;b\nprogram;1.5\nparallel for;2,5", "own.csv:3: error: '2,5' has a decimal comma"),
                              ("region,joules\nprogram,1,5", "own.csv:2: error: this row has 3 cells"),
                              ('region,joules\n"program,1', "own.csv:2: error: a quote"),
                              ("region,joules\nprogram,1\nprogram,2", "own.csv:3: error: 'program' has its 'joules'")):
            self.assertIn(message, self.joules(text, status=2).stderr)
        self.assertIn("own.csv:3: warning: '12 J' under 'joules' is no number", self.joules("region,joules\nprogram,1\nparallel for,12 J").stderr)
        self.assertIn("own.csv:2: warning: this row is not used", self.joules("region,joules\nelsewhere,1").stderr)
