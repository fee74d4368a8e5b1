"""The engine: a run, the studies and `adapt`. Start at `run.py`, and see docs/architecture.md."""
