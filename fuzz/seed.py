"""Writes the project's own cases into the fuzzers' corpora."""

import json
from pathlib import Path

HERE = Path(__file__).parent

for file in HERE.parent.glob("tests/cases/*.json"):
    for case in json.loads(file.read_bytes()):
        spec = case["spec"] if isinstance(case["spec"], str) else json.dumps(case["spec"])
        arguments = {
            key: value
            for place, values in case["input"].items()
            for key, value in (values if isinstance(values, dict) else {place: values}).items()
        }
        for target, text in [("load", spec), ("request", f"{json.dumps(arguments)}\n{spec}")]:
            (HERE / "corpus" / target).mkdir(parents=True, exist_ok=True)
            (HERE / "corpus" / target / case["id"]).write_text(text, encoding="utf-8")
