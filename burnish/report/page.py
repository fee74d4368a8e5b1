"""`report.html`: one file that needs nothing else, and whose policy lets it fetch nothing."""

import base64
import hashlib
import json
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
from markupsafe import Markup

from burnish.core.candidates import short
from burnish.core.observer import Observer
from burnish.core.run_folder import REPORT
from burnish.core.text import clip, dollars, one_line, percent, printable, write_atomically
from burnish.report import effects
from burnish.report.chart import score_against_spend
from burnish.report.diffs import FileDiff, file_diffs
from burnish.report.grid import grid
from burnish.report.headline import counted, headline, points, setup
from burnish.report.lineage import Node, archive, lanes
from burnish.report.run_view import Run, read_run
from burnish.terminal.audit_summary import KINDS

ROOM_FOR_THE_CHANGE = 400_000  # characters, from the start to the final candidate
ROOM_FOR_EDITS = 1_200_000  # shared among them all


def leave_report(path: Path, observer: Observer) -> None:
    """A report that cannot be written must not cost the caller a run's result."""
    try:
        with read_run(path, in_a_hurry=True) as run:
            write_atomically(path / REPORT, page(run))
    except Exception as error:
        observer.warn(f"No report was written ({error!r}). `burnish report` tries again.")


def is_report_behind(path: Path) -> bool:
    """As after a kill or a full disk between writing the result and the report."""
    report = path / REPORT
    return not report.exists() or report.stat().st_mtime < (path / "result.json").stat().st_mtime


def page(run: Run, is_live: bool = False) -> str:
    script = _asset("tasks.js") + (_asset("live.js") if is_live else "")
    data = json.dumps(grid(run), ensure_ascii=False, separators=(",", ":"))

    def change_in(node: Node) -> list[FileDiff]:
        if not (node.candidate and node.parents):
            return []
        before, after = run.files(str(node.parents[0].candidate)), run.files(node.candidate)
        return file_diffs(before, after, min(ROOM_FOR_EDITS // len(run.nodes), ROOM_FOR_THE_CHANGE))

    start, final = run.files(run.result.start), run.files(run.result.final)
    template = _templates().get_template("page.html")
    return template.render(
        run=run,
        result=run.result,
        is_live=is_live,
        headline=headline(run),
        setup=setup(run),
        chart=score_against_spend(run),
        lanes=lanes(run.nodes),
        archive=archive(run.nodes),
        change=file_diffs(start, final, ROOM_FOR_THE_CHANGE),
        change_in=change_in,
        effects=effects,
        cheats=KINDS,
        style=Markup(_asset("style.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=Markup(data.replace("<", "\\u003c")),  # so that no text can end its element
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text(encoding="utf-8")


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (clip, counted, dollars, one_line, percent, points, short)
    environment.filters |= {helper.__name__: helper for helper in helpers}
    return environment
