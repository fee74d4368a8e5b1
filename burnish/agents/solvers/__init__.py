"""The ways to attempt a task: one call, an agent with bash, or the user's own program."""
