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

(HERE / "corpus/call").mkdir(parents=True, exist_ok=True)
for number, scenario in enumerate(json.loads((HERE.parent / "tests/faults/scenarios.json").read_bytes())):
    answers = []
    for answer in scenario.get("answers", []):
        headers = {"content-type": "application/json"} | answer.get("headers", {})
        head = [str(answer.get("status", 200)), *(f"{name}:{value}" for name, value in headers.items())]
        answers.append("\n".join([*head, "", answer.get("text", json.dumps(answer.get("json")))]))
    for choice in range(12):
        (HERE / "corpus/call" / f"{number}-{choice}").write_bytes(
            bytes([choice]) + "\0".join(answers).encode()
        )
