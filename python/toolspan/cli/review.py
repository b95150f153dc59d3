"""A review on a terminal: shown field by field, and decided by a person."""

from __future__ import annotations

import json
from collections.abc import Iterable

import click

from .._types import Decision, Endpoint, Review, Row
from .output import harmless

_LONGEST_VALUE = 300
_DECISIONS: dict[str, Decision] = {"a": "accept", "r": "reject"}


def show(review: Review) -> None:
    for note in review["notes"]:
        _say(f"Note: {note}", "yellow")
    if rows := _open_rows(review):
        _heading("Servers and security", len(rows))
        _show_rows(rows)
    groups = [
        ("New", "+", "green", review["new"]),
        ("Changed", "~", "yellow", review["changed"]),
        ("Ignored", "·", None, review["ignored"]),
        ("Missing from the spec", "?", "red", review["missing"]),
    ]
    for title, sign, color, endpoints in groups:
        if endpoints:
            _heading(title, len(endpoints))
        for endpoint in endpoints:
            _show_endpoint(endpoint, sign, color)
    if not review["drift"]:
        _say(f"{review['provider']} is up to date")


def ask(review: Review) -> bool:
    """Writes a person's answers into the review. False if they want nothing applied."""
    match _choice("\nAccept all, reject all, go one by one, or quit?", "aroq", "q"):
        case "q":
            return False
        case "o":
            _ask_one_by_one(review)
        case answer:
            review["decision"] = _DECISIONS[answer]
    if review["missing"] and click.confirm("Mark the missing tools as deprecated? They stay callable"):
        for endpoint in review["missing"]:
            endpoint["decision"] = "accept"
    return review["decision"] is not None or click.confirm("Apply these answers?", default=True)


def _ask_one_by_one(review: Review) -> None:
    _ask_rows(_open_rows(review))
    for endpoint in review["new"]:
        _show_endpoint(endpoint, "+", "green")
        answer = _choice("Accept, reject, edit or skip?", "ares", "a")
        endpoint["decision"] = _DECISIONS.get(answer)
        if answer == "e":
            name, description = (click.prompt(key.title(), endpoint[key]) for key in ("name", "description"))
            endpoint["edits"] = {
                "name": name,
                "description": None if description == endpoint["description"] else description,
            }
    for endpoint in review["changed"]:
        _show_endpoint(endpoint, "~", "yellow")
        answer = _choice("Accept, reject, go by field, or skip?", "arfs", "s" if endpoint["blocked"] else "a")
        endpoint["decision"] = _DECISIONS.get(answer)
        if answer == "f":
            _ask_rows(endpoint["rows"])
    if review["ignored"] and click.confirm("Go through the ignored ones too?"):
        for endpoint in review["ignored"]:
            _show_endpoint(endpoint, "·", None)
            endpoint["decision"] = "accept" if click.confirm("Bring it back?") else None


def _ask_rows(rows: Iterable[Row]) -> None:
    for row in rows:
        _show_rows([row])
        default = "r" if row["conflict"] else "a"
        if row["editable"]:
            answer = _choice("Accept, reject, edit or skip?", "ares", default)
        else:
            answer = _choice("Accept, reject or skip?", "ars", default)
        row["decision"] = _DECISIONS.get(answer)
        if answer == "e" and isinstance(row["new"], list):
            row["edit"] = click.prompt("Tags", ",".join(row["new"])).replace(", ", ",").split(",")
        elif answer == "e":
            row["edit"] = click.prompt("Yours", row["new"])


def _choice(question: str, letters: str, default: str) -> str:
    return str(click.prompt(question, default, type=click.Choice(list(letters), case_sensitive=False)))


def _open_rows(review: Review) -> list[Row]:
    return [row for row in review["api"] if row["decision"] is None]


def _heading(title: str, count: int) -> None:
    click.secho(f"\n{title} ({count:,})", bold=True)


def _show_endpoint(endpoint: Endpoint, sign: str, color: str | None) -> None:
    held = f"  (held by {', '.join(endpoint['agents'])})" if endpoint["agents"] else ""
    _say(f"{sign} {endpoint['name']}  {endpoint['method']} {endpoint['path']}{held}", color)
    if endpoint["blocked"]:
        _say(f"    Blocked: {endpoint['blocked']}", "red")
    _show_rows(endpoint["rows"])


def _show_rows(rows: Iterable[Row]) -> None:
    for row in rows:
        remarks = [row["note"], "conflict: yours stays unless you accept it" if row["conflict"] else None]
        _say(
            "    " + "; ".join(filter(None, [row["field"], *remarks])),
            "magenta" if row["conflict"] else "cyan",
        )
        if row["current"] != row["new"]:
            for sign, color, value in (("-", "red", row["current"]), ("+", "green", row["new"])):
                if value is not None:
                    _say(f"      {sign} {_brief(value)}", color)


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _say(text: str, color: str | None = None) -> None:
    click.secho(harmless(text).replace("\n", " "), fg=color)
