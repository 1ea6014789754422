"""The launcher under signals, limits and batch systems, and what it says when it has seen nothing."""

import os
import re
import signal
import subprocess

from needs import needs_built_in
from support import ASLCHECK, PROGRAMS, Case, build, line_with, needs_no_sanitizer
from test_harmless import FRAGILE, HAZARDS, INCLUDE


class Launcher(Case):
    def limited(self, limit, *words, **options):
        return self.shell("sh", "-c", f'ulimit {limit}; exec "$@"', "sh", ASLCHECK, *words, **options)

    def test_ctrl_c_leaves_a_profile_and_ends_a_shell_s_loop(self):
        for command, option in (("record", "-o"), ("run", "--profile")):
            loop = f"for i in 1 2; do {ASLCHECK} {command} {option} {command}$i.xml -- {build('gcc', HAZARDS)} linger; done"
            with subprocess.Popen(["bash", "-c", loop], cwd=self.folder, env=self.environment, stdout=subprocess.PIPE,
                                  stderr=subprocess.DEVNULL, start_new_session=True,
                                  preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as shell:
                shell.stdout.readline()
                os.killpg(shell.pid, signal.SIGINT)
                went_on = shell.stdout.readline()
                if went_on:
                    os.killpg(shell.pid, signal.SIGKILL)
            self.assertEqual((went_on, shell.returncode), (b"", -signal.SIGINT))
            self.assertIn("signal 2", self.query("e.gaps", f"{command}1.xml")[0])

    def test_a_limit_on_the_size_of_files_leaves_none_behind(self):
        self.record(build("gcc", PROGRAMS / "constructs.c"))
        for words in (["profile.xml", "-o", "report.html"], ["record", "-o", "new.xml", "--", build("gcc", PROGRAMS / "constructs.c")]):
            self.assertRegex(self.limited("-f 8", *words, status=2, TMPDIR=str(self.folder)).stderr, "ulimit -f|File too large")
            self.assertEqual(os.listdir(self.folder), ["profile.xml"])

    @needs_no_sanitizer
    def test_a_small_stack_is_named(self):
        self.assertIn("ulimit -s", self.limited("-s 128", "record", "--", "true", status=2).stderr)
        self.assertEqual(os.listdir(self.folder), [])

    @needs_no_sanitizer
    @needs_built_in("OTF2")
    def test_a_trace_that_finds_no_memory_does_not_cost_the_profile(self):
        done = self.limited("-S -v 420000", "record", "--trace", "--", "sh", "-c", f"ulimit -v unlimited; {build('gcc', HAZARDS)} instances 600000")
        self.assertIn("does not fit in memory", done.stderr)
        self.assertIn(600000, [region["nr_executions"] for region in self.regions()])
        self.assertEqual(os.listdir(self.folder), ["profile.xml"])

    def test_a_shell_from_srun_is_no_rank(self):
        shell = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_NTASKS": "4", "SLURM_PTY_PORT": "40000"}
        self.assertEqual(self.record(build("gcc", HAZARDS), **shell).stderr, "")
        self.assertEqual((self.query("e.complete"), os.listdir(self.folder)), (True, ["profile.xml"]))


class NothingSeen(Case):
    def assert_cause(self, cause, *command):
        self.record(*command)
        (gap,) = self.query("e.gaps")
        self.assertEqual(re.findall("-fopenmp|statically|daemon|RTLD_DEEPBIND|reached none|LD_PRELOAD", gap), [cause], gap)

    def test_only_the_cause_that_applies_is_named(self):
        self.assert_cause("-fopenmp", build("gcc", PROGRAMS / "host.c", "-fno-openmp"))
        self.assert_cause("reached none", build("gcc", FRAGILE, INCLUDE))
        self.assert_cause("LD_PRELOAD", "env", "-i", build("gcc", HAZARDS))
        self.shell("gcc", "-fopenmp", "-c", HAZARDS)
        self.shell("gcc", "hazards.o", "-pthread", "-l:libgomp.a", "-ldl")
        self.assert_cause("statically", "./a.out")
        self.assert_cause("RTLD_DEEPBIND", build("gcc", PROGRAMS / "host.c", "-fno-openmp", "-DBINDING=RTLD_DEEPBIND"),
                          build("gcc", PROGRAMS / "plugin.c", "-shared", "-fPIC"))

    def test_a_daemon_is_named(self):
        self.assert_cause("daemon", build("gcc", FRAGILE, INCLUDE), "daemon")
        (self.folder / "stop").touch()

    def test_lines_survive_an_unusual_start_or_end(self):
        program = build("gcc", FRAGILE, INCLUDE)
        loader = re.search(r"interpreter: (\S+)\]", self.shell("readelf", "-l", program).stdout)[1]
        for command in ([program, "pthread_exit"], [loader, program, "compute"]):
            self.record(*command)
            self.assertIn(line_with(FRAGILE, "@ count"), [region.get("line") for region in self.regions()])
