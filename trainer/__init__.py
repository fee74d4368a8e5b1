"""Training an open model as the evolver: SFT on recorded runs, and then GRPO."""
