"""A late approval gives the state that a prompt one would have, and a request says what became of it."""

import datetime
import random

import pytest

import vitae_ledger as v
from tests.slow import slow_after
from vitae_ledger.ledger.rules.events import DamageTaken, TorporEntered

HUNTERS = ("Rico", "Mara")


@pytest.fixture
def hungry(prepare_file):
    """Zoe's hunt is request #4, and the second dusk from now sends her into torpor."""
    return prepare_file("""
        add Zoe --player Ana --blood 1 --track XXXXXX
        seat Ana
        feed Zoe 8 --seat Ana
    """)


def shape(table):
    zoe = table.character("Zoe")
    return zoe["state"], zoe["track"], zoe["blood"]


@pytest.mark.parametrize(("nights", "blood"), [(2, 5), (20, 0)])
def test_one_freed_from_hunger_pays_for_each_dusk_and_does_not_wither(hungry, nights, blood):
    hungry(f"advance 2 days --yes \n advance {nights} days \n approve 4 --yes")
    assert shape(hungry) == ("active", "XXXXXX.", blood)


@pytest.mark.parametrize("helpless", ["adjust Zoe --staked", "condition Zoe paralyzed"])
def test_the_otherwise_helpless_are_excused_though_they_also_starved(hungry, helpless):
    hungry(f"advance 2 days --yes \n {helpless} \n advance 3 days \n undo 6 --yes \n approve 4 --yes")
    assert shape(hungry) == ("active", "XXXXXX.", 7)


def test_one_who_starved_while_incapacitated_is_excused(table):
    table("add Zoe --blood 2 \n damage Zoe 7 lethal \n advance 2 days --yes \n advance 5 days")
    assert table.character("Zoe")["torpor"]["cause"] == "hunger"
    table("undo 3 --yes")
    assert shape(table) == ("active", ".......", 2)


def a_month(rng):
    """Each step with the seat that takes it. Players mostly ask to hunt, and time passes."""
    for _ in range(30):
        who = rng.choice(HUNTERS)
        yield rng.choice(
            [
                *[(v.Feed(who, rng.randint(3, 9)), who)] * 7,
                (v.Feed(who, 2, donor="Herd"), who),
                (v.Regain(who, 1), who),
                (v.Damage(who, 1, "bashing"), who),
                (v.Spend(who, 1), who),
                (v.Spend(who, 1, "willpower"), who),
                *[(v.Night(), "")] * 4,
                (v.Advance(rng.randint(2, 3), "days"), ""),
                (v.Session(), ""),
            ]
        )


def begun(ledger, title, rng):
    ledger.begin(title, date=datetime.date(1999, 3, 1))
    chronicle = ledger.chronicle(title)
    chronicle.record(v.Add("Herd", {"npc": True, "max_blood": 100}))
    for who in HUNTERS:
        chronicle.record(v.Add(who, {"player": who}, blood=rng.randint(2, 4), track="X" * rng.randint(3, 5)))
        chronicle.record(v.Seat(who))
    return chronicle


def is_recorded(chronicle, action, seat, **options):
    try:
        return (chronicle.as_seat(seat) if seat else chronicle).record(action, **options)
    except v.Refusal:
        return None


class OutOfBounds(Exception):
    """Prompt play would have gone otherwise for a reason that is no fault, so the step is left out of both."""


@pytest.mark.parametrize("seed", slow_after(4, range(40)))
def test_late_approval_equals_prompt_approval(tmp_path, seed):
    with v.Ledger(tmp_path / "both.vitae") as ledger:
        late, prompt = (begun(ledger, title, random.Random(seed)) for title in ("Late", "Prompt"))
        rng = random.Random(seed)

        def in_both(action, seat):
            asked, done = (is_recorded(one, action, seat, yes=not seat) for one in (late, prompt))
            done = done and (is_recorded(prompt, v.Approve(done.entry), "", yes=True) if done.pending else done)
            withers = done and any(isinstance(e, DamageTaken) and e.source == "hunger" for e in done.events)
            # The helpless are excused the dusks that a correction frees them for.
            fell = any(view.state == "incapacitated" for view in prompt.status().characters)
            fell |= any(e.torpor.cause == "wounds" or e.torpor.already_down for e in fallen(asked))
            if not (asked and done) or withers or fell:
                raise OutOfBounds

        for step in a_month(rng):
            try:
                ledger.atomically(lambda step=step: in_both(*step))
            except OutOfBounds:
                continue
        last_night = late.status().date
        for chronicle in (late, prompt):
            chronicle.record(v.Night(downtime=True), yes=True)
        approved = late.record(v.Approve(all=True), yes=True)
        assert (len(approved.entries) > 3, approved.left) == (True, [])
        assert late.status(at=last_night).characters == prompt.status(at=last_night).characters


