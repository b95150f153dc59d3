"""An OAuth 2 authorization server built on Authlib, with an API that it protects.

It prints its address. Refresh tokens rotate, and each works once.
"""

import logging
import os
import secrets
import threading
from dataclasses import dataclass

from authlib.integrations.flask_oauth2 import AuthorizationServer, ResourceProtector, current_token
from authlib.oauth2.rfc6749 import ClientMixin, TokenMixin, grants
from authlib.oauth2.rfc6750 import BearerTokenValidator
from flask import Flask, request
from werkzeug.serving import make_server

# Characters that must be form-encoded, also inside Basic.
CLIENT_SECRET = "client+secret/%41:é"
PASSWORDS = {"ann": "ann's secret&more", "bob": "bob's secret"}
AUTH_METHODS = ["client_secret_basic", "client_secret_post"]


@dataclass
class Client(ClientMixin):
    """Its id is the one way in which it may send its secret."""

    id: str

    def get_client_id(self):
        return self.id

    def get_allowed_scope(self, scope):
        return scope or ""

    def check_client_secret(self, client_secret):
        return client_secret == CLIENT_SECRET

    def check_endpoint_auth_method(self, method, endpoint):
        return method == self.id

    def check_grant_type(self, grant_type):
        return True


@dataclass
class Token(TokenMixin):
    serial: int
    user: str | None
    scope: str
    audience: str | None = None

    def check_client(self, client):
        return True

    def get_scope(self):
        return self.scope

    def get_expires_in(self):
        return 3600

    def is_expired(self):
        return False

    def is_revoked(self):
        return False


issued: list[Token] = []
access_tokens: dict[str, Token] = {}
refresh_tokens: dict[str, Token] = {}
# Since the last sign-in.
counts = {"refreshes": 0, "reuses": 0}
may_answer, is_holding = threading.Event(), threading.Event()
may_answer.set()


def save_token(token, asked):
    record = Token(len(issued), asked.user, token.get("scope", ""), asked.form.get("audience"))
    issued.append(record)
    access_tokens[token["access_token"]] = record
    if "refresh_token" in token:
        refresh_tokens[token["refresh_token"]] = record


class ClientCredentials(grants.ClientCredentialsGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS


class Password(grants.ResourceOwnerPasswordCredentialsGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS

    def authenticate_user(self, username, password):
        return username if PASSWORDS.get(username) == password else None


class Refresh(grants.RefreshTokenGrant):
    TOKEN_ENDPOINT_AUTH_METHODS = AUTH_METHODS
    INCLUDE_NEW_REFRESH_TOKEN = True

    def authenticate_refresh_token(self, refresh_token):
        record = refresh_tokens.pop(refresh_token, None)
        counts["refreshes" if record else "reuses"] += 1
        return record

    def authenticate_user(self, refresh_token):
        return refresh_token.user

    def revoke_old_credential(self, refresh_token):
        """It was spent when it was looked up."""


class Validator(BearerTokenValidator):
    def authenticate_token(self, token_string):
        return access_tokens.get(token_string)


app = Flask(__name__)
app.config["OAUTH2_REFRESH_TOKEN_GENERATOR"] = True
server = AuthorizationServer(app, query_client=Client, save_token=save_token)
for grant in (ClientCredentials, Password, Refresh):
    server.register_grant(grant)
protected = ResourceProtector()
protected.register_token_validator(Validator())


@app.post("/token")
def token():
    response = server.create_token_response()
    if not may_answer.is_set():
        is_holding.set()
        may_answer.wait(60)
    return response


@app.get("/hold")
def hold():
    """Token requests are acted on, but not answered until /release."""
    is_holding.clear()
    may_answer.clear()
    return {}


@app.get("/held")
def held():
    """Answers once a token request is being held."""
    return {"is_held": is_holding.wait(60)}


@app.get("/release")
def release():
    may_answer.set()
    return {}


@app.get("/counts")
def counted():
    return counts


@app.get("/me")
@protected("read")
def me():
    return vars(current_token)


@app.get("/sign-in")
def sign_in():
    """Stands for the consent in a browser that gives a program its first refresh token."""
    refresh = secrets.token_urlsafe()
    refresh_tokens[refresh] = Token(-1, request.args.get("user", "ann"), "read")
    counts.update(refreshes=0, reuses=0)
    return {"refresh_token": refresh}


@app.get("/expire")
def expire():
    access_tokens.clear()
    return {"issued": len(issued)}


@app.get("/openapi.json")
def spec():
    flows = {"clientCredentials": {"tokenUrl": "/token", "scopes": {"read": "Read"}}}
    return {
        "openapi": "3.1.0",
        "paths": {"/me": {"get": {"operationId": "me", "security": [{"oauth": ["read"]}]}}},
        "components": {"securitySchemes": {"oauth": {"type": "oauth2", "flows": flows}}},
    }


if __name__ == "__main__":
    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    http = make_server("127.0.0.1", 0, app, threaded=True)
    print(f"http://127.0.0.1:{http.server_port}", flush=True)
    http.serve_forever()
