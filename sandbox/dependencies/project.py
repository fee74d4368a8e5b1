"""A project, as far as its dependency files describe it."""

import json
import posixpath
import re
import shlex
from dataclasses import dataclass, field
from importlib.resources import files as package_files

from burnish.core.tree import Tree
from burnish.sandbox.dependencies.declared import Declared, declared_in
from burnish.sandbox.dependencies.node import NodePackages, NodeTools
from burnish.sandbox.dependencies.python import PythonPackages

MAKE_VENV = (package_files("burnish.sandbox.guest") / "make_venv.py").read_text(encoding="utf-8")
DEPENDENCY_FILE = re.compile(
    r"(.*/)?(pyproject\.toml|(uv|poetry|yarn)\.lock|setup\.(py|cfg)"
    r"|package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|\.npmrc"
    r"|(([^/]*[-_.])?(requirements|constraints)([-_./][^/]*)?)\.(txt|in))"
)
RUNS_PYTEST = re.compile(r"(?<![\w./-])py\.?test(?![\w./-])")

ProjectPackages = PythonPackages | NodePackages | NodeTools


def is_dependency_file(path: str) -> bool:
    """Return whether a file of this path may say what a project depends on."""
    return bool(DEPENDENCY_FILE.fullmatch(path))


@dataclass(frozen=True)
class Project:
    """What to install for a project, and where its own packages lie."""

    python: PythonPackages | None = None
    node: NodePackages | None = None
    own: tuple[Declared, ...] = field(default=(), compare=False)  # its Python packages
    folder: str = field(default=".", compare=False)  # where those files lie, below its root

    @classmethod
    def read(cls, files: Tree, dev: bool = False, test_command: str = "") -> "Project":
        """Read a project from the tree of its files. `dev` adds what its tests need.

        A command that runs pytest adds that, since many projects name it only to tox or to CI.
        """
        runner = "pytest" if RUNS_PYTEST.search(test_command) else None
        python, own = PythonPackages.read(files, dev, runner)
        return cls(python, NodePackages.read(files, dev), tuple(own))

    @classmethod
    def without_python_packages(cls, files: Tree) -> "Project":
        """Read a project whose Python packages are installed by other means."""
        top = declared_in(files, ".")
        return cls(None, NodePackages.read(files), (top,) if top else ())

    @property
    def packages(self) -> tuple[ProjectPackages, ...]:
        """What `Software.packages` must hold for the project to run."""
        python = (self.python,) if self.python else ()
        return (*python, self.node, NodeTools()) if self.node else python

    def activation(self, root: str, copy: str | None = None) -> str:
        """Return bash that lets later commands use the project at `root`, and its packages.

        It must run where commands start, which `root` and any `copy` of it are relative to. Child
        processes find the same, even with a bare environment: through a virtual environment and a
        `node_modules`.
        """
        venv = shlex.quote(f".venv-{root}")
        roots = [posixpath.normpath(f"{each}/{self.folder}") for each in (root, copy) if each]
        own = json.dumps([package.layout for package in self.own])
        make = shlex.join(["python3", "-Bc", MAKE_VENV, f".venv-{root}", roots[0], own])
        script = f"[ -d {venv} ] || ! hash python3 2>/dev/null || {make}; "
        script += f'[ -d {venv}/bin ] && export PATH="$PWD"/{venv}/bin:$PATH PYTHONPATH=; '
        return script + (self.node.activation(roots) if self.node else "")
