"""The order of the source tree, as docs/architecture.md describes it, and what the build makes of the model."""

import graphlib
import re
from collections import defaultdict

from support import BUILD, EXAMPLE, SOURCE, Case

PROBE = "collector/probe"
OBSERVERS = [f"observers/{folder.name}" for folder in (SOURCE / PROBE / "observers").iterdir()]

# Each folder may include its own headers, those of the folders named here, and all that those may include.
LAYERS = {
    "base": [], "asl": ["base"], "asl/editing": ["asl"], "engine/model": [], "engine/profile": ["asl", "engine/model"],
    "engine/accounting": ["engine/profile"], "engine/import": ["engine/accounting"], "engine/trace": ["engine/import"],
    **{f"engine/import/{tool}": ["engine/import"] for tool in ("cube", "tau", "ompp")},
    "engine/attribution": ["engine/profile"], "engine/eval": ["engine/attribution"],
    "engine/review": ["engine/eval"], "engine/report": ["engine/review"],
    "engine/report/views": ["engine/eval"],
    **{f"engine/report/{part}": ["engine/report", "engine/report/views"] for part in ("formats", "show")},
    "engine/experiments": ["engine/eval"], "engine/history": ["engine/report/formats", "engine/import"],
    "engine/api": ["engine/experiments", "engine/report/show", "engine/import", "aslcheck"],

    **{f"collector/arch/{name}": [] for name in ("generic", "x86_64", "aarch64")},
    "collector/arch": ["collector/arch/generic", "collector/arch/x86_64", "collector/arch/aarch64"], "collector/tables": ["collector/arch"],
    "collector/counters": ["collector/tables"], "collector/hooks": ["collector/arch"],

    f"{PROBE}/host": ["collector/tables"], f"{PROBE}/core": [f"{PROBE}/host"],
    **{f"{PROBE}/{part}": [f"{PROBE}/core"] for part in ("simulation", "mpi", "user", "threads", *OBSERVERS)},
    f"{PROBE}/openmp": [f"{PROBE}/simulation"],
    **{f"{PROBE}/openmp/{part}": [f"{PROBE}/openmp", f"{PROBE}/user", f"{PROBE}/threads"] for part in ("gomp", "llvm", "pomp2")},
    f"{PROBE}/mpi/wrappers": [f"{PROBE}/mpi"], f"{PROBE}/observers/counters": [f"{PROBE}/core", "collector/counters"],
    f"{PROBE}/observers/memory": [f"{PROBE}/openmp", f"{PROBE}/observers/io", f"{PROBE}/observers/samples", "collector/hooks"],
    PROBE: [f"{PROBE}/openmp", f"{PROBE}/mpi"],

    "collector/recording": ["collector/tables", "engine/eval"], "collector/symbols": ["collector/tables", "base"],
    "collector/constructs": ["collector/recording", "collector/symbols"],
    "collector/convert": ["collector/constructs", "engine/accounting"], "collector/convert/code": ["collector/convert"],
    "collector/convert/trace": ["collector/convert", "engine/import"],
    "collector/stacks": ["collector/recording", "collector/symbols"],
    "collector/launch": ["collector/stacks", "collector/convert/trace", "collector/counters"],

    "tuning/edits": ["collector/constructs"], "tuning": ["tuning/edits", "collector/launch", "engine/report"],
    "tuning/report": ["tuning"], "cli": ["engine/api", "engine/history", "tuning/report", "asl/editing"],
    "cli/lsp": ["asl/editing"], "cli/commands": ["cli", "cli/lsp"],
}
FOR_ALL = {"engine/accounting/times.h", "engine/accounting/waiting.h"}  # they need only the C library

SOURCES = {path.relative_to(SOURCE): path.read_text() for top in ("base", "asl", "engine", "collector", "tuning", "cli")
           for path in (SOURCE / top).rglob("*.[chly]") if path.name not in ("lexer.c", "parser.c", "parser.h")}


def may_include(folder):
    return {folder}.union(*map(may_include, LAYERS.get(folder, [])))


def includes(path):
    return set(re.findall(r'#include "(.*/.*)"', SOURCES[path]))


