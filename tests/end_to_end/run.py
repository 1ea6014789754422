"""Runs the end-to-end tests: run.py BUILD_FOLDER [PATTERN...] [-PATTERN...]. The latter leave tests out."""

import os
import sys
import unittest


def cases(suite):
    return [case for part in suite for case in (cases(part) if isinstance(part, unittest.TestSuite) else [part])]


os.environ["ASLCHECK_BUILD"] = os.path.abspath(sys.argv[1])
unwanted = [pattern[1:] for pattern in sys.argv[2:] if pattern.startswith("-")]
loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{pattern}*" for pattern in sys.argv[2:] if not pattern.startswith("-")] or None
found = cases(loader.discover(os.path.dirname(os.path.abspath(__file__))))
result = unittest.TextTestRunner().run(unittest.TestSuite(case for case in found if not any(pattern in case.id() for pattern in unwanted)))
for case, reason in result.skipped:
    print(f"skipped {case.id()}: {reason}")
failed = len(result.failures) + len(result.errors)
print(f"{max(result.testsRun - failed - len(result.skipped), 0)} passed, {failed} failed, {len(result.skipped)} skipped")
sys.exit(failed > 0 or result.testsRun == 0)
