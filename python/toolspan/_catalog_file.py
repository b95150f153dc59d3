"""The newest version of a catalog, in its file or in memory."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from . import _core
from ._atomic import update
from ._errors import ToolspanError
from ._files import url_of
from ._fork import PerProcess
from ._stamp import Stamp, stamp

_UNKNOWN: Stamp = ()


class CatalogFile:
    def __init__(self, path: Path | None, text: str | bytes | None = None) -> None:
        self.path = path
        self._empty = _core.Catalog(url_of(path) if path else None)
        self._lock = PerProcess(Lock)
        self._known: tuple[Stamp, _core.Catalog]
        self._known = _UNKNOWN, self._empty if text is None else self._empty.reopen(text)
        self._refused: Stamp = None
        self.current()

    def current(self) -> _core.Catalog:
        # It is stamped before it is read, so that a write in between is not missed.
        if self.path and (now := stamp(self.path)) != self._known[0]:
            try:
                content = self.path.read_bytes()
            except (FileNotFoundError, NotADirectoryError):
                content = None
            except OSError as error:
                raise ToolspanError(f"Could not read {self.path}: {error.strerror}", "unreadable") from None
            self._known = now, self._opened(content)
        return self._known[1]

    def last_good(self) -> _core.Catalog:
        """For the toolsets in use, which outlast a file that is damaged or gone, as during a merge."""
        if self.path and (now := stamp(self.path)) not in (None, self._known[0], self._refused):
            with suppress(ToolspanError):
                return self.current()
            self._refused = now
        return self._known[1]

    def change(self, change: Callable[[_core.Catalog], _core.Catalog]) -> None:
        changed = self._empty

        def rewritten(content: bytes | None) -> bytes:
            nonlocal changed
            changed = change(self._opened(content))
            return changed.text().encode()

        with self._lock.get():
            try:
                if self.path:
                    update(self.path, rewritten)
                else:
                    changed = change(self._known[1])
            except OSError as error:
                raise ToolspanError(f"Could not save {self.path}: {error.strerror}", "unreadable") from None
            # Another writer may have followed already, so the next use looks at the file.
            self._known = _UNKNOWN, changed

    def _opened(self, content: bytes | None) -> _core.Catalog:
        known = self._known[1]
        if content is None:
            return self._empty
        return known if known.holds(content) else known.reopen(content)
