"""What players are told of corrections, answers and reveals. In `coterie`, the next entry is #7."""

import json

import pytest

import vitae_ledger as vitae
from tests.visibility.test_who_sees_what import entry, seen


def test_a_fight_with_an_npc_is_overturned_in_the_open(coterie):
    coterie("scene Ambush \n damage zoe 2 claws --from sheriff")
    coterie("damage sheriff 3 blade --soak 1 --from zoe --reason 'he let her' \n spend sheriff 1 \n scene")
    told = coterie("undo --scene 8 --reason 'they were warned' --note 'by Lodin' --author Morgan --yes")["told"]
    assert told == entry(coterie, 12)
    assert (told["command"], told["author"], told["reason"], told["note"]) == ("undo", "Morgan", "they were warned", "")
    assert told["details"] == ["Zoë now has no wounds", "Sheriff now has no wounds"]
    assert told["remarks"] == ["Takes out #8 (Zoë is hit: 2 claws, from Sheriff), #9 (Sheriff takes 2 lethal)"]
    assert "he let her" not in seen(coterie) and "soaks" not in seen(coterie)


@pytest.mark.parametrize(("undo", "stay"), [("--scene 9", True), ("--session 1", True), ("8-10", False)])
def test_the_extras_of_an_undone_scene_stay_in_the_entries_that_had_them(coterie, undo, stay):
    coterie("session \n add Thug --count 2 --kind mortal \n damage zoe 1 blade --from thug1 \n damage thug2 2 blade")
    told = coterie(f"scene \n undo {undo} --yes")["told"]
    assert told == entry(coterie, 12)
    assert ("from Thug1" in seen(coterie), "Thug2 takes 2 lethal" in seen(coterie)) == (stay, stay)
    assert len(coterie("status --for-players")["characters"]) == 3


def test_a_correction_of_what_nobody_saw_is_not_told(coterie):
    assert coterie("spend sheriff 2 --for Obfuscate \n undo 7 --reason 'he has none'")["told"] is None


@pytest.mark.parametrize(
    "lines",
    [
        "damage zoe 2 blade --private \n undo 7",
        "damage zoe 2 blade \n undo 7 --private",
        "damage zoe 2 blade --private \n note a --replace 7",
    ],
)
def test_a_correction_that_they_do_not_get_is_no_healing(coterie, lines):
    told = coterie(f"{lines} --reason 'meant for Mara'")["told"]
    assert (told["headline"], told["details"]) == ("The record was corrected", ["Zoë now has no wounds"])
    assert (told["author"], told["reason"], told["remarks"]) == ("", "", [])


@pytest.mark.parametrize("correction", ["undo 7", "damage sheriff 1 blade --replace 7"])
@pytest.mark.parametrize(("option", "reason"), [("", ""), ("--public", "Fortitude")])
def test_a_reason_about_an_npc_alone_is_private_unless_public(coterie, correction, option, reason):
    told = coterie(f"damage sheriff 3 blade \n {correction} --reason Fortitude --author Morgan {option}")["told"]
    assert (told["author"], told["reason"], told["target"]) == ("Morgan", reason, 7)


def test_a_replacement_on_an_npc_is_told_as_a_new_ruling(coterie):
    told = coterie("damage sheriff 3 blade \n damage sheriff 1 blade --replace 7")["told"]
    assert (told["headline"], told["remarks"]) == (
        "Ruled again: Sheriff takes 1 lethal",
        ["Replaces #7 (Sheriff takes 3 lethal)"],
    )
    assert coterie("why sheriff --for-players")["boxes"][0]["headline"] == told["headline"]


def test_a_correction_names_only_the_targets_that_they_get(coterie):
    told = coterie("damage zoe 2 blade \n note 'a spy' \n undo 7-8 --reason 'a dream'")["told"]
    assert (told["headline"], told["reason"]) == ("Undo of #7", "a dream")
    assert [event["entry"] for event in told["events"]] == [7]


def test_a_redo_of_a_private_undo_is_told_to_whoever_gets_what_comes_back(coterie):
    told = coterie("damage zoe 2 blade \n undo 7 --private \n redo --author Morgan")["told"]
    assert (told["command"], told["author"], told["details"]) == ("redo", "Morgan", ["Zoë now has 2 lethal"])
    assert "#8" not in json.dumps(told)


def test_a_dispute_about_an_npc_is_read_and_answered_in_the_open(coterie):
    coterie("damage sheriff 3 blade --soak 2 --from zoe \n dispute 7 'that was three' --seat Ana")
    coterie("uphold 7 'he is tough' --author Morgan")
    assert entry(coterie, 8, "Sam")["remarks"][-1] == "The ruling stands, in #9 by Morgan: he is tough"
    assert "upheld" not in coterie.text("log --seat Sam").lower()


def test_whoever_disputes_a_private_entry_reads_the_answer_and_nobody_else_does(coterie):
    coterie("damage zoe 2 blade --private \n dispute 7 'I was warded' --seat Ana")
    done = coterie("overturn 7 'my slip' --reason 'meant for Mara' --author Ines")
    assert coterie.character("zoe")["track"] == "......."
    assert entry(coterie, 8, "Ana")["remarks"][-1] == "The ruling is overturned, in #9 by Ines: my slip"
    assert "Mara" not in seen(coterie, "Ana")
    assert [word for word in ("warded", "my slip", "Ines") if word in seen(coterie, "Sam")] == []
    assert [line.partition(":")[0] for line in done["visibility"]] == ["The table reads", "Ana reads"]


