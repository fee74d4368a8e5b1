"""Anything that holds tasks, as `Task`s."""
