"""
Runs the examples in the manual and the cases in tests/language. In these Markdown files, an asl, xml or c block whose
first line is a comment with a file name is written to that file; any other asl block must pass "aslcheck test"; and
a console block is run, and must print what it shows. A line "..." stands for any lines, and "[2]" for an exit status.
"""

import re
import shutil

from support import SOURCE, Case

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"(?://|<!--) ([\w/.-]+\.(?:asl|xml|c))\b")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


class Transcripts(Case):
    def output_of(self, command):
        done = self.shell("sh", "-c", f"exec 2>&1\n{command}", status=None)
        output = re.sub(r"[^ \n]*/properties\b", "properties", done.stdout)
        return output + (f"[{done.returncode}]\n" if done.returncode else "")

    def check_block(self, language, text):
        name = FILE_NAME.match(text)
        if language == "console":
            for command, expected in COMMAND.findall(text):
                output = self.output_of(command)
                pattern = "".join("(?:.*\n)*" if line == "...\n" else re.escape(line) for line in expected.splitlines(True))
                self.assertEqual(output if re.fullmatch(pattern, output) else expected, output, command)
        elif name:
            (self.folder / name[1]).parent.mkdir(exist_ok=True)
            (self.folder / name[1]).write_text(text)
        elif language == "asl":
            (self.folder / "block.asl").write_text(text)
            self.aslcheck("test", "block.asl")

    def check_page(self, page):
        shutil.copytree(SOURCE / "examples", self.folder / "examples", copy_function=shutil.copyfile)
        (self.folder / "examples").chmod(0o700)
        for language, text in BLOCK.findall(page.read_text()):
            self.check_block(language, text)

    def test_generated_pages_are_current(self):
        for page, options in (("catalogue.md", []), ("model.md", ["--model"])):
            text = (SOURCE / "docs" / page).read_text()
            self.assertEqual(text[text.index("## "):], self.aslcheck("list", "--format", "md", *options).stdout,
                             "run ./dev docs")

    def test_every_property_is_documented_and_tested_both_ways(self):
        text = "".join(path.read_text() for path in (SOURCE / "properties").glob("*.asl"))
        names = re.findall(r"^(?:NOTE )?PROPERTY (\w+)\(", text, re.M)
        self.assertGreaterEqual(len(names), 25)
        for name in names:
            self.assertRegex(text, rf"///.*\n(NOTE )?PROPERTY {name}\(")
            self.assertTrue(re.search(rf"EXPECT {name}\b", text) and re.search(rf"EXPECT NO {name}\b", text), name)


for path in [SOURCE / "README.md", *(SOURCE / "docs").glob("*.md"), *(SOURCE / "tests" / "language").glob("*.md")]:
    if re.search("```(console|asl)", path.read_text()):
        name = f"test_{path.parent.name}_{path.stem}".replace("-", "_").replace(".", "_")
        setattr(Transcripts, name, lambda self, page=path: self.check_page(page))
