"""What an upgrade promises of an older ledger: the same seal, the same answers and the same secrets."""

import json
import re
import tomllib
from functools import cache
from pathlib import Path

import pytest

from tests.released import released_answers, released_commands, released_export, released_table, released_views
from tests.table import Table

SEATS = {1: ["Ana", "Ben", "Dana"], 2: ["Ana", "Ben", "Cléo", "Dana", "Sam", "Morgan"]}
PLAYERS = [(format, viewer) for format, seats in SEATS.items() for viewer in ("table", *seats)]
SECRET_NAMES = {1: ["Lodin", "Helena", "Menele", "Methuselah", "Critias"], 2: ["Lodin", "Helena", "Menele", "Sly"]}
each_format = pytest.mark.parametrize("format", SEATS)


def released_verify(format):
    return (released_answers() if format == 1 else released_views(2)["storyteller"])["verify"]


def seated(format, path="released.vitae"):
    """The ledger as it was when its answers were taken."""
    table = released_table(path, format)
    if format == 1:
        table("\n".join(f"seat {name}" for name in SEATS[1]))
    return table


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    return cache(lambda format: seated(format, tmp_path_factory.mktemp("released") / "released.vitae"))


def assert_whole(table, format):
    then = released_verify(format)
    now = table(f"verify --seal {then['seal']}")
    assert (now["entries"], now["seal"]) == (then["entries"], then["seal"])


@each_format
def test_the_file_opens_with_its_seal(format):
    assert_whole(released_table(format=format), format)


def test_the_export_of_format_1_is_restored_with_its_seal(location):
    export = Path(__file__).parents[1] / "format-1/chronicle.jsonl"
    seal = json.loads(export.with_name("expected.json").read_text())["seal"]
    table = Table(location)
    table(["restore", str(export)])
    assert table(f"verify --seal {seal}")["seal"] == seal


def test_the_export_of_format_2_is_restored_with_its_seal_and_its_answers(location):
    export, table = released_export(), Table(location)
    assert export.read_bytes().count(b'"earlier":{"revisions":') == 1
    table(["restore", str(export)])
    assert_whole(table, 2)
    assert changed_answers(table, 2, "status", "log", "seats") == []


def test_the_file_of_format_2_is_exported_as_it_was():
    released_table(format=2)("export again.jsonl")
    assert Path("again.jsonl").read_bytes().splitlines()[1:] == released_export().read_bytes().splitlines()[1:]


# The same answers


MARKS = {"private", "closed", "withheld"}
SETTLING = re.compile(r"\b(uph[eo]ld|overturn|overrul|ruling (\S+ )?stands)", re.IGNORECASE)


def differences(then, now, path):
    """Where an answer has lost or changed a value. It may gain keys, and say otherwise how a dispute was settled."""
    if path == "rules: .text":
        then, now = tomllib.loads(then), tomllib.loads(now)
    if isinstance(then, dict) and isinstance(now, dict):
        # Format 1 is seated anew for each run.
        # What a request asks for is now worded like "2 points", and not like "points 2".
        reworded = {"details"} if str(then.get("headline")).startswith("Request: ") else set()
        for key in then.keys() - MARKS - reworded - ({"recorded_at"} if then.get("command") == "seat" else set()):
            yield from differences(then[key], now.get(key, "absent"), f"{path}.{key}")
    elif isinstance(then, list) and isinstance(now, list):
        if path.endswith(".remarks"):
            then, now = ([remark for remark in remarks if not SETTLING.search(remark)] for remarks in (then, now))
        if "--brief" in path and path.endswith(".frames"):
            # The release read out a note on a closed character, which the table never got.
            then = [frame for frame in then if not (frame["beat"]["command"] == "note" and frame["beat"]["closed"])]
        if len(then) != len(now):
            yield f"{path} had {len(then)}, and has {len(now)}: {now!r:.200}"
            return
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif then != now and not is_reworded(then, now, path):
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


def is_reworded(then, now, path):
    """`settlement` is for programs, and stays "upheld"."""
    is_prose = isinstance(then, str) and isinstance(now, str) and not path.endswith(".settlement")
    return is_prose and "upheld" in then.lower() and "stands" in now


def changed_answers(table, format, *commands):
    asked = {line: then for line, then in released_views(format)["storyteller"].items() if line.split()[0] in commands}
    assert asked
    if format == 1 and "bonds" in asked:
        # Renfield is a ghoul whose pool these rules never empty, so his bond no longer fades.
        bonds = [one | {"fades_on": None} if one["thrall"] == "Renfield" else one for one in asked["bonds"]["bonds"]]
        asked["bonds"] = asked["bonds"] | {"bonds": bonds}
    return [found for line, then in asked.items() for found in differences(then, table.answer(line), f"{line}: ")][:10]


@each_format
@pytest.mark.parametrize(
    "command", ["status", "countdown", "awakenings", "bonds", "rules", "seats", "why", "blood", "log", "show", "replay"]
)
def test_a_storyteller_gets_the_same_answers(read_only, format, command):
    assert changed_answers(read_only(format), format, command) == []


@each_format
def test_a_storyteller_gets_them_after_a_rebuild(format):
    table = seated(format)
    table("rebuild")
    assert changed_answers(table, format, "countdown", "awakenings", "bonds", "log", "why") == []


