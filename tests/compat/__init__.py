"""Tests that hold the code to what earlier releases stored, sent and offered."""
