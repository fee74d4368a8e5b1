"""The commands that read or write the user's own files, and call no model."""

import json
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from burnish.cli.console import (
    ForceFlag,
    JsonFlag,
    RunArgument,
    reporting_failure,
    show,
    show_either,
)
from burnish.cli.flags import INIT
from burnish.cli.options import switch, with_flags
from burnish.core.errors import BadInput
from burnish.core.text import printable

if TYPE_CHECKING:
    from burnish.project.apply import Proposal

CandidateOption = Annotated[
    str | None,
    typer.Option(
        metavar="WHICH",
        help="Which version: start, a round's number, or an id. Default: the result.",
    ),
]


def diff(run: RunArgument, candidate: CandidateOption = None, as_json: JsonFlag = False) -> None:
    """Show what a run changed in your files."""
    from burnish.project.apply import candidate_diff

    with reporting_failure(as_json):
        text = candidate_diff(run, candidate)
    show_either(as_json, {"diff": text}, text.removesuffix("\n") or "No difference.")
    if not as_json and printable(text) != text:
        show(
            "Note: control characters are spelled out above. --json has them exactly.",
            to_stderr=True,
        )


def report(
    run: RunArgument,
    format: Annotated[
        Literal["html", "markdown", "csv"],
        typer.Option(
            help="html for a page, markdown for a pull request, or csv for a row per attempt."
        ),
    ] = "html",
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The file to write. Default: RUN/report.html; markdown and csv are printed.",
        ),
    ] = None,
    serve: Annotated[
        bool,
        switch("--serve", help="Serve a page on this machine that follows the run live."),
    ] = False,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port for --serve. 0 takes a free one.")
    ] = 0,
    force: ForceFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a run's report: the verdict, what changed, every attempt and the cost."""
    from burnish.report.export import export_report
    from burnish.report.server import PageServer
    from burnish.terminal.formatting import shell_path

    with reporting_failure(as_json):
        if (serve and (out or format != "html")) or (port and not serve):
            raise BadInput("--serve takes only --port, and --port needs --serve. Drop the rest.")
        if serve:
            with PageServer(run, port) as server, suppress(KeyboardInterrupt):
                hint = "Ctrl-C stops this, and not the run."
                text = f"Following {shell_path(run)} at {server.url}\n{hint}"
                show_either(as_json, {"url": server.url}, text)
                server.serve_forever()
            return
        exported = export_report(run, format, out, force)
        if isinstance(exported, Path):
            show_either(as_json, {"report": str(exported)}, f"Wrote {shell_path(exported)}")
        else:
            show_either(as_json, {format: exported}, exported.removesuffix("\n"))


def apply(
    run: RunArgument,
    candidate: CandidateOption = None,
    to: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write into this folder, and leave your files alone."),
    ] = None,
    yes: Annotated[
        bool, switch("--yes", help="Do not ask, even if the test left a doubt.")
    ] = False,
    force: Annotated[
        bool,
        switch("--force", help="Apply it even if it tested worse, or over your newer edits."),
    ] = False,
    undo: Annotated[bool, switch("--undo", help="Take back the last `apply`.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a run's result over the files that it started from. `--undo` takes that back."""
    from burnish.project.apply import propose, undo_apply
    from burnish.terminal.formatting import shell_path
    from burnish.terminal.summary import describe_changed

    hazards: list[str] = []
    with reporting_failure(as_json):
        if undo:
            changed = undo_apply(run, force, partial(_confirm_undo, yes or force))
        else:
            proposal = propose(run, candidate, to, force)
            hazards = proposal.hazards
            changed = _confirm_and_write(proposal, yes, as_json)
    text = describe_changed(changed)
    if changed and not undo:
        text += f"\nTo undo: burnish apply {shell_path(run)} --undo"
    show_either(as_json, {"changed": list(map(str, changed)), "hazards": hazards}, text)


@with_flags(Settings=INIT)
def init_config(
    folder: Annotated[Path, typer.Argument(help="The folder to look at.")] = Path(),
    force: Annotated[bool, switch("--force", help="Replace an existing burnish.yaml.")] = False,
    as_json: JsonFlag = False,
    **flags: Any,
) -> None:
    """Find a folder's tasks, grader and prompt, skill or app, and write a burnish.yaml."""
    from burnish.project.init import write_config
    from burnish.terminal.formatting import shell_path

    with reporting_failure(as_json):
        config, text, needs_mining = write_config(folder, flags, force)
    command = f"burnish mine {shell_path(folder)}" if needs_mining else "burnish check"
    command += "" if folder == Path() else f" --config {shell_path(config)}"
    data = {"config": str(config.resolve()), "text": text, "next": command}
    show_either(as_json, data, f"Wrote {shell_path(config)}:\n\n{text}\nNext: {command}")


def install(
    user: Annotated[
        bool, switch("--user", help="Install them in your home folder, for every project.")
    ] = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="claude-code, codex or opencode. Default: all three."),
    ] = None,
    force: Annotated[bool, switch("--force", help="Replace installed files that differ.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Copy the skills to where coding agents look for them, in this project."""
    from burnish.project.install import install_skills
    from burnish.terminal.formatting import shell_path

    with reporting_failure(as_json):
        folders = install_skills(Path.home() if user else Path.cwd(), agent or [], force)
    parents = " and ".join(map(shell_path, dict.fromkeys(folder.parent for folder in folders)))
    next_step = (
        'tell your agent "make this skill better on these examples", "improve my prompt", '
        'or "does my AGENTS.md help?"'
    )
    text = f"Installed in {parents}.\nNext: {next_step}."
    show_either(as_json, {"installed": list(map(str, folders))}, text)


def messages(
    skill: Annotated[
        Path,
        typer.Argument(help="A skill's folder or file, or a prompt that is a list of messages."),
    ],
) -> None:
    """Print a skill or a prompt as JSON chat messages, for your code to send as tested."""
    from burnish.project.messages import messages_of

    with reporting_failure(as_json=False):
        show(json.dumps(messages_of(skill), indent=1, ensure_ascii=False))
    if skill.suffix == ".txt":
        note = "Note: this was read as a skill. A prompt's template is sent as the user's message."
        show(note, to_stderr=True)


def _confirm_and_write(proposal: "Proposal", yes: bool, as_json: bool) -> list[Path]:
    """Show a proposal, ask the user if it is in doubt, and write it. Return the changed paths."""
    from burnish.agents.solvers.opening import SKILL_EXAMPLES_WARNING
    from burnish.terminal.summary import describe_proposal

    if proposal.files:
        doubted_test = proposal.test if proposal.doubt else None
        show(describe_proposal(proposal.diff, proposal.hazards, doubted_test), to_stderr=as_json)
        if proposal.doubt and not (yes or _user_confirms(f"{proposal.doubt} Apply it?")):
            raise BadInput(f"Not applied. {proposal.doubt} Pass --yes to apply it anyway.")
    changed = proposal.write()
    if changed and proposal.replays_examples:
        show(f"Warning: {SKILL_EXAMPLES_WARNING}", to_stderr=True)
    return changed


def _confirm_undo(yes: bool, doubt: str) -> None:
    if not (yes or _user_confirms(f"{doubt} Undo it?")):
        raise BadInput(f"Not undone. {doubt} Pass --yes to undo it anyway.")


def _user_confirms(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(question, err=True)
