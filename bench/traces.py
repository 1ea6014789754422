#!/usr/bin/env python3
"""Times the analysis of ten million events against otf2-print's listing of them, as ratios from interleaved runs."""

import os
import statistics
import subprocess
from pathlib import Path

from engine import cost, main, seconds

HERE = Path(__file__).resolve().parent
ROUNDS = 3


def compare(aslcheck: str, title: str, whole: Path, tenth: Path) -> None:
    listing = subprocess.Popen(["otf2-print", whole], stdout=subprocess.PIPE)
    nr_events = int(subprocess.run(["grep", "-c", "^[A-Z]"], stdin=listing.stdout, capture_output=True, check=True).stdout)
    listing.wait()
    runs = [(cost(aslcheck, whole), cost(aslcheck, tenth), seconds("otf2-print", whole)) for _ in range(ROUNDS)]
    print(f"{title}, {nr_events / 1e6:.1f} million events: {statistics.median(run[0][0] / run[2] for run in runs):.2f} times otf2-print; "
          f"against a tenth, {statistics.median(run[0][0] / run[1][0] for run in runs):.1f} times the time; "
          f"{runs[0][0][1] / nr_events:.0f} bytes of memory for each event", flush=True)


def measure(aslcheck: str, folder: Path) -> None:
    flags = subprocess.run(["pkg-config", "--cflags", "--libs", "otf2"], capture_output=True, text=True, check=True).stdout.split()
    subprocess.run(["cc", "-O2", HERE.parent / "tests" / "programs" / "write_trace.c", *flags, "-o", folder / "write_trace"], check=True)
    subprocess.run(["cc", "-O2", "-g", "-fopenmp", HERE / "constructs.c", "-o", folder / "constructs"], check=True)
    for name, share in (("whole", 10), ("tenth", 1)):
        subprocess.run([folder / "write_trace", folder / name, "16", str(7813 * share), "0"], check=True)
        subprocess.run([aslcheck, "record", "--trace", "--trace-limit", "1024", "-o", folder / f"{name}.xml", "--", folder / "constructs",
                        "barrier", str(125000 * share)], env=os.environ | {"OMP_NUM_THREADS": "2"}, capture_output=True, check=True)
    compare(aslcheck, "messages on 16 ranks", folder / "whole" / "traces.otf2", folder / "tenth" / "traces.otf2")
    compare(aslcheck, "barriers on 2 threads", folder / "whole.trace" / "traces.otf2", folder / "tenth.trace" / "traces.otf2")


if __name__ == "__main__":
    main(measure, __doc__)
