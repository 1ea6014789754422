"""Captured tables give the profiles that they always gave. Nothing here runs a program or reads a clock."""

import gzip
import sys

from needs import needs_built_in
from support import BUILD, SOURCE, Case

sys.path.append(str(SOURCE / "tests" / "replay"))
from capture import CAPTURES, RUNS, replay


class Replay(Case):
    def check(self, names):
        self.assertTrue(names)
        for name in names:
            with self.subTest(name):
                folder = self.folder / name
                folder.mkdir()
                expected = gzip.decompress((CAPTURES / f"{name}.xml.gz").read_bytes()).decode().splitlines()
                found = replay(BUILD, folder, CAPTURES / f"{name}.tar.xz").splitlines()
                for number, lines in enumerate(zip(found, expected), 1):
                    self.assertEqual(*lines, f"line {number}; if the change is meant, run ./dev capture --expected")
                self.assertEqual(len(found), len(expected))
                self.assert_valid(folder / "profile.xml")

    def test_profiles(self):
        self.check([name for name in RUNS if "trace" not in name])

    @needs_built_in("OTF2")
    def test_profiles_with_a_trace(self):
        self.check([name for name in RUNS if "trace" in name])
        for name, expected in (("trace", "lock_contention"), ("mpi-trace", "wait_at_collective")):
            for profile in ("profile.xml", "profile.trace"):
                report = self.report(f"{name}/{profile}", "--skip", "mpi_startup,cpu_contention")
                self.assertEqual(report.find("finding").get("property"), expected)
