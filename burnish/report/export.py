"""`burnish report`, without `--serve`."""

from collections.abc import Callable
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.run_folder import REPORT
from burnish.report.attempts_csv import table
from burnish.report.markdown import markdown
from burnish.report.page import page
from burnish.report.run_view import Run, read_run

FORMATS: dict[str, Callable[[Run], str]] = {"html": page, "markdown": markdown, "csv": table}


def export_report(path: Path, format: str, out: Path | None) -> Path | str:
    """The file that was written, or the text if there is nowhere to write it."""
    with read_run(path) as run:
        text = FORMATS[format](run)
    if not (out := out or (path / REPORT if format == "html" else None)):
        return text
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        # Without the mark, Excel reads CSV in the machine's code page.
        out.write_bytes(text.encode("utf-8-sig" if format == "csv" else "utf-8"))
    except OSError as error:
        raise BadInput(f"Cannot write {out}: {error.strerror}. Give another --out.") from None
    return out.resolve()
