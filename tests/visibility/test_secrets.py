import json
from unittest import mock

import pytest

import vitae_ledger
from vitae_ledger.redacted import View

VIEWS = [
    "status --all",
    "countdown",
    "awakenings",
    "why mara",
    "log --all",
    "log --format csv",
    "status --at 5 --as-seen",
    "status --at 27 --as-seen",
    *(f"replay 1 --format {form} {seen}" for form in ("text", "markdown", "html") for seen in ("", "--as-seen")),
]


@pytest.fixture
def intrigue(prepare_file):
    return prepare_file("""
        session "The hunt"
        add "Mara Vane" --blood 2
        add "Örsolya Vane" --humanity 10
        set orsolya --name "The Widow Quill" --secret
        add Ghost --secret
        turn
        damage mara 2 claws --from "the WIDOW" --note "Quill's doing" --reason "see the widow"
        feed mara 2 --from quill
        condition mara "bound to Quill"
        set mara --path "Path of the Widow" --player Ghost
        spend mara 1 --for "finding Ghost"
        note "Mara keeps watch" --author Quill --public
        note "A letter from Orsolya"
        damage quill 8 blade
        night
        awaken quill --successes 1
        dispute 15 "too harsh"
        dispute 8 "Quill was elsewhere"
        undo 15 --yes --reason "she ducked"
        scene "Quill's parlour"
        add Thug --count 2 --note "sent by Quill"
        destroy thug1 "drained by the widow"
        add Wraith --secret
        undo
        add Mordecai --secret
        damage mordecai 1 blade
        add Bob --replace 26 --yes
        rules --set weapons.quill.vampire=lethal --set weapons.quill.living=lethal
        damage mara 1 quill
    """)


@pytest.mark.parametrize("view", VIEWS)
def test_nothing_for_players_names_a_secret_character(intrigue, view):
    line = f"{view} --for-players"
    for shown in (intrigue.text(line), json.dumps(intrigue(line), ensure_ascii=False)):
        assert shown
        for secret in ("rsolya", "widow", "quill", "ghost", "mordecai", "too harsh", "she ducked"):
            assert secret not in shown.lower()


def test_players_still_see_what_happened_to_their_own(intrigue):
    recap = intrigue.text("replay 1 --for-players")
    assert "Mara Vane is hit: 2 claws\n" in recap
    assert "Note: Mara keeps watch" in recap
    assert intrigue.character("mara --for-players")["blood"] == intrigue.character("mara")["blood"]


def test_a_secret_name_is_neither_found_nor_suggested(intrigue):
    for view in ("status", "log", "why", "awakenings", "countdown"):
        message = intrigue.fails(f"{view} quil --for-players")
        assert "Widow" not in message
        assert "no character" in intrigue.fails(f"{view} quill --for-players")


def test_a_character_made_public_is_revealed(intrigue):
    intrigue("set quill --public")
    assert "Quill's doing" not in intrigue.text("replay 1 --for-players")
    intrigue("reveal 8 --yes")
    assert "Quill's doing" in intrigue.text("replay 1 --for-players")
    assert intrigue.character("quill --for-players")["name"] == "The Widow Quill"


@pytest.mark.parametrize(
    "slip",
    [
        "set lodin --public \n set lodin --name Stranger --public --replace 4",
        "set lodin --public \n undo \n set lodin --name Stranger --public",
        "add Bob \n set bob --name 'Lodin Puppet' \n undo",
        "add 'Lodin Puppet' \n damage puppet 1 blade \n undo \n undo",
    ],
)
def test_a_slip_that_was_taken_back_gives_no_name_away(table, slip):
    table(f"add Lodin --secret \n note 'Lodin is the killer' \n {slip}")
    for view in ("log", "replay", "replay --as-seen"):
        assert "Lodin" not in table.text(f"{view} --for-players")


def test_someone_who_is_added_in_secret_during_a_read_stays_secret(table):
    status = View.moment

    def interrupted(reader, *arguments, **keywords):
        if len(table("log")["entries"]) == 1:
            table("add Lodin --secret \n log")
        return status(reader, *arguments, **keywords)

    with vitae_ledger.Ledger(table.location) as ledger, mock.patch.object(View, "moment", interrupted):
        assert ledger.chronicle().status(for_players=True).characters == []


@pytest.mark.parametrize(
    ("secret", "public", "note", "shown"),
    [
        ("Mithras Rex", "Mithras's Ghoul", "Mithras is the killer", False),
        ("Mithras Rex", "Mithras's Ghoul", "The Ghoul is late", True),
        ("Mithras Rex", "Mithras's Ghoul", "Mithras's Ghoul meets Mithras", False),
        ("Lucian Vane", "Lucian", "Lucian is late", False),
        ("Lucian Vane", "Lucian", "Lucian Vane is late", False),
        ("Lucian Vane", "Lucian Grey", "Vane, Lucian", False),
        ("Al Capone", "Mara", "Al Capone did it", False),
        ("Al Capone", "Mara", "All is calm", True),
        ("The Widow of Ostend", "Mara", "The end of the night", True),
        ("Lodin", "Mara", "LordLodin and his Lodinites", False),
        ("Lodin", "Mara", "Lo\u00addin did it", False),
        ("Lodin", "Mara", "Lo\u200bdin did it", False),
        ("Jean-Luc O'Neil", "Mara", "ONeil waits", False),
        ("Jean-Luc O'Neil", "Mara", "JeanLuc waits", False),
        ("Ash", "Mara", "A crash", True),
    ],
)
def test_a_note_is_withheld_if_it_holds_a_word_of_a_secret_name(table, secret, public, note, shown):
    table(["add", secret, "--secret"])
    table(["add", public])
    table(["note", note, "--public"])
    entries = table("log --for-players")["entries"]
    assert [entry["command"] for entry in entries] == ["init", "add", "note"][: 2 + shown]
    assert entries[1]["headline"] == f"{public} joins the chronicle"


def test_a_retired_character_keeps_a_name_that_a_secret_one_shares_a_word_of(table):
    table("add 'Mara Vane' \n retire mara \n add 'Old Vane' --secret")
    assert table("log --for-players")["entries"][-1]["headline"] == "Mara Vane retires"


def test_the_rules_own_words_are_not_withheld(table):
    table("""
        add "Blade the Paralyzed" --secret
        add Mara
        damage mara 1 blade --from Blade --author Blade
        condition mara paralyzed
    """)
    recap = table.text("log --for-players")
    assert "Mara is hit: 1 blade, from someone\n" in recap
    assert "recorded by Blade" not in recap
    assert table.character("mara --for-players")["conditions"] == ["paralyzed"]


def test_what_a_secret_character_does_to_a_public_one_is_not_laid_on_the_next_entry(table):
    table("add Lodin --secret --blood 1 \n add Marta --kind mortal \n feed lodin 2 --from marta \n turn")
    hidden, turn = table("replay --for-players")["frames"][-2:]
    assert (hidden["beat"]["command"], hidden["beat"]["events"]) == ("hidden", [])
    assert [view["track"] for view in hidden["characters"]] == ["XX....."]
    assert turn["characters"] == []
    assert "#4 Something happens out of sight" in table.text("why marta --for-players")
