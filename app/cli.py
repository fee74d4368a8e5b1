"""The command line. Each command imports what it needs, so that `--help` imports nothing."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from burnish.core.errors import BadInput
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

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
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
    from burnish.core.config import config_values, resolve
    from burnish.evolver.inputs import read_inputs
    from burnish.graders.load import load_grader
    from burnish.summary import describe_inputs

    with _reporting_failure(as_json):
        settings = resolve(config_values(flags.pop("config")), flags)
        with closing(load_grader(settings)) as grader:
            inputs = read_inputs(settings, grader, "check")
    if as_json:
        tasks = [t.model_dump(include={"id", "input", "expected", "split"}) for t in inputs.tasks]
        print(json.dumps({"tasks": tasks, "warnings": inputs.warnings}))
    else:
        print(f"Read {settings.tasks.name}, to be graded by {settings.grader}.")
        print(describe_inputs(inputs))


@app.command("eval")
@with_flags(
    Options=CONFIG | OUT, Tasks=TASKS | SPLIT, Solver=SOLVER, Sandbox=SANDBOX, Limits=LIMITS
)
def evaluate(as_json: Json = False, **flags: Any) -> None:
    """Score a skill on all the tasks, or on one split."""
    from burnish import api

    with _reporting_failure(as_json):
        out = flags["out"] = api.folder_for("eval", flags["config"], flags["out"])
        _carry_out(lambda: api.evaluate(**flags), out, as_json)


@app.command()
@with_flags(
    Options=CONFIG | OUT,
    Tasks=TASKS,
    Solver=SOLVER,
    Evolver=EVOLVER,
    Sandbox=SANDBOX,
    Limits=LIMITS,
)
def run(as_json: Json = False, **flags: Any) -> None:
    """Evolve a skill on the training tasks, then test it on the sealed ones."""
    from burnish import api

    with _reporting_failure(as_json):
        out = flags["out"] = api.folder_for("run", flags["config"], flags["out"])
        _carry_out(lambda: api.run(**flags), out, as_json)


@app.command()
@with_flags(
    Options=NEW_CONFIG, Tasks=TASKS, Solver=SOLVER, Evolver=EVOLVER, Sandbox=SANDBOX, Limits=LIMITS
)
def resume(
    run: Run,
    regrade: Annotated[
        bool, typer.Option("--regrade", help="Accept a repaired grader, and grade again with it.")
    ] = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Go on with a paused run, or hand back a round that your coding agent has edited."""
    from burnish import api

    with _reporting_failure(as_json):
        _carry_out(lambda: api.resume(run, regrade=regrade, **flags), run, as_json)


@app.command()
def status(run: Run, as_json: Json = False) -> None:
    """Show where a run stands. It is safe while the run goes on."""
    from burnish.core.results import RunResult
    from burnish.evolver.outcome import current_result
    from burnish.summary import describe, describe_rounds

    with _reporting_failure(as_json):
        result = current_result(run)
    if not as_json and isinstance(result, RunResult) and result.rounds:
        print(describe_rounds(result.rounds), end="\n\n")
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
    force: Annotated[
        bool, typer.Option("--force", help="Even if it tested worse, or over your newer edits.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a candidate over the skill and harness that the run started from."""
    from burnish.apply import apply as apply_candidate
    from burnish.summary import describe_applied

    with _reporting_failure(as_json):
        changed = apply_candidate(run, candidate, to, force)
    listed = json.dumps({"changed": list(map(str, changed))})
    print(listed if as_json else describe_applied(changed, run, in_place=to is None))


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


def _carry_out(work: Callable[[], "RunResult | EvalResult"], out: Path, as_json: bool) -> None:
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


@contextmanager
def _reporting_failure(as_json: bool) -> Iterator[None]:
    try:
        yield
    except (BadInput, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        if as_json:
            print(json.dumps({"error": str(error)}))
        raise typer.Exit(BAD_INPUT) from None


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Whatever the locale, a task's text must not make printing fail.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    app(prog_name="burnish")
