"""What the scripted model says to each coding agent."""

from testkit.project import COLOURS, SKILL_PATH, round_of
from testkit.provider import Say

SHELLS = {"Bash": "command", "exec_command": "cmd", "shell": "command"}


def shell(call, command):
    (tool,) = SHELLS.keys() & set(call.tools)
    return Say(tools=[(tool, {SHELLS[tool]: command})])


def activate(call, name):
    if "exec_command" in call.tools:
        return shell(call, f"cat ~/.agents/skills/{name}/SKILL.md")
    return Say(
        tools=[("Skill", {"skill": name}) if "Skill" in call.tools else ("skill", {"id": name})]
    )


def replies(call):
    return sum(turn.role == "assistant" for turn in call.messages)


def teach(call):
    if replies(call) % 2:
        return f"Taught round {round_of(call)}."
    return shell(call, f"echo RULE {COLOURS[round_of(call)]} >> {SKILL_PATH}; env; ls -A ~")
