"""System calls on files: exact counts, and each second ranked once."""

from support import PROGRAMS, Case, build, needs_two_cpus

FILES = PROGRAMS / "files.c"


class Io(Case):
    def counts(self, file, *names):
        return [self.query(f'SUM(f.{name} WHERE s IN e.profile, f IN s.sums.files AND f.name == "{file}")') for name in names]

    def ranked(self):
        return [(finding["property"], finding["arguments"].get("file")) for finding in self.findings("*") if finding["property"] != "cpu_contention"]

    def test_small_writes_with_and_without_openmp(self):
        def check(program, case):
            self.record(program, case)
            self.assertEqual(self.counts("values.bin", "nr_writes", "bytes_written", "nr_small_calls", "nr_opens"), [20000, 160000, 20000, 1])
            self.assertEqual(self.counts("other.bin", "bytes_written"), [3])
            self.assertEqual(self.ranked()[0], ("small_io", "values.bin"))
            self.assertLessEqual(sum(finding["severity"] for finding in self.findings("*")), 1.001)

        for flags, case in (((), "small"), (("-fno-openmp",), "small"), (("-fno-openmp",), "thread")):
            with self.subTest(flags=flags, case=case):
                self.timed(lambda: check(build("gcc", FILES, *flags), case))
        self.assertGreater(self.query("e.peak_memory"), 500000)
        self.assert_valid()
        self.assertRegex(self.aslcheck("show", "profile.xml").stdout, r"20,000 +156 KiB .* values.bin")

    def test_the_busiest_process_of_a_script_stands_for_it(self):
        self.record("sh", "-c", f"true; {build('gcc', FILES, '-fno-openmp')} signals; true")
        self.assertGreaterEqual(self.counts("values.bin", "nr_writes")[0], 200000)

    def test_a_thread_beside_the_team_is_counted_but_not_blamed(self):
        self.record(build("gcc", FILES), "thread")
        self.assertEqual(self.counts("values.bin", "nr_writes"), [20000])
        self.assertEqual([finding["severity"] for finding in self.findings("small_io")], [0])

    def test_stdio_counts_where_it_reaches_the_kernel(self):
        for case, writes in (("flushed", 20000), ("buffered", 40)):
            self.record(build("gcc", FILES), case)
            self.assertAlmostEqual(self.counts("lines.txt", "nr_writes")[0], writes, delta=1)
            self.assertEqual(self.counts("lines.txt", "bytes_written"), [160000])
            self.assertEqual(len(self.findings("small_io")), case == "flushed")

    def test_a_descriptor_is_not_taken_for_its_earlier_file(self):
        self.record(build("gcc", FILES), "reused")
        self.assertEqual([self.counts(name, "bytes_read") for name in ("a pipe", "child.log")], [[100000], [0]])

    def test_reopening_and_the_bound_on_files(self):
        self.record(build("gcc", FILES), "reopened")
        self.assertEqual([finding["arguments"]["file"] for finding in self.findings("repeated_opening")], ["part0"])
        self.record(build("gcc", FILES), "distinct")
        self.assertEqual(self.findings("repeated_opening", "small_io"), [])
        self.assertLess(self.query("COUNT({f.name WHERE s IN e.profile, f IN s.sums.files})"), 1030)
        self.assertEqual(self.query('SUM(f.nr_opens WHERE s IN e.profile, f IN s.sums.files AND NOT starts_with(f.name, "/"))'), 1502)

    @needs_two_cpus
    def test_io_that_others_wait_for(self):
        def check():
            self.record(build("gcc", FILES), "large")
            self.assertEqual(self.counts("values.bin", "nr_reads", "nr_seeks", "nr_syncs", "bytes_read"), [100, 100, 1, 100 << 20])
            self.assertEqual(self.ranked()[0], ("io_while_team_idle", "values.bin"))
            self.assertLess(self.findings("serial_execution")[0]["severity"], 0.15)
            self.record(build("gcc", FILES), "critical")
            self.assertIn("io_in_critical_section", [part["property"] for part in self.findings("lock_contention")[0]["findings"]])

        self.timed(check)

    def test_calls_from_signal_handlers_and_under_memory(self):
        for options in ((), ("--memory",)):
            self.aslcheck("record", *options, "--", build("gcc", FILES), "signals")
            size = (self.folder / "values.bin").stat().st_size
            self.assertTrue(20 * 160000 <= self.counts("values.bin", "bytes_written")[0] <= size)
