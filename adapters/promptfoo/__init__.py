"""promptfoo's assertions, as a grader."""
