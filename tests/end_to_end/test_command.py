"""Files, terminals and installation."""

import gzip
import json
import os
import pty
import re
import select
import subprocess

from needs import needs_built_in
from support import ASLCHECK, BUILD, EXAMPLE, PROGRAMS, SOURCE, Case, build

PROPERTY = '''/// Größe
PROPERTY\u00a0big(SmRegion r, Experiment e) { /* both */ // styles
    CONDITION: summary(r, e).sums.work > 1\u00a0ms; CONFIDENCE: 1; SEVERITY: 0.5; MESSAGE: "größer: {r.name}";
}'''


class Command(Case):
    def saved_forms(self, text):
        yield text.replace("\n", "\r\n").encode()
        yield text.replace("\n", "\r").encode()
        for encoding in ("utf-8", "utf-16-be", "utf-16-le"):
            yield f"\ufeff{text}".encode(encoding)

    def test_files_as_people_save_them(self):
        profile = EXAMPLE.read_text().replace("parallel for at", "schleife ä")
        (self.folder / "clean.xml").write_text(profile)
        (self.folder / "clean.asl").write_text(PROPERTY)
        expected = self.aslcheck("clean.xml", "clean.asl").stdout
        self.assertIn("größer: schleife ä", expected)
        for content in self.saved_forms(PROPERTY):
            (self.folder / "SAVED.ASL").write_bytes(content)
            self.assertEqual(self.aslcheck("clean.xml", "SAVED.ASL").stdout, expected)
        for content in (*self.saved_forms(profile), gzip.compress(profile.encode()), b"\n" + profile.encode(), profile.encode("utf-16-le"),
                        profile.replace("UTF-8", "ISO-8859-1").encode("latin-1"), profile.replace("summary", "Summary").encode()):
            (self.folder / "saved.xml").write_bytes(content)
            self.assertEqual(self.aslcheck("saved.xml", "clean.asl").stdout, expected)

    def test_asl_passes_any_byte_in_a_comment_or_a_string(self):
        (self.folder / "old.asl").write_bytes(PROPERTY.replace("1\u00a0ms", "1000\u00a0µs").encode("latin-1"))
        self.assertIn(r"gr\xf6\xdfer: parallel for", self.aslcheck(EXAMPLE, "old.asl").stdout)
        self.assertIn(r"gr\xf6\xdfer", self.report(EXAMPLE, "old.asl").findtext("finding/message"))
        for name in ("json", "sarif", "html", "markdown", "gitlab", "github"):
            self.assertNotIn("\ufffd", self.aslcheck(EXAMPLE, "old.asl", "--format", name).stdout)
        (self.folder / "unmarked.asl").write_bytes(PROPERTY[10:].encode("utf-16-le"))
        self.assertIn("UTF-16 without its byte-order mark", self.aslcheck(EXAMPLE, "unmarked.asl", status=2).stderr)

    def test_invalid_utf_8_in_a_profile_is_an_error_with_its_place(self):
        for bad in (b"\xe4", b"\xc0\xaf", b"\xed\xa0\x80"):
            (self.folder / "bad.xml").write_bytes(b'<profile version="1">\n\n<region name="' + bad + b' is bad"/>\n</profile>')
            self.assertRegex(self.aslcheck("bad.xml", status=2).stderr, "^bad.xml:3: error: (the bytes at column 15 are not UTF-8|not well-formed)")
        (self.folder / "bad.xml").write_bytes(EXAMPLE.read_text().replace("parallel for at", "schleife ä").encode("latin-1"))
        self.assertRegex(self.aslcheck("bad.xml", status=2).stderr, r"(?s)^bad.xml:\d+: error: the bytes at column \d+ are not UTF-8.*ISO-8859-1")

    def test_users_text_stays_text(self):
        (self.folder / "odd.asl").write_text('PROPERTY p(Experiment e) { CONDITION: TRUE; CONFIDENCE: 1; SEVERITY: 1; '
                                             'MESSAGE: "<b>&amp; ]]> \033[2J"; }')
        self.assertEqual(self.report(EXAMPLE, "odd.asl").findtext("finding/message"), "<b>&amp; ]]> \\x1b[2J")
        self.assertNotIn("\033", self.aslcheck(EXAMPLE, "odd.asl").stdout)
        self.assertEqual(self.aslcheck("query", EXAMPLE, "--format", "csv", '{"=1,\\"2"}').stdout, 'value\n"\'=1,""2"\n')

    def test_reports_are_valid_and_repeatable(self):
        self.record(build("gcc", PROGRAMS / "hazards.c"), "exit", status=3)
        self.aslcheck("profile.xml", "--threshold", "0", "-o", "a.xml", "-o", "b.XML", "-o", "c.txt")
        self.aslcheck("profile.xml", "--threshold", "0", "-o", "d.out", "--format", "xml")
        self.assertEqual(len({(self.folder / name).read_bytes() for name in ("a.xml", "b.XML", "d.out")}), 1)
        self.assertIn("Partial:", (self.folder / "c.txt").read_text())
        self.shell("xmllint", "--noout", "--schema", SOURCE / "schemas" / "report.xsd", "a.xml")

    def test_a_bad_output_stops_the_run_before_it_starts(self):
        (self.folder / "profile.xml").write_text("someone's own file")
        for options in (["record", "-o", "no/p.xml"], ["record", "-o", "."], ["record"], ["run", "--profile", "p.xml", "-o", "r.pdf"],
                        ["run", "--profile", "p.xml", "-o", "p.xml"], ["run", "--profile", "p.xml", "absent.asl"]):
            self.aslcheck(*options, "--", "touch", "started", status=2)
        self.assertIn("no such command", self.aslcheck("record", "-o", "p.xml", "--", "no-such-command", status=2).stderr)
        self.assertEqual(os.listdir(self.folder), ["profile.xml"])
        self.assertEqual((self.folder / "profile.xml").read_text(), "someone's own file")

    def test_run_reports_a_failed_program(self):
        done = self.aslcheck("run", "--profile", "p.xml.gz", "--", build("gcc", PROGRAMS / "hazards.c"), "exit", status=4)
        self.assertEqual(done.stdout, "ready\n")
        self.assertIn("status 3", done.stderr)
        self.assertIn(b'exit_status="3"', gzip.decompress((self.folder / "p.xml.gz").read_bytes()))

    def at_terminal(self, words, dialogue=(), **variables):
        """Sends each reply once its cue has appeared, and gives all the output."""
        ours, theirs = pty.openpty()
        environment = {name: value for name, value in self.environment.items() if name != "NO_COLOR"}
        with subprocess.Popen([ASLCHECK, *map(str, words)], stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.folder,
                              env=environment | {"TERM": "xterm"} | variables) as child:
            os.close(theirs)
            output, seen, dialogue = "", 0, list(dialogue)
            try:
                while select.select([ours], [], [], 30)[0]:
                    output += os.read(ours, 4096).decode(errors="replace")
                    if dialogue and re.search(dialogue[0][0], output[seen:], re.S):
                        seen = len(output)
                        os.write(ours, dialogue.pop(0)[1].encode())
                child.kill()
            except OSError:
                pass
        os.close(ours)
        self.assertEqual((child.returncode, dialogue), (0, []), output)
        return output

    def test_colour_only_at_a_terminal(self):
        self.assertIn("\033[", self.at_terminal([EXAMPLE]))
        self.assertNotIn("\033[", self.at_terminal([EXAMPLE], NO_COLOR="1"))

    @needs_built_in("LIBEDIT")
    def test_the_prompt_completes_and_remembers(self):
        # libedit never frees its copy of an added function's name.
        (self.folder / "leaks").write_text("leak:wcsdup\n")
        self.environment["LSAN_OPTIONS"] = "suppressions=leaks"
        self.at_terminal(["query", EXAMPLE], [("asl> ", "LET int answer = 20 * e_factor\n"), ("unknown name.*asl> ", "LET int answer = 21\n"),
                                              ("\n.*asl> ", "answ\t * e.nr_th\t\n"), ("\n42.*asl> ", "quit\n")])
        self.at_terminal(["query", EXAMPLE], [("asl> ", "\020\020"), (r"e\.nr_threads", "\025quit\n")])

    def test_an_installation_can_be_moved_and_linked_against(self):
        self.shell(os.environ.get("MAKE", "make"), "-s", "-C", BUILD, "install", f"DESTDIR={self.folder}/stage")
        root = self.folder / "moved here"
        (self.folder / "stage").rename(root)
        command = next(root.rglob("bin/aslcheck"))
        self.shell(command, "record", "--", build("gcc", PROGRAMS / "hazards.c"))
        self.assertEqual(self.query("e.nr_threads"), 2)
        self.assertIn("1. load_imbalance", self.shell(command, EXAMPLE, "properties/openmp.asl").stdout)

        library = next(root.rglob("libaslcheck.so"))
        exported = set(re.findall(r" [A-Z] (\w+)", self.shell("nm", "-D", "--defined-only", library).stdout))
        header = next(root.rglob("aslcheck.h"))
        self.assertEqual(exported, set(re.findall(r"\b(aslcheck_\w+)\(", header.read_text())))
        self.assertIn("-laslcheck", next(root.rglob("aslcheck.pc")).read_text())
        example = re.search(r"```c\n(.*?)```", (SOURCE / "docs" / "library.md").read_text(), re.S)[1]
        shipped = next(root.rglob("model.asl")).parent
        (self.folder / "top.c").write_text(example.replace("argc > 1 &&", f'aslcheck_set_option(analysis, "shipped-folder", "{shipped}") &&'))
        self.shell("gcc", *os.environ.get("SANITIZERS", "").split(), "top.c", f"-I{header.parents[1]}", library, "-o", "top")
        self.assertEqual(self.shell("./top", EXAMPLE, LD_LIBRARY_PATH=str(library.parent)).stdout, "load_imbalance at line 13: 0.2 s\n")

    def test_the_editors_know_every_keyword(self):
        words = re.findall(r'\b([A-Z]+) "\1"', (SOURCE / "asl" / "parser.y").read_text())
        self.assertGreater(len(words), 25)
        grammar = json.loads((SOURCE / "editors" / "asl.tmLanguage.json").read_text())
        for text in (" ".join(rule.get("match", "") for rule in grammar["patterns"]), (SOURCE / "editors" / "asl.vim").read_text()):
            self.assertEqual([word for word in words if word not in text.upper()], [])
