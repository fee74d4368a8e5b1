"""What a sandbox has installed."""

from dataclasses import dataclass, field
from pathlib import Path

from burnish.core.text import digest
from burnish.core.tree import Tree
from burnish.sandbox.packages import NpmProgram, Requirements, Target


@dataclass(frozen=True)
class Software:
    image: str | None = None
    build: Tree | None = field(default=None, hash=False)  # a Dockerfile, and the files beside it
    packages: tuple[Requirements | NpmProgram, ...] = ()
    unconfined: bool = False  # whatever --sandbox says
    may_lack_python: bool = False  # since the relay will be lent one

    @property
    def needs_docker(self) -> bool:
        return bool(self.image or self.build)

    @property
    def package_names(self) -> str:
        return " and ".join(package.name for package in self.packages)

    def packages_key(self, target: object) -> str:
        return digest([package.content for package in self.packages], target)[:16]

    def install(self, target: Target, into: Path) -> None:
        """On the host, so that the sandbox needs no installer, network or index's password."""
        (into / "bin").mkdir(parents=True)
        for package in self.packages:
            package.install(target, into)
