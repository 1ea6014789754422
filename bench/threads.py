#!/usr/bin/env python3
"""What recording plain threads costs: a free mutex, many threads, and the compressors that are installed."""

import argparse
import os
import re
import shutil
import statistics
import tempfile
from pathlib import Path

from recorder import HERE, Command, added, interleaved, nanoseconds_each, run, seconds

COMPRESSORS = [["pigz", "-p2", "-kf"], ["zstd", "-T2", "-12", "-qf"], ["xz", "-T2", "-1", "-kf"]]
INPUT_SIZES = {"pigz": 150 << 20, "zstd": 120 << 20, "xz": 90 << 20}  # for some 4 s each


def locks_and_threads(record: Command) -> None:
    run(["gcc", "-O2", "-g", "-pthread", "-D_GNU_SOURCE", str(HERE.parent / "tests/programs/thread_hazards.c"), "-o", "threads"])
    rounds = interleaved(nanoseconds_each, [["./threads", "free"], [*record, "./threads", "free"]])
    print(f"locking and unlocking a free mutex: {added(rounds, 1, 0):.1f} ns more")
    few, many = (int(re.findall(r"peak (\d+)", run([*record, "./threads", "many", count]))[0]) for count in ("10000", "1000000"))
    print(f"memory, from ten thousand to a million threads and locks: {many / few:.2f}")
    rounds = interleaved(seconds, [["./threads", "many", "10000"], [*record, "./threads", "many", "10000"]])
    print(f"starting and joining a thread: {added(rounds, 1, 0) * 100:.0f} µs more", flush=True)


def compressors(record: Command, aslcheck: str) -> None:
    """The input is the command itself, over and over."""
    program = Path(aslcheck).read_bytes()
    for words in (words for words in COMPRESSORS if shutil.which(words[0])):
        size = INPUT_SIZES[words[0]]
        Path("input").write_bytes((program * (size // len(program) + 1))[:size])
        rounds = interleaved(seconds, [[*words, "input"], [*record, *words, "input"]])
        print(f"{words[0]}, against a bare run of {statistics.median(bare for bare, _ in rounds):.1f} s: "
              f"{statistics.median(recorded / bare for bare, recorded in rounds):.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck", type=os.path.abspath)
    aslcheck = parser.parse_args().aslcheck
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        locks_and_threads([aslcheck, "record", "--"])
        compressors([aslcheck, "record", "--"], aslcheck)


if __name__ == "__main__":
    main()
