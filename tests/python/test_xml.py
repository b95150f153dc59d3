"""XML bodies, as another parser reads them, and beside those that Amazon's own SDK writes."""

import random
import xml.etree.ElementTree as ET

import pytest
from botocore.serialize import create_serializer
from botocore.session import Session
from loopback import api

import toolspan

TEXT = {"type": "string"}
NOTE = {
    "type": "object",
    "xml": {"name": "note", "namespace": "urn:notes"},
    "properties": {
        "label": {**TEXT, "xml": {"attribute": True}},
        "lines": {"type": "array", "items": TEXT},
        "source": {"type": "object", "properties": {"code": {**TEXT, "xml": {"nodeType": "cdata"}}}},
        "meta": {"type": "object", "additionalProperties": TEXT},
    },
}
PIECES = [*"<>&\"' \t\r\n:=/aé😀\x85\u2028", "]]>", "<![CDATA[", "&#0;", "<!--", "?>", "xmlns"]


def taking(schema, media_type="application/xml"):
    body = {"required": True, "content": {media_type: {"schema": schema}}}
    return {"openapi": "3.2.0", "paths": {"/notes": {"post": {"operationId": "add", "requestBody": body}}}}


def test_any_text_arrives_as_it_was_given():
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randrange(1, 8)))

    with api() as server:
        tools = toolspan.load(taking(NOTE), base_url=server.url, require_approval=False)
        for _ in range(100):
            label, lines, code = text(), [text(), text()], text()
            assert tools.call("add", {"label": label, "lines": lines, "source": {"code": code}}).ok
            root = ET.fromstring(server.seen[-1].body)
            assert (root.tag, root.attrib) == ("{urn:notes}note", {"label": label})
            assert [child.text for child in root] == [*lines, code]


def test_a_key_is_one_element_or_is_refused():
    chance, tools, sent = random.Random(2), toolspan.load(taking(NOTE), base_url="https://api.test"), 0
    for _ in range(300):
        key = "".join(chance.choices(["a", "é", "_", "-", "1", *'<>: "/='], k=chance.randrange(4)))
        try:
            body = tools.request("add", {"meta": {key: "v"}}).body
        except toolspan.ToolspanError as error:
            if "cannot be a name in XML" not in str(error):
                raise
        else:
            assert [(entry.tag, entry.text) for entry in ET.fromstring(body)[0]] == [
                (f"{{urn:notes}}{key}", "v")
            ]
            sent += 1
    assert sent > 10


def test_the_declaration_names_the_charset():
    tools = toolspan.load(taking(NOTE, "text/xml; charset=ISO-8859-1"), base_url="https://api.test")
    body = tools.request("add", {"label": "é"}).body
    assert b"\xe9" in body
    assert ET.fromstring(body).get("label") == "é"
    with pytest.raises(toolspan.ToolspanError, match="cannot hold"):
        tools.request("add", {"label": "😀"})


def test_utf_16_is_refused_with_a_way_out():
    spec = taking(NOTE, "text/xml; charset=utf-16")
    with pytest.raises(toolspan.ToolspanError, match="`media_type` in UTF-8"):
        toolspan.load(spec, base_url="https://api.test").request("add", {"label": "é"})
    with pytest.raises(toolspan.ToolspanError, match="`media_type` in UTF-8"):
        toolspan.load(spec, base_url="https://api.test").request("add", {"body": "<note/>"})
    own = {"add": {"media_type": "text/xml; charset=utf-8"}}
    request = toolspan.load(spec, base_url="https://api.test", tools=own).request("add", {"label": "é"})
    assert request.headers["content-type"] == "text/xml; charset=utf-8"
    assert ET.fromstring(request.body).get("label") == "é"


@pytest.mark.parametrize(("charset", "text"), [("ISO-8859-1", "€"), ("us-ascii", "é")])
def test_a_character_that_a_parser_would_misread_is_refused(charset, text):
    tools = toolspan.load(taking(NOTE, f"text/xml; charset={charset}"), base_url="https://api.test")
    with pytest.raises(toolspan.ToolspanError, match="cannot hold"):
        tools.request("add", {"label": text})


