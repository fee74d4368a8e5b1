"""Code that the formats of several published benchmarks share."""
