"""The user's own grader: `grader.py` is Burnish's side, and `worker.py` the child process."""
