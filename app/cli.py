"""The command line. Each command imports what it needs, so that `--help` imports nothing."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from burnish.core.errors import BadInput, BurnishError
from burnish.flags import (
    CONFIG,
    EVOLVER,
    LIMITS,
    NEW_CONFIG,
    OUT,
    SANDBOX,
    SOLVER,
    SPLIT,
    TASKS,
    with_flags,
)

if TYPE_CHECKING:
    from burnish.core.results import EvalResult, RunResult

BAD_INPUT, PAUSED = 2, 3

Work = Callable[[], "RunResult | EvalResult"]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
skills = typer.Typer(
    no_args_is_help=True, help="The skills that teach a coding agent to use Burnish."
)
app.add_typer(skills, name="skills")

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Detach = Annotated[
    bool, typer.Option("--detach", help="Work in the background; follow it with `status --wait`.")
]
Which = Annotated[
    str | None,
    typer.Option(metavar="WHICH", help="start, a round's number, or an id (the final one)."),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"burnish {version('burnish')}")
        raise typer.Exit


@app.callback()
def burnish(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Evolve an agent's skills against your tasks, and learn from a sealed test if it helped."""


@app.command()
@with_flags(Options=OUT)
def demo(as_json: Json = False, **flags: Any) -> None:
    """A whole run on a bundled example. It needs no key and no Docker."""
    from burnish import api
    from burnish.demo import OPENING, closing_words, prepare_demo

    with _reporting_failure(as_json):
        out = Path(flags["out"] or api.new_folder("demo")).resolve()
        settings = prepare_demo(out)
        print(OPENING, file=sys.stderr)
        _carry_out(lambda: api.run(**settings), out, as_json)
    print(closing_words(out), file=sys.stderr if as_json else sys.stdout)


@app.command()
@with_flags(Options=CONFIG, Tasks=TASKS)
def check(as_json: Json = False, **flags: Any) -> None:
    """Show how the tasks, the grader and the skill were read. It calls no model."""
    from burnish.adapters.formats import with_format
    from burnish.core.config import config_values, resolve
    from burnish.evolver.inputs import grader_for, read_inputs
    from burnish.summary import describe_inputs

    with _reporting_failure(as_json):
        settings = with_format(resolve(config_values(flags.pop("config")), flags))
        with closing(grader_for(settings)) as grader:
            inputs = read_inputs(settings, grader, "check")
    if as_json:
        tasks = [t.model_dump(include={"id", "input", "expected", "split"}) for t in inputs.tasks]
        print(json.dumps({"tasks": tasks, "warnings": inputs.warnings}))
    else:
        print(f"Read {settings.tasks.name}, to be graded by {settings.grader_name}.")
        print(describe_inputs(inputs))
        print("\nNext: burnish run" + ("" if settings.roles.solver.model else " --model MODEL"))


@app.command("eval")
@with_flags(
    Options=CONFIG | OUT, Tasks=TASKS | SPLIT, Solver=SOLVER, Sandbox=SANDBOX, Limits=LIMITS
)
def evaluate(detach: Detach = False, as_json: Json = False, **flags: Any) -> None:
    """Score a skill on all the tasks, or on one split."""
    from burnish import api

    with _reporting_failure(as_json):
        out = flags["out"] = api.folder_for("eval", flags["config"], flags["out"])
        work = _detached(out, f"--out={out}") if detach else lambda: api.evaluate(**flags)
        _carry_out(work, out, as_json)


