"""
Runs the tests of placement and harmlessness with other compilers, MPIs and systems: matrix.py BUILD_FOLDER [ROW...].

A row takes its packages from conda-forge into BUILD_FOLDER/../matrix/ROW. Scripts there stand in for the commands that
the tests call, so that a test of "clang" runs icx, for example.
"""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
LIBRARIES = "libxml2-devel elfutils liblzma-devel zstd bzip2 zlib jansson libcapstone libhwloc cmocka"
OPENMP = "test_constructs test_harmless test_launcher. test_truth.Blame"
NATIVE_BUILD = ("--enable-werror CC={prefix}/bin/x86_64-conda-linux-gnu-gcc CPPFLAGS='-isystem {prefix}/include' LIBS=-liconv "
                "LDFLAGS='-L{prefix}/lib -Wl,-rpath,{prefix}/lib' PKG_CONFIG_LIBDIR={prefix}/lib/pkgconfig --without-libedit")
# The probe needs no library, and nothing else is built for the other processor.
CROSS_BUILD = ("--enable-werror --host=aarch64-linux-gnu --without-papi --without-otf2 ac_cv_lib_stdcpp___cxa_demangle=yes "
               + " ".join(f"{name}_{flags}=' '" for name in ("ENGINE", "DW", "CAPSTONE", "HWLOC") for flags in ("CFLAGS", "LIBS")))
SYSTEM_MPI_COMPILERS = {f"{library}_{name}": f"/usr/bin/{compiler}" for library in ("MPICH", "OMPI")
                        for name, compiler in (("CC", "gcc"), ("FC", "gfortran"))}
RPATH = "-Wl,-rpath,{prefix}/lib"
SYSROOT = "{prefix}/x86_64-conda-linux-gnu/sysroot"
ON_OLD_GLIBC = (f"--sysroot={SYSROOT} -B{SYSROOT}/usr/lib64 -L{SYSROOT}/usr/lib64 -L{{prefix}}/lib {RPATH}:{SYSROOT}/lib64 "
                f"-Wl,--disable-new-dtags,--dynamic-linker={SYSROOT}/lib64/ld-linux-x86-64.so.2")
# conda-forge's flang comes without its runtime library. Debian's would replace the system's libomp, so it is only unpacked.
FLANG_RUNTIME = ("[ -d runtime ] || { apt-get -qq download libflang-19-dev && dpkg -x libflang-19-dev*.deb runtime; } && "
                 'echo "GROUP($(ls "$PWD"/runtime/usr/lib/*/lib/libFortran[RD]*.a))" >lib/libflang_rt.runtime.a')
# Open MPI 5 uses the loopback interface only where there is no other.
ONLY_LOOPBACK = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
# Puts a script in the program's place. That runs it in qemu, with the cross-built probe if it is being recorded.
CROSS_GCC = r"""
aarch64-linux-gnu-gcc "$@" || exit
while [ "$1" != -o ]; do shift; done
mv "$2" "$2.aarch64"
cat >"$2" <<END
#!/bin/sh
unset LD_PRELOAD
exec qemu-aarch64 -L /usr/aarch64-linux-gnu \${{ASLCHECK_TABLES:+-E LD_PRELOAD={prefix}/build/.libs/libaslcheck-probe.so}} $2.aarch64 "\$@"
END
chmod +x "$2"
"""


@dataclass
class Row:
    packages: str
    tests: str  # the patterns of end_to_end/run.py
    commands: dict = field(default_factory=dict)
    variables: dict = field(default_factory=dict)
    preparation: str = ":"
    wrapper: tuple = ()
    configure: str = ""  # for a row that builds aslcheck itself
    make: str = "check"


def run_as(command):
    return f'exec {command} "$@"'


def mpi_commands(library):
    commands = {f"mpicc.{library}": "mpicc", f"mpif90.{library}": "mpif90", f"mpirun.{library}": "mpirun"}
    return {name: run_as(f"{{prefix}}/bin/{command}") for name, command in commands.items()}


