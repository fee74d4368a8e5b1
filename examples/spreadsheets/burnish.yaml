tasks: tasks.jsonl
grader: grade.py
skill: edit-workbooks
solver: agent
requirements: requirements.txt
