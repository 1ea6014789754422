#!/usr/bin/env python3
"""Measures --fail-on-regression on a busy machine: a binary against itself, and against 20% more work."""

import argparse
import collections
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONGEST_BURST = 0.5


def disturb(seed: int) -> None:
    """Bursts are harder on a comparison than a steady load, which slows both sides alike."""
    chance = random.Random(seed)
    while True:
        end = time.monotonic() + chance.uniform(0, LONGEST_BURST)
        while time.monotonic() < end:
            pass
        time.sleep(chance.uniform(0, LONGEST_BURST))


def count_verdicts(aslcheck: str, folder: Path, comparisons: int, repeats: int) -> dict[str, collections.Counter[str]]:
    def run(*command: str) -> str:
        return subprocess.run(command, cwd=folder, env=os.environ | {"OMP_PROC_BIND": "true"}, check=True, text=True,
                              capture_output=True).stdout

    run("cc", "-O2", "-g", "-fopenmp", str(HERE / "steady.c"), "-o", "steady", "-lm")
    verdicts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for _ in range(comparisons):
        for name, size in {"baseline": "100", "itself": "100", "20% more work": "120"}.items():
            run(aslcheck, "record", "--repeat", str(repeats), "-o", f"{name}.xml", "--", "./steady", size)
            if name != "baseline":
                report = json.loads(run(aslcheck, f"{name}.xml", "--baseline", "baseline.xml", "--format", "json"))
                verdicts[name][report["baseline"]["verdict"]] += 1
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    parser.add_argument("--comparisons", type=int, default=20)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    aslcheck = os.path.abspath(shutil.which(options.aslcheck) or options.aslcheck)
    for seed in range(len(os.sched_getaffinity(0))):
        multiprocessing.Process(target=disturb, args=(seed,), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        for name, verdicts in count_verdicts(aslcheck, Path(folder), options.comparisons, options.repeats).items():
            print(f"{name}: {verdicts['regression']} of {options.comparisons} fail the gate; verdicts {dict(verdicts)}")


if __name__ == "__main__":
    main()