class Tree(Case):
    def test_includes_run_one_way(self):
        for path in SOURCES:
            self.assertIn(str(path.parent), LAYERS)
            allowed = set() if str(path) in FOR_ALL else may_include(str(path.parent))
            self.assertEqual({header.rsplit("/", 1)[0] for header in includes(path) - FOR_ALL} - allowed, set(), path)

    def test_the_collector_s_modules_form_no_circle(self):
        modules = defaultdict(set)
        for path in SOURCES:
            if path.parts[0] == "collector":
                modules[str(path)[:-2]] |= {header[:-2] for header in includes(path)} - {str(path)[:-2]}
        self.assertGreater(len(list(graphlib.TopologicalSorter(modules).static_order())), 100)  # it raises with the circle

    def test_each_folder_is_small_and_has_its_line_in_the_manual(self):
        page = (SOURCE / "docs" / "architecture.md").read_text()
        for folder in LAYERS:
            self.assertIn(len({path.stem for path in SOURCES if str(path.parent) == folder}), range(1, 22), folder)
            self.assertRegex(page, rf"`(\w+/)*{re.sub('(?<=observers).*', '', folder).split('/')[-1]}/`")

    def test_only_arch_knows_the_processor(self):
        self.assertEqual([path for path, text in SOURCES.items() if "arch" not in path.parts
                          and re.search(r"__x86_64__|__aarch64__|__builtin_ia32|EM_X86|uc_mcontext", text)], [])

    def test_no_type_name_means_two_things(self):
        places = defaultdict(set)
        for path, text in SOURCES.items():
            for name in set(re.findall(r"^(?:}|typedef .*?)[ *]\(?\*?([A-Z][a-z]\w*)\)?(?:\(.*\))?;", text, re.M)):
                places[name].add(re.sub(r"arch/\w+/", "arch/*/", str(path)))
        self.assertGreater(len(places), 300)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})


class Model(Case):
    def generate(self, script, model, status=0):
        (self.folder / "model.asl").write_text(model)
        scripts = SOURCE / "engine" / "model"
        return self.shell("awk", "-f", scripts / "read_model.awk", "-f", scripts / script, "model.asl", status=status)

    def compile(self, expression, status=0):
        (self.folder / "use.c").write_text(f'#include "engine/accounting/sums.h"\nvoid use(Store *s, Value v) {{ (void)({expression}); }}\n')
        return self.shell("gcc", "-std=c11", "-Werror", "-fsyntax-only", "-I.", f"-I{BUILD}", f"-I{SOURCE}", "use.c", status=status).stderr

    def test_a_misspelt_attribute_does_not_compile(self):
        self.compile("get(s, v, ATTR_region_wait)")
        self.assertIn("ATTR_region_wiat", self.compile("get(s, v, ATTR_region_wiat)", status=1))
        self.compile('get(s, v, "region_wait")', status=1)

    def test_a_new_bucket_takes_one_declaration(self):
        model = (SOURCE / "properties" / "model.asl").read_text()
        model = model.replace("    time work;\n", "    time work;\n    /// A bucket, shown as waiting.\n    time asleep;\n")
        (self.folder / "model_lists.h").write_text(self.generate("model_lists.awk", model).stdout)
        self.compile("get(s, v, ATTR_asleep), (Times){0}.of[METRIC_asleep] + BUCKET_asleep")
        self.assertIn('name="asleep" type="Times"', self.generate("profile_schema.awk", model).stdout)
        self.assertRegex(self.generate("model_lists.awk", model.replace("asleep;", "a; time b;"), status=1).stderr, r"^model.asl:\d+: error")

    def test_the_schema_refuses_a_misspelt_attribute(self):
        self.assert_valid(EXAMPLE)
        (self.folder / "misspelt.xml").write_text(EXAMPLE.read_text().replace("region_wait=", "region_wiat=", 1))
        self.assertIn("region_wiat", self.shell("xmllint", "--noout", "--schema", BUILD / "profile.xsd", "misspelt.xml", status=3).stderr)

    def test_the_extended_schema_passes_a_user_s_attributes(self):
        (self.folder / "own.xml").write_text(EXAMPLE.read_text().replace(" region_wait=", ' joules="3" region_wait=', 1))
        self.shell("xmllint", "--noout", "--schema", BUILD / "profile-extended.xsd", "own.xml")
        self.shell("xmllint", "--noout", "--schema", BUILD / "profile.xsd", "own.xml", status=3)
