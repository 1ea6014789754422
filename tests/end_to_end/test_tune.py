"""aslcheck tune, on programs that sleep, so that what wins does not depend on the machine."""

import json
import signal
import subprocess
import time

from needs import needs
from support import ASLCHECK, Case
from test_mpi import LAUNCHERS, LIBRARIES

LOOP = """#include <stdio.h>
#include <unistd.h>
int main(void)
{
\tlong sum = 0;
\t#pragma omp parallel for reduction(+:sum) /* `rows` */
\tfor (int i = 0; i < 8; i++)
\t\tsum += i + usleep(i < 4 ? 20000 : 0);
\treturn printf("%ld\\n", sum) < 0;
}"""
BUILD_LINE = "gcc -O1 -g -fopenmp src/*.c -o app"
# Few pairs are enough to tell a half from the whole, also beside other work.
DECISIVE = ["-D", "trial_doubt=0.2", "-D", "least_win=0.15"]


class Tune(Case):
    def setUp(self):
        super().setUp()
        self.root, self.temporary = self.folder / "project", self.folder / "tmp"
        (self.root / "src").mkdir(parents=True)
        self.temporary.mkdir()
        self.folder = self.root
        self.environment |= {"TMPDIR": str(self.temporary)}

    def offer(self, *trials, at="r == e.program"):
        texts = ", ".join(json.dumps(trial) for trial in trials)
        (self.root / "own.asl").write_text(f"""PROPERTY own(SmRegion r, Experiment e) {{
            CONDITION: {at}; CONFIDENCE: 1; SEVERITY: 0.5; CAUTION: "Mind <it>."; TRIALS: {{{texts}}}; }}""")

    def tune(self, *words, **options):
        done = self.aslcheck("tune", "own.asl", *DECISIVE, "--format", "json", *words, **options)
        self.assertEqual(list(self.temporary.iterdir()), [])
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    def outcomes(self, report):
        return {trial["change"]: f"{trial['outcome']}: {trial['reason']}" for trial in report["trials"]}

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def sleepers(self):
        return self.shell("sh", "-c", f"grep -ls {self.temporary} /proc/[0-9]*/environ", status=None, TMPDIR="").stdout.split()

    def test_the_patch_keeps_the_file_s_style_and_leaves_the_user_s_files_alone(self):
        source = self.root / "src" / "my loop.c"
        source.write_bytes(b"\xef\xbb\xbf" + LOOP.replace("\n", "\r\n").encode())
        self.shell("sh", "-c", BUILD_LINE)
        self.offer("nonsense(1)", "schedule(static, $iterations / 8)", at='r.kind == "parallel for"')
        before = self.files()
        report = self.tune("--build", BUILD_LINE, "--patch", "../fix.patch", "--", "./app")
        self.assertEqual(self.files(), before)
        self.assertRegex(self.outcomes(report)["nonsense(1)"], "failed: the build failed with status 1: src/my loop.c:6")
        self.assertEqual(report["cautions"], ["src/my loop.c:6: Mind <it>."])
        self.assertIn(r"Mind \<it\>", report["review"]["body"])
        line = "\t#pragma omp parallel for reduction(+:sum) schedule(static, 8 / 8) /* `rows` */\n"
        self.assertEqual(report["review"]["comments"], [{"path": "src/my loop.c", "line": 6, "body": f"```suggestion\n{line}```\n"}])
        self.shell("patch", "-p1", "-i", "../fix.patch")
        self.assertEqual(source.read_bytes(), before[source].replace(b"sum) /*", b"sum) schedule(static, 8 / 8) /*"))

    def test_an_edit_that_is_not_what_runs_is_named(self):
        (self.root / "src" / "loop.c").write_text(LOOP.replace("20000", "0"))
        (self.root / "elsewhere.sh").write_text(f"gcc -g -fopenmp {self.root}/src/loop.c -o $1")
        self.shell("sh", "-c", BUILD_LINE)
        self.offer("schedule(static, 1)", at='r.kind == "parallel for"')
        for line, program, words in ((BUILD_LINE, self.root / "app", "runs a program outside the copy"),
                                     (f"make -C {self.root}", "./app", "the build was not run"),
                                     ("sh elsewhere.sh app", "./app", "the edit is not what runs"),
                                     ("sh elsewhere.sh $HOME/other", "./app", "it has written")):
            self.assertIn(words, json.dumps(self.tune("--build", line, "--patch", "fix.patch", "--", program, HOME=str(self.root))))
            self.assertEqual((self.root / "fix.patch").read_text(), "")

    def test_only_a_trial_with_the_same_result_wins_and_winners_are_combined(self):
        script = """case $HOW in wrong) echo answer 43; exit;; crash) kill -SEGV $$;; hang) setsid sleep 50 & sleep 50;; esac
            read word; echo $word 42; date +%N >&2; sleep ${A:-0.04}; sleep ${B:-0.04}"""
        (self.root / "input").write_text("answer\n")
        self.offer("HOW=wrong", "HOW=crash", "HOW=hang", "A=0", "schedule(guided)")
        with open(self.root / "own.asl", "a") as file:
            file.write('PROPERTY other(Experiment e) { CONDITION: TRUE; CONFIDENCE: 1; SEVERITY: 0.4; TRIALS: {"B=0 C=it\'s"}; }')
        self.shell("sh", "-c", 'exec "$@" <input', "sh", ASLCHECK, "tune", "own.asl", *DECISIVE, "-o", "t.json", "-o", "t.txt", "--", "sh", "-c", script)
        report = json.loads((self.root / "t.json").read_text())
        outcomes = self.outcomes(report)
        self.assertRegex(outcomes["HOW=wrong"], 'failed: the output has "answer 43" in place of "answer 42"')
        self.assertIn("died of a signal", outcomes["HOW=crash"])
        self.assertIn("was ended after", outcomes["HOW=hang"])
        self.assertRegex(outcomes["schedule(guided)"], "^untried")
        self.assertEqual((report["environment"], report["verified"]), ({"A": "0", "B": "0", "C": "it's"}, True))
        self.assertIn("C='it'\\''s'", (self.root / "t.txt").read_text())
        self.assertEqual((self.sleepers(), list(self.temporary.iterdir())), ([], []))

    def test_a_check_replaces_the_output_and_without_either_nothing_is_verified(self):
        self.offer("A=0 B=bad", "A=0")
        report = self.tune("--check", "grep -q good && test -f file", "--", "sh", "-c", "echo ${B:-good} $A; touch file; sleep ${A:-0.04}")
        self.assertEqual((report["environment"], self.outcomes(report)["A=0 B=bad"]), ({"A": "0"}, "failed: the check failed with status 1"))
        report = self.tune("--", "sh", "-c", "date +%N; sleep ${A:-0.04}")
        self.assertEqual((report["verified"], "not verified" in report["verification"]), (False, True))

    def test_an_interrupt_gives_the_best_so_far(self):
        self.offer("A=0")
        with open(self.root / "own.asl", "a") as file:
            file.write('PROPERTY later(Experiment e) { CONDITION: TRUE; CONFIDENCE: 1; SEVERITY: 0.4; TRIALS: {"B=1"}; }')
        script = f'[ -z "$B" ] || {{ touch {self.root}/begun; sleep 50; }}; sleep ${{A:-0.04}}'
        with subprocess.Popen([ASLCHECK, "tune", "own.asl", *DECISIVE, "--build", "true", "--format", "json", "--", "sh", "-c", script],
                              cwd=self.root, env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            while not (self.root / "begun").exists() and process.poll() is None:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            report = json.load(process.stdout)
        self.assertEqual((process.returncode, report["environment"]), (-signal.SIGINT, {"A": "0"}))
        self.assertEqual((self.sleepers(), list(self.temporary.iterdir())), ([], []))

    def test_the_budget_ends_the_search(self):
        self.offer("A=50")
        report = self.tune("--budget", "1.5", "--", "sh", "-c", "sleep ${A:-0}")
        self.assertEqual(self.outcomes(report), {"A=50": "untried: the search ended first"})
        self.assertIn("larger --budget", " ".join(report["gaps"]))

    def test_what_cannot_work_is_refused(self):
        self.offer("schedule(guided")
        for words, message, status in ((["--", "true"], "own.asl:2:.*not understood at 'schedule", 2),
                                       (["--patch", "p", "--", "true"], "needs --build", 2),
                                       (["--build", "true", "--patch", "own.asl", "--", "true"], "is no patch", 2),
                                       (["--build", "echo oops; exit 3", "--", "true"], "failed with status 3.*\n.*oops", 2),
                                       (["--check", "false", "--", "true"], "on the unchanged program", 2),
                                       (["--format", "sarif", "--", "true"], "but not sarif", 2),
                                       (["--", "false"], "before anything was tried", 4)):
            self.assertRegex(self.tune(*words, status=status), message)
        self.assertIn("cannot be read twice", self.shell("sh", "-c", f"echo | {ASLCHECK} tune -- true", status=2).stderr)

    @needs("mpich" in LIBRARIES, "MPICH")
    def test_settings_reach_the_ranks_of_mpirun(self):
        self.offer("A=0")
        report = self.tune("--", *LAUNCHERS["mpich"], "-n", "2", "sh", "-c", "echo 42; sleep ${A:-0.15}")
        self.assertEqual(report["environment"], {"A": "0"})
