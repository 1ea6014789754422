#!/usr/bin/env python3
"""At the finest grain: the recorder's stated cost against the measured one, and promised gains against true ones.

It fails unless the cost is within half, and the gain within 30%.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile

from mpi import LAUNCHERS
from recorder import COMPILERS, HERE, Command, run

OPENMP_CASES = {"tiny_regions": "fine_grained_region", "inner_region": "fine_grained_region", "tiny_chunks": "scheduling_overhead",
                "tiny_tasks": "fine_grained_tasks", "deep_recursion": "fine_grained_tasks", "busy_lock": "lock_contention"}
MPI_CASES = {"small": "transfer_cost", "eager": "busy_polling"}
STATED_COST = "SUM(coalesce(s.sums.probe / width(s.region, e), 0) WHERE s IN e.profile)"
COST_TOLERANCE, GAIN_TOLERANCE = 0.5, 0.3
NEGLIGIBLE_COST = 0.05  # of the run: the report states no smaller one, and the noise hides it


def assess(aslcheck: str, label: str, command: Command, cause: str, rounds: int, threads: str) -> bool:
    rows = []
    for _ in range(rounds):
        bare, fixed, recorded = (float(run(words, OMP_NUM_THREADS=threads))
                                 for words in (command, [*command, "fixed"], [aslcheck, "record", "--", *command]))
        causes = json.loads(run([aslcheck, "profile.xml", "--format", "json"]))["experiment"]["causes"]
        promised = sum(found["gain_seconds"] for found in causes if found["property"] == cause)
        rows.append((bare, recorded - bare, float(run([aslcheck, "query", "profile.xml", STATED_COST])), bare - fixed, promised))
    bare, cost, stated, gain, promised = map(statistics.median, zip(*rows))
    misses = [name for name, is_held in (("cost", abs(stated - cost) <= max(COST_TOLERANCE * cost, NEGLIGIBLE_COST * bare)),
                                         ("gain", abs(promised - gain) <= GAIN_TOLERANCE * gain)) if not is_held]
    print(f"| {label} | {stated / bare:.0%} | {cost / bare:.0%} | {promised / gain:.2f} | {', '.join(misses)} |", flush=True)
    return not misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    parser.add_argument("cases", nargs="*", default=[*OPENMP_CASES, *MPI_CASES])
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    aslcheck, results = os.path.abspath(options.aslcheck), []
    print("| case | stated cost | measured cost | promised / true gain | missed |\n|---|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for compiler in COMPILERS:
            run([compiler, "-O2", "-g", "-fopenmp", str(HERE / "planted.c"), "-o", "planted"])
            results += [assess(aslcheck, f"{case}, {compiler}", ["./planted", case], cause, options.rounds, "2")
                        for case, cause in OPENMP_CASES.items() if case in options.cases]
        for library, launcher in LAUNCHERS.items():
            run([f"mpicc.{library}", "-O2", "-g", "-fopenmp", str(HERE / "planted_mpi.c"), "-o", "planted"])
            results += [assess(aslcheck, f"{case}, {library}", [*launcher, "./planted", case], cause, options.rounds, "1")
                        for case, cause in MPI_CASES.items() if case in options.cases]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
