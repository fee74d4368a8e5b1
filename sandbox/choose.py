"""Finding a back end that works, by starting it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from burnish.core.errors import BadInput, Unavailable
from burnish.sandbox.bubblewrap import Bubblewrap
from burnish.sandbox.contract import Sandbox, Spec
from burnish.sandbox.unconfined import Unconfined

HOW_TO_GET_ONE = (
    "Install and start Docker, or on Linux install bubblewrap. To run the commands on this "
    "machine with no protection, pass --sandbox none."
)


class NoSandbox(BadInput):
    def __init__(self, causes: str) -> None:
        super().__init__(f"No sandbox is available: {causes}. {HOW_TO_GET_ONE}")
        self.causes = causes


class Backend(NamedTuple):
    name: str
    start: Callable[[Spec], Sandbox]


def choose_backend(choice: str, image: str | None, say: Callable[[str], None]) -> Backend:
    automatic = ["docker"] if image else ["docker", "bwrap"]
    causes = []
    for name in automatic if choice == "auto" else [choice]:
        try:
            backend = Backend(name, _starter(name, image, say))
            backend.start(Spec(writable=("probe",), read_only=())).close()
        except Unavailable as failure:
            causes.append(str(failure))
        else:
            return backend
    raise NoSandbox("; ".join(causes))


def _starter(name: str, image: str | None, say: Callable[[str], None]) -> Callable[[Spec], Sandbox]:
    if name == "docker":
        from burnish.sandbox.container import Container, prepare_image

        return partial(Container, image=prepare_image(image, say))
    return Bubblewrap if name == "bwrap" else Unconfined
