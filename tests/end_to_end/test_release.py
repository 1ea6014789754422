"""What a release promises, and what is installed beside the command."""

import json
import re
import xml.etree.ElementTree as ElementTree
from collections import Counter

from needs import needs_built_in, needs_tools
from support import BUILD, SOURCE, Case

COMMANDS = ["", "run", "record", "tune", "compare", "history", "format", "lsp", "show", "query", "explain", "test", "list", "convert", "instrument"]


def facts(element, path=""):
    """Each value of an XML file with its place. Ids are left out, since a writer chooses them."""
    path = f"{path}/{element.tag}"
    own = Counter((path, name, word) for name, value in element.items() for word in value.split()
                  if name not in ("id", "region", "program", "path", "parent", "variable", "arrival"))
    return sum((facts(child, path) for child in element), own)


def keys(value, path=""):
    if isinstance(value, list):
        return set().union(*(keys(item, path) for item in value))
    return {path}.union(*(keys(item, f"{path}.{name}") for name, item in value.items())) if isinstance(value, dict) else {path}


class Release(Case):
    def options(self, command):
        return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", self.aslcheck(*command.split(), "--help").stdout, re.M)

    def exported(self, library):
        return set(re.findall(r" [A-Zi] (\w+)", self.shell("nm", "-D", "--defined-only", BUILD / ".libs" / library).stdout))

    def names(self):
        names = {f"option {command or 'rank'} {option}" for command in COMMANDS for option in self.options(command)}
        for library in ("libaslcheck.so", "libaslcheck-probe.so", "libaslcheck-hooks.so"):
            names |= {f"symbol {library} {name}" for name in self.exported(library) if name.startswith("aslcheck_") and "_mpi_" not in name}
        for path in (SOURCE / "properties").glob("*.asl"):
            text = re.sub(r'^TEST ".*?^}', "", path.read_text(), flags=re.M | re.S)
            names |= {f"file {path.name}"}
            names |= {f"asl {name}" for name in re.findall(r"^(?:NOTE )?(?:PROPERTY(?: TEMPLATE)?|PATTERN|(?:setof )?\w+) ([a-z]\w*) ?[(<=]", text, re.M)}
            for owner, body in re.findall(r"^CLASS (\w+)[^{]*{(.*?)}$", text, re.M | re.S):
                names |= {f"asl {owner}", *(f"asl {owner}.{name}" for name in re.findall(r"^    (?:setof )?\w+ (\w+);", body, re.M))}
        return names

    def test_no_promised_name_is_gone(self):
        for version in (SOURCE / "tests" / "frozen").iterdir():
            self.assertEqual(set((version / "names.txt").read_text().splitlines()) - self.names(), set())

    def test_the_library_exports_only_what_is_promised(self):
        promised = "".join(path.read_text() for path in (SOURCE / "tests" / "frozen").glob("*/names.txt"))
        self.assertEqual(self.exported("libaslcheck.so"), set(re.findall(r"symbol libaslcheck.so (\w+)", promised)))

    def test_preloaded_libraries_export_only_what_they_stand_in_for(self):
        libc = self.shell("gcc", "-print-file-name=libc.so.6").stdout.strip()
        of_libc = set(re.findall(r" (\w+)@", self.shell("nm", "-D", "--defined-only", libc).stdout))
        for library in ("libaslcheck-probe.so", "libaslcheck-mpi.so", "../memory/.libs/libaslcheck-probe.so"):
            others = [name for name in self.exported(library) - of_libc - {"ASLCHECK_NONE", "OMP_3", "VERSION"}  # symbol versions
                      if not re.match(r"GOMP_|__kmpc_|ompt?_|(?i:pomp2_|mpix?_)|aslcheck_|close_range|closefrom|arc4random", name)]
            self.assertEqual(others, [], library)

    def test_the_probe_maps_its_memory_past_any_hooks(self):
        for library in ("libaslcheck-probe.so", "../memory/.libs/libaslcheck-probe.so"):
            self.assertNotRegex(self.shell("nm", "-D", "-u", BUILD / ".libs" / library).stdout, r" (mmap|mmap64|munmap|mremap|madvise)@")

    def test_frozen_profiles_open_whole(self):
        for profile in (SOURCE / "tests" / "frozen").glob("*/profile.xml"):
            self.assertEqual(self.aslcheck("convert", profile, "-o", "again.xml").stderr, "")
            self.assertEqual(facts(ElementTree.parse(profile).getroot()) - facts(ElementTree.parse(self.folder / "again.xml").getroot()), Counter())
            self.assert_valid(profile)
            for number in range(len(ElementTree.parse(profile).findall("experiment"))):
                self.assertEqual(self.aslcheck(profile, "--experiment", number + 1).stderr, "")

    def test_frozen_properties_give_the_frozen_reports(self):
        for version in (SOURCE / "tests" / "frozen").iterdir():
            self.aslcheck("test", version / "properties.asl")
            self.aslcheck(version / "profile.xml", version / "properties.asl", "--experiment", "1", "-o", "report.xml", "-o", "report.json")
            self.shell("xmllint", "--noout", "--schema", SOURCE / "schemas" / "report.xsd", version / "report.xml")
            frozen, now = (ElementTree.parse(folder / "report.xml").getroot() for folder in (version, self.folder))
            self.assertEqual(facts(frozen) - facts(now), Counter())
            self.assertEqual(*([(finding.get("id"), finding.findtext("message")) for finding in report.iter("finding")] for report in (frozen, now)))
            frozen, now = (json.loads((folder / "report.json").read_text()) for folder in (version, self.folder))
            self.assertEqual(keys(frozen) - keys(now), set())

    @needs_built_in("OTF2")
    def test_a_frozen_trace_opens_with_its_profile(self):
        self.assertEqual(self.query("COUNT(late_send(e)) > 15 AND COUNT(e.trace.messages) == 20", SOURCE / "tests/frozen/1/traced.xml"), True)
        self.assertEqual(self.query("COUNT(e.trace.barriers) >= 20 AND COUNT(e.trace.threads) == 2", SOURCE / "tests/frozen/2/traced.xml"), True)

    def test_the_man_page_has_every_option_and_each_command_an_example(self):
        page = (BUILD / "aslcheck.1").read_text().replace("\\-", "-")
        for command in COMMANDS:
            section = page.split(f".SS {command or 'Ranking'}\n")[1].split("\n.S")[0]
            self.assertEqual([option for option in self.options(command) if option not in section], ["--help", "--version"])
            self.assertRegex(section, rf"Example:\n.*\n.*aslcheck {command}")

    @needs_tools("bash")
    def test_bash_completes(self):
        def complete(line):
            script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _aslcheck "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"'
            return self.shell("bash", "-c", script, SOURCE / "cli" / "completion" / "aslcheck", *line.split(" ")).stdout.split()

        self.assertEqual(complete("aslcheck r"), ["run", "record"])
        self.assertEqual(complete("aslcheck record --tr"), ["--trace", "--trace-limit"])
        self.assertEqual(complete("aslcheck p.xml --only late_s"), ["late_sender"])
        self.assertIn("xmllint", complete("aslcheck run -- xmll"))
        self.assertEqual(complete("aslcheck run -- app --tr"), [])
        self.assertEqual(complete("aslcheck --format "), re.findall(r"\w+", re.search(r"--format NAME +(.*)", self.aslcheck("--help").stdout)[1].replace(" or", "")))
