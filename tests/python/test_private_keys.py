"""The JWT bearer grant and `private_key_jwt`, with PyJWT and google-auth as the judges."""

import base64
import json
import random
from urllib.parse import parse_qsl

import jwt
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from cryptography.hazmat.primitives.serialization import PrivateFormat
from google.oauth2 import service_account
from loopback import SPEC, api
from native import call_natively
from program import command

import toolspan

JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"
RSA = rsa.generate_private_key(65537, 2048)
KEYS = {
    **dict.fromkeys(["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"], RSA),
    "ES256": ec.generate_private_key(ec.SECP256R1()),
    "ES384": ec.generate_private_key(ec.SECP384R1()),
    "ES512": ec.generate_private_key(ec.SECP521R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate(),
}


def pem(key=RSA, form=PrivateFormat.PKCS8, password=None):
    lock = serialization.BestAvailableEncryption(password) if password else serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, form, lock).decode()


@pytest.fixture
def server():
    """`forms` are the token requests, and `failures` the answers that the first ones get."""

    def answer(request):
        if request.path != "/token":
            return 200 if request.headers.get("authorization") == "Bearer issued" else 401, {}
        server.forms.append(dict(parse_qsl(request.body.decode())))
        return server.failures.pop()(request) if server.failures else (200, {"access_token": "issued"})

    with api(answer) as server:
        server.forms, server.failures, server.token_url = [], [], f"{server.url}/token"
        yield server


def call(server, auth):
    with toolspan.load(SPEC, base_url=server.url, auth={"token_url": server.token_url} | auth) as tools:
        return tools.call("me")


def verified(server, token, algorithm="RS256", audience=None):
    """The claims that are the same each time."""
    key, required = jwt.Key.load(KEYS[algorithm].public_key(), algorithm), {"require": ["exp", "iat", "jti"]}
    claims = jwt.decode(token, key, [algorithm], required, audience=audience or server.token_url)
    assert 0 < claims["exp"] - claims["iat"] <= 300
    return {name: value for name, value in claims.items() if name not in ("exp", "iat", "jti", "aud")}


@pytest.fixture
def account(server):
    return {
        "type": "service_account",
        "project_id": "shop",
        "private_key_id": "0a1b2c",
        "private_key": pem(),
        "client_email": "agent@shop.iam.example.com",
        "client_id": "1234567890",
        "auth_uri": "https://example.com/o/oauth2/auth",
        "token_uri": server.token_url,
        "auth_provider_x509_cert_url": "https://example.com/certs",
        "client_x509_cert_url": "https://example.com/x509",
        "universe_domain": "googleapis.com",
    }


@pytest.mark.parametrize("algorithm", KEYS)
def test_a_key_stands_in_for_the_clients_secret(server, algorithm):
    stated = {"algorithm": algorithm} if KEYS[algorithm] is RSA and algorithm != "RS256" else {}
    assert call(
        server, {"client_id": "app", "private_key": pem(KEYS[algorithm]), "key_id": "k1", **stated}
    ).ok
    [form] = server.forms
    token = form.pop("client_assertion")
    assert verified(server, token, algorithm) == {"iss": "app", "sub": "app"}
    assert jwt.get_unverified_header(token) == {"alg": algorithm, "typ": "JWT", "kid": "k1"}
    kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
    assert form == {"grant_type": "client_credentials", "client_id": "app", "client_assertion_type": kind}


def test_it_does_so_in_a_refresh_too(server):
    assert call(server, {"client_id": "app", "private_key": pem(), "refresh_token": "first"}).ok
    assert server.forms[0]["refresh_token"] == "first"
    assert verified(server, server.forms[0]["client_assertion"]) == {"iss": "app", "sub": "app"}


def test_the_grant_acts_as_its_subject(server):
    auth = {"client_id": "app", "private_key": pem(), "subject": "ann", "scopes": ["a", "b"]}
    assert call(server, auth | {"claims": {"aud": "login", "team": "x"}, "client_auth": "private_key_jwt"}).ok
    [form] = server.forms
    assert (form["grant_type"], form["scope"]) == (JWT_BEARER, "a b")
    assert verified(server, form["assertion"], audience="login") == {"iss": "app", "sub": "ann", "team": "x"}
    assert verified(server, form["client_assertion"]) == {"iss": "app", "sub": "app"}


@pytest.mark.parametrize("more", [{"scopes": ["a", "b"]}, {"scopes": ["a"], "subject": "ann@example.com"}])
def test_a_service_account_asks_as_googles_own_library_does(server, account, more):
    for auth in [account | more, {"private_key": json.dumps(account, indent=2), **more}]:
        with toolspan.load(SPEC, base_url=server.url, auth=auth) as tools:
            assert [tools.call("me").ok for _ in range(2)] == [True, True]
    googles = service_account.Credentials.from_service_account_info(account, **more)
    expected = googles._make_authorization_grant_assertion()
    claims = jwt.decode(expected, options={"verify_signature": False})
    assert len(server.forms) == 2
    for form in server.forms:
        assert form == {"grant_type": JWT_BEARER, "assertion": form["assertion"]}
        assert verified(server, form["assertion"]) == {
            name: claims[name] for name in claims.keys() - {"iat", "exp", "aud"}
        }
        assert jwt.get_unverified_header(form["assertion"]) == jwt.get_unverified_header(expected)


