"""A script in the place of a model. It sees only each result's text, and whether that is an error."""

import json
import re
from typing import NamedTuple


class Turn(NamedTuple):
    written: str
    read: str


class Model:
    def __init__(self, call):
        self._call = call
        self.turns = []

    def read(self, tool, /, **arguments):
        ok, text = self._take_turn(tool, arguments)
        assert ok, text
        return text

    def call(self, tool, /, **arguments):
        return json.loads(self.read(tool, **arguments))

    def fail(self, tool, /, **arguments):
        ok, text = self._take_turn(tool, arguments)
        assert not ok, text
        return text

    def _take_turn(self, tool, arguments):
        ok, text = self._call(tool, arguments)
        self.turns.append(Turn(tool + json.dumps(arguments), text))
        return ok, text


def advice_in(note):
    """The arguments that a note says to call again with."""
    found = re.search(r"call again with (?=\{)", note)
    return found and json.JSONDecoder().raw_decode(note, found.end())[0]
