"""What an upgrade promises of an older ledger: the same seal, the same answers and the same secrets."""

import io
import json
import re
import tomllib
from contextlib import ExitStack, closing, redirect_stdout
from functools import cache
from pathlib import Path

import msgspec
import pytest

from tests.released import (
    released_answers,
    released_commands,
    released_export,
    released_table,
    released_view,
    released_views,
)
from tests.slow import slow
from tests.table import Table
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.main import run_and_print as print_answer
from vitae_ledger.commands import split_line

SEATS = {
    1: ["Ana", "Ben", "Dana"],
    2: ["Ana", "Ben", "Cléo", "Dana", "Sam", "Morgan"],
    3: ["Ana", "Ben", "Cléo", "Dana"],
}
PLAYERS = [(format, viewer) for format, seats in SEATS.items() for viewer in ("table", *seats)]
SECRET_NAMES = {
    1: ["Lodin", "Helena", "Menele", "Methuselah", "Critias"],
    2: ["Lodin", "Helena", "Menele", "Sly"],
    3: ["Lodin", "Helena", "Menele"],
}
each_format = pytest.mark.parametrize("format", SEATS)


def released_verify(format):
    return released_answers()["verify"] if format == 1 else released_view(format, "storyteller", "verify")


def seated(format, path="released.vitae"):
    """The ledger as it was when its answers were taken."""
    table = released_table(path, format)
    if format == 1:
        table("\n".join(f"seat {name}" for name in SEATS[1]))
    return table


class KeptOpen:
    """A ledger that stays open between questions, as in the shell."""

    def __init__(self, table):
        self._invocation = Invocation(table.location, as_json=True)
        self.close = self._invocation.close

    def answer(self, line):
        # A line's --seat would hold for the next line too.
        self._invocation.seat = None
        with redirect_stdout(io.StringIO()) as output:
            code = print_answer(self._invocation, split_line(line))
        return json.loads(output.getvalue()) | {"exit": code}


@pytest.fixture(scope="module")
def read_only(tmp_path_factory):
    with ExitStack() as opened:

        def of(format):
            table = seated(format, tmp_path_factory.mktemp("released") / "released.vitae")
            return opened.enter_context(closing(KeptOpen(table)))

        yield cache(of)


def asked(format, viewer, *commands):
    """The lines that the release answered: all of them, or those of some commands."""
    return [line for line in released_views(format)[viewer] if not commands or line.split()[0] in commands]


def a_sample(lines):
    """The first line of each command, and every twelfth after it."""
    commands = dict.fromkeys(line.split()[0] for line in lines)
    return [line for command in commands for line in [one for one in lines if one.split()[0] == command][::12]]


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


@pytest.mark.parametrize(("format", "lines"), [(3, a_sample), slow(2, list), slow(3, list)])
def test_an_export_is_restored_with_its_seal_and_its_answers(location, format, lines):
    table = Table(location)
    table(["restore", str(released_export(format=format))])
    assert_whole(table, format)
    assert changed_answers(table, format, lines(asked(format, "storyteller", "status", "log", "seats"))) == []


def test_the_export_of_format_2_has_a_correction_in_two_parts():
    assert released_export().read_bytes().count(b'"earlier":{"revisions":') == 1


@pytest.mark.parametrize("format", [2, 3])
def test_the_file_is_exported_as_it_was(format):
    released_table(format=format)("export again.jsonl")
    then, now = released_export(format=format), Path("again.jsonl")
    assert now.read_bytes().splitlines()[1:] == then.read_bytes().splitlines()[1:]


# The same answers


MARKS = {"private", "closed", "withheld"}
# Headlines that held a field's name or notation, and are now in plain words.
NOTATION = re.compile(r"The rules change: .*=| changes: | the condition '|A side scene$")
DISCARDED = re.compile(r"The scene of #\d+ is discarded")
SETTLING = re.compile(r"\b(uph[eo]ld|overturn|overrul|ruling (\S+ )?stands)", re.IGNORECASE)
# In format 3, a correction before their scene made these two held blows deadly. That release went on telling them as
# first ruled. A held entry has one reading, what the timeline now decides it to be, so their answers may change.
CHANGED_WHILE_HELD = (251, 252)
# By format and entry: the answer that a dispute keeps, and the night of a request's scene.
UPHELD_AND_THEN_UNDONE = {(2, 73): 74, (3, 68): 69}
ASKED_IN_THE_PAST = {(3, 118): "1999-03-07", (3, 255): "1999-03-14", (3, 259): "1999-03-14"}
IN_PRIVATE_SCENES = {*range(76, 83), *range(244, 249)}
# By the word that a Storyteller typed, which that release gave back in place of the title.
TITLES = {"cellar": "The cellar mk063", "roof": "The roof mk102"}


