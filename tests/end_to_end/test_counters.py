"""--counters, with the kernel's software events, which need no hardware counters."""

import os
import re
import subprocess
from pathlib import Path

from needs import OF_MACHINE, needs_built_in, needs_of_machine
from support import COMPILERS, PROGRAMS, Case, build, needs_perf

FAULTS = "perf::PAGE-FAULTS"
needs_papi = needs_built_in("PAPI")


class Counting:
    def count(self, events, compiler="gcc", **variables):
        return self.aslcheck("record", "--counters", events, "--", build(compiler, PROGRAMS / "faults.c"), **variables)

    def faults(self, name_start):
        return self.query(f'SUM(counter(s.region, e, "{FAULTS}") WHERE s IN e.profile AND starts_with(s.region.name, "{name_start}"))')

    def test_events_go_to_their_regions_and_threads(self):
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler):
                self.assertEqual(self.count(f"{FAULTS.lower()},perf::TASK-CLOCK", compiler).stderr, "")
                for name, pages in {"for": 8192, "critical": 2048, "serial code after": 2048}.items():
                    self.assertTrue(pages <= self.faults(name) <= pages + 100, name)
                each = self.query('{"{t.thread} {floor(c.value / 128)}" WHERE s IN {f IN e.profile WITH f.region.kind == "for"}, '
                                  f't IN s.thread_sums, c IN t.counters AND c.name == "{FAULTS}"}}')
                self.assertEqual(each, ["0 32", "1 32"])
        self.assert_valid()
        self.assertRegex(self.aslcheck("show", "profile.xml").stdout, r"(?s)Counters.*8,[12]\d\d .*for at.*fault_stalls")

    def test_an_event_that_cannot_be_counted_costs_no_other(self):
        warnings = self.count(f"NO_SUCH_EVENT,perf::CONTEXT-SWITCHES,{FAULTS}").stderr
        self.assertRegex(warnings, "NO_SUCH_EVENT is not counted: PAPI .*\n.*SWITCHES is not counted: .*read 0")
        self.assertGreaterEqual(self.faults("for"), 8192)
        self.assertIsNone(self.query('counter(e.program, e, "NO_SUCH_EVENT")'))

    def test_auto_takes_what_works(self):
        self.count("auto")
        self.assertGreaterEqual(self.faults("for"), 8192)

    def test_descriptors_that_the_program_takes_over_are_left_to_it(self):
        program = build("gcc", PROGRAMS / "memory_hazards.c")
        done = self.aslcheck("record", "--counters", FAULTS, "--", program, "closed_descriptors")
        self.assertEqual(done.stdout, self.shell(program, "closed_descriptors").stdout)
        self.assertIn("closes descriptors", done.stderr)


@needs_perf
@needs_papi
class WithPapi(Counting, Case):
    def setUp(self):
        super().setUp()
        if "PAPI cannot count" in self.aslcheck("record", "--counters", "NO_SUCH_EVENT", "--", "true").stderr:
            self.skipTest(f"{OF_MACHINE} a CPU that PAPI knows")

    def test_more_events_than_counters_are_multiplexed(self):
        real = subprocess.run(["gcc", "-print-file-name=libpapi.so"], capture_output=True, text=True).stdout.strip()
        name = re.search(r"SONAME +(\S+)", self.shell("objdump", "-p", real).stdout)[1]
        disguise = name.replace("papi", "real")
        (self.folder / disguise).write_bytes(Path(real).read_bytes().replace(name.encode(), disguise.encode()))
        self.shell("gcc", "-shared", "-fPIC", PROGRAMS / "mock_papi.c", f"./{disguise}", "-o", name)
        self.shell("gcc", "-shared", "-fPIC", PROGRAMS / "mock_pmu.c", "-o", "pmu.so")
        done = self.count(f"perf::TASK-CLOCK,perf::MINOR-FAULTS,{FAULTS}", LD_LIBRARY_PATH=str(self.folder),
                          LD_PRELOAD=str(self.folder / "pmu.so"), ASAN_OPTIONS="verify_asan_link_order=0")
        self.assertEqual((done.stderr, self.query("e.multiplexes_counters")), ("", True))
        self.assertAlmostEqual(self.faults("for"), 8192, delta=800)

    def test_a_program_that_uses_papi_keeps_it(self):
        program = build("gcc", PROGRAMS / "faults.c", "-Wl,--no-as-needed", "-lpapi")
        self.assertIn("uses PAPI itself", self.aslcheck("record", "--counters", FAULTS, "--", program).stderr)
        self.assertIsNone(self.faults("for"))


@needs_perf
@needs_papi
class OnCpuUnknownToPapi(Counting, Case):
    def setUp(self):
        super().setUp()
        self.environment["LIBPFM_FORCE_PMU"] = "perf"  # so that libpfm finds no CPU

    def test_papi_s_own_events_say_why_they_are_missing(self):
        self.assertRegex(self.count(f"{FAULTS},PAPI_L3_TCM").stderr, "L3_TCM is not counted: PAPI cannot count.*--counters auto")

    def test_no_descriptor_of_a_group_is_used_once_the_program_has_taken_it_over(self):
        program = build("gcc", PROGRAMS / "memory_hazards.c")
        done = self.aslcheck("record", "--counters", f"{FAULTS},perf::TASK-CLOCK", "--", program, "closed_later_descriptors")
        self.assertEqual(done.stdout, self.shell(program, "closed_later_descriptors").stdout)
        self.assertIn("closes descriptors", done.stderr)

    def test_auto_takes_what_fits_and_more_is_multiplexed(self):
        self.shell("gcc", "-shared", "-fPIC", "-DMOST_IN_GROUP=2", PROGRAMS / "mock_pmu.c", "-o", "pmu.so")
        mock = {"LD_PRELOAD": str(self.folder / "pmu.so"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
        names = "{c.name WHERE s IN e.profile, c IN s.sums.counters}"
        self.assertEqual(self.count("auto", **mock).stderr, "")
        self.assertEqual(self.query(names), ["PAPI_TOT_CYC", "PAPI_TOT_INS", FAULTS, "perf::TASK-CLOCK"])
        self.assertEqual(self.count(f"perf::CYCLES,perf::BRANCHES,perf::CACHE-MISSES,{FAULTS}", **mock).stderr, "")
        self.assertEqual((len(self.query(names)), self.query("e.multiplexes_counters")), (4, True))
        self.assertAlmostEqual(self.faults("for"), 8192, delta=100)

    @needs_of_machine({0, 1} <= os.sched_getaffinity(0), "CPUs 0 and 1")
    def test_each_kind_of_core_is_counted(self):
        self.shell("gcc", "-shared", "-fPIC", "-DHYBRID", PROGRAMS / "mock_pmu.c", "-o", "pmu.so")
        done = self.count(f"perf::CYCLES,{FAULTS}", LD_PRELOAD=str(self.folder / "pmu.so"), ASAN_OPTIONS="verify_asan_link_order=0",
                          OMP_PLACES="{0},{1}")
        self.assertEqual(done.stderr, "")
        self.assertAlmostEqual(self.faults("for"), 8192, delta=800)
        self.assertEqual(self.query('{t.thread WHERE s IN {f IN e.profile WITH f.region.kind == "for"}, t IN s.thread_sums, '
                                    'c IN t.counters AND c.name == "perf::CYCLES" AND c.value > 0}'), [0, 1])