def fallen(outcome):
    return [event for event in (outcome.events if outcome else ()) if isinstance(event, TorporEntered)]


def test_several_approvals_preview_only_their_net_effect(table):
    table("add Zoe --player Ana --track X \n seat Ana \n damage Zoe 1 lethal --seat Ana")
    table("heal Zoe 1 --free --seat Ana \n advance 3 days --downtime")
    assert table("approve 4 --dry-run")["revised"] == [6]
    both = table("approve --all")
    assert (both["revised"], both["consequences"]) == ([], [])


def test_an_overturned_request_waits_again_only_if_the_approval_is_undone(hungry):
    hungry("approve 4 \n dispute 5 No")
    assert "request #4 is overturned, and does not wait again" in hungry("overturn 5")["details"]
    assert (hungry("show 4 --seat Ana")["settlement"], hungry("log --pending")["entries"]) == ("overturned", [])
    assert "was overturned in #7" in hungry.fails("approve 4")
    hungry("undo 7")
    assert hungry("show 4")["settlement"] == "approved"
    assert "request #4 waits again" in hungry("undo 5")["details"]
    assert hungry("show 4")["pending"]


def test_a_request_whose_two_approvals_are_overturned_and_undone_does_not_wait_again(hungry):
    hungry("approve 4 \n undo 5 \n approve 4 \n undo 6 --yes \n dispute 5 No \n overturn 5 --yes \n undo 7 --yes")
    assert (hungry("show 4")["settlement"], hungry("log --pending")["entries"]) == ("overturned", [])


@pytest.mark.parametrize("viewer", ["", "--seat Ana"])
def test_a_request_shows_the_version_of_its_approval_that_stands(hungry, viewer):
    def approved():
        return hungry(f"show 4 {viewer}")["approved"]

    hungry("approve 4")
    assert approved() == ""
    hungry("feed Zoe 1 --replace 5")
    assert approved() == "1 point"
    hungry("heal Zoe 2 --free --replace 6")
    assert approved() == "Zoe is healed, 2 levels, free"
    hungry("undo 5-7 \n feed Zoe 3 --replace 4")
    assert approved() == "3 points"


@pytest.mark.parametrize("line", ["set Zoe --stamina 3", "add Rico --generation 9", "heat Zoe 250F", "night"])
@pytest.mark.parametrize("viewer", ["", "--seat Ana"])
def test_a_request_can_be_approved_as_what_no_player_could_ask_for(hungry, line, viewer):
    hungry(f"approve 4 \n {line} --replace 5 --yes")
    told = {entry["entry"]: entry for entry in hungry(f"log {viewer}")["entries"]}
    assert told[4]["approved"] == ("" if told[6]["withheld"] else told[6]["headline"])


def test_a_private_approval_does_not_show_in_its_request(hungry):
    hungry("feed Zoe 1 --replace 4 --private")
    assert (hungry("show 4")["approved"], hungry("show 4 --seat Ana")["approved"]) == ("1 point", "")


def test_a_changed_request_can_be_approved_tonight(hungry):
    hungry("night \n feed Zoe 2 --replace 4 --now")
    assert (hungry("show 6")["date"], shape(hungry)[2]) == ("1999-03-02", 2)
    hungry.fails("feed Zoe 1 --now", "usage")
    assert "#6 is no request" in hungry.fails("feed Zoe 1 --replace 6 --now")


@pytest.mark.parametrize(("undo", "settlement"), [("undo 4 --seat Ana", "withdrawn"), ("undo 4", "undone")])
def test_only_its_author_withdraws_a_request(hungry, undo, settlement):
    hungry(undo)
    assert hungry("show 4 --seat Ana")["settlement"] == settlement


def test_a_dispute_keeps_its_answer_when_its_target_is_undone(hungry):
    hungry("approve 4 \n dispute 5 No \n uphold 5 \n dispute 5 Again \n undo 5")
    assert [hungry(f"show {number}")["settlement"] for number in (6, 8)] == ["upheld", "overturned"]


@pytest.mark.parametrize("ending", ["note open", "scene --end Canal --yes", "scene --end Canal --discard"])
def test_a_request_has_the_night_and_title_of_its_scene(table, ending):
    table("add Zoe --player Ana --blood 9 \n seat Ana \n advance 5 days \n scene Canal --with Zoe --on 1999-03-03")
    table(f"feed Zoe 1 --in Canal --seat Ana \n {ending}")
    request = table("show 6")
    assert (request["date"], request["scene"]) == ("1999-03-03", "Canal")
    for night, is_listed in (("1999-03-03", True), ("1999-03-06", False)):
        listed = table(f"log --since {night} --until {night}")["entries"]
        assert (6 in [one["entry"] for one in listed]) == is_listed
