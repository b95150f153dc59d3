"""Signing a user in to an API, with a browser or on another device."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from . import _core
from ._driver import Steps, adrive, drive, steps
from ._encode import encode_options
from ._host import wants_log
from ._live import Now
from ._types import Auth, Credential


class SignIn(NamedTuple):
    """A sign-in that has begun."""

    url: str
    """Where to send the user's browser."""
    state: str
    """The browser brings it back, as the parameter of that name."""
    pending: str
    """Keep it with the user's session until the browser is back. It is a secret."""
    expires_in: int
    """How many seconds the user has."""

    def __repr__(self) -> str:
        return f"SignIn(url={self.url!r})"


class DeviceSignIn(NamedTuple):
    """A sign-in on another device that has begun."""

    url: str
    """The page on which the user types the code."""
    user_code: str
    """The code, for the user to read."""
    complete_url: str | None
    """That page with the code filled in, if the server has one."""
    pending: str
    """What `finish_device` needs. It is a secret."""
    expires_in: int
    """How many seconds the user has."""

    def __repr__(self) -> str:
        return f"DeviceSignIn(url={self.url!r}, user_code={self.user_code!r})"


class OAuthClient:
    """Signs users in to one API. The two steps of a sign-in may be taken in different processes."""

    def __init__(self, now: Now, auth: Auth | None, api: str | None) -> None:
        self._now, self._choice = now, encode_options({"auth": auth, "api": api})
        # A bad choice shows here, and not at the first user's sign-in.
        _core.part_of_oauth_client(now().core, self._choice)

    def begin(self, redirect_uri: str | None = None) -> SignIn:
        """Starts the authorization code flow. The browser comes back to `redirect_uri`, or the client's."""
        return SignIn(**drive(self._start(_core.begin_sign_in, redirect_uri)).value)

    async def abegin(self, redirect_uri: str | None = None) -> SignIn:
        """`begin`, for asyncio."""
        return SignIn(**(await adrive(self._start(_core.begin_sign_in, redirect_uri))).value)

    def finish(self, pending: str | None, callback_url: object) -> Credential:
        """Checks the URL that the browser has come back to, and gives the user's credential."""
        credential: Credential = drive(self._finish(pending, callback_url)).value
        return credential

    async def afinish(self, pending: str | None, callback_url: object) -> Credential:
        """`finish`, for asyncio."""
        credential: Credential = (await adrive(self._finish(pending, callback_url))).value
        return credential

    def begin_device(self) -> DeviceSignIn:
        """Starts the device flow."""
        return DeviceSignIn(**drive(self._start(_core.begin_device_sign_in)).value)

    async def abegin_device(self) -> DeviceSignIn:
        """`begin_device`, for asyncio."""
        return DeviceSignIn(**(await adrive(self._start(_core.begin_device_sign_in))).value)

    def finish_device(self, pending: str) -> Credential:
        """Waits until the user has signed in on the other device, and gives the user's credential."""
        credential: Credential = drive(self._start(_core.finish_device_sign_in, pending)).value
        return credential

    async def afinish_device(self, pending: str) -> Credential:
        """`finish_device`, for asyncio. Cancelling the task stops the wait."""
        credential: Credential = (await adrive(self._start(_core.finish_device_sign_in, pending))).value
        return credential

    def _finish(self, pending: str | None, callback_url: object) -> Steps:
        # A session that has ended gives None, and web frameworks have their own types of URL.
        return self._start(_core.finish_sign_in, pending or "", str(callback_url))

    def _start(self, step: Callable[..., _core.Machine], *given: str | None) -> Steps:
        version = self._now()
        host = version.host(_core.part_of_oauth_client(version.core, self._choice))
        return steps(step(version.core, self._choice, *given, wants_log()), host, {})
