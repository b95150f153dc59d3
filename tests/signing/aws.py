"""botocore as the judge of AWS signatures, and seeded calls for it to judge."""

import hashlib
import random
import re
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

KEY = {"access_key_id": "AKIDEXAMPLE", "secret_access_key": "wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY"}
AUTHORIZATION = re.compile(
    r"AWS4-HMAC-SHA256 Credential=[^/]+/\d{8}/(?P<region>[^/]+)/(?P<service>[^/]+)/aws4_request, "
    r"SignedHeaders=(?P<names>\S+), Signature=\w{64}"
)
PIECES = [*"aZ09-_.~ +%/&=?#:@,;!*'()[]|^\"<>{}$`", "é", "日本", "😀", "%2F", "%zz", "  ", "a-b", "a.b"]


def fault_in(request):
    """None if AWS would take the request, which is a `loopback.Seen`."""
    stated = AUTHORIZATION.fullmatch(request.headers.get("authorization", ""))
    if not stated:
        return "it has no signature"
    names, target = stated["names"].split(";"), urlsplit("http://host" + request.path)
    ours = {name for name in request.headers if re.match("x-(?!amzn-trace-id)|host$|content-type$", name)}
    if ours - set(names):
        return f"{ours - set(names)} are not signed"
    digest = request.headers.get("x-amz-content-sha256")
    if digest not in (None, "UNSIGNED-PAYLOAD", hashlib.sha256(request.body).hexdigest()):
        return "the body's digest is wrong"
    is_s3 = stated["service"] == "s3"
    has_dots = {".", ".."} & set(unquote(target.path).split("/"))
    if is_s3 and not (digest and (has_dots or target.path == quote(unquote(target.path), safe="/~"))):
        return "S3 would miss the digest, or encode the path in another way"

    credentials = Credentials(*KEY.values(), request.headers.get("x-amz-security-token"))
    signer = (S3SigV4Auth if is_s3 else SigV4Auth)(credentials, stated["service"], stated["region"])
    headers = {name: request.headers[name].encode("latin-1").decode() for name in names}
    # botocore signs a query in the URL as it is, and encodes one that comes apart from it.
    for url, params in [(target.geturl(), {}), (f"http://host{target.path}", parse_qsl(target.query, True))]:
        twin = AWSRequest(request.method, url, headers, request.body, params)
        twin.context["timestamp"] = request.headers["x-amz-date"]
        canonical = signer.canonical_request(twin)
        signer._inject_signature_to_request(
            twin, signer.signature(signer.string_to_sign(twin, canonical), twin)
        )
        if twin.headers["authorization"] != stated[0]:
            return f"botocore signs this:\n{canonical}"
    return None


def judge(request):
    fault = fault_in(request)
    return (403, {"message": fault}) if fault else (200, {})


def parameter(name, place, schema=None, **more):
    return {"name": name, "in": place, "schema": schema or {"type": "string"}, **more}


def operation(name, media_type=None, schema=None):
    texts = {"type": "array", "items": {"type": "string"}}
    parameters = [
        parameter("key", "path", required=True),
        parameter("tag", "query", texts),
        parameter("tag-list", "query", texts, explode=False),
        parameter("Raw", "query", allowReserved=True),
        parameter("filter", "query", {"type": "object"}, style="deepObject", explode=True),
        parameter("X-Amz-Meta-Note", "header"),
        parameter("x-other", "header"),
    ]
    body = {"requestBody": {"content": {media_type: {"schema": schema}}}} if media_type else {}
    return {"operationId": name, "parameters": parameters, **body}


NOTE = {"type": "object", "properties": {"note": {"type": "string"}}}
SPEC = {
    "openapi": "3.1.0",
    "info": {"title": "Things", "version": "1"},
    "paths": {
        "/things/{key}": {"get": operation("plain"), "post": operation("json", "application/json", NOTE)},
        "/a//b:c/$default/{key}/": {"post": operation("form", "application/x-www-form-urlencoded", NOTE)},
        "/é ü/{key}?acl&b=1": {"delete": operation("bare")},
        "/files/{key}": {
            "post": operation("file", "application/octet-stream", {"type": "string", "format": "binary"})
        },
    },
}


def calls(seed, count):
    """Each is a tool's name and its arguments."""
    chance = random.Random(seed)

    def text(shortest=0):
        return "".join(chance.choices(PIECES, k=chance.randint(shortest, 5)))

    def call():
        name = chance.choice(["plain", "json", "form", "bare"])
        optional = {
            "tag": [text() for _ in range(chance.randint(1, 4))],
            "tag_list": [text(1).replace(",", "_") for _ in range(2)],
            "Raw": text(),
            "filter": {"a": text(), "a b": text(), "é": text()},
            "X_Amz_Meta_Note": f"a{text()}\t z",
            "x_other": f"b{text()}c",
            **({"note": text()} if name in ("json", "form") else {}),
        }
        chosen = {key: value for key, value in optional.items() if chance.random() < 0.6}
        return name, {"key": f"k{text()}", **chosen}

    return [call() for _ in range(count)]
