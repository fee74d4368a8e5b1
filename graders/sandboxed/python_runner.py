"""A script that runs Python tests in a sandbox: `program FILE`, or `unittest MODULE...`.

It echoes the token on its input only once the tests have passed, so exiting early is no pass.
"""

import os
import runpy
import sys
import unittest


def passes(kind: str, *names: str) -> bool:
    if kind == "program":
        # Not as __main__, so that a solution's own demonstration stays out of it.
        runpy.run_path(names[0], run_name="solution")
        return True
    result = unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromNames(names))
    return result.testsRun > 0 and result.wasSuccessful() and not result.skipped


def main() -> None:
    word = sys.stdin.read()
    if not passes(*sys.argv[1:]):
        sys.exit(1)
    os.write(1, word.encode())
    os._exit(0)  # without waiting for threads that the solution left


if __name__ == "__main__":
    main()
