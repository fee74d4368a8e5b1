"""JSON, JSONL and YAML."""

import json

from burnish.adapters.tables.columns import SPLITS, has_answer
from burnish.adapters.tables.readers.source import Entries, Entry, Source
from burnish.core.documents import Malformed, load_json, load_yaml
from burnish.core.errors import BadInput, some_of

LIST_KEYS = ("tasks", "data", "examples", "rows", "items", "records", "questions")


def read_json(source: Source) -> Entries:
    return _document(source, source.text())


def read_json_lines(source: Source) -> Entries:
    text = source.text()
    is_document = text.lstrip().startswith(("[", "{\n"))
    return _document(source, text) if is_document else _lines(source.name, text)


def _document(source: Source, text: str) -> Entries:
    try:
        return _items(source, load_json(text))
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not text.strip():
            return _lines(source.name, text)
        raise BadInput(
            f"{source.name}, line {error.lineno}: {_invalid(error)} Correct it there."
        ) from None
    except Malformed as error:
        raise BadInput(error.within(source.name)) from None


def _lines(name: str, text: str) -> Entries:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield Entry(f"line {number}", load_json(line))
            except json.JSONDecodeError as error:
                raise BadInput(
                    f"{name}, line {number}: {_invalid(error)} Write one whole object on each line."
                ) from None
            except Malformed as error:
                raise BadInput(error.within(f"{name}, line {number}")) from None


def _invalid(error: json.JSONDecodeError) -> str:
    return f"not valid JSON ({error.msg}, column {error.colno})."


def read_yaml(source: Source) -> Entries:
    try:
        documents = load_yaml(source.text())
    except Malformed as error:
        raise BadInput(error.within(source.name)) from None
    return _items(source, documents[0] if len(documents) == 1 else documents)


def _items(source: Source, document: object) -> Entries:
    """A list of tasks, an object that holds such a list, tasks by id, or a single task."""
    if isinstance(document, dict) and not _is_one_task(source, document):
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        named = [key for key in lists if key.lower() in LIST_KEYS] or list(lists)
        if lists and all(key.lower() in SPLITS for key in lists):
            document = [
                {"split": split, **item} if isinstance(item, dict) else item
                for split, items in lists.items()
                for item in items
            ]
        elif len(named) == 1:
            document = lists.pop(named[0])
            for key in filter(lambda key: _holds_tasks(source, lists[key]), lists):
                source.warn(
                    f"{source.name}: only `{named[0]}` is read. To use `{key}` too, join the lists."
                )
        elif named:
            raise BadInput(
                f"{source.name} holds several lists: {some_of(named)}. Call one `tasks`."
            )
        elif all(isinstance(item, dict) for item in document.values()):
            document = [{"id": key, **item} for key, item in document.items()]
    for number, item in enumerate(document if isinstance(document, list) else [document], 1):
        yield Entry(f"item {number}", item)


def _is_one_task(source: Source, document: dict[str, object]) -> bool:
    """Unless it has an answer, a `task` or `prompt` beside a list of tasks only describes them."""
    names = list(document)
    is_suite = any(_holds_tasks(source, document[n]) for n in names if n.lower() in LIST_KEYS)
    return source.is_header(names) and (has_answer(names) or not is_suite)


def _holds_tasks(source: Source, value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, dict) and source.is_header(list(first))
