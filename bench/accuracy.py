#!/usr/bin/env python3
"""Measures how often a planted bottleneck ranks first at its line, the false alarms, and the error of the gains."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
FALSE_ALARM = 0.05
EXPECTED = {
    "uneven_loop": "persistent_straggler",
    "moving_straggler": "moving_straggler",
    "triangle": "load_imbalance",
    "rare_stall": "irregular_sync_across_instances",
    "last_of_three_loops": "load_imbalance",
    "explicit_barrier": "wait_at_barrier",
    "serial_code": "serial_execution",
    "narrow_team": "changing_team_size",
    "long_critical": "lock_held_too_long",
    "polled_lock": "lock_contention",
    "ordered_block": "ordered_serialization",
    "skipped_ordered_block": "ordered_serialization",
    "long_single": "work_in_single",
    "long_master": "work_in_master",
    "one_section": "too_few_sections",
    "few_tasks": "too_few_tasks",
    "slow_producer": "single_producer",
    "crowded_taskloop": "tasks_on_one_thread",
    "long_mutex": "lock_held_too_long",
    "long_writer": "lock_contention",
    "plain_critical": "lock_held_too_long",
    "uneven_steps": "load_imbalance",
    "uneven_threads": "load_imbalance",
    "uneven_phases": "load_imbalance",
    "main_among_workers": "load_imbalance",
    "flag_wait": "spinning",
    "serial_start": "serial_execution",
    "slow_consumer": "slow_stage",
    "team_mutex": "lock_held_too_long",
    "team_sleep": "blocked_in_region",
}
# These measure the runtime itself, at a scale where the probe changes its behaviour.
FINE_GRAIN = {
    "tiny_regions": "fine_grained_region",
    "tiny_chunks": "scheduling_overhead",
    "tiny_tasks": "fine_grained_tasks",
    "busy_lock": "lock_taken_too_often",
    "thread_per_job": "thread_startup",
}
HEALTHY = ["healthy_taskloop", "healthy_recursion", "healthy_nowait", "healthy_pool", "healthy_server"]
THREADS_SOURCE = HERE / "planted_threads.c"


@dataclass
class Finding:
    properties: list[str]  # its own, then those of its refinements
    line: int
    severity: float
    gain: float


def read_findings(report: Path) -> list[Finding]:
    findings = []
    for node in ElementTree.parse(report).getroot().findall("finding"):
        place = node.find("location")
        findings.append(Finding([part.attrib["property"] for part in node.iter("finding")],
                                0 if place is None else int(place.get("line", 0)),
                                float(node.attrib["severity"]), float(node.attrib["gain_seconds"])))
    return findings


def marked_lines(source: Path, case: str) -> list[int]:
    return [number for number, text in enumerate(source.read_text().splitlines(), 1) if re.search(rf"@ {case}\b", text)]


def cases_for(compiler: str, source: Path) -> dict[str, str]:
    """libgomp does not show master blocks, and only libgomp stumbles over a crowded taskloop."""
    left_out = "crowded_taskloop" if compiler.startswith("clang") else "long_master"
    return {case: expected for case, expected in (EXPECTED | FINE_GRAIN).items()
            if case in source.read_text() and case != left_out}


def healthy_cases(source: Path) -> list[str]:
    return [case for case in HEALTHY if case in source.read_text()]


@dataclass
class Subject:
    aslcheck: str
    folder: Path
    environment: dict[str, str]
    repeats: int
    options: list[str] = field(default_factory=list)

    def run(self, *command: str) -> str:
        return subprocess.run(command, cwd=self.folder, env=self.environment, check=True, text=True,
                              capture_output=True, stdin=subprocess.DEVNULL).stdout

    def findings(self, *arguments: str) -> list[Finding]:
        self.run(self.aslcheck, "run", *self.options, "-o", "report.xml", "--", "./planted", *arguments)
        return read_findings(self.folder / "report.xml")

    def measure(self, case: str, nr_reports: int) -> tuple[list[list[Finding]], float]:
        """Recorded runs, interleaved with the bare ones from which the true gain comes."""
        reports, gains = [], []
        for repeat in range(self.repeats):
            reports += [self.findings(case)] if repeat < nr_reports else []
            gains.append(float(self.run("./planted", case)) - float(self.run("./planted", case, "fixed")))
        return reports, statistics.median(gains)


def assess(subject: Subject, compiler: str, source: Path) -> str:
    if source == THREADS_SOURCE:
        subject.environment.pop("OMP_PROC_BIND")  # libgomp would bind the main thread, and with it all that it starts
    subject.run(compiler, "-O2", "-g", "-fopenmp", str(source), "-o", "planted")
    cases = cases_for(compiler, source)
    hits = runs = 0
    errors, ratios = [], []
    for case, expected in cases.items():
        reports, measured = subject.measure(case, subject.repeats)
        right = [found[0] for found in reports
                 if found and expected in found[0].properties and found[0].line in marked_lines(source, case)]
        hits, runs = hits + len(right), runs + len(reports)
        predicted = statistics.median(finding.gain for finding in right) if right else 0
        (ratios if case in FINE_GRAIN else errors).append(predicted / measured)
        print(f"  {case:20} first in {len(right)} of {len(reports)}, predicted {predicted:.3f} s, "
              f"measured {measured:.3f} s", flush=True)
    controls = [(case, "fixed") for case in cases if case not in FINE_GRAIN]
    controls += [(case,) for case in healthy_cases(source)]
    alarms = [(control[0], finding) for control in controls for finding in subject.findings(*control)
              if finding.severity >= FALSE_ALARM]
    for case, finding in alarms:
        print(f"  false alarm in healthy {case}: {finding.properties[0]} {finding.severity:.3f}")
    deviations = [abs(error - 1) for error in errors]
    fine = f"{min(ratios):.2f} to {max(ratios):.2f}" if ratios else "-"
    return (f"{hits} of {runs} | {len(alarms)} in {len(controls)} | "
            f"{statistics.median(deviations):.1%}, {max(deviations):.1%} | {fine}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aslcheck")
    parser.add_argument("compilers", nargs="*", default=["gcc", "clang", "gfortran", "threads"], help="\"threads\" is the plain threads' cases, with gcc")
    parser.add_argument("--threads", default="2")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    rows = []
    for name in options.compilers:
        compiler = "gcc" if name == "threads" else name
        if not shutil.which(compiler):
            continue
        print(name)
        environment = dict(os.environ, OMP_NUM_THREADS=options.threads, OMP_PROC_BIND="true")
        with tempfile.TemporaryDirectory() as folder:
            subject = Subject(os.path.abspath(options.aslcheck), Path(folder), environment, options.repeats)
            source = THREADS_SOURCE if name == "threads" else HERE / ("planted.f90" if "fortran" in name else "planted.c")
            rows.append(f"| {name} | {assess(subject, compiler, source)} |")
    print("\n| compiler | ranked first, at its line | false alarms | gain error: median, worst | fine grain: predicted / measured |")
    print("|---|---|---|---|---|", *rows, sep="\n")


if __name__ == "__main__":
    main()
