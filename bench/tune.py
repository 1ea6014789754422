#!/usr/bin/env python3
"""Measures how much of a fixed twin's gain "aslcheck tune" wins, and whether it leaves the twins alone."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "planted_tunable.c"
CASES = re.findall(r"CASE\((\w+_\w+)\)", SOURCE.read_text())
ENVIRONMENT = os.environ | {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "true"}


def run(folder: Path, *words: str, **settings: str) -> tuple[float, str]:
    start = time.perf_counter()
    done = subprocess.run(words, cwd=folder, env=ENVIRONMENT | settings, check=True, text=True, stdin=subprocess.DEVNULL, capture_output=True)
    return time.perf_counter() - start, done.stdout


def build_line(compiler: str, program: str) -> str:
    return f"{compiler} -O2 -g -fopenmp planted.c -lm -o {program}"


def tune(aslcheck: str, folder: Path, compiler: str, case: str, is_fixed: bool) -> dict:
    """The source is given with only one twin, as a user's would be."""
    shutil.copy(SOURCE, folder / "both.c")
    subprocess.run(["unifdef", "-DFIXED" if is_fixed else "-UFIXED", "-o", "planted.c", "both.c"], cwd=folder, check=False)
    run(folder, "sh", "-c", build_line(compiler, "original"))
    return json.loads(run(folder, aslcheck, "tune", "--build", build_line(compiler, "original"), "--patch", "fix.patch", "--format", "json",
                          "--", "./original", case)[1])


def assess(aslcheck: str, folder: Path, compiler: str, case: str, rounds: int) -> str:
    report = tune(aslcheck, folder, compiler, case, False)
    run(folder, "patch", "-p1", "-i", "fix.patch")
    run(folder, "sh", "-c", f"{build_line(compiler, 'tuned')} && {compiler} -O2 -g -fopenmp -DFIXED both.c -lm -o twin")
    runs = [(run(folder, "./original", case), run(folder, "./tuned", case, **report["environment"]), run(folder, "./twin", case)) for _ in range(rounds)]
    original, tuned, twin = (statistics.median(seconds for seconds, _ in side) for side in zip(*runs))
    kept = ", ".join(f"`{trial['change']}`" for trial in report["trials"] if trial["kept"])
    is_same = len({output for row in runs for _, output in row}) == 1
    return (f"| {case}, {compiler} | {kept} | {report['runs']} | {1 - report['after_seconds'] / report['before_seconds']:.0%}, {1 - tuned / original:.0%} | "
            f"{(original - tuned) / (original - twin):.0%}{'' if is_same else ', WRONG RESULT'} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck", type=os.path.abspath)
    parser.add_argument("compilers", nargs="*", default=["gcc", "clang"])
    parser.add_argument("--only", default="", help="a part of the cases' names")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--tries", type=int, default=20, help="on the fixed twins")
    options = parser.parse_args()
    subjects = [(compiler, case) for case in CASES for compiler in options.compilers if options.only in case]
    print("| case | what won | runs | gain: claimed, measured | share of the twin's gain |", "|---|---|--:|--:|--:|", sep="\n")
    with tempfile.TemporaryDirectory() as name:
        folder, nr_patches = Path(name), 0
        for compiler, case in subjects:
            print(assess(options.aslcheck, folder, compiler, case, options.rounds), flush=True)
        for compiler, case in (subjects * options.tries)[:options.tries]:
            report = tune(options.aslcheck, folder, compiler, case, True)
            nr_patches += bool((folder / "fix.patch").read_text())
            for trial in report["trials"]:
                if trial["kept"]:
                    print(f"  the twin of {case}, {compiler}: {trial['change']} won {trial['won']['seconds'] / report['before_seconds']:.0%}", flush=True)
    print(f"\n{nr_patches} patches in {options.tries} tries on fixed twins")


if __name__ == "__main__":
    main()
