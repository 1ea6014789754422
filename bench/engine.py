#!/usr/bin/env python3
"""Times loading, ranking and reporting against xmllint's mere reading, as ratios from interleaved runs."""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 3
SHAPES = [(15625, 64), (250, 4096), (250000, 4)]
METRICS = ["duration", "work", "region_wait", "region_ctrl", "cross_thread_dep_wait", "cross_thread_dep_ctrl", "idle", "no_cpu"]


def write_profile(path: Path, nr_regions: int, nr_threads: int) -> None:
    """Each region and thread has eight numbers. Region i takes a share of about 1 / i, so that a few are findings."""
    chance = random.Random(1)
    wall = 0
    summaries = []
    for i in range(nr_regions):
        length = 10**6 + 10**10 // (i + 1)
        wall += length
        waits = [chance.randrange(length // 4) for _ in range(nr_threads)]
        columns = [[length] * nr_threads, [length - wait - 4000 for wait in waits], waits, [2500] * nr_threads,
                   [1000] * nr_threads, [400] * nr_threads, [0] * nr_threads, [100] * nr_threads]
        lists = " ".join(f'{name}="{" ".join(map(str, column))}"' for name, column in zip(METRICS, columns))
        summaries.append(f'<summary region="r{i}" nr_executions="10"><thread_sums {lists}/></summary>\n')
    with path.open("w") as file:
        file.write('<profile version="1">\n')
        file.writelines(f'<region id="r{i}" kind="parallel for" file="f{i // 100}.c" line="{i % 100 + 1}"/>\n' for i in range(nr_regions))
        file.write(f'<experiment wall_time="{wall}" nr_threads="{nr_threads}">\n')
        file.writelines(summaries)
        file.write("</experiment></profile>\n")


def write_yardstick(path: Path) -> None:
    chance = random.Random(1)
    rows = ["<row " + " ".join(f'{name}="{chance.randrange(10**7)}"' for name in METRICS) + "/>\n" for _ in range(1000)]
    path.write_text("<rows>\n" + "".join(rows) * 1000 + "</rows>\n")


def cost(*command: object) -> tuple[float, int]:
    """Seconds, and bytes of memory at the peak."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - start, 1024 * int(done.stderr.split()[-1])


def seconds(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure(aslcheck: str, folder: Path) -> None:
    whole, tenth, yardstick = folder / "whole.xml", folder / "tenth.xml", folder / "yardstick.xml"
    write_yardstick(yardstick)
    for nr_regions, nr_threads in SHAPES:
        write_profile(whole, nr_regions, nr_threads)
        write_profile(tenth, nr_regions // 10, nr_threads)
        runs = [(cost(aslcheck, whole), cost(aslcheck, tenth), seconds("xmllint", "--stream", "--noout", yardstick),
                 seconds("xmllint", "--stream", "--noout", whole)) for _ in range(ROUNDS)]
        memory = runs[0][0][1]
        print(f"{nr_regions} x {nr_threads}: {statistics.median(run[0][0] / run[2] for run in runs):.2f} times xmllint, "
              f"of which xmllint's own reading of the profile would be {statistics.median(run[3] / run[2] for run in runs):.2f}; "
              f"against a tenth, {statistics.median(run[0][0] / run[1][0] for run in runs):.1f} times the time and "
              f"{memory / runs[0][1][1]:.1f} times the memory; {memory / (8 * len(METRICS) * nr_regions * nr_threads):.1f} times its numbers", flush=True)
    small = HERE.parent / "examples" / "triangular.xml"
    ratio = statistics.median(seconds(aslcheck, small) / seconds("xmllint", "--noout", small) for _ in range(21))
    print(f"a small profile: {ratio:.1f} times xmllint")


def main(benchmark: Callable[[str, Path], None], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("aslcheck")
    aslcheck = parser.parse_args().aslcheck
    with tempfile.TemporaryDirectory() as folder:
        benchmark(os.path.abspath(shutil.which(aslcheck) or aslcheck), Path(folder))


if __name__ == "__main__":
    main(measure, __doc__)