def differences(then, now, path, older):
    """Where an answer has lost or changed a value. It may gain keys, and one `older` than format 3 may be reworded."""
    if path.split()[0].rstrip(":") == "rules" and path.endswith(": .text"):
        then, now = tomllib.loads(then), tomllib.loads(now)
    if isinstance(then, str) and DISCARDED.search(then):
        # It is now named by its title, where the viewer reads that.
        assert re.search("The scene .+ is discarded", now)
    elif path.endswith((".details", ".announced")) or (isinstance(then, str) and NOTATION.search(then)):
        if not has_the_same_facts(then, now):
            yield f"{path} was {then!r:.200}, and is {now!r:.200}"
    elif isinstance(then, dict) and isinstance(now, dict):
        for key in then.keys() - (free_to_change(then) if older else set()):
            yield from differences(then[key], now.get(key, "absent"), f"{path}.{key}", older)
    elif isinstance(then, list) and isinstance(now, list):
        if not older:
            then, now = ([item for item in items if not changed_while_held(item)] for items in (then, now))
            if "--until" in path and path.endswith(".entries"):
                # It also left out a scene in the past that lay inside the jump that ends the range, and any request.
                listed = {item["entry"] for item in then}
                now = [one for one in now if one["entry"] in listed or (one["status"] == "stands" and not one["scene"])]
        elif path.endswith(".remarks"):
            then, now = ([remark for remark in remarks if not SETTLING.search(remark)] for remarks in (then, now))
        elif "--brief" in path and path.endswith(".frames"):
            # The release read out a note on a closed character, which the table never got.
            then = [frame for frame in then if not (frame["beat"]["command"] == "note" and frame["beat"]["closed"])]
        if len(then) != len(now):
            yield f"{path} had {len(then)}, and has {len(now)}: {now!r:.200}"
            return
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from differences(*pair, f"{path}[{index}]", older)
    elif then != now and not (older and is_reworded(then, now, path)):
        yield f"{path} was {then!r:.200}, and is {now!r:.200}"


def has_the_same_facts(then, now):
    """Whether a rewording keeps every figure and date, and shows exactly the same typed texts, which all have marks."""
    figures, marks = ((set(re.findall(found, str(one))) for one in (then, now)) for found in (r"\d[\d-]*", r"mk\d+"))
    return set.issubset(*figures) and set.__eq__(*marks)


def free_to_change(then):
    # What a request asks for is now worded like "2 points", and not like "points 2".
    reworded = {"details"} if str(then.get("headline")).startswith("Request: ") else set()
    # Format 1 is seated anew for each run.
    return MARKS | reworded | ({"recorded_at"} if then.get("command") == "seat" else set())


def changed_while_held(item):
    """Of an entry of a log, or the answer of `show`. A scene's own replay was right already."""
    return isinstance(item, dict) and item.get("status") == "held" and item.get("entry") in CHANGED_WHILE_HELD


def is_reworded(then, now, path):
    """`settlement` is for programs, and stays "upheld"."""
    is_prose = isinstance(then, str) and isinstance(now, str) and not path.endswith(".settlement")
    return is_prose and "upheld" in then.lower() and "stands" in now


def without_its_leaks(then):
    """A player's answer of format 3, less what that release gave away of entries out of their sight."""
    if isinstance(then, list):
        return [without_its_leaks(one) for one in then if not (isinstance(one, dict) and one.get("type") == "Engaged")]
    if not isinstance(then, dict):
        return then
    then = {key: without_its_leaks(value) for key, value in then.items()}
    # `engaged` and its event told of a private blow. A frame listed those for whom nothing else had changed.
    if then.get("engaged"):
        then["engaged"] = then["initiative"] is not None
    if "beat" in then:
        turn = {"blood_left_this_turn": None}
        same = {one["id"] for one in then["before"] for now in then["characters"] if one | turn == now | turn}
        then |= {key: [one for one in then[key] if one["id"] not in same] for key in ("before", "characters")}
    # Entry 106 changed this jump only for a closed character.
    if then.get("entry") == 104 and "revisions" in then:
        then["revisions"] = [revision for revision in then["revisions"] if revision["by"] != 106]
    return then


def as_now_told(then, format):
    """A released answer, with the mends that the changelog lists for disputes, requests and the titles of scenes."""
    if isinstance(then, list):
        return [as_now_told(one, format) for one in then]
    if not isinstance(then, dict):
        return then
    then = {key: as_now_told(value, format) for key, value in then.items()}
    if "settlement" not in then:
        return then
    if (format, then["entry"]) == (3, 68) and then["settlement"]:
        then["remarks"] = [then["remarks"][0], "The ruling stands, in #69 by sam: He soaked it mk056"]
    if (format, then["entry"]) == (3, 88) and then["settlement"]:
        then["remarks"].append("Approved as: 1 point")
    if then["settlement"] and (answer := UPHELD_AND_THEN_UNDONE.get((format, then["entry"]))):
        then |= {"settlement": "upheld", "settled_by": answer}
    then["date"] = ASKED_IN_THE_PAST.get((format, then["entry"]), then["date"])
    then["headline"] = re.sub("(?<=side scene )(cellar|roof)$", lambda typed: TITLES[typed[0]], then["headline"])
    return then


