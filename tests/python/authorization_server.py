"""An API and its authorization server, which answers in forms and refuses with status 200, as GitHub does."""

import base64
import hashlib
import itertools
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit

from loopback import SPEC, api

FLOWS = {
    "authorizationCode": {
        "authorizationUrl": "/authorize",
        "tokenUrl": "/token",
        "scopes": {"notes": "All notes"},
    },
    "deviceAuthorization": {"deviceAuthorizationUrl": "/device", "tokenUrl": "/token", "scopes": {}},
}


class AuthorizationServer:
    def __init__(self):
        self.user = "ann"
        """Who is at the browser. With None, that person denies."""
        self.gives_refresh_token = True
        self.codes, self.refresh_tokens, self.access_tokens = {}, {}, {}
        self._numbers = itertools.count()

    def spec(self, *flows):
        scheme = {"type": "oauth2", "flows": {name: FLOWS[name] for name in flows or FLOWS}}
        rest = {"servers": [{"url": self.url}], "security": [{"oauth": []}]}
        return SPEC | rest | {"components": {"securitySchemes": {"oauth": scheme}}}

    def answer(self, request):
        url = urlsplit(request.path)
        fields = dict(parse_qsl(url.query or request.body.decode()))
        match url.path:
            case "/authorize":
                code = self._new("code", self.codes, (self.user, fields["code_challenge"]))
                back = {"code": code} if self.user else {"error": "access_denied"}
                location = f"{fields['redirect_uri']}?{urlencode(back | {'state': fields['state']})}"
                return 302, b"", {"location": location}
            case "/device":
                page = {"verification_uri": f"{self.url}/activate", "user_code": "WDJB-MJHT"}
                return form(page | {"device_code": "device-code", "interval": 1, "expires_in": 60})
            case "/token":
                return form(self._tokens(fields))
            case "/me":
                user = self.access_tokens.get(
                    request.headers.get("authorization", "").removeprefix("Bearer ")
                )
                return (200, {"user": user}) if user else (401, {})
        return 404, {}

    def _tokens(self, fields):
        if "code" in fields:
            user, challenge = self.codes.pop(fields["code"], (None, None))
            digest = hashlib.sha256(fields["code_verifier"].encode()).digest()
            user = user if base64.urlsafe_b64encode(digest).decode().rstrip("=") == challenge else None
        elif "refresh_token" in fields:
            user = self.refresh_tokens.pop(fields["refresh_token"], None)
        else:
            user = self.user
        if not user:
            return {"error": "access_denied" if "device_code" in fields else "bad_verification_code"}
        tokens = {"access_token": self._new("access", self.access_tokens, user)}
        if self.gives_refresh_token:
            tokens["refresh_token"] = self._new("refresh", self.refresh_tokens, user)
        return tokens

    def _new(self, kind, issued, value):
        token = f"{kind}-token-{next(self._numbers)}"
        issued[token] = value
        return token


def form(fields):
    return 200, urlencode(fields).encode(), {"content-type": "application/x-www-form-urlencoded"}


@contextmanager
def authorization_server():
    server = AuthorizationServer()
    with api(server.answer) as listening:
        server.url, server.seen = listening.url, listening.seen
        yield server
