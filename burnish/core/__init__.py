"""Records, settings, statistics and the run store."""
