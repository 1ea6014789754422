"""Other tools' profiles. ASLCHECK_CORPUS may name a folder of real ones."""

import csv
import gzip
import json
import random
import struct
from pathlib import Path

from foreign_files import (TREE, archive, cube_members, directive, node, ompp_report, post_processed_members, tau_file, tau_threads)
from support import CORPUS, Case, needs_corpus



class Importing(Case):
    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def write_tau(self, folder, threads, **options):
        for thread, paths in enumerate(threads):
            self.write(f"{folder}/profile.0.0.{thread}", tau_file(paths, **options))
        return folder

    def ranked(self, *words):
        return json.loads(self.aslcheck(*words, "--format", "json").stdout)["findings"]

    def total(self, profile, name, attribute="sums.duration"):
        return self.query(f'SUM(s.{attribute} WHERE s IN e.profile AND s.region.name == "{name}")', profile)

    def assert_uneven_loop(self, profile):
        top = next(finding for finding in self.ranked(profile) if finding["property"] == "load_imbalance")
        self.assertEqual((Path(top["location"]["file"]).name, top["location"]["line"]), ("solver.c", 11))
        self.assertAlmostEqual(top["gain_seconds"], 0.3, 4)
        self.assertLess(top["confidence"], 0.9)
        self.assertAlmostEqual(self.query("e.wall_time", profile), 1, 4)
        self.assertAlmostEqual(self.query("SUM(s.sums.idle WHERE s IN e.profile)", profile), 0.3, 4)
        self.assertTrue(self.query("e.complete", profile))

    def assert_refused(self, profile, cause):
        message = self.aslcheck(profile, status=2).stderr
        self.assertRegex(message, f"^{profile}.*{cause}")


class Cube(Importing):
    def test_every_layout_gives_the_same_report(self):
        plain = archive(cube_members())
        self.assert_uneven_loop(self.write("plain.cubex", plain))
        self.assertEqual([round(self.total("plain.cubex", name), 6) for name in ("main", "solve", "report", "print<a&b>")], [1.7, 1.4, 0.25, 0.2])
        self.assertEqual(self.total("plain.cubex", "print<a&b>", "nr_executions"), 3)
        self.assertEqual(self.query('SUM(counter(s.region, e, "PAPI_TOT_INS") WHERE s IN e.profile AND s.region.kind == "for")', "plain.cubex"), 800)
        self.write("scorep-run/profile.cubex", plain)
        for name in ("scorep-run", self.write("big.cubex", archive(cube_members(order=">"))), self.write("unnamed", gzip.compress(plain)),
                     self.write("checksum.cubex", plain[:148] + b"0000000\0" + plain[156:]),
                     self.write("packed.cubex", archive(cube_members(packing="Q"))),
                     self.write("narrow.cubex", archive(cube_members(order=">", packing="I")))):
            self.assertEqual(self.ranked(name), self.ranked("plain.cubex"), name)

    def test_idling_that_post_processing_has_added_counts_once(self):
        self.assert_uneven_loop(self.write("summary.cubex", archive(post_processed_members())))

    def test_a_call_of_mpi_is_not_blamed_on_a_sender(self):
        tree = node("main", [0.5], [1], node("MPI_Recv", [0.5], [9], paradigm="mpi"))
        self.assertEqual([finding["property"] for finding in self.ranked(self.write("a.cubex", archive(cube_members(tree))))], ["time_in_mpi"])

    def test_a_child_that_is_larger_than_its_parent_is_named(self):
        self.write("a.cubex", archive(cube_members(node("main", [2], [1], node("inner", [-1], [1], node("leaf", [3], [1]))))))
        self.assertIn("what inner calls takes 1 s longer", self.aslcheck("a.cubex").stderr)

    def test_damage_is_refused(self):
        members, index = cube_members(), b"CUBEX.INDEX" + struct.pack("<IHB", 1, 0, 1)
        for content, cause in ((archive(members)[:2100], "cut short"), (archive(members)[:2048], "no anchor.xml"),
                               (archive(members)[:124] + b"77777777777" + archive(members)[135:], "cut short or damaged"),
                               (archive(members | {"1.index": index + struct.pack("<I", 2**31)}), "1.index.*number of rows"),
                               (archive(members | {"1.data": members["1.data"][:-8]}), "not as many values"),
                               (archive(members | {"1.data": b"ZCUBEX.DATA" + b"\xff" * 64}), "compressed values"),
                               (archive(members | {"anchor.xml": members["anchor.xml"][:-40]}), "anchor.xml"),
                               (archive(members | {"anchor.xml": members["anchor.xml"].replace(b">time<", b">heat<")}), "no values of the metric 'time'"),
                               (gzip.compress(archive(members)) + gzip.compress(bytes(2**24)) * 8, "at most"), (b"", "no CUBE 4 file")):
            with self.subTest(cause=cause):
                self.assert_refused(self.write("a.cubex", content), cause)

    def test_threads_that_score_p_has_merged_are_refused(self):
        members = cube_members()
        members["anchor.xml"] = members["anchor.xml"].replace(b"<type>thread", b"<name>aggregated threads</name><type>thread")
        self.assert_refused(self.write("sum.cubex", archive(members)), "several threads.*thread_sum")


