"""The commands that turn runs into a better evolver: export, recover, train and compare."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from burnish.cli.console import Json, Run, reporting_failure, show
from burnish.cli.flags import CONFIG, EVOLVER, LIMITS, SANDBOX, SOLVER, TASKS, Flag, with_flags
from burnish.core.errors import BadInput, require_extra

if TYPE_CHECKING:
    from burnish.trainer.compare import Standing
    from burnish.trainer.train import TrainResult

app = typer.Typer()

NO_UPDATE = 1  # the exit status
TRAINING = {
    "revision": Flag("COMMIT", "The policy's revision on the Hub (the newest, which then stays)."),
    "lora_rank": Flag("N", "8, 16 (the default), 32, 64, 128 or 256; 0 trains every weight."),
    "steps": Flag("N", "GRPO steps in a round (10); 0 for SFT alone."),
    "group_size": Flag("N", "Rollouts from one prompt (8)."),
    "reward_tasks": Flag("N", "Score each group on one sample of this many tasks (all)."),
    "learning_rate": Flag("RATE", "Of GRPO (1e-5; 1e-6 without LoRA)."),
    "rollouts": Flag("KIND", "auto (the default), vllm or transformers."),
    "report_to": Flag("LOGGER", "tensorboard, wandb, mlflow, ... May be repeated.", list[str]),
}
POLICY = {
    "evolver": Flag("MODEL", "The model to train: local/HUB_ID_OR_FOLDER, or vllm/HUB_ID."),
    "evolver_base_url": Flag("URL", "The vLLM server of a vllm/ policy's rollouts."),
    "rounds": Flag("N", "Rounds of co-evolution; the snapshot is refreshed after each (3)."),
    **{
        name: EVOLVER[name]
        for name in (
            *("feedback", "brief", "reference", "evolver_steps", "evolver_timeout"),
            *("trial_attempts", "editable", "frozen", "warm_start", "no_audit"),
        )
    },
}
SEARCH = {name: EVOLVER[name] for name in ("evolver_base_url", "strategy", "rounds")}
Out = Annotated[Path, typer.Option(metavar="FOLDER", help="Give it again to resume.")]


@app.command()
def export(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Runs or trainings.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSONL file to write.")],
    format: Annotated[
        Literal["sft", "preference", "reward"], typer.Option(help="The kind of data set.")
    ] = "sft",
    as_json: Json = False,
) -> None:
    """Write the evolvers' replies as training data, with a data card."""
    from burnish.trainer.data.export import export as write

    with reporting_failure(as_json):
        counts = write(runs, format, out)
    told = (
        f"Wrote {counts['rows']} rows to {out}, and {out.with_suffix('.md')}. Left out: "
        f"{counts['duplicates']} duplicates, and {counts['quoting_tests']} exchanges that quote "
        "a test task."
    )
    show(json.dumps(counts) if as_json else told)


@app.command()
@with_flags(Limits={name: LIMITS[name] for name in ("budget", "max_attempts", "patience")})
def recover(run: Run, as_json: Json = False, **flags: Any) -> None:
    """Repair a finished run's failed edits, so that they can be exported."""
    import asyncio

    from burnish.core.config import resolve
    from burnish.core.run_folder import stored_settings
    from burnish.evolver.result import current_run
    from burnish.terminal.progress import showing_progress
    from burnish.trainer.data import recovery

    with reporting_failure(as_json), showing_progress(True) as observer:
        current_run(run)
        settings = resolve(stored_settings(run), flags | {"out": run})
        result = asyncio.run(recovery.recover(settings, observer))
    lines = [f"Recovered {result.recovered} of {result.failed} failed edits."] + [
        f"  By {how}: {made.recovered} of {made.tried} tried, and {made.helped} beat their parent."
        for how, made in (("extraction", result.extraction), ("continuation", result.continuation))
    ]
    show(result.model_dump_json() if as_json else "\n".join(lines))


