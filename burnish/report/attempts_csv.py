"""CSV, with a row for each attempt."""

import csv
import io
import re

from burnish.core.candidates import short_id
from burnish.core.errors import BadInput
from burnish.core.text import as_text, printable
from burnish.report.run_view import RecordedTrial, RunView

COLUMNS = (
    "candidate name split task group repeat score passed raw_score cause grader_error "
    "input_tokens output_tokens usd seconds input expected output feedback"
)
FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n]")  # with the full-width forms
NUMBER = re.compile(r"-\d+(\.\d+)?")


def render_csv(run: RunView) -> str:
    """Render every attempt that the seal allows as CSV."""
    if run.why_withheld:
        raise BadInput(f"There is no CSV yet. {run.why_withheld}")
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(COLUMNS.split())
    for trial in run.trials:
        row = _row(run, trial)
        writer.writerow(_escape_formula(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue()


def _row(run: RunView, trial: RecordedTrial) -> list[object]:
    """Return a trial's values, in the order of `COLUMNS`."""
    task = trial.task
    attempt = trial.attempt
    grade = trial.grade
    return [
        short_id(trial.candidate),
        "Teacher" if trial.by_teacher else run.name_of(trial.candidate),
        trial.split,
        task.id,
        task.group,
        trial.repeat,
        grade.score if grade else None,
        int(grade.score >= run.settings.pass_at) if grade else None,
        trial.raw_grade.score if trial.raw_grade else None,
        attempt.cause,
        grade.error if grade else None,
        attempt.usage.input if attempt.usage else None,
        attempt.usage.output if attempt.usage else None,
        round(trial.usd, 9),
        round(attempt.seconds, 3),
        task.input,
        as_text(task.expected),
        attempt.output,
        grade.feedback if grade else None,
    ]


def _escape_formula(cell: str) -> str:
    """Put an apostrophe before what looks like a formula. Quotes alone do not stop one."""
    cell = printable(cell)
    return f"'{cell}" if FORMULA.match(cell) and not NUMBER.fullmatch(cell) else cell
