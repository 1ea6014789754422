"""MPI programs on Open MPI and MPICH, over shared memory."""

import os
import re
import shutil
import time

from needs import is_built_in, needs, needs_of_machine
from support import ASLCHECK, BUCKETS, PROGRAMS, SOURCE, Case, build, line_with, needs_perf, needs_two_cpus

LAUNCHERS = {
    "openmpi": ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader", "--mca", "osc", "sm",
                "--mca", "oob_tcp_if_include", "lo"],
    "mpich": ["env", "UCX_TLS=self,sm", "mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"],
}
LIBRARIES = [library for library in LAUNCHERS if shutil.which(f"mpicc.{library}") and shutil.which(f"mpirun.{library}")]
HAZARDS = PROGRAMS / "mpi_hazards.c"
LOOKALIKES = PROGRAMS / "mpi_lookalikes.c"
PLANTED = SOURCE / "bench" / "planted_mpi.c"


class Mpi:
    """The tests that both libraries get."""

    def setUp(self):
        super().setUp()
        self.environment |= {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}

    def mpirun(self, nr_ranks=2):
        return [*LAUNCHERS[self.library], "-np", nr_ranks]

    def built(self, source, *flags):
        return build(f"mpicc.{self.library}", source, *flags)

    def calls(self, function, attribute="nr_calls"):
        return self.query(f'SUM(s.mpi_calls.{attribute} WHERE s IN e.profile AND s.region.mpi_function == "{function}")')

    def ranked(self):
        return [finding for finding in self.findings("*") if finding["property"] not in ("mpi_startup", "cpu_contention")]

    def assert_time_adds_up(self):
        self.assertAlmostEqual(self.time_in((*BUCKETS, "mpi")) / self.query("duration(e.program, e)"), 1, delta=0.01)
        self.assertLessEqual(sum(finding["severity"] for finding in self.findings("*")), 1.001)

    def test_each_call_keeps_its_result_and_has_its_line_and_bytes(self):
        source = PROGRAMS / "mpi_everything.c"
        command = [*self.mpirun(), self.built(source, "-O1", "-w")]
        self.assertEqual(sorted(self.record(*command).stdout.split()), sorted(self.shell(*command).stdout.split()))
        found = self.query('{"{s.region.line:exact} {s.region.mpi_function} {s.mpi_calls.nr_bytes:exact}" WHERE s IN e.profile AND defined(s.mpi_calls)}')
        expected = [f"{source.read_text().count(chr(10), 0, call.start()) + 1} {call[1]} {call[2]}"
                    for call in re.finditer(r"(MPI_\w+)\([^;]*; +/\* (\d+) \*/", source.read_text())]
        self.assertGreater(len(expected), 50)
        self.assertEqual(set(expected) - set(found), set())
        self.assertTrue(self.query("e.complete"))
        self.assert_time_adds_up()
        self.assert_valid()

    def test_who_sends_how_much_to_whom(self):
        self.record(*self.mpirun(3), self.built(PROGRAMS / "mpi_traffic.c"))
        self.assertEqual(self.query('{"{t.sender} {t.receiver} {t.nr_messages} {t.nr_bytes:exact}" WHERE t IN e.mpi_traffic}'),
                         ["0 1 3 120", "0 2 1 4", "1 0 1 4", "1 2 3 120", "2 0 3 120", "2 1 1 4"])
        self.assertRegex(self.aslcheck("show", "profile.xml").stdout, r"from \\ to +0 +1 +2\n +0 +- +120 B +4 B\n")
        if self.library == "mpich" and shutil.which("chromium"):
            self.assertIn("From rank 2 to rank 0: 120 B in 3 messages", self.page("profile.xml"))

    @needs_two_cpus
    @needs_perf
    def test_a_wait_names_the_calls_that_it_came_through(self):
        source = PROGRAMS / "mpi_callers.c"

        def check(*command):
            self.shell(*command, self.built(source))
            (caller,) = self.findings("late_sender")[0]["callers"]
            self.assertEqual((caller["function"], caller["line"]), ("exchange", line_with(source, "waiting")))
            self.assertEqual([outer["line"] - line_with(source, "long") for outer in caller["callers"]], [0, 1])

        self.timed(lambda: check(ASLCHECK, "record", "--", *self.mpirun()))
        self.timed(lambda: check(*self.mpirun(), ASLCHECK, "record", "--"))

    @needs_two_cpus
    def test_planted_waiting_is_found_at_its_line(self):
        def check(case, names, mark):
            self.record(*self.mpirun(), self.built(PLANTED, "-w"), case)
            top = self.ranked()[0]
            self.assertEqual([top["property"], *[part["property"] for part in top["findings"]]][:len(names)], names)
            self.assertIn(line_with(PLANTED, mark) - top["location"]["line"], (0, 1))
            self.assertAlmostEqual(top["gain_seconds"], 0.2, delta=0.06)
            self.assert_time_adds_up()

        for case in (("large_late_sender", ["late_sender", "slow_rank"], "late_sender"), ("late_receiver", ["late_receiver"], "late_receiver"),
                     ("polling", ["busy_polling"], "polling"), ("broadcast", ["wait_at_collective", "late_broadcast"], "broadcast"),
                     ("hybrid", ["wait_at_collective"], "hybrid")):
            with self.subTest(case=case[0]):
                self.timed(lambda: check(*case))

    @needs_two_cpus
    def test_slow_transfers_are_not_called_waiting(self):
        def check(case):
            self.record(*self.mpirun(), self.built(LOOKALIKES, "-w"), case)
            self.assertLess(self.query("SUM(coalesce(s.sums.mpi_wait, 0) WHERE s IN e.profile) / duration(e.program, e)"), 0.12)
            self.assertEqual(self.findings("many_small_messages") if case == "header" else [], [])
            self.assert_time_adds_up()

        for case in ("columns", "fields", "header", "tested", "overlap", "typed"):
            with self.subTest(case=case):
                self.timed(lambda: check(case))

    @needs_two_cpus
    def test_waiting_that_is_hard_to_see_is_not_called_transfer(self):
        def check():
            self.record(*self.mpirun(), self.built(LOOKALIKES, "-w"), "brief")
            self.assertGreater(self.calls("MPI_Allreduce", "possible_wait") + self.calls("MPI_Allreduce", "wait_for_group"), 0.15)
            self.record(*self.mpirun(), self.built(LOOKALIKES, "-w"), "roomy")
            self.assertAlmostEqual(self.calls("MPI_Wait", "wait_for_sender"), 0.12, delta=0.04)

        self.timed(check)

    @needs_two_cpus
    def test_fortran_through_all_three_bindings(self):
        source = PROGRAMS / "mpi_bindings.F90"
        for flags in (["-fallow-argument-mismatch", "-w"], ["-DMODULE=mpi"], ["-DMODULE=mpi_f08", "-DTYPED"]):
            with self.subTest(flags=flags):
                self.assertEqual(self.record(*self.mpirun(), build(f"mpif90.{self.library}", source, *flags)).stdout.split(), ["3"])
                self.assertEqual([self.calls("MPI_Waitall"), self.calls("MPI_Isend", "nr_bytes"), self.calls("MPI_Allreduce", "nr_bytes")], [10, 400, 120])
                self.assertEqual(self.findings("late_sender")[0]["location"]["line"], line_with(source, "late"))
                self.assertGreater(self.calls("MPI_Waitall", "wait_for_sender"), 0.08)

    def test_fortran_calls_without_a_line_of_their_own_are_told_apart(self):
        source = PROGRAMS / "mpi_call_lines.f90"
        expected = {f"{number} {2 * int(line.split('!')[1])}" for number, line in enumerate(source.read_text().splitlines(), 1) if "call mpi" in line.lower()}
        for level in ("-O0", "-O2"):
            self.record(*self.mpirun(), build(f"mpif90.{self.library}", source, level))
            self.assertEqual(set(self.query('{"{s.region.line} {s.nr_executions}" WHERE s IN e.profile AND defined(s.mpi_calls)}')), expected, level)

    @needs_two_cpus
    def test_a_persistent_collective_waits_for_its_group(self):
        def check(*options):
            self.aslcheck("record", *options, "--", *self.mpirun(), self.built(LOOKALIKES), "persistent")
            self.assertEqual(self.ranked()[0]["property"], "wait_at_collective")

        self.timed(check)
        if is_built_in("OTF2"):
            self.timed(lambda: check("--trace"))

    @needs_two_cpus
    def test_failing_tests_are_all_counted_and_the_work_between_them_is_not_polling(self):
        def check():
            self.record(*self.mpirun(), self.built(LOOKALIKES), "eager")
            self.assertEqual(self.calls("MPI_Iprobe", "nr_failed_tests") % 10000, 0)
            self.assertTrue(0 < self.calls("MPI_Iprobe", "polling") < 0.3 * self.query("SUM(s.sums.work WHERE s IN e.profile)"))

        self.timed(check)

    @needs_two_cpus
    @needs(is_built_in("OTF2"), "OTF2")
    def test_launchers_on_one_node_share_a_clock(self):
        def check():
            self.shell(*self.mpirun(), ASLCHECK, "record", "--trace", "--", self.built(PLANTED), "late_sender")
            self.assertEqual(self.ranked()[0]["property"], "late_sender")
            self.assertNotIn("clocks were", self.aslcheck("profile.xml").stdout)

        self.timed(check)

    def test_a_launcher_for_each_rank_gives_one_profile_and_one_report(self):
        done = self.shell(*self.mpirun(3), ASLCHECK, "run", "--", self.built(HAZARDS))
        self.assertEqual(done.stderr.count("in 3 processes"), 1)
        self.assertEqual(self.query('"{e.complete} {SUM(k.rank * k.process WHERE k IN e.ranks)}"'), "true 5")
        self.assertEqual(self.calls("MPI_Allreduce"), 30)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["profile.xml"])
        self.assert_time_adds_up()

    def test_a_rank_that_fails_leaves_a_partial_profile(self):
        for case, rank, launches_each in (("abort", 1, False), ("leave", 1, False), ("abort", 0, True), ("kill", 1, True)):
            with self.subTest(case=case, rank=rank, launches_each=launches_each):
                (self.folder / "profile.xml").unlink(missing_ok=True)
                record = [ASLCHECK, "record", "--"]
                self.shell(*(self.mpirun() + record if launches_each else record + self.mpirun()), self.built(HAZARDS), case, rank, status=None)
                deadline = time.time() + 15
                while (self.folder / "profile.xml.ranks").exists() and time.time() < deadline:
                    time.sleep(0.05)
                self.assertEqual((self.query("e.complete"), self.calls("MPI_Allreduce")), (False, 20))
                # mpirun may return while the ranks that it has killed are still dying.
                self.assertRegex(self.aslcheck("profile.xml").stdout, "without MPI_Finalize|was still running")

    def test_calls_from_several_threads_at_once(self):
        self.record(*self.mpirun(1), self.built(HAZARDS), "threads")
        self.assertEqual([self.calls("MPI_Sendrecv"), self.calls("MPI_Sendrecv", "nr_bytes")], [600, 4800])
        self.assert_time_adds_up()


