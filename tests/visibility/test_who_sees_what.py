import json

import pytest

import vitae_ledger as vitae
from tests.released import released_answers, released_table
from vitae_ledger.ledger.format.entries import EVENTS
from vitae_ledger.visibility import allowed


def seen(table, seat=None, view="log --all"):
    return json.dumps(table(f"{view} {f'--seat {seat}' if seat else '--for-players'}"), ensure_ascii=False)


def entry(table, number, seat=None):
    return next((found for found in json.loads(seen(table, seat))["entries"] if found["entry"] == number), None)


def test_each_key_trait_and_event_is_listed_as_shown_or_not():
    built = {"name", "traits", "conditions", "scene", "movement", "effects", "engaged", "this_turn"}
    assert set(vitae.CharacterView.__struct_fields__) <= {*allowed.OF_A_SHEET, *allowed.SHOWN_TRAITS, *built}
    assert allowed.OF_A_SHEET - set(vitae.CharacterView.__struct_fields__) == {"boxes", "extra_boxes"}
    assert set(vitae.Traits.__struct_fields__) == {*allowed.SHOWN_TRAITS, "name"}
    assert set(EVENTS) == allowed.EVENTS | allowed.NEVER_SHOWN


def test_a_closed_character_shows_only_from_outside(coterie):
    coterie("damage sheriff 3 blade --soak-dice 7,2 --from zoe --reason fate \n spend sheriff 1")
    shown = {key: value for key, value in coterie.character("sheriff --seat Ana").items() if value is not None}
    assert shown == {
        "id": "4",
        "name": "Sheriff",
        "track": "XX.....",
        "level": "hurt",
        "state": "active",
        "staked": False,
    }
    blow = entry(coterie, 7)
    assert (blow["headline"], blow["details"], blow["events"], blow["reason"]) == ("Sheriff takes 2 lethal", [], [], "")
    assert entry(coterie, 8) is None
    assert coterie("blood sheriff --for-players")["lines"] == []
    assert coterie("show 7")["closed"]


def test_a_players_own_part_in_an_entry_is_whole(coterie):
    coterie("feed zoe 2 --from sheriff --reason 'a debt'")
    assert (entry(coterie, 7, "Ana")["headline"], entry(coterie, 7, "Ana")["reason"]) == ("Zoë feeds from Sheriff", "")
    assert "Sheriff" not in json.dumps(entry(coterie, 7, "Sam"))
    assert [bond["regnant"] for bond in coterie("bonds --seat Ana")["bonds"]] == ["Sheriff"]
    assert coterie("bonds --seat Sam")["bonds"] == []
    coterie("hide 7")
    assert coterie("bonds --seat Ana")["bonds"] == []


def test_a_private_entry_is_seen_by_the_seat_that_recorded_it_and_no_typed_author(coterie):
    coterie("note 'my plan' --seat Ana \n note 'his plan' --author Ana")
    assert ("my plan" in seen(coterie, "Ana"), "my plan" in seen(coterie, "Sam")) == (True, False)
    assert "his plan" not in seen(coterie, "Ana")
    assert [entry["private"] for entry in coterie("log --limit 3")["entries"]] == [False, True, True]


def test_a_private_change_happens_out_of_sight_and_can_be_disputed(coterie):
    coterie("spend zoe 2 --for Dominate --private \n dispute 7 'I never did' --seat Ana \n uphold 7 'You forgot'")
    hidden = entry(coterie, 7, "Ana")
    assert (hidden["headline"], hidden["details"]) == ("Something happens out of sight", ["Zoë loses 2 blood"])
    assert entry(coterie, 8, "Ana")["settlement"] == "upheld"
    assert "never did" not in seen(coterie, "Sam")
    assert "Dominate" not in seen(coterie, "Ana", "blood zoe") + seen(coterie, "Ana", "show 7")
    assert coterie("log --search dominate --seat Ana")["entries"] == []


