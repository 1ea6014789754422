"""--predict, on shapes that compute by their CPU time, and so take as long on a busy machine."""

import json

from support import BUCKETS, COMPILERS, PROGRAMS, SOURCE, Case, build

WIDE = SOURCE / "bench" / "planted_wide.c"
UNMODELLED = PROGRAMS / "unmodelled.c"
FIRST_CAUSES = {"triangular": "load_imbalance", "serial_part": "serial_execution", "dynamic": None, "sections": "too_few_sections",
                "busy_lock": "lock_contention", "ordered_blocks": "ordered_serialization", "task_chain": "task_chain", "task_steps": None,
                "task_tree": None}


class Prediction(Case):
    def test_planted_shapes_take_the_time_of_their_arithmetic(self):
        def check():
            true = float(self.aslcheck("record", "--predict", 8, "--", build(compiler, WIDE), shape, 6).stdout)
            self.assertAlmostEqual(self.query("e.wall_time") / true, 1.1, delta=0.25)
            self.assertAlmostEqual(self.time_in(BUCKETS) / self.query("duration(e.program, e)"), 1, delta=0.01)
            self.assertLess(self.time_in(["unmeasured"]), 0.02 * 8 * true)
            if cause:
                self.assertIn(cause, [found.get("property") for found in self.report().find("finding").iter("finding")])

        for compiler in COMPILERS:
            for shape, cause in FIRST_CAUSES.items():
                with self.subTest(f"{compiler} {shape}"):
                    self.timed(check)

    def test_modelled_and_measured_runs_stay_apart_in_every_format(self):
        program = build("gcc", WIDE)
        self.aslcheck("run", "--threads", "2", "--predict", "2,16", "-o", "r.json", "-o", "r.md", "-o", "r.xml", "--", program, "busy_lock")
        self.assert_valid()
        self.shell("xmllint", "--noout", "--schema", SOURCE / "schemas" / "report.xsd", "r.xml")
        report = json.loads((self.folder / "r.json").read_text())
        self.assertEqual([(width["threads"], width["modelled"]) for width in report["prediction"]["widths"]], [(2, False), (2, True), (16, True)])
        self.assertEqual((report["experiment"]["modelled"], "real_loss_seconds" in report["experiment"]), (True, False))
        self.assertIn("| predicted 16 |", (self.folder / "r.md").read_text())
        self.assertIn("2 measured", self.page("profile.xml"))
        self.assertEqual(self.report("profile.xml", "--experiment", "1").find("experiment").get("repeats"), "1")
        self.aslcheck("record", "-o", "old.xml", "--", program, "busy_lock")
        self.assertIn("This run is predicted, and the baseline measured", self.aslcheck("profile.xml", "--experiment", "2", "--baseline", "old.xml").stdout)

    def test_what_the_model_does_not_cover_gets_no_number(self):
        for case, words in {"spinning": "spin on a flag", "fixed_team": "teams of 3", "nested": "several teams", "semaphore": "semaphore",
                            "helper": "that OpenMP has not started", "serial": "no OpenMP region"}.items():
            self.assertIn(words, self.aslcheck("run", "--predict", 4, "--", build("gcc", UNMODELLED), case, status=2).stderr)
        self.assertFalse((self.folder / "profile.xml").exists())
        self.assertIn("takes no --deep", self.aslcheck("run", "--predict", 4, "--deep", "--", "true", status=2).stderr)

    def test_a_profile_of_the_real_machine_gives_the_costs(self):
        (self.folder / "real.xml").write_text("""<profile version="1"><region id="r" name="loop" kind="parallel for"/>
            <experiment wall_time="1000000000" nr_threads="2"><summary region="r" nr_executions="100" team_size="2">
            <sums duration="2000000000" region_ctrl="20000000" chunk_ctrl="0"/></summary></experiment></profile>""")
        self.aslcheck("record", "--predict", 4, "--costs-from", "real.xml", "--", build("gcc", WIDE), "many_regions", 0.01)
        self.assertAlmostEqual(self.time_in(["region_ctrl"]), 10 * 4 * 200e-6, delta=0.002)

    def test_tasks_keep_their_data_and_a_measured_run_has_their_chain(self):
        for compiler in COMPILERS:
            program = build(compiler, UNMODELLED)
            expected = self.shell(program, "task_data").stdout
            self.assertEqual(self.aslcheck("record", "--predict", 4, "--", program, "task_data").stdout, expected)
            self.assertEqual(self.record(program, "task_data").stdout, expected)
            self.record(build(compiler, WIDE), "task_chain", 2)
            self.assertGreater(self.query("SUM(coalesce(s.chain_time, 0) WHERE s IN e.profile)"), 0.03)
