"""The strategies' table in docs/strategies.md, from `testkit.arena`."""
