tasks: tasks.yaml
grader: grade.py
skill: serve-customers
solver: agent
