from __future__ import annotations

from enum import Enum
from typing import Final


class LeftOut(Enum):
    """The default of an `auth`, for which None means something else: that the user has no credential."""

    LEFT_OUT = "left out"

    def __repr__(self) -> str:
        return "<left out>"


LEFT_OUT: Final = LeftOut.LEFT_OUT
