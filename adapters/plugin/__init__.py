"""Plugins that the adapter agent writes: running, checking and freezing them."""
