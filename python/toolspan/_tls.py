"""The TLS contexts for the ways in which the core asks for a certificate to be checked."""

from __future__ import annotations

import os
import ssl
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import httpx2

from ._errors import ToolspanError
from ._files import _path_of
from ._fork import this_process


class Verification(NamedTuple):
    """The core's type of this name."""

    trust: Literal["system", "ca_file", "system_or_ca_file", "off"]
    ca_file: str = ""
    """A path or a `file:` URL."""


class Trust:
    def __init__(self, verify_ssl: object) -> None:
        """A CA file that `verify_ssl` names is read now, so that a mistake shows before the first call."""
        self._contexts: dict[Verification, ssl.SSLContext] = {}
        if isinstance(verify_ssl, str | os.PathLike):
            self.context(Verification("ca_file", os.fspath(verify_ssl)))

    def context(self, verification: Verification) -> ssl.SSLContext | bool:
        trust, ca_file = verification
        if trust == "off":
            return False
        if trust == "system":
            return _system_context()
        if verification not in self._contexts:
            path = path_of_ca(ca_file)
            self._contexts[verification] = trusting(path, also_system=trust == "system_or_ca_file")
        return self._contexts[verification]


def path_of_ca(ca_file: str) -> Path:
    return _path_of(ca_file) if ca_file.startswith("file:") else Path(ca_file)


def trusting(ca_file: Path, *, also_system: bool = False) -> ssl.SSLContext:
    try:
        if not also_system:
            return ssl.create_default_context(cafile=ca_file)
        context = httpx2.create_ssl_context()
        context.load_verify_locations(ca_file)
        return context
    except (OSError, ValueError) as error:
        message = f"`verify_ssl` names {ca_file}, which is no CA file: {error}"
        raise ToolspanError(message, "invalid_option") from None


def _system_context() -> ssl.SSLContext:
    # The context has a lock, which a thread of the parent may have held.
    return _default_context(this_process(), os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@cache
def _default_context(*_key: object) -> ssl.SSLContext:
    """Reading the certificates takes longer than most calls, so it is done once for all toolsets."""
    return httpx2.create_ssl_context()
