"""An evolver's recorded replies as prompt and completion rows, in TRL's conversational format."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from burnish.agents.models.base import Request, Tool
from burnish.agents.models.chat_format import chat_messages, chat_tools
from burnish.core.errors import BadInput
from burnish.core.folder import read_folder
from burnish.core.records import Edit, Message
from burnish.core.results import RunResult
from burnish.core.text import write_atomically
from burnish.evolver.journal import AFTER_TRIAL, TRIES, Journal, edit_key
from burnish.evolver.outcome import current_run


def export_sft(runs: list[Path], out: Path) -> int:
    """One row for each complete reply of an edit that made a candidate. Returns how many."""
    lines = [
        json.dumps(row, ensure_ascii=False) + "\n"
        for run in dict.fromkeys(run.resolve() for run in runs)
        for row in _rows(run)
    ]
    if not lines:
        raise BadInput(
            "No model evolver made a candidate in these runs. Name runs in which one did."
        )
    write_atomically(out, "".join(lines))
    return len(lines)


def _rows(run: Path) -> Iterator[dict[str, Any]]:
    result = current_run(run)
    if not result.sealed:
        raise BadInput(f"{run} is not sealed: {result.unsealed_because[0]}. Leave it out.")
    with read_folder(run) as folder:
        turns, rewards = folder.ledger.turns("evolver"), _rewards(result, Journal(folder.ledger))

    context: list[Message] = []
    system, tools = "", list[Tool]()
    for turn in turns:
        context = [*([] if turn.fresh_context else context), turn.message]
        if turn.system:
            system, tools = turn.system, [Tool(**tool) for tool in turn.tools]
        is_reply = turn.message.role == "assistant" and turn.message.ending == "done"
        edit = turn.step.partition(AFTER_TRIAL)[0]
        if is_reply and edit in rewards:
            request = Request(system, context, shared=0, tools=tools)
            *prompt, completion = chat_messages(request, encode=dict)
            yield {
                "prompt": prompt,
                "completion": [completion],
                "tools": chat_tools(request),
                "role": "evolver",
                "reward": rewards[edit],
                "origin": f"{run.name}/{turn.step}",
            }


def _rewards(result: RunResult, journal: Journal) -> dict[str, float | None]:
    """Each accepted edit's change in training score. The last has none: only the test saw it."""
    scores = {round_.parent: round_.train_score for round_ in result.rounds}
    rewards: dict[str, float | None] = {}
    for step in (edit_key(round_.round, n) for round_ in result.rounds for n in TRIES):
        if (edit := journal.get(step, Edit)) and edit.candidate:
            before, after = scores.get(edit.parent), scores.get(edit.candidate)
            rewards[step] = None if before is None or after is None else after - before
    return rewards
