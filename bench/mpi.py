#!/usr/bin/env python3
"""MPI: planted bottlenecks against their twins, the cost of a call beside EZTrace's, and the merging of many ranks."""

import argparse
import json
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from recorder import HERE, added, interleaved, nanoseconds_each, run, seconds

LAUNCHERS = {
    "openmpi": ["mpirun.openmpi", "--allow-run-as-root", "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo", "-np", "2"],
    "mpich": ["env", "UCX_TLS=self,sm", "mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-bind-to", "core", "-np", "2"],
}
# The case, the property that must come first, and the comment on its line.
CASES = [("late_sender", "late_sender", "late_sender"), ("large_late_sender", "late_sender", "late_sender"),
         ("late_receiver", "late_receiver", "late_receiver"), ("halo", "late_sender", "halo"), ("polling", "busy_polling", "polling"),
         ("small", "many_small_messages", "small"), ("broadcast", "late_broadcast", "broadcast"), ("reduce", "early_reduce", "reduce"),
         ("alltoall", "wait_at_collective", "alltoall"), ("hybrid", "wait_at_collective", "hybrid")]
WAITING = {"late_sender", "late_receiver", "wait_at_collective", "busy_polling"}
REPEATS = 3


def findings(aslcheck: str, command: list[str]) -> list[dict]:
    run([aslcheck, "record", "--", *command], OMP_NUM_THREADS="1")
    return json.loads(run([aslcheck, "profile.xml", "--skip", "mpi_startup", "--format", "json"]))["findings"]


def accuracy(aslcheck: str, library: str) -> None:
    source = HERE / "planted_mpi.c"
    run([f"mpicc.{library}", "-O2", "-g", "-fopenmp", str(source), "-o", "planted"])
    nr_first, nr_alarms, errors = 0, 0, []
    for case, expected, mark in CASES:
        command = [*LAUNCHERS[library], "./planted", case]
        gains = []
        for _ in range(REPEATS):
            top = findings(aslcheck, command)[0]
            line = top["location"]["line"]
            call = " ".join(source.read_text().splitlines()[line - 1:line + 1])
            nr_first += expected in [part["property"] for part in [top, *top["findings"]]] and f"/* {mark} */" in call
            true = float(run(command, OMP_NUM_THREADS="1")) - float(run([*command, "fixed"], OMP_NUM_THREADS="1"))
            gains.append(top["gain_seconds"] / true)
        nr_alarms += any(found["severity"] >= 0.05 and found["property"] in WAITING for found in findings(aslcheck, [*command, "fixed"]))
        errors.append((abs(statistics.median(gains) - 1), case))
    print(f"{library}: first at its line in {nr_first} of {REPEATS * len(CASES)}; waiting of 5% in {nr_alarms} of {len(CASES)} twins; error of",
          f"the gain {statistics.median(error for error, _ in errors):.1%} in the median, at worst {max(errors)[0]:.1%} ({max(errors)[1]})", flush=True)


def cost_of_calls(aslcheck: str) -> None:
    run(["mpicc.openmpi", "-O2", "-g", str(HERE / "mpi_calls.c"), "-o", "calls"])
    start = LAUNCHERS["openmpi"]
    for name in ("Send", "Allreduce", "Iprobe"):
        program = ["./calls", name, "200000"]
        rounds = interleaved(nanoseconds_each, [start + program, [aslcheck, "record", "--", *start, *program],
                                                [*start, "eztrace", "-t", "openmpi", *program]])
        print(f"added ns of an MPI_{name}: {added(rounds, 1, 0) / added(rounds, 2, 0):.2f} times EZTrace's",
              f"({added(rounds, 1, 0):.0f}, {added(rounds, 2, 0):.0f})", flush=True)
    polling = [*start, "./calls", "Iprobe", "30000000"]
    rounds = interleaved(seconds, [polling, [aslcheck, "record", "--", *polling]])
    print(f"a loop of MPI_Iprobe: {statistics.median(row[1] / row[0] for row in rounds):.2f} times bare", flush=True)


def as_rank(aslcheck: str, rank: int, nr_ranks: int, *command: str) -> float:
    start = time.perf_counter()
    run([aslcheck, "run", "--", *command], SLURM_PROCID=str(rank), SLURM_STEP_NUM_TASKS=str(nr_ranks))
    return time.perf_counter() - start


def merging(aslcheck: str) -> None:
    """One real rank's file is copied for all others, and rank 0's launcher then merges and ranks them."""
    folder = Path("profile.xml.ranks")
    program = ["env", "-u", "SLURM_PROCID", "-u", "SLURM_STEP_NUM_TASKS", "UCX_TLS=self,sm", "./alone"]
    run(["mpicc.mpich", "-O2", "-g", str(HERE.parent / "examples" / "rows.c"), "-o", "alone"])
    folder.mkdir()
    (folder / "0.running").touch()
    as_rank(aslcheck, 1, 2, *program)
    shutil.move(folder / "1", "rank")
    times: dict[int, list[float]] = {2: [], 1000: [], 10000: []}
    for nr_ranks in list(times) * 7:
        folder.mkdir(exist_ok=True)
        for rank in range(1, nr_ranks):
            shutil.copyfile("rank", folder / str(rank))
        times[nr_ranks].append(as_rank(aslcheck, 0, nr_ranks, *program))
        assert int(run([aslcheck, "query", "profile.xml", "e.nr_processes"])) == nr_ranks
    results = {nr_ranks: statistics.median(values) for nr_ranks, values in times.items()}
    print(f"merging and ranking 10,000 ranks: {(results[10000] - results[2]) / (results[1000] - results[2]):.1f} times the time of 1,000",
          f"({results[10000] - results[2]:.1f} s)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    aslcheck = os.path.abspath(parser.parse_args().aslcheck)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for library in LAUNCHERS:
            accuracy(aslcheck, library)
        cost_of_calls(aslcheck)
        merging(aslcheck)


if __name__ == "__main__":
    main()
