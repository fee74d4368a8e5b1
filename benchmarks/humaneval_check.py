"""HumanEval's own tests as a `test:` grader. It runs in a sandbox, with the attempt as input."""

import json
import re
import secrets
import subprocess
import sys

attempt = json.load(sys.stdin)
task, reply = attempt["task"], attempt["output"]
fenced = re.search(r"```(?:python)?\n(.*?)(?:```|\Z)", reply, re.DOTALL)
# After the prompt, a body completes the function and a whole definition replaces it.
solution = task["prompt"] + (fenced[1] if fenced else reply)
finished = secrets.token_hex(8)  # so that exiting early is no pass
program = f"{solution}\n\n{task['test']}\n\ncheck({task['entry_point']})\nprint({finished!r})"
ran = subprocess.run([sys.executable], input=program, capture_output=True, text=True)
print(ran.stderr[-1000:])
sys.exit(finished not in ran.stdout)
