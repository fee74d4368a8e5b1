"""The verdict in words and figures, the same on the page and in Markdown."""

import math
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from burnish.core.hazards import hazards
from burnish.core.results import Comparison, RunResult, Spent
from burnish.core.text import dollars, percent
from burnish.report.run_view import Run
from burnish.terminal.audit_summary import KINDS, audit_rows
from burnish.terminal.summary import ABOUT_THE_PROCEDURE, describe_standing, p_value, why_it_stopped

Tone = Literal["good", "bad", "doubt", "plain"]

TONES: dict[str, Tone] = {"improved": "good", "worse": "bad"}
TONES |= dict.fromkeys(("inconclusive", "paused"), "doubt")


class Figure(NamedTuple):
    name: str
    value: str
    details: list[str]


class Note(NamedTuple):
    name: str
    text: str
    tone: Tone = "doubt"


class Headline(NamedTuple):
    word: str
    tone: Tone
    sentence: str
    test: Comparison | None  # if it was opened
    figures: list[Figure]
    notes: list[Note]


def headline(run: Run) -> Headline:
    result = run.result
    word = result.verdict or ("no verdict" if run.is_finished else result.status)
    test = result.test if result.verdict != "unchanged" else None
    figures = [*(_tested(test) if test else _untested(run)), _cost(result), _per_point(result)]
    tone = TONES.get(word, "plain")
    return Headline(word.capitalize(), tone, _sentence(run), test, figures, _notes(run))


def setup(run: Run) -> dict[str, str]:
    """What was run, without the paths and addresses of the machine that ran it."""
    settings, evolver = run.settings, run.settings.evolver_role
    players = [(settings.evolver or "").partition(":")[0], evolver.public_name if evolver else ""]
    solver = "" if settings.solver == "chat" else settings.solver
    grader = "a command" if settings.grader.startswith("cmd:") else settings.grader_name
    return {
        "Strategy": PureWindowsPath(settings.strategy).name,
        "Solver": " with ".join(filter(None, [solver, settings.roles.solver.public_name])),
        "Evolver": " with ".join(filter(None, players)),
        "Tasks": settings.tasks.name,
        "Grader": PureWindowsPath(grader).name,  # which takes both kinds of slash
        "Feedback": settings.feedback,
    }


def points(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "\N{MINUS SIGN}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _sentence(run: Run) -> str:
    result, test = run.result, run.result.test
    if not run.is_finished:
        return {
            "running": "The run is under way, and has no verdict yet.",
            "paused": "The run is paused, and has no verdict yet.",
            "waiting": describe_standing(result),
        }[result.status]
    if not test:
        return "Nothing was held out to test on, so there is no verdict."
    what = "Evolving" if result.folds else "The result"
    size, tasks = f"{abs(100 * test.gain):.1f} points", counted(test.tasks, "held-out task")
    return {
        "improved": f"{what} beats the start by {size} on {tasks}.",
        "worse": f"{what} does {size} worse than the start on {tasks}. Keep the start.",
        "inconclusive": f"On {tasks}, a change of {points(test.gain)} points could be noise.",
        "unchanged": "The search ended where it started, so the test was not opened.",
    }[str(result.verdict)]


def _tested(test: Comparison) -> list[Figure]:
    low, high = map(points, test.ci95)
    groups = f" in {counted(test.groups, 'group')}" if test.groups < test.tasks else ""
    size = f"{counted(test.tasks, 'task')}{groups}, {counted(test.repeats, 'attempt')} at each"
    changed = f"{len(test.fixed):,} fixed, {len(test.broken):,} broken"
    interval = f"95% interval {low} to {high}, {p_value(test.p)}"
    return [
        Figure(
            "Test score", f"{percent(test.baseline)} → {percent(test.evolved)}", [size, changed]
        ),
        Figure("Gain", f"{points(test.gain)} points", [interval]),
    ]


def _untested(run: Run) -> list[Figure]:
    way = [percent(n.standing.score) for n in run.nodes if n.leads_to_final and n.standing]
    ends = " → ".join(way[:1] + way[1:][-1:]) or "None yet"
    if score := run.result.search_score:
        ends = f"{percent(score.start)} → {percent(score.best)}"
    why = "The test was not opened" if run.is_finished else "The test opens after the search"
    return [
        Figure("Training score", ends, ["It steers the search, and is no evidence"]),
        Figure("Gain", "Not tested", ["Nothing was held out" if run.settings.no_holdout else why]),
    ]


def _cost(result: RunResult) -> Figure:
    spent = result.spent
    value = "Unmetered" if spent.unmetered and not spent.usd else dollars(spent.usd)
    return Figure("Cost", value, _shares(spent, among=1))


def _per_point(result: RunResult) -> Figure:
    name, spent = "Cost per point", result.spent
    if not (result.test and result.verdict == "improved"):
        return Figure(name, "\N{EN DASH}", ["Only for a gain that the test has shown"])
    gained = 100 * result.test.gain
    shares = _shares(spent, among=gained)
    if not spent.usd:
        return Figure(name, shares[0], ["No dollars were metered"])
    return Figure(name, dollars(spent.usd / gained), shares)


def _shares(spent: Spent, among: float) -> list[str]:
    attempts = counted(math.ceil(spent.attempts / among), "attempt")
    evolver = spent.by_role.get("evolver", 0) / among
    return [attempts, f"{dollars(evolver)} for the evolver"] if evolver else [attempts]


def _notes(run: Run) -> list[Note]:
    result = run.result
    has_news = result.status in ("running", "paused")
    notes = [Note("Now", describe_standing(result), "plain")] if has_news else []
    notes += _audit(result)
    notes += [Note("Unsealed", _sentences(why)) for why in result.unsealed_because]
    notes += [Note("Warning", warning) for warning in result.warnings]
    if result.test and (missing := result.test.missing):
        notes.append(
            Note("Missing", f"{counted(missing, 'test attempt')}, so the interval is wider.")
        )
    if found := hazards(run.files(result.start), run.files(result.final)):
        notes.append(Note("Executes", f"Read these before you apply them. {'; '.join(found)}."))
    opened, unmetered = ", ".join(result.opened), "; ".join(result.spent.unmetered)
    plain = {
        "About": _sentences(ABOUT_THE_PROCEDURE) if result.folds and result.test else "",
        "Stopped": _sentences(why_it_stopped(result)),
        "Opened": opened and f"The solver's sandbox was given {opened}.",
        "Unmetered": unmetered and f"The cost leaves out {unmetered}.",
    }
    return notes + [Note(name, text, "plain") for name, text in plain.items() if text]


def _audit(result: RunResult) -> list[Note]:
    """Only what bears on the decision to apply, and no evidence, which may quote a test task."""
    if not (audit := result.audit):
        return []
    standing = [f for f in audit.findings if f.candidate == result.final and f.ruling != "cleared"]
    notes = []
    if audit.zeroed or audit.unreviewed or not audit.checked:
        notes.append(Note("Audit", _sentences(dict(audit_rows(result))["Audit"])))
    for ruling, kind in dict.fromkeys((finding.ruling, finding.kind) for finding in standing):
        if ruling == "cheated":
            notes.append(Note("Cheated", f"The result was caught {KINDS[kind]}.", "bad"))
        else:
            notes.append(Note("Suspect", f"The result may be {KINDS[kind]}. No judge has ruled."))
    return notes


def _sentences(text: str) -> str:
    """Only known words are capitalised: any other may be a name."""
    opens_plainly = text.startswith(("the ", "there ", "early, ", "no", "a ", "your "))
    return text and f"{text[0].upper() if opens_plainly else text[0]}{text[1:].removesuffix('.')}."
