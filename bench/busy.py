#!/usr/bin/env python3
"""Measures how well the causes of slow work are found and priced, and whether healthy programs are told of them."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from accuracy import FALSE_ALARM, HERE, Subject, marked_lines

SOURCE = HERE / "planted_busy.c"
IN_ONE_RUN = {
    "shared_random": "lock_contention",
    "shared_stream": "lock_contention",
    "shared_arena": "lock_contention",
    "shared_counter": "frequent_atomics",
    "small_histogram": "frequent_atomics",
    "reference_count": "frequent_atomics",
    "temporaries": "page_faults",
    "one_sided_buffers": "page_faults",
    "system_calls": "kernel_time",
    "array_reduction": "private_copies",
    "large_firstprivate": "private_copies",
}
WITH_DEEP = {
    "adjacent_sums": "false_sharing",
    "interleaved_elements": "false_sharing",
    "missing_for": "replicated_work",
    "repeated_table": "replicated_work",
    "fading_signal": "denormal_arithmetic",
}
HEALTHY = ["healthy_malloc", "healthy_atomics", "healthy_memory"]
CAUSES = {*IN_ONE_RUN.values(), *WITH_DEEP.values(), "true_sharing"}


def count_alarms(subject: Subject, *arguments: str) -> int:
    alarms = [found for found in subject.findings(*arguments) if found.properties[0] in CAUSES and found.severity >= FALSE_ALARM]
    for found in alarms:
        print(f"  false alarm in healthy {arguments[0]}: {found.properties[0]} {found.severity:.3f}")
    return len(alarms)


def assess(subject: Subject, compiler: str, only: str) -> str:
    subject.run(compiler, "-O2", "-g", "-fopenmp", str(SOURCE), "-lm", "-o", "planted")
    hits = runs = alarms = controls = 0
    ratios = []
    for case, expected in (IN_ONE_RUN | WITH_DEEP).items():
        if only not in case:
            continue
        subject.options = ["--deep"] if case in WITH_DEEP else []
        reports, measured = subject.measure(case, 1 if subject.options else subject.repeats)
        right = [found[0] for found in reports if found and found[0].properties[0] == expected and found[0].line in marked_lines(SOURCE, case)]
        hits, runs = hits + len(right), runs + len(reports)
        ratios.append((statistics.median(found.gain for found in right) if right else 0) / measured)
        print(f"  {case:20} first in {len(right)} of {len(reports)}, {ratios[-1]:.2f} times the true gain of {measured:.3f} s", flush=True)
        alarms, controls = alarms + count_alarms(subject, case, "fixed"), controls + 1
    for case in HEALTHY:
        for subject.options in ([], ["--deep"]) if only in case else ():
            alarms, controls = alarms + count_alarms(subject, case), controls + 1
    within = sum(abs(ratio - 1) <= 0.3 for ratio in ratios)
    return f"{hits} of {runs} | {alarms} in {controls} | {within} of {len(ratios)} | {min(ratios, default=0):.2f} to {max(ratios, default=0):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck", type=os.path.abspath)
    parser.add_argument("compilers", nargs="*", default=["gcc", "clang"])
    parser.add_argument("--only", default="", help="a part of the cases' names")
    parser.add_argument("--threads", default="2")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    rows = []
    for compiler in options.compilers:
        print(compiler)
        with tempfile.TemporaryDirectory() as folder:
            environment = dict(os.environ, OMP_NUM_THREADS=options.threads, OMP_PROC_BIND="true")
            rows.append(f"| {compiler} | {assess(Subject(options.aslcheck, Path(folder), environment, options.repeats), compiler, options.only)} |")
    print("\n| compiler | first, at its line | false alarms | gains within 30% | promised / true gain |", "|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
