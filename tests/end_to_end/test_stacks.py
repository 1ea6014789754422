"""Call stacks: that they are whole or show as cut, what findings make of them, and the formats that hold them."""

import json
import platform
import re
import subprocess

from needs import needs_of_machine, needs_tools
from support import ASLCHECK, COMPILERS, EXAMPLE, PROGRAMS, SOURCE, Case, build, line_with, needs_perf, needs_two_cpus

STACKS = PROGRAMS / "stacks.c"
ODD = "<img src=x>;::"
WRITTEN = """<profile version="1"><region id="r" kind="serial" name="start"/>
<experiment wall_time="1s" nr_threads="1">
  <call_nodes id="a" name="main"/>
  <call_nodes id="b" name="solve" parent="a" file="a.c" line="3"/>
  <call_nodes id="c" name="solve" parent="a" file="a.c" line="4"/>
  <call_nodes id="d" name="exp" parent="b" file="a.c" line="9" is_library="true"/>
  <call_nodes id="f" name="&lt;img src=x&gt;;::" parent="a"/>
  <summary region="r"><sums work="1s"/><work_stacks node="b c d f" seconds="100ms 200ms 300ms 400ms"/></summary>
</experiment></profile>"""


@needs_perf
@needs_two_cpus
class Recorded(Case):
    def stacks(self, *arguments, compiler="gcc", options=(), program=None):
        """Milliseconds by stack, without lines and without the clock's readings."""
        done = self.aslcheck("record", *options, "--", program or build(compiler, STACKS), *arguments)
        self.assertEqual(done.stdout, "done\n")
        stacks = {}
        for row in self.aslcheck("show", "--format", "folded", "profile.xml").stdout.splitlines():
            stack, weight = re.sub(r" at stacks.c:\d+|(?<=compute);.*(?= \d+$)", "", row).rsplit(" ", 1)
            stacks[stack] = stacks.get(stack, 0) + int(weight)
        return stacks

    def assert_mostly(self, stacks, pattern, share=0.8):
        self.assertGreater(sum(weight for stack, weight in stacks.items() if re.fullmatch(pattern, stack)), share * sum(stacks.values()), stacks)

    def callers(self, name):
        return [(caller["function"], caller["line"]) for caller in self.findings(name)[0].get("callers", [])]

    def test_a_team_s_stacks_go_on_from_its_fork(self):
        for compiler in COMPILERS:
            for case, pattern in (("callers", "main;(assemble|smooth);sweep;parallel for;compute"),
                                  ("tasks", "main;in_teams;parallel;task;compute"),
                                  ("nested", "main;in_teams;parallel;assemble;sweep;parallel for;compute")):
                with self.subTest(compiler=compiler, case=case):
                    self.timed(lambda: self.assert_mostly(self.stacks(case, compiler=compiler), pattern))
        self.assert_valid()

    def test_brief_regions_keep_each_worker_with_its_own_caller(self):
        for compiler in COMPILERS:
            stacks = self.stacks("brief", compiler=compiler)
            self.assertEqual({(stack.split(";")[2], stack.split(";")[-1]) for stack in stacks if re.fullmatch("main;.*;(left|right)", stack)},
                             {("go_left", "left"), ("go_right", "right")})

    def test_a_short_child_has_its_stacks_while_the_parent_is_sampled_sparsely(self):
        self.timed(lambda: self.assertGreater(self.stacks("children").get("main;in_child;compute", 0), 0.65 * 6 * 30))

    def test_the_timer_gives_stacks_too(self):
        self.timed(lambda: self.assert_mostly(self.stacks("callers", options=["--sampling", "timer"]), "main;.*;sweep;parallel for;compute"))

    def test_what_cannot_be_followed_is_cut(self):
        cases = [(["recursion", 50], "main;recurse;compute"), (["recursion", 10000], r"\[cut\];recurse;compute"),
                 (["dispatch"], "main;dispatching;apply;outer_step;apply;compute_long;compute"),
                 (["array"], r"\[cut\];with_large_array;compute"), (["smashed"], r"\[cut\];smashed;compute"),
                 (["longjmp"], "main;jumping;jump_back;compute"), (["coroutine"], r"\[cut\];in_coroutine;sweep;parallel for;compute")]
        if platform.machine() == "x86_64":
            cases += [(["generated"], r"\[cut\];compute_long;compute"), (["signal"], "main;signalled;.*;on_signal;compute")]
        for sampling in ("perf", "timer"):
            for arguments, pattern in cases:
                with self.subTest(sampling=sampling, case=arguments):
                    self.timed(lambda: self.assert_mostly(self.stacks(*arguments, options=["--sampling", sampling]), pattern))
                    self.assertNotIn("never_called", (self.folder / "profile.xml").read_text())

    def test_a_library_in_an_unloaded_one_s_place_is_not_taken_for_it(self):
        plugins = []
        for name in ("first", "second"):
            (self.folder / f"{name}.c").write_text(f"void {name}(void (*work)(double), double time) {{ static volatile int n; work(time); n++; }}")
            plugins.append(build("gcc", self.folder / f"{name}.c", "-shared", "-fPIC"))
        pairs = {pair for stack in self.stacks("plugins", *plugins) for pair in re.findall(r"use_(\w+);call_plugin;(first|second)", stack)}
        self.assertEqual(pairs, {("first", "first"), ("second", "second")})

    def test_a_stripped_program_is_split_by_its_unwind_table(self):
        self.shell("strip", build("gcc", STACKS), "-o", "bare")
        self.assert_mostly(self.stacks("longjmp", program="./bare"), r"(\[bare\+0x[0-9a-f]+\];){3}\[bare\+0x[0-9a-f]+\]", 0.7)
        self.assertEqual(self.query('COUNT({c.function WHERE s IN e.profile, c IN s.sums.samples AND starts_with(c.function, "[bare+") '
                                    "AND c.seconds > 40 ms})"), 1)

    def test_each_kind_of_loss_names_its_caller(self):
        def check(compiler, case, name, function, mark):
            self.stacks(case, compiler=compiler)
            self.assertEqual(self.callers(name)[:1], [(function, line_with(STACKS, mark))])

        for compiler in COMPILERS:
            for row in (("library", "serial_execution", "fill_table", "library"), ("lock", "lock_contention", "update_often", "locking"),
                        ("io", "small_io", "log_lines", "flushing"), ("callers", "load_imbalance", "smooth", "uneven")):
                with self.subTest(compiler=compiler, case=row[0]):
                    self.timed(lambda: check(compiler, *row))
        for form in ("text", "markdown", "sarif", "lines"):
            self.assertRegex(self.aslcheck("profile.xml", "--format", form).stdout, rf"[cC]allers: smooth \\?\(stacks.c:{line_with(STACKS, 'uneven')}")
        self.assertEqual(self.report().find("finding[@property='load_imbalance']/caller").get("function"), "smooth")
        self.shell("xmllint", "--noout", "--schema", SOURCE / "schemas" / "report.xsd", "report.xml")

    def test_serial_time_in_a_library_is_placed_at_the_user_s_call(self):
        def check():
            self.stacks("library")
            (finding,) = self.findings("serial_execution")
            self.assertEqual(finding["location"]["line"], line_with(STACKS, "library"))
            self.assertRegex(" ".join(self.aslcheck("profile.xml").stdout.split()), r"is set-up.* fill_table \(stacks.c:\d+\) calls \w*gamma.* Note: fill_table has")

        self.timed(check)

    def test_any_function_on_the_stacks_is_a_basis(self):
        def check():
            self.stacks("callers")
            for function, severity in (("smooth", 10 / 22), ("assemble", 0)):
                report = self.report("profile.xml", "--basis", function, "--only", "load_imbalance", "--baseline", "profile.xml")
                self.assertEqual(report.find("experiment").get("basis"), function)
                self.assertAlmostEqual(sum(float(finding.get("severity")) for finding in report.findall("finding")), severity, delta=0.1)

        self.timed(check)

    def test_a_function_is_not_charged_with_another_s_sleep_and_has_its_tasks(self):
        def check(case, function, name, gain):
            self.stacks(case)
            findings = json.loads(self.aslcheck("profile.xml", "--basis", function, "--format", "json").stdout)["findings"]
            self.assertAlmostEqual(sum(finding["gain_seconds"] for finding in findings if finding["property"] == name), gain, delta=0.03)
            self.assertNotIn("blocked_in", json.dumps(findings))

        self.timed(lambda: check("nap", "compute_long", "serial_execution", 0.075))
        self.timed(lambda: check("tasks", "spawn", "serial_execution", 0))
        self.assertIn("did you mean the function 'compute'", self.aslcheck("profile.xml", "--basis", "COMPUTE", status=2).stderr)

    def test_a_raw_child_and_a_program_that_is_copied_over_do_no_harm(self):
        self.assertEqual(self.record(build("gcc", STACKS), "clone").stdout, "done\n")
        done = self.record("sh", "-c", f"cp {build('gcc', STACKS)} program; ./program callers; cp {build('gcc', STACKS, '-s')} program; ./program lock")
        self.assertEqual((done.stdout, self.query("e.nr_processes")), ("done\ndone\n", 2))

    def test_no_byte_of_a_stack_reaches_a_file(self):
        (self.folder / "profile.xml.ranks").mkdir()
        (self.folder / "profile.xml.ranks" / "0.running").touch()
        self.record("env", "-u", "SLURM_PROCID", build("gcc", STACKS), "secret", SLURM_PROCID="1", SLURM_STEP_NUM_TASKS="2")
        handed_over = (self.folder / "profile.xml.ranks" / "1").read_bytes()
        self.assertIn(b"libc.so", handed_over)
        self.assertNotIn(b"AFKPAFKP", handed_over)

    def test_stacks_can_be_left_out(self):
        self.assertRegex("".join(self.stacks("callers", options=["--no-stacks"])), "program;parallel for;compute")
        self.assertEqual(self.callers("load_imbalance"), [])
        self.assertIn("no call stacks", self.aslcheck("show", "--format", "top-down", "profile.xml", status=2).stderr)

    @needs_of_machine(subprocess.run("unshare -n true", shell=True, capture_output=True).returncode == 0, "network namespaces")
    def test_a_program_that_cannot_reach_the_launcher_runs_and_is_told_so(self):
        done = self.record("unshare", "-n", build("gcc", STACKS), "callers")
        self.assertEqual(done.stdout, "done\n")
        self.assertIn("could not pass its stacks", self.query("e.remarks")[0])


