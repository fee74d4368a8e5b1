"""The pieces that summaries are made of: rows, tables and paths."""

from pathlib import Path

from rich.cells import cell_len

from burnish.core.text import printable, shell_quote


def labelled(label: str, text: str) -> str:
    """Format one indented row of a summary, with its label in a column of fixed width."""
    return f"  {label:<9} {text}"


def table_lines(headings: list[str], rows: list[list[str]]) -> list[str]:
    """Lay out a table between blank lines. A heading that starts with > aligns its column right."""
    cells = [[heading.lstrip(">") for heading in headings]]
    cells += [[printable(text) for text in row] for row in rows]
    for column, heading in enumerate(headings):
        width = max(cell_len(row[column]) for row in cells)
        for row in cells:
            padding = " " * (width - cell_len(row[column]))
            row[column] = padding + row[column] if heading[0] == ">" else row[column] + padding
    return ["", *("  " + "  ".join(row).rstrip() for row in cells), ""]


def shell_path(path: Path | str) -> str:
    """Format a path as the user would type it in the current folder."""
    path = Path(path)
    return shell_quote(
        str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    )


def format_p_value(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.2g}"
