"""Fuzzes the readers: run.py SECONDS [TARGET...]. Inputs and faults stay in build/fuzz/TARGET, and a later run goes on."""

import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
FUZZ = SOURCE / "build" / "fuzz"
sys.path.insert(0, str(SOURCE / "tests" / "end_to_end"))
import foreign_files  # noqa: E402

# The file lasts only as long as the launcher, so the recorded command copies what its first recorded process has used.
COPY_TABLES = """
import os, struct, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
tables = os.open("/" + os.environ["ASLCHECK_TABLES"].split("/", 1)[1], os.O_RDONLY)
size, _, count = struct.unpack("QII", os.pread(tables, 16, 8))
starts = [65536 + i * size for i in range(count)]
used, start = max((struct.unpack("Q", os.pread(tables, 8, start + 32))[0], start) for start in starts)
open("segment", "wb").write(os.pread(tables, used, start))
"""


def asl_seeds():
    for page in [*(SOURCE / "docs").glob("*.md"), *(SOURCE / "tests" / "language").glob("*.md")]:
        yield from re.findall(r"^```asl\n(.*?)^```$", page.read_text(), re.M | re.S)
    yield from (path.read_text() for path in [*(SOURCE / "tests").rglob("*.asl"), SOURCE / "examples" / "hpf" / "hpf.asl"])


def profile_seeds():
    for page in (SOURCE / "docs" / "profile-format.md", SOURCE / "tests" / "language" / "profiles.md"):
        yield from re.findall(r"^```xml\n(.*?)^```$", page.read_text(), re.M | re.S)
    yield from (path.read_text() for path in [SOURCE / "examples" / "triangular.xml", *(SOURCE / "tests" / "frozen").rglob("profile*.xml")])


def cube_seeds():
    for layout in ({}, {"order": ">"}, {"packing": "Q"}):
        yield foreign_files.archive(foreign_files.cube_members(**layout)).rstrip(b"\0") + bytes(1024)
    yield foreign_files.archive(foreign_files.post_processed_members())


def tau_seeds():
    events = '1 userevents\n# eventname numevents max min mean sumsqr\n"Message size" 2 8 4 6 80\n'
    for source in ("ompt", "opari"):
        for has_paths in (True, False):
            yield "\f".join(foreign_files.tau_file(paths, has_paths, events=events) for paths in foreign_files.tau_threads(source))


def ompp_seeds():
    return [foreign_files.ompp_report(), foreign_files.ompp_report(",")]


def table_seeds():
    for compiler, name, options, *arguments in (
            ("gcc", "hazards", ["--trace"], "children"), ("gcc", "hazards", ["--memory"], "cancel"), ("clang", "tail_calls", []),
            ("gcc", "marked", []), ("gcc", "files", []), ("mpicc.mpich", "mpi_hazards", ["--trace", "--mpi"], "tests", "3")):
        subprocess.run([compiler, "-O2", "-g", "-fopenmp", f"-I{SOURCE}/include", SOURCE / "tests" / "programs" / f"{name}.c", "-o", name, "-lm"], check=True)
        subprocess.run([SOURCE / "build" / "main" / "aslcheck", "record", *options, "--", sys.executable, "-c", COPY_TABLES, f"./{name}", *arguments],
                       env=os.environ | {"OMP_NUM_THREADS": "2", "UCX_TLS": "self,sm"}, check=True)
        words = struct.iter_unpack("Q", Path("segment").read_bytes())
        yield b"".join(struct.pack("<HQ", index, word) for index, (word,) in enumerate(words) if word)


def otf2_seeds():
    for folder in (SOURCE / "tests" / "frozen").glob("*/traced.trace"):
        names = ["traces.otf2", "traces.def", *(f"traces/{location}.{kind}" for location in (0, 1) for kind in ("def", "evt"))]
        yield b"<next file>".join((folder / name).read_bytes() for name in names)


def figure_seeds():
    return ['region,threads,joules\ntriangular.c:13,2,"1,234.5"\n', "sep=;\r\nfile;line;a\r\ntriangular.c;13;1,5%\r\n",
            "load_imbalance:a.c 5% why\n0123456789ab 0.1 # known\n"]


def source_seeds():
    return ["#pragma omp parallel for private(j) \\\n  shared(sum)\nfor (i = 0; i < n; i++)\n  for (j = 0; j < m; j++) {\n#pragma omp critical\n sum += a[i][j];\n}\n",
            "#pragma omp parallel\n{\n#pragma omp for nowait\nfor (i = n; i >= 0; i -= 2) f(i);\n#pragma omp taskloop\nfor (int i = 0; i < n; ++i) g(i);\n}\n",
            "!$omp parallel do &\n!$omp schedule(static)\n      do i = 1, n\n      do j = 1, m\n!$omp atomic\n      s = s + a(i)\n      end do\n      end do\n"]


TARGETS = {"editing": ("editing", asl_seeds), "otf2": ("otf2", otf2_seeds), "figures": ("figures", figure_seeds), "tuning": ("tuning", source_seeds),
           "asl": ("asl", asl_seeds), "profile": ("profile", profile_seeds), "cube": ("profile", cube_seeds), "tau": ("profile", tau_seeds),
           "ompp": ("profile", ompp_seeds), "tables": ("tables", table_seeds)}


def fuzz(name, seconds):
    program, seeds = TARGETS[name]
    inputs = FUZZ / name / "inputs"
    inputs.mkdir(parents=True, exist_ok=True)
    os.chdir(inputs.parent)
    shutil.copyfile(SOURCE / "examples" / "triangular.xml", "example.xml")
    for number, seed in enumerate(seeds()):
        (inputs / f"seed{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
    # libotf2 asks for as much memory as a damaged file says, and does not free what it has read of one.
    options = "quarantine_size_mb=16" + (":detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=1024" if name == "otf2" else "")
    with open("log", "w") as log:
        status = subprocess.run([FUZZ / "tests" / "fuzz" / program, f"-max_total_time={seconds}", "-timeout=120", "-rss_limit_mb=4096", "inputs"],
                                env=os.environ | {"FUZZ_PROPERTIES": str(SOURCE / "properties"), "ASAN_OPTIONS": options}, stderr=log).returncode
    print(f"{name}:", *re.findall(r"^(?:Done|SUMMARY|artifact).*", Path("log").read_text(errors="replace"), re.M), flush=True)
    return status


sys.exit(any([fuzz(name, int(sys.argv[1])) for name in sys.argv[2:] or TARGETS]))
