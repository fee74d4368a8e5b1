"""Runs as data sets, in TRL's conversational format."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from burnish.core.errors import BadInput
from burnish.core.records import Message, Task
from burnish.core.run_folder import is_run_folder, read_folder, stored_settings
from burnish.core.text import digest, read_text, write_atomically
from burnish.evolver.context.manifest import require_manifest
from burnish.evolver.result import current_run
from burnish.models.base import Request
from burnish.models.chat_format import chat_messages, chat_tools
from burnish.skills import prompt
from burnish.trainer.data.episodes import Episode, episodes_in
from burnish.trainer.data.privacy import quoted_by, without_keys
from burnish.trainer.data.rows import Row, marks

Format = Literal["sft", "preference", "reward"]
CARD = "rows of what evolvers were asked and replied in Burnish runs"  # as each one opens
NOTHING: dict[Format, str] = {
    "sft": "No recorded evolver made a candidate that did no harm in these runs. Name runs in "
    "which a model or a coding agent did.",
    "preference": "No two replies to one prompt earned different rewards. Name more runs of one "
    "problem, an evo2 run, or a training's folder.",
    "reward": "These runs hold no reply with a measured reward. Name runs in which a model or a "
    "coding agent was the evolver.",
}
ROUND = re.compile(r"Round \d+ of \d+|evidence/round-\d+(?:\.\d+)?")


class Source(NamedTuple):
    name: str
    evolver: str
    strategy: str


class Told(NamedTuple):
    """One exchange."""

    rows: list[Row]
    situation: object  # what its prompt does not show: the candidate and the tasks


@dataclass
class Corpus:
    sources: list[Source] = field(default_factory=list)
    exchanges: list[Told] = field(default_factory=list)
    held_out: list[Task] = field(default_factory=list)


def export(runs: list[Path], format_: Format, out: Path) -> dict[str, int]:
    """Writes `out`, and its data card beside it. Returns the counts."""
    if out.suffix == ".md":
        raise BadInput(f"{out} is the name of the data card. Give --out a name like data.jsonl.")
    if (card_path := out.with_suffix(".md")).exists() and CARD not in read_text(card_path):
        raise BadInput(f"{card_path} is no data card, and would be lost. Give another --out.")
    corpus = Corpus()
    for run in dict.fromkeys(run.resolve() for run in runs):
        _read(run / "search" if is_run_folder(run / "search") else run, run.name, corpus)
    # One run's training task may be another's test task.
    spoiled = quoted_by([row for told in corpus.exchanges for row in told.rows], corpus.held_out)
    clean = [told for told in corpus.exchanges if not (spoiled and quoted_by(told.rows, spoiled))]
    made = list(_pairs(clean) if format_ == "preference" else _replies(clean, format_))
    unique = list({_content(row): row for row in reversed(made)}.values())[::-1]
    if not unique:
        mixed = " Their splits differ, so give them one --seed." if spoiled else ""
        raise BadInput(NOTHING[format_] + mixed)
    counts = {
        "rows": len(unique),
        "duplicates": len(made) - len(unique),
        "quoting_tests": len(corpus.exchanges) - len(clean),
    }
    kinds = Counter((row["role"], row["mode"]) for row in unique)
    card = prompt(
        "trainer/card", name=out.name, format=format_, sources=corpus.sources, kinds=kinds, **counts
    )
    write_atomically(out, "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in unique))
    write_atomically(card_path, card + "\n")
    return counts


def _read(run: Path, name: str, corpus: Corpus) -> None:
    result = current_run(run)
    if not result.sealed:
        raise BadInput(f"{run} is not sealed: {result.unsealed_because[0]}. Leave it out.")
    if result.folds:
        raise BadInput(f"{run} used --folds, so each of its tasks is in a test. Leave it out.")
    roles = stored_settings(run)["roles"].values()
    keys = [role["key_variable"] for role in roles if role.get("key_variable")]
    with read_folder(run) as folder:
        binding = require_manifest(folder)
        searched = set(binding.searched)
        problem = marks([task for task in binding.given if task.id in searched])
        corpus.held_out += [task for task in binding.given if task.id not in searched]
        for episode in episodes_in(folder.ledger):
            rows = [without_keys(row, keys) for row in _rows(episode, name, problem)]
            corpus.exchanges += [Told(rows, (episode.exchange.parent, problem))] if rows else []
    evolver = str(binding.settings["evolver"] or binding.settings["model"])
    shown = f"local/{Path(evolver).name}" if evolver.startswith("local/") else evolver
    corpus.sources.append(Source(name, shown, Path(result.strategy).name))


def _rows(episode: Episode, run: str, problem: list[str]) -> Iterator[Row]:
    exchange = episode.exchange
    for request, reply, reward in episode.calls():
        if reply.ending == "done":
            yield Row(
                prompt=chat_messages(request, encode=dict),
                completion=_completion(reply),
                tools=chat_tools(request),
                role=exchange.role,
                mode=exchange.mode,
                reward=reward,
                origin=f"{run}/{episode.prefix or episode.steps}".rstrip("/"),
                problem=problem,
            )


def _completion(reply: Message) -> list[dict[str, Any]]:
    (message,) = chat_messages(Request("", [reply], 0), encode=dict)
    return [message | ({"reasoning_content": reply.reasoning} if reply.reasoning else {})]


def _replies(exchanges: list[Told], format_: Format) -> Iterator[dict[str, Any]]:
    for row in (row for told in exchanges for row in told.rows):
        if format_ == "sft" and (row.reward or 0) >= 0:
            yield row.model_dump()
        elif format_ == "reward" and row.reward is not None:
            yield row.model_dump() | {"label": row.reward > 0}


def _pairs(exchanges: list[Told]) -> Iterator[dict[str, Any]]:
    """The best first try at each prompt, against each worse one. The round's number may differ."""
    rivals: dict[str, list[list[Row]]] = defaultdict(list)
    for rows, situation in exchanges:
        if rows[0].reward is not None:
            opening = ROUND.sub("", json.dumps(rows[0].prompt))
            rivals[digest(opening, situation)].append(_first_try(rows))
    for tries in rivals.values():
        best, *rest = sorted(tries, key=lambda rows: -(rows[0].reward or 0))
        for worse in (rows for rows in rest if rows[0].reward != best[0].reward):
            folders = [ROUND.findall(rows[0].prompt[-1]["content"])[1:2] for rows in (worse, best)]
            rejected = json.dumps(_rest_of(worse))
            for own, shared in zip(*folders, strict=False):
                rejected = re.sub(rf"{re.escape(own)}(?![.\d])", shared, rejected)
            yield best[0].model_dump(exclude={"completion"}) | {
                "chosen": _rest_of(best),
                "rejected": json.loads(rejected),
                "rejected_reward": worse[0].reward,
                "rejected_origin": worse[0].origin,
            }


def _first_try(rows: list[Row]) -> list[Row]:
    """As far as it goes on from its opening, which a compaction ends."""
    first = rows[0]
    return [
        row
        for row in rows
        if row.reward == first.reward and row.prompt[: len(first.prompt)] == first.prompt
    ]


def _rest_of(rows: list[Row]) -> list[dict[str, Any]]:
    return rows[-1].prompt[len(rows[0].prompt) :] + rows[-1].completion


def _content(row: dict[str, Any]) -> str:
    """Without the ids of tool calls, which differ by chance."""
    chats: Iterable[Any] = (row.get(k) for k in ("prompt", "completion", "chosen", "rejected"))
    return digest(
        re.sub(r'"(id|tool_call_id)": "[^"]*"', "", json.dumps([*chats, row.get("label")]))
    )
