"""Winning training data back from a finished run's failed edits. Its result stays as it is."""

from collections import Counter
from dataclasses import replace

from burnish.agents.toolboxes import tools_named
from burnish.core.errors import BadInput
from burnish.core.observer import Observer
from burnish.core.records import Message, Record, ToolCall, Turn, Usage
from burnish.core.settings import Settings
from burnish.core.tree import inside
from burnish.evolver.context.context import pausing_on_faults
from burnish.evolver.context.journal import edit_key
from burnish.evolver.context.opening import open_job
from burnish.evolver.edit.validation import problems_with
from burnish.evolver.strategies.archive import Node
from burnish.evolver.strategies.interface import Brief
from burnish.models.base import Request
from burnish.models.connect import SubscriptionModel
from burnish.models.metered import MeteredModel
from burnish.models.prices import Price
from burnish.trainer.data.episodes import Episode, episodes_in
from burnish.trainer.data.extraction import extract, prose_of
from burnish.trainer.rl.rollouts import RolloutId, RolloutRunner

EARLIER = "earlier"  # the step of the turns that came before the exchange


class Yield(Record):
    tried: int = 0
    recovered: int = 0
    helped: int = 0  # of those, how many beat their parent


class Recovery(Record):
    failed: int
    recovered: int
    extraction: Yield
    continuation: Yield


async def recover(settings: Settings, observer: Observer) -> Recovery:
    async with open_job("run", settings, observer) as job:
        if not job.journal.conclusion:
            raise BadInput(f"{job.folder.path} has not finished. Resume it first.")
        failed = [e for e in episodes_in(job.folder.ledger) if e.has_failed and not e.prefix]
        counts = {"extraction": Counter[str](), "continuation": Counter[str]()}
        with pausing_on_faults():
            if failed:
                arena = await RolloutRunner.open(job, "Recovery", "recovered/")
                model = await job.connect("evolver")
            for episode in failed:
                await _recover(arena, model, episode, counts)
    yields = {how: Yield(**count) for how, count in counts.items()}
    recovered = sum(each.recovered for each in yields.values())
    return Recovery(failed=len(failed), recovered=recovered, **yields)


async def _recover(
    arena: RolloutRunner, model: MeteredModel, episode: Episode, counts: dict[str, Counter[str]]
) -> None:
    """Extraction first, since it calls no model."""
    exchange, ledger = episode.exchange, arena.job.folder.ledger
    parent = await arena.node(arena.job.folder.repository.load(exchange.parent))
    turns = _as_one_try(episode)
    for how, count in counts.items():
        if how == "extraction":
            opening, said = _extracted(turns, parent)
            player = replace(model, model=_Says(said), price=Price())
        else:
            opening, player = await _last_good(arena, turns, parent), model
        if not opening:
            continue
        seat = RolloutId(f"round-{exchange.label}/{how}", exchange.label, exchange.round)
        if not arena.turns(seat):
            ledger.add_turns(arena.conversation(seat), opening)
        brief = Brief(role=exchange.role, mode=exchange.mode, alone=True)
        made = await arena.edit(seat, player, parent, brief, more_steps=len(opening))
        gain = await arena.rewarded(made, parent)
        count.update(tried=1, recovered=bool(made.child), helped=gain > 0)
        if made.child:
            return


def _as_one_try(episode: Episode) -> list[Turn]:
    """With the clock reset, and the tool that it will go on with."""
    own = [at for at, turn in enumerate(episode.turns) if turn.step.startswith(episode.steps)]
    step, bash = (
        edit_key(episode.exchange.label, 1),
        list(map(vars, tools_named("evolver", "bash"))),
    )
    return [
        turn.model_copy(
            update={
                "step": step if at >= own[0] else EARLIER,
                "message": turn.message.model_copy(update={"seconds": 0, "usd": 0}),
                "tools": bash if turn.system else [],
            }
        )
        for at, turn in enumerate(episode.turns[: own[-1] + 1] if own else [])
    ]


def _extracted(turns: list[Turn], parent: Node) -> tuple[list[Turn], str]:
    """Up to the first reply that describes an edit, which now makes it. Its prose comes after."""
    for at, turn in enumerate(turns):
        reply = turn.message
        is_prose = turn.step != EARLIER and reply.role == "assistant" and not reply.calls
        if is_prose and (command := extract(reply.text, parent.candidate.files)):
            call = ToolCall(id="extracted", name="bash", arguments={"command": command})
            acting = Turn(step=turn.step, message=Message(role="assistant", calls=[call]))
            return [*turns[:at], acting], prose_of(reply.text)
    return [], ""


async def _last_good(arena: RolloutRunner, turns: list[Turn], parent: Node) -> list[Turn]:
    """Up to the last command that left a valid edit."""
    repository, solver = arena.job.folder.repository, arena.evaluator.solver
    checked = set()
    for at, turn in reversed(list(enumerate(turns))):
        is_mid_reply = any(later.message.role == "tool" for later in turns[at + 1 : at + 2])
        if turn.step == EARLIER or not turn.files or is_mid_reply:
            continue
        draft = repository.save(inside("candidate", repository.load(turn.files).files))
        if draft not in checked:
            checked.add(draft)
            if not await problems_with(draft, parent.candidate, solver, arena.search.tasks):
                return turns[: at + 1]
    return []


class _Says(SubscriptionModel):
    def __init__(self, text: str) -> None:
        self._text = text

    async def complete(self, request: Request, timeout: float) -> Message:
        return Message(role="assistant", text=self._text, usage=Usage())
