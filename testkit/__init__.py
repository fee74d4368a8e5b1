"""What the tests and the benchmarks share. It imports neither, and is not in the wheel."""
