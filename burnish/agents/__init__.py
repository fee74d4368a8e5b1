"""Everything that attempts a task, and the places where it does so.

`solvers/` holds the ways to make an attempt, and `environment.py` says where one that runs code is
made. The two vary independently. `agent.py` is the tool-using loop, which the evolver shares, as it
does `coding_agents/`. Code in a sandbox reaches the model through `gateway/`.
"""
