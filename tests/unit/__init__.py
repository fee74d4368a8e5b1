"""Tests with no subprocess, server, sandbox or heavy extra."""