def test_a_private_answer_keeps_only_its_text_from_whoever_asked(coterie):
    coterie("feed zoe 1 --seat Ana \n decline 7 'the Prince forbids it' --private --author Ines")
    assert entry(coterie, 7, "Ana")["remarks"] == ["Declined in #8 by Ines"]
    assert "Ines" not in seen(coterie, "Sam")


def test_a_dispute_about_a_closed_player_character_is_its_authors_alone(coterie):
    coterie("set lucian --closed \n damage lucian 2 blade \n dispute 8 'my Fortitude' --seat Sam")
    assert (bool(entry(coterie, 9, "Sam")), entry(coterie, 9, "Ana")) == (True, None)


def test_a_dispute_from_the_shared_link_is_the_tables_own(coterie):
    coterie("damage zoe 2 blade --private")
    with vitae.Ledger(coterie.location) as ledger:
        assert ledger.chronicle().as_table().record(vitae.Dispute(7, "Who did that?")).told.entry == 8
    coterie("uphold 7 'You will see' --author Ines")
    assert entry(coterie, 8, "Sam")["remarks"][-1] == "The ruling stands, in #9 by Ines: You will see"


def test_only_a_disputed_entry_is_overturned_and_redo_opens_its_dispute_again(coterie):
    coterie("damage zoe 1 blade")
    assert "not disputed" in coterie.fails("overturn 7")
    coterie("dispute 7 no \n overturn 7 \n redo")
    assert [found["entry"] for found in coterie("log --disputed")["entries"]] == [7]


@pytest.mark.parametrize(
    "line", ["decline 8 'the Woman in White got him'", "damage sheriff 1 blade --reason 'the Woman sent him'"]
)
def test_the_safety_net_says_whenever_it_has_acted(coterie, line):
    assert coterie(f"add 'The Woman in White' --secret \n feed zoe 2 --from sheriff --seat Ana \n {line}")["withheld"]
    coterie("set sheriff --open")
    assert "Woman" not in seen(coterie, "Ana")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("note 'limps badly' --about sheriff", "Note on Sheriff: limps badly"),
        ("spend sheriff 2 --for Obfuscate", "About Sheriff; for Obfuscate"),
        ("condition sheriff limping", "Sheriff's condition changes; gains the condition 'limping'"),
        ("feed sheriff 1 --from zoe", "Sheriff feeds from Zoë; Zoë: loses 1 blood"),
        ("damage sheriff 3 blade --soak 1 --from zoe", "Sheriff takes 2 lethal; dealt by Zoë"),
    ],
)
def test_public_shows_the_text_and_the_names_but_not_the_inside_of_a_closed_character(coterie, line, words):
    told = coterie(f"spend sheriff 1 \n {line} --public")["told"]
    assert "; ".join([told["headline"], *told["details"]]) == words


def test_revealing_a_blow_shows_who_struck_or_is_refused(coterie):
    coterie("add Lodin --secret --npc \n damage zoe 1 claws --from lodin \n damage lodin 2 blade --from zoe")
    assert all("secret now" in coterie.fails(f"reveal {number} --yes") for number in (8, 9))
    coterie("set lodin --public \n reveal 8-9 --yes")
    assert [entry(coterie, number)["headline"] for number in (8, 9)] == [
        "Zoë is hit: 1 claws, from Lodin",
        "Lodin takes 2 lethal",
    ]
    assert "read it already" in coterie.fails("reveal 8 --yes")


def test_a_diablerie_does_not_give_itself_away_unasked(coterie):
    coterie("stake sheriff 3 \n adjust sheriff --blood 0")
    assert "--closed" in coterie.text("diablerize zoe sheriff")
    coterie.fails("diablerize zoe sheriff", "confirm")
    assert coterie("set zoe --closed \n diablerize zoe sheriff")["told"]["details"] == ["Sheriff dies"]


@pytest.mark.parametrize(
    ("before", "after", "reads"),
    [
        ("seat Ana --storyteller", "seat Ana", False),
        ("seat Ana", "unseat Ana \n seat Ana", False),
        ("seat Ana", "seat Ana --storyteller \n seat Ana --trusted", True),
    ],
)
def test_a_seats_own_entries_are_those_of_this_seating_as_a_player(coterie, before, after, reads):
    coterie(f"{before} \n note 'a betrayal' --seat Ana \n {after}")
    assert ("betrayal" in seen(coterie, "Ana")) == reads


def test_an_opponent_is_seen_in_their_scene_and_a_rivals_scene_is_not(coterie):
    coterie("scene Rooftop --with zoe --with sheriff \n turn --in rooftop")
    assert [view["name"] for view in coterie("status --in rooftop --seat Sam")["characters"]] == ["Zoë", "Sheriff"]
    assert "seen from outside, in Rooftop" in coterie.text("status sheriff --seat Sam")
    coterie("sheets closed")
    assert coterie.character("sheriff --seat Ana")["scene"] == "Rooftop"
    assert "Rooftop" not in seen(coterie, "Sam") + seen(coterie, "Sam", "status")


def test_the_turns_of_an_unseen_scene_do_not_show(coterie):
    coterie("add Lodin --secret \n scene Crypt --with lodin \n join zoe --in crypt")
    assert coterie("turn --in crypt")["told"] is None