@app.command()
@with_flags(
    Options=CONFIG | OUT,
    Tasks=TASKS,
    Solver=SOLVER,
    Evolver=EVOLVER,
    Sandbox=SANDBOX,
    Limits=LIMITS,
)
def run(
    plan: Annotated[
        bool, typer.Option("--plan", help="Print the plan, and spend nothing.")
    ] = False,
    detach: Detach = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Evolve a skill on the training tasks, then test it on the sealed ones."""
    from burnish import api

    with _reporting_failure(as_json):
        if plan:
            told = api.plan(**flags)
            print(
                json.dumps({"plan": told}) if as_json else f"{told}\nNext: the same, without --plan"
            )
            return
        out = flags["out"] = api.folder_for("run", flags["config"], flags["out"])
        work = _detached(out, f"--out={out}") if detach else lambda: api.run(**flags)
        _carry_out(work, out, as_json)


@app.command()
@with_flags(
    Options=NEW_CONFIG, Tasks=TASKS, Solver=SOLVER, Evolver=EVOLVER, Sandbox=SANDBOX, Limits=LIMITS
)
def resume(
    run: Run,
    regrade: Annotated[
        bool, typer.Option("--regrade", help="Accept a repaired grader, and grade again with it.")
    ] = False,
    detach: Detach = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Go on with a paused run, or hand back what your coding agent has edited or judged."""
    from burnish import api

    with _reporting_failure(as_json):
        work = _detached(run) if detach else lambda: api.resume(run, regrade=regrade, **flags)
        _carry_out(work, run, as_json)


@app.command()
def status(
    run: Run,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", help="First wait this long for it to stop.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Show where a run stands. It is safe while the run goes on."""
    from burnish.core.results import RunResult
    from burnish.detach import wait_for
    from burnish.summary import describe, describe_rounds

    with _reporting_failure(as_json):
        result = wait_for(run, wait)
    if not as_json and isinstance(result, RunResult) and (rounds := describe_rounds(result)):
        print("\n".join(rounds), end="\n\n")
    print(json.dumps(result.model_dump()) if as_json else describe(result))


@app.command()
def diff(run: Run, candidate: Which = None, as_json: Json = False) -> None:
    """Show what changed between the start and a candidate."""
    from burnish.apply import show_diff

    with _reporting_failure(as_json):
        text = show_diff(run, candidate)
    print(json.dumps({"diff": text}) if as_json else text.removesuffix("\n") or "No difference.")


@app.command()
def apply(
    run: Run,
    candidate: Which = None,
    to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write the candidate into this folder.")
    ] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask, if the test was inconclusive.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Even if it tested worse, or over your newer edits.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last `apply`.")] = False,
    as_json: Json = False,
) -> None:
    """Show a candidate, and write it over the skill and harness that the run started from."""
    from burnish import apply as applying
    from burnish.summary import describe_changed, describe_proposal, typed

    hazards: list[str] = []
    with _reporting_failure(as_json):
        if undo:
            changed = applying.undo(run, force)
        else:
            proposal = applying.propose(run, candidate, to, force)
            doubted, hazards = proposal.result.test if proposal.doubt else None, proposal.hazards
            if proposal.files:
                print(
                    describe_proposal(proposal.diff, hazards, doubted),
                    file=sys.stderr if as_json else sys.stdout,
                )
            if proposal.files and proposal.doubt and not (yes or _agrees(proposal.doubt)):
                raise BadInput(f"Not applied. {proposal.doubt} Pass --yes to apply it anyway.")
            changed = proposal.carry_out()
    listed = json.dumps({"changed": list(map(str, changed)), "hazards": hazards})
    way_back = f"\nTo undo: burnish apply {typed(run)} --undo" if changed and not undo else ""
    print(listed if as_json else describe_changed(changed) + way_back)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(help="The folder to look at.")] = Path(),
    model: Annotated[str | None, typer.Option(metavar="MODEL", help="The solver's model.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a burnish.yaml.")] = False,
    as_json: Json = False,
) -> None:
    """Find a folder's skills, tasks and grader, and write a burnish.yaml."""
    from burnish.init import init as write_config
    from burnish.summary import typed

    with _reporting_failure(as_json):
        config, text = write_config(folder, model, force)
    command = "burnish check" + ("" if folder == Path() else f" --config {typed(config)}")
    told = json.dumps({"config": str(config.resolve()), "text": text, "next": command})
    print(told if as_json else f"Wrote {typed(config)}:\n\n{text}\nNext: {command}")


@skills.command("install")
def install(
    user: Annotated[
        bool, typer.Option("--user", help="For you, and not for this project.")
    ] = False,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="claude-code, codex or opencode (all).")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace files that differ.")] = False,
    as_json: Json = False,
) -> None:
    """Put the skills where coding agents look for them."""
    from burnish.install import install_skills
    from burnish.summary import typed

    with _reporting_failure(as_json):
        places = install_skills(Path.home() if user else Path.cwd(), agent or [], force)
    homes = " and ".join(map(typed, dict.fromkeys(place.parent for place in places)))
    told = (
        f'Installed in {homes}.\nNext: tell your agent "make this skill better on these examples".'
    )
    print(json.dumps({"installed": list(map(str, places))}) if as_json else told)


@app.command()
def export(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Run folders.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSONL file to write.")],
    format: Annotated[Literal["sft"], typer.Option(help="The kind of data set.")] = "sft",
    as_json: Json = False,
) -> None:
    """Write a model evolver's replies as training data."""
    from burnish.trainer.export import export_sft

    with _reporting_failure(as_json):
        rows = export_sft(runs, out)
    print(json.dumps({"rows": rows}) if as_json else f"Wrote {rows} rows to {out}.")


def _detached(out: Path, *more: str) -> Work:
    from burnish.detach import detach

    arguments = [word for word in sys.argv[1:] if word not in ("--detach", "--json")]
    return lambda: detach([*arguments, *more], out)


def _carry_out(work: Work, out: Path, as_json: bool) -> None:
    from burnish.evolver.outcome import current_result
    from burnish.summary import describe

    try:
        result = work()
    except KeyboardInterrupt:
        result = current_result(out)
    print(f"\n{describe(result)}", file=sys.stderr if as_json else sys.stdout)
    if as_json:
        print(json.dumps(result.model_dump()))
    if result.status == "paused":
        raise typer.Exit(PAUSED)


def _agrees(doubt: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{doubt} Apply it?", err=True)


@contextmanager
def _reporting_failure(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (BurnishError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        raise typer.Exit(BAD_INPUT if isinstance(error, BadInput | OSError) else PAUSED) from None


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Whatever the locale, a task's text must not make printing fail.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    app(prog_name="burnish")
