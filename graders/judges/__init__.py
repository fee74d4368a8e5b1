"""Graders that have a model, or the user's coding agent, judge the output."""