@app.command()
@with_flags(
    Options=CONFIG,
    Policy=POLICY,
    Training=TRAINING,
    Tasks={name: flag for name, flag in TASKS.items() if name != "folds"},
    Solver=SOLVER,
    Sandbox=SANDBOX,
    Limits=LIMITS,
)
def train(
    out: Out,
    data: Annotated[
        list[Path] | None, typer.Argument(metavar="[DATA]...", help="Exported files, for SFT.")
    ] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print the plan, and stop.")] = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Train an open model as an evolver: SFT on exported data, then GRPO on your tasks."""
    import tempfile

    from burnish.core.config import config_values, resolve
    from burnish.terminal.progress import showing_progress
    from burnish.trainer.data.rows import read_rows
    from burnish.trainer.options import read_options

    with reporting_failure(as_json), showing_progress(True) as observer:
        for module in ("trl", "peft"):
            require_extra(module, "train", "Training")
        written = config_values(flags.pop("config"))
        options = read_options(written.get("training", {}), {n: flags.pop(n) for n in TRAINING})
        rows = read_rows(data or [])
        if not (rows or options.steps):
            raise BadInput(
                "With --steps 0 there is only SFT. Give it a file from `burnish export`."
            )
        # SFT alone reads no tasks.
        base = {"rounds": 3} | ({} if options.steps else {"tasks": out}) | written
        base |= {"strategy": "evo2", "folds": None}
        from burnish.trainer import train as training

        if plan:
            with tempfile.TemporaryDirectory() as scratch:
                told = training.plan(
                    resolve(base, flags | {"out": scratch}), options, rows, observer
                )
            show(json.dumps({"plan": told}) if as_json else told)
            return
        result = training.train(resolve(base, flags | {"out": out}), options, rows, observer)
    if result:
        show(result.model_dump_json() if as_json else _describe_training(result))
        raise typer.Exit(NO_UPDATE if result.status == "failed" else 0)


@app.command()
@with_flags(Search=SEARCH, Sandbox={"sandbox": SANDBOX["sandbox"]})
def compare(
    problems: Annotated[
        list[Path], typer.Argument(metavar="PROBLEM...", help="Each one's burnish.yaml, or folder.")
    ],
    evolver: Annotated[list[str], typer.Option(metavar="MODEL", help="Give two or more.")],
    out: Out,
    edits: Annotated[int, typer.Option(min=2, help="First edits to draw on each problem.")] = 16,
    budget: Annotated[
        float | None, typer.Option(metavar="DOLLARS", help="A hard cap, split between the runs.")
    ] = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Compare evolvers on unseen problems: valid edits, mean reward and sealed gain."""
    import asyncio

    from burnish.terminal.progress import showing_progress
    from burnish.trainer import compare as comparing

    with reporting_failure(as_json), showing_progress(True) as observer:
        contest = comparing.contest_of(problems, evolver, out, budget, flags)
        standings = asyncio.run(comparing.compare(contest, edits, observer))
    listed = json.dumps({"evolvers": [each.model_dump() for each in standings]})
    show(listed if as_json else "\n\n".join(map(_describe_standing, standings)))


def _describe_training(result: "TrainResult") -> str:
    lines = [f"SFT on {result.sft_replies} replies."] if result.sft_replies else []
    if result.updates or result.skipped:
        lines.append(f"GRPO: {result.updates} real updates, and {result.skipped} steps skipped.")
    if result.stopped_by != "rounds":
        cap = result.stopped_by.replace("_", "-")
        lines.append(f"--{cap} ended it. Raise that, and run this again to go on.")
    if result.model:
        return "\n".join(
            [*lines, f"Next: burnish run --strategy evo2 --evolver local/{result.model}"]
        )
    advice = (
        " If every edit was invalid, start with SFT data or a larger model. If all scored alike, "
        "use tasks on which edits differ. --steps 0 writes the model as SFT left it."
    )
    failure = "GRPO made no real update, so no model was written."
    return "\n".join([*lines, failure + (advice if result.skipped else "")])


def _describe_standing(standing: "Standing") -> str:
    def shown(value: Any, form: str) -> str:
        return f"{value.mean:{form}} ({value.ci95[0]:{form}} to {value.ci95[1]:{form}})"

    gap = standing.reward_over_previous
    lines = [
        standing.evolver + ("" if standing.is_known_unseen else " (its training data is unknown)"),
        f"  Valid edits  {shown(standing.valid, '.1%')}, of {standing.edits}",
        f"  Mean reward  {shown(standing.reward, '+.3f')}"
        + (f"; {shown(gap, '+.3f')} over the one above" if gap else ""),
        f"  Sealed gain  {100 * standing.sealed_gain:+.1f} points",
    ]
    for run in standing.runs:
        points = [100 * value for value in (run.test.gain, *run.test.ci95)] if run.test else []
        outcome = run.error or "{:+.1f} ({:+.1f} to {:+.1f})".format(*points)
        lines.append(f"    {run.problem}: {outcome}")
    return "\n".join(lines)
