"""A task is written once. It sees only what a model would: each result's text, and whether it is an error."""

import json
import re
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from control_plane import ControlPlane
from gitea import Gitea

import toolspan


@pytest.fixture(scope="session")
def gitea():
    with ExitStack() as stack:
        yield Gitea(stack)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield ControlPlane(tmp_path_factory.mktemp("cluster"), stack)


@contextmanager
def in_python(source, options):
    is_catalog = isinstance(source, dict)
    with (
        toolspan.Catalog(source["catalog"]).toolset()
        if is_catalog
        else toolspan.load(source, **options) as tools
    ):

        def call(name, arguments):
            result = tools.call(name, arguments, approved=True)
            return result.ok, result.text

        yield call


@contextmanager
def in_node(source, options):
    command = ["node", Path(__file__).with_name("host.mjs")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:

        def call(name, arguments):
            print(json.dumps([name, arguments]), file=node.stdin, flush=True)
            return json.loads(node.stdout.readline())

        spelled = {
            re.sub("_(.)", lambda found: found[1].upper(), key): value for key, value in options.items()
        }
        print(json.dumps([source, spelled]), file=node.stdin)
        yield call


class Model:
    def __init__(self, call):
        self._call = call

    def call(self, tool, /, **arguments):
        ok, text = self._call(tool, arguments)
        assert ok, text
        return json.loads(text)

    def fail(self, tool, /, **arguments):
        ok, text = self._call(tool, arguments)
        assert not ok, text
        return text


@pytest.fixture(params=[in_python, in_node], ids=["python", "node"])
def model_of(request):
    """Gives a model the tools of the document at a URL, or of `{"catalog": path}`."""
    with ExitStack() as stack:
        yield lambda source, **options: Model(stack.enter_context(request.param(source, options)))