@pytest.mark.parametrize("algorithm", ["RS256", "ES256", "ES512"])
@pytest.mark.parametrize("form", [PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL])
def test_a_key_is_read_as_people_save_it(server, algorithm, form):
    text = pem(KEYS[algorithm], form)
    parameters = "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n"
    spellings = [
        text.replace("\n", end) for end in ("\n", "\r\n", "\\n", "\\r\\n", "\\\\n", " ", "", "\n    ")
    ]
    for spelling in [*spellings, json.dumps(text), f"\ufeff{text}", parameters + text]:
        assert call(server, {"client_id": "app", "private_key": spelling}).ok
        assert verified(server, server.forms[-1]["client_assertion"], algorithm)


def test_a_certificate_beside_the_key_is_named_by_its_thumbprint(server):
    issued = trustme.CA().issue_cert("app.test")
    assert call(
        server, {"client_id": "app", "private_key": issued.private_key_and_cert_chain_pem.bytes().decode()}
    ).ok
    thumbprint = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes()).fingerprint(
        hashes.SHA256()
    )
    header = jwt.get_unverified_header(server.forms[0]["client_assertion"])
    assert base64.urlsafe_b64decode(header["x5t#S256"] + "=") == thumbprint


@pytest.mark.parametrize(
    ("auth", "words"),
    [
        ({"private_key": pem(password=b"pw")}, "is encrypted"),
        ({"private_key": pem(form=PrivateFormat.TraditionalOpenSSL, password=b"pw")}, "is encrypted"),
        ({"private_key": pem()[:700]}, "damaged or cut short"),
        ({"private_key": pem(form=PrivateFormat.OpenSSH)}, "not in PKCS#8"),
        ({"private_key": pem(rsa.generate_private_key(65537, 1024))}, "fewer than 2048 bits"),
        ({"private_key": pem(ec.generate_private_key(ec.SECP256K1()))}, "is not for RSA"),
        ({"private_key": pem().replace("PRIVATE", "PUBLIC")}, "only a certificate or a public key"),
        ({"private_key": "key.pem"}, "not the text of a key"),
        ({"private_key": '{"type": "authorized_user"}'}, "neither PEM nor a service account's JSON"),
        (
            {"private_key": f'// Ours\n{{"client_email": "a", "private_key": {json.dumps(pem())}}}'},
            "neither PEM",
        ),
        ({"private_key": pem(), "algorithm": "ES256"}, "cannot sign with ES256"),
        ({"private_key": pem(), "client_id": None}, "needs `client_id`"),
        ({"client_auth": "private_key_jwt"}, "needs `private_key`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_key_that_cannot_serve_is_refused_at_load(auth, words):
    with pytest.raises(toolspan.ToolspanError, match=words) as raised:
        toolspan.load(SPEC, auth={"client_id": "app"} | auth)
    assert "MII" not in str(raised.value)


def test_a_damaged_key_gives_a_plain_error_or_a_good_signature(server):
    chance = random.Random(1)
    for _ in range(100):
        algorithm = chance.choice(["RS256", "ES256"])
        first, *lines, last = pem(
            KEYS[algorithm], chance.choice([PrivateFormat.PKCS8, PrivateFormat.TraditionalOpenSSL])
        ).splitlines()
        der = bytearray(base64.b64decode("".join(lines)))
        der[chance.randrange(chance.choice([40, len(der)]))] ^= 1 << chance.randrange(8)
        try:
            result = call(
                server, {"client_id": "app", "private_key": first + base64.b64encode(der).decode() + last}
            )
            text = result.text
        except toolspan.ToolspanError as error:
            result, text = None, str(error)
        if result and result.ok:
            assert verified(server, server.forms[-1]["client_assertion"], algorithm)
        else:
            assert "`private_key` that" in text or "the private key cannot sign" in text


def test_each_attempt_has_a_new_jwt_and_none_is_shown(server, caplog):
    caplog.set_level("INFO", "toolspan")
    server.failures += [lambda request: (400, {"error": request.body.decode()}), lambda _: (503, {})]
    result = call(server, {"client_id": "app", "private_key": pem(), "grant": "jwt_bearer"})
    tokens = {form["assertion"] for form in server.forms}
    assert (result.status, len(tokens)) == (400, 2)
    assert [token for token in tokens if token[:60] in result.text + caplog.text] == []


def test_a_catalog_moves_the_key_to_the_vault(server, account, tmp_path, vault):
    with toolspan.Catalog(tmp_path / "toolspan.json") as catalog:
        catalog.add_provider("notes", SPEC, base_url=server.url, credential=account | {"scopes": ["a"]})
        assert catalog.toolset().call("me").ok
        assert [found for found in catalog.check() if "token" in found.message] == []
    line = pem().splitlines()[1]
    assert (line in (tmp_path / "toolspan.json").read_text(), line in vault.read_text()) == (False, True)


def test_the_native_host_and_the_command_sign(server, account, tmp_path):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    (tmp_path / "account.json").write_text(
        json.dumps(account, indent=2), encoding="utf-8-sig", newline="\r\n"
    )
    assert (
        call_natively(tmp_path / "spec.json", {"base_url": server.url, "auth": account}, [("me", {})])[
            0
        ].outcome
        == "ok"
    )
    flags = [
        "--base-url",
        server.url,
        "--private-key",
        "file:account.json",
        "--subject",
        "ann",
        "--jwt-claim",
        "a=b",
    ]
    ran = command("call", "spec.json", "me", *flags, cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    own = {"iss": account["client_email"], "scope": "https://www.googleapis.com/auth/cloud-platform"}
    assert [verified(server, form["assertion"]) for form in server.forms] == [
        own,
        own | {"sub": "ann", "a": "b"},
    ]
