#!/usr/bin/env python3
"""Measures --memory: its cost, its estimate against exact counts, and predicted against true losses from sharing."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = HERE.parent / "tests" / "programs"
ROUNDS = 9
STEPS = "10000000"
PROBE_SHARE = "SUM(s.sums.probe WHERE s IN e.profile) / duration(e.program, e)"
REMOTE = ("SUM(v.nr_remote_transfers WHERE s IN {t IN e.profile WITH defined(t.sums.accessed_variables)},"
          " v IN s.sums.accessed_variables)")


class Bench:
    def __init__(self, aslcheck: str, folder: str):
        self.aslcheck, self.folder = aslcheck, folder

    def run(self, *command: str) -> str:
        return subprocess.run(command, cwd=self.folder, env=os.environ | {"OMP_PROC_BIND": "true", "OMP_NUM_THREADS": "2"},
                              check=True, text=True, capture_output=True).stdout

    def build(self, source: Path) -> None:
        self.run("cc", "-O2", "-g", "-fopenmp", str(source), "-o", "plain")
        self.run(self.aslcheck, "instrument", "cc", "-O2", "-g", "-fopenmp", str(source), "-o", "exact")

    def record(self, *command: str) -> float:
        """Gives the program's wall time."""
        self.run(self.aslcheck, "record", "--numa-nodes", "2", "--", *command)
        return self.query("e.wall_time")

    def query(self, expression: str) -> float:
        return float(self.run(self.aslcheck, "query", "profile.xml", expression))


def measure_sampling(bench: Bench) -> None:
    bench.build(HERE / "streams.c")
    for case in ("large", "many", "brief", "churn"):
        ratios, shares, estimates = [], [], []
        for _ in range(ROUNDS):
            bench.run(bench.aslcheck, "record", "--", "./plain", case)
            plain, plain_share = bench.query("e.wall_time"), bench.query(PROBE_SHARE)
            ratios.append(bench.record("./plain", case) / plain)
            shares.append(bench.query(PROBE_SHARE) - plain_share)
            estimates.append(bench.query(REMOTE))
        slowdown = bench.record("./exact", case) / plain
        exact = bench.query(REMOTE)
        print(f"{case}: {statistics.median(ratios):.2f} times a plain recording, sampling {statistics.median(shares):.1%}; "
              f"sampled / exact remote transfers {min(estimates) / exact:.2f} to {max(estimates) / exact:.2f}; "
              f"instrumented {slowdown:.0f} times")


def measure_sharing(bench: Bench) -> None:
    bench.build(PROGRAMS / "sharing.c")

    def own_seconds(case: str) -> float:
        return statistics.median(float(bench.run("./plain", case, STEPS).split()[1]) for _ in range(ROUNDS))

    for case in ("global", "atomic"):
        bench.record("./exact", case, STEPS)
        top = json.loads(bench.run(bench.aslcheck, "profile.xml", "--only", "*_sharing", "--format", "json"))["findings"][0]
        print(f"{top['property']}: predicted {top['severity']:.0%}, true {1 - own_seconds('padded') / own_seconds(case):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    aslcheck = parser.parse_args().aslcheck
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(os.path.abspath(shutil.which(aslcheck) or aslcheck), folder)
        measure_sampling(bench)
        measure_sharing(bench)


if __name__ == "__main__":
    main()
