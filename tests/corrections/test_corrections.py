from unittest import mock

import pytest

import vitae_ledger as v
from tests.simulation.run import milestones_every
from vitae_ledger.ledger.rules.time import dusk
from vitae_ledger.ledger.rules.wounds import blows


@pytest.fixture
def table(prepare):
    return prepare("add Mara --stamina 3")  # Entry 2.


def statuses(table):
    return [entry["status"] for entry in table("log --all")["entries"]]


def test_an_undo_keeps_every_later_wound(table):
    table("damage mara 3 blade \n damage mara 2 claws \n damage mara 4 fist")
    undone = table("undo 3")
    assert (undone["entry"], undone["revised"], undone["voided"]) == (6, [], [])
    assert table.character("mara")["track"] == "**//..."


def test_an_undo_is_right_after_the_track_has_overflowed(table):
    table("damage mara 6 bashing --exact \n damage mara 3 blade")
    assert table.character("mara")["state"] == "torpor"
    asked = table.answer("undo 3")
    assert (asked["exit"], asked["revised"]) == (3, [4])
    assert asked["consequences"][0] == "Mara no longer falls into torpor at #4, and is out of torpor tonight"
    assert "--overrules 3" in asked["advice"][0]
    assert table("verify")["entries"] == 4
    table("undo 3 --yes")
    assert table.character("mara")["track"] == "XXX...."
    assert table("countdown")["characters"] == []


def test_the_preview_puts_a_death_first_and_stays_short(table):
    table("set mara --max-blood 500 \n damage mara 1 blade \n heal mara")
    table("feed mara 500")
    table("\n".join(["spend mara 1"] * 30 + ["damage mara 7 claws"]))
    text = table.text("adjust mara --blood 0 --track X --after 6")
    lines = [line.strip() for line in text.splitlines()]
    assert "This changes 31 later entries:" in lines
    assert lines[1] == "Mara now dies at #37"
    assert next(line for line in lines if line.startswith("-")).startswith("- #37, for Mara")
    assert "- ... and 21 more" in lines
    assert "`adjust NAME ...`" in text
    assert len(lines) < 30


def test_a_void_entry_is_tried_again_and_its_return_is_a_revision(table):
    table("damage mara 1 blade \n heal mara")
    assert table("undo 3 --yes")["voided"] == [4]
    assert "no bashing or lethal wound" in table("show 4")["revisions"][0]["refusal"]
    assert table("damage mara 2 blade --after 2 --yes")["revised"] == [4]
    assert table.character("mara")["track"] == "X......"


def test_a_later_date_alone_is_no_revision(table):
    table("set mara --npc \n night \n damage mara 8 blade")
    assert table("undo 4")["revised"] == []
    assert table.character("mara")["torpor"]["rises_on"] == "1999-03-15"
    assert table("log --all")["entries"][4]["date"] == "1999-03-01"


def test_an_action_keeps_what_was_asked(table):
    table("damage mara 1 blade \n heal mara all \n feed mara 5")
    table("damage mara 4 blade --replace 3 --yes")
    mara = table.character("mara")
    assert (mara["track"], mara["blood"]) == (".......", 10)


def test_a_rename_disturbs_no_correction(table):
    table("damage mara 2 blade \n set mara --name Vesna \n damage vesna 1 claws")
    assert "Vesna was called Mara" in table.fails("damage vesna 1 blade --after 3")
    table("damage mara 1 blade --after 3")
    table("undo 4")
    assert table.character("mara")["track"] == "*XXX..."


def test_the_ledgers_own_dice_are_never_thrown_again(table):
    thrown = table("damage mara 5 blade --roll-soak")["events"][0]["dice"]
    preview = table("set mara --stamina 9 --after 2")
    assert preview["changed_pools"] == ["#3 Mara's soak pool is now 9, not 3. Nothing is rolled again"]
    assert table("show 3")["events"][0]["dice"] == thrown


