"""The I/O behind the core's `CatalogFile`: the newest version of a catalog, in its file or in memory."""

from __future__ import annotations

import os
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from . import _core
from ._driver import drive, steps
from ._file_steps import read, stamp
from ._files import url_of
from ._fork import PerProcess
from ._host import Host, wants_log

# More than the core accepts, so a file that is cut here is refused. A device may have no end.
_MOST_BYTES = (1 << 28) + 1


class _Known(NamedTuple):
    file: _core.CatalogFile
    last_good: _core.Catalog
    """The same object for as long as it is the same version."""


class CatalogFile:
    def __init__(self, path: Path | None, options: str, text: str | bytes | None = None) -> None:
        """`options` is the JSON of those of the catalog's that the core reads."""
        self.path = path
        # Each call of a tool stamps the file, which is quicker for a plain string.
        self._name = os.fspath(path) if path else None
        self._lock = PerProcess(Lock)
        empty = _core.empty_catalog(url_of(path) if path else None, options)
        self._start_from(empty if text is None else _core.reopen_catalog(empty, text))
        self.current()

    def current(self) -> _core.Catalog:
        """Raises while the file is damaged or unreadable."""
        known = self._look()
        _core.check_file(known.file)
        return known.last_good

    def last_good(self) -> _core.Catalog:
        return self._look().last_good

    def save(self, changes: list[str], host: Host) -> None:
        """Each of `changes` is the JSON of the core's `Change`."""
        with self._lock.get():
            saving = _core.save_catalog(self.last_good(), changes, wants_log())
            self._start_from(drive(steps(saving, host, {})).payload)

    def _start_from(self, catalog: _core.Catalog) -> None:
        self._known = _Known(_core.catalog_file(catalog), catalog)

    def _look(self) -> _Known:
        known = self._known
        if self._name is None or _core.is_file_up_to_date(known.file, now := stamp(self._name)):
            return known
        reply = read(self._name, _MOST_BYTES)
        file = _core.file_after_read(known.file, now, reply.json, reply.content)
        self._known = known = _Known(file, _core.other_version(file, known.last_good) or known.last_good)
        return known
