"""The search strategies. Each is a plain async function of the `Search` in `interface.py`.

To add one, write its module here and add its row to `burnish/kinds/strategies.py`.
"""
