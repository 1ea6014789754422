"""Runs the end-to-end tests: run.py BUILD_FOLDER [--pair] [PATTERN...] [-PATTERN...]. The latter leave tests out.

With --pair, two processes share the tests. That is quicker, but a test that judges times may then be skipped.
"""

import os
import sys
import unittest


def cases(suite):
    return [case for part in suite for case in (cases(part) if isinstance(part, unittest.TestSuite) else [part])]


def chosen(patterns):
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("-")]
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns if not pattern.startswith("-")] or None
    found = cases(loader.discover(os.path.dirname(os.path.abspath(__file__))))
    return [case for case in found if not any(pattern in case.id() for pattern in unwanted)]


def passes(share):
    result = unittest.TextTestRunner().run(unittest.TestSuite(share))
    for case, reason in result.skipped:
        print(f"skipped {case.id()}: {reason}")
    failed = len(result.failures) + len(result.errors)
    print(f"{max(result.testsRun - failed - len(result.skipped), 0)} passed, {failed} failed, {len(result.skipped)} skipped")
    return failed == 0


os.environ["ASLCHECK_BUILD"] = os.path.abspath(sys.argv[1])
is_pair = "--pair" in sys.argv
# Before the tests are loaded, so that each process has its own folder of built programs.
partner = os.fork() if is_pair else 0
tests = chosen([word for word in sys.argv[2:] if word != "--pair"])
has_passed = passes(tests[bool(partner)::2] if is_pair else tests)
has_partner_passed = not partner or os.waitpid(partner, 0)[1] == 0
sys.exit(not (tests and has_passed and has_partner_passed))
