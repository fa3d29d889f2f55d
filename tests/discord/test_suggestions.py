"""Discord sometimes sends a suggestion's name in place of its value. Either means the same."""

import pytest

from tests.discord.server import ANA, BEN, SAM
from tests.discord.stand_in import DOCKS

LONG = "Z" * 120


def name_of(suggested, value):
    return next(name for name in suggested if suggested[name] == value)


def waiting(table):
    return sorted(found["entry"] for found in table("log --pending")["entries"])


def hurt(table):
    return [view["name"] for view in table("status")["characters"] if "X" in view["track"]]


def strike(game, **options):
    return game.slash(SAM, "damage", {"levels": 1, "kind": "lethal"} | options)


@pytest.mark.parametrize("command", ["approve", "decline"])
@pytest.mark.parametrize("name", ["Mara", "Mara, #8 and 9", f"Mara… {LONG}"], ids=["plain", "with numbers", "cut"])
def test_a_request_is_answered_by_its_suggestions_name(game, table, command, name):
    table(["set", "Mara", "--name", name])
    for _ in range(3):
        game.slash(BEN, "feed", {"points": 1})
    suggested = name_of(game.suggested(SAM, command, "entry"), "10")
    assert suggested.startswith("#10 Request: Mara")
    game.slash(SAM, command, {"entry": suggested})
    assert waiting(table) == [8, 9]


@pytest.mark.parametrize("sent", ["name", "value", "typed"])
def test_a_list_of_requests_goes_on_after_a_suggestions_name(game, table, sent):
    for _ in range(3):
        game.slash(BEN, "feed", {"points": 1})
    first = name_of(game.suggested(SAM, "approve", "entry", "#"), "7")
    ((name, value),) = game.suggested(SAM, "approve", "entry", f"{first}, 9").items()
    game.slash(SAM, "approve", {"entry": {"name": name, "value": value, "typed": f"{first}, 9"}[sent]})
    assert waiting(table) == [8]


@pytest.mark.parametrize("command", ["approve", "decline"])
@pytest.mark.parametrize("sent", ["#8 Request: Mara feeds", "#7 Request: Mara feeds 8", "#99 Request: Mara feeds"])
def test_a_name_that_is_not_its_entrys_is_refused(game, table, command, sent):
    game.slash(BEN, "feed", {"points": 1})
    game.slash(ANA, "feed", {"points": 1})
    for more in ({}, {"all": True}):
        assert "Error" in game.slash(SAM, command, {"entry": sent} | more)
    assert waiting(table) == [7, 8]


def test_no_suggestion_is_cut_inside_its_number(game, table):
    table("note a \n note b \n note c")
    game.slash(BEN, "feed", {"points": 1})
    for length in range(90, 100):
        for name in game.suggested(SAM, "approve", "entry", "1,".rjust(length, "0")):
            assert "#10 " in name


def test_an_option_for_one_entry_takes_the_name_and_tells_nothing_of_a_hidden_one(game, table):
    def show(user, name):
        exchange = game.typed(user, "show", {"entry": 0})
        exchange.event["data"]["options"][0]["value"] = name
        return game.wait(game.send(exchange))

    table("add Lodin --secret \n spend Mara 1")
    suggested = game.suggested(SAM, "show", "entry")
    assert "spends 1 blood" in show(ANA, name_of(suggested, 8))
    assert "Lodin" in show(SAM, name_of(suggested, 7))
    for guess in (name_of(suggested, 7), "#7 Somebody else"):
        assert f"'{guess}' is not one of the suggestions" in show(ANA, guess)


@pytest.mark.parametrize("option", ["name", "also"])
def test_each_character_is_found_by_their_suggestions_name(game, table, option):
    names = [f"{LONG} One", f"{LONG} Two", LONG[:100], "Lucian, Mara", "Two\nLines", r"Two\nLines"]
    for name in names:
        table(["add", name])
    suggested = game.suggested(SAM, "damage", option, "Lucian," if option == "also" else "")
    reached = []
    for name in suggested:
        if name not in ("Lucian", "Lucian,Lucian"):
            strike(game, **({"name": "Mara", "also": name.partition(",")[2]} if option == "also" else {"name": name}))
            reached += [found for found in hurt(table) if found not in (*reached, "Mara")]
            assert "Lucian" not in reached
    assert sorted(reached) == sorted(names)


def test_a_long_name_is_found_at_the_end_of_a_list(game, table):
    table(f"add {LONG} \n add {'Z' * 92}")
    first = next(name for name in game.suggested(SAM, "damage", "also", "Mara, z") if not name.endswith("Z"))
    strike(game, name="Lucian", also=first)
    assert hurt(table) == ["Lucian", "Mara", LONG]


def test_an_attacker_is_found_by_name_and_one_who_was_renamed_since_is_refused(game, table):
    table(f"add {LONG}")
    (name,) = game.suggested(SAM, "damage", "from", "z")
    assert LONG in strike(game, name="Mara", **{"from": name})
    table(f"set {LONG} --name {LONG}ed")
    assert "Pick it again" in strike(game, name="Lucian", **{"from": name})


def test_a_long_scene_or_seat_is_suggested_and_found(game, table):
    table(f"scene {LONG}1 --with Mara \n scene {LONG}2 --with Lucian \n seat {LONG}")
    _, second = game.suggested(SAM, "turn", "in")
    game.slash(SAM, "turn", {"in": second})
    assert [scene["turn"] for scene in table("status")["scenes"]] == [0, 1]
    assert "Lucian" in game.complete(SAM, "damage", "name", "", {"in": second})
    assert f"{LONG}2" in game.slash(SAM, "channel", {"use": "scene", "scene": second}, channel=DOCKS)
    (seat,) = game.suggested(SAM, "unseat", "name", "z")
    assert LONG in game.slash(SAM, "unseat", {"name": seat})
