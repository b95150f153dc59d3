"""A request's body that holds files. The core reads, checks and encodes each chunk."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from itertools import count
from typing import NamedTuple

from . import _core
from ._driver import Steps, adrive, drive, steps
from ._errors import ToolspanError
from ._host import Host


class Upload(NamedTuple):
    core: _core.Upload
    host: Host

    def steps_of(self, index: int) -> Steps:
        return steps(_core.upload_chunk(self.core, index), self.host, {})


class _Content:
    """It can be read more than once, as a client's own `auth` may need."""

    def __init__(self, upload: Upload, on_progress: Callable[[int], None]) -> None:
        self._upload, self._on_progress = upload, on_progress


class Content(_Content):
    def __iter__(self) -> Iterator[bytes]:
        for index in count():
            try:
                chunk = drive(self._upload.steps_of(index)).payload
            except ToolspanError as error:
                raise OSError(error) from None
            if chunk is None:
                return
            yield chunk
            self._on_progress(len(chunk))


class AsyncContent(_Content):
    async def __aiter__(self) -> AsyncIterator[bytes]:
        for index in count():
            try:
                chunk = (await adrive(self._upload.steps_of(index))).payload
            except ToolspanError as error:
                raise OSError(error) from None
            if chunk is None:
                return
            yield chunk
            self._on_progress(len(chunk))
