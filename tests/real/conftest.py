"""A task is written once, and is played in each host."""

from contextlib import ExitStack

import pytest
from control_plane import ControlPlane
from gitea import Gitea
from hosts import in_node, in_python
from model import Model


@pytest.fixture(scope="session")
def gitea():
    with ExitStack() as stack:
        yield Gitea(stack)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with ExitStack() as stack:
        yield ControlPlane(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture(params=[in_python, in_node], ids=["python", "node"])
def model_of(request):
    """Gives a model the tools of the document at a URL, or of `{"catalog": path}`."""
    with ExitStack() as stack:
        yield lambda source, **options: Model(stack.enter_context(request.param(source, options)))
