#!/usr/bin/env python3
"""Measures how often every barrier of a random parallel region is charged to the right construct, with gcc."""

import argparse
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

# The order in which regions first ran tells a swap that equal counts would hide.
STARTS = ('{"{coalesce(MIN(i.start WHERE i IN s.instance_sums), 1e9):exact} {s.region.line} {s.region.kind}" '
          'WHERE s IN e.profile AND member(s.region.kind, {"for", "single", "barrier"})}')


def in_order(starts: list[str]) -> list[tuple[int, str]]:
    rows = sorted((float(start), int(line), kind) for start, line, kind in map(str.split, starts))
    return [(line, kind) for _, line, kind in rows]


def random_region(seed: int) -> tuple[str, list[tuple[int, str]]]:
    """A parallel region of barrier-ending constructs, and the line and kind of each."""
    chance = random.Random(seed)
    bodies = ["a[i] += b[i] * {k};", "if (a[i] > {k}) b[i] = sqrt(a[i]); else a[i] += 1;",
              "for (int j = 0; j < i % {k}; j++) a[i] += bend(b[j]);", "b[i] = bend(a[i]) + {k};"]
    lines = ["#include <math.h>", "double a[999], b[999];", "static inline double bend(double x) { return x < 1 ? x * x : log(x); }",
             "int main(int n, char **unused) {", "n *= 999;", "#pragma omp parallel", "for (int round = 0; round < n / 333; round++) {"]
    expected = []
    for k in range(2, 2 + chance.randint(3, 7)):
        directive = chance.choice(["for", "for", "for schedule(static, 4)", "for schedule(dynamic, 9)", "single", "barrier"])
        lines.append(f"#pragma omp {directive}")
        expected.append((len(lines), directive.split()[0]))
        if directive != "barrier":
            lines += ["for (int i = 0; i < n; i++)", "    " + chance.choice(bodies).format(k=k)]
    return "\n".join([*lines, "}", "}", ""]), expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    aslcheck = os.path.abspath(parser.parse_args().aslcheck)
    with tempfile.TemporaryDirectory() as folder:
        for level in ("-O1", "-O2", "-O3"):
            right = total = 0
            for seed in range(1000, 1060):
                text, expected = random_region(seed)
                (Path(folder) / "region.c").write_text(text)
                for command in (["gcc", level, "-g", "-fopenmp", "region.c", "-o", "region", "-lm"],
                                [aslcheck, "record", "--", "./region"],
                                [aslcheck, "query", "profile.xml", "--format", "json", STARTS]):
                    output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE,
                                            env=dict(os.environ, OMP_NUM_THREADS="2", OMP_PROC_BIND="true")).stdout
                right, total = right + (in_order(json.loads(output)) == expected), total + 1
            print(f"gcc {level}: {right} of {total} regions have every barrier in its place", flush=True)


if __name__ == "__main__":
    main()
