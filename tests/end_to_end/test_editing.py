"""The formatter and the language server."""

import json
import random
import re
import subprocess

from support import ASLCHECK, SOURCE, Case

CATALOGUE = sorted((SOURCE / "properties").glob("*.asl"))
TOKEN = re.compile(r'//.*\n|"(?:[^"\\{]|\\.|\{(?:[^{}]|\{[^{}]*\})*\})*"|[\w.]+(?:(?<=\de)-\d+)?|[=!<>]=|->|\S')
SOUND = "PROPERTY p(SmRegion r, Experiment e) {\n    CONDITION: %s;\n    CONFIDENCE: 1;\n    SEVERITY: 0.1;\n}\n"


class Format(Case):
    def formatted(self, text):
        (self.folder / "own.asl").write_bytes(text.encode())
        self.aslcheck("format", "own.asl")
        return (self.folder / "own.asl").read_bytes().decode()

    def test_the_shipped_files_are_formatted(self):
        self.assertEqual(self.aslcheck("format", "--check", *CATALOGUE, *SOURCE.glob("examples/*/*.asl")).stderr, "")

    def test_layout_and_line_ends(self):
        cramped = "\ufeffproperty p(SmRegion r,Experiment e){condition:-1<abs (2) and not false;confidence:1;severity:0.1;}  // Why.\r\n"
        self.assertEqual(self.formatted(cramped),
                         "\ufeff" + (SOUND % "-1 < abs(2) AND NOT FALSE").replace("}\n", "}  // Why.\n").replace("\n", "\r\n"))

    def test_a_file_with_errors_or_under_check_stays(self):
        for text, words, status in ((SOUND % "1  +", [], 2), (SOUND % "r.kindd  == 1", [], 2), (SOUND % "1<2", ["--check"], 1)):
            (self.folder / "own.asl").write_text(text)
            self.assertIn("own.asl", self.aslcheck("format", *words, "own.asl", status=status).stderr)
            self.assertEqual((self.folder / "own.asl").read_text(), text)
        (self.folder / "own.asl").write_text(SOUND % "1<2", encoding="utf-16")
        self.assertIn("saved as UTF-16", self.aslcheck("format", "own.asl", status=2).stderr)
        self.assertEqual((self.folder / "own.asl").read_text(encoding="utf-16"), SOUND % "1<2")

    def test_any_spacing_keeps_its_tokens_and_settles_at_once(self):
        chance = random.Random(1)
        gaps = [" "] * 12 + ["\n", "\n\n\n", "\t", "  /* a\n b */ ", " // c \n", "\n/**/"]
        for path in [*SOURCE.glob("tests/language/*.asl"), SOURCE / "properties/patterns.asl", SOURCE / "properties/trends.asl"] * 2:
            text = re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S)
            (self.folder / "plain.asl").write_text(text)
            shaken = "".join(token + chance.choice(gaps) for token in TOKEN.findall(text))
            once = self.formatted(shaken)
            self.assertEqual("".join(once.split()).lower(), "".join(shaken.split()).lower())
            self.assertEqual(self.formatted(once), once, path)
            self.assertEqual(self.aslcheck("test", "own.asl").stdout, self.aslcheck("test", "plain.asl").stdout)


