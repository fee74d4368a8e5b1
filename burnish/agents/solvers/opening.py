"""What a solver sends before the model's first reply: the candidate's text, and the task."""

from functools import lru_cache
from typing import NamedTuple

from burnish.core.candidates import Candidate, text_in
from burnish.core.prompt_file import prompt_in
from burnish.core.records import Message, Task
from burnish.core.skill_format import (
    Example,
    examples_in,
    skill_documents,
    without_examples,
    without_frontmatter,
)
from burnish.core.templates import Templates
from burnish.core.text import decode
from burnish.core.tree import Tree

SKILL_EXAMPLES_WARNING = (
    "The skill was tested with its <worked-example> blocks sent as earlier chat turns. An agent "
    "that loads it reads them as plain text, which was not tested, and with which a small model "
    "can do worse than it started. `burnish messages SKILL_FOLDER` prints the turns for your code."
)


class Opening(NamedTuple):
    """A system prompt, and the turns that follow it."""

    system: str
    turns: list[Message]


def standing_opening(candidate: Tree, task: Task, templates: Templates) -> Opening:
    """Return what every solver is sent for a task: the prompt, the rules, and the task itself."""
    rules = (text_in("rules", candidate) or "").strip()
    if not (prompt := prompt_in(candidate)):
        return Opening(rules, [Message(role="user", text=task.input)])
    messages = templates.messages(prompt, task)
    system = [message.text for message in messages if message.role == "system"]
    turns = [message for message in messages if message.role != "system"]
    return Opening(paragraphs(*system, rules), [*_as_turns(prompt.examples), *turns])


def whole_opening(candidate: Candidate, task: Task, templates: Templates) -> Opening:
    """Return the standing opening with the skills in it, for a solver that cannot open them."""
    own = standing_opening(candidate.files, task, templates)
    skills = _cached_opening(candidate)
    return Opening(paragraphs(own.system, skills.system), [*skills.turns, *own.turns])


@lru_cache(maxsize=8)
def _cached_opening(candidate: Candidate) -> Opening:
    return chat_opening(candidate.files)


def chat_opening(candidate: Tree) -> Opening:
    """Return the system prompt and the earlier turns that present the skills in a chat.

    Worked examples become the turns, which small models follow where prose fails.
    """
    # With no tools the model cannot open a reference, so it is given them all.
    texts = [without_frontmatter(decode(file.data)) for file in skill_documents(candidate).values()]
    turns = _as_turns([example for text in texts for example in examples_in(text)])
    return Opening(paragraphs(*(without_examples(text).strip() for text in texts)), turns)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _as_turns(examples: list[Example]) -> list[Message]:
    return [
        turn
        for question, answer in examples
        for turn in (Message(role="user", text=question), Message(role="assistant", text=answer))
    ]
