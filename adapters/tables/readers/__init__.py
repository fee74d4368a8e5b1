"""One reader for each kind of file. Each yields raw rows, which `rows.py` checks and cleans."""
