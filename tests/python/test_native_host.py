"""What reqwest and rustls would do otherwise than the other hosts. test_faults.py has the shared table."""

import datetime
import gzip
import ipaddress
import json
import socket
import ssl
import threading
import zlib
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from loopback import SPEC, api
from native import call_natively

import toolspan


@pytest.fixture
def call(tmp_path):
    spec = tmp_path / "spec.json"
    spec.write_text(json.dumps(SPEC))

    def call(server, tool="me", **options):
        options = {"base_url": server.url, "require_approval": "none", "retries": 0} | options
        return call_natively(spec, options, [(tool, {})])[0]

    return call


def self_signed(path, *, address="127.0.0.1", days_left=1, is_authority=True, curve=ec.SECP256R1):
    """Writes the certificate to `path`. `openssl req -x509` marks one as an authority."""
    key, now = ec.generate_private_key(curve()), datetime.datetime.now(datetime.UTC)
    name = x509.Name.from_rfc4514_string("CN=Shop")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - datetime.timedelta(days=9))
        .not_valid_after(now + datetime.timedelta(days=days_left))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))]), False)
        .add_extension(x509.BasicConstraints(is_authority, None), True)
        .sign(key, hashes.SHA256())
    )
    pem, key_file = serialization.Encoding.PEM, path.with_suffix(".key")
    path.write_bytes(certificate.public_bytes(pem))
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path, key_file)
    return tls


@pytest.mark.parametrize("is_authority", [True, False])
def test_a_self_signed_certificate_is_trusted_only_where_it_is_listed(
    call, tmp_path, monkeypatch, is_authority
):
    own, other = tmp_path / "own.pem", tmp_path / "other.pem"
    self_signed(other)
    with api(tls=self_signed(own, is_authority=is_authority)) as server:
        assert "certificate was refused" in call(server).text
        assert "certificate was refused" in call(server, verify_ssl=str(other)).text
        assert not server.seen
        assert call(server, verify_ssl=str(own)).outcome == "ok"
        monkeypatch.setenv("SSL_CERT_FILE", str(own))
        assert call(server).outcome == "ok"


@pytest.mark.parametrize("flaw", [{"address": "127.0.0.2"}, {"days_left": -1}])
def test_a_listed_certificate_must_still_fit_the_server_and_the_date(call, tmp_path, flaw):
    with api(tls=self_signed(tmp_path / "own.pem", **flaw)) as server:
        assert "certificate was refused" in call(server, verify_ssl=str(tmp_path / "own.pem")).text
        assert not server.seen


@pytest.mark.parametrize("curve", [ec.SECP384R1, ec.SECP521R1])
def test_each_common_curve(call, tmp_path, curve):
    with api(tls=self_signed(tmp_path / "own.pem", curve=curve)) as server:
        assert call(server, verify_ssl=str(tmp_path / "own.pem")).outcome == "ok"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_ca_file_that_windows_has_saved(call, tmp_path, encoding):
    ca_file = tmp_path / "own.pem"
    with api(tls=self_signed(ca_file)) as server:
        ca_file.write_text(ca_file.read_text(), encoding, newline="\r\n")
        assert call(server, verify_ssl=str(ca_file)).outcome == "ok"


def test_plain_http_needs_no_authorities(call, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "nothing.pem"))
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    with api() as server:
        assert call(server).outcome == "ok"


def test_a_write_without_a_body_has_a_length(call):
    with api() as server:
        call(server, "add")
        call(server, "me")
    assert [request.headers.get("content-length") for request in server.seen] == ["0", None]


