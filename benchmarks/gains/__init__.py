"""The jobs and baselines of docs/results.md."""
