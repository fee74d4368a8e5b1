"""Writing a report in one of its formats: `burnish report`, without `--serve`."""

from collections.abc import Callable
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.run_folder import REPORT
from burnish.report.attempts_csv import render_csv
from burnish.report.markdown import render_markdown
from burnish.report.page import render_page
from burnish.report.run_view import RunView, read_run

RENDERERS: dict[str, Callable[[RunView], str]] = {
    "html": render_page,
    "markdown": render_markdown,
    "csv": render_csv,
}


def export_report(path: Path, format: str, out: Path | None) -> Path | str:
    """Render a run's report. Return the file written, or the text if there is no file to write.

    The page is always written, by default into the run folder.
    """
    with read_run(path) as run:
        text = RENDERERS[format](run)
    if not out and format == "html":
        out = path / REPORT
    if not out:
        return text
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # Without a byte order mark, Excel reads CSV in the machine's code page.
        out.write_bytes(text.encode("utf-8-sig" if format == "csv" else "utf-8"))
    except OSError as error:
        raise BadInput(f"Cannot write {out}: {error.strerror}. Give another --out.") from None
    return out.resolve()
