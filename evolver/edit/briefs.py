"""The words that open an exchange: the run's usual brief, and the strategy's part of it."""

from dataclasses import dataclass
from typing import NamedTuple

from burnish.agents.solvers.base import Solver
from burnish.core.candidates import Candidate
from burnish.core.errors import some_of
from burnish.core.scores import Scores
from burnish.core.settings import Settings
from burnish.core.skill import skills_in
from burnish.core.tree import Tree
from burnish.evolver.context.journal import Exchange
from burnish.evolver.edit.answers import answer_form
from burnish.evolver.edit.evidence import headline
from burnish.evolver.edit.validation import in_full
from burnish.evolver.strategies.interface import Brief
from burnish.kinds.coding_agents import CODING_AGENTS
from burnish.skills import prompt


class Seen(NamedTuple):
    evidence: str  # its folder
    extras: list[str]
    inline: Tree  # for a role that has no tools to read with


@dataclass(frozen=True)
class Briefs:
    settings: Settings
    solver: Solver

    def opening(
        self, exchange: Exchange, parent: Candidate, scores: Scores, brief: Brief, seen: Seen
    ) -> str:
        settings, is_edit = self.settings, exchange.kind == "edit"
        order = prompt(
            "order",
            text=brief.text,
            focus=some_of([task.id for task in brief.focus], 30),
            extras=seen.extras,
            form=brief.declares and answer_form(brief.declares, brief.single_call),
        )
        return prompt(
            "brief" if is_edit else "question",
            number=exchange.round,
            evidence=seen.evidence,
            order=order,
            inline=_as_text(seen.inline) if brief.single_call else {},
            has_skill=bool(skills_in(parent.files)),
            has_files=any(scored.task.files for scored in scores.tasks),
            solver=self._solver(),
            editable=in_full(settings.editable, settings),
            frozen=in_full(settings.frozen, settings),
            headline=headline(scores),
            settings=settings,
        )

    def _solver(self) -> str:
        settings = self.settings
        usual = "agent" if settings.solver in CODING_AGENTS else settings.solver
        return prompt(
            f"{'trigger' if settings.trigger else self.solver.kind or usual}-solver",
            model=settings.roles.solver.public_name,
            max_tokens=settings.roles.solver.token_limit,
            other_models=[role.public_name for role in settings.other_models],
            has_user=self.solver.models.user is not None,
            settings=settings,
        )


def _as_text(files: Tree) -> dict[str, str]:
    return {p: f.data.decode(errors="replace") for p, f in files.items() if b"\0" not in f.data}