class Tau(Importing):
    def test_both_sources_with_and_without_call_paths(self):
        for source in ("ompt", "opari"):
            for has_paths in (True, False):
                with self.subTest(source=source, has_paths=has_paths):
                    self.assert_uneven_loop(self.write_tau("tau", tau_threads(source), has_paths=has_paths))
                    self.assertAlmostEqual(self.total("tau", ".TAU application"), 2)
        self.assertEqual(self.ranked("tau/profile.0.0.1"), self.ranked("tau"))

    def test_several_metrics_and_user_events(self):
        events = '1 userevents\n# eventname numevents max min mean sumsqr\n"Heap "kB"" 4 9 1 5 120\n'
        self.write_tau("tau/MULTI__TIME", tau_threads(), events=events)
        self.write_tau("tau/MULTI__PAPI_TOT_INS", tau_threads(), metric_name="PAPI_TOT_INS")
        self.assert_uneven_loop("tau")
        self.assertEqual(self.query('SUM(counter(s.region, e, "PAPI_TOT_INS") WHERE s IN e.profile AND s.region.kind == "for")', "tau"), 800000)
        self.assertEqual(self.query('{"{v.name} {v.count} {v.sum}" WHERE v IN summary(e.program, e).values}', "tau"), ['Heap "kB" 8 40'])
        self.assert_refused(self.write_tau("counts", tau_threads(), metric_name="PAPI_TOT_INS"), "none for the wall time")

    def test_throttled_timers_and_a_thread_that_outlasts_the_program(self):
        root = ".TAU application"
        self.write_tau("tau", [{(root,): 1, (root, "tiny [THROTTLED]"): 1}, {(root,): 4294}])
        done = self.aslcheck("tau")
        self.assertIn("thread 1 of process 0 runs for 4294 s", done.stderr)
        self.assertIn("throttled", done.stdout)

    def test_a_file_that_is_cut_short_is_refused(self):
        self.write_tau("tau", tau_threads())
        self.write("tau/profile.0.0.1", tau_file(tau_threads()[1])[:300])
        self.assert_refused("tau", "profile.0.0.1:.*cut short")

    def test_a_missing_rank_gets_a_warning(self):
        for rank in (0, 2):
            self.write(f"tau/profile.{rank}.0.0", tau_file({(".TAU application",): 1}))
        self.assertRegex(self.aslcheck("tau").stderr, "^tau: warning: profile.1.0.0 is missing")

    def test_a_flat_profile_s_start_up_holds_up_all_threads_and_its_serial_code_names_functions(self):
        first, worker = tau_threads()
        first |= {(".TAU application", "MPI_Init()"): 0.5, (".TAU application", "read_mesh"): 0.5}
        found = {finding["property"]: finding for finding in self.ranked(self.write_tau("tau", [first, worker], has_paths=False))}
        self.assertAlmostEqual(found["mpi_startup"]["gain_seconds"], 0.5, 4)
        self.assertEqual(found["serial_execution"]["hotspots"][0]["function"], "read_mesh")