class Window(Case):
    def test_delay_and_duration_leave_the_start_and_the_end_out(self):
        (self.folder / "steps.c").write_text(f'#include <unistd.h>\n#include "{SOURCE}/include/aslcheck/regions.h"\n'
                                             "int main(void) { usleep(300000); for (int i = 0; i < 40; i++) { aslcheck_resume();\n"
                                             "#pragma omp parallel\nusleep(10000); } return 7; }")
        executions = 'SUM(s.nr_executions WHERE s IN e.profile AND s.region.kind == "parallel")'

        def check(compiler):
            program = build(compiler, self.folder / "steps.c")
            self.aslcheck("record", "--delay", "0.1", "--", program, status=7)
            self.assertEqual(self.query(executions), 40)
            self.assertGreaterEqual(self.query("e.paused_time"), 0.3)
            self.aslcheck("record", "--delay", "0.35", "--duration", "0.1", "--", program, status=7)
            self.assertIn(self.query(executions), range(3, 12))
            self.assertAlmostEqual(self.query("e.wall_time"), 0.11, delta=0.05)
            self.assertTrue(self.query("e.complete"))

        for compiler in COMPILERS:
            self.timed(lambda: check(compiler))
        self.aslcheck("record", "--delay", "30", "--", build("gcc", self.folder / "steps.c"), status=7)
        self.assertRegex(self.aslcheck("profile.xml", status=None).stdout, r"Partial:[^.]*--delay")
        self.assertIn("--delay soon: expected seconds", self.aslcheck("record", "--delay", "soon", "--", "true", status=2).stderr)


