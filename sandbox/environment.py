"""What a sandbox has installed."""

import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from burnish.core.errors import BadInput
from burnish.core.text import digest, one_line
from burnish.core.tree import Tree
from burnish.sandbox.contract import Sandbox

PROBE = (
    "python3 -c 'import platform as p; libc, version = p.libc_ver(); "
    'print(p.python_version(), p.system(), p.machine(), version if libc == "glibc" else "-")\''
)


@dataclass(frozen=True)
class Requirements:
    path: Path = field(compare=False)
    content: str  # of that file and of those that it includes

    def key(self, target: list[str]) -> str:
        return digest(self.content, target)[:16]

    def install(self, target: list[str], into: Path) -> None:
        """On the host, so that the sandbox needs no pip, no network and no index's password."""
        command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode=copy"]
        command += ["--python", sys.executable, *target, "--target", str(into)]
        ran = subprocess.run(
            [*command, "-r", self.path.name], cwd=self.path.parent, capture_output=True
        )
        if ran.returncode:
            raise BadInput(
                f"Cannot install {self.path}: {one_line(ran.stderr.decode(errors='replace'), 500)} "
                "Correct the file, or build an image that has these packages and pass --image."
            )


@dataclass(frozen=True)
class Environment:
    image: str | None = None
    build: Tree | None = field(default=None, hash=False)  # a Dockerfile, and the files beside it
    requirements: Requirements | None = None

    @property
    def needs_docker(self) -> bool:
        return bool(self.image or self.build)


def python_target(sandbox: Sandbox, needed_for: str) -> list[str]:
    """The flags that make an installer choose packages for this sandbox's Python."""
    output, status = sandbox.run(PROBE, 60)
    if status != 0:
        raise BadInput(
            f"The sandbox has no python3, which {needed_for} needs. Use an image that has it."
        )
    version, system, machine, glibc = output.split()[-4:]
    if system != "Linux":  # --sandbox none
        return ["--python-version", version]
    # The installer knows every glibc from 2.31 to 2.40, and two older ones.
    minor = 0 if glibc == "-" else int(glibc.split(".")[1])
    known = min(minor, 40) if minor >= 31 else 28 if minor >= 28 else 17
    platform = f"manylinux_2_{known}" if minor else "unknown-linux-musl"
    return ["--python-version", version, "--python-platform", f"{machine}-{platform}"]
