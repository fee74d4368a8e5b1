"""Search strategies. Each is a plain async function over the `Search` of `interface.py`."""
