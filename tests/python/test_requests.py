"""What the case files cannot express: a call's context, printing, and exact bytes."""

import pytest

import toolspan


def toolset(operation, **options):
    spec = {"openapi": "3.1.0", "paths": {"/x": {"post": {"operationId": "run", **operation}}}}
    return toolspan.load(spec, **{"base_url": "https://api.test", **options})


def taking(media_type, schema):
    return toolset({"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}})


@pytest.mark.parametrize("empty", ["", [], [None], {}])
def test_an_empty_context_value_does_not_widen_a_call(empty):
    tools = toolset({"parameters": [{"name": "ids", "in": "query"}]}, from_context={"ids": "allowed"})
    assert tools.request("run", context={"allowed": 0}).url == "https://api.test/x?ids=0"
    with pytest.raises(toolspan.ToolspanError, match="an empty `allowed`"):
        tools.request("run", context={"allowed": empty})


def test_a_key_in_the_base_url_is_masked():
    request = toolset({}, base_url="https://api.test/?api_key=s3cret-value&v=2").request("run")
    assert request.url == "https://api.test/x?api_key=s3cret-value&v=2"
    assert "api_key=***&v=2" in str(request)


def test_text_is_sent_in_its_charset():
    tools = taking("text/plain; charset=iso-8859-1", {"type": "string"})
    assert tools.request("run", {"body": "é"}).body == b"\xe9"


def test_a_whole_number_in_a_union_loses_its_point():
    schema = {"properties": {"n": {"anyOf": [{"type": "integer"}, {"type": "string"}]}}}
    assert taking("application/json", schema).request("run", {"n": 5.0}).body == b'{"n":5}'


def test_multipart_related_keeps_its_type():
    tools = taking('multipart/related; type="application/json"', {"properties": {"a": {"type": "object"}}})
    label = dict(tools.request("run", {"a": {}}).headers)["content-type"]
    assert label.startswith('multipart/related; type="application/json"; boundary=')
