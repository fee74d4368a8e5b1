"""Finding cheats: patterns flag, a judge rules on what they flag, and a cheat scores 0."""