def outside_private_scenes(answer, viewer):
    """An answer of format 3, less what it says of the private scenes, which their casts now get and nobody else."""

    def is_in_one(item):
        told = item.get("beat", item) if isinstance(item, dict) else {}
        return told.get("entry") in IN_PRIVATE_SCENES or ("past" in told and int(told["id"]) in IN_PRIVATE_SCENES)

    is_a_player = viewer != "storyteller"
    if isinstance(answer, list):
        return [outside_private_scenes(one, viewer) for one in answer if not (is_a_player and is_in_one(one))]
    if not isinstance(answer, dict):
        return answer
    if "remarks" in answer:
        # Everyone who sees a request's scene is now told it.
        answer = answer | {"remarks": [one for one in answer["remarks"] if not one.startswith("Asked in ")]}
    left_out = MARKS if is_in_one(answer) else {"message"} if answer.get("code") == "unknown_name" else ()
    return {key: outside_private_scenes(value, viewer) for key, value in answer.items() if key not in left_out}


def changed_answers(table, format, lines, viewer="storyteller"):
    answers = {line: as_now_told(released_view(format, viewer, line), format) for line in lines}
    assert answers
    if viewer != "storyteller":
        answers = without_its_leaks(answers)
    if format == 1 and "bonds" in answers:
        # Renfield is a ghoul whose pool these rules never empty, so his bond no longer fades.
        bonds = answers["bonds"]["bonds"]
        bonds = [one | {"fades_on": None} if one["thrall"] == "Renfield" else one for one in bonds]
        answers["bonds"] = answers["bonds"] | {"bonds": bonds}
    now = table.answer
    if format == 3:
        shown = [f"show {number} " for number in IN_PRIVATE_SCENES if viewer != "storyteller"]
        answers = {
            line: outside_private_scenes(then, viewer)
            for line, then in answers.items()
            if not line.startswith(tuple(shown))
        }

        def now(line):
            return outside_private_scenes(table.answer(line), viewer)

    return [
        found
        for line, then in answers.items()
        if not changed_while_held(then)
        for found in differences(then, now(line), f"{line}: ", older=format < 3)
    ][:10]


@each_format
@pytest.mark.parametrize("lines", [a_sample, slow(list)])
def test_a_storyteller_gets_the_same_answers(read_only, format, lines):
    assert changed_answers(read_only(format), format, lines(asked(format, "storyteller"))) == []


@pytest.mark.parametrize(("viewer", "lines"), [("Dana", a_sample), *(slow(one, list) for one in ("table", *SEATS[3]))])
def test_a_player_gets_the_same_answers_of_format_3(read_only, viewer, lines):
    assert changed_answers(read_only(3), 3, lines(asked(3, viewer)), viewer) == []


@pytest.mark.parametrize("viewer", ["storyteller", "Cléo"])
def test_the_open_scenes_of_format_3_give_the_same_answers(read_only, viewer):
    lines = [line for line in asked(3, viewer) if re.search("--in (roof|crypt|canal)", line)]
    assert changed_answers(read_only(3), 3, lines, viewer) == []


@pytest.mark.parametrize("number", CHANGED_WHILE_HELD)
def test_a_held_entry_that_a_correction_changed_is_still_the_same_ruling(read_only, number):
    then, now = released_view(3, "storyteller", f"show {number}"), read_only(3).answer(f"show {number}")
    for key in ("status", "headline", "author", "reason", "date", "hash", "action"):
        assert now[key] == then[key]


@pytest.mark.parametrize(("format", "lines"), [(3, a_sample), *(slow(format, list) for format in SEATS)])
def test_a_storyteller_gets_them_after_a_rebuild(format, lines):
    table = seated(format)
    table("rebuild")
    projected = asked(format, "storyteller", "countdown", "awakenings", "bonds", "log", "why")
    assert changed_answers(table, format, lines(projected)) == []


# The same secrets


@cache
def typed_texts(format):
    """Each text's marker in formats 2 and 3, each quoted text in format 1, and the names of the secret characters."""
    commands = re.sub(r"(?m)^#.*", "", released_commands(format))
    return {*re.findall(r"mk\d{3}" if format > 1 else r'(?<= )"([^"]+)"', commands), *SECRET_NAMES[format]}


def texts_in(format, answers):
    """A refusal repeats the name that was asked for, so only what succeeds counts."""
    everything = b"".join(msgspec.json.encode(answer) for answer in answers if answer["ok"])
    return {text for text in typed_texts(format) if text.encode() in everything}


