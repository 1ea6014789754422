#!/usr/bin/env python3
"""Holds --predict against shapes whose answer follows from arithmetic, and measures its own time and memory."""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "planted_wide.c"
SHAPES = [name for name in re.findall(r"SHAPE\((\w+)\)", SOURCE.read_text()) if name not in ("name", "many_regions")]
# The arithmetic leaves out the start of the threads, which would be much of so short a run.
WITHOUT_START = ["-D", "predicted_thread_start_time=0"]


def run(folder: str, *words: object, threads: int = 1) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run([str(word) for word in words], cwd=folder, env=os.environ | {"OMP_NUM_THREADS": str(threads)}, check=True, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True)
    return time.perf_counter() - start, done.stdout


def error_of(aslcheck: str, folder: str, shape: str, threads: int, unit: float) -> float:
    true = float(run(folder, aslcheck, "record", "--predict", threads, *WITHOUT_START, "--", "./planted", shape, unit)[1])
    return json.loads(run(folder, aslcheck, "query", "profile.xml", "--format", "json", "e.wall_time")[1]) / true - 1


def cost_of(aslcheck: str, folder: str, threads: int) -> str:
    def peak(length: float) -> float:
        run(folder, aslcheck, "record", "--predict", threads, "--", "./planted", "many_regions", length)
        return json.loads(run(folder, aslcheck, "query", "profile.xml", "--format", "json", "e.peak_memory")[1])

    ratios = [run(folder, aslcheck, "record", "--predict", threads, "--", "./planted", "many_regions")[0] / run(folder, "./planted", "many_regions")[0]
              for _ in range(3)]
    return f"{statistics.median(ratios):.1f} | {peak(2) / peak(0.2):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck", type=os.path.abspath)
    parser.add_argument("compilers", nargs="*", default=["gcc", "clang"])
    parser.add_argument("--unit", type=float, default=12, help="in milliseconds")
    parser.add_argument("--threads", type=int, nargs="+", default=[16, 64, 256])
    options = parser.parse_args()
    print("| compiler, threads | within 10% | error: median, worst | time, against one thread | memory, for ten times the regions |\n|---|--:|--:|--:|--:|")
    for compiler in options.compilers:
        with tempfile.TemporaryDirectory() as folder:
            run(folder, compiler, "-O2", "-g", "-fopenmp", SOURCE, "-lm", "-o", "planted")
            for threads in options.threads:
                errors = {shape: error_of(options.aslcheck, folder, shape, threads, options.unit) for shape in SHAPES}
                sizes = sorted(map(abs, errors.values()))
                print(f"| {compiler}, {threads} | {sum(size <= 0.1 for size in sizes)} of {len(sizes)} | {statistics.median(sizes):.0%}, {sizes[-1]:.0%} | "
                      f"{cost_of(options.aslcheck, folder, threads)} |", *(f"{shape} {error:+.0%}" for shape, error in errors.items() if abs(error) > 0.1), flush=True)


if __name__ == "__main__":
    main()