# The same secrets


@cache
def typed_texts(format):
    """The marker of each text in format 2, each quoted text in format 1, and the names of the secret characters."""
    commands = re.sub(r"(?m)^#.*", "", released_commands(format))
    return {*re.findall(r"mk\d{3}" if format == 2 else r'(?<= )"([^"]+)"', commands), *SECRET_NAMES[format]}


def texts_in(format, answers):
    """A refusal repeats the name that was asked for, so only what succeeds counts."""
    everything = json.dumps([answer for answer in answers if answer["ok"]], ensure_ascii=False)
    return {text for text in typed_texts(format) if text in everything}


def withheld_from(format, viewer):
    # A correction is now told with its author. Referee is the one who made corrections in the open.
    authors = re.findall(r'--author "Referee (mk\d{3})"', released_commands(format))
    return typed_texts(format) - texts_in(format, released_views(format)[viewer].values()) - set(authors)


def leaks(table, format, viewer, lines):
    """Each withheld text that the viewer is now shown, with the first line that shows it."""
    withheld, found = withheld_from(format, viewer), {}
    assert len(withheld) > 20
    for line in lines:
        answer = table.answer(line)
        assert answer["exit"] in (0, 1), answer
        found = dict.fromkeys(texts_in(format, [answer]) & withheld, line) | found
    return found


def as_viewer(viewer):
    return "--for-players" if viewer == "table" else f"--seat {viewer}"


def test_a_storyteller_was_shown_every_marker():
    assert typed_texts(2) - texts_in(2, released_views(2)["storyteller"].values()) == set()


@pytest.mark.parametrize(("format", "viewer"), PLAYERS)
def test_no_text_that_was_withheld_is_shown(read_only, format, viewer):
    assert leaks(read_only(format), format, viewer, released_views(format)[viewer]) == {}


@pytest.mark.parametrize("viewer", ["table", "Ana", "Dana", "Sam"])
def test_no_text_that_was_withheld_is_found_by_a_search(read_only, viewer):
    """Each search is for ten markers at once: mk01 finds mk010 to mk019."""
    table, withheld = read_only(2), withheld_from(2, viewer)
    for start in sorted({text[:4] for text in withheld if text.startswith("mk")}):
        for found in table(f"log --all --search {start} {as_viewer(viewer)}")["entries"]:
            assert any(text.startswith(start) for text in texts_in(2, [found | {"ok": True}]) - withheld), found


@pytest.mark.parametrize("viewer", ["table", "Ana", "Cléo"])
def test_what_was_said_in_the_open_is_still_shown(read_only, viewer):
    commands, log = released_commands(2), read_only(2)(f"log --all {as_viewer(viewer)}")
    said = ("The ambush", "The car is bugged", "She is pale", "That was bashing", "Inside the jump")
    assert {re.search(rf'"{text} (mk\d+)"', commands)[1] for text in said} <= texts_in(2, [log])


# Playing on


@pytest.mark.parametrize(("format", "blow"), [(1, 27), (2, 55)])
def test_it_is_played_on_and_corrected_and_keeps_its_seal_and_its_secrets(format, blow):
    table = seated(format)
    entries = table("verify")["entries"]
    table("session Later\nscene Elysium\nadd Newcomer --player Ana\ndamage newcomer 2 lethal")
    table("spend newcomer 1 --seat Ana")
    table(f"approve {table('feed newcomer 1 --seat Ana')['entry']}\nnight --yes")
    assert (table.character("newcomer")["track"], table.character("newcomer")["blood"]) == ("XX.....", 9)

    as_seen = table.character(f"mara --at {blow}")["track"]
    table(f"undo {blow} --yes")
    assert table(f"show {blow}")["status"] == "undone"
    assert table.character(f"mara --at {blow}")["track"].count(".") > as_seen.count(".")
    assert table.character(f"mara --at {blow} --as-seen")["track"] != table.character(f"mara --at {blow}")["track"]

    assert table(f"verify --seal {released_verify(format)['seal']}")["entries"] == entries + 9
    for viewer in ("table", "Ana", "Dana"):
        assert leaks(table, format, viewer, [f"log --all {as_viewer(viewer)}"]) == {}


def test_the_correction_in_two_parts_is_taken_back():
    table = released_table(format=2)
    correction = int(re.search(r"--replace 152 .*# (\d+)", released_commands(2))[1])
    assert (table.character("ox")["state"], table("show 153")["status"]) == ("dead", "void")
    table(f"undo {correction} --yes")
    assert (table.character("ox")["state"], table("show 153")["status"]) == ("active", "stands")
    assert table.character("ox --at 153")["track"] == "//....."
    table(f"verify --seal {released_verify(2)['seal']}")


def test_a_request_that_waited_is_approved_and_a_dispute_is_answered():
    table = released_table(format=2)
    waiting = [found["entry"] for found in table("log --pending")["entries"]]
    table(f"approve {waiting[-1]} --yes")
    assert [found["entry"] for found in table("log --pending")["entries"]] == waiting[:-1]
    assert table("show 55")["disputed"]
    table("uphold 55")
    assert not table("show 55")["disputed"]