def shown_then(format, viewer):
    return texts_in(format, (released_view(format, viewer, line) for line in asked(format, viewer)))


@cache
def withheld_from(format, viewer):
    # A correction is now told with its author. Referee is the one who made corrections in the open.
    authors = re.findall(r'--author "Referee (mk\d{3})"', released_commands(format))
    return typed_texts(format) - shown_then(format, viewer) - set(authors)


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


@pytest.mark.parametrize("format", [2, 3])
def test_a_storyteller_was_shown_every_marker(format):
    assert typed_texts(format) - shown_then(format, "storyteller") == set()


@pytest.mark.parametrize(
    ("format", "viewer", "lines"),
    [*((format, "Dana", a_sample) for format in SEATS), *(slow(*one, list) for one in PLAYERS)],
)
def test_no_text_that_was_withheld_is_shown(read_only, format, viewer, lines):
    assert leaks(read_only(format), format, viewer, lines(asked(format, viewer))) == {}


@pytest.mark.parametrize(
    ("format", "viewer", "lines"), [(3, "Dana", a_sample), *(slow(*one, list) for one in PLAYERS if one[0] > 1)]
)
def test_no_text_that_was_withheld_is_found_by_a_search(read_only, format, viewer, lines):
    """Each search is for ten markers at once: mk01 finds mk010 to mk019."""
    table, withheld = read_only(format), withheld_from(format, viewer)
    starts = sorted({text[:4] for text in withheld if text.startswith("mk")})
    for line in lines([f"log --all {as_viewer(viewer)} --search {start}" for start in starts]):
        start = line.split()[-1]
        for found in table.answer(line)["entries"]:
            assert any(text.startswith(start) for text in texts_in(format, [found | {"ok": True}]) - withheld), found


@pytest.mark.parametrize("viewer", ["Dana", slow("table"), slow("Ana"), slow("Cléo")])
def test_what_was_said_in_the_open_is_still_shown(read_only, viewer):
    commands, log = released_commands(2), read_only(2).answer(f"log --all {as_viewer(viewer)}")
    said = ("The ambush", "The car is bugged", "She is pale", "That was bashing", "Inside the jump")
    assert {re.search(rf'"{text} (mk\d+)"', commands)[1] for text in said} <= texts_in(2, [log])


# Playing on


@pytest.mark.parametrize(
    ("format", "viewers"), [(1, []), (2, []), (3, ["Ana"]), *(slow(one, ["table", "Ana", "Dana"]) for one in SEATS)]
)
def test_it_is_played_on_and_corrected_and_keeps_its_seal_and_its_secrets(format, viewers):
    table, blow = seated(format), {1: 27, 2: 55, 3: 37}[format]
    entries = table("log --limit 1")["entries"][0]["entry"]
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
    for viewer in viewers:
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


def test_the_waiting_requests_of_format_3_are_approved_and_its_open_scenes_are_ended(location):
    table = Table(location)
    table(["restore", str(released_export(format=3))])
    assert [found["entry"] for found in table("log --pending")["entries"]] == [259, 260, 261, 263]
    assert table.character("mara")["blood"] == 11
    approvals = [table(f"show {number}") for number in table("approve --all --yes")["entries"]]
    assert [(one["status"], one["date"]) for one in approvals] == [
        ("held", "1999-03-14"),
        ("stands", "1999-03-18"),
        ("stands", "1999-03-18"),
        ("stands", "1999-03-19"),
    ]
    # Her hunt filled the pool last night, and dusk has taken a point since.
    assert (table("log --pending")["entries"], table.character("mara")["blood"]) == ([], 12)

    assert (table.character("myca")["state"], table.character("myca --in canal")["state"]) == ("active", "dead")
    table("uphold 253\nscene --end canal --yes\nscene --end roof --yes\nscene --end crypt --yes")
    assert (table("status")["scenes"], table.character("myca")["state"]) == ([], "dead")
    assert table("why myca")["death"]["entry"] == 251
    assert {table(f"show {number}")["status"] for number in (242, 245, *CHANGED_WHILE_HELD)} == {"stands"}

    table(f"verify --seal {released_verify(3)['seal']}")
    assert leaks(table, 3, "table", ["log --all --for-players", "replay --in crypt --for-players"]) == {}


def test_the_closed_scenes_of_format_3_are_opened_again():
    table = released_table(format=3)
    table("undo 115 --yes\nundo 120 --yes")
    assert [table(f"show {number}")["status"] for number in (113, 117)] == ["held", "held"]
    assert table.character("mara --in dream")["track"].count("X") == 3
    table(f"scene --end dream --yes\nverify --seal {released_verify(3)['seal']}")
    assert table("show 117")["status"] == "stands"