def test_a_roll_that_was_never_made_has_no_successes(table):
    table("fire mara candle --cover all")
    table("set mara --fortitude 10 --after 2")
    assert table.character("mara")["track"] == "***...."


def test_every_declared_turn_of_a_hazard_is_rolled_at_once(table):
    table("set mara --fortitude 1 \n torpor mara \n fire mara molten --cover all --turns 4")
    assert table.character("mara")["state"] == "dead"
    assert len(table("show 5")["action"]["thrown"]) == 4


def test_faces_are_scored_under_the_rules_in_force(table):
    table("damage mara 3 blade --soak-dice 1,6,7")
    assert table("rules --set soak_ones=ignore --after 2 --yes")["revised"] == [3]
    assert table.character("mara")["track"] == "X......"


def test_winning_a_dispute_starves_nobody(table):
    table("stake mara 3 \n advance 5 days")
    table("undo 3 --yes")
    assert table.character("mara")["blood"] == 10


def test_a_power_that_was_used_stays_paid_for(table):
    table("spend mara 8 \n spend mara 2")
    corrected = table("adjust mara --blood 3 --after 2 --yes")
    assert (corrected["revised"], corrected["voided"]) == ([3, 4], [])
    assert table.character("mara")["blood"] == 0


def test_entries_put_after_one_place_keep_their_order(table):
    table("note first \n note last \n note second --after 3 \n note third --after 3 \n note between --after 5")
    table("undo 3 \n note fourth --after 3")
    beats = [frame["beat"]["headline"] for frame in table("replay")["frames"][2:]]
    assert beats == [f"Note: {text}" for text in ("second", "between", "third", "fourth", "last")]


def test_undoing_an_undo_is_a_redo(table):
    table("damage mara 2 blade \n undo 3 \n undo 4")
    assert statuses(table)[2:] == ["stands", "undone", "stands"]
    table("undo 5")
    assert statuses(table)[2:] == ["undone", "stands", "undone", "stands"]
    assert table.character("mara")["track"] == "......."


def test_bare_undo_passes_over_void_entries(table):
    table("note keep \n damage mara 1 blade \n heal mara \n undo 4 --yes \n undo")
    assert statuses(table)[2:5] == ["undone", "undone", "void"]


def test_what_cannot_be_corrected_is_refused(table):
    table("damage mara 1 blade \n dispute 3 no \n uphold 3 \n note x --replace 3 \n undo 6 \n redo")
    for number in (1, 4, 5, 7, 8):
        assert "cannot be replaced" in table.fails(f"note y --replace {number}")
    assert "replaced" in table.fails("undo 3")
    assert "not disputed" in table.fails("uphold 2")
    assert "no entry #0" in table.fails("note y --after 0")
    assert "no entry #50" in table.fails("adjust mara --blood 1 --overrules 50")
    table.fails("note y --after 2 --replace 2", "usage")
    table.fails("undo 2 --after 2", "usage")


def test_a_dispute_comes_back_when_its_settlement_is_undone(table):
    table("damage mara 1 claws \n dispute 3 'a knife' --author Ana \n uphold 3")
    assert table("log --disputed")["entries"] == []
    table("undo")
    (disputed,) = table("log --disputed")["entries"]
    assert (disputed["entry"], disputed["remarks"]) == (3, ["Disputed in #4 by Ana: a knife"])


def test_undoing_a_scene_brings_its_extras_back(table):
    table("add Goon --count 2 \n damage goon1 2 blade \n scene \n add Goon --count 1")
    assert table("undo 5 --yes")["revised"] == [6]
    extras = [(view["name"], view["track"][:2]) for view in table("status")["characters"][1:]]
    assert extras == [("Goon1", "XX"), ("Goon2", ".."), ("Goon3", "..")]


def test_a_correction_reaches_the_retired(table):
    table("damage mara 2 blade \n retire mara \n undo 3")
    assert table.character("mara --all")["track"] == "......."


