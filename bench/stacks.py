#!/usr/bin/env python3
"""What call stacks cost and how many are whole, beside "perf record --call-graph dwarf" in the same run.

With a FOLDER of checkouts, as for real.py, it also gives a row for each of those programs.
"""

import argparse
import os
import re
import statistics
import tempfile
from pathlib import Path

from real import Trial, find_trials
from recorder import HERE, Command, run

PERF = ["perf", "record", "-q", "-F", "500", "-e", "cpu-clock:u", "--call-graph", "dwarf", "--no-buildid-cache", "-o"]
MAIN_FUNCTIONS = {"main", "MAIN__"}


def recorders(aslcheck: str, scratch: Path) -> dict[str, Command]:
    return {"bare": [], "flat": [aslcheck, "record", "--no-stacks", "-o", str(scratch / "flat.xml"), "--"],
            "stacks": [aslcheck, "record", "-o", str(scratch / "profile.xml"), "--"], "perf": [*PERF, str(scratch / "perf.data"), "--"]}


def whole_in_profile(aslcheck: str, profile: Path) -> float:
    rows = [row.rsplit(" ", 1) for row in run([aslcheck, "show", "--format", "folded", str(profile)]).splitlines()]
    return sum(float(weight) for stack, weight in rows if MAIN_FUNCTIONS & set(stack.split(";"))) / sum(float(weight) for _, weight in rows)


def whole_in_perf(data: Path) -> float:
    samples = run(["perf", "script", "--no-inline", "-F", "ip,sym", "-i", str(data)], DEBUGINFOD_URLS="").strip().split("\n\n")
    return statistics.mean(bool(MAIN_FUNCTIONS & set(sample.split())) for sample in samples)


def kibibytes(path: Path) -> str:
    return f"{path.stat().st_size / 1024:,.0f}"


def interruptions(aslcheck: str, scratch: Path, rounds: int) -> None:
    program = str(scratch / "interrupted")
    run(["gcc", "-O2", "-g", "-fopenmp", str(HERE / "interrupted.c"), "-o", program])
    tools = recorders(aslcheck, scratch)
    rows = [{name: float(re.findall(r"share (\S+)", run([*words, program, "1"]))[0]) for name, words in tools.items()} for _ in range(rounds)]
    for label, tool, base in (("aslcheck without stacks", "flat", "bare"), ("its stacks", "stacks", "flat"), ("perf", "perf", "bare")):
        print(f"time taken from the team by {label}: {statistics.median(row[tool] - row[base] for row in rows):.1%}")
    for seconds in ("1", "8"):
        for name in ("stacks", "perf"):
            run([*tools[name], program, seconds])
        print(f"KiB after {seconds} s: {kibibytes(scratch / 'profile.xml')} in the profile, {kibibytes(scratch / 'perf.data')} from perf", flush=True)


def assess(trial: Trial, aslcheck: str, scratch: Path, rounds: int) -> str:
    trial.build(trial.checkout)
    rows = [{name: trial.run(trial.checkout, 2, *words)[0] for name, words in recorders(aslcheck, scratch).items()} for _ in range(rounds)]
    stacks, perf = (statistics.median((row[tool] - row[base]) / row["bare"] for row in rows) for tool, base in (("stacks", "flat"), ("perf", "bare")))
    profile, data = scratch / "profile.xml", scratch / "perf.data"
    return (f"| {trial.name} | {whole_in_profile(aslcheck, profile):.1%}, {whole_in_perf(data):.0%} | {stacks:.0%}, {perf:.0%} "
            f"| {kibibytes(profile)}, {kibibytes(data)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck", type=os.path.abspath)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--only", default="", help="a regular expression for the sections' names")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not options.only:
            interruptions(options.aslcheck, Path(scratch), options.rounds)
        if options.folder:
            print("| program | reaches main: aslcheck, perf | added time: the stacks, perf | KiB: profile, perf |\n|---|--:|--:|--:|")
        for trial in find_trials(options.folder, options.only) if options.folder else []:
            print(assess(trial, options.aslcheck, Path(scratch), options.rounds), flush=True)


if __name__ == "__main__":
    main()
