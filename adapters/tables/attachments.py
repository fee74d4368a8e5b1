"""What a task brings besides its text: files, hidden tests, an environment, a simulated user."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from burnish.adapters.start.skills import read_shared
from burnish.adapters.tables.columns import column_named
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.text import as_text, read_text
from burnish.core.tree import MAX_BYTES, TooLarge, Tree, read_file, size_of

FILES = "files inputfiles"
TESTS = "testfiles hiddentests"
IMAGE = "dockerimage"
DOCKERFILE = "dockerfile"
SCENARIO = "userscenario"

Keep = Callable[[Tree], str]  # stores files, and names them by their content


@dataclass
class Attachments:
    home: Path  # where relative paths start
    secret: set[Path]  # the tasks and the grader
    keep: Keep
    seen: set[Path] = field(default_factory=set)  # what belongs to tasks, and so to no skill
    dropped: list[Path] = field(default_factory=list)  # from the folders that tasks name
    _trees: dict[tuple[Path, ...], str] = field(default_factory=dict)

    def add_to(self, tasks: list[Task]) -> list[Task]:
        self._require_plain_answers(tasks)
        self.secret |= {answer for task in tasks if (answer := self._answer_file(task))}
        hidden = self.secret | {path for task in tasks for path in self._paths(task, TESTS)}
        self.seen |= hidden | {path for task in tasks for path in self._paths(task, FILES)}
        return [
            task.model_copy(
                update={
                    "files": self._tree(task, FILES, hidden),
                    "tests": self._tree(task, TESTS, ()) or self._answer_workbook(task),
                    "image": _cell(task, IMAGE) or None,
                    "build": self._build(task, tasks),
                }
            )
            for task in tasks
        ]

    def _paths(self, task: Task, column: str) -> tuple[Path, ...]:
        value = task.columns.get(column_named(task.columns, column) or "")
        names = value if isinstance(value, list) else re.split(r"[;\n]", as_text(value))
        written = [as_text(name).strip().replace("\\", "/") for name in names]
        paths = tuple((self.home / name).resolve() for name in written if name)
        for path in paths:
            if not (path.is_file() or path.is_dir()):
                raise BadInput(
                    f"{task.origin}: there is no file or folder {path}. Paths start at the task "
                    "file's folder, and several are a list or are separated by semicolons."
                )
        return paths

    def _answer_file(self, task: Task) -> Path | None:
        is_name = isinstance(task.expected, str) and re.fullmatch(r".{1,200}\.\w+", task.expected)
        path = self.home / str(task.expected)
        return path.resolve() if is_name and path.is_file() else None

    def _answer_workbook(self, task: Task) -> str | None:
        """Kept with the run, so that a grade is tied to what the file held."""
        path = self._answer_file(task)
        return self.keep(_read(task, path, (), [])) if path and path.suffix == ".xlsx" else None

    def _tree(self, task: Task, column: str, hidden: Collection[Path]) -> str | None:
        if not (paths := self._paths(task, column)):
            return None
        if hidden and (shown := self.secret.intersection(paths) or {self.home} & set(paths)):
            raise BadInput(
                f"{task.origin}: {shown.pop()} holds answers, and would be given to the solver. "
                "List only what it should see."
            )
        if (key := (Path(column), *paths)) not in self._trees:
            tree: Tree = {}
            for path in paths:
                part = _read(task, path, hidden, self.dropped)
                if twice := [name for name in part if tree.get(name, part[name]) != part[name]]:
                    raise BadInput(f"{task.origin}: two files are called {twice[0]}. Rename one.")
                tree |= part
            if size_of(tree) > MAX_BYTES:
                raise BadInput(f"{task.origin}: {TooLarge()}. Put large files in an image.")
            self._trees[key] = self.keep(tree)
        return self._trees[key]

    def _build(self, task: Task, tasks: list[Task]) -> str | None:
        paths = self._paths(task, DOCKERFILE)
        if not paths:
            return None
        recipe = paths[0] / "Dockerfile" if paths[0].is_dir() else paths[0]
        if _cell(task, IMAGE) or len(paths) > 1 or not recipe.is_file():
            raise BadInput(f"{task.origin}: give one `dockerfile` or one `docker_image`.")
        if (key := (Path(DOCKERFILE), recipe)) not in self._trees:
            # The image may serve a training and a test task alike, so it holds only what all share.
            users = (other for other in tasks if self._paths(other, DOCKERFILE) == paths)
            shared = set.intersection(*(set(self._paths(user, FILES)) for user in users))
            context = _context(recipe.parent, self.seen - shared)
            self._trees[key] = self.keep(context | {"Dockerfile": read_file(recipe)})
        return self._trees[key]

    def _require_plain_answers(self, tasks: list[Task]) -> None:
        """An answer file is hidden from every task, which would ruin a folder that they search."""
        answers: dict[Path, set[Path]] = defaultdict(set)
        for task in tasks:
            answer = self._answer_file(task)
            for folder in self._paths(task, FILES) if answer else ():
                answers[folder] |= {answer} if answer and folder in answer.parents else set()
                if len(answers[folder]) > 1:
                    raise BadInput(
                        f"{task.origin}: the answer names a file in {folder.name}, which several "
                        "tasks are given. Move it out; or if the name itself is the answer, write "
                        "it without its folder."
                    )


def _context(folder: Path, private: set[Path]) -> Tree:
    """What `docker build` would send, less the files in which people keep keys."""
    sent = sent_to_docker(folder, "**/.env", "**/.env.*")
    return read_shared(folder, private, with_hidden=True, only=sent)


def sent_to_docker(folder: Path, *also_ignored: str) -> set[Path]:
    """Docker's client applies .dockerignore, and the engine does not."""
    from docker.utils.build import exclude_paths

    listed = folder / ".dockerignore"
    lines = map(str.strip, read_text(listed).split("\n") if listed.is_file() else [])
    patterns = [line for line in lines if line and not line.startswith("#")]
    sent = {folder / path for path in exclude_paths(str(folder), [*patterns, *also_ignored])}
    return sent | {parent for path in sent for parent in path.parents}


def with_scenarios(tasks: list[Task]) -> list[Task]:
    return [
        task.model_copy(update={"scenario": scenario})
        if (scenario := _cell(task, SCENARIO))
        else task
        for task in tasks
    ]


def unused_columns(tasks: list[Task]) -> set[str]:
    """Those that only a solver or a grader with a sandbox could use."""
    shapes = {tuple(task.columns) for task in tasks}
    found = (column_named(s, names) for s in shapes for names in (FILES, TESTS, IMAGE, DOCKERFILE))
    return set(filter(None, found))


def _cell(task: Task, column: str) -> str:
    return as_text(task.columns.get(column_named(task.columns, column) or "")).strip()


def _read(task: Task, path: Path, hidden: Collection[Path], dropped: list[Path]) -> Tree:
    if path.is_dir():
        return read_shared(path, hidden, with_hidden=True, dropped=dropped)
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(
            f"{task.origin}: {path.name} is over {MAX_BYTES >> 20} MB. Put it in an image."
        )
    return {path.name: read_file(path)}
