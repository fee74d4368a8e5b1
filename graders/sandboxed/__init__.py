"""Graders that run or open what a model wrote, and so work in a sandbox."""
