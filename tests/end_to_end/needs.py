"""What a test may lack. With ASLCHECK_STRICT_TESTS=1, as in CI, lacking what could be installed is a failure."""

import os
import shutil
import unittest
from pathlib import Path

BUILD = Path(os.environ["ASLCHECK_BUILD"])
OF_MACHINE = "needs a machine with"


def needs(is_there, what):
    return unittest.skipUnless(is_there, f"needs {what}")


def needs_tools(*names):
    return needs(all(map(shutil.which, names)), " and ".join(names))


def is_built_in(library):
    return f"#define HAVE_{library} " in (BUILD / "config.h").read_text()


def needs_built_in(library):
    return needs(is_built_in(library), f"a build with {library}")


def needs_of_machine(is_there, what):
    """For what no package gives."""
    return unittest.skipUnless(is_there, f"{OF_MACHINE} {what}")


def is_excused(reason):
    return reason.startswith(OF_MACHINE) or os.environ.get("ASLCHECK_STRICT_TESTS") != "1"
