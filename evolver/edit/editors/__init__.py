"""The kinds of evolver, each an `Editor`. `kinds/evolvers.py` lists them."""
