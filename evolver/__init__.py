"""The engine: a run, the studies and `adapt`. Start reading at `run.py`.

Imports go down this list:

    run.py, adapt.py, studies/    the commands
    holdout/                      the searches of a run, then the test; it alone has the test tasks
    search/                       one search: a strategy, with every call recorded
    edit/                         one edit by the evolver
    audit/                        finding cheats
    evaluate/                     attempts and grades
    context/                      the folder, journal, models and inputs
    strategies/                   the algorithms, as functions of the `Search` interface
"""