ROWS = {
    "gcc": Row(f"gcc gxx gfortran {LIBRARIES}", "-Opari2",  # conda-forge's gcc does not see the system's headers
               {name: run_as(f"{{prefix}}/bin/{name} -Wl,--enable-new-dtags") for name in ("gcc", "g++", "gfortran")},
               variables=SYSTEM_MPI_COMPILERS, configure=NATIVE_BUILD),
    "glibc-2.28": Row(f"gcc_impl_linux-64=8 sysroot_linux-64=2.28 libstdcxx-devel_linux-64 {LIBRARIES}",
                      f"{OPENMP} -renamed_private -a_worker_calls -gcc_code_on_llvms",  # those mix in this system's libraries
                      {"gcc": run_as(f"/usr/bin/gcc {ON_OLD_GLIBC}")}, configure=NATIVE_BUILD),
    "clang": Row("clang clangxx llvm-openmp", OPENMP, {name: run_as(f"{{prefix}}/bin/{name} -w {RPATH}") for name in ("clang", "clang++")}),
    "icx": Row("dpcpp_linux-64 llvm-openmp", "test_constructs test_harmless",
               {name: run_as(f"env PATH={{prefix}}/bin:$PATH {command} -w -I{{prefix}}/include -L{{prefix}}/lib {RPATH}")
                for name, command in (("clang", "icx"), ("clang++", "icpx"))}),
    "flang": Row("flang llvm-openmp", "Constructs.test_fortran", {"flang": run_as(f"{{prefix}}/bin/flang {RPATH}")}, {"FC": "flang"},
                 preparation=FLANG_RUNTIME),
    "mpich": Row("mpich mpi4py gcc gfortran", "test_mpi.Mpich", mpi_commands("mpich"),
                 {"MPI4PY_PYTHON": "{prefix}/bin/python", "MPICH_CC": "{prefix}/bin/gcc", "MPICH_FC": "{prefix}/bin/gfortran"}),
    "openmpi": Row("openmpi gcc gfortran", "test_mpi.OpenMpi", mpi_commands("openmpi"),
                   {"OMPI_CC": "{prefix}/bin/gcc", "OMPI_FC": "{prefix}/bin/gfortran"}, wrapper=ONLY_LOOPBACK),
    "aarch64": Row("", "Constructs.test_c Constructs.test_brief Constructs.test_barriers test_a_signal_handler test_no_floating test_the_first_thread",
                   {"gcc": CROSS_GCC}, configure=CROSS_BUILD, make="model_lists.h libaslcheck-probe.la"),
}


def install(row, prefix):
    """Gives the versions of the packages that were asked for by name."""
    if not row.packages:
        return ""
    if not (prefix / "conda-meta").exists():
        subprocess.run(["micromamba", "create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", *row.packages.split()],
                       check=True)
    wanted = {name.split("=")[0] for name in row.packages.split()} - set(LIBRARIES.split()[:-1])
    found = [json.loads(path.read_text()) for path in sorted((prefix / "conda-meta").glob("*.json"))]
    return ", ".join(f"{package['name']} {package['version']}" for package in found if package["name"] in wanted)


def passes(row, prefix, build):
    stand_ins, own_build = prefix / "stand-ins", prefix / "build"
    for folder in (stand_ins, own_build):
        folder.mkdir(parents=True, exist_ok=True)
    for name, script in row.commands.items():
        (stand_ins / name).write_text(f"#!/bin/sh\n{script.format(prefix=prefix)}\n")
        (stand_ins / name).chmod(0o755)
    subprocess.run(row.preparation, shell=True, cwd=prefix, check=True)
    environment = os.environ | {name: value.format(prefix=prefix) for name, value in row.variables.items()}
    environment["PATH"] = f"{stand_ins}:{os.environ['PATH']}"
    if row.configure:
        steps = f"{SOURCE}/configure -q {row.configure.format(prefix=prefix)} && for goal in {row.make}; do make -s -j {os.cpu_count()} $goal || exit; done"
        environment["TEST_PATTERNS"] = f"--pair {row.tests}"
        is_built = subprocess.run(steps, shell=True, cwd=own_build, env=environment).returncode == 0
        if not is_built or row.make == "check":
            return is_built
    return subprocess.run([*row.wrapper, sys.executable, "-B", SOURCE / "tests" / "end_to_end" / "run.py", build, "--pair", *row.tests.split()],
                          env=environment).returncode == 0


def main():
    build, names = Path(sys.argv[1]).resolve(), sys.argv[2:] or list(ROWS)
    if set(names) - set(ROWS):
        sys.exit(f"The rows are: {', '.join(ROWS)}.")
    results = []
    for name in names:
        print(f"matrix: {name}", flush=True)
        prefix = build.parent / "matrix" / name
        results.append((name, install(ROWS[name], prefix), passes(ROWS[name], prefix, build)))
    print("\n| row | versions | tests |\n|---|---|---|")
    for name, versions, has_passed in results:
        print(f"| {name} | {versions} | {'pass' if has_passed else 'FAIL'} |")
    sys.exit(not all(has_passed for _, _, has_passed in results))


main()
