"""A simulation: strategies in made-up worlds, where the true gain is known."""
