"""The TLS contexts for the ways in which the core asks for a certificate to be checked or offered."""

from __future__ import annotations

import json
import os
import ssl
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import httpx2

from . import _core
from ._errors import ToolspanError
from ._files import _path_of
from ._fork import this_process
from ._replies import cause


class Verification(NamedTuple):
    """The core's type of this name."""

    trust: Literal["system", "ca_file", "system_or_ca_file", "off"]
    ca_file: str = ""
    """A path or a `file:` URL."""


class CertificateFiles(NamedTuple):
    """The core's type of this name."""

    certificate: str
    key: str


class Tls(NamedTuple):
    """What two requests must have in common to share a connection."""

    verification: Verification
    client_cert: CertificateFiles | None = None

    @classmethod
    def of(cls, outgoing: dict[str, Any]) -> Tls:
        files = outgoing["client_cert"]
        return cls(Verification(**outgoing["verification"]), files and CertificateFiles(**files))


class Trust:
    def __init__(self, verify_ssl: object, client_cert: object) -> None:
        """The files that the two name are read now, so that a mistake shows before the first call."""
        self._contexts: dict[Tls, ssl.SSLContext] = {}
        verification = Verification("off" if verify_ssl is False else "system")
        if isinstance(verify_ssl, str | os.PathLike):
            verification = Verification("ca_file", os.fspath(verify_ssl))
            self.context(Tls(verification))
        if files := certificate_files(client_cert):
            self.context(Tls(verification, files))

    def context(self, tls: Tls) -> ssl.SSLContext | bool:
        (trust, ca_file), client_cert = tls
        has_ca_file = trust.endswith("ca_file")
        if not has_ca_file and not client_cert:
            return False if trust == "off" else _system_context()
        if tls not in self._contexts:
            if has_ca_file:
                context = trusting(path_of(ca_file), also_system=trust == "system_or_ca_file")
            else:
                context = httpx2.create_ssl_context(verify=trust != "off")
            if client_cert:
                load_client_cert(context, client_cert)
            self._contexts[tls] = context
        return self._contexts[tls]


def path_of(file: str) -> Path:
    return _path_of(file) if file.startswith("file:") else Path(file)


def certificate_files(client_cert: object) -> CertificateFiles | None:
    """None too for what is neither a path nor two, which the core refuses."""
    match client_cert:
        case str(both) if both.strip() and "-----" not in both:
            return CertificateFiles(both, both)
        case [str(certificate), str(key)] if "-----" not in certificate + key:
            return CertificateFiles(certificate, key)
    return None


def load_client_cert(context: ssl.SSLContext, files: CertificateFiles) -> None:
    certificate, key = map(path_of, files)
    _core.check_client_cert(json.dumps(files._asdict()), _read_pem(certificate), _read_pem(key))
    try:
        # Without a password, OpenSSL could ask for one on the terminal.
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        is_mismatch = "MISMATCH" in str(error) or "NO_CERTIFICATE_ASSIGNED" in str(error)
        raise _unusable(key, "the key is not the certificate's" if is_mismatch else cause(error)) from None


def _read_pem(path: Path) -> str:
    try:
        return path.read_bytes().decode(errors="replace")
    except (OSError, ValueError) as error:
        raise _unusable(path, cause(error)) from None


def _unusable(path: Path, reason: str) -> ToolspanError:
    return ToolspanError(f"Cannot use {path} for the client certificate: {reason}", "invalid_option")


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
