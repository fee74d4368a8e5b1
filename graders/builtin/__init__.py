"""Graders that need no model and no sandbox."""
