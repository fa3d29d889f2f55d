"""Who may do what: seats, and the buttons that check them."""

from tests.discord.server import ANA, BEN, SAM, STRANGER


def entries(table):
    return table("log")["entries"][-1]["entry"]


def test_a_manager_seats_only_the_first_storyteller(server, table):
    table("seat Sam --storyteller")
    server.start(table.location)
    assert "Refused" in server.slash(BEN, "seat", {"name": "Ben"}, manager=True)
    assert "Refused" in server.slash(BEN, "turn", manager=True)
    server.slash(BEN, "seat", {"name": "Sam", "user": SAM, "storyteller": True}, manager=True)
    assert "no seat" in server.slash(BEN, "seat", {"name": "Ben", "storyteller": True}, manager=True)
    assert "Nobody on Discord holds this seat" in server.slash(SAM, "seat", {"name": "Ana"})
    assert [seat["name"] for seat in table("seats")["seats"]] == ["Sam", "Ana"]
    assert table("log")["entries"][-1]["author"] == "Sam"


def test_someone_with_no_seat_reads_as_the_table_and_records_nothing(game, table):
    # Everyone in the stand-in has the display name Sam.
    game.slash(SAM, "damage", {"name": "Lucian", "levels": 1, "kind": "lethal"})
    table("add Lodin --secret")
    before, posts = entries(table), game.posts()
    assert game.slash(STRANGER, "status").text == game.slash(SAM, "status", {"for-players": True}).text
    assert "no seat" in game.slash(STRANGER, "dispute", {"entry": 7, "text": "no"})
    assert "no seat" in game.press(STRANGER, posts[-1], "Dispute", "no")
    assert "no seat" in game.slash(STRANGER, "link")
    assert "no seat" in game.slash(STRANGER, "status", {"share": True})
    assert (entries(table), len(game.posts())) == (before, len(posts))


def test_another_server_gets_nothing(game, table):
    before = entries(table)
    assert "another server" in game.slash(SAM, "status", guild="999")
    assert "another server" in game.slash(SAM, "turn", guild="999")
    assert game.complete(SAM, "status", "name", guild="999") == []
    assert entries(table) == before


def test_a_preview_works_once_and_only_for_its_own_person(game, table):
    table(["seat", "Ben", "--storyteller"])
    posts = len(game.posts())
    preview = game.slash(SAM, "spend", {"name": "Lucian", "points": 1, "dry-run": True})
    assert "not yours" in game.press(BEN, preview, "Record it")
    assert (table.character("Lucian")["blood"], len(game.posts())) == (8, posts)
    assert game.press(SAM, preview, "Record it").buttons == {}
    assert "answered already" in game.press(SAM, preview, "Record it")
    assert (table.character("Lucian")["blood"], len(game.posts())) == (7, posts + 1)


def test_a_preview_asks_again_when_the_chronicle_has_moved_on(game, table):
    preview = game.slash(SAM, "spend", {"name": "Lucian", "points": 1, "dry-run": True})
    table("spend Lucian 2")
    again = game.press(SAM, preview, "Record it")
    assert "moved on" in again
    assert "blood 6 → 5/13" in again
    assert "Nothing was recorded" in game.press(SAM, again, "Cancel")
    assert "answered already" in game.press(SAM, again, "Record it")
    assert table.character("Lucian")["blood"] == 6


def test_a_button_checks_the_seat_at_each_press(game, table):
    preview = game.slash(SAM, "spend", {"name": "Lucian", "points": 1, "dry-run": True})
    game.slash(ANA, "feed", {"points": 1})
    request = game.posts()[-1]
    table("seat Sam")
    assert "Refused" in game.press(SAM, preview, "Record it")
    assert "Refused" in game.press(SAM, request, "Approve")
    table("seat Ben --storyteller")
    game.press(BEN, request, "Approve")
    assert table.character("Lucian")["blood"] == 9


def test_a_request_is_declined_or_withdrawn(game, table):
    game.press(ANA, game.slash(ANA, "feed", {"points": 1}), "Withdraw")
    game.slash(ANA, "feed", {"points": 2})
    game.press(SAM, game.posts()[-1], "Decline")
    mine = game.slash(ANA, "log", {"mine": True})
    assert "withdrawn" in mine
    assert "declined" in mine
    assert table.character("Lucian")["blood"] == 8


def test_a_dispute_that_was_upheld_elsewhere_cannot_be_overturned_by_its_old_button(game, table):
    blow = game.slash(SAM, "damage", {"name": "Lucian", "levels": 1, "kind": "lethal"})
    game.press(ANA, game.posts()[-1], "Dispute", "It missed")
    dispute = game.posts()[-1]
    assert "Only a Storyteller" in game.press(ANA, dispute, "Overturn")
    table(f"uphold {blow.entry}")
    assert "settled already: the ruling stands" in game.press(SAM, dispute, "Overturn")
    game.press(ANA, game.posts()[-2], "Dispute", "It did miss")
    game.press(SAM, game.posts()[-1], "Let it stand")
    assert table("log --disputed")["entries"] == []
    assert "(the ruling stands)" in game.slash(ANA, "log", {"mine": True})
    assert table.character("Lucian")["track"] == "X......"


def test_text_that_names_a_secret_is_withheld_until_it_is_revealed(game, table):
    table("add Lodin --secret")
    note = game.slash(SAM, "note", {"text": "Lodin is watching", "public": True})
    assert "Lodin" not in game.public_text()
    game.press(SAM, game.press(SAM, note, "Reveal"), "Record it")
    assert "Lodin is watching" in game.slash(ANA, "log")


def test_a_link_needs_the_address_of_the_page(game, table):
    game.stop()
    game.start(table.location, page="")
    assert "--public-url" in game.slash(ANA, "link")
