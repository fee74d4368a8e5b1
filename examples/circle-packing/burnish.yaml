tasks: tasks.yaml
grader: grade.py
harness: harness
no-holdout: true
repeats: 1
timeout: 60
