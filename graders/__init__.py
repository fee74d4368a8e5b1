"""Built-in graders, and running the user's."""
