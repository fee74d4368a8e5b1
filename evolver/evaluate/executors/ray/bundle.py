"""What a node is sent before it starts. It shares no disk with the driver, so files go along."""

import io
import pickle
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from burnish.adapters.formats import format_of
from burnish.adapters.frameworks.base import Framework
from burnish.adapters.start.harness import requirement_texts
from burnish.core.errors import BadInput
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import digest
from burnish.core.tree import File, read_file, write_tree
from burnish.evolver.evaluate.executors.local import ExecutorSpec
from burnish.evolver.evaluate.executors.ray.relay import ModelInfo
from burnish.graders.base import Grader
from burnish.graders.judges.host import HostJudge
from burnish.graders.user.grader import UserGrader

SHARED_CODE = (
    "adapters",
    "agents",
    "core",
    "evolver.evaluate.executors",
    "graders",
    "kinds",
    "models",
    "sandbox",
    "skills",
)
ONLY_SOURCE = "A node is sent the grader's source, and none of its data, packages or variables"


@dataclass(frozen=True)
class NodeBundle:
    settings: Settings
    tasks: list[Task]
    models: list[ModelInfo | None]
    grader: bytes
    files: dict[Path, File]  # by where they lie on the driver

    @classmethod
    def of(cls, order: ExecutorSpec, models: list[ModelInfo | None]) -> "NodeBundle":
        settings = order.settings
        if isinstance(format_of(settings), Framework):
            raise _refusal(f"--format {settings.format}", "the framework runs from your project")
        if "solver" in settings.on_subscription:
            raise _refusal("--subscription", "the solver's login stays on this machine")
        packer = _Packer(packed := io.BytesIO())
        packer.dump(order.grader)
        needs = requirement_texts(settings.requirements) if settings.requirements else {}
        paths = {*map(Path, order.grader.files), *packer.sources, *needs}
        return cls(
            settings, order.tasks, models, packed.getvalue(), {p: read_file(p) for p in paths}
        )

    def unpack(self, root: Path, resources: AsyncExitStack) -> tuple[Settings, Grader]:
        """Each file keeps its whole path below `root`, so that they still find one another."""
        write_tree(root, {_below(Path(), path).as_posix(): f for path, f in self.files.items()})
        needs = self.settings.requirements and _below(root, self.settings.requirements)
        settings = self.settings.model_copy(update={"requirements": needs})
        return settings, _Unpacker(self, root, resources).load()


@cache
def fingerprint() -> str:
    """Of the code and prompts that make an attempt. Attempts by different ones must not mix."""
    found = {
        f"{package}/{path.relative_to(root).as_posix()}": path.read_text(encoding="utf-8")
        for package in SHARED_CODE
        for root in [Path(str(files(f"burnish.{package}")))]
        for path in root.rglob("*")
        if path.suffix in (".py", ".md", ".yaml")
    }
    return digest(sorted(found.items()))[:12]


def _refusal(what: str, why: str) -> BadInput:
    return BadInput(f"{what} cannot go with --executor ray, since {why}. Use --executor local.")


def _below(root: Path, path: Path) -> Path:
    return root / path.relative_to(path.anchor)


class _Packer(pickle.Pickler):
    """A grader is a value, but for the processes that run the user's code. Those start anew."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: list[Path] = []

    def persistent_id(self, part: object) -> object:
        if isinstance(part, HostJudge):
            raise _refusal("--grader host", "your coding agent judges in the run folder")
        if not isinstance(part, UserGrader):
            return None
        self.sources += map(Path, part.files)
        return part.arguments, part.directory, part.files


class _Unpacker(pickle.Unpickler):
    def __init__(self, kit: NodeBundle, root: Path, resources: AsyncExitStack) -> None:
        super().__init__(io.BytesIO(kit.grader))
        self._kit, self._root, self._resources = kit, root, resources

    def persistent_load(self, packed: Any) -> Grader:
        (kind, named, *function), directory, sources = packed
        home = _below(self._root, directory)
        home.mkdir(parents=True, exist_ok=True)
        there = str(_below(self._root, Path(named))) if kind == "python" else named
        settings = self._kit.settings.model_copy(update={"directory": home})
        try:
            grader = UserGrader([kind, there, *function], settings)
        except BadInput as refusal:
            raise BadInput(f"{str(refusal).replace(there, named)} {ONLY_SOURCE}.") from None
        self._resources.enter_context(closing(grader))
        sent = sorted(self._kit.files[Path(source)].data for source in sources)
        if sorted(Path(file).read_bytes() for file in grader.files) != sent:
            raise BadInput(
                f"The grader {named} is not the same program there. Name its scripts by paths "
                "that are relative, and are not links."
            )
        return grader
