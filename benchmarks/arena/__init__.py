"""A simulation: every strategy in made-up worlds, where the true gain is known."""