def test_a_confirmation_is_asked_for_again_if_the_chronicle_moved_on(table):
    table("damage mara 1 blade \n heal mara")
    with v.Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        with pytest.raises(v.NeedsConfirmation) as first:
            chronicle.record(v.Undo(3))
        table("note meanwhile")
        with pytest.raises(v.NeedsConfirmation, match="moved on") as second:
            chronicle.record(v.Undo(3), confirmed=first.value.preview.token)
        assert chronicle.record(v.Undo(3), confirmed=second.value.preview.token).entry == 6


def test_a_correction_follows_a_feeding_past_later_milestones(table):
    with milestones_every(4):
        table("add Sire --blood 0 \n add Other \n feed sire 6 \n spend mara 5")
        table("\n".join(["damage other 0 blade"] * 9 + ["feed mara 5 --from sire", "turn", "scene"] * 2))
        table("\n".join(["damage other 0 blade"] * 9))
        assert table("undo 5 --yes")["voided"] == [16]
        assert [view["blood"] for view in table("status --at 24")["characters"]] == [5, 0, 10]
        table("verify")


class TestWhenALaterReleaseChangesARule:
    @pytest.fixture
    def played(self, table):
        table("add Bystander \n night \n damage bystander 6 fist \n damage mara 4 fist \n spend mara 1 \n night")
        return table

    @pytest.fixture
    def changed_rules(self, played):
        before = {view: played(view) for view in ("status", "status --at 5", "log --all", "replay", "verify")}
        strike, go_hungry = blows.strike, dusk._go_hungry
        with (
            mock.patch.object(blows, "strike", lambda *args, **_: strike(*args, exact=True)),
            mock.patch.object(dusk, "_go_hungry", lambda ruling, who, nights: go_hungry(ruling, who, nights * 2)),
        ):
            yield before

    def test_stored_chronicles_read_exactly_as_before(self, played, changed_rules):
        played("rebuild")
        assert {view: played(view) for view in changed_rules} == changed_rules
        assert played("damage mara 2 fist")["characters"][0]["track"] == "////..."

    @pytest.mark.parametrize(("correction", "blood"), [("undo 7", 8), ("turn --after 3", 8), ("note x --after 2", 8)])
    def test_a_correction_leaves_a_bystanders_past_alone(self, played, changed_rules, correction, blood):
        played(f"{correction} --yes")
        bystander = played.character("bystander")
        assert (bystander["track"], bystander["blood"]) == ("///....", blood)

    def test_a_shift_of_the_calendar_leaves_old_blows_alone(self, played, changed_rules):
        played("advance 1 day --downtime --after 3 --yes")
        assert played.character("bystander")["track"] == "///...."


def test_a_name_from_another_time_is_explained(table):
    table("add Anna \n damage anna 1 blade \n set anna --name Berta \n add Cleo")
    assert "Berta was called Anna" in table.fails("damage berta 2 blade --replace 4")
    assert "Cleo had not joined" in table.fails("damage cleo 2 blade --after 4")
    assert "Berta joins the chronicle (as Anna)" in table.text("show 3")
    assert "(formerly Anna)" in table.text("show 5")
    assert table("why anna --at 4 --as-seen")["boxes"][0]["headline"].startswith("Anna is hit")


def test_a_correction_says_when_it_moves_the_date_or_renumbers_game_sessions(table):
    table("session \n night \n session")
    assert table("undo 3 --yes")["consequences"][-1] == "The newest game session becomes number 1, not 2"
    assert table("undo 4 --yes")["consequences"][-1].endswith("Tonight becomes 1999-03-01, not 1999-03-02")


def test_the_past_is_corrected_up_to_where_the_two_stories_agree_again(table):
    with milestones_every(4):
        table("turn \n note a \n note b \n scene \n note c \n note d \n undo 3")
        assert table("status --at 5")["turn"] == 0
