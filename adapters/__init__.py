"""Reading the user's inputs: tasks in any format, and the skills and harness to start from.

`base.py` says what a format is. `formats/` has a module for each, and `tables/` reads the plain
one. `split.py` divides the tasks into training and test.
"""
