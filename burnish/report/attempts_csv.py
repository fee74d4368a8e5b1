"""CSV, with a row for each attempt."""

import csv
import io
import re

from burnish.core.candidates import short
from burnish.core.errors import BadInput
from burnish.core.text import as_text, printable
from burnish.report.run_view import Run

COLUMNS = "candidate name split task group repeat score passed raw_score cause grader_error "
COLUMNS += "input_tokens output_tokens usd seconds input expected output feedback"
FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")  # with the full-width forms
NUMBER = re.compile(r"-\d+(\.\d+)?")


def table(run: Run) -> str:
    if run.withheld:
        raise BadInput(f"There is no CSV yet. {run.withheld}")
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(COLUMNS.split())
    for entry in run.entries:
        task, attempt, grade, usage = entry.task, entry.attempt, entry.grade, entry.attempt.usage
        row = [
            *(
                short(entry.candidate),
                "Teacher" if entry.by_teacher else run.name_of(entry.candidate),
            ),
            *(entry.split, task.id, task.group, entry.repeat),
            *(grade and grade.score, grade and int(grade.score >= run.settings.pass_at)),
            *(entry.raw and entry.raw.score, attempt.cause, grade and grade.error),
            *(usage and usage.input, usage and usage.output),
            *(round(entry.usd, 9), round(attempt.seconds, 3)),
            *(task.input, as_text(task.expected), attempt.output, grade and grade.feedback),
        ]
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that opens like a formula, quoted or not."""
    cell = printable(cell)
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell
