"""How fights, requests and scenes in the past read in a terminal."""

from contextlib import closing

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from vitae_ledger.cli.terminal.commands.shell import CommandCompleter
from vitae_ledger.cli.terminal.invocation import Invocation


def test_a_brief_status_shows_who_has_attacked_and_what_is_left(table):
    table("add Ada \n add Bo \n initiative \n attack ada bo fist --successes 0 \n condition bo Slow --lasts 2")
    ada, bo = table.text("status --brief").splitlines()[-2:]
    assert ada.endswith("attacked") and bo.endswith("Slow (2)")


def test_an_attack_shows_the_track_of_its_target_by_name(table):
    table("add Ada \n add Bo")
    said = table.text("attack ada bo sword --dice 7,2 --damage-dice 7,7,2,2 --soak 0")
    assert [line.split()[0] for line in said.splitlines() if "blood" in line] == ["Bo"]


def test_a_scene_in_the_past_has_its_night_and_its_people(table):
    table(
        "add Ada \n add Bo \n scene Docks --with Bo \n initiative --in docks \n night --keep-scenes --yes \n retire bo"
    )
    past = "Scene in the past: Docks · night of 1999-03-01"
    assert table.text("status").splitlines()[1] == f"{past} · turn 1 · Order: Bo"
    assert table.text("status --in docks").splitlines()[1:4] == [past, "Order: Bo", ""]
    assert "A new turn, in the side scene Docks (turn 2, held" in table.text("turn --in docks")
    with closing(Invocation(str(table.location), mode="shell")) as invocation:
        for typed, wanted in {"attack B": "Bo", "spend bo 1 --in ": "Docks", "attack ada bo cro": "crossbow"}.items():
            found = CommandCompleter(invocation).get_completions(Document(typed), CompleteEvent())
            assert [one.text for one in found] == [wanted]


def test_requests_read_as_words_and_are_answered_together(table):
    table("seat Ana \n add Ada --player Ana --blood 5 \n feed ada 1 --seat Ana")
    table("condition ada Cold --lasts 2 --gives wits=-1 --seat Ana")
    assert "2 requests are waiting" in table.text("session")
    inbox = table.text("log --pending")
    assert "1 point\n" in inbox and "Cold, for 2 turns, -1 Wits" in inbox and "--dry-run" in inbox
    assert "approve" not in table.text("log --pending --seat Ana")
    assert table.text("approve --all").startswith("2 requests approved\n  #7 ")


def test_an_answer_to_every_request_keeps_its_first_word(table):
    table("seat Ana \n add Ada --player Ana --blood 5 \n feed ada 1 --seat Ana")
    assert table("decline --all not tonight")["headline"] == "1 request declined"
    assert table("log --limit 1")["entries"][0]["headline"].endswith("declined: not tonight")
