"""The tests. docs/contributing.md describes the tiers."""
