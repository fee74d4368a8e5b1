"""The command line. Each command imports what it needs, so that `--help` imports nothing."""

import json
import sys
from collections.abc import Callable
from contextlib import closing, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from burnish.cli import file_commands
from burnish.cli import training_commands as training
from burnish.cli.console import PAUSED, REGRESSED, Json, Run, reporting_failure, show
from burnish.cli.flags import (
    ABLATION,
    ADAPTER,
    CONFIG,
    CONTRACT,
    EVOLVER,
    LIMITS,
    NEW_CONFIG,
    OUT,
    SANDBOX,
    SOLVER,
    SOURCES,
    SPLIT,
    TASKS,
    repeatable,
    with_flags,
)

if TYPE_CHECKING:
    from burnish.core.results import Result


Work = Callable[[], "Result"]

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)

Detach = Annotated[
    bool, typer.Option("--detach", help="Work in the background; follow it with `status --wait`.")
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show(f"burnish {version('burnish')}")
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
    from burnish.cli.demo import OPENING, closing_words, prepare_demo

    with reporting_failure(as_json):
        out = Path(flags["out"] or api.new_folder("demo")).resolve()
        settings = prepare_demo(out)
        show(OPENING, aside=True)
        _carry_out(lambda: api.run(**settings), out, as_json)
    show(closing_words(out), aside=as_json)


@app.command()
@with_flags(Options=CONFIG, Tasks=TASKS, Sandbox=SANDBOX)
def check(as_json: Json = False, **flags: Any) -> None:
    """Show how the tasks, the grader and the skill were read. It calls no model."""
    from burnish.adapters.formats import with_format
    from burnish.core.config import config_values, resolve
    from burnish.evolver.context.inputs import grader_for, read_inputs
    from burnish.terminal.summary import describe_inputs

    with reporting_failure(as_json):
        settings = with_format(resolve(config_values(flags.pop("config")), flags))
        with closing(grader_for(settings)) as grader:
            inputs = read_inputs(settings, grader, "check")
    if as_json:
        tasks = [t.model_dump(include={"id", "input", "expected", "split"}) for t in inputs.tasks]
        show(json.dumps({"tasks": tasks, "warnings": inputs.warnings}))
    else:
        show(f"Read {settings.tasks.name}, to be graded by {settings.grader_name}.")
        show(describe_inputs(inputs))
        show(
            "\nNext: burnish run --plan" + ("" if settings.roles.solver.model else " --model MODEL")
        )


@app.command("eval")
@with_flags(
    Options=repeatable(CONFIG) | OUT,
    Tasks=repeatable(TASKS) | SPLIT,
    Solver=repeatable(SOLVER),
    Sandbox=SANDBOX,
    Limits=LIMITS,
)
def evaluate(detach: Detach = False, as_json: Json = False, **flags: Any) -> None:
    """Score a skill, or compare several (`--skill none` is none) across models and benchmarks."""
    from burnish import api
    from burnish.evolver.studies.grid import REPEATABLE

    lists = {name: flags[name] or [None] for name in REPEATABLE}
    if any(len(values) > 1 for values in lists.values()):
        _study("eval", api.compare, flags, detach, as_json)
    else:
        flags |= {name: value for name, (value,) in lists.items()}
        _study("eval", api.evaluate, flags, detach, as_json)


@app.command()
@with_flags(
    Options=CONFIG | OUT, Tasks=TASKS | ABLATION, Solver=SOLVER, Sandbox=SANDBOX, Limits=LIMITS
)
def ablate(
    run: Annotated[
        Path | None, typer.Argument(metavar="[RUN]", help="A finished run, in place of --skill.")
    ] = None,
    detach: Detach = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Leave out each part in turn, to see what earns its tokens, and offer a pruned skill."""
    from burnish import api

    _study("ablate", api.ablate, flags | {"run": run}, detach, as_json)


@app.command()
@with_flags(
    Options=CONFIG | OUT,
    Contract=CONTRACT,
    Tasks=TASKS,
    Solver=SOLVER,
    Sandbox=SANDBOX,
    Limits=LIMITS,
)
def verify(
    write: Annotated[
        bool, typer.Option("--write", help="Write the contract, from what is solved now.")
    ] = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Check that a skill still solves the tasks of its contract. A regression exits with 1."""
    from burnish import api

    _study("verify", api.verify, flags | {"write": write}, False, as_json)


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

    with reporting_failure(as_json):
        if plan:
            told = api.plan(**flags)
            show(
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

    with reporting_failure(as_json):
        work = _detached(run) if detach else lambda: api.resume(run, regrade=regrade, **flags)
        _carry_out(work, run, as_json)


@app.command()
@with_flags(Options=OUT, Benchmark=SOURCES, Adapter=ADAPTER)
def adapt(detach: Detach = False, as_json: Json = False, **flags: Any) -> None:
    """Have a coding agent write a plugin for your data and your grader, as they are."""
    from burnish import api

    with reporting_failure(as_json):
        out = flags["out"] = Path(flags["out"] or api.new_folder("adapt"))
        work = _detached(out, f"--out={out}") if detach else lambda: api.adapt(**flags)
        _carry_out(work, out, as_json)


@app.command()
def status(
    run: Run,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", help="First wait this long for it to stop.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Show where a run stands. It is safe while the run goes on."""
    from burnish.cli.detach import wait_for
    from burnish.core.results import RunResult
    from burnish.terminal.summary import describe, describe_rounds

    with reporting_failure(as_json):
        result = wait_for(run, wait)
    if not as_json and isinstance(result, RunResult) and (rounds := describe_rounds(result)):
        show("\n".join([*rounds, ""]))
    show(json.dumps(result.model_dump()) if as_json else describe(result))


app.add_typer(file_commands.app)
app.add_typer(training.app)


def _study(
    kind: str, function: Callable[..., "Result"], flags: dict[str, Any], detach: bool, as_json: bool
) -> None:
    from burnish import api

    with reporting_failure(as_json):
        out = flags["out"] = api.folder_for(kind, None, flags["out"])
        work = _detached(out, f"--out={out}") if detach else lambda: function(**flags)
        _carry_out(work, out, as_json)


def _detached(out: Path, *more: str) -> Work:
    from burnish.cli.detach import detach

    arguments = [word for word in sys.argv[1:] if word not in ("--detach", "--json")]
    return lambda: detach([*arguments, *more], out)


def _carry_out(work: Work, out: Path, as_json: bool) -> None:
    from burnish.evolver.result import current_result
    from burnish.terminal.summary import describe

    try:
        with redirect_stdout(sys.stderr):  # where a library, such as Ray, prints its news
            result = work()
    except KeyboardInterrupt:
        result = current_result(out)
    show(f"\n{describe(result)}", aside=as_json)
    if as_json:
        show(json.dumps(result.model_dump()))
    if result.status == "paused":
        raise typer.Exit(PAUSED)
    if getattr(result, "verdict", None) == "regressed":
        raise typer.Exit(REGRESSED)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Whatever the locale, a task's text must not make printing fail.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    app(prog_name="burnish")