@pytest.mark.parametrize("blow", ["damage zoe 1 blade --soak 1", "attack sheriff zoe fist --successes 1 --damage 0"])
def test_a_private_blow_that_does_nothing_shows_nothing_even_on_the_wounded(coterie, blow):
    coterie("damage zoe 1 blade --soak 0 \n scene")
    before = coterie.character("zoe --seat Ana")
    coterie(f"{blow} --private")
    assert coterie.character("zoe")["engaged"]
    assert coterie.character("zoe --seat Ana") == before
    coterie("damage zoe 1 blade --soak 0")
    first, later = (entry(coterie, number, "Ana")["events"] for number in (7, 10))
    assert first == later


@pytest.mark.parametrize(("who", "is_told"), [("sheriff", False), ("zoe", True), ("lucian", True)])
def test_a_player_reads_that_a_jump_was_revised_only_if_it_was_for_someone_they_see_whole(coterie, who, is_told):
    coterie(f"advance 2 weeks --downtime \n damage {who} 1 blade --soak 0 --on 1999-03-04 --yes")
    assert [revision["by"] for revision in coterie("show 7")["revisions"]] == [8]
    shown = coterie("show 7 --seat Ana")
    assert (bool(shown["revisions"]), bool(shown["remarks"])) == (is_told, is_told)


@pytest.mark.parametrize("private", ["condition zoe marked --lasts scene --private", "note plot"])
def test_a_characters_log_has_each_correction_that_a_player_reads_to_change_them(coterie, private):
    coterie(f"""
        night
        scene Canal --with zoe --on 1999-03-01
        damage zoe 1 blade --soak 0 --in Canal
        {private} --in Canal
        scene --end Canal --yes
    """)
    assert coterie("log zoe --seat Ana")["entries"][-1]["entry"] == 11


def test_an_unseen_entry_is_answered_like_one_that_does_not_exist(coterie):
    coterie("note 'a plot'")
    for line in ("show {} --seat Ana", "dispute {} why --seat Ana", "undo {} --seat Ana"):
        assert coterie.fails(line.format(7)) == coterie.fails(line.format(70))


def test_a_condition_is_seen_by_those_who_see_the_entry_that_gave_it(coterie):
    def conditions():
        return coterie.character("zoe --seat Ana")["conditions"]

    coterie("condition zoe cursed \n condition zoe cursed --clear \n condition zoe cursed --private")
    assert conditions() == []
    assert coterie.character("zoe --at 7 --seat Ana")["conditions"] == ["cursed"]
    assert "Did you mean" not in coterie.fails("condition zoe cursd --clear --seat Ana")
    coterie("reveal 9 --yes")
    assert conditions() == ["cursed"]
    coterie("condition zoe poisoned --private \n condition zoe poisoned --clear \n frenzy zoe --successes 0 --private")
    coterie("scene")
    assert "poisoned" not in seen(coterie, "Ana") and "frenzy" not in seen(coterie, "Ana").lower()


def test_a_replacement_of_a_private_entry_is_private(coterie):
    coterie("condition zoe poisoned --private \n condition zoe 'badly poisoned' --replace 7 \n undo 8 --reason slip")
    assert "poisoned" not in seen(coterie, "Ana") + seen(coterie, "Ana", "replay --as-seen")
    assert "slip" not in seen(coterie, "Ana")


def test_a_diablerist_and_a_secret_characters_player_see_their_own(coterie):
    coterie("stake sheriff 3 \n drain zoe sheriff \n diablerize zoe sheriff --yes")
    assert (entry(coterie, 9, "Ana")["command"], entry(coterie, 9, "Sam")["command"]) == ("diablerize", "hidden")
    coterie("set lucian --secret \n spend lucian 1 --for Obfuscate \n note 'a dupe' --about lucian")
    assert "secret character" in coterie.fails("note 'a dupe' --about lucian --public")
    assert "Obfuscate" in seen(coterie, "Sam") and "dupe" not in seen(coterie, "Sam")
    assert "Lucian" not in seen(coterie, "Ana") + seen(coterie, "Ana", "seats")


