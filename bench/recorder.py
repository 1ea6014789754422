#!/usr/bin/env python3
"""The recorder's cost beside a bare run's and EZTrace's, as ratios from interleaved runs."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 9
COMPILERS = ["gcc", "clang"]
EZTRACE = ["eztrace", "-t", "ompt"]  # which sees nothing on libgomp, so its cost on libomp is the yardstick for both
Command = list[str]


def run(command: Command, **variables: str) -> str:
    environment = os.environ | {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "true"} | variables
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


def seconds(command: Command) -> float:
    for trace in Path().glob("*_trace"):
        shutil.rmtree(trace)
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def nanoseconds_each(command: Command) -> float:
    for trace in Path().glob("*_trace"):
        shutil.rmtree(trace)
    return float(re.findall(r"each (\S+)", run(command))[0])


def interleaved(measure: Callable[[Command], float], commands: list[Command]) -> list[list[float]]:
    return [[measure(command) for command in commands] for _ in range(ROUNDS)]


def added(rounds: list[list[float]], tool: int, bare: int) -> float:
    return statistics.median(row[tool] - row[bare] for row in rounds)


def against_eztrace(record: Command, label: str, measure: Callable[[Command], float], unit: float, *arguments: str) -> None:
    gcc, clang = ([f"./{compiler}", *arguments] for compiler in COMPILERS)
    rounds = interleaved(measure, [gcc, record + gcc, clang, record + clang, EZTRACE + clang])
    costs = [added(rounds, tool, bare) for tool, bare in ((1, 0), (3, 2), (4, 2))]
    print(f"{label}: gcc {costs[0] / costs[2]:.2f} and clang {costs[1] / costs[2]:.2f} times EZTrace's",
          f"({', '.join(f'{cost * unit:.0f}' for cost in costs)})", flush=True)


def whole_programs(record: Command) -> None:
    run(["clang", "-O2", "-shared", "-fPIC", str(HERE / "empty_tool.c"), "-o", "empty.so"])
    for arguments in (["microseconds", "200000"], ["milliseconds", "2000"], ["work", "2500000"]):
        gcc, clang = ([f"./{compiler}", *arguments] for compiler in COMPILERS)
        rounds = interleaved(seconds, [gcc, record + gcc, clang, record + clang, ["env", "LD_PRELOAD=./empty.so", *clang], EZTRACE + clang])
        ratios = [statistics.median(row[tool] / row[bare] for row in rounds) for tool, bare in ((1, 0), (3, 2), (4, 2), (5, 2))]
        print("{}: gcc {:.3f} and clang {:.3f} times bare; an empty OMPT tool {:.3f}, EZTrace {:.3f}".format(arguments[0], *ratios),
              flush=True)


def memory(aslcheck: str, record: Command) -> None:
    for compiler in COMPILERS:
        sizes = []
        for count in (10**4, 10**7):
            run([*record, f"./{compiler}", "parallel", str(count)])
            sizes.append((float(run([aslcheck, "query", "profile.xml", "e.peak_memory"])), Path("profile.xml").stat().st_size))
        print(f"10 million instances against 10 thousand, {compiler}: {sizes[1][0] / sizes[0][0]:.2f} times the memory,",
              f"{sizes[1][1] / sizes[0][1]:.2f} times the profile", flush=True)


def probe_instructions(record: Command, compiler: str, nr_threads: int, count: int) -> int:
    run([*record, "valgrind", "--tool=callgrind", "--callgrind-out-file=counts", f"./{compiler}", "barrier", str(count)],
        OMP_NUM_THREADS=str(nr_threads), OMP_WAIT_POLICY="passive", OMP_PROC_BIND="false")
    lines = run(["callgrind_annotate", "--threshold=100", "--auto=no", "counts"]).splitlines()
    return sum(int(line.split()[0].replace(",", "")) for line in lines if "collector/" in line)


def wide_teams(record: Command) -> None:
    for compiler in COMPILERS:
        narrow, wide = ((probe_instructions(record, compiler, size, 600) - probe_instructions(record, compiler, size, 100)) / (500 * size)
                        for size in (2, 64))
        print(f"instructions for each thread at a barrier, {compiler}: 64 threads take {wide / narrow:.2f} times what 2 take ({narrow:.0f})",
              flush=True)


def large_binary(record: Command) -> None:
    Path("heavy.cpp").write_text('#include <regex>\n#include <future>\nstatic bool used = std::regex_match("", std::regex(""));\n')
    for compiler, linker in zip(COMPILERS, ("g++", "clang++")):
        run([linker, "-g", "-c", "heavy.cpp"])
        run([compiler, "-O2", "-g", "-fopenmp", "-c", str(HERE / "constructs.c")])
        run([linker, "-fopenmp", *["heavy.o"] * 500, "constructs.o", "-o", "large"])
        rounds = interleaved(seconds, [["./large"], [*record, "./large"], [f"./{compiler}"], [*record, f"./{compiler}"]])
        print(f"a C++ binary of {Path('large').stat().st_size >> 20} MiB, {compiler}:",
              f"{added(rounds, 1, 0) / added(rounds, 3, 2):.1f} times a small program's start-up and writing", flush=True)


def many_constructs(record: Command) -> None:
    loop = "#pragma omp parallel for\nfor (int i = 0; i < 100; i++) cells[i] += i;\n"
    for compiler in COMPILERS:
        for count in (200, 2000):
            Path("many.c").write_text(f"double cells[100];\nint main(void) {{\n{loop * count}}}\n")
            run([compiler, "-g", "-fopenmp", "many.c", "-o", f"many{count}"])
        rounds = interleaved(seconds, [["./many200"], [*record, "./many200"], ["./many2000"], [*record, "./many2000"]])
        print(f"2,000 constructs in one file against 200, {compiler}: {added(rounds, 3, 2) / added(rounds, 1, 0):.1f} times as long", flush=True)


def wide_run(record: Command) -> None:
    wide = "#pragma omp parallel num_threads(1000)\nfor (volatile int i = 0; i < 3000000; i++);\n"
    loop = "#pragma omp parallel for num_threads(2)\nfor (int i = 0; i < 100; i++) cells[i] += i;\n"
    Path("wide.c").write_text(f"double cells[100];\nint main(void) {{\n{wide}{loop * 5000}}}\n")
    run(["gcc", "-g", "-fopenmp", "wide.c", "-o", "wide"])
    print(f"5,000 regions in a run of 1,000 threads: {seconds([*record, './wide']) - seconds(['./wide']):.1f} s more,",
          f"and a profile of {Path('profile.xml').stat().st_size / 1e6:.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    aslcheck = os.path.abspath(parser.parse_args().aslcheck)
    record = [aslcheck, "record", "--"]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for compiler in COMPILERS:
            run([compiler, "-O2", "-g", "-fopenmp", str(HERE / "constructs.c"), "-o", compiler])
        for name in ("parallel", "barrier", "critical", "lock", "task"):
            against_eztrace(record, f"added ns of a {name}", nanoseconds_each, 1, name, "100000")
        against_eztrace(record, "added ms of start-up and writing", seconds, 1000)
        whole_programs(record)
        memory(aslcheck, record)
        wide_teams(record)
        large_binary(record)
        many_constructs(record)
        wide_run(record)


if __name__ == "__main__":
    main()
