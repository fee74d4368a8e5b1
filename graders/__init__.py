"""Graders, which turn an attempt into a score from 0 to 1 and feedback.

`base.py` has the interface. `load.py` has the table of `--grader` values, where a new built-in
grader is added.
"""
