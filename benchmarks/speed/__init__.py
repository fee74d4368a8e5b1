"""The speed benchmarks of docs/performance.md."""
