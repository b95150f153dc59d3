"""The file that a download goes to, once it is too long to hold. The core's `Spool` has the rules."""

from __future__ import annotations

import os
import threading
from contextlib import suppress
from typing import TYPE_CHECKING

from ._files import _path_of
from ._replies import cause

if TYPE_CHECKING:
    import httpx2


class SpoolError(Exception):
    """The fault is not the network's, so another attempt would not help."""


class Spool:
    def __init__(self, url: str, limit: int, stream_marks: list[str]) -> None:
        self.size: int | None = None
        """None until it is needed."""
        self._url, self._limit, self._stream_marks = url, limit, stream_marks
        # A thread that writes may outlive the call that is cancelled.
        self._lock = threading.Lock()
        self._is_discarded = False

    def begin(self, response: httpx2.Response) -> bool:
        """Whether it takes this answer."""
        length, label = (response.headers.get(name, "") for name in ("content-length", "content-type"))
        is_stream = not length and any(mark in label.lower() for mark in self._stream_marks)
        if length.isdecimal() and int(length) > self._limit:
            self.size = self._limit + 1
        return response.is_success and not is_stream

    @property
    def is_full(self) -> bool:
        return (self.size or 0) > self._limit

    def write(self, chunks: list[bytes]) -> None:
        path = _path_of(self._url)
        with self._lock:
            if self._is_discarded:
                raise SpoolError("the call was cancelled")
            try:
                if self.size is None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                # Later chunks must not make it anew, if something has removed it.
                with path.open("wb" if self.size is None else "r+b") as file:
                    file.seek(0, os.SEEK_END)
                    file.writelines(chunks)
                    self.size = file.tell()
            except OSError as error:
                raise SpoolError(f"the download could not be written ({cause(error)})") from error

    def discard(self) -> None:
        with self._lock, suppress(OSError, ValueError):
            self._is_discarded = True
            _path_of(self._url).unlink()
