"""Sandboxes whose task/ folder is a working checkout, with its dependencies."""

import shlex
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from burnish.adapters.repository.git import Git, is_repository
from burnish.adapters.repository.history import History, history_of
from burnish.adapters.start.harness import project_named
from burnish.adapters.tables.tasks import base_folder_of
from burnish.agents.runtime import TaskRuntime
from burnish.core.errors import BadInput, Unavailable
from burnish.core.records import Task
from burnish.core.settings import Settings
from burnish.core.text import one_line
from burnish.core.tree import Tree
from burnish.sandbox.choose import PROBE_SPEC, Backend
from burnish.sandbox.contract import Sandbox, SandboxSpec
from burnish.sandbox.dependencies import Project, is_dependency_file
from burnish.sandbox.threads import run_blocking

HISTORY = "history"  # the read-only folder of a sandbox that holds the packs
FIRST_INDEX = ".index"  # a copy of git's, by which the files that changed are found quickly
GIT_TIMEOUT = 600  # seconds, for Burnish's own git commands in a sandbox
BLOCK = 4096  # bytes: what a file may take beyond its size
# What tools leave behind, and a repository may have forgotten to ignore.
LITTER = ("node_modules", "__pycache__", ".pytest_cache", "*.egg-info", ".venv")


@dataclass
class Checkouts:
    """Opens the checkout that a task's `repository` and `commit` columns name."""

    runtime: TaskRuntime
    settings: Settings
    # With this, every checkout gets the history up to here. It is for running no model's code.
    tip: str | None = None

    async def prepare(self, tasks: list[Task]) -> list[Backend]:
        """Pack the tasks' commits, and install their dependencies. Return the back ends."""
        for git in dict.fromkeys(map(self.git, tasks)):
            commits = [self._newest(task) for task in tasks if self.git(task) == git]
            await run_blocking(self._history(git).pack, commits)
        backends = [each for task in tasks for each in await self._runtime(task).prepare([task])]
        return list(dict.fromkeys(backends))

    def git(self, task: Task) -> Git:
        return repository_of(task, base_folder_of(self.settings.tasks))

    def project(self, task: Task) -> Project:
        """Return the project whose dependencies a task needs, unless the user provides those."""
        if commit := task.columns.get("dependencies_commit"):
            command = str(task.columns.get("test_command") or "")
            return _project_at(self.git(task), str(commit), command)
        return self._named_project or _own_packages(self.git(task), commit_of(task))

    def activation(self, task: Task) -> str:
        """Return bash to run before entering task/, which makes its code the one that is used."""
        return self.project(task).activation("task")

    @asynccontextmanager
    async def open(
        self, task: Task, spec: SandboxSpec, files: Tree, ignored: Iterable[str] = ()
    ) -> AsyncIterator[Sandbox]:
        """Borrow a sandbox that has these files, and the checkout laid over those in task/.

        git overlooks the `ignored` paths there. The default limits grow by the checkout's size.
        """
        git = self.git(task)
        size = await run_blocking(_size_at, git, commit_of(task))
        spec = replace(
            spec,
            read_only=(*spec.read_only, HISTORY),
            disk=spec.disk + size,
            memory=spec.memory + size,  # Docker counts a tmpfs as memory
        )

        def set_up(sandbox: Sandbox) -> None:
            packs = self._history(git).files(self._newest(task))
            sandbox.publish_from_disk(HISTORY, {f"pack/{file.name}": file for file in packs})
            sandbox.put(files)
            script = (
                f"cd task && {self.init_script(task, '.git', ignored)} && "
                f"git read-tree --reset -u HEAD && cp -p .git/index ../{FIRST_INDEX}"
            )
            output, status = sandbox.run(script, GIT_TIMEOUT)
            if status != 0:
                cause = one_line(output, 300)
                raise Unavailable(f"{task.id} could not be checked out: {cause}", transient=False)

        async with self._runtime(task).borrow(task, spec, set_up) as sandbox:
            yield sandbox

    def init_script(self, task: Task, folder: str, ignored: Iterable[str]) -> str:
        """Return bash that makes `folder` a new git directory for task/, which it is run in.

        It has one branch, at the task's commit, and borrows its objects from the packs.
        """
        commit = commit_of(task)
        contents = {
            "HEAD": ["ref: refs/heads/main"],
            "refs/heads/main": [commit],
            "info/exclude": [*LITTER, *(f"/{path}" for path in ignored)],
        }
        if ends := self._history(self.git(task)).shallow_ends(commit):
            contents["shallow"] = ends
        object_format = "sha256" if len(commit) == 64 else "sha1"
        steps = [
            f'export GIT_DIR="$PWD/{folder}" GIT_WORK_TREE="$PWD"',
            f"GIT_DEFAULT_HASH={object_format} git init --quiet --template=",
            'mkdir -p "$GIT_DIR/info"',
            f'echo "${{PWD%/*}}/{HISTORY}" >"$GIT_DIR/objects/info/alternates"',
            *(
                f"printf '%s\\n' {shlex.join(lines)} >\"$GIT_DIR/{name}\""
                for name, lines in contents.items()
            ),
            # So that `git commit` and `git stash` work, and nothing is repacked.
            "printf '[user]\\nname = Solver\\nemail = solver@sandbox\\n[gc]\\nauto = 0\\n'"
            ' >>"$GIT_DIR/config"',
        ]
        return " && ".join(steps)

    def _runtime(self, task: Task) -> TaskRuntime:
        software = self.runtime.software
        packages = dict.fromkeys((*software.packages, *self.project(task).packages))
        return self.runtime.with_software(replace(software, packages=tuple(packages)))

    @cached_property
    def _named_project(self) -> Project | None:
        return project_named(self.settings.requirements)

    def _history(self, git: Git) -> History:
        return history_of(git, self.runtime.sandboxes.scratch)

    def _newest(self, task: Task) -> str:
        return self.tip or commit_of(task)


@cache
def _size_at(git: Git, commit: str) -> int:
    return sum(size + BLOCK for size in git.sizes(commit).values())


@cache
def _project_at(git: Git, commit: str, test_command: str) -> Project:
    return Project.read(git.files(commit, is_dependency_file), dev=True, test_command=test_command)


@cache
def _own_packages(git: Git, commit: str) -> Project:
    """Return a project with nothing to install, whose own packages are as if installed."""
    files = git.files(commit, is_dependency_file)
    with suppress(BadInput):  # which may be why the user provides the dependencies
        return Project(own=Project.without_python_packages(files).own)
    return Project()


def commit_of(task: Task) -> str:
    return str(task.columns["commit"])


def repository_of(task: Task, home: Path) -> Git:
    """Return the repository that a task names, or raise `BadInput` if it is not there."""
    if not (name := task.columns.get("repository")):
        raise BadInput(f"{task.origin}: a `repository` and a `commit` are needed. Add them.")
    path = home / Path(str(name).replace("\\", "/")).expanduser()
    if not is_repository(path):
        raise BadInput(
            f"{task.origin}: there is no git repository at {path}. `repository` names a clone on "
            "this machine, from the task file's folder."
        )
    return Git(path.resolve())


def require_git(backend: Backend) -> None:
    with closing(backend.start(PROBE_SPEC)) as sandbox:
        if sandbox.run("command -v git", GIT_TIMEOUT).exit_code != 0:
            raise BadInput("The sandbox has no git, which a checkout needs. Add it to the image.")
