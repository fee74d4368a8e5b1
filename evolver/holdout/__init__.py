"""The part of a run that has the test tasks. It builds each search without them, then tests."""
