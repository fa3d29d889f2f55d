"""Attacks that wait through the end of their turn, as a table on Discord approves them."""

from tests.discord.server import ANA, BEN, SAM


def test_a_turn_counts_the_requests_and_they_go_into_their_own_turn_by_its_order(game, table):
    table("add Lurker --npc --secret")
    assert "left out for being offstage: Lurker" in game.slash(SAM, "initiative", {"dice": "1,10"})
    first = table("status")["order"][0]
    blow = {"weapon": "sword", "successes": 1, "damage": 7, "soak": 0}
    asking = {"Lucian": (ANA, "Mara"), "Mara": (BEN, "Lucian")}
    for name in sorted(asking, key=lambda name: name == first):
        game.slash(asking[name][0], "attack", blow | {"target": asking[name][1]})
    assert "2 requests are waiting" in game.slash(SAM, "turn")
    assert "it goes at the end of its own turn, turn 1" in game.slash(SAM, "approve", {"all": True})
    assert [table.character(name)["track"] for name in (first, asking[first][1])] == [".......", "XXXXXXX"]
    assert "Put at the end of its own turn" in game.public_text()
    assert "Lurker" not in game.public_text()
