"""Saving a notebook to Jupyter Server, whose spec calls its content a string. The saved file is the judge."""

import json
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from notebook_server import Jupyter

import toolspan

HERE = Path(__file__).parent
OVERLAY = str(HERE / "jupyter-overlay.yaml")
CELL = {"cell_type": "markdown", "id": "one", "metadata": {}, "source": ["# Plans"]}
NOTEBOOK = {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [CELL]}


@pytest.fixture(scope="module")
def jupyter(tmp_path_factory):
    with ExitStack() as stack:
        yield Jupyter(tmp_path_factory.mktemp("jupyter"), stack)


def save(model, jupyter, name):
    model.call("save_file", **saving(name))
    assert json.loads((jupyter.notebooks / name).read_text()) == NOTEBOOK
    (jupyter.notebooks / name).unlink()


def saving(name):
    return {"path": name, "type": "notebook", "format": "json", "content": NOTEBOOK}


def test_a_notebook_is_saved_only_through_the_overlay(jupyter, model_of):
    spec, options = (
        f"{jupyter.url}/api/spec.yaml",
        {"base_url": jupyter.url, "auth": {"token": jupyter.token}},
    )
    as_written = model_of(spec, tools={"PUT /api/contents/{path}": {"name": "save_file"}}, **options)
    as_written.fail("save_file", **saving("plans.ipynb"))
    assert not (jupyter.notebooks / "plans.ipynb").exists()
    save(model_of(spec, overlays=[OVERLAY], **options), jupyter, "plans.ipynb")


def import_twice_in_python(file, spec, url, credential):
    toolspan.Catalog(file).add_provider("api", spec, overlays=[OVERLAY], base_url=url, credential=credential)
    catalog = toolspan.Catalog(file)
    review = catalog.review("api")
    catalog.apply(review, accept_all=True)
    return [review["drift"], review["notes"]]


def import_twice_in_node(file, spec, url, credential):
    settings = json.dumps({"overlays": [OVERLAY], "baseUrl": url, "credential": credential})
    return json.loads(subprocess.check_output(["node", HERE / "import.mjs", file, spec, settings]))


@pytest.mark.parametrize(
    "import_twice", [import_twice_in_python, import_twice_in_node], ids=["python", "node"]
)
def test_the_correction_outlasts_another_import(jupyter, model_of, import_twice, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_TOKEN", jupyter.token)
    file, spec = tmp_path / "toolspan.json", f"{jupyter.url}/api/spec.yaml"
    assert import_twice(file, spec, jupyter.url, {"token": "env:JUPYTER_TOKEN"}) == [False, []]
    save(model_of({"catalog": str(file)}), jupyter, "again.ipynb")
