"""Bundled examples, for `burnish demo`."""
