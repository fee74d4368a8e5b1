"""Proxies, certificates and addresses, which are the same for every client."""

import asyncio
import socket
import threading
from contextlib import closing

import pytest

from burnish import BadInput
from burnish.core.errors import Unavailable
from burnish.models.base import ReplyLost
from burnish.models.remote import connection
from testkit.provider import Provider
from tests.support.tls import Front

pytestmark = pytest.mark.parametrize("api", ["chat", "responses", "messages"])


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for kind in ("http", "https", "all", "no"):
        monkeypatch.delenv(f"{kind}_proxy", raising=False)
        monkeypatch.delenv(f"{kind.upper()}_PROXY", raising=False)


@pytest.fixture
def secure(provider, tmp_path):
    port = int(provider.url.rpartition(":")[2])
    with closing(Front(tmp_path, lambda: asyncio.open_connection("127.0.0.1", port))) as front:
        provider.url = f"https://127.0.0.1:{front.port}"
        yield front


def test_a_proxy_is_used_unless_the_host_is_exempt(ask, provider, api, monkeypatch):
    with Provider(lambda call: "") as proxy:  # it knows no route by a whole address
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert ask(api, "Hi").text == "Hi"
        monkeypatch.setenv("no_proxy", "other.example")
        with pytest.raises(BadInput, match=f"POST {provider.url}/v1/"):
            ask(api, "Hi")


@pytest.mark.parametrize("login", ["", "me:hush-hush@"])
def test_a_proxy_never_sees_the_key_and_its_password_is_never_shown(
    ask, secure, api, login, monkeypatch
):
    heard = []

    def refuse():
        with listener.accept()[0] as caller:
            heard.append(caller.recv(2**16).decode())
            caller.sendall(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://{login}127.0.0.1:{listener.getsockname()[1]}")
        with pytest.raises(Unavailable, match="407") as failure:
            ask(api, "Hi")
    assert heard[0].startswith("CONNECT") and "made-up" not in heard[0]
    assert ("Basic" in heard[0]) == bool(login)
    assert "hush" not in str(failure.value) and not isinstance(failure.value, ReplyLost)


def test_a_socks_proxy_is_refused_by_name(ask, provider, api, monkeypatch):
    monkeypatch.setenv("all_proxy", provider.url.replace("http", "socks5"))
    with pytest.raises(BadInput, match="socks5"):
        ask(api, "Hi")


def test_a_garbled_proxy_is_refused_without_its_password(ask, api, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:hush/hush@127.0.0.1:9")
    with pytest.raises(BadInput, match="percent-encoded") as failure:
        ask(api, "Hi")
    assert "hush" not in str(failure.value)


def test_a_private_authority_is_trusted_once_named(ask, secure, api, monkeypatch):
    with pytest.raises(BadInput, match=r"is not trusted.*SSL_CERT_FILE"):
        ask(api, "Hi")
    monkeypatch.setenv("SSL_CERT_FILE", "absent.pem")
    with pytest.raises(BadInput, match="unset SSL_CERT_FILE"):
        ask(api, "Hi")
    monkeypatch.setenv("SSL_CERT_FILE", str(secure.authority))
    assert ask(api, "Hi").text == "Hi"


def test_a_silent_connection_is_kept_alive(ask, api, monkeypatch):
    make, made = connection._socket, []
    monkeypatch.setattr(connection, "_socket", lambda to: made.append(make(to)) or made[-1])
    reply = ask(api, lambda: str(bool(made[0].getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))))
    assert reply.text == "True"


def test_custom_headers_come_from_the_usual_variable(ask, provider, api, monkeypatch):
    maker = "ANTHROPIC" if api == "messages" else "OPENAI"
    monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", "X-Team: a:b\nX-Other: c")
    ask(api, "Hi")
    assert provider.calls[0].headers["x-team"] == "a:b"


def test_a_badly_pasted_key_is_named(ask, api, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made\nup")
    with pytest.raises(BadInput, match=r"MY_KEY .*line break"):
        ask(api, "Hi", key_variable="MY_KEY")
