#!/usr/bin/env python3
"""Holds the reports on other people's programs against what those really lose, and against what their advice wins.

Each checkout in FOLDER has a file trial.ini, with a section for each way to run it:

    [name for the table]
    folder = src                      where the commands run; by default the checkout
    build = make
    run = ./solver -t {width}         {width} is 1 or the full width, as is OMP_NUM_THREADS; with "mpirun" that stays 1
    result = energy (\\S+)             its matches in the output must stay the same, numbers to within --tolerance
    fix = dynamic.patch               optional: a patch beside trial.ini that follows the advice to the letter
    fixes = load_imbalance:42         the finding that it is for, and optionally its line

With --tune, the table says instead what "aslcheck tune" wins, and what that wins when it is measured again. A section may
then have "check = LINE" for its --check.

The patch is applied to a copy, which is then built in the same way.
"""

import argparse
import configparser
import json
import math
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from cost import STATED_COST


@dataclass
class Trial:
    name: str
    checkout: Path
    settings: configparser.SectionProxy

    def shell(self, words: list[str], checkout: Path, threads: int = 1) -> str:
        environment = os.environ | {"OMP_NUM_THREADS": str(threads), "OMP_PROC_BIND": "true"}
        return subprocess.run(words, cwd=checkout / self.settings.get("folder", "."), env=environment, check=True, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout

    def run(self, checkout: Path, width: int, *recorder: str) -> tuple[float, list[str]]:
        """The whole command's seconds, and its result."""
        line = self.settings["run"].format(width=width)
        start = time.perf_counter()
        output = self.shell([*recorder, *shlex.split(line)], checkout, 1 if "mpirun" in line else width)
        return time.perf_counter() - start, re.findall(self.settings.get("result", r"(?!)"), output)

    def build(self, checkout: Path) -> None:
        self.shell(["sh", "-c", self.settings["build"]], checkout)

    def build_patched(self, copy: Path, patch: str) -> Path:
        shutil.copytree(self.checkout, copy, symlinks=True)
        subprocess.run(["patch", "-s", "-p1", "-i", patch], cwd=copy, check=True)
        self.build(copy)
        return copy


def agree(first: list[str], second: list[str], tolerance: float) -> bool:
    def is_close(a: str, b: str) -> bool:
        try:
            return math.isclose(float(a), float(b), rel_tol=tolerance)
        except ValueError:
            return a == b

    return len(first) == len(second) and all(map(is_close, first, second))


def promised_gain(findings: list[dict], wanted: str) -> float:
    name, _, line = wanted.partition(":")
    return sum(found["gain_seconds"] if found["property"] == name and line in ("", str(found.get("location", {}).get("line")))
               else promised_gain(found["findings"], wanted) for found in findings)


def first_finding(reports: list[dict]) -> str:
    """The one that most reports begin with."""
    firsts = [found for report in reports for found in [one for one in report["findings"] if not one.get("aside")][:1]]
    if len(firsts) <= len(reports) / 2:
        return "none"
    name = statistics.mode(found["property"] for found in firsts)
    alike = [found for found in firsts if found["property"] == name]
    return "`{}` {:.0%}, {:.2f}".format(name, *(statistics.median(found[key] for found in alike) for key in ("severity", "confidence")))


def explained_by_deep(trial: Trial, options: argparse.Namespace, scratch: Path) -> str:
    """The real loss by the search's own runs, and the shares of it that have a cause and that have at least a region."""
    searches = []
    for _ in range(options.searches):
        report = scratch / "deep.json"
        trial.run(trial.checkout, options.width, options.aslcheck, "run", "--deep", "--profile", str(scratch / "deep.xml"), "-o", str(report), "--")
        whole = json.loads(report.read_text())["experiment"]
        real, explained = whole.get("real_loss_seconds", 0), whole.get("explained_seconds", 0)
        placed = sum(cause["gain_seconds"] for cause in whole["causes"] if cause["property"] == "work_inflation")
        searches += [(real / whole["wall_seconds"], explained / real, min(1, (explained + placed) / real))] if real else []
    return "{:.0%}, {:.0%}, {:.0%}".format(*map(statistics.median, zip(*searches))) if searches else ""


def assess(trial: Trial, options: argparse.Namespace, scratch: Path) -> str:
    aslcheck, profile = options.aslcheck, str(scratch / "profile.xml")
    trial.build(trial.checkout)
    fixed = trial.build_patched(scratch / "fixed", trial.settings["fix"]) if "fix" in trial.settings else None
    rows, reports, is_same = [], [], True
    for _ in range(options.rounds):
        alone = trial.run(trial.checkout, 1)[0]
        bare, result = trial.run(trial.checkout, options.width)
        recorded = trial.run(trial.checkout, options.width, aslcheck, "record", "-o", profile, "--")[0]
        mended, mended_result = trial.run(fixed, options.width) if fixed else (bare, result)
        is_same &= agree(result, mended_result, options.tolerance)
        reports.append(json.loads(trial.shell([aslcheck, profile, "--format", "json"], trial.checkout)))
        lost = reports[-1]["experiment"]["lost_seconds"]
        # Ranks start MPI side by side, so the ideal time has its share of the start-up too.
        lost -= promised_gain(reports[-1]["findings"], "mpi_startup") / options.width
        stated = float(trial.shell([aslcheck, "query", profile, STATED_COST], trial.checkout))
        promised = promised_gain(reports[-1]["findings"], trial.settings.get("fixes", ""))
        rows.append([seconds / bare for seconds in (bare - alone / options.width, lost, recorded - bare, stated, promised, bare - mended)])
    real, lost, cost, stated, promised, won = map(statistics.median, zip(*rows))
    verdict = "not compared" if not result else "the same" if is_same else "differs"
    fix = f"{promised:.0%}, {won:.0%}, {verdict}" if fixed else ""
    return f"| {trial.name} | {real:.0%} | {lost:.0%} | {first_finding(reports)} | {fix} | {cost:.0%}, {stated:.0%} | {explained_by_deep(trial, options, scratch)} |"


def assess_tuning(trial: Trial, options: argparse.Namespace, scratch: Path) -> str:
    patch, path = str(scratch / "tuned.patch"), scratch / "tuning.json"
    check = ["--check", trial.settings["check"]] if "check" in trial.settings else []
    trial.build(trial.checkout)
    trial.run(trial.checkout, options.width, options.aslcheck, "tune", "--source-root", str(trial.checkout), "--build", trial.settings["build"],
              "--patch", patch, "--budget", options.budget, "-o", str(path), *check, "--")
    report = json.loads(path.read_text())
    tried = sum(one["outcome"] != "untried" for one in report["trials"])
    if not report["won"]:
        return f"| {trial.name} | {tried} | nothing | |"
    tuned = trial.build_patched(scratch / "tuned", patch)
    settings = [f"{name}={value}" for name, value in report["environment"].items()]
    pairs = [(trial.run(trial.checkout, options.width), trial.run(tuned, options.width, "env", *settings)) for _ in range(options.rounds)]
    won = statistics.median(1 - after[0] / before[0] for before, after in pairs)
    is_same = all(agree(before[1], after[1], options.tolerance) for before, after in pairs)
    verdict = "not compared" if not pairs[0][0][1] else "the same" if is_same else "differs"
    kept = ", ".join(f"`{one['change']}`" for one in report["trials"] if one["kept"])
    return f"| {trial.name} | {tried} | {kept} | {report['won']['seconds'] / report['before_seconds']:.0%}, {won:.0%}, {verdict} |"


def assess_prediction(trial: Trial, options: argparse.Namespace, scratch: Path) -> str:
    profile = str(scratch / "profile.xml")
    trial.build(trial.checkout)
    rows = []

    def predict(*launcher: str) -> float:
        trial.run(trial.checkout, options.width, *launcher, options.aslcheck, "record", "-o", profile, "--predict", str(options.width), "--")
        return float(trial.shell([options.aslcheck, "query", profile, "e.wall_time"], trial.checkout))

    for _ in range(options.rounds):
        rows.append((trial.run(trial.checkout, options.width)[0], predict("taskset", "-c", str(min(os.sched_getaffinity(0)))), predict()))
    measured, from_one, from_all = map(statistics.median, zip(*rows))
    return f"| {trial.name} | {measured:.2f} s | {from_one / measured - 1:+.0%} | {from_all / measured - 1:+.0%} |"


def assess_cost(trial: Trial, options: argparse.Namespace, scratch: Path) -> str:
    """Each recorded run stands between two bare ones, whose own difference shows the noise."""
    recorders = [[options.aslcheck, "record", "-o", str(scratch / "profile.xml"), "--"],
                 ["perf", "record", "-q", "-F", "500", "--call-graph", "dwarf", "-o", str(scratch / "perf.data"), "--"]]
    trial.build(trial.checkout)
    rows, before = [], trial.run(trial.checkout, options.width)[0]
    for _ in range(options.rounds):
        ours, theirs, after = (trial.run(trial.checkout, options.width, *recorder)[0] for recorder in (*recorders, []))
        rows.append((after, 2 * ours / (before + after), 2 * theirs / (before + after), abs(after / before - 1)))
        before = after
    return "| {} | {:.1f} s | {:.2f} | {:.2f} | {:.0%} |".format(trial.name, *map(statistics.median, zip(*rows)))


def find_trials(folder: Path, pattern: str) -> list[Trial]:
    trials = []
    for path in sorted(folder.resolve().glob("*/trial.ini")):
        description = configparser.ConfigParser(interpolation=None)
        description.read(path, encoding="utf-8-sig")
        trials += [Trial(name, path.parent, description[name]) for name in description.sections() if re.search(pattern, name)]
    return trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("aslcheck", type=os.path.abspath)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the sections' names")
    parser.add_argument("--width", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--searches", type=int, default=3, help="with --deep")
    parser.add_argument("--predict", action="store_true", help="hold a prediction from one CPU against the unrecorded run")
    parser.add_argument("--cost", action="store_true", help="only time the recording, beside perf's")
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--budget", default="120", help="for --tune")
    parser.add_argument("--tolerance", type=float, default=1e-6)
    options = parser.parse_args()
    trials = find_trials(options.folder, options.only)
    if not trials:
        parser.error(f"no checkout in {options.folder} has a trial.ini with such a section")
    if options.tune:
        print("| program | trials | what won | gain: claimed, measured again, result |\n|---|--:|---|---|")
    elif options.cost:
        print("| program | bare | aslcheck | perf | between two bare runs |\n|---|--:|--:|--:|--:|")
    elif options.predict:
        print("| program | measured | error from one CPU | from all |\n|---|--:|--:|--:|")
    else:
        print("| program | real loss | reported | first finding, confidence | fix: promised, won, result | recording: cost, stated | --deep: real loss, explained, placed |")
        print("|---|--:|--:|---|---|--:|--:|")
    assessment = assess_tuning if options.tune else assess_cost if options.cost else assess_prediction if options.predict else assess
    for trial in trials:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                print(assessment(trial, options, Path(scratch)), flush=True)
            except subprocess.CalledProcessError as failure:
                parser.exit(2, f"{trial.name}: {failure}\n{(failure.output or '')[-2000:]}")


if __name__ == "__main__":
    main()