def test_an_approver_sees_the_document_without_a_secret():
    secret = "k&y<of>the-api-0123"
    tools = toolspan.load(taking(NOTE), base_url="https://api.test", auth={"type": "bearer", "token": secret})
    body = tools.call("add", {"label": secret, "lines": [secret, "hello"]}).request.body
    assert [ET.fromstring(body).get("label"), *(line.text for line in ET.fromstring(body))] == [
        "***",
        "***",
        "hello",
    ]


def test_a_document_with_no_root_is_text_and_says_why():
    tools = toolspan.load(taking({"properties": {"surname": TEXT}}), base_url="https://api.test")
    assert "surname" in tools["add"].input_schema["properties"]["body"]["description"]
    assert [(note.code, "`xml.name`" in note.message) for note in tools.diagnostics] == [
        ("xml_as_text", True)
    ]
    spec = taking({"properties": {"surname": TEXT}}, "application/json")
    with pytest.raises(toolspan.ToolspanError, match=r"xml\.name"):
        toolspan.load(spec, tools={"add": {"media_type": "application/xml"}})


def test_no_member_passes_for_a_pinned_one():
    user = {"$ref": "#/components/schemas/User"}
    inline = {"xml": {"nodeType": "none"}, "properties": {"User": TEXT}}
    spec = taking(named("note", owner=user, reader=user, extra=inline))
    spec["components"] = {"schemas": {"User": TEXT}}
    tools = toolspan.load(spec, base_url="https://api.test", pins={"owner": "me"})
    assert tools.request("add", {}).body.endswith(b"<note><User>me</User></note>")
    for arguments in [{"reader": "you"}, {"extra": {"User": "you"}}]:
        with pytest.raises(toolspan.ToolspanError, match="the element `User`, as `owner` is"):
            tools.request("add", arguments)


def test_a_list_that_is_pinned_empty_keeps_its_name():
    roles = {"type": "array", "items": TEXT | {"xml": {"name": "role"}}}
    spec = taking(named("note", roles=roles, more=roles))
    tools = toolspan.load(spec, base_url="https://api.test", pins={"roles": []})
    with pytest.raises(toolspan.ToolspanError, match="the element `role`, as `roles` is"):
        tools.request("add", {"more": ["admin"]})


def test_text_is_refused_if_a_pin_has_the_argument_name_of_a_member():
    spec = taking({"properties": {"user-id": TEXT}})
    spec["paths"]["/notes"]["post"]["parameters"] = [{"name": "user-id", "in": "query", "schema": TEXT}]
    tools = toolspan.load(spec, base_url="https://api.test", pins={"user_id": "me"})
    with pytest.raises(toolspan.ToolspanError, match="a value in it is fixed"):
        tools.request("add", {"body": "<note><user-id>you</user-id></note>"})


def test_a_document_is_told_from_a_member_called_body():
    tools = toolspan.load(taking(named("note", body=TEXT)), base_url="https://api.test")
    document = '<?xml version="1.0"?><!-- not <this> --><note><body>a</body></note>\n'
    assert tools.request("add", {"body": document}).body == document.encode()
    for text in ["<note> is a tag", "<!-- <note> --><p/>"]:
        assert ET.fromstring(tools.request("add", {"body": text}).body).findtext("body") == text


def test_a_null_document_is_none():
    tools = toolspan.load(taking(NOTE), base_url="https://api.test")
    assert ET.fromstring(tools.request("add", {"body": None, "label": "a"}).body).attrib == {"label": "a"}


def from_amazon(service, version, action, members, shapes):
    """A spec in the manner of aws2openapi."""
    spec = taking({"type": "object", "properties": members}, "text/xml")
    spec["paths"]["/notes"]["post"]["operationId"] = action
    origin = [{"converter": {"url": "https://github.com/mermade/aws2openapi"}}]
    info = {"version": version, "x-serviceName": service, "x-origin": origin}
    spec |= {"openapi": "3.0.0", "info": info, "components": {"schemas": shapes}}
    return toolspan.load(spec, base_url="https://api.test")


def tree(element):
    return element.tag, element.attrib, element.text or "", [tree(child) for child in element]


def by_botocore(service, action, parameters):
    model = Session().get_service_model(service).operation_model(action)
    return create_serializer("rest-xml", include_validation=False).serialize_to_request(parameters, model)[
        "body"
    ]