@pytest.mark.parametrize(
    ("status", "encoding", "body", "data"),
    [
        (200, "deflate", zlib.compress(b"[1]"), [1]),
        (200, "GZIP", gzip.compress(b"[1]"), [1]),
        (200, "gzip", gzip.compress(b"[1,") + gzip.compress(b"2]"), [1, 2]),
        (200, "identity, gzip", gzip.compress(b"[1]"), [1]),
        (200, "deflate, gzip", gzip.compress(zlib.compress(b"[1]")), [1]),
        (200, "utf-8", b"[1]", [1]),
        (200, "gzip", b"", None),
        (204, "gzip", b"", None),
    ],
)
def test_compressed_answers(call, status, encoding, body, data):
    with api(lambda _: (status, body, {"content-encoding": encoding})) as server:
        result = call(server)
    assert (result.outcome, result.data) == ("ok", data)


def test_half_of_a_compressed_answer_is_no_answer(call):
    with api(lambda _: (200, gzip.compress(b"a line\n" * 99)[:-9], {"content-encoding": "gzip"})) as server:
        assert call(server).outcome == "transport_error"


@pytest.mark.parametrize("encoding", ["br", "zstd", ", ".join(["gzip"] * 5)])
def test_an_answer_that_cannot_be_unpacked_is_no_answer(call, encoding):
    with api(lambda _: (200, b"\x0b\x01\x80[1]\x03", {"content-encoding": encoding})) as server:
        assert call(server).outcome == "transport_error"


@pytest.mark.parametrize(("length", "outcome"), [(b"", "ok"), (b"Content-Length: 9\r\n", "transport_error")])
def test_an_answer_that_ends_without_closing_tls(call, tmp_path, length, outcome):
    tls = self_signed(tmp_path / "own.pem")

    def answer():
        with tls.wrap_socket(listener.accept()[0], server_side=True) as connection:
            connection.recv(65536)
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n" + length + b"\r\n[1]")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer).start()
        server = SimpleNamespace(url=f"https://127.0.0.1:{listener.getsockname()[1]}")
        assert call(server, verify_ssl=str(tmp_path / "own.pem")).outcome == outcome


def test_an_answer_with_many_headers(call):
    with api(lambda _: (200, [1], {f"x-{number}": "v" for number in range(300)})) as server:
        assert call(server).data == [1]


@pytest.fixture
def no_proxies(monkeypatch):
    for name in ("all_proxy", "http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.mark.parametrize(
    ("variables", "is_proxied"),
    [
        ({"HTTP_PROXY": "{proxy}"}, True),
        ({"ALL_PROXY": "{proxy}"}, True),
        ({"HTTPS_PROXY": "{proxy}"}, False),
        ({"HTTP_PROXY": "{proxy}", "http_proxy": ""}, False),
        ({"HTTP_PROXY": "{api}", "http_proxy": "{proxy}"}, True),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "a.test, 127.0.0.1,"}, False),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "127.0.0.1:{port}"}, False),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "127.0.0.1:1"}, True),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "{api}"}, False),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "*"}, False),
        ({"HTTP_PROXY": "{proxy}", "NO_PROXY": "*", "no_proxy": "a.test"}, True),
    ],
)
@pytest.mark.usefixtures("no_proxies")
def test_the_proxy_is_the_one_that_python_takes(call, monkeypatch, variables, is_proxied):
    with api() as server, api() as proxy:
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(proxy=proxy.url, api=server.url, port=server.server_port))
        call(server)
        with toolspan.load(SPEC, base_url=server.url) as tools:
            tools.call("me")
    assert (len(proxy.seen), len(server.seen)) == ((2, 0) if is_proxied else (0, 2))


@pytest.mark.usefixtures("no_proxies")
def test_a_proxy_that_is_down_is_named(call, monkeypatch):
    with api() as server:
        with api() as proxy:
            monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert "through the proxy" in call(server).text


@pytest.mark.usefixtures("no_proxies")
def test_a_proxy_that_cannot_be_read_is_not_bypassed(call, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "gopher://me:secret@127.0.0.1")
    with api() as server, pytest.raises(RuntimeError, match="HTTP_PROXY") as caught:
        call(server)
    assert "secret" not in str(caught.value)
    assert not server.seen
