"""One edit: the evolver's workspace and brief, its trials, and the checks on what it left."""