class LanguageServer(Case):
    def exchange(self, *messages):
        bodies = [message if isinstance(message, bytes) else json.dumps(message).encode()
                  for message in (*messages, {"id": "last", "method": "shutdown"}, {"method": "exit"})]
        done = subprocess.run([ASLCHECK, "lsp"], capture_output=True, timeout=60,
                              input=b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies))
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", done.stdout)[1:-1]]

    def opening(self, text, name="a b.asl"):
        return {"method": "textDocument/didOpen", "params": {"textDocument": {"uri": (self.folder / name).as_uri(), "text": text}}}

    def request(self, method, before):
        position = {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}
        return {"id": 1, "method": f"textDocument/{method}", "params": self.opening("")["params"] | {"position": position}}

    def ask(self, method, text):
        """At the bar in the text."""
        return self.exchange(self.opening(text.replace("|", "")), self.request(method, text.partition("|")[0]))[-1]["result"]

    def test_diagnostics_follow_the_unsaved_texts(self):
        replies = self.exchange(self.opening("int one = TRUE;", "lib.asl"), self.opening('\r\nIMPORT "lib.asl";'),
                                self.opening(SOUND % '"\U0001F600" == r.nmae'))
        self.assertIn("cannot find", replies[1]["params"]["diagnostics"][0]["message"])
        slip, = replies[2]["params"]["diagnostics"]
        self.assertEqual((slip["range"]["start"], slip["message"]),
                         ({"line": 1, "character": 25}, "SmRegion has no attribute 'nmae'\ndid you mean 'name'?"))
        (self.folder / "lib.asl").write_text("")
        within, = self.exchange(self.opening("int one = TRUE;", "lib.asl"), self.opening('\r\nIMPORT "lib.asl";'))[1]["params"]["diagnostics"]
        self.assertEqual(within["range"]["start"]["line"], 1)
        self.assertIn("lib.asl:1:", within["message"])

    def test_completion_by_type_in_half_typed_text(self):
        head = "SmSums own(Region r, Experiment e) = summary(r, e).sums;\nPROPERTY p(SmRegion r, Experiment e) {\n"
        for rest, wanted, unwanted in (("CONDITION: summary(r, e).|", "thread_sums", "work"),
                                       ("CONDITION: IF own(r, e).wo|\n}", "work", "held"),
                                       ("CONDITION: SUM(t.| WHERE s IN e.profile, t IN s.thread_sums) > 0;", "thread", "region"),
                                       ("LET System box = e.system; IN CONDITION: LET s = box IN s.|", "nr_cpus", "work"),
                                       ('MESSAGE: "at {own(r, e).|', "work", "kind"),
                                       ("CONDITION: o|", "own", "summary")):
            labels = [item["label"] for item in self.ask("completion", head + rest)]
            self.assertTrue(wanted in labels and unwanted not in labels, (rest, labels))

    def test_hover_definition_and_formatting(self):
        self.assertRegex(self.ask("hover", SOUND % "summary(r, e).sums.region_w|ait > 0")["contents"]["value"], "^time region_wait\n\nWaiting")
        self.assertIn("SLOPE(y, x", self.ask("hover", SOUND % "SLO|PE(1, 2 WHERE x IN {1}) > 0")["contents"]["value"])
        self.assertIsNone(self.ask("hover", SOUND % "1 |> 0"))
        self.assertTrue(self.ask("definition", SOUND % "dura|tion(r, e) > 0")["uri"].endswith("/properties/prelude.asl"))
        own = self.ask("definition", SOUND % "duration(r, |e) > 0")
        self.assertEqual((own["uri"], own["range"]["start"]), ((self.folder / "a b.asl").as_uri(), {"line": 0, "character": 34}))
        self.assertEqual(self.ask("formatting", SOUND % "1<2|")[0]["newText"], SOUND % "1 < 2")
        self.assertIsNone(self.ask("formatting", SOUND % "1<|"))

    def test_malformed_messages_and_cut_files(self):
        replies = self.exchange(b"{", b"\xff", b"[]", {"id": 1, "method": "other"}, {"id": 2, "method": "textDocument/hover", "params": 7},
                                {"method": "textDocument/didChange", "params": {"contentChanges": []}})
        self.assertEqual([reply.get("error", {}).get("code") for reply in replies], [-32700, -32700, -32600, -32601, None])
        chance, text = random.Random(2), (SOURCE / "properties/library.asl").read_text()
        cuts = [text[:chance.randrange(len(text))] for _ in range(8)]
        replies = self.exchange(*(message for cut in cuts for message in (
            self.opening(cut), self.request("completion", cut), self.request("hover", cut))))
        self.assertEqual(sum("result" in reply for reply in replies), 2 * len(cuts))
