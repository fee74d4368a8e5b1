"""Multiple choice: options shown to the solver by letter, and answers that point at them."""

import re
from collections.abc import Mapping
from string import ascii_uppercase as LETTERS
from typing import Any

from burnish.core.cells import unflattened
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.text import as_text, normalize

Options = dict[str, str]  # each text, by the label that the file gives it, if any


def options_in(values: Mapping[str, Any], columns: list[str]) -> Options:
    """From a list, an object by label, lists of `label` and `text`, or a column for each."""
    if len(columns) != 1:
        texts = [as_text(values[column]).strip() for column in columns]
        while texts and not texts[-1]:
            texts.pop()
        return _lettered(texts)
    cell: Any = unflattened(values[columns[0]])
    if isinstance(cell, list) and all(isinstance(o, dict) and "text" in o for o in cell):
        cell = {"label": [o.get("label") for o in cell], "text": [o["text"] for o in cell]}
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):
        labels, cell = cell.get("label"), cell["text"]
        if isinstance(labels, list) and len(set(map(as_text, labels))) == len(cell):
            cell = dict(zip(map(as_text, labels), cell, strict=False))
    if isinstance(cell, dict) and all(len(label) == 1 for label in cell):
        return {
            label.upper(): as_text(cell[label]) for label in sorted(cell) if cell[label] is not None
        }
    return _lettered(list(map(as_text, cell))) if isinstance(cell, list) else {}


def _lettered(texts: list[str]) -> Options:
    if not 1 < len(texts) <= len(LETTERS):
        return {}
    own = [re.match(rf"\(?{letter}[.):]\s*", t) for letter, t in zip(LETTERS, texts, strict=False)]
    if all(own):
        texts = [text[found.end() :] for text, found in zip(texts, own, strict=True) if found]
    return dict(zip(LETTERS, texts, strict=False))


def with_options(question: str, options: Options) -> str:
    lines = list(zip(LETTERS, options.values(), strict=False))
    is_shown = all(text in question for _, text in lines) and all(
        re.search(rf"\b{letter}[.):]\s*{re.escape(text)}", question) for letter, text in lines
    )
    listed = "\n".join(f"{letter}. {text}" for letter, text in lines)
    return question if is_shown else f"{question.rstrip()}\n\n{listed}"


def with_letters(tasks: list[Task], options: dict[str, Options]) -> tuple[list[Task], list[str]]:
    """For the `choice` grader: each answer as its letter, and the options where it looks."""
    first = _first_number([(task, options[task.id]) for task in tasks if task.id in options])

    def lettered(task: Task) -> Task:
        if not (own := options.get(task.id)):
            return task
        answer = as_text(task.expected).strip()
        places = (
            {str(first + at): at for at in range(len(own))}
            if first is not None
            else {normalize(text): at for at, text in enumerate(own.values())}
        )
        labels = {label: at for at, label in enumerate(own)}
        at = labels.get(answer, places.get(normalize(answer)))
        others = {
            k: v for k, v in task.columns.items() if normalize(k) not in ("choices", "options")
        }
        columns = others | {"choices": list(own.values())}
        expected = task.expected if at is None else LETTERS[at]
        return task.model_copy(update={"expected": expected, "columns": columns})

    told = [f"The answers number the options, and {first} was read as A."]
    return list(map(lettered, tasks)), told if first is not None else []


def _first_number(questions: list[tuple[Task, Options]]) -> int | None:
    """If answers are places in the list, the number of the first. Only the data can tell."""
    answers = [(as_text(task.expected).strip(), options) for task, options in questions]
    if not answers or not all(re.fullmatch("[0-9]{1,2}", answer) for answer, _ in answers):
        return None
    if all(answer in options for answer, options in answers):
        return None
    is_text = all(answer in options.values() for answer, options in answers)
    fitting = [
        first
        for first in (0, 1)
        if all(0 <= int(answer) - first < len(options) for answer, options in answers)
    ]
    if len(fitting) + is_text > 1:
        raise BadInput(
            f"{questions[0][0].origin}: the answer {answers[0][0]} could mean more than one "
            "option, and no other row shows how they are numbered. Write the answers as letters."
        )
    return fitting[0] if fitting else None
