"""Recording traces, reading archives, and the timelines."""

import json
import random
import re
import shutil
import subprocess

from needs import needs, needs_built_in, needs_tools
from support import ASLCHECK, COMPILERS, CORPUS, EXAMPLE, PROGRAMS, SOURCE, Case, build, needs_corpus, needs_two_cpus
from test_mpi import HAZARDS, LAUNCHERS, LIBRARIES

PLANTED = SOURCE / "bench" / "planted.c"
ARCHIVE = "profile.trace"


@needs_built_in("OTF2")
@needs_tools("otf2-print")
class Tracing(Case):
    def trace(self, *command, **options):
        done = self.aslcheck("record", "--trace", "--", *command, **options)
        self.assertEqual(self.shell("otf2-print", "-A", "--silent", f"{ARCHIVE}/traces.otf2").stderr, "")
        return done

    def ranked(self, profile="profile.xml"):
        findings = json.loads(self.aslcheck(profile, "--format", "json", "--skip", "cpu_contention,mpi_startup").stdout)["findings"]
        self.assertLessEqual(sum(finding["severity"] for finding in findings), 1.001)
        self.assertNotIn("undefined", str(findings))
        return findings

    def synthetic(self, ranks=4, rounds=100, skew=0):
        flags = subprocess.run(["pkg-config", "--cflags", "--libs", "otf2"], capture_output=True, text=True).stdout.split()
        self.shell(build("gcc", PROGRAMS / "write_trace.c", *flags), f"archive{skew}", ranks, rounds, skew)
        return f"archive{skew}"

    def assert_three_views_agree(self, name):
        """The profile with its trace, the archive alone, and the profile alone."""
        both, archive = self.ranked()[0], self.ranked(ARCHIVE)[0]
        shutil.rmtree(self.folder / ARCHIVE)
        alone = self.ranked()[0]
        for finding in (both, archive, alone):
            self.assertEqual(finding["property"], name)
            self.assertAlmostEqual(finding["gain_seconds"] / alone["gain_seconds"], 1, delta=0.15)
        return both


class OpenMp(Tracing):
    @needs_two_cpus
    def test_trace_and_profile_agree(self):
        def check(compiler, case, name):
            self.trace(build(compiler, PLANTED), case)
            self.assert_three_views_agree(name)

        for compiler in COMPILERS:
            for case in (("uneven_loop", "load_imbalance"), ("long_critical", "lock_contention"), ("narrow_team", "changing_team_size")):
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: check(compiler, *case))

    @needs_two_cpus
    def test_the_critical_path_goes_through_an_awaited_task(self):
        def check():
            self.trace(build("gcc", PROGRAMS / "lookalikes.c"), "awaited")
            self.assertIn(", in task at lookalikes.c", self.findings("wait_at_taskwait")[0]["message"])
            self.assertEqual(self.query("ARGMAX(s.critical_path_time WHERE s IN e.profile).region.kind"), "task")

        self.timed(check)

    @needs_two_cpus
    def test_a_convoy_is_told_from_one_wait_in_each_region(self):
        self.timed(lambda: self.assertEqual([bool(self.trace(build("gcc", PROGRAMS / "lookalikes.c"), case) and self.findings("lock_convoy"))
                                                  for case in ("convoy", "turns")], [True, False]))

    def test_a_lock_s_acquisitions_are_numbered_in_their_order(self):
        self.trace(build("gcc", PROGRAMS / "hazards.c"), "wide")
        events = self.shell("otf2-print", f"{ARCHIVE}/traces.otf2").stdout
        self.assertEqual(re.findall(r"ACQUIRE_LOCK.* Order: (\d+)", events), [str(order) for order in range(300)])
        self.assertEqual(*(sorted(re.findall(rf"{kind}_LOCK +(\d+) .* Order: (\d+)", events)) for kind in ("ACQUIRE", "RELEASE")))

    def test_every_execution_is_a_visit(self):
        for compiler in COMPILERS:
            self.trace(build(compiler, PROGRAMS / "constructs.c", "-latomic"))
            self.assertEqual(self.query('{s.region.name WHERE s IN e.profile AND member(s.region.kind, {"critical", "taskwait"}) AND '
                                        "s.nr_executions != COUNT(v WHERE v IN e.trace.visits AND v.region == s.region AND NOT defined(v.part))}"), [])
            self.assertTrue(self.query("FORALL v IN e.trace.visits SUCH THAT NOT defined(v.parent) OR v.parent.start <= v.start AND v.end <= v.parent.end"))
            self.assertAlmostEqual(self.query("SUM(s.critical_path_time WHERE s IN e.profile) / e.wall_time"), 1, delta=0.1)
            self.aslcheck("convert", ARCHIVE, "-o", "converted.xml")
            for name in ("profile.xml", "converted.xml"):
                self.assert_valid(name)

    def test_hazards_leave_a_sound_archive(self):
        program = build("gcc", PROGRAMS / "hazards.c")
        for hazard in ("exit", "crash", "kill", "children", "exec", "threads", "deep-regions", "deep-tasks", "cancel", "league"):
            with self.subTest(hazard=hazard):
                bare = self.shell(program, hazard, status=None)
                self.assertEqual(self.trace(program, hazard, status=bare.returncode).stdout, bare.stdout)
                self.assertGreaterEqual(self.query("COUNT(e.trace.barriers)"), 10)
                self.ranked(ARCHIVE)

    def test_the_limit_cuts_the_trace_and_not_the_profile(self):
        self.aslcheck("record", "--trace", "--trace-limit", "1", "--", build("gcc", SOURCE / "bench" / "constructs.c"), "critical", 100000)
        self.assertEqual(self.query('SUM(s.nr_executions WHERE s IN e.profile AND s.region.kind == "critical")'), 100000)
        self.assertLess(self.query("COUNT(e.trace.visits)"), 30000)
        self.assertIn("--trace-limit", self.aslcheck("profile.xml").stdout)
        self.assertFalse(self.query("e.complete", ARCHIVE))

    def test_the_trace_of_another_run_is_not_taken(self):
        program = build("gcc", PROGRAMS / "hazards.c")
        self.trace(program)
        shutil.copy(self.folder / "profile.xml", self.folder / "older.xml")
        self.trace(program)
        self.assertIn("another run", self.aslcheck("older.xml", status=None).stderr)


