"""Frameworks that make their own attempts and grade them, in processes behind the gateway.

In Burnish's process, `solver.py` sends each attempt to a `worker.py`, and `router.py` answers its
model calls. The child process runs `serving.py`, which loads one of the `*_driver.py` files.
"""
