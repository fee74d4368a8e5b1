"""A summary for a pull request. It lists no tasks, so posting it leaves the test fit for use."""

import re

from burnish.core.text import one_line, printable
from burnish.core.tree import diff
from burnish.report.headline import headline, setup
from burnish.report.run_view import Run
from burnish.terminal.audit_summary import audit_rows

MAX_NOTES, LONGEST_NOTE = 20, 600
PLAIN_WORDS = re.compile(r"(?:[A-Za-z0-9 ,;%()+'/-]|: |\.(?=[ \d]|$))*")
LONGEST_DIFF = 40_000  # a comment on GitHub holds 65,536 characters


def markdown(run: Run) -> str:
    told, result = headline(run), run.result
    lines = [f"### Burnish: {told.word.lower()}", "", told.sentence, ""]
    lines += ["| | | |", "|---|---|---|"]
    lines += [f"| {name} | **{value}** | {'; '.join(more)} |" for name, value, more in told.figures]
    lines += ["", " · ".join(f"{name} {_code(what)}" for name, what in setup(run).items()), ""]
    lines += [f"- **{note.name}:** {_prose(note.text)}" for note in told.notes[:MAX_NOTES]]
    if copied := dict(audit_rows(result)).get("Copied"):
        lines.append(f"- **Copied:** {copied}")
    if (more := len(told.notes) - MAX_NOTES) > 0:
        lines.append(f"- {more} more are in the report.")
    if change := printable(diff(run.files(result.start), run.files(result.final))):
        if len(change) > LONGEST_DIFF:
            change = f"{change[:LONGEST_DIFF]}\n[cut here: `burnish diff` shows the rest]\n"
        fence = _fence(change, least=3)
        lines += ["", "<details><summary>What changed</summary>", ""]
        lines += [f"{fence}diff\n{change}{fence}", "", "</details>"]
    return "\n".join(lines).replace("\n\n\n<details>", "\n\n<details>", 1).rstrip() + "\n"


def _prose(text: str) -> str:
    return text if len(text) <= LONGEST_NOTE and PLAIN_WORDS.fullmatch(text) else _code(text)


def _code(text: str) -> str:
    """Only in code is text safe from becoming HTML, a link, an image or a mention."""
    text = one_line(printable(text), LONGEST_NOTE)
    fence = _fence(text, least=1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
