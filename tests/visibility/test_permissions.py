import sqlite3
import time
from contextlib import closing

import pytest

import vitae_ledger as vitae
from vitae_ledger import scripts


@pytest.mark.parametrize(
    "line",
    [
        "spend lucian 1",
        "note hello --about lucian",
        "damage zoe 1 blade --also lucian",
        "feed lucian 1 --from zoe",
        "embrace zoe lucian",
        "night",
        "turn",
        "set zoe --generation 8",
        "adjust zoe --blood 10",
        "spend zoe 1 --after 2",
        "spend zoe 1 --on 1999-03-01",
        "spend zoe 1 --dry-run",
        "seat Ana --storyteller",
        "reveal 2",
        "undo 2",
        "undo 2-3",
        "redo",
        "verify",
        "link Ana",
    ],
)
def test_a_player_is_refused_what_is_the_storytellers(coterie, line):
    coterie.fails(f"{line} --seat Ana")
    assert coterie("verify")["entries"] == 6


@pytest.mark.parametrize(
    ("given", "line", "pending"),
    [
        ("", "spend zoe 1", False),
        ("", "spend zoe 1 --over-limit", True),
        ("", "buff zoe stamina 1", False),
        ("", "regain zoe 1", True),
        ("", "damage zoe 1 blade", True),
        ("", "condition zoe cold", True),
        ("", "drain zoe sheriff 1", True),
        ("", "rotschreck zoe", True),
        ("fire zoe candle", "rotschreck zoe", False),
        ("fire zoe candle", "frenzy zoe", True),
        ("fire zoe candle", "rotschreck zoe --difficulty 3", True),
        ("fire zoe candle", "rotschreck zoe --successes 0", True),
        ("torpor zoe \n night", "awaken zoe", False),
        ("torpor zoe \n night", "awaken zoe --force", True),
        ("seat Ana --trusted", "feed zoe 1", False),
        ("seat Ana --trusted", "feed zoe 1 --from lucian", True),
    ],
)
def test_a_players_action_is_recorded_at_once_or_waits(coterie, given, line, pending):
    before = coterie(f"{given} \n status")["characters"]
    answer = coterie(f"{line} --seat Ana")
    assert (answer["pending"], bool(answer["events"])) == (pending, not pending)
    assert not pending or coterie("status")["characters"] == before


def test_an_approval_records_the_action_as_of_now_and_names_both(coterie):
    coterie("seat Morgan --storyteller \n feed zoe 9 --from sheriff --seat Ana \n spend zoe 1")
    coterie("approve 8 --seat Morgan")
    assert (coterie.character("zoe")["blood"], coterie.character("sheriff")["blood"]) == (10, 15)
    request, _, approval = coterie("log --limit 3 --seat Ana")["entries"]
    assert (approval["author"], approval["requested_by"]) == ("Morgan", "Ana")
    assert (request["pending"], request["settlement"], request["settled_by"]) == (False, "approved", 10)
    assert [event["who"] for event in approval["events"]] == ["2"]
    coterie.fails("undo 10 --seat Ana")
    coterie.fails("undo 8 --seat Ana")
    coterie("undo 10")
    assert [entry["entry"] for entry in coterie("log --pending")["entries"]] == [8]


def test_a_request_tells_nothing_of_a_closed_donor(coterie):
    coterie("adjust sheriff --blood 0 \n adjust lucian --blood 0")
    assert coterie("feed zoe 2 --from sheriff --seat Ana")["pending"]
    assert "has 0" in coterie.fails("feed zoe 2 --from lucian --seat Ana")
    assert "has 0" in coterie.fails("approve 9")


def test_a_request_is_not_revised_by_a_correction(coterie):
    coterie("feed zoe 2 --seat Ana \n spend zoe 1 --after 2 \n verify")
    assert coterie.character("zoe")["blood"] == 5
    assert coterie("show 7")["pending"]


def test_a_request_can_be_taken_back_or_declined(coterie):
    coterie("feed zoe 1 --seat Ana \n undo --seat Ana \n feed zoe 2 --seat Ana \n decline 9 'Not now'")
    coterie.fails("approve 7")
    entries = {entry["entry"]: entry for entry in coterie("log --seat Ana")["entries"]}
    assert (entries[7]["settlement"], entries[9]["settlement"]) == ("withdrawn", "declined")
    assert entries[9]["remarks"] == ["Declined in #10 by sam: Not now"]


