"""One module for each kind of file. Each gives entries, which `rows.py` checks and cleans."""
