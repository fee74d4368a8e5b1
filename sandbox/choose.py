"""Finding a back end that works, by starting it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from burnish.core.errors import BadInput, Unavailable
from burnish.sandbox.backends.bubblewrap import Bubblewrap
from burnish.sandbox.backends.unconfined import Unconfined
from burnish.sandbox.contract import Sandbox, SandboxSpec
from burnish.sandbox.packages import Target
from burnish.sandbox.software import Software

HOW_TO_GET_ONE = (
    "Install and start Docker, or on Linux install bubblewrap. To run the commands on this "
    "machine with no protection, pass --sandbox none."
)
PROBE = SandboxSpec(("probe",))

Say = Callable[[str], None]
Start = Callable[[SandboxSpec], Sandbox]


class NoSandbox(BadInput):
    def __init__(self, causes: str, remedy: str) -> None:
        super().__init__(f"No sandbox is available: {causes}. {remedy}")
        self.causes = causes


class Backend(NamedTuple):
    name: str
    start: Start

    @property
    def description(self) -> str:
        return {"docker": "bash in Docker", "bwrap": "bash in bubblewrap"}.get(
            self.name, "no sandbox"
        )


def choose_backend(choice: str, environment: Software, owner: str, say: Say) -> Backend:
    choice = "none" if environment.unconfined else choice
    names = ["docker", "bwrap"] if choice == "auto" else [choice]
    remedy = HOW_TO_GET_ONE
    if environment.needs_docker:
        if "docker" not in names:
            raise BadInput(
                "An image or a Dockerfile needs Docker. Drop it, or drop "
                + ("--subscription." if environment.unconfined else f"--sandbox {choice}.")
            )
        names, remedy = ["docker"], "An image needs Docker, and must hold bash, coreutils and tar."
    causes = []
    for name in names:
        try:
            start = (_docker if name == "docker" else partial(_on_host, name))(
                environment, owner, say
            )
            start(PROBE).close()
        except Unavailable as failure:
            causes.append(str(failure))
        else:
            return Backend(name, start)
    raise NoSandbox("; ".join(causes), remedy)


def _docker(environment: Software, owner: str, say: Say) -> Start:
    from burnish.sandbox.backends.docker.images import Images

    with closing(Images(owner, say)) as images:
        return images.prepare(environment)


def _on_host(name: str, environment: Software, owner: str, say: Say) -> Start:
    kind = Bubblewrap if name == "bwrap" else Unconfined
    packages = None
    if environment.packages:
        with closing(kind(PROBE, owner)) as probe:
            target = Target.of(probe, environment.package_names)
            python = probe.run("command -v python3", 60).output.strip()
        packages = _cached_packages(environment, target, python, say)
    return lambda spec: kind(spec, owner, packages)


def _cached_packages(environment: Software, target: Target, python: str, say: Say) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    if sys.platform == "linux" and os.geteuid() == 0:
        cache = Path("/var/cache")  # bubblewrap runs as nobody, who cannot enter root's home
    folder = cache / "burnish" / environment.packages_key(target)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            say(f"Installing {environment.package_names}. This happens once.")
            draft = folder.with_suffix(".part")
            shutil.rmtree(draft, ignore_errors=True)
            environment.install(target, draft)
            subprocess.run([python, "-m", "compileall", "-qj0", draft], capture_output=True)
            draft.rename(folder)
    return folder
