"""Drives the built command in a scratch folder."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from needs import BUILD, is_built_in, needs, needs_of_machine
from timing import judge

SOURCE = Path(__file__).resolve().parents[2]
CORPUS = Path(os.environ.get("ASLCHECK_CORPUS", ""))
ASLCHECK = str(BUILD / "aslcheck")
PROGRAMS = SOURCE / "tests" / "programs"
EXAMPLE = SOURCE / "examples" / "triangular.xml"
BINARIES = tempfile.TemporaryDirectory()
COMPILERS = ["gcc"] + (["clang"] if is_built_in("OMPT") and shutil.which("clang") else [])
BUCKETS = ("work", "region_wait", "region_ctrl", "cross_thread_dep_wait", "cross_thread_dep_ctrl", "idle", "no_cpu", "io",
           "sleeping", "probe", "unmeasured")

needs_two_cpus = needs_of_machine(len(os.sched_getaffinity(0)) >= 2, "two CPUs")
needs_clang = needs("clang" in COMPILERS, "clang and OMPT")
needs_no_sanitizer = needs_of_machine(not os.environ.get("SANITIZERS"), "a build without sanitizers")
needs_corpus = needs_of_machine(CORPUS.name, "other tools' files in ASLCHECK_CORPUS")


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


needs_perf = needs_of_machine(subprocess.run([build("gcc", PROGRAMS / "deny_perf.c")]).returncode == 0, "perf_event_open")


class Case(unittest.TestCase):
    maxDiff = None
    has_asserted = False

    def __getattribute__(self, name):
        if name.startswith("assert") and hasattr(unittest.TestCase, name):
            self.has_asserted = True
        return super().__getattribute__(name)

    def tearDown(self):
        if not self.has_asserted:
            self.fail("the test asserted nothing")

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

    def time_in(self, buckets):
        return self.query(f"SUM({' + '.join(f's.sums.{name}' for name in buckets)} WHERE s IN e.profile)")

    def regions(self):
        return self.query('{s.region WHERE s IN e.profile AND s.region.kind != "serial" AND s.region != e.program}')

    def report(self, *words):
        self.aslcheck(*(words or ["profile.xml"]), "-o", "report.xml")
        return ElementTree.parse(self.folder / "report.xml").getroot()

    def findings(self, *names):
        report = self.aslcheck("profile.xml", "--threshold", "0", "--only", ",".join(names), "--format", "json").stdout
        return json.loads(report)["findings"]

    def page(self, *words, script=""):
        """The HTML report as a browser has drawn it, and then run that script."""
        self.aslcheck(*words, "-o", "report.html")
        path = self.folder / "report.html"
        path.write_text(path.read_text().replace("</body>", script + "</body>"))
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
        dom = self.shell("chromium", "--headless", "--disable-gpu", "--disable-background-networking", *sandbox,
                         f"--user-data-dir={self.folder}/browser", "--dump-dom", path.as_uri())
        return dom.stdout[dom.stdout.index("<main"):dom.stdout.index("</main>")]

    def assert_valid(self, profile="profile.xml"):
        self.shell("xmllint", "--noout", "--schema", BUILD / "profile.xsd", profile)

    def timed(self, check):
        """For a check that needs the CPUs to itself."""
        judge(self.id(), check)
