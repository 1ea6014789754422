#!/usr/bin/env python3
"""Measures "aslcheck compare" beside a neighbour that comes and goes: a program against itself, and against more work."""

import argparse
import collections
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
LONGEST_BURST = 0.5
SIZE = 120


def disturb(seed: int) -> None:
    """Bursts are harder on a comparison than a steady load, which slows both sides alike."""
    chance = random.Random(seed)
    while True:
        end = time.monotonic() + chance.uniform(0, LONGEST_BURST)
        while time.monotonic() < end:
            pass
        time.sleep(chance.uniform(0, LONGEST_BURST))


def assess(aslcheck: str, folder: str, growth: float, count: int) -> str:
    command = [aslcheck, "compare", "--old", f"./steady {SIZE}", "--new", f"./steady {round(SIZE * (1 + growth))}", "--format", "json"]
    results = [json.loads(subprocess.run(command, cwd=folder, env=os.environ | {"OMP_PROC_BIND": "true"}, check=True, capture_output=True).stdout)["baseline"]
               for _ in range(count)]
    verdicts = collections.Counter(result["verdict"] for result in results)
    named = sum(result["verdict"] == "regression" and "parallel" in "".join(region["name"] for region in result["regions"][:1]) for result in results)
    pairs = [result["pairs"] for result in results]
    others = ", ".join(f"{number} {verdict}" for verdict, number in verdicts.items() if verdict != "regression")
    return f"{verdicts['regression']} of {count} | {named} | {others} | {statistics.median(pairs):.0f}, {max(pairs)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck", type=os.path.abspath)
    parser.add_argument("counts", nargs="*", type=int, default=[500, 100, 20], help="of comparisons with itself, with 15%% more work and with twice the work")
    options = parser.parse_args()
    for seed in range(len(os.sched_getaffinity(0))):
        multiprocessing.Process(target=disturb, args=(seed,), daemon=True).start()
    print("| compared with | fails the gate | with its region named | other verdicts | pairs: median, most |\n|---|--:|--:|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O2", "-g", "-fopenmp", HERE / "steady.c", "-o", "steady", "-lm"], cwd=folder, check=True)
        for (name, growth), count in zip({"itself": 0, "15% more work": 0.15, "twice the work": 1}.items(), options.counts):
            print(f"| {name} | {assess(options.aslcheck, folder, growth, count)} |", flush=True)


if __name__ == "__main__":
    main()