def test_a_bare_undo_takes_the_players_own_newest_within_two_minutes(coterie, monkeypatch):
    coterie("spend zoe 1 --seat Ana \n spend zoe 2 --seat Ana \n spend lucian 1 --seat Sam \n undo --seat Ana")
    assert [view["blood"] for view in coterie("status zoe lucian")["characters"]] == [5, 9]
    later = time.time() + 125
    monkeypatch.setattr(time, "time", lambda: later)
    assert "two minutes" in coterie.fails("undo --seat Ana")


def test_a_players_undo_may_not_reach_another_character(coterie):
    coterie("spend zoe 2 --seat Ana \n drain sheriff zoe \n spend lucian 5 \n feed lucian 1")
    coterie("adjust zoe --blood 6 \n spend zoe 2 --seat Ana \n adjust sheriff --blood 0 \n drain sheriff zoe")
    assert "your character is in #14" in coterie.fails("undo --seat Ana")
    coterie("hide 14")
    assert "depend" in coterie.fails("undo --seat Ana")


def test_a_player_cannot_choose_the_dice(coterie):
    coterie("torpor zoe \n night")
    with vitae.Ledger(coterie.location) as ledger:
        chronicle, thrown = ledger.chronicle(), set()
        for _ in range(3):
            thrown.add(chronicle.as_seat("Ana").record(vitae.Awaken("zoe"), seed="lucky").events[1].dice)
            chronicle.record(vitae.Undo(), yes=True)
        assert len(thrown) > 1


def test_a_seats_handle_can_do_no_more_than_the_seat(coterie):
    with vitae.Ledger(coterie.location) as ledger:
        ana = ledger.chronicle().as_seat("ANA")
        assert not any(hasattr(ana, name) for name in ("export", "verify", "link", "as_seat", "memo"))
        with pytest.raises(vitae.BadInput):
            ana.record(vitae.Spend("zoe", 1), author="Sam")
        with pytest.raises(vitae.Refusal):
            ana.atomically(list)
        with pytest.raises(vitae.Refusal):
            ledger.chronicle().as_table().record(vitae.Note("hello"))
        coterie("unseat Ana")
        with pytest.raises(vitae.Refusal) as refusal:
            ana.status()
        assert refusal.value.code == "no_seat"


def test_no_correction_changes_who_has_a_seat(coterie):
    for line in ("undo 5", "turn --replace 5"):
        coterie.fails(line)
    coterie("undo 2-6 --yes")
    assert [seat["name"] for seat in coterie("seats")["seats"]] == ["Ana", "Sam"]


def test_a_link_lasts_until_a_newer_one_or_the_end_of_the_seat(coterie):
    first, second = (coterie("link Ana")["path"].strip("/") for _ in range(2))
    with vitae.Ledger(coterie.location) as ledger:
        whose = ledger.chronicle().seat_of_link
        coterie("seat Ana --trusted")
        assert (whose(first), whose(second), whose("0" * 32)) == (None, "Ana", None)
        coterie("unseat Ana \n seat Ana")
        assert whose(second) is None
    with closing(sqlite3.connect(coterie.location)) as connection:
        assert second not in "".join(connection.iterdump())
    assert "link" not in coterie.text("export")


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("feed zoe 3", "3 points"),
        ("condition zoe cold", "cold"),
        ("rotschreck zoe --successes 0", "0 successes"),
        ("rotschreck zoe --dice 7,8,9 --difficulty 4", "difficulty 4, dice 7 8 9"),
        ("damage zoe 2 blade --roll-soak", "2 levels, blade, roll soak"),
        ("spend zoe 1 --over-limit", "1 point, over limit"),
    ],
)
def test_a_storyteller_reads_all_that_is_asked_for(coterie, line, told):
    coterie(f"{line} --seat Ana")
    assert coterie("log --pending")["entries"][0]["details"] == [told]


def test_an_approved_request_is_undone_through_its_approval(coterie):
    coterie("feed zoe 2 --seat Ana \n approve 7")
    assert "#8" in coterie.fails("undo 7")


def test_a_players_script_cannot_take_a_roll_back_by_failing(coterie):
    coterie("torpor zoe \n night")
    with vitae.Ledger(coterie.location) as ledger:
        assert scripts.run_script(ledger, "awaken zoe\nnight", seat="Ana").failures == 1
        assert len(ledger.chronicle().awakenings()) == 1
