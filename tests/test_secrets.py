import json

import pytest

VIEWS = [
    "status --all",
    "countdown",
    "awakenings",
    "why mara",
    "log --all",
    "log --format csv",
    "status --at 5 --as-seen",
    "status bob --at 27 --as-seen",
    *(f"replay 1 --format {form} {seen}" for form in ("text", "markdown", "html") for seen in ("", "--as-seen")),
]


@pytest.fixture
def intrigue(table):
    table("""
        session "The hunt for Örsolya"
        add "Mara Vane" --blood 2
        add "Örsolya Vane" --humanity 10
        set orsolya --name "The Widow Quill" --secret
        add Ghost
        undo
        damage mara 2 claws --from "the WIDOW" --note "Quill's doing" --reason "see orsolya"
        feed mara 2 --from quill
        condition mara "bound to Quill"
        set mara --path "Path of the Widow" --player Ghost
        spend mara 1 --for "finding ghosts"
        note "Vane keeps watch" --author Quill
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
        add ghost --secret
        undo
        add Mordecai --secret
        damage mordecai 1 blade
        add Bob --replace 26 --yes
        rules --set weapons.quill.vampire=lethal --set weapons.quill.living=lethal
        damage mara 1 quill
    """)
    return table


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
    assert "Note: Vane keeps watch" in recap
    assert intrigue.character("mara --for-players")["blood"] == intrigue.character("mara")["blood"]


def test_a_secret_name_is_neither_found_nor_suggested(intrigue):
    for view in ("status", "log", "why", "awakenings", "countdown"):
        message = intrigue.fails(f"{view} quil --for-players")
        assert "Widow" not in message
        assert "no character" in intrigue.fails(f"{view} quill --for-players")


def test_a_character_made_public_is_revealed(intrigue):
    intrigue("set quill --public")
    assert "Quill's doing" in intrigue.text("replay 1 --for-players")
    assert intrigue.character("quill --for-players")["name"] == "The Widow Quill"
