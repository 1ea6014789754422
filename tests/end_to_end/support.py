"""Drives the built command in a scratch folder."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["ASLCHECK_BUILD"])
ASLCHECK = str(BUILD / "aslcheck")
PROGRAMS = SOURCE / "tests" / "programs"
EXAMPLE = SOURCE / "examples" / "triangular.xml"
BINARIES = tempfile.TemporaryDirectory()
HAS_OMPT = b"ompt_start_tool" in (BUILD / ".libs" / "libaslcheck-probe.so").read_bytes()
COMPILERS = ["gcc"] + (["clang"] if HAS_OMPT and shutil.which("clang") else [])
BUCKETS = ("work", "region_wait", "region_ctrl", "cross_thread_dep_wait", "cross_thread_dep_ctrl", "idle", "no_cpu", "io",
           "probe", "unmeasured")

needs_two_cpus = unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two CPUs")
needs_clang = unittest.skipUnless("clang" in COMPILERS, "needs clang and OMPT")


def line_with(source, mark):
    """The line whose comment or directive is the mark."""
    lines = Path(source).read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if re.search(rf"(/\*|//|!|omp) {mark}\b(?! phase)", text))


@functools.lru_cache(maxsize=None)
def build(compiler, source, *flags):
    program = Path(tempfile.mkdtemp(dir=BINARIES.name)) / Path(source).stem
    subprocess.run([compiler, "-O2", "-g", "-fopenmp", "-pthread", str(source), *flags, "-o", str(program), "-lm", "-ldl"],
                   check=True, cwd=program.parent)
    return str(program)


def others_running():
    """Whether other processes leave fewer than two CPUs free, in most of a few looks."""
    spare = max(os.cpu_count() - 2, 0)
    looks = []
    for _ in range(5):
        looks.append(int(re.search(r"procs_running (\d+)", Path("/proc/stat").read_text())[1]) - 1 > spare)
        time.sleep(0.002)
    return sum(looks) >= 3


needs_perf = unittest.skipIf(subprocess.run([build("gcc", PROGRAMS / "deny_perf.c")]).returncode, "needs perf_event_open")


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("OMP_", "GOMP_", "KMP_"))}
        self.environment = dict(inherited, OMP_NUM_THREADS="2", OMP_PROC_BIND="true", XDG_STATE_HOME=str(self.folder),
                                PATH=f"{BUILD}:{os.environ['PATH']}")

    def shell(self, *words, status=0, **variables):
        done = subprocess.run([str(word) for word in words], cwd=self.folder, env=self.environment | variables, text=True,
                              errors="replace", stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        done.returncode = done.returncode if done.returncode >= 0 else 128 - done.returncode
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def aslcheck(self, *words, **options):
        return self.shell(ASLCHECK, *words, **options)

    def record(self, *command, **options):
        return self.aslcheck("record", "--", *command, **options)

    def query(self, expression, profile="profile.xml"):
        return json.loads(self.aslcheck("query", profile, "--format", "json", expression).stdout)

    def regions(self):
        return self.query('{s.region WHERE s IN e.profile AND s.region.kind != "serial" AND s.region != e.program}')

    def report(self, *words):
        self.aslcheck(*(words or ["profile.xml"]), "-o", "report.xml")
        return ElementTree.parse(self.folder / "report.xml").getroot()

    def findings(self, *names):
        report = self.aslcheck("profile.xml", "--threshold", "0", "--only", ",".join(names), "--format", "json").stdout
        return json.loads(report)["findings"]

    def eventually(self, check, tries=4):
        """For what depends on the threads' having the CPUs to themselves. If others keep taking those, it cannot be judged."""
        nr_disturbed = 0
        for attempt in range(1, tries + 1):
            before = others_running()
            try:
                return check()
            except (AssertionError, LookupError, ValueError):  # the last two: an expected finding is missing
                nr_disturbed += before + others_running() > 0
                if nr_disturbed >= 2:
                    self.skipTest("other processes keep the CPUs busy")
                if attempt == tries:
                    raise
