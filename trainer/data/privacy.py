"""What training data must not hold: keys, and tasks of a test split."""

import json
import os
import re
from collections.abc import Iterable

from burnish.core.records import Task
from burnish.core.tree import text_file
from burnish.evolver.context.leaks import quoted_in
from burnish.trainer.data.rows import Row

KEY_VARIABLE = re.compile(r"(^|_)(KEY|TOKEN|SECRET|PASSWORD)(_|$)")
KEY_SHAPES = (
    r"sk-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}"
    r"|AKIA[A-Z0-9]{16}|AIza[\w-]{35}|xox[abprs]-[\w-]{10,}"
)
PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-\"]*(?:-----END [A-Z ]*PRIVATE KEY-----)?"
SHORTEST_KEY = 8


def without_keys(row: Row, variables: Iterable[str]) -> Row:
    """By their shapes, and by the values that this environment has for them."""
    names = {*variables, *filter(KEY_VARIABLE.search, os.environ)}
    values = [value for name in names if len(value := os.environ.get(name, "")) >= SHORTEST_KEY]
    written = [re.escape(json.dumps(value)[1:-1]) for value in sorted(values, key=len)[::-1]]
    # In JSON a key may follow an escape, such as the n of a line break.
    shapes = rf"(?:(?<![\w\\])|(?<=\\[nrt]))(?:{KEY_SHAPES})"
    text = json.dumps([row.prompt, row.completion])
    prompt, completion = json.loads(
        re.sub("|".join([*written, shapes, PRIVATE_KEY]), "[key]", text)
    )
    return row.model_copy(update={"prompt": prompt, "completion": completion})


def quoted_by(rows: list[Row], tasks: list[Task]) -> list[Task]:
    messages = (message for row in rows for message in row.prompt + row.completion)
    texts = {json.dumps(message, ensure_ascii=False) for message in messages}
    return quoted_in({str(n): text_file(text) for n, text in enumerate(texts)}, tasks)
