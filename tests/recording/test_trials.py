"""Previews and their tokens, for one step or several."""

import pytest

import vitae_ledger as v
from vitae_ledger import scripts

HIDDEN = "Dice decide #6. They are thrown when you go ahead, so what comes of them is not shown here."


@pytest.fixture
def asked(table):
    """Request 5 is a feeding, and request 6 an attack, for which the ledger throws dice."""
    table("add Zoe --player Ana --blood 2 \n add Thug --npc \n seat Ana \n feed Zoe 3 --seat Ana")
    table("attack Zoe Thug fist --seat Ana")
    return table


@pytest.mark.parametrize("line", ["approve 6", "attack Zoe Thug knife --replace 6", "approve --all"])
def test_the_terminal_previews_no_dice_of_a_request(asked, line):
    preview = asked(f"{line} --dry-run")
    assert (preview["details"][-1], preview["rolled"]) == (HIDDEN, [6])
    assert "Rolled" not in [event["type"] for event in preview["events"]]
    assert "attack roll" not in asked.text(f"{line} --dry-run") and "attack roll" in asked.text(line)


def test_the_others_of_several_are_still_previewed(asked):
    preview = asked("approve --all --dry-run")
    assert (preview["headline"], [view["blood"] for view in preview["characters"]]) == ("Approve 2 requests", [5])
    assert len(asked("log --pending")["entries"]) == 2


def test_a_token_approves_several_with_the_same_dice_at_each_try(asked):
    with v.Ledger(asked.location) as ledger:
        chronicle, action = ledger.chronicle(), v.Approve(all=True)
        with pytest.raises(v.NeedsConfirmation) as question:
            chronicle.submit(action, careful=True)
        token, thrown = question.value.preview.token, []

        def approve_and_fail():
            thrown.append(chronicle.record(action, confirmed=token).events)
            raise KeyError

        for _ in range(2):
            with pytest.raises(KeyError):
                ledger.atomically(approve_and_fail)
        assert thrown[0] == thrown[1] and any(type(event).__name__ == "Rolled" for event in thrown[0])
        chronicle.record(v.Note("Meanwhile"))
        with pytest.raises(v.NeedsConfirmation, match="moved on"):
            chronicle.record(action, confirmed=token)


def test_a_batch_shows_nothing_from_a_requests_dice_on_and_records_its_other_dice_as_shown(asked):
    steps = [(action, v.Options()) for action in (v.Roll("Zoe", 5), v.Approve(6), v.Spend("Zoe", 1))]
    with v.Ledger(asked.location) as ledger:
        with pytest.raises(scripts.BatchNeedsConfirmation) as question:
            scripts.record_batch(ledger.chronicle(), steps, key="k")
        previews = question.value.previews
        assert [preview.details for preview in previews[1:]] == [[HIDDEN], [HIDDEN]]
        done = scripts.record_batch(ledger.chronicle(), steps, key="k", confirmed=question.value.token)
        assert done[0].roll == previews[0].roll and done[1].events


def test_careful_asks_before_what_a_stray_tap_could_do_and_before_nothing_else(asked):
    with v.Ledger(asked.location) as ledger:
        chronicle = ledger.chronicle()
        assert chronicle.submit(v.Turn(), careful=True).turn == 1
        for action, cause in ((v.Night(), "ends the fight in the main scene"), (v.Retire("Thug"), "until you go")):
            with pytest.raises(v.NeedsConfirmation, match=cause) as question:
                chronicle.submit(action, careful=True)
            agreed = v.Options(confirmed=question.value.preview.token)
            assert chronicle.submit(action, agreed, careful=True).entry == chronicle.entries


def test_the_question_before_a_late_approval_gives_no_count_that_its_dice_decide(table):
    table("add Bea --player Ana --track XXXXX \n seat Ana \n damage Bea 9 blade --roll-soak --seat Ana")
    table("night \n spend Bea 1")
    assert table.fails("approve 4", "confirm").startswith("This changes later entries.")
    preview = table("approve 4-4 --dry-run")
    assert (preview["date"], preview["private"], preview["characters"]) == ("1999-03-02", False, [])


def test_a_dry_run_in_a_batch_is_not_recorded(asked):
    steps = [(v.Spend("Zoe", 1), v.Options(dry_run=True)), (v.Note("Kept"), v.Options())]
    with v.Ledger(asked.location) as ledger:
        with pytest.raises(scripts.BatchNeedsConfirmation) as question:
            scripts.record_batch(ledger.chronicle(), steps, key="k")
        scripts.record_batch(ledger.chronicle(), steps, key="k", confirmed=question.value.token)
    assert [told["command"] for told in asked("log")["entries"][6:]] == ["note"]
