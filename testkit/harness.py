"""The colours project, for solvers that run code."""

import json
import textwrap

from burnish.core.records import Attempt
from burnish.core.run_folder import read_folder
from testkit.provider import Say

# What a harness needs to call the model with no packages.
PRELUDE = """\
import json, os, re, subprocess, sys, time
from urllib.request import urlopen

def ask(text, model="scripted", **more):
    body = {"model": model, "messages": [{"role": "user", "content": text}], **more}
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return json.load(urlopen(url, json.dumps(body).encode()))["choices"][0]["message"]["content"]

"""


def write_harness(project, body, parameters="input", tasks=1):
    """`body` is that of `solve`. The one task's answer is red."""
    source = (
        f"{PRELUDE}def solve({parameters}):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    )
    project.write("harness/agent.py", source)
    project.settings["harness"] = "harness"
    if tasks:
        project.write_tasks(train=tasks)


def write_rows(project, *rows):
    project.write("tasks.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    project.settings["tasks"] = "tasks.jsonl"


def attempts(project):
    """As the ledger holds them, in the order made."""
    with read_folder(project.out) as folder:
        rows = folder.ledger._db.execute("SELECT record FROM attempts ORDER BY rowid")
        return [Attempt.model_validate_json(record) for (record,) in rows]


def only_attempt(project, **settings):
    assert project.evaluate(**settings).status == "finished"
    (attempt,) = attempts(project)
    return attempt


def bash(command):
    return Say(tools=[("bash", {"command": command})])


def scripted(*steps):
    """A model that takes these steps in each conversation, whatever it is told."""
    return lambda call: steps[sum(turn.role == "assistant" for turn in call.messages)]
