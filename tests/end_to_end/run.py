"""Runs the end-to-end tests: run.py BUILD_FOLDER [--pair] [--untimed] [PATTERN...] [-PATTERN...]. The latter leave tests out.

With --pair, two processes share the tests that judge no times. The others run afterwards, alone, or with
--untimed not at all.
"""

import inspect
import os
import re
import sys
import unittest

os.environ["ASLCHECK_BUILD"] = os.path.abspath(sys.argv[1])

import needs
import timing


def cases(suite):
    return [case for part in suite for case in (cases(part) if isinstance(part, unittest.TestSuite) else [part])]


def chosen(patterns):
    unwanted = [pattern[1:] for pattern in patterns if pattern.startswith("-")]
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{pattern}*" for pattern in patterns if not pattern.startswith("-")] or None
    found = cases(loader.discover(os.path.dirname(os.path.abspath(__file__))))
    return [case for case in found if not any(pattern in case.id() for pattern in unwanted)]


def is_timed(case):
    """Whether the test calls timed(), itself or through other methods of its class."""
    names = [case.id().rsplit(".", 1)[1]]
    for name in names:
        if inspect.ismethod(method := getattr(case, name, None)):
            names += set(re.findall(r"self\.(\w+)\(", inspect.getsource(method))) - set(names)
    return "timed" in names


def passes(share):
    result = unittest.TextTestRunner().run(unittest.TestSuite(share))
    whole = lambda case: getattr(case, "test_case", case).id()  # of a subtest
    failed = {whole(case) for case, _ in result.failures + result.errors}
    for case, reason in result.skipped:
        print(f"{'skipped' if needs.is_excused(reason) else 'FAILED, as it may not be skipped:'} {case.id()}: {reason}")
        failed |= set() if needs.is_excused(reason) else {whole(case)}
    skipped = {whole(case) for case, _ in result.skipped} - failed
    while timing.repeated:
        print("repeated", timing.repeated.pop(0))
    print(f"{len(share) - len(failed) - len(skipped)} passed, {len(failed)} failed, {len(skipped)} skipped", flush=True)
    return not failed


is_pair = "--pair" in sys.argv
# Before the tests are loaded, so that each process has its own folder of built programs.
partner = os.fork() if is_pair else None
tests = chosen([word for word in sys.argv[2:] if word not in ("--pair", "--untimed")])
tests = [case for case in tests if "--untimed" not in sys.argv or not is_timed(case)]
if not tests:
    sys.exit("no test matches")
if not is_pair:
    sys.exit(not passes(tests))
has_passed = passes([case for case in tests if not is_timed(case)][bool(partner)::2])
if partner:
    has_passed &= os.waitpid(partner, 0)[1] == 0
    timed = [case for case in tests if is_timed(case)]
    has_passed &= not timed or passes(timed)
sys.exit(not has_passed)
