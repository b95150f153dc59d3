"""Definitions, judged by the providers' own SDKs. The core's tests check the rules that these miss."""

import anthropic
import botocore.session
import pytest
from botocore.validate import ParamValidator
from google.genai.types import FunctionDeclaration
from mcp_types import _v2025_11_25, _v2026_07_28
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam
from pydantic import TypeAdapter
from test_cases import CASES

import toolspan


@pytest.fixture(scope="module")
def toolsets():
    return [toolspan.load(case["spec"]) for case in CASES if isinstance(case["spec"], dict)]


@pytest.fixture(params=[False, True], ids=["plain", "strict"])
def definitions(request, toolsets):
    return lambda dialect: [
        entry for tools in toolsets for entry in tools.definitions(dialect, strict=request.param)
    ]


@pytest.mark.parametrize(
    ("dialect", "envelope"),
    [
        ("openai", ChatCompletionFunctionToolParam),
        ("openai-responses", FunctionToolParam),
        ("anthropic", anthropic.types.ToolParam),
    ],
)
def test_no_key_is_missing_or_unknown(definitions, dialect, envelope):
    adapter = TypeAdapter(envelope)
    for entry in definitions(dialect):
        assert adapter.validate_python(entry).keys() == entry.keys()


def test_anthropic_can_transform_each_strict_schema(toolsets):
    strict = [
        entry
        for tools in toolsets
        for entry in tools.definitions("anthropic", strict=True)
        if entry.get("strict")
    ]
    assert len(strict) > len(toolsets) * 0.8
    for entry in strict:
        assert (
            anthropic.transform_schema(entry["input_schema"])["properties"].keys()
            == entry["input_schema"]["properties"].keys()
        )


def test_gemini(definitions):
    for entry in definitions("gemini"):
        assert FunctionDeclaration(**entry).parameters_json_schema == entry["parametersJsonSchema"]


def test_bedrock(definitions):
    shape = (
        botocore.session.get_session()
        .get_service_model("bedrock-runtime")
        .operation_model("Converse")
        .input_shape
    )
    report = ParamValidator().validate(
        {"modelId": "model", "toolConfig": {"tools": definitions("bedrock")}}, shape
    )
    assert report.generate_report() == ""


@pytest.mark.parametrize("revision", [_v2025_11_25, _v2026_07_28])
def test_mcp(definitions, revision):
    for entry in definitions("mcp"):
        assert revision.Tool.model_validate(entry).model_dump(by_alias=True, exclude_unset=True) == entry
