"""A pin that is taken from a claim reaches the API whole, and with no rival."""

import pytest

import toolspan

OWNER = {"name": "owner", "in": "query", "schema": {"type": "string"}}
FILTER = {"name": "filter", "in": "query", "schema": {"type": "object", "properties": {"owner.name": {}}}}
NOTE = {"type": "object", "properties": {"owner": {"type": "string"}}, "additionalProperties": True}
ANN = {"claims": {"sub": "ann"}}


def load(**options):
    operations = {"get": {"operationId": "find", "parameters": [OWNER, FILTER]}}
    for method, media_type in {
        "post": "application/x-www-form-urlencoded",
        "put": "multipart/form-data",
    }.items():
        operations[method] = {
            "operationId": method,
            "requestBody": {"content": {media_type: {"schema": NOTE}}},
        }
    spec = {"openapi": "3.1.0", "paths": {"/notes": operations}}
    return toolspan.load(spec, base_url="https://notes.test", **options)


@pytest.mark.parametrize("blank", [" ", "\t", [""], {"id": " "}])
@pytest.mark.parametrize(
    "options", [{"from_context": {"owner": "claims.org"}}, {"headers": {"X-Tenant": "{{claims.org}}"}}]
)
def test_a_blank_claim_is_a_missing_one(options, blank):
    with pytest.raises(toolspan.ToolspanError, match=r"has an empty `claims.org`, .* is taken from$"):
        load(**options).request("find", context={"claims": {"org": blank}})


@pytest.mark.parametrize("name", ["Owner", "owner[]", "OWNER[0]", " owner", "owner.id"])
@pytest.mark.parametrize(("tool", "argument"), [("find", "filter"), ("post", "body"), ("put", "body")])
def test_no_member_passes_for_the_pin(tool, argument, name):
    result = load(from_context={"owner": "claims.sub"}).call(tool, {argument: {name: "bob"}}, context=ANN)
    assert result.outcome == "invalid_arguments"
    assert f"cannot set `{name}`" in result.text


def test_other_members_and_those_of_the_spec_are_sent():
    members = {"owner.name": "A", "co_owner": "B"}
    request = load(from_context={"owner": "claims.sub"}).request("find", {"filter": members}, context=ANN)
    assert request.url == "https://notes.test/notes?owner=ann&owner.name=A&co_owner=B"
