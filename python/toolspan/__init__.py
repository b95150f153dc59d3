"""Turns an OpenAPI document into tools that an AI agent can call, and runs those calls safely."""

from ._check import acheck, check
from ._errors import ToolspanError
from ._load import LoadOptions, aload, from_env, load, parse
from ._request import Proposal, Request
from ._respond import RespondOptions, Turn
from ._result import Result
from ._tool import Tool
from ._toolset import Toolset, combine
from ._types import (
    Argument,
    Auth,
    Credential,
    Diagnostic,
    Dialect,
    Filters,
    Finding,
    Location,
    LogEntry,
    Outcome,
    Paging,
    ToolOptions,
)

__all__ = [
    "Argument",
    "Auth",
    "Credential",
    "Diagnostic",
    "Dialect",
    "Filters",
    "Finding",
    "LoadOptions",
    "Location",
    "LogEntry",
    "Outcome",
    "Paging",
    "Proposal",
    "Request",
    "RespondOptions",
    "Result",
    "Tool",
    "ToolOptions",
    "Toolset",
    "ToolspanError",
    "Turn",
    "acheck",
    "aload",
    "check",
    "combine",
    "from_env",
    "load",
    "parse",
]
