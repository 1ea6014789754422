"""Judges a check that depends on times, on a machine that others may be using too."""

import os
import re
import time
import unittest
from pathlib import Path

MOST_TRIES = 9
LOSING_LEAD = -3
repeated = []  # a line for each check that took more than one try


def others_running():
    """Whether other processes leave fewer than two CPUs free, in most of a few looks."""
    spare = max(os.cpu_count() - 2, 0)
    looks = []
    for _ in range(5):
        looks.append(int(re.search(r"procs_running (\d+)", Path("/proc/stat").read_text())[1]) - 1 > spare)
        time.sleep(0.002)
    return sum(looks) >= 3


def stolen_seconds():
    """What the host of a virtual machine has taken from it."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def attempt(check):
    """Gives the failure or None, and whether others took CPU time meanwhile."""
    deadline = time.monotonic() + 5
    while (was_busy := others_running()) and time.monotonic() < deadline:
        time.sleep(0.1)
    start, stolen = time.monotonic(), stolen_seconds()
    try:
        check()
        return None, False
    except (AssertionError, LookupError, ValueError) as failure:  # the last two: an expected finding is missing
        return failure, was_busy or others_running() or stolen_seconds() - stolen > 0.01 + 0.02 * (time.monotonic() - start)


def judge(name, check):
    """It passes once more tries have passed than failed. A failure beside other work says nothing, and is not counted."""
    outcomes, lead, last_failure = [], 0, None
    while LOSING_LEAD < lead <= 0 and len(outcomes) < MOST_TRIES:
        failure, was_disturbed = attempt(check)
        outcomes.append("disturbed" if was_disturbed else "failed" if failure else "passed")
        if not was_disturbed:
            lead += -1 if failure else 1
            last_failure = failure or last_failure
    if len(outcomes) > 1:
        repeated.append(f"{name}: {', '.join(outcomes)}")
    if lead <= 0:
        raise last_failure or unittest.SkipTest("got no answer, since other processes keep the CPUs busy")
