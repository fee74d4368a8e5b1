"""Tests of whole commands, through real clients, processes and sandboxes."""
