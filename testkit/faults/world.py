"""A small job whose solver and evolver are pure functions of what they are sent.

The solver knows a colour only if its skill says `RULE <colour>`. The evolver's edits append, so
one that is made twice gives another candidate. It ends each turn with a checksum of its whole
workspace, so evidence that is rebuilt wrongly shows in the result.
"""

import json
import re
from pathlib import Path

from testkit.harness import bash
from testkit.provider import Call, Say

COLOURS = ["red", "green", "blue", "amber", "grey", "pink", "teal", "white"]
SKILL = "---\nname: colours\ndescription: Name the colour.\n---\n\nRULE red\nRULE green\n"
SKILL_PATH = "candidate/skills/colours/SKILL.md"
GRADER = "def grade(output, expected):\n    return output == expected\n"

LOOK = (
    "echo TURN $(ls history | wc -l) "
    "$(find * -type f -exec cksum {} + | LC_ALL=C sort | cksum | cut -d' ' -f1)"
)
ASK_FOR_ONE_TRIAL = "compgen -G 'evidence/*/trial-*' || echo train-2 > notes/try.txt"
ANSWERS = {  # by the title of the schema that a strategy asks for
    "Diagnosis": {"pathologies": [{"where": "knowledge", "why": "colours", "tasks": ["train-7"]}]},
    "Review": {"verdict": "promote", "reason": "It teaches colours."},
    "Reflection": {"action": "revise", "instructions": "Teach more colours."},
    "Lessons": {"lessons": ["Teach more colours."]},
}


def write_project(folder: Path) -> None:
    tasks = [
        {
            "id": f"{split}-{n}",
            "input": f"Parcel {n} of the {split} lot has a {colour} label on it",
            "expected": colour,
            "split": split,
        }
        for split in ("train", "test")
        for n, colour in enumerate(COLOURS * 2)
    ]
    (folder / "colours").mkdir(parents=True)
    files = {"tasks.json": json.dumps(tasks), "colours/SKILL.md": SKILL, "grader.py": GRADER}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


def solve(call: Call) -> Say:
    if call.tools and len(call.messages) == 1:
        return bash("cat ../skills/colours/SKILL.md")
    (colour,) = re.findall(r"has a (\w+) label", call.text)
    return Say(colour if f"RULE {colour}" in call.text else "no idea")


def evolve(call: Call) -> Say:
    """A command that was lost with its sandbox is given again."""
    began = max(at for at, turn in enumerate(call.messages) if turn.role == "user")
    brief, *since = (turn.text for turn in call.messages[began:])
    answer = next((a for title, a in ANSWERS.items() if f'"title": "{title}"' in brief), None)
    if not call.tools:
        return Say(json.dumps(answer or _rewrite(brief)))
    if not (seen := re.search(r"TURN (\d+) \d+", "\n".join(since))):
        return bash(LOOK)
    if not answer and "EDITED" not in since[-1]:
        return bash(f"{_edit(int(seen[1]))}; {ASK_FOR_ONE_TRIAL}; echo EDITED")
    return Say(f"{seen[0]} {json.dumps(answer or {'skill': 'colours'})}")


def _edit(turn: int) -> str:
    """The second of every four does harm, so that the gates have something to refuse."""
    if turn % 4 == 3:
        return f"sed -i '/RULE green/d' {SKILL_PATH}; echo Turn {turn} >> {SKILL_PATH}"
    first = 2 + 2 * (turn % 3)
    return f"printf 'RULE %s\\n' {' '.join(COLOURS[first : first + 2])} >> {SKILL_PATH}"


def _rewrite(brief: str) -> dict[str, object]:
    unknown = [colour for colour in COLOURS if f"RULE {colour}" not in brief]
    rules = "".join(f"RULE {colour}\n" for colour in COLOURS[2:] if colour not in unknown[3:])
    return {"files": {SKILL_PATH: SKILL + rules}, "explanation": "Taught up to three colours."}
