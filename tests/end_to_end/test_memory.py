"""--memory: sampled pages, the first-touch record and exact counts, against figures worked out on paper."""

import functools
import re
import subprocess
import tempfile
from pathlib import Path

from support import ASLCHECK, BINARIES, COMPILERS, PROGRAMS, Case, build, line_with, needs_perf, needs_two_cpus

PLACEMENT = PROGRAMS / "placement.c"
SHARING = PROGRAMS / "sharing.c"
# placement.c sweeps 2^21 doubles ten times, and the second thread's half is remote.
ACCESSES = 10 * 2**21
TRANSFERS = ACCESSES // 8


@functools.lru_cache(maxsize=None)
def instrument(compiler, source):
    folder = Path(tempfile.mkdtemp(dir=BINARIES.name))
    for step in (["-c", source, "-o", "part.o"], ["part.o", "-o", "program"]):
        done = subprocess.run([ASLCHECK, "instrument", compiler, "-O2", "-g", "-fopenmp", "-Werror", *step], cwd=folder,
                              capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return folder / "program"


class MemoryCase(Case):
    def watch(self, *command, **options):
        return self.aslcheck("record", "--numa-nodes", "2", "--", *command, **options)

    def accesses(self, line):
        watched = f"{{s IN e.profile WITH s.region.line == {line} AND defined(s.sums.accessed_variables)}}"
        rows = self.query(f"{{v WHERE w IN {watched}, v IN w.sums.accessed_variables}}")
        return {row["var_name"]: row for row in rows}


class Sampling(MemoryCase):
    def check_serial_placement(self, command, variable, toucher):
        def check():
            self.watch(*command)
            found = self.findings("remote_access_to_variable")
            self.assertEqual([finding["arguments"]["var"] for finding in found], [variable])
            self.assertIn("model", found[0]["message"])
            self.assertEqual([part["property"] for part in found[0]["findings"]], ["serial_first_touch"])
            self.assertIn(f"at {toucher} ", found[0]["findings"][0]["message"])
            counts = self.accesses(found[0]["location"]["line"])[variable]
            self.assertAlmostEqual(counts["nr_remote_accesses"], TRANSFERS / 2, delta=0.1 * TRANSFERS)

        self.timed(check)

    def test_globals_and_heap_blocks_name_their_first_toucher(self):
        block = f"the block from placement.c:{line_with(PLACEMENT, 'allocation')}"
        rows = f"the block from placement.c:{line_with(PLACEMENT, 'rows')}"
        for compiler in COMPILERS:
            for case, variable, mark in (("globals", "by_one", "fill"), ("phases", "by_one", "fill"), ("heap", block, "fill"),
                                         ("part", "roomy", "fill"), ("master", "by_one", "fill"), ("rows", rows, "filling"),
                                         ("memset", block, "memset"), ("fread", block, "fread")):
                with self.subTest(compiler=compiler, case=case):
                    self.check_serial_placement([build(compiler, PLACEMENT), case], variable, f"placement.c:{line_with(PLACEMENT, mark)}")
        self.assert_valid()

    def test_a_container_is_named_by_the_users_line(self):
        place = f"placement.cpp:{line_with(PROGRAMS / 'placement.cpp', 'allocation')}"
        for level in ("-O2", "-Og"):
            self.check_serial_placement([build("g++", PROGRAMS / "placement.cpp", level)], f"the block from {place}", place)

    def test_fortran_variables_and_io(self):
        source = PROGRAMS / "placement.f90"
        program = build("gfortran", source)
        self.assertEqual(self.watch(program).stdout, self.shell(program).stdout)
        found = self.findings("remote_access_to_variable")
        gathered = [part for finding in found if "var" not in finding["arguments"] for part in finding["findings"]]
        self.assertEqual({finding["arguments"]["var"] for finding in found + gathered if "var" in finding["arguments"]},
                         {"field", "scratch", f"the block from placement.f90:{line_with(source, 'allocation')}"})

    def test_a_changed_distribution_and_a_healthy_one(self):
        def check():
            self.watch(build("gcc", PLACEMENT), "reverse")
            (found,) = self.findings("remote_access_to_variable")
            self.assertEqual([part["property"] for part in found["findings"]], ["changing_distribution"])
            self.watch(build("gcc", PLACEMENT), "healthy")
            self.assertEqual(self.accesses(line_with(PLACEMENT, "sweep")).keys(), {"by_one", "by_all"})
            self.assertEqual(self.findings("remote_access_to_variable"), [])

        self.timed(check)

    def test_the_id_of_a_heap_finding_survives_moved_lines(self):
        ids = []
        for padding in (0, 3):
            (self.folder / "moved.c").write_text("\n" * padding + PLACEMENT.read_text())
            self.shell("gcc", "-O2", "-g", "-fopenmp", "moved.c")
            self.timed(lambda: (self.watch("./a.out", "heap"), self.assertTrue(self.findings("remote_access_to_variable"))))
            ids.append(self.findings("remote_access_to_variable")[0]["id"])
        self.assertEqual(ids[0], ids[1])

    def test_options(self):
        self.aslcheck("record", "--remote-access-time", "95ns", "--", build("gcc", PLACEMENT))
        self.assertEqual(self.query('"{e.system.remote_access_time} {e.system.remote_access_time_source} {e.memory_method}"'),
                         "95 ns given sampled")
        for option, value in (("--numa-nodes", "0"), ("--numa-nodes", "two"), ("--remote-access-time", "95")):
            self.assertIn(f"{option} {value}: expected", self.aslcheck("record", option, value, "--", "true", status=2).stderr)


class Harmless(MemoryCase):
    def setUp(self):
        super().setUp()
        self.shell("gcc", "-shared", "-fPIC", PROGRAMS / "mock_mpi.c", "-o", "libmpi.so.40")

    def test_results_do_not_change(self):
        source = PROGRAMS / "memory_hazards.c"
        cases = re.findall(r'\{"(\w+)", \1\}', source.read_text())
        self.assertGreaterEqual(len(cases), 10)
        for compiler, flags in [(compiler, ()) for compiler in COMPILERS] + [("gcc", ("-D_FORTIFY_SOURCE=2",))]:
            for case in cases:
                with self.subTest(compiler=compiler, flags=flags, case=case):
                    bare = self.shell(build(compiler, source, *flags), case, status=None)
                    watched = self.watch(build(compiler, source, *flags), case, status=bare.returncode)
                    self.assertEqual(watched.stdout, bare.stdout)
                    self.assertEqual("No pages were sampled" in watched.stderr, case in ("asynchronous", "late_library"))

    @needs_perf
    def test_with_mpi_only_first_touches_are_recorded(self):
        self.shell("gcc", "-O2", "-g", "-fopenmp", PLACEMENT, "-Wl,--no-as-needed", "./libmpi.so.40")
        self.assertIn("unsafe with libmpi.so.40", self.watch("./a.out").stderr)
        report = self.report()
        self.assertIn("remote_access_to_variable", [skipped.get("property") for skipped in report.findall("skipped")])
        if "[always]" not in Path("/sys/kernel/mm/transparent_hugepage/enabled").read_text():
            (note,) = [note.text for note in report.findall("note") if note.get("property") == "serially_placed_variable"]
            self.assertIn(f"by_one (16 MiB) at placement.c:{line_with(PLACEMENT, 'fill')}", note)


class Exact(MemoryCase):
    def test_counts_are_those_on_paper(self):
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler):
                self.watch(instrument(compiler, PLACEMENT))
                counts = self.accesses(line_with(PLACEMENT, "sweep"))
                names = ("nr_accesses", "nr_remote_accesses", "nr_transfers", "nr_remote_transfers", "nr_serially_placed")
                self.assertEqual([counts["by_one"][name] for name in names],
                                 [ACCESSES, ACCESSES // 2, TRANSFERS, TRANSFERS // 2, TRANSFERS // 2])
                self.assertEqual([counts["by_all"][name] for name in names], [2 * ACCESSES, 0, TRANSFERS, 0, 0])
                self.assertEqual(self.findings("*_sharing"), [])

    def test_memset_and_fread_place_pages(self):
        for case in ("memset", "fread"):
            self.watch(instrument("gcc", PLACEMENT), case)
            self.assertIn(f"at placement.c:{line_with(PLACEMENT, case)} ",
                          self.findings("remote_access_to_variable")[0]["findings"][0]["message"])

    def test_a_library_that_was_not_rebuilt_places_pages(self):
        self.watch(instrument("gcc", PLACEMENT), "library")
        self.assertEqual([part["property"] for part in self.findings("remote_access_to_variable")[0]["findings"]], ["serial_first_touch"])

    def test_fortran(self):
        self.watch(instrument("gfortran", PROGRAMS / "placement.f90"))
        counts = self.accesses(line_with(PROGRAMS / "placement.f90", "parallel do"))
        self.assertEqual([counts[name]["nr_remote_accesses"] for name in ("field", "scratch")], [10 * 2**19] * 2)

    def test_false_sharing_and_its_padded_twin(self):
        place = f"sharing.c:{line_with(SHARING, 'count')}"
        block = f"the block from sharing.c:{line_with(SHARING, 'allocation')}"
        for compiler in COMPILERS:
            for case, variable in {"global": "counts", "heap": block, "stack": "the initial thread's stack",
                                   "handed": "counts", "padded": None}.items():
                with self.subTest(compiler=compiler, case=case):
                    self.assertEqual(self.watch(instrument(compiler, SHARING), case, 100000).stdout.split()[0], "100000")
                    found = self.findings("*_sharing")
                    self.assertEqual([(finding["property"], finding["arguments"]["var"]) for finding in found],
                                     [("false_sharing", variable)] if variable else [])
                    for finding in found:
                        self.assertRegex(finding["message"], rf"byte (0 .* at {place}, .* byte 8|8 .* at {place}, .* byte 0) at {place},")
        self.watch(instrument("gcc", SHARING), "global", 1000)
        self.assert_valid()

    @needs_two_cpus
    def test_true_sharing_is_not_false(self):
        def check(compiler, case, variable):
            self.assertEqual(self.watch(instrument(compiler, SHARING), case, 200000).stdout.split()[0], "200000")
            self.assertEqual([(finding["property"], finding["arguments"]["var"]) for finding in self.findings("*_sharing")],
                             [("true_sharing", variable)])

        for compiler in COMPILERS:
            self.timed(lambda: check(compiler, "atomic", "total"))
            self.timed(lambda: check(compiler, "real", "real_total"))

    def test_an_instrumented_program_runs_on_its_own(self):
        self.assertEqual(self.shell(instrument("gcc", SHARING), "atomic", 200000).stdout.split()[0], "200000")
        self.assertIn("no such command", self.aslcheck("instrument", "no-compiler", "a.c", status=2).stderr)
