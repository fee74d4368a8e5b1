"""`burnish messages`: a skill or a prompt as the chat messages that a solver is sent."""

from pathlib import Path
from typing import Any

from burnish.adapters.start.files import read_prompt
from burnish.adapters.start.skills import read_skills
from burnish.agents.solvers.opening import chat_opening
from burnish.core.errors import BadInput
from burnish.core.json_yaml import ParseError
from burnish.core.prompt_file import is_message_list, parse_prompt
from burnish.models.base import Request
from burnish.models.chat_format import chat_messages


def messages_of(path: Path) -> list[dict[str, Any]]:
    """Return the messages in the Chat Completions form, with any placeholders as they stand."""
    if not is_message_list(path.name):
        system, turns = chat_opening(read_skills(path.resolve(), ()))
        return chat_messages(Request(system, turns, 0), dict)
    (file,) = read_prompt(path).values()
    try:
        prompt = parse_prompt(path.name, file.data)
    except ParseError as error:
        raise BadInput(error.message_for(path)) from None
    return [{"role": role, "content": text} for role, text in prompt.messages]
