"""Evolver trajectories as training data."""
