"""The files, variables and names that the manual's examples take for granted."""

import json
import os
from pathlib import Path
from unittest.mock import Mock

import httpx2
import trustme

import toolspan

TOKEN = "demo-token"
SECRETS = ["PETS_TOKEN", "SHOP_TOKEN", "MAIL_TOKEN", "ORDERS_TOKEN", "MCP_TOKEN", "SEALING_KEY"]
SECRETS += ["ISSUER_SECRET", "GIT_SECRET"]
QUESTION = {"role": "user", "content": "Order me a book."}
# What the page on `check` shows the finding of.
FLAWED = "openapi: 3.1.0\ninfo:\n  title: Pets\n  version: 1.0\npaths: {}\n"


def variables(spec):
    # No example may reach the keychain or the vault of whoever runs it.
    vault = {"XDG_CONFIG_HOME": str(Path.cwd()), "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
    return dict.fromkeys(SECRETS, TOKEN * 4) | vault | {"OPENAPI_URL": spec, "STORE_URL": "store.jsonl"}


def write_files(page, language, spec):
    document = httpx2.get(spec).json() | {"servers": [{"url": spec.removesuffix("/openapi.json")}]}
    if page == "auth":
        keys = {name: {"type": "apiKey", "in": "query", "name": name} for name in ["appId", "appKey"]}
        document["components"]["securitySchemes"] |= keys
    for name in ["openapi.json", "openapi.yaml", "api.yaml", "crm.yaml", "pets.yaml"]:
        Path(name).write_text(json.dumps(document))
    Path("rex.jpg").write_bytes(b"\xff\xd8\xff")
    if language == "console":
        Path("api.yaml").write_text(FLAWED)
    if page == "corrections":
        text = (Path(__file__).parents[2] / "docs/corrections.md").read_text()
        Path("fixes.yaml").write_text(text.split("```yaml\n")[1].split("```")[0])
    if page == "kubernetes":
        write_manifests(document)
    if page == "signing":
        account = {
            "type": "service_account",
            "client_email": "agent@example.com",
            "private_key": private_key(),
        }
        Path("account.json").write_text(
            json.dumps(account | {"token_uri": spec.replace("openapi.json", "token")})
        )
    if page == "review":
        # The API has gained an operation since it was imported.
        earlier = document | {
            "paths": {path: item for path, item in document["paths"].items() if path != "/books"}
        }
        Path("shop.json").write_text(json.dumps(earlier))
        toolspan.Catalog("toolspan.json").add_provider("shop", "shop.json")
        Path("shop.json").write_text(json.dumps(document))


def private_key():
    return trustme.CA().private_key_pem.bytes().decode()


def write_manifests(document):
    api = {"url": document["servers"][0]["url"], "openApiSchema": {"value": document}}
    Path("manifests").mkdir()
    for kind, name, fields in [
        ("AgentTool", "orders", {"type": "openapi", "description": "Orders in the web shop", "openApi": api}),
        ("Agent", "support", {"tools": [{"toolRef": {"name": "orders"}}]}),
    ]:
        head = {"apiVersion": "agent.flokoa.ai/v1alpha1", "kind": kind, "metadata": {"name": name}}
        Path(f"manifests/{name}.json").write_text(json.dumps(head | {"spec": fields}))


def names(page, spec, stack):
    """The globals of a page's Python. `stack` closes what needs it."""
    origin = spec.removesuffix("/openapi.json")
    common = {
        "toolspan": toolspan,
        "tools": stack.enter_context(toolspan.load(spec)),
        "catalog": toolspan.Catalog("toolspan.json"),
        **dict.fromkeys(["spec", "SPEC"], spec),
        "token": TOKEN,
    }
    match page:
        case "auth":
            return common | {
                **dict.fromkeys(["app_id", "app_key", "client_id", "secret", "a", "b"], TOKEN),
                **dict.fromkeys(["github", "jira"], "openapi.json"),
                "spec": "openapi.json",
                "client": {"type": "oauth2", "client_id": "shop", "token_url": f"{origin}/token"},
                "vault": Mock(**{"load.return_value": "first"}),
                "user": type("User", (str,), {"token": TOKEN})("ann"),
                "arguments": {},
            }
        case "frameworks":
            from agents import Agent

            return common | {"Agent": Agent}
        case "kubernetes":
            return common | {"os": os}
        case "respond":
            from anthropic import Anthropic

            client = stack.enter_context(Anthropic(base_url=origin, api_key="none"))
            response = client.messages.create(model="scripted", max_tokens=1, messages=[QUESTION])
            conversation = {"model": "scripted", "messages": [QUESTION], "response": response}
            return common | conversation | {"client": client, "ask_the_user": lambda request: True}
        case "secrets":
            return common | {"my_secrets": {}}
        case "sign-in":
            request = Mock()

            def redirect(url):
                request.url = httpx2.get(url).headers["location"]

            application = {"session": {}, "request": request, "redirect": redirect}
            return common | application | {"client_id": "my-app", "secret": TOKEN}
        case "signing":
            keys = dict.fromkeys(["key_id", "secret", "client_id"], TOKEN)
            return common | keys | {"pem": private_key(), "scopes": ["read"]}
    return common