@needs("openmpi" in LIBRARIES, "Open MPI")
class OpenMpi(Mpi, Case):
    library = "openmpi"

    def test_many_ranks_are_summed_up(self):
        self.record(*self.mpirun(32), self.built(HAZARDS), "late", 5)
        self.assertEqual([self.query("COUNT(e.ranks)"), self.calls("MPI_Allreduce"), len(self.regions())], [32, 320, 4])
        shown = self.aslcheck("show", "profile.xml").stdout
        self.assertRegex(shown, r"\n *median ")
        self.assertRegex(shown, r"320 +1.25 KiB .* MPI_Allreduce at mpi_hazards.c")
        self.assertEqual(len(re.findall(r"(?m)^ *\d+\.0  ", shown)), 3)  # rows of single threads
        self.assert_time_adds_up()

    def test_threads_that_are_bound_to_one_core(self):
        self.record(*self.mpirun(1), "--bind-to", "hwthread", self.built(SOURCE / "examples" / "rows.c"), OMP_NUM_THREADS="2")
        self.assertEqual([part["property"] for part in self.findings("oversubscription")[0]["findings"]], ["rank_bound_to_one_core"])
        self.assert_time_adds_up()


@needs("mpich" in LIBRARIES, "MPICH")
class Mpich(Mpi, Case):
    library = "mpich"

    def test_calls_of_mpi_4(self):
        self.assertIn("without MPI_Init", self.record(*self.mpirun(), self.built(HAZARDS), "session").stderr)
        self.record(*self.mpirun(), self.built(HAZARDS), "exchanges")
        self.assertEqual([self.query("e.complete"), self.calls("MPI_Isendrecv")], [True, 10])
        self.assertGreater(self.calls("MPI_Wait", "wait_for_sender"), 0.05)

    def test_large_counts_persistent_collectives_and_partitions(self):
        self.assertEqual(self.record(*self.mpirun(), self.built(HAZARDS), "newer").stdout, "1 6\n")
        self.assertEqual([self.calls(name) for name in ("MPI_Allreduce", "MPI_Bcast_init", "MPI_Psend_init", "MPI_Pready_range")], [22, 2, 1, 1])
        self.assertEqual([self.calls("MPI_Allreduce", "nr_bytes"), self.query("e.complete")], [20 * 4 + 2 * 32, True])

    def test_a_call_without_a_wrapper_makes_a_gap(self):
        (self.folder / "novelty.c").write_text("int MPIX_Novelty(void) { return 0; }")
        (self.folder / "call.c").write_text("int MPIX_Novelty(void); __attribute__((constructor)) void call(void) { MPIX_Novelty(); }")
        self.shell("gcc", "-shared", "-fPIC", "novelty.c", "-o", "libmpi_novelty.so")
        self.record(*self.mpirun(), self.built(HAZARDS, self.folder / "call.c", self.folder / "libmpi_novelty.so"))
        self.assertIn("MPIX_Novelty", self.query("e.gaps")[0])

    @needs_of_machine(os.environ.get("MPI4PY_PYTHON"), "a Python with mpi4py on MPICH in MPI4PY_PYTHON")
    def test_mpi4py(self):
        script = ("import array; from mpi4py import MPI; a = array.array('d', [1]); "
                  "[MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, a) for _ in range(5)]; MPI.COMM_WORLD.rank or print(a[0])")
        self.assertEqual(self.aslcheck("record", "--mpi", "--", *self.mpirun(), os.environ["MPI4PY_PYTHON"], "-c", script).stdout, "32.0\n")
        self.assertEqual([self.calls("MPI_Allreduce"), self.query("e.gaps")], [10, []])

    def test_the_network_s_speeds_are_constants(self):
        def waiting(*definitions):
            self.aslcheck("record", *definitions, "--", *self.mpirun(), self.built(PLANTED, "-w"), "large_late_sender")
            return self.query("SUM(coalesce(s.sums.mpi_wait, 0) WHERE s IN e.profile AND defined(s.mpi_calls.wait_for_sender))")

        self.assertGreater(waiting(), 0.1)
        self.assertEqual(waiting(*(f"--define=mpi_{grade}_latency_on_node=100s" for grade in ("quick", "usual", "slowest"))), 0)

    def test_a_million_tests_take_no_room(self):
        sizes = []
        for count in (10**4, 10**6):
            self.record(*self.mpirun(1), self.built(HAZARDS), "tests", count)
            self.assertEqual(self.calls("MPI_Test", "nr_failed_tests"), count)
            sizes.append((self.query("e.peak_memory"), (self.folder / "profile.xml").stat().st_size))
        self.assertLess(sizes[1][0], sizes[0][0] + 2**20)
        self.assertLess(sizes[1][1], 1.3 * sizes[0][1])

    def test_launchers_with_names_of_their_own_each_write_a_profile(self):
        self.shell(*self.mpirun(), "sh", "-c", f"{ASLCHECK} record -o rank$PMI_RANK.xml -- {self.built(HAZARDS)}")
        for name in ("rank0.xml", "rank1.xml"):
            self.assertIn("Only 1 of 2 ranks", self.aslcheck(name).stdout)

    def test_a_library_that_is_opened_later_needs_the_option(self):
        module = self.built(HAZARDS, "-shared", "-fPIC")
        for mode, options, count in (("RTLD_LOCAL", ["--mpi"], 10), ("RTLD_GLOBAL", [], 0)):
            done = self.aslcheck("record", *options, "--", "python3", "-c", f"import ctypes; ctypes.CDLL('{module}', ctypes.{mode}).main(0, None)",
                                 UCX_TLS="self,sm")
            self.assertEqual((self.calls("MPI_Allreduce"), "Record with --mpi" in done.stderr), (count, not count))


class WithoutMpi(Case):
    def test_an_unknown_library_gets_a_message(self):
        self.shell("gcc", "-shared", "-fPIC", PROGRAMS / "other_mpi.c", "-o", "libmpi_other.so")
        self.shell("gcc", "-DPROGRAM", PROGRAMS / "other_mpi.c", "-L.", "-lmpi_other", "-Wl,-rpath,$ORIGIN")
        self.assertIn("neither Open MPI nor", self.record("./a.out").stderr)

    def test_a_wrong_constant_of_the_network_is_refused_before_the_run(self):
        for command in ("record", "run"):
            for definition, cause in (("mpi_length_spread=0", "must be a number above 0"), ("mpi_lenght_spread=2", "mpi_lenght_spread")):
                self.assertIn(cause, self.aslcheck(command, "--define", definition, "--", "touch", "ran", status=2).stderr)
                self.assertFalse((self.folder / "ran").exists())

    def test_other_programs_do_not_get_the_wrappers(self):
        self.assertNotIn("libaslcheck-mpi", self.record("cat", "/proc/self/maps").stdout)
