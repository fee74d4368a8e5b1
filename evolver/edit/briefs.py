"""The brief that opens an exchange: the run's usual text, with the strategy's part in it."""

import json
from typing import NamedTuple

from pydantic import BaseModel

from burnish.agents.solvers.base import Solver
from burnish.agents.solvers.opening import paragraphs
from burnish.core.candidates import Candidate, only_file
from burnish.core.errors import some_of
from burnish.core.prompt_file import prompt_in
from burnish.core.records import Task
from burnish.core.scores import Scores
from burnish.core.settings import Settings
from burnish.core.skill_format import is_in_an_agents_folder, prose_length, skills_in
from burnish.core.templates import is_format_string
from burnish.core.tree import Tree
from burnish.evolver.context.editable import full_globs
from burnish.evolver.context.journal import Exchange
from burnish.evolver.context.prompts import variables_of
from burnish.evolver.edit.editors.base import Means
from burnish.evolver.edit.evidence import headline
from burnish.evolver.edit.unused_edits import UnusedEdit
from burnish.evolver.strategies.interface import Brief
from burnish.skills import prompt


class ShownEvidence(NamedTuple):
    """The evidence that a brief points to."""

    scores: Scores
    folder: str  # in the workspace
    extra_folders: list[str]
    inline: Tree  # quoted in the brief, for a role that has no tools to read with
    unused: list[UnusedEdit]  # which the evolver has not yet been told of


class Opening(NamedTuple):
    """The first message of an exchange, and its passages that a conversation needs only once."""

    text: str
    standing: tuple[str, ...]


def opening_brief(
    settings: Settings,
    solver: Solver,
    exchange: Exchange,
    parent: Candidate,
    brief: Brief,
    evidence: ShownEvidence,
    means: Means,
    trial_attempts: int,
) -> Opening:
    """Render the first message of an edit or a question, from skills/roles/evolver/assets."""
    tasks = [scored.task for scored in evidence.scores.tasks]
    is_edit = exchange.kind == "edit"
    standing = {
        "solver": paragraphs(
            _describe_solver(settings, solver, tasks),
            _describe_standing_texts(parent.files, tasks, solver),
        ),
        "terms": _terms(settings, tasks) if is_edit else "",
        "tools": prompt("tools", means=means, has_trials=trial_attempts > 0) if is_edit else "",
        "wishes": prompt("wishes", brief=settings.brief) if settings.brief else "",
        "schema": _schema(brief.declares) if brief.declares else "",
    }
    strategy_part = prompt(
        "strategy-part",
        text=brief.text,
        focus=some_of([task.id for task in brief.focus], 30),
        extras=evidence.extra_folders,
        form=brief.declares and prompt("answer-form", **answer_means(brief, means)),
        schema=standing["schema"],
    )
    text = prompt(
        "brief" if is_edit else "question",
        number=exchange.round,
        heading=prompt("heading", exchange=exchange, rounds=settings.rounds),
        evidence=evidence.folder,
        standing=paragraphs(*(standing[part] for part in ("solver", "terms", "tools", "wishes"))),
        strategy_part=strategy_part,
        inline=_text_files(evidence.inline) if brief.single_call else {},
        has_skill=bool(skills_in(parent.files)),
        length=prose_length(parent.files),
        trial_attempts=trial_attempts,
        headline=headline(evidence.scores),
        unused=[prompt("unused-edit", edit=edit) for edit in evidence.unused],
        settings=settings,
    )
    return Opening(text, tuple(filter(None, standing.values())))


def answer_means(brief: Brief, means: Means) -> dict[str, object]:
    """Return the values with which a message says how to give a structured answer."""
    assert brief.declares
    way = "reply" if brief.single_call else "file" if means == "commands" else "tool"
    return {"name": brief.declares.__name__, "way": way}


def _schema(kind: type[BaseModel]) -> str:
    """Describe an answer. The class's name, docstring and fields all reach the prompt."""
    return prompt("schema", name=kind.__name__, schema=json.dumps(kind.model_json_schema()))


def _terms(settings: Settings, tasks: list[Task]) -> str:
    """Tell the evolver what counts in this run, and what it may change."""
    return prompt(
        "terms",
        has_files=any(task.files for task in tasks),
        editable=full_globs(settings.editable, settings),
        frozen=full_globs(settings.frozen, settings),
        settings=settings,
    )


def _describe_solver(settings: Settings, solver: Solver, tasks: list[Task]) -> str:
    """Tell the evolver how the solver uses a candidate."""
    name = "trigger" if settings.trigger else solver.kind or settings.solver_kind.described_as
    return prompt(
        f"{name}-solver",
        model=settings.roles.solver.public_name,
        max_tokens=settings.roles.solver.token_limit,
        other_models=[role.public_name for role in settings.other_models],
        has_tools=any(task.tool_names for task in tasks),
        has_requests=any(task.request for task in tasks),
        has_user=solver.models.user is not None,
        is_for_an_agent=is_in_an_agents_folder(settings.skill),
        settings=settings,
    )


def _describe_standing_texts(files: Tree, tasks: list[Task], solver: Solver) -> str:
    """Tell the evolver what the prompt and the rules are for, and what they must keep."""
    own, rules = prompt_in(files), only_file("rules", files)
    if not (own or rules):
        return ""
    columns = variables_of(tasks, solver.templates)
    return prompt(
        "standing-texts",
        prompt=own,
        asks=own and solver.templates.asks(own, columns),
        placeholders=own and sorted(solver.templates.used_by(own, columns)),
        is_format_string=own and any(is_format_string(text, columns) for _, text in own.messages),
        takes_turns=solver.takes_turns,
        rules=rules,
        rules_are_empty=rules and not files[rules].data,
        settings=solver.settings,
    )


def _text_files(files: Tree) -> dict[str, str]:
    return {p: f.data.decode(errors="replace") for p, f in files.items() if b"\0" not in f.data}
