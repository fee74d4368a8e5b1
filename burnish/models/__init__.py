"""Calling models: one small interface over every provider.

`base.py` has the interface, and `connect.py` makes a role's client from `remote/` or `local/`.
`metered.py` wraps a client with the caps, pacing and retries, and is what other layers call. Each
SDK is imported only when it is used.
"""