def named(name, **members):
    return {"type": "object", "properties": members, "xml": {"name": name}}


def test_amazons_bodies_are_those_of_its_sdk():
    payload = {"xml": {"namespace": "http://s3.amazonaws.com/doc/2006-03-01/"}}
    objects = {
        "type": "array",
        "items": {"properties": {"Key": TEXT}},
        "xml": {"wrapped": False, "name": "Object"},
    }
    members = {"Delete": {"properties": {"Objects": objects}}}
    s3 = from_amazon("s3", "2006-03-01", "DeleteObjects", members, {"DeleteObjectsRequest": payload})
    given = {"Delete": {"Objects": [{"Key": "a&b"}, {"Key": "c"}]}}
    theirs = by_botocore("s3", "DeleteObjects", {"Bucket": "b", **given})
    assert tree(ET.fromstring(s3.request("DeleteObjects", given).body)) == tree(ET.fromstring(theirs))

    action, members = "ChangeTagsForResource", {"AddTags": {"type": "array", "items": named("Tag", Key=TEXT)}}
    route53 = from_amazon("route53", "2013-04-01", action, members, {f"{action}Request": {}})
    given = {"AddTags": [{"Key": "a"}]}
    theirs = by_botocore("route53", action, {"ResourceType": "hostedzone", "ResourceId": "z", **given})
    assert tree(ET.fromstring(route53.request(action, given).body)) == tree(ET.fromstring(theirs))


def test_amazons_maps_are_those_of_its_sdk():
    given, schema = {"a key": "a value"}, {"type": "object", "additionalProperties": TEXT}
    for name in ["UserMetadata", "NewObjectMetadata", "S3PutObjectCopy", "Operation"]:
        given, schema = {name: given}, {"properties": {name: schema}}
    tools = from_amazon(
        "s3control", "2018-08-20", "CreateJob", schema["properties"], {"CreateJobRequest": {}}
    )
    theirs = by_botocore("s3control", "CreateJob", {"AccountId": "1", **given})
    assert tree(ET.fromstring(tools.request("CreateJob", given).body)) == tree(ET.fromstring(theirs))


def test_amazons_subresources_have_no_value():
    def flag(name, **limits):
        return {"name": name, "in": "query", "required": True, "schema": {"type": "boolean", **limits}}

    get = {"operationId": "tags", "parameters": [flag("force"), flag("tagging", enum=[True])]}
    spec = {"openapi": "3.0.0", "paths": {"/bucket#tagging&force": {"get": get}}}
    catalog = toolspan.Catalog()
    catalog.add_provider("s3", spec, base_url="https://api.test")
    for tools in [toolspan.load(spec, base_url="https://api.test"), catalog.toolset()]:
        assert tools.request("tags", {"force": True}).url == "https://api.test/bucket?tagging&force=true"


def test_what_amazon_only_labels_as_xml_stays_text():
    s3 = from_amazon("s3", "2006-03-01", "PutObject", {"Body": TEXT}, {"PutObjectRequest": {}})
    assert s3.request("PutObject", {"body": "any text"}).body == b"any text"


def test_a_strict_model_leaves_a_member_out_with_null():
    note = {**NOTE, "properties": {name: NOTE["properties"][name] for name in ["label", "lines", "source"]}}
    tools = toolspan.load(taking(note), base_url="https://api.test")
    assert tools.definitions("openai", strict=True)[0]["function"]["strict"]
    body = tools.request("add", {"label": None, "lines": None, "source": {"code": None}}).body
    assert tree(ET.fromstring(body)) == ("{urn:notes}note", {}, "", [("{urn:notes}source", {}, "", [])])


def test_a_tools_media_type_asks_for_xml():
    for offered in [{}, {"application/xml": {"schema": NOTE}}]:
        spec = taking(NOTE, "application/json")
        spec["paths"]["/notes"]["post"]["requestBody"]["content"] |= offered
        tools = toolspan.load(
            spec, base_url="https://api.test", tools={"add": {"media_type": "application/xml"}}
        )
        assert ET.fromstring(tools.request("add", {"label": "a"}).body).attrib == {"label": "a"}
