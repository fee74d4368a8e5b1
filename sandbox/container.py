"""The Docker back end. It mounts nothing of the host's, so a remote engine works too."""

import contextlib
import io
from collections.abc import Callable, Iterator
from importlib.resources import files as package_files
from typing import Any

import docker
from docker.errors import DockerException, ImageNotFound
from docker.types import LogConfig
from docker.utils.socket import STDOUT, SocketError, frames_iter

from burnish.core.errors import Unavailable
from burnish.core.text import digest, one_line
from burnish.core.tree import Tree, inside
from burnish.sandbox.archive import pack
from burnish.sandbox.contract import WORKDIR, Spec
from burnish.sandbox.shell import ENVIRONMENT, SHELL, ShellSandbox

NOBODY = 65534
LABEL = "burnish.sandbox"


@contextlib.contextmanager
def _engine(failure: str) -> Iterator[None]:
    try:
        yield
    except (DockerException, OSError) as error:
        cause = getattr(error, "explanation", None) or error
        raise Unavailable(f"{failure} ({one_line(str(cause), 200)})") from None


def prepare_image(image: str | None, say: Callable[[str], None]) -> str:
    """The name of an image that the engine has, after pulling or building it if need be."""
    recipe = (package_files(__package__) / "Dockerfile").read_bytes()
    name = image or f"burnish-evolver:{digest(recipe.decode())[:12]}"
    with _engine("no Docker engine answers"):
        client = docker.from_env()
    with contextlib.closing(client), _engine(f"Docker could not get the image {name}"):
        try:
            client.images.get(name)
        except ImageNotFound:
            say(f"Getting the Docker image {name}. This happens once.")
            if image:
                client.images.pull(image)
            else:
                client.images.build(fileobj=io.BytesIO(recipe), tag=name, rm=True, forcerm=True)
    return name


class Container(ShellSandbox):
    def __init__(self, spec: Spec, image: str) -> None:
        super().__init__(spec)
        with _engine("the Docker sandbox would not start"):
            self._api = docker.from_env().api
            self._id = self._create(image)
            try:
                streams = {"stdin": 1, "stdout": 1, "stream": 1}
                self._socket: Any = self._api.attach_socket(self._id, streams)
                self._api.start(self._id)
            except BaseException:
                self.close()
                raise
        self._frames = frames_iter(self._socket, tty=False)
        self._prepare()

    def _create(self, image: str) -> str:
        spec = self.spec
        scratch = f"size={spec.disk},uid={NOBODY},gid={NOBODY},exec"
        walls = self._api.create_host_config(
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            mem_limit=spec.memory,
            memswap_limit=spec.memory,
            pids_limit=spec.processes,
            tmpfs={WORKDIR: scratch, "/tmp": scratch},
            log_config=LogConfig(type="none"),
            auto_remove=True,
            init=False,
        )
        created = self._api.create_container(
            image,
            entrypoint=SHELL,
            command=[],
            user=f"{NOBODY}:{NOBODY}",
            environment=ENVIRONMENT,
            stdin_open=True,
            # Volumes belong to root: the engine can add to them, and the sandbox's user cannot.
            volumes=[f"{WORKDIR}/{folder}" for folder in spec.read_only],
            labels=[LABEL],
            host_config=walls,
            use_config_proxy=False,  # a proxy's address may hold a password
        )
        return str(created["Id"])

    def _send(self, data: bytes) -> None:
        getattr(self._socket, "_sock", self._socket).sendall(data)

    def _receive(self) -> bytes:
        with contextlib.suppress(SocketError):
            return next((data for stream, data in self._frames if stream == STDOUT), b"")
        return b""

    def publish(self, files: Tree) -> None:
        with _engine("the Docker sandbox did not take its files"):
            for folder in self.spec.read_only:
                if added := inside(folder, files):
                    self._api.put_archive(self._id, f"{WORKDIR}/{folder}", pack(added))

    def close(self) -> None:
        with contextlib.suppress(DockerException, OSError):
            self._api.remove_container(self._id, v=True, force=True)
        self._api.close()
