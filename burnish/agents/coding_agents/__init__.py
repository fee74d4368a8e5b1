"""Other makers' coding agents, driven headless. `kinds/coding_agents.py` lists them."""
