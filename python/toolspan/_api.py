"""The names that `toolspan` offers."""

from typing import TYPE_CHECKING

from ._check import acheck, check
from ._errors import ToolspanError
from ._load import LoadOptions, aload, from_env, load, parse
from ._request import AttachedFile, Proposal, Request
from ._respond import RespondOptions, Turn
from ._result import Result
from ._sign_in import DeviceSignIn, OAuthClient, SignIn
from ._tool import Tool
from ._toolset import Toolset, combine
from ._types import (
    AgentInfo,
    Argument,
    AuditRecord,
    Auth,
    Binding,
    Credential,
    CredentialInfo,
    Diagnostic,
    Dialect,
    Endpoint,
    Filters,
    Finding,
    Location,
    LogEntry,
    Outcome,
    Paging,
    ProviderInfo,
    ProviderSettings,
    Review,
    Row,
    ToolInfo,
    ToolOptions,
    WrittenParameter,
    WrittenTool,
)

if TYPE_CHECKING:
    from ._catalog import Catalog, CatalogOptions
    from ._changes import Batch
else:

    def __getattr__(name: str) -> object:
        """A catalog needs modules for files and threads, which would slow every import."""
        if name not in ("Batch", "Catalog", "CatalogOptions"):
            raise AttributeError(f"module 'toolspan' has no attribute {name!r}")
        from . import _catalog

        return getattr(_catalog, name)


__all__ = [
    "AgentInfo",
    "Argument",
    "AttachedFile",
    "AuditRecord",
    "Auth",
    "Batch",
    "Binding",
    "Catalog",
    "CatalogOptions",
    "Credential",
    "CredentialInfo",
    "DeviceSignIn",
    "Diagnostic",
    "Dialect",
    "Endpoint",
    "Filters",
    "Finding",
    "LoadOptions",
    "Location",
    "LogEntry",
    "OAuthClient",
    "Outcome",
    "Paging",
    "Proposal",
    "ProviderInfo",
    "ProviderSettings",
    "Request",
    "RespondOptions",
    "Result",
    "Review",
    "Row",
    "SignIn",
    "Tool",
    "ToolInfo",
    "ToolOptions",
    "Toolset",
    "ToolspanError",
    "Turn",
    "WrittenParameter",
    "WrittenTool",
    "acheck",
    "aload",
    "check",
    "combine",
    "from_env",
    "load",
    "parse",
]
