"""Multiple choice: options shown to the solver by letter, and answers that point at them."""

import re
from collections.abc import Mapping
from string import ascii_uppercase as LETTERS
from typing import Any

from burnish.core.errors import BadInput
from burnish.core.flattened_values import parse_flattened
from burnish.core.records import Task
from burnish.core.text import as_text, normalize

LabelledOptions = dict[str, str]  # each text, by the label that the file gives it, if any


def options_in(values: Mapping[str, Any], columns: list[str]) -> LabelledOptions:
    """Return a row's options, or none if its columns hold no usable ones.

    They may be a list, an object by label, lists of `label` and `text`, or a column for each.
    """
    if len(columns) != 1:
        texts = [as_text(values[column]).strip() for column in columns]
        while texts and not texts[-1]:
            texts.pop()
        return _lettered(texts)
    cell: Any = parse_flattened(values[columns[0]])
    if isinstance(cell, list) and all(isinstance(o, dict) and "text" in o for o in cell):
        cell = {"label": [o.get("label") for o in cell], "text": [o["text"] for o in cell]}
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):
        labels = cell.get("label")
        cell = cell["text"]
        if isinstance(labels, list) and len(set(map(as_text, labels))) == len(cell):
            cell = dict(zip(map(as_text, labels), cell, strict=False))
    if isinstance(cell, dict) and all(len(label) == 1 for label in cell):
        return {
            label.upper(): as_text(cell[label]) for label in sorted(cell) if cell[label] is not None
        }
    return _lettered(list(map(as_text, cell))) if isinstance(cell, list) else {}


def _lettered(texts: list[str]) -> LabelledOptions:
    """Label texts A, B, C and so on, and strip those letters if the texts all begin with them."""
    if not 1 < len(texts) <= len(LETTERS):
        return {}
    prefixes = [
        re.match(rf"\(?{letter}[.):]\s*", t) for letter, t in zip(LETTERS, texts, strict=False)
    ]
    if all(prefixes):
        texts = [
            text[prefix.end() :] for text, prefix in zip(texts, prefixes, strict=True) if prefix
        ]
    return dict(zip(LETTERS, texts, strict=False))


def with_options(question: str, options: LabelledOptions) -> str:
    """Return the question with its options listed below it, unless it already shows them."""
    lines = list(zip(LETTERS, options.values(), strict=False))
    is_shown = all(text in question for _, text in lines) and all(
        re.search(rf"\b{letter}[.):]\s*{re.escape(text)}", question) for letter, text in lines
    )
    listing = "\n".join(f"{letter}. {text}" for letter, text in lines)
    return question if is_shown else f"{question.rstrip()}\n\n{listing}"


def with_letters(
    tasks: list[Task], options: dict[str, LabelledOptions]
) -> tuple[list[Task], list[str]]:
    """Prepare tasks for the `choice` grader, and return them with any warning.

    Each answer becomes its letter, and the options go in the `choices` column.
    """
    first = _first_number([(task, options[task.id]) for task in tasks if task.id in options])

    def with_letter(task: Task) -> Task:
        if not (choices := options.get(task.id)):
            return task
        answer = as_text(task.expected).strip()
        if first is None:
            indexes = {normalize(text): index for index, text in enumerate(choices.values())}
        else:
            indexes = {str(first + index): index for index in range(len(choices))}
        labels = {label: index for index, label in enumerate(choices)}
        index = labels.get(answer, indexes.get(normalize(answer)))
        others = {
            k: v for k, v in task.columns.items() if normalize(k) not in ("choices", "options")
        }
        columns = others | {"choices": list(choices.values())}
        expected = task.expected if index is None else LETTERS[index]
        return task.model_copy(update={"expected": expected, "columns": columns})

    warnings = []
    if first is not None:
        warnings.append(f"The answers number the options, and {first} was read as A.")
    return list(map(with_letter, tasks)), warnings


def _first_number(questions: list[tuple[Task, LabelledOptions]]) -> int | None:
    """Return the first option's number, 0 or 1, if the answers are positions in the list.

    Only the data can tell, so answers that could be read in two ways are refused.
    """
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
