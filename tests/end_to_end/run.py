"""Runs the end-to-end tests: run.py BUILD_FOLDER [PATTERN]"""

import os
import sys
import unittest

os.environ["ASLCHECK_BUILD"] = os.path.abspath(sys.argv[1])
loader = unittest.TestLoader()
loader.testNamePatterns = [f"*{pattern}*" for pattern in sys.argv[2:]] or None
result = unittest.TextTestRunner().run(loader.discover(os.path.dirname(os.path.abspath(__file__))))
failed = len(result.failures) + len(result.errors)
print(f"{max(result.testsRun - failed - len(result.skipped), 0)} passed, {failed} failed, {len(result.skipped)} skipped")
sys.exit(failed > 0 or result.testsRun == 0)
