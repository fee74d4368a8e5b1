"""The run: strategies, the evolver and its workspace, and the sealed test."""