def test_time_imports_and_blasts_are_shown_character_by_character(coterie):
    coterie("add Lodin --secret \n damage lodin 2 blade --also zoe --also sheriff \n night")
    assert entry(coterie, 8)["headline"] == "Zoë is hit: 2 blade"
    assert entry(coterie, 8)["details"][:2] == ["Zoë takes 2 lethal", "Sheriff takes 2 lethal"]
    assert {event["who"] for event in entry(coterie, 9)["events"]} == {"", "2", "3"}


def test_a_side_scene_of_secret_characters_is_not_seen(coterie):
    coterie("add Lodin --secret \n scene Lair --with lodin \n turn --in lair \n scene Docks --with zoe --with lodin -y")
    coterie("turn --in docks \n scene --end lair")
    assert "lair" not in (seen(coterie) + seen(coterie, view="status") + seen(coterie, view="replay")).lower()
    assert coterie.character("zoe --for-players")["scene"] == "Docks"
    assert "Docks" in entry(coterie, 11)["headline"]


def test_the_safety_net_keeps_back_text_that_names_a_secret(coterie):
    coterie("add 'Lodin the Elder' --secret")
    for line in (
        "scene 'The elder waits' ",
        "turn --note 'LODIN is near' --public",
        "turn --author Lodin",
        "set zoe --path 'Path of Lodin'",
        'condition zoe "Lodin\'s mark"',
        "rules --set weapons.lodin.vampire=lethal --set weapons.lodin.living=lethal",
        "damage zoe 1 lodin",
        "scene 'Chez Lodin' --with zoe",
    ):
        assert coterie(line)["withheld"], line
    assert not coterie("turn --in chez")["withheld"] or "Lodin" not in seen(coterie)
    for view in ("log --all", "status", "replay", "why zoe"):
        assert "lodin" not in seen(coterie, view=view).lower()
    assert "lodin" not in seen(coterie, "Ana", "rules") + coterie.fails("damage zoe 1 lodn --seat Ana", "usage").lower()
    assert not coterie("note 'the end of the night' --public")["withheld"]


def test_a_players_words_are_not_searched(coterie):
    coterie("add Lodin --secret")
    assert not coterie("note 'Is it Lodin?' --public --seat Ana")["withheld"]
    coterie("damage zoe 1 blade --from Lodin --seat Ana \n approve 9")
    assert "Is it Lodin?" in seen(coterie, "Sam")
    assert entry(coterie, 10, "Ana")["headline"] == "Zoë is hit: 1 blade, from Lodin"


def test_a_retired_secret_character_is_still_secret(coterie):
    coterie("add Lodin --secret \n retire lodin")
    assert coterie("scene 'After Lodin'")["withheld"]
    assert "secrecy of Lodin" in coterie.fails("add Lodin --replace 7", "confirm")
    assert "retired" not in coterie.fails("status lodin --for-players")


def test_reveal_shows_what_it_would_and_passes_over_secret_names_in_a_range(coterie):
    coterie("add Lodin --secret \n note 'Rain' \n note 'Lodin lies' \n spend lodin 1 \n turn --note 'Thunder'")
    preview = coterie.answer("reveal 7-11")
    assert preview["error"] == "confirm"
    assert [line[:3] for line in preview["consequences"]] == ["#8 ", "#11", "Pas"]
    coterie("reveal 7-11 --yes \n set lodin --public")
    assert [number for number in range(7, 12) if entry(coterie, number)] == [8, 11]
    coterie("reveal 9 10 --yes")
    assert [number for number in range(7, 12) if entry(coterie, number)] == [8, 9, 10, 11]
    coterie("undo")
    assert entry(coterie, 9) is None


def test_the_past_of_one_who_comes_into_the_open_stays_hidden(coterie):
    coterie("add Lodin --secret \n damage lodin 2 blade --from zoe \n spend lodin 3 \n set lodin --public")
    coterie.fails("status lodin --at 9 --for-players")
    assert [(line["entry"], line["balance"]) for line in coterie("blood lodin --for-players")["lines"]] == [(10, 7)]
    assert {box["entry"] for box in coterie("why lodin --for-players")["boxes"]} == {10}


