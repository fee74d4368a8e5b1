"""Engines unlike the local one: behind TLS, half gone, short of limits, or failing mid-answer."""

import asyncio
import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import docker
import pytest

from burnish import BadInput
from burnish.core.errors import Unavailable
from burnish.core.tree import text_file
from burnish.sandbox import shell
from burnish.sandbox.backends.docker.images import ImageBuilder
from burnish.sandbox.choose import PROBE_SPEC, choose_backend
from burnish.sandbox.contract import SandboxLost
from burnish.sandbox.software import Software
from tests.support.machine import backend, only_in
from tests.support.tls import Front

RECIPE = Software(build={"Dockerfile": text_file("FROM scratch\n")})


@pytest.fixture
def behind_tls(sandbox, tmp_path, monkeypatch):
    with closing(docker.from_env()) as client:
        if not (path := getattr(client.api.get_adapter(client.api.base_url), "socket_path", None)):
            pytest.skip("the engine is not on a Unix socket")
    with closing(Front(tmp_path, lambda: asyncio.open_unix_connection(path), True)) as front:
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{front.port}")
        monkeypatch.setenv("DOCKER_TLS_VERIFY", "1")
        monkeypatch.setenv("DOCKER_CERT_PATH", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
            monkeypatch.delenv(name, raising=False)
        yield front


@only_in("docker")
def test_an_engine_behind_tls_serves(sandbox, behind_tls):
    files = {"probe/large": text_file("x" * 300_000)}
    with closing(backend("docker").start(PROBE_SPEC)) as box:
        box.put(files)
        assert box.run("wc -c <probe/large", 60) == ("300000\n", 0)
        assert box.take() == files


@only_in("docker")
def test_a_deadline_holds_when_the_engine_takes_no_orders(sandbox, behind_tls, monkeypatch):
    with closing(backend("docker").start(PROBE_SPEC)) as box:
        behind_tls.is_shut = True
        monkeypatch.setattr(shell, "GRACE", -599.9)
        with pytest.raises(SandboxLost):
            box.run("sleep 600", 600)


@only_in("docker")
def test_an_images_healthcheck_does_not_run_in_the_sandbox(sandbox):
    recipe = f"FROM {sandbox['image'] or 'python:3.12-slim'}\nHEALTHCHECK CMD touch /tmp/checked\n"
    environment = Software(build={"Dockerfile": text_file(recipe)})
    with (
        closing(choose_backend("docker", environment, "healthcheck", print).start(PROBE_SPEC)),
        closing(docker.from_env()) as client,
    ):
        (container,) = client.containers.list(filters={"label": "burnish.sandbox=healthcheck"})
        assert not container.attrs["State"].get("Health")


@pytest.fixture
def scripted(monkeypatch, tmp_path):
    """An engine that has no image, and gives each path's answer in one chunk."""
    answers = {"/version": {"ApiVersion": "1.41"}, "/info": {}}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            path = self.path.partition("?")[0].removeprefix("/v1.41")
            answer = answers.get(path, {"message": "No such image"})
            self.send_response(200 if path in answers else 404)
            self.send_header("Transfer-Encoding", "chunked")
            self.send_header("Connection", "close")
            self.end_headers()
            data = json.dumps(answer).encode()
            self.wfile.write(
                b"%x\r\n%b\r\n0\r\n\r\n" % (len(data), data) if answer != "cut" else b""
            )

        do_POST = do_GET

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "config.json").write_text("{}", encoding="utf-8")
    yield answers
    server.shutdown()
    server.server_close()


def prepare(environment):
    said = []
    with closing(ImageBuilder("tests", said.append)) as images:
        images.prepare(environment)
    return said


def test_a_pull_that_fails_midway_gives_its_own_cause(scripted):
    scripted["/images/create"] = {"error": "no matching manifest for linux/arm64"}
    with pytest.raises(BadInput, match="no matching manifest"):
        prepare(Software("some-image"))


@pytest.mark.parametrize("environment", [Software("some-image"), RECIPE])
def test_an_engine_that_stops_mid_answer_is_an_outage(scripted, environment):
    scripted |= {"/images/create": "cut", "/build": "cut"}
    with pytest.raises(Unavailable, match="could not get an image"):
        prepare(environment)


@pytest.mark.filterwarnings("ignore:docker-credential")
def test_a_missing_credential_helper_is_named(scripted, tmp_path):
    (tmp_path / "config.json").write_text('{"credsStore": "absent"}', encoding="utf-8")
    with pytest.raises(Unavailable, match="docker-credential-absent"):
        prepare(RECIPE)


def test_limits_that_the_engine_would_drop_are_named(scripted):
    scripted["/images/some-image/json"] = {"Id": "sha256:0"}
    scripted["/info"] = {"MemoryLimit": True, "PidsLimit": True}
    assert prepare(Software("some-image")) == []
    scripted["/info"] = {"MemoryLimit": False, "PidsLimit": False}
    assert "memory or processes" in prepare(Software("some-image"))[0]
