"""Renews the captures that the replay tests read: capture.py BUILD_FOLDER [--expected] [NAME...]

A capture holds a run's tables with the program and its source, which are read but never run. Beside it lies the profile
that it must give. With --expected only those profiles are renewed, for a change that is meant to alter them.
"""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CAPTURES = SOURCE / "tests" / "replay" / "captures"
MPIRUN = "env UCX_TLS=self,sm mpirun.mpich -launcher fork -hosts 127.0.0.1 -iface lo -np 2"

# name: (the compiler, the source, the options of "record", the command)
RUNS = {
    "constructs-gcc": ("gcc", "tests/programs/constructs.c", "--counters perf::PAGE-FAULTS", "./program"),
    "constructs-clang": ("clang", "tests/programs/constructs.c", "", "./program"),
    "fortran": ("gfortran", "tests/programs/constructs.f90", "", "./program"),
    "scopes": ("gcc -finstrument-functions", "tests/programs/marked.c", "", "./program"),
    "files": ("gcc", "tests/programs/files.c", "", "./program critical"),
    "sampled-lock": ("gcc", "tests/programs/hot_code.c", "", "./program lock"),
    "atomics": ("gcc", "bench/planted_busy.c", "", "./program small_histogram"),
    "memory": ("aslcheck instrument gcc", "tests/programs/sharing.c", "--numa-nodes 2", "./program heap 20000"),
    "killed": ("gcc", "tests/programs/hazards.c", "", "./program kill"),
    "mpi": ("mpicc.mpich -w", "bench/planted_mpi.c", "", f"{MPIRUN} ./program late_sender"),
    "mpi-trace": ("mpicc.mpich -w", "bench/planted_mpi.c", "--trace --sampling off", f"{MPIRUN} ./program reduce"),
    "threads": ("gcc", "bench/planted_threads.c", "", "env -u OMP_PROC_BIND ./program main_among_workers"),
    "trace": ("gcc", "tests/programs/lookalikes.c", "--trace --sampling off", "./program convoy"),
}


def without_folders(tables, folder):
    """Keeps the length of each path, and so the layout. Libraries are then not found, on any machine."""
    return re.sub(rb"(?:%s|%s|/usr/lib|/lib)/[\w./+-]+" % (re.escape(bytes(folder)), re.escape(bytes(SOURCE))),
                  lambda path: os.path.basename(path[0]).ljust(len(path[0]), b"\0"), tables)


def anonymous(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def capture(build, folder, archive, compiler, source, options, command):
    name = Path(shutil.copy2(SOURCE / source, folder)).name
    shutil.copytree(SOURCE / "include" / "aslcheck", folder / "aslcheck")
    threads = {"OMP_NUM_THREADS": "1"} if "mpirun" in command else {"OMP_NUM_THREADS": "2", "OMP_PROC_BIND": "true"}
    environment = os.environ | threads | {"PATH": f"{build}:{os.environ['PATH']}"}
    subprocess.run([*compiler.split(), "-O2", "-g", "-fopenmp", f"-fdebug-prefix-map={folder}=.", "-I.", name, "-o", "program",
                    "-lm", "-latomic"],
                   cwd=folder, env=environment, check=True)
    # The second of two launchers leaves its tables in a file for the first.
    ranks = folder / "profile.xml.ranks"
    ranks.mkdir()
    (ranks / "0.running").touch()
    subprocess.run(["aslcheck", "record", *options.split(), "--", "env", "-u", "SLURM_PROCID", *command.split()], cwd=folder,
                   env=environment | {"SLURM_PROCID": "1", "SLURM_STEP_NUM_TASKS": "2"}, stdout=subprocess.DEVNULL)
    tables = bytearray(without_folders((ranks / "1").read_bytes(), folder))
    tables[8:16] = bytes(8)  # the hash of the host's name
    (folder / "tables").mkdir()
    (folder / "tables" / "0").write_bytes(tables)
    program = (folder / "program").read_bytes()  # an instrumented one has the build folder as its search path
    (folder / "program").write_bytes(program.replace(bytes(build), b"." * len(bytes(build))))
    with tarfile.open(archive, "w:xz") as packed:
        for member in ("tables/0", "program", name):
            packed.add(folder / member, member, filter=anonymous)


def replay(build, folder, archive):
    """Gives the profile's text."""
    subprocess.run(["tar", "xf", archive], cwd=folder, check=True)
    subprocess.run([build / "tests" / "replay" / "replay", SOURCE / "properties"], cwd=folder, check=True)
    return (folder / "profile.xml").read_text()


if __name__ == "__main__":
    build = Path(sys.argv[1]).resolve()
    for name in [word for word in sys.argv[2:] if word != "--expected"] or RUNS:
        with tempfile.TemporaryDirectory() as recording, tempfile.TemporaryDirectory() as replaying:
            archive = CAPTURES / f"{name}.tar.xz"
            if "--expected" not in sys.argv:
                capture(build, Path(recording).resolve(), archive, *RUNS[name])
            (CAPTURES / f"{name}.xml.gz").write_bytes(gzip.compress(replay(build, Path(replaying), archive).encode(), mtime=0))
