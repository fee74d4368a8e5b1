"""A run as a page, a Markdown summary or CSV.

`run_view` reads the run and keeps the seal. `page`, `markdown` and `attempts_csv` render it, and
`export` and `server` deliver it. The other modules each compute one part of the page, whose
templates, style sheet and scripts are in `assets/`.
"""
