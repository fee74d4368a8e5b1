"""From recorded runs to training data."""
