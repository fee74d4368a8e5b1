"""The ways to attempt a task: one call, an agent with bash, a harness or a coding agent.

To add one, subclass `Solver`, or `SandboxedSolver` if it runs code, and add its row to
`kinds/solvers.py`.
"""
