"""Each construct is found at its line with its count, and the accounts add up."""

import os
import re
import shutil
import sys

from needs import needs_tools
from support import BUCKETS, COMPILERS, PROGRAMS, SOURCE, Case, build, needs_clang

sys.path.insert(0, str(SOURCE / "bench"))
import placement  # noqa: E402

MARK = re.compile(r"(?:/\*|!) @(\w*) ([a-z ]+?)(?: (\d+))?(?: \*/)?$")


class Constructs(Case):
    def check_marks(self, compiler, name, *flags):
        source = PROGRAMS / name
        program = build(compiler, source, *flags)
        self.assertEqual(self.record(program).stdout, self.shell(program).stdout)
        marks = [(number, MARK.search(line)) for number, line in enumerate(source.read_text().splitlines(), 1)]
        expected = {(number, mark[2]): mark[3] for number, mark in marks if mark and mark[1] in ("", compiler)}
        found = {(r["line"], r["kind"]): expected.get((r["line"], r["kind"])) and str(r["nr_executions"]) for r in self.regions()}
        self.assertEqual(found, expected)
        self.assert_accounts_add_up()
        self.assert_valid()

    def assert_accounts_add_up(self):
        whole = self.query("e.nr_threads * e.wall_time")
        self.assertAlmostEqual(self.query("duration(e.program, e)"), whole, delta=1e-8)
        self.assertAlmostEqual(self.time_in(BUCKETS[:-1]), whole, delta=0.01 * whole + 50e-6)

    def test_calls_that_end_their_function(self):
        for compiler in COMPILERS:
            self.check_marks(compiler, "tail_calls.c")
            self.check_marks(compiler, "tail_calls.c", "-fno-plt")

    def test_critical_sections_of_other_threads_move_no_construct(self):
        for compiler in COMPILERS:
            self.check_marks(compiler, "contended_sites.c")

    def test_brief_regions_that_now_and_then_differ(self):
        for compiler in COMPILERS:
            self.check_marks(compiler, "repeating.c")

    def test_gaps_between_brief_regions_keep_their_places_after_teams_overlap(self):
        self.record(build("gcc", PROGRAMS / "overlap.c"))
        counts = self.query('{s.nr_executions WHERE s IN e.profile AND s.region.kind == "serial" AND s.nr_executions > 100}')
        self.assertTrue(counts and all(49990 <= count <= 50000 for count in counts), counts)

    def test_c(self):
        for compiler in COMPILERS:
            for level in ("-O0", "-O2"):
                with self.subTest(compiler=compiler, level=level):
                    self.check_marks(compiler, "constructs.c", level, "-Wl,--no-as-needed", "-latomic")
                    self.assertEqual(self.query("{s.region.is_optimized WHERE s IN e.profile AND defined(s.region.module)}"),
                                     [level == "-O2"])

    @needs_clang
    def test_the_tests_run_with_both_runtimes(self):
        """Most tests go through the compilers that there are, so this is where a missing one shows."""
        for compiler, runtime in zip(COMPILERS, ("libgomp", "libomp")):
            self.record(build(compiler, PROGRAMS / "hazards.c"))
            self.assertRegex(self.query("UNIQUE(e.runtimes)"), rf"^{runtime}\b")

    @needs_tools("gfortran")
    def test_fortran(self):
        self.check_marks(os.environ.get("FC", "gfortran"), "constructs.f90")
        self.assertEqual({region["function"] for region in self.regions()}, {"relax", "constructs"})

    def test_newer_entry_points_of_libgomp_are_recorded_and_unknown_ones_make_a_gap(self):
        source = PROGRAMS / "newer_gomp.c"
        runtime = build("gcc", source, "-shared", "-fPIC")
        self.assertEqual(self.record(build("gcc", source, "-DPROGRAM", runtime)).stdout, "10\n")
        self.assertEqual({r["kind"]: r["nr_executions"] for r in self.regions()}, {"parallel": 1, "barrier": 5, "atomic": 10, "wait": 10})
        self.assertTrue(self.query("e.complete"))
        self.record(build("gcc", source, "-DPROGRAM", "-DUNKNOWN", runtime))
        self.assertIn("GOMP_novelty", self.query("e.gaps")[0])

    def test_templates(self):
        for compiler in COMPILERS:
            self.check_marks({"gcc": "g++", "clang": "clang++"}[compiler], "templates.cpp")
            self.assertEqual(self.regions()[0]["function"], "physics::Solver::relax")

    def test_schedules_and_counts(self):
        for compiler in COMPILERS:
            self.record(build(compiler, PROGRAMS / "constructs.c", "-O2", "-Wl,--no-as-needed", "-latomic"), OMP_SCHEDULE="guided,7")
            loops = self.query('{"{s.schedule} {s.chunk_size} {s.nr_iterations}" WHERE s IN e.profile AND s.nr_chunks > 0}')
            self.assertLessEqual({"dynamic 10 6000", "dynamic 25 1000", "guided 7 1000"}, set(loops))
            self.assertEqual(self.query("SUM(s.nr_chunks WHERE s IN e.profile AND s.chunk_size == 10)"), 600)
            self.assertIn("critical(sum)", " ".join(region["name"] for region in self.regions()))

    def test_barriers_belong_to_the_right_constructs(self):
        for seed in range(12):
            text, expected = placement.random_region(seed)
            source = self.folder / f"random{seed}.c"
            source.write_text(text)
            for compiler in COMPILERS if seed < 3 else ["gcc"]:
                with self.subTest(seed=seed, compiler=compiler):
                    self.record(build(compiler, source, f"-O{2 + seed % 2}"))
                    self.assertEqual(placement.in_order(self.query(placement.STARTS)), expected)

    def test_debug_information_may_be_separate_or_absent(self):
        program = shutil.copy(build("gcc", SOURCE / "examples" / "heat_fixed.c"), self.folder / "heat")
        self.shell("objcopy", "--only-keep-debug", program, "heat.debug")
        self.shell("objcopy", "--strip-debug", "--add-gnu-debuglink=heat.debug", program)
        self.record(program)
        self.assertEqual({(region["function"], "line" in region) for region in self.regions()}, {("main", True)})
        (self.folder / "heat.debug").unlink()
        self.assertIn("Build it with -g", " ".join(self.aslcheck("run", "--", program).stderr.split()))
        self.assertRegex(self.regions()[0]["name"], r"^parallel in main \(heat\+0x[0-9a-f]+\)$")

    def test_a_fingerprint_survives_edits(self):
        text = (SOURCE / "examples" / "triangular.c").read_text().replace("20000", "200")
        edited = "\n\n" + text.replace("    double energy = 0;", "    double energy = 0;\n#pragma omp parallel\n    x[0] = 0;")
        prints = []
        for number, version in enumerate((text, edited.replace("for reduction", "for schedule(dynamic) reduction"))):
            source = self.folder / str(number) / "pairs.c"
            source.parent.mkdir()
            source.write_text(version)
            self.record(build("gcc", source))
            prints += [region["fingerprint"] for region in self.regions() if region["kind"] == "parallel for"]
        self.assertEqual(prints[0], prints[1])

    def test_a_changed_source_is_not_quoted(self):
        source = self.folder / "pairs.c"
        source.write_text((SOURCE / "examples" / "triangular.c").read_text().replace("20000", "3000"))
        self.record(build("gcc", source))
        self.assertIn("| #pragma omp", self.aslcheck("profile.xml", "--threshold", "0", "--all").stdout)
        source.write_text("\n" + source.read_text())
        self.assertNotIn("   | ", self.aslcheck("profile.xml", "--threshold", "0", "--all").stdout)
