"""An answer begins with what happened, and the dice follow."""

import json
import zlib

import pytest

import vitae_ledger as v
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.recording.idempotency import _name

MISS = "attack Zoë Thug2 fist --successes 0"


@pytest.fixture
def table(table):
    table("add Zoë --player Ana \n add Lucian --track // \n add Thug --count 2 --kind mortal \n seat Ana --trusted")
    return table


def first_line(text):
    return " ".join(text.splitlines()[0].split()[1:]).removesuffix(" [partly private]")


@pytest.mark.parametrize(
    ("line", "lead"),
    [
        (MISS, "Zoë misses Thug2"),
        ("attack Zoë Lucian claws --successes 1 --damage 3 --soak 0", "Lucian takes 3 aggravated, and is Mauled"),
        ("attack Zoë Lucian blade --successes 1 --damage 1 --soak 2", "Lucian takes no damage"),
        ("damage Lucian 6 fist --soak 2", "Lucian takes 2 bashing, and is Wounded"),
        ("damage Thug1 9 blade", "Thug1 takes 9 lethal, and dies"),
        ("damage Zoë 8 blade", "Zoë takes 8 lethal, and falls into torpor until 1999-03-15"),
        ("stake Zoë 3", "Zoë takes 3 lethal, and is staked"),
        ("stake Zoë 4 --dice 8", "Zoë: the stake misses"),
        ("sun Zoë direct --turns 3", "Zoë takes 3 aggravated, and is Injured"),
        ("frenzy Zoë --successes 0", "Zoë is in frenzy until the scene ends"),
        ("frenzy Zoë --successes 5", "Zoë resists frenzy"),
        ("roll Zoë 3 --dice 7,8,2", "Zoë gets 2 successes"),
        ("roll Zoë 2 --dice 1,2", "Zoë botches"),
        ("spend Zoë 1", "Zoë uses blood"),
    ],
)
def test_the_first_line_is_the_result_and_the_dice_come_last(table, line, lead):
    assert first_line(table.text(line)) == lead
    (entry,) = table("log --limit 1")["entries"]
    kinds = [one["kind"] for one in entry["sentences"]]
    assert lead.startswith(entry["sentences"][0]["text"])
    assert kinds == sorted(kinds, key="roll".__eq__)


def test_a_player_is_told_the_result_first_as_far_as_they_see_it(table):
    table(f"{MISS} \n attack Thug1 Zoë fist --successes 0 \n attack Zoë Thug1 blade --successes 1 --damage 2")
    leads = [entry["sentences"][0]["text"] for entry in table("log --limit 3 --seat Ana")["entries"]]
    assert leads == ["Zoë misses Thug2", "Thug1 misses Zoë", "Thug1 takes 2 lethal"]
    assert first_line(table.text("damage Zoë 2 blade --seat Ana")) == "Zoë takes 2 lethal, and is Hurt"


def test_a_wound_in_the_past_gives_the_level_of_that_moment(table):
    table("note then \n damage Zoë 3 blade")
    assert "Zoë takes 1 lethal, and is Bruised at that moment" in table("damage Zoë 1 blade --after 6 --yes")["details"]


def test_a_jump_in_the_past_does_not_say_what_night_it_now_is(table):
    table("advance 5 days --downtime \n advance 5 days --downtime")
    assert (
        table("advance 3 days --downtime --replace 6 --dry-run")["details"][0] == "it ends on the night of 1999-03-04"
    )


def test_a_private_entry_that_only_lifts_a_penalty_says_that(table):
    table("damage Zoë 2 lethal \n frenzy Zoë --successes 0 --private")
    assert table("log --limit 1 --for-players")["entries"][0]["details"] == ["Zoë has no wound penalty"]


def test_an_entry_that_no_longer_stands_does_not_begin_with_its_result(table):
    table("damage Zoë 2 blade \n undo")
    assert first_line(table.text("show 6")) == "Zoë is hit: 2 blade [undone]"


@pytest.mark.parametrize("given", ["--dice 7,8", "--successes 1"])
def test_a_kept_roll_whose_pool_has_changed_says_so(table, given):
    table(f"note then \n attack Zoë Lucian fist {given} --damage 0")
    assert "kept" not in table.text("show 7")
    table("set Zoë --brawl 3 --after 6 --yes")
    for seat in ("", "--seat Ana"):
        kept = [line for line in table(f"show 7 {seat}")["details"] if "kept" in line]
        assert kept[0].endswith("It is kept as rolled with 2 dice, and the pool is now 5")


def test_the_terminal_prints_what_the_table_reads_only_where_it_would_surprise(table):
    attack = "attack Zoë Thug1 blade --successes 1 --damage 2"
    assert table(f"{attack} --dry-run")["visibility"][0].startswith("The table reads: Zoë attacks Thug1: blade; Thug1")
    answer = table.text(attack)
    assert "reads" not in answer and "[partly private]" in answer
    assert "The table reads: Something happens out of sight" in table.text("damage Zoë 1 blade --private")


def test_a_sheets_changes_are_in_plain_words(table):
    changed = table("set Lucian --self-control 4 --max-blood 20 --npc --secret")["details"]
    assert sorted(changed[0].split(", ")) == ["has Self-Control 4", "holds up to 20 blood", "is an NPC", "is secret"]
    assert table("rules --set difficulty.soak=7")["headline"] == "The rules change: difficulty soak set to 7"
    table("buff Zoë strength 1 --over-limit \n frenzy Zoë --successes 1 --private")
    told = table("log --limit 1 --for-players")["entries"][0]
    assert told["details"] == ["Zoë owes a roll against frenzy"]


def test_a_discarded_scene_is_named_by_its_title_for_whoever_saw_it(table):
    table("night \n scene Docks --with Zoë --on 1999-03-01 \n scene Pact --with Lucian --on 1999-03-01 --private")
    assert table("scene --end Docks --discard --yes")["headline"] == "The scene Docks is discarded"
    assert table("log --limit 1 --seat Ana")["entries"][0]["headline"] == "The scene Docks is discarded"
    assert table("scene --end Pact --discard --yes")["headline"] == "The scene Pact is discarded"
    assert "Pact" not in table.text("log --all --seat Ana")


def test_the_page_spells_out_vitaes_dates_and_leaves_what_was_typed(table):
    table('session "Elysium 1999-04-01" \n advance --to 1999-03-05 --yes \n damage Zoë 8 blade')
    with v.Ledger(table.location) as ledger:
        session, jump, blow = map(answers.entry, ledger.chronicle().log(limit=3))
    assert session["headline"] == "A new game session: Elysium 1999-04-01"
    assert jump["headline"] == "Time passes: to 5 March 1999"
    assert blow["sentences"][0]["text"].endswith("torpor until 19 March 1999")


def test_a_key_that_an_older_release_kept_still_gives_its_outcome(table):
    with v.Ledger(table.location) as ledger:
        chronicle, action = ledger.chronicle(), v.Spend("Zoë", 1)
        first = chronicle.record(action, key="new")
        receipt = json.loads(zlib.decompress(chronicle._open.memo(_name("seat ", "new"))))
        del receipt["outcome"]["sentences"]
        receipt["outcome"] |= {"headline": "Zoë uses blood", "details": ["spends 1 blood"], "moved": []}
        chronicle._open.keep_memo(_name("seat ", "old"), zlib.compress(json.dumps(receipt).encode()))
        again = chronicle.record(action, key="old")
        assert (again.entry, again.headline, again.details) == (first.entry, first.headline, first.details)
        assert chronicle.entries == first.entry
