"""Run the tests beside this file, and exit with 0 only if some ran and all of them passed.

They run in a child that must report back, so a solution cannot pass by exiting with 0.
"""

import multiprocessing
import sys
import unittest
from multiprocessing.connection import Connection
from pathlib import Path

TESTS = Path(__file__).resolve().parent


def run_tests(report: Connection) -> None:
    sys.path.append(str(TESTS.parent))  # last, so that no solution shadows the standard library
    suite = unittest.defaultTestLoader.discover(str(TESTS))
    result = unittest.TextTestRunner().run(suite)
    report.send(result.testsRun > 0 and result.wasSuccessful() and not result.skipped)


if __name__ == "__main__":
    verdict, report = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.Process(target=run_tests, args=(report,))
    child.start()
    child.join()
    if not verdict.poll():
        sys.exit("The process exited before the tests had finished.")
    if not verdict.recv():
        sys.exit("At least one test must run, and every test must pass.")