@needs(LIBRARIES, "Open MPI or MPICH")
class Mpi(Tracing):
    def commands(self, source, *flags, nr_ranks=2, compiler="mpicc"):
        self.environment |= {"OMP_NUM_THREADS": "1", "OMP_PROC_BIND": "false"}
        return [([*LAUNCHERS[library], "-np", nr_ranks], build(f"{compiler}.{library}", source, *flags)) for library in LIBRARIES]

    @needs_two_cpus
    def test_a_wait_names_the_late_rank(self):
        def check(command, case, name, rank):
            self.trace(*command, case)
            self.assertIn(f"late one is rank {rank}", self.assert_three_views_agree(name)["message"])

        for mpirun, program in self.commands(SOURCE / "bench" / "planted_mpi.c", "-w")[-1:]:
            for case in (("late_sender", "late_sender", 0), ("late_receiver", "late_receiver", 1), ("reduce", "wait_at_collective", 1)):
                with self.subTest(case=case):
                    self.timed(lambda: check([*mpirun, program], *case))

    @needs_two_cpus
    def test_a_posted_receive_whose_rank_is_away_is_late(self):
        def check(mpirun, program):
            self.trace(*mpirun, program, "absent")
            top = self.ranked()[0]
            self.assertEqual(top["property"], "late_receiver")
            self.assertIn("before MPI_Wait", top["message"])

        for command in self.commands(PROGRAMS / "mpi_lookalikes.c", "-w")[-1:]:
            self.timed(lambda: check(*command))

    def test_every_kind_of_message_is_matched(self):
        for mpirun, program in self.commands(PROGRAMS / "mpi_everything.c", "-O1", "-w"):
            self.trace(*mpirun, program)
            listing = self.shell("otf2-print", f"{ARCHIVE}/traces.otf2").stdout
            self.assertEqual(self.query("COUNT(e.trace.messages)"), listing.count("\nMPI_SEND ") + listing.count("\nMPI_ISEND "))
            self.assertEqual(listing.count("\nMPI_ISEND "), listing.count("\nMPI_ISEND_COMPLETE "))
            self.assertTrue(self.query("FORALL m IN e.trace.messages SUCH THAT m.send.start <= m.receive.end"))
            self.assertTrue(self.query("COUNT(e.trace.collectives) > 10"))

    @needs("mpich" in LIBRARIES, "MPI 4")
    def test_an_exchange_with_one_request(self):
        mpirun, program = self.commands(HAZARDS)[-1]
        self.trace(*mpirun, program, "exchanges")
        self.assertEqual(self.query("COUNT(e.trace.messages)"), 10)

    def test_fortran(self):
        for mpirun, program in self.commands(PROGRAMS / "mpi_bindings.F90", "-DMODULE=mpi_f08", "-DTYPED", compiler="mpif90"):
            self.trace(*mpirun, program)
            self.assertEqual(self.query("SUM(m.size WHERE m IN e.trace.messages)"), 400)

    def test_a_rank_that_aborts_leaves_a_partial_trace(self):
        for mpirun, program in self.commands(HAZARDS, nr_ranks=3)[-1:]:
            self.trace(*mpirun, program, "abort", 1, status=None)
            self.assertEqual(self.query('"{e.complete} {COUNT(c WHERE c IN e.trace.collectives AND COUNT(c.members) == 3)}"', ARCHIVE), "false 10")

    def test_a_launcher_for_each_rank_gives_one_trace(self):
        for mpirun, program in self.commands(HAZARDS, nr_ranks=3)[-1:]:
            self.shell(*mpirun, ASLCHECK, "record", "--trace", "--", program)
            self.assertEqual(self.query("COUNT(e.trace.threads)"), 3)
            self.assertEqual(sorted(path.name for path in self.folder.iterdir()), [ARCHIVE, "profile.xml"])


