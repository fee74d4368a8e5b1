"""The commands that read or write the user's own files, and call no model."""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from burnish.cli.console import Json, Run, reporting_failure, show
from burnish.cli.flags import TO_WRITE, with_flags
from burnish.core.errors import BadInput
from burnish.core.text import printable

app = typer.Typer()
skills = typer.Typer(
    no_args_is_help=True, help="The skills that teach a coding agent to use Burnish."
)
app.add_typer(skills, name="skills")

Which = Annotated[
    str | None,
    typer.Option(metavar="WHICH", help="start, a round's number, or an id (the final one)."),
]


@app.command()
def diff(run: Run, candidate: Which = None, as_json: Json = False) -> None:
    """Show what changed between the start and a candidate."""
    from burnish.project.apply import show_diff

    with reporting_failure(as_json):
        text = show_diff(run, candidate)
    show(json.dumps({"diff": text}) if as_json else text.removesuffix("\n") or "No difference.")
    if not as_json and printable(text) != text:
        show("Note: control characters are spelled out above. --json has them exactly.", aside=True)


@app.command()
def report(
    run: Run,
    format: Annotated[
        Literal["html", "markdown", "csv"],
        typer.Option(help="A page, a summary for a pull request, or a row for each attempt."),
    ] = "html",
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Where to write (RUN/report.html; the others print)."),
    ] = None,
    serve: Annotated[
        bool, typer.Option("--serve", help="Follow the run in a browser on this machine.")
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="For --serve; 0 takes a free one.")
    ] = 0,
    as_json: Json = False,
) -> None:
    """Show what changed, why it helped and what it cost. It is safe while the run goes on."""
    from burnish.report.export import export_report
    from burnish.report.server import PageServer
    from burnish.terminal.summary import typed

    with reporting_failure(as_json):
        if (serve and (out or format != "html")) or (port and not serve):
            raise BadInput("--serve takes only --port, and --port needs --serve. Drop the rest.")
        if serve:
            with PageServer(run, port) as server, suppress(KeyboardInterrupt):
                told = (
                    f"Following {typed(run)} at {server.url}\nCtrl-C stops this, and not the run."
                )
                show(json.dumps({"url": server.url}) if as_json else told)
                server.serve_forever()
        elif isinstance(made := export_report(run, format, out), Path):
            show(json.dumps({"report": str(made)}) if as_json else f"Wrote {typed(made)}")
        else:
            show(json.dumps({format: made}) if as_json else made.removesuffix("\n"))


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
    from burnish.project import apply as applying
    from burnish.terminal.summary import (
        REPLAY_THE_EXAMPLES,
        describe_changed,
        describe_proposal,
        typed,
    )

    hazards: list[str] = []
    with reporting_failure(as_json):
        if undo:
            changed = applying.undo(run, force)
        else:
            proposal = applying.propose(run, candidate, to, force)
            doubted, hazards = proposal.result.test if proposal.doubt else None, proposal.hazards
            if proposal.files:
                show(
                    describe_proposal(proposal.diff, hazards, doubted),
                    aside=as_json,
                )
            if proposal.files and proposal.doubt and not (yes or _agrees(proposal.doubt)):
                raise BadInput(f"Not applied. {proposal.doubt} Pass --yes to apply it anyway.")
            changed = proposal.carry_out()
            if changed and proposal.replays_examples:
                show(REPLAY_THE_EXAMPLES, aside=True)
    listed = json.dumps({"changed": list(map(str, changed)), "hazards": hazards})
    way_back = f"\nTo undo: burnish apply {typed(run)} --undo" if changed and not undo else ""
    show(listed if as_json else describe_changed(changed) + way_back)


@app.command()
@with_flags(Written=TO_WRITE)
def init(
    folder: Annotated[Path, typer.Argument(help="The folder to look at.")] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace a burnish.yaml.")] = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Find a folder's skills, tasks and grader, and write a burnish.yaml."""
    from burnish.project.init import init as write_config
    from burnish.terminal.summary import typed

    with reporting_failure(as_json):
        config, text = write_config(folder, flags, force)
    command = "burnish check" + ("" if folder == Path() else f" --config {typed(config)}")
    told = json.dumps({"config": str(config.resolve()), "text": text, "next": command})
    show(told if as_json else f"Wrote {typed(config)}:\n\n{text}\nNext: {command}")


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
    from burnish.project.install import install_skills
    from burnish.terminal.summary import typed

    with reporting_failure(as_json):
        places = install_skills(Path.home() if user else Path.cwd(), agent or [], force)
    homes = " and ".join(map(typed, dict.fromkeys(place.parent for place in places)))
    told = (
        f'Installed in {homes}.\nNext: tell your agent "make this skill better on these examples".'
    )
    show(json.dumps({"installed": list(map(str, places))}) if as_json else told)


@app.command()
def messages(skill: Annotated[Path, typer.Argument(help="A skill's folder or file.")]) -> None:
    """Print, as JSON, the chat messages that come before each task under the chat solver."""
    from burnish.adapters.start.skills import read_skills
    from burnish.agents.solvers.base import opening_of
    from burnish.models.base import Request
    from burnish.models.chat_format import chat_messages

    with reporting_failure(as_json=False):
        system, turns = opening_of(read_skills(skill.resolve(), ()))
    show(json.dumps(chat_messages(Request(system, turns, 0), dict), indent=1, ensure_ascii=False))


def _agrees(doubt: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(f"{doubt} Apply it?", err=True)
