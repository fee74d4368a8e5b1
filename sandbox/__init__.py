"""Where code that a model wrote may run: one contract, on Docker and on bubblewrap."""