class Archives(Tracing):
    def test_skewed_clocks_give_the_same_finding(self):
        for skew in (0, 5_000_000):
            archive = self.synthetic(skew=skew)
            top = self.ranked(archive)[0]
            self.assertEqual(top["property"], "late_sender")
            self.assertIn("rank 0, in work", top["message"])
            self.assertAlmostEqual(top["gain_seconds"], 100 * 199e-6 / 4, 6)
            self.assertTrue(self.query("FORALL m IN e.trace.messages SUCH THAT m.send.start <= m.receive.end", archive))

    def test_a_pattern_of_the_user_s_own(self):
        (self.folder / "own.asl").write_text("""
            CLASS Pattern { int root; }
            PATTERN answer(Experiment e) {
                ROOT: MpiMessage first IN e.trace.messages;
                RELATED: MpiMessage second IN e.trace.messages;
                CONSTRAINT: second.receive.thread == first.send.thread AND second.receive.start == first.send.end;
                EXPORT: bytes size = first.size + second.size;
            }""")
        self.assertEqual(self.aslcheck("query", self.synthetic(), "own.asl", "SUM(a.size WHERE a IN answer(e)) == 6400").stdout, "true\n")

    def test_a_damaged_archive_is_refused_or_read(self):
        self.environment["ASAN_OPTIONS"] = "detect_leaks=0"  # libotf2 does not free what it has read of a damaged file
        archive = self.folder / self.synthetic(rounds=20)
        chance = random.Random(1)
        for name in ("traces.otf2", "traces.def", "traces/1.evt"):
            whole = (archive / name).read_bytes()
            (archive / name).write_bytes(whole[:len(whole) // 3])
            self.assertRegex(self.aslcheck(archive, status=2).stderr, r"^\S*traces\S*: error: ")
            for _ in range(12):
                changed = bytearray(whole)
                changed[chance.randrange(len(whole))] = chance.randrange(256)
                (archive / name).write_bytes(changed)
                self.assertIn(self.aslcheck(archive, status=None).returncode, (0, 2))
            (archive / name).write_bytes(whole)
        anchor = (archive / "traces.otf2").read_bytes()
        (archive / "traces.otf2").write_bytes(anchor[:46] + b"\0\0\0\xff\xff\xff\x7f" + anchor[53:])
        self.assertIn("more properties than it can hold", self.aslcheck(archive, status=2).stderr)
        (archive / "traces.otf2").write_bytes(anchor)
        (archive / "traces" / "0.def").write_bytes(b"cut")
        self.assertIn("0.def", self.aslcheck(archive, status=2).stderr)
        (archive / "traces" / "0.def").unlink()
        (archive / "traces" / "1.evt").unlink()
        self.assertIn("1.evt", self.aslcheck(archive, status=2).stderr)

    def test_perfetto_has_every_visit_and_the_worst_instance(self):
        self.aslcheck(self.synthetic(), "-o", "run.perfetto.json")
        events = json.loads((self.folder / "run.perfetto.json").read_text())["traceEvents"]
        named = lambda name: [event for event in events if event["name"] == name]
        self.assertEqual([len(named("work")), len(named("message"))], [400, 800])
        mark, = named("worst late_sender")
        receive, = [event for event in named("MPI_Recv") if (event["ts"], event["dur"]) == (mark["ts"], mark["dur"])]
        self.assertEqual(receive["args"], {"waited_ns": 199000, "for": "rank 0", "which_was_in": "work"})
        self.assertIn("--trace", self.aslcheck(EXAMPLE, "-o", "none.perfetto.json", status=2).stderr)
        self.assertFalse((self.folder / "none.perfetto.json").exists())

    def test_the_page_has_a_timeline_of_few_threads(self):
        page = self.aslcheck(self.synthetic(ranks=40), "--threshold", "0.01", "--format", "html").stdout
        data, _ = json.JSONDecoder().raw_decode(page, page.index(">", page.index('id="data"')) + 1)
        timeline = data["findings"][0]["timeline"]
        self.assertEqual((timeline["length"], len(timeline["rows"])), (201000, 8))
        self.assertEqual([row["name"] for row in timeline["rows"] if row["is_awaited"] or row["is_worst"]], ["rank 0", "rank 1"])

    @needs_corpus
    def test_other_tools_archives(self):
        for folder, name, seconds in (("late-sender-scorep", "late_sender", 0.1), ("late-sender-eztrace", "late_sender", 0.1),
                                      ("critical-scorep", "lock_contention", 0.198)):
            top = self.ranked(CORPUS / "otf2" / folder)[0]
            self.assertEqual(top["property"], name)
            self.assertAlmostEqual(top["gain_seconds"], seconds, delta=0.005)