def protobuf_fields(data):
    def varint(at):
        end = next(index for index in range(at, len(data)) if data[index] < 128) + 1
        return sum((byte & 127) << 7 * place for place, byte in enumerate(data[at:end])), end

    at = 0
    while at < len(data):
        key, at = varint(at)
        value, at = varint(at)
        yield key >> 3, data[at:at + value] if key & 7 else value
        at += value if key & 7 else 0


class Written(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "profile.xml").write_text(WRITTEN)

    def show(self, form):
        return self.aslcheck("show", "--format", form, "profile.xml").stdout

    def test_the_tree_has_inclusive_and_exclusive_times(self):
        self.assertCountEqual(self.query('{"{n.name} {n.inclusive} {n.exclusive} {COUNT(n.children)}" WHERE n IN e.call_nodes AND n.inclusive != 0.3 s}'),
                         ["main 1 s 0 s 3", "solve 400 ms 100 ms 1", "solve 200 ms 200 ms 0", f"{ODD} 400 ms 400 ms 0"])
        self.assertEqual(self.query('UNIQUE({n.caller WHERE n IN e.call_nodes AND n.name == "exp"})'), "solve (a.c:9)")
        self.aslcheck("convert", "profile.xml", "-o", "again.xml")
        self.assertNotIn("inclusive", (self.folder / "again.xml").read_text())
        self.assertEqual(self.aslcheck("show", "--format", "top-down", "again.xml").stdout, self.show("top-down"))

    def test_the_views_merge_a_function_s_calls(self):
        self.assertEqual(self.show("folded"), "main;solve 300\nmain;solve;exp 300\nmain;<img src=x>,:: 400\n")
        self.assertRegex(self.show("top-down"), r"1 s +100% +0 +0  main\n600 ms +60% +300 ms +0    solve\n300 ms +30% +300 ms +0      exp\n")
        self.assertRegex(self.show("bottom-up"), r"300 ms +30%  exp\n *300 ms +30%    solve\n *300 ms +30%      main\n")

    def test_a_tree_that_is_none_is_refused(self):
        for old, new, line in (('name="main"', 'name="main" parent="d"', 3), ('name="exp" ', "", 6), ('node="b c d f"', 'node="b c d -"', 8)):
            (self.folder / "profile.xml").write_text(WRITTEN.replace(old, new))
            self.assertRegex(self.aslcheck("profile.xml", status=2).stderr, rf"profile.xml:{line}: error: a (call node|stack)")

    def test_pprof_gets_each_stack_with_its_lines(self):
        fields = list(protobuf_fields(subprocess.run([ASLCHECK, "show", "--format", "pprof", "profile.xml"], cwd=self.folder, check=True,
                                                     capture_output=True).stdout))
        strings = [value.decode() for number, value in fields if number == 6]
        tables = {number: [dict(protobuf_fields(value)) for field, value in fields if field == number] for number in (2, 4, 5)}
        names = {function[1]: strings[function[2]] for function in tables[5]}
        lines = {location[1]: dict(protobuf_fields(location[4])) for location in tables[4]}
        self.assertEqual(strings[0], "")
        self.assertEqual([[(names[lines[number][1]], lines[number][2]) for number in sample[1]] for sample in tables[2]][2],
                         [("exp", 0), ("solve", 9), ("main", 3)])

    @needs_tools("chromium")
    def test_the_flame_graph_zooms_and_searches(self):
        steps = """<script>const seen = [];
            const flames = () => [...document.querySelectorAll(".flames button")];
            const look = () => seen.push(flames().map(flame => [flame.textContent, flame.style.width, flame.className].join(" ")));
            look();
            flames().find(flame => flame.textContent === "solve").click(); look();
            document.querySelector(".flames").parentNode.querySelector("button").click();
            Object.assign(document.querySelector("[placeholder='Find a function']"), { value: "EX" }).dispatchEvent(new Event("input")); look();
            document.querySelector(".functions button").click(); look();
            document.querySelector("main").append(Object.assign(document.createElement("output"), { textContent: escape(JSON.stringify(seen)) }));
            </script>"""
        page = self.page("profile.xml", script=steps)
        whole, zoomed, searched, picked = json.loads(re.sub("%(..)", lambda code: chr(int(code[1], 16)), re.findall("<output>(.*)</output>", page)[0]))
        self.assertEqual(whole, ["main 100% own", "solve 60% own", "exp 30% library", f"{ODD} 40% own"])
        self.assertEqual(zoomed, ["main 100% own", "solve 100% own", "exp 50% library"])
        self.assertEqual([[flame for flame in flames if "found" in flame] for flames in (searched, picked)], [["exp 30% found"], [f"{ODD} 40% found"]])
        self.assertIn("Matches: 400&nbsp;ms (40%)", page)
        self.assertNotRegex(page, "<img|NaN|undefined")
        self.assertNotIn("flames", self.page(EXAMPLE))
