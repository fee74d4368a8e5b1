"""Sandboxes, in which code that a model wrote may run.

`contract.py` has the interface, `backends/` its implementations, and `choose.py` the table that
picks one. Attempts borrow a sandbox from `pool.py`, while an editor keeps one from `persistent.py`.
`tunnel.py` is a command's only way out.
"""
