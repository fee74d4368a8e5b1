"""What training data must not hold: keys, and tasks of a test split."""

import json
import os
import re
from collections.abc import Iterable

from burnish.core.records import Task
from burnish.core.tree import text_file
from burnish.evolver.context.leaks import quoted_in
from burnish.trainer.data.rows import TrainingRow

KEY_VARIABLE = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)(_|$)")
KEY_SHAPES = (
    r"sk-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
    r"|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}"
)
PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-\"]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
MIN_KEY_LENGTH = 8


def without_keys(row: TrainingRow, variables: Iterable[str]) -> TrainingRow:
    """Redact a row's keys, known by their shapes and by their values in this environment."""
    names = {*variables, *filter(KEY_VARIABLE.search, os.environ)}
    values = [os.environ.get(name, "") for name in names]
    keys = [value for value in values if len(value) >= MIN_KEY_LENGTH]
    # The longest first, in case one key begins with another.
    literals = [re.escape(json.dumps(key)[1:-1]) for key in sorted(keys, key=len)[::-1]]
    # In JSON a key may follow an escape, such as the n of a line break.
    shapes = rf"(?:(?<![\w\\])|(?<=\\[nrt]))(?:{KEY_SHAPES})"
    text = json.dumps([row.prompt, row.completion])
    pattern = "|".join([*literals, shapes, PRIVATE_KEY])
    prompt, completion = json.loads(re.sub(pattern, "[key]", text))
    return row.model_copy(update={"prompt": prompt, "completion": completion})


def quoted_by(rows: list[TrainingRow], tasks: list[Task]) -> list[Task]:
    """Return the tasks that any message of the rows quotes."""
    messages = (message for row in rows for message in row.prompt + row.completion)
    texts = {json.dumps(message, ensure_ascii=False) for message in messages}
    return quoted_in({str(n): text_file(text) for n, text in enumerate(texts)}, tasks)
