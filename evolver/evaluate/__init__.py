"""Attempting and grading tasks, under the cap and never twice."""
