"""Running the user's own grader in worker processes."""