def test_an_import_asks_before_it_makes_a_secret_character_public(coterie, tmp_path):
    (tmp_path / "cast.csv").write_text("Name,Secret\nLodin,no\n")
    coterie("add Lodin --secret")
    assert "secrecy of Lodin" in coterie.fails("import cast.csv --update", "confirm")


def test_seat_and_add_say_what_players_will_see(table):
    assert table("add Zoë --player Ana")["visibility"] == ["Players see the whole sheet."]
    assert table("add Lodin --private")["visibility"] == ["Players see nothing of them."]
    assert "only the name, wounds" in table("add Sheriff --npc")["visibility"][0]
    assert table("seat ana")["visibility"][0].startswith("ana plays Zoë")


class TestAReleasedLedger:
    SECRETS = ("lodin", "man in black", "methuselah", "menele", "critias", "vesna", "korvat")

    def test_it_shows_players_no_entry_or_text_that_it_withheld(self, tmp_path):
        table = released_table(tmp_path / "old.vitae")
        then = {found["entry"]: found for found in released_answers()["log --all --for-players"]["entries"]}
        now = table("log --all --for-players")["entries"]
        assert len(now) > 100 and "frenzy" not in seen(table) + seen(table, view="status")
        for found in now:
            assert found["entry"] in then or found["command"] == "hidden"
            assert (found["author"], found["note"], found["reason"]) == ("", "", "")
            assert found["command"] != "note"
        for line in (line for line in released_answers() if line.endswith("--for-players")):
            answer = table.answer(line)
            text = json.dumps(answer, ensure_ascii=False).replace(table("status")["title"], "").lower()
            assert [name for name in self.SECRETS if name in text and name not in line.lower()] == [], line

    def test_one_command_reveals_what_is_harmless(self, tmp_path):
        table = released_table(tmp_path / "old.vitae")
        table("note 'a new plot' \n reveal --older --yes")
        entries = table("log --all --for-players")["entries"]
        assert any(found["command"] == "note" for found in entries)
        text = json.dumps(entries[1:], ensure_ascii=False).lower()
        assert [name for name in (*self.SECRETS, "new plot") if name in text] == []


def test_the_safety_net_remembers_a_secret_characters_earlier_names(coterie):
    coterie("add Menele --secret \n set menele --name Methuselah \n add Oops --secret \n undo")
    assert coterie("note 'Menele wakes' --public")["withheld"] and coterie("scene 'Oops is coming'")["withheld"]


def test_a_private_replacement_that_changes_what_came_after_can_be_disputed(coterie):
    coterie("add Lodin --secret \n spend zoe 4 \n spend lodin 4 --replace 8 --yes")
    assert entry(coterie, 9, "Ana")["details"] == ["Zoë now has 6 blood"]
    coterie("dispute 9 'Where is that from?' --seat Ana")


def test_a_side_scene_of_closed_characters_is_seen(coterie):
    coterie("scene Ambush --with sheriff \n join zoe --in ambush \n turn --in ambush \n scene --end ambush")
    assert [entry(coterie, number, "Ana")["headline"] for number in (7, 9, 10)] == [
        "A side scene: Ambush, with Sheriff",
        "A new turn, in the side scene Ambush",
        "The end of the side scene Ambush",
    ]


def test_withheld_words_do_not_show_through_the_rules(coterie):
    coterie("add Lodin --secret \n damage zoe 1 blade \n rules --set levels.bruised.movement='cursed by Lodin'")
    coterie("rules --set beyond_the_limit=lodin \n rules --set levels.hurt.movement=limps")
    assert "lodin" not in (seen(coterie, "Ana", "status") + seen(coterie, "Ana", "rules")).lower()
    assert "limps" in seen(coterie, "Ana", "rules")


def test_a_players_log_has_the_blows_that_their_character_dealt(coterie):
    coterie("damage sheriff 2 blade --from zoe")
    assert coterie("log zoe --limit 1 --seat Ana")["entries"][0]["details"] == ["dealt by Zoë"]
    assert entry(coterie, 7, "Sam")["details"] == []
