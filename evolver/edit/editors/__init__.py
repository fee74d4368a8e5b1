"""The kinds of evolver. Each takes an assignment, and gives back the workspace as it left it."""
