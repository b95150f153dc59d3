"""The `import` command, with a person at a terminal."""

import signal

import pytest
from shop import CATALOG, names, run, settings, start_in, stored, tool, write_spec
from terminal import CTRL_C, CTRL_D, Terminal

from toolspan import Catalog

FIRST = "Accept all, reject all, go one by one, or quit? (a, r, o, q) [q]: "
EDITABLE = "Accept, reject, edit or skip? (a, r, e, s) [a]: "
CHANGED = "Accept, reject, go by field, or skip? (a, r, f, s)"
LAST = "Apply these answers? [Y/n]: "


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    start_in(tmp_path, monkeypatch)


def converse(*exchanges, status=0):
    with Terminal("import") as terminal:
        for question, line in exchanges:
            terminal.answer(question, line)
        assert terminal.status() == status, terminal.screen
        return terminal.screen


def ignored():
    return Catalog(CATALOG).providers()[0]["ignored"]


def test_the_review_is_in_color_and_obeys_no_escape_of_the_spec():
    write_spec("Find \x1b[2J\x9b2Jpets", toys="listToys")
    screen = converse((FIRST, "q"))
    assert all(part in screen for part in ("\x1b[32m+ listToys", '\x1b[31m      - "List pets"'))
    assert "\x1b[2J" not in screen
    assert "\x9b" not in screen


def test_nothing_is_asked_if_there_is_nothing_to_decide_or_the_output_is_json():
    assert "shop is up to date" in converse()
    write_spec(toys="listToys")
    with Terminal("import", "--json") as terminal:
        assert (terminal.status(), FIRST in terminal.screen) == (0, False)


def test_all_is_accepted_after_an_answer_that_is_not_understood():
    write_spec("Find pets", toys="listToys")
    assert "Saved toolspan.json" in converse((FIRST, "x"), (FIRST, "A"))
    assert (names(), tool("listPets")["description"]) == (["listPets", "listToys"], "Find pets")


def test_what_was_rejected_can_be_brought_back():
    write_spec(toys="listToys", vets="listVets")
    converse((FIRST, "r"))
    assert ignored() == ["GET /toys", "GET /vets"]
    back = "Bring it back? [y/N]: "
    converse((FIRST, "o"), ("the ignored ones too? [y/N]: ", "yes"), (back, ""), (back, "Y"), (LAST, ""))
    assert (names(), ignored()) == (["listPets", "listVets"], ["GET /toys"])


def test_each_new_endpoint_gets_its_own_answer():
    write_spec(a="accepted", b="rejected", c="edited", d="skipped")
    converse(
        (FIRST, "o"),
        (EDITABLE, ""),
        (EDITABLE, "r"),
        (EDITABLE, "e"),
        ("Name [edited]: ", "ours"),
        ("Description [", ""),
        (EDITABLE, "s"),
        (LAST, "y"),
    )
    assert (names(), ignored()) == (["listPets", "accepted", "ours"], ["GET /b"])
    assert stored()["tools"][2]["edits"] == {"name": "ours"}


def test_a_person_decides_field_by_field():
    write_spec("Find pets", "keeper", ["a", "b"], "https://b.test")
    plain = "Accept, reject or skip? (a, r, s) [a]: "
    converse(
        (FIRST, "o"),
        (plain, "r"),
        (CHANGED, "f"),
        (EDITABLE, "e"),
        ("Yours [Find pets]: ", "Our wörds"),
        (EDITABLE, "e"),
        ("Tags [a,b]: ", "b, c"),
        (plain, "a"),
        (plain, "s"),
        (LAST, "y"),
    )
    assert (tool("listPets")["description"], tool("listPets")["tags"]) == ("Our wörds", ["b", "c"])
    request = Catalog(CATALOG).toolset().request("listPets", {"keeper": "a", "owner": "b"})
    assert request.url.startswith("https://shop.test/pets?")


def test_by_default_an_edit_and_a_pin_stay():
    run("tool edit listPets --description Ours")
    write_spec("Find pets")
    converse((FIRST, "o"), (CHANGED, "f"), ("(a, r, e, s) [r]: ", ""), (LAST, ""))
    assert tool("listPets")["description"] == "Ours"

    Catalog(CATALOG).set_agent("desk", tools={"listPets": {"pins": {"owner": "ann"}}})
    write_spec("Find pets", "keeper")
    converse((FIRST, "o"), (f"{CHANGED} [s]: ", ""), (LAST, ""))
    assert "would undo a pin: listPets" in converse((FIRST, "a"), status=1)
    assert Catalog(CATALOG).toolset("desk").request("listPets").url.endswith("owner=ann")


@pytest.mark.parametrize(("answer", "status"), [("", "missing"), ("y", "deprecated")])
def test_missing_tools_are_asked_about_apart(answer, status):
    write_spec(toys="listToys")
    run("import --accept-all")
    write_spec()
    converse((FIRST, "a"), ("They stay callable [y/N]: ", answer))
    assert tool("listToys")["status"] == status


@pytest.mark.parametrize(("keys", "status"), [("n\n", 0), (CTRL_C, -signal.SIGINT), (CTRL_D, 1)])
def test_a_person_who_stops_changes_nothing_and_holds_nobody_up(keys, status):
    write_spec(toys="listToys")
    with Terminal("import") as terminal:
        terminal.answer(FIRST, "o")
        terminal.answer(EDITABLE, "a")
        terminal.expect(LAST)
        run("agent set desk")
        before = CATALOG.read_bytes()
        terminal.type(keys)
        assert terminal.status() == status
    assert CATALOG.read_bytes() == before


def test_an_answer_that_cannot_be_applied_is_asked_for_again():
    Catalog(CATALOG).set_agent("desk", tools={"listPets": {"pins": {"owner": "ann"}}})
    write_spec(owner="keeper", toys="listToys")
    renaming = [
        exchange
        for name in ("two words", "listPets", "toys")
        for exchange in [(EDITABLE, "e"), ("Name [", name), ("Description [", "")]
    ]
    screen = converse((FIRST, "o"), *renaming, (CHANGED, "a"), (CHANGED, "s"), (LAST, "y"))
    assert (screen.count("Error: "), names()) == (3, ["listPets", "toys"])


def test_answers_and_an_edit_that_is_made_meanwhile_both_stay():
    write_spec(toys="listToys", vets="listVets")
    with Terminal("import") as terminal:
        terminal.answer(FIRST, "o")
        terminal.answer(EDITABLE, "r")
        terminal.answer(EDITABLE, "a")
        run("provider edit shop --timeout 5 --token env:SHOP")
        terminal.answer(LAST, "y")
        assert terminal.status() == 0
    assert (names(), ignored()) == (["listPets", "listVets"], ["GET /toys"])
    assert settings() == {"credential": "shop", "timeout": 5, "source": "spec.json"}


def test_answers_are_not_applied_to_a_tool_that_has_changed_since():
    write_spec("Find pets")
    with Terminal("import") as terminal:
        terminal.answer(FIRST, "o")
        terminal.answer(CHANGED, "f")
        terminal.answer(EDITABLE, "a")
        run("tool edit listPets --description Ours")
        terminal.answer(LAST, "y")
        assert (terminal.status(), "has changed since" in terminal.screen) == (1, True)
    assert tool("listPets")["description"] == "Ours"
