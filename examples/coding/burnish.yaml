tasks: tasks.yaml
grader: "test:python3 tests/run.py"
skill: write-python
solver: agent