class Ompp(Importing):
    def test_a_table_that_contradicts_itself_is_named(self):
        lines = ompp_report().splitlines(keepends=True)
        loop = next(number for number, line in enumerate(lines) if line.startswith("R00002"))
        for gone, status, cause in ((0, 2, "of no region"), (1, 2, "header.*is missing"), (3, 0, "SUM of execT is 1.4, but its rows add up to 0.7")):
            self.write("app.txt", "".join(lines[:loop + gone] + lines[loop + gone + 1:]))
            self.assertRegex(self.aslcheck("app.txt", status=status).stderr, f"^app.txt.*{cause}")
        self.assertRegex(self.aslcheck(self.write("app.txt", ompp_report().replace("exitBarT", "otherT"))).stderr, "no column exitBarT")
        self.assertRegex(self.aslcheck(self.write("app.txt", ompp_report().replace("0.6", "60"))).stderr, "^app.txt: warning: .*longer")

    def test_text_and_csv_as_people_save_them(self):
        for separator in (None, ",", ";"):
            text = ompp_report(separator)
            for content in (text, text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16")):
                with self.subTest(separator=separator, start=content[:4]):
                    self.assert_uneven_loop(self.write("app.ompp.txt", content))
            self.assertEqual(self.query('SUM(counter(s.region, e, "PAPI_TOT_INS") WHERE s IN e.profile AND s.region.kind == "for")', "app.ompp.txt"), 1000800)

    def test_csv_that_a_spreadsheet_has_saved(self):
        rows = [line.split(",") for line in ompp_report(",").splitlines()]
        for separator, cell in ((";", "{}"), ("\t", "{}"), (", ", "{}"), (",", '"{}"'), (",", " {} ")):
            with self.subTest(separator=separator, cell=cell):
                self.assert_uneven_loop(self.write("app.csv", "\n".join(separator.join(map(cell.format, row + [""] * (8 - len(row)))) for row in rows)))
        self.assert_uneven_loop(self.write("app.txt", ompp_report().replace("   ", " \u00a0 ")))
        self.assert_refused(self.write("app.txt", ompp_report().replace("execT", "time")), "execT")

    def test_a_report_that_is_cut_short_is_refused(self):
        self.assert_refused(self.write("app.txt", ompp_report()[:-90]), "cut short")


class AnyFormat(Importing):
    def samples(self):
        return [self.write("a.cubex", archive(cube_members())), self.write_tau("tau", tau_threads()), self.write("a.csv", ompp_report(","))]

    def test_a_converted_profile_ranks_the_same_and_every_command_reads_both(self):
        for sample in self.samples():
            self.aslcheck("convert", sample, "-o", "native.xml")
            self.assert_valid("native.xml")
            self.assertEqual(self.ranked("native.xml"), self.ranked(sample))
            self.assertIn("solver.c:11", self.aslcheck("show", sample).stdout)
            self.assertIn("load_imbalance", self.aslcheck("explain", sample, "load_imbalance", "solver.c:11").stdout)

    def test_absurd_times_are_refused_or_kept_readable(self):
        self.assert_refused(self.write("tau/profile.0.0.0", tau_file(tau_threads()[0]).replace("6.000000E+05", "6.000000E+95")), "damaged")
        self.write("long.xml", '<profile version="1"><experiment wall_time="1e70s" nr_threads="1"/></profile>')
        self.aslcheck("convert", "long.xml", "-o", "again.xml")
        self.assertEqual(self.query("e.wall_time", "again.xml"), 1e70)

    def test_a_baseline_and_repeats(self):
        even = node("main", [0.3, 0], [1, 0], directive("parallel", 9, [0, 0], directive("for", 12, [0.4, 0.4])))
        self.write("old.cubex", archive(cube_members(TREE)))
        self.assertRegex(self.aslcheck(self.write("new.cubex", archive(cube_members(even))), "--baseline", "old.cubex").stdout, "(?i)fixed")
        self.assertIn("2 repeats", self.aslcheck("old.cubex", self.write("again.cubex", archive(cube_members()))).stdout)

    def test_changed_bytes_never_crash(self):
        chance = random.Random(7)
        for sample in self.samples():
            path = self.folder / (sample if sample != "tau" else "tau/profile.0.0.0")
            whole = path.read_bytes()
            places = [place for place, byte in enumerate(whole) if byte]
            for _ in range(25):
                place = chance.choice(places)
                path.write_bytes(whole[:place] + bytes([chance.choice(b'\0\xff9"<\n')]) + whole[place + 1:])
                self.assertIn(self.aslcheck(sample, status=None).returncode, (0, 2), place)


@needs_corpus
class Corpus(Importing):
    def test_totals_are_the_writing_tool_s_own(self):
        for profile, name, seconds in (("cubex/btmz.cubex", "MPI_Waitall", 0.372459), ("cubex/kripke.cubex", "LTimes", 59.994446),
                                       ("cubex/simple-threaded.cubex", "main", 34.2), ("cubex/simple-threaded.cubex", "foo", 9.9),
                                       ("tau/cpi", ".TAU application", 0.214047)):
            self.assertAlmostEqual(self.total(CORPUS / profile, name), seconds, 5, name)
        self.assertEqual(self.total(CORPUS / "cubex/kripke.cubex", "LTimes", "nr_executions"), 8000)
        below_root = "SUM(p.duration WHERE s IN e.profile, p IN s.path_sums AND p.path.parent.region == e.program)"
        for name, seconds in (("btmz", 400.53239), ("kripke", 148.63151)):
            self.assertAlmostEqual(self.query(below_root, CORPUS / f"cubex/{name}.cubex"), seconds, 4)
        self.assertIn("metric 'time'", self.aslcheck(CORPUS / "cubex/value-types.cubex", status=2).stderr)

    def test_every_call_path(self):
        for kind, attribute in (("inclusive", "duration"), ("exclusive", "exclusive")):
            rows = list(csv.DictReader((CORPUS / f"cubex/call-tree.{kind}.csv").read_text().splitlines()))
            found = self.query(f'{{"{{p.{attribute}:exact}} {{p.nr_executions}} {{s.region.name}}" WHERE s IN e.profile, p IN s.path_sums '
                               "AND s.region != e.program}", CORPUS / "cubex/call-tree.cubex")
            self.assertEqual(len(found), len(rows))
            for seconds, row in zip(sorted(float(text.split()[0]) for text in found), sorted(float(row["time"]) for row in rows)):
                self.assertAlmostEqual(seconds, row, delta=1e-5 * row + 1e-9)
        self.assertEqual(sorted(int(text.split()[1]) for text in found), sorted(int(row["visits"]) for row in rows))

    def test_bottlenecks(self):
        for profile, name, seconds in (("cubex/imbalance.cubex", "load_imbalance", 0.1), ("tau/imbalance", "load_imbalance", 0.1),
                                       ("ompp/imbalance.ompp.txt", "load_imbalance", 0.1), ("cubex/critical.cubex", "lock_contention", 0.1),
                                       ("ompp/critical.ompp.csv", "lock_contention", 0.1)):
            gains = [finding["gain_seconds"] for finding in self.ranked(CORPUS / profile) if finding["property"] == name]
            self.assertAlmostEqual(gains[0], seconds, delta=0.005, msg=profile)
        top = self.ranked(CORPUS / "cubex/btmz.cubex", "--only", "load_imbalance")[:3]
        self.assertEqual([(Path(finding["location"]["file"]).name, round(8 * finding["gain_seconds"], 1), finding["findings"]) for finding in top],
                         [("z_solve.f90", 37.1, []), ("y_solve.f90", 35.4, []), ("x_solve.f90", 34.1, [])])
