"""format-1/ holds an export and a ledger file, each with every kind of action and event. Never regenerate them."""

import json
from pathlib import Path

import pytest

from tests.manual import ROOT, python_example
from tests.released import released_answers, released_table
from tests.table import Table
from vitae_ledger.ledger.format.entries import EVENTS

EXPORT = Path(__file__).parents[1] / "format-1/chronicle.jsonl"
EXPECTED = json.loads(EXPORT.with_name("expected.json").read_text())
KEYS = (
    *("name", "kind", "track", "state", "staked", "blood", "max_blood", "willpower", "appearance", "humanity"),
    *("generation", "stamina", "fortitude", "conditions"),
)


def summary(character):
    return " ".join(map(str, [*map(character.get, KEYS), character["torpor"] and character["torpor"]["rises_on"]]))


def test_a_chronicle_of_format_1_reads_as_it_did_and_can_be_played_on(location):
    table = Table(location)
    table(["restore", str(EXPORT)])
    assert table("verify")["seal"] == EXPECTED["seal"]
    for view in EXPECTED.keys() - {"seal"}:
        status = table(view)
        assert [status["date"], *map(summary, status["characters"])] == EXPECTED[view]
    assert len(table("log --all")["entries"]) == 257
    table("night --after 10 --yes")
    table(f"verify --seal {EXPECTED['seal']}")


def test_the_manuals_reader_checks_an_export():
    check = python_example("programmers/format.md")["check"]
    assert check(EXPORT) == EXPECTED["seal"]
    Path("edited").write_bytes(EXPORT.read_bytes().replace(b'"number":9,', b'"number":9 ,'))
    with pytest.raises(AssertionError):
        check("edited")


def test_the_manual_specifies_every_event():
    manual = (ROOT / "docs/programmers/format.md").read_text(encoding="utf-8")
    assert [event.__name__ for event in EVENTS if f"`{event.__name__}`" not in manual] == []


WORDING = {"headline", "details", "announced", "remarks", "refusal", "obstacles", "movement"}
ADDED_BY_THE_LEDGER = {"thrown", "id", "unable", "concerns", "known", "formerly", "restores"}


def differences(then, now, path=""):
    """Where an answer has lost or changed a figure. It may gain keys and events, and be worded otherwise."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then.keys() - WORDING - (ADDED_BY_THE_LEDGER if ".action" in path else set()):
            yield from differences(then[key], now.get(key, "absent"), f"{path}.{key}")
    elif isinstance(then, list) and path.endswith("events"):
        rest = iter(now)
        yield from (f"{path} lacks {old}" for old in then if all(any(differences(old, new)) for new in rest))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif then != now:
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


def changed_answers(table, command):
    asked = {line: then for line, then in released_answers().items() if line.split()[0] == command}
    assert asked
    return [
        found
        for line, then in asked.items()
        if "--for-players" not in line
        for found in differences(then, table(line), f"{line}: ")
    ]


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    return released_table(tmp_path_factory.mktemp("released") / "released.vitae")


@pytest.mark.slow
@pytest.mark.parametrize("command", ["status", "countdown", "awakenings", "why", "log", "show", "replay", "verify"])
def test_the_released_file_gives_the_answers_that_it_gave(read_only, command):
    assert changed_answers(read_only, command)[:10] == []


@pytest.mark.slow
def test_the_released_file_gives_them_after_a_rebuild():
    table = released_table()
    table("rebuild")
    assert [found for command in ("log", "countdown", "verify") for found in changed_answers(table, command)][:10] == []


def test_the_released_file_is_played_on_and_keeps_its_seal():
    table, seal = released_table(), released_answers()["verify"]["seal"]
    assert table.character("lucian")["conditions"] == ["marked by Menele", "rotschreck"]

    table("scene\ndamage mara 3 lethal\nnight --yes")
    assert table.character("lucian")["conditions"] == ["marked by Menele"]
    assert not {"Hunter1", "Hunter2"} & {character["name"] for character in table("status")["characters"]}
    mara = table.character("mara")
    # Her "frenzy" is her player's own word: it outlasts the scene, and lifts no wound penalty.
    assert (mara["conditions"], mara["track"], mara["penalty"]) == (["frenzy"], "XXXX...", -2)

    table("undo 27 --yes")
    assert table.character("mara --at 28")["track"] == "......."
    assert table.character("mara --at 28 --as-seen")["track"] == "X......"
    for when in ("--at 60", "--at 250", "--at 500", ""):
        assert table.character(f"mara {when}")["conditions"] == ["frenzy"]
    assert table(f"verify --seal {seal}")["entries"] == 528

    table("condition mara frenzy --clear")
    assert table.character("mara")["conditions"] == []


@pytest.mark.slow
def test_the_released_file_moves_to_another_ledger(location):
    released_table()("export moved.jsonl")
    table = Table(location)
    table("restore moved.jsonl")
    assert changed_answers(table, "verify") + changed_answers(table, "countdown") == []
