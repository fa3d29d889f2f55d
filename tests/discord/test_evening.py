"""A whole evening of play, on each engine."""

import re

from tests.discord.server import ANA, BEN, PAGE, SAM, STRANGER
from tests.discord.stand_in import BACK_ROOM, DOCKS, LOG
from vitae_ledger import Ledger

PRIVATE = ("Lodin", "traitor", "bribed", "dreams of fire", "13/17", "no witnesses")


def test_an_evening(server, any_table):
    table = any_table
    server.start(table.location)

    # Seating.
    assert "no Storyteller on Discord" in server.slash(ANA, "seat", {"name": "Ana", "storyteller": True})
    server.slash(SAM, "seat", {"name": "Sam", "storyteller": True}, manager=True)
    server.slash(SAM, "seat", {"name": "Ana", "user": ANA})
    server.slash(SAM, "seat", {"name": "Ben", "user": BEN})
    server.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    server.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    server.slash(SAM, "session", {"title": "Ashes"})
    server.slash(SAM, "add", {"name": "Lucian", "generation": 10, "blood": 8, "player": "Ana"})
    server.slash(SAM, "add", {"name": "Mara", "player": "Ben"})
    server.slash(SAM, "add", {"name": "Sheriff", "npc": True, "blood": 13, "more": "max-blood=17"})
    server.slash(SAM, "add", {"name": "Lodin", "npc": True, "secret": True})
    server.slash(SAM, "note", {"text": "The Sheriff is the traitor"})
    assert "13/17" in server.slash(SAM, "status")
    assert "Sheriff" in server.slash(ANA, "status")
    assert "13/17" not in server.slash(ANA, "status")
    assert server.complete(ANA, "damage", "from") == ["Lucian", "Mara", "Sheriff"]
    assert "Lodin" in server.complete(SAM, "damage", "from")

    # A fight.
    server.slash(SAM, "turn")
    blow = {"name": "Lucian", "levels": 3, "kind": "lethal", "from": "Lodin", "note": "no witnesses"}
    assert "Lodin" in server.slash(SAM, "damage", blow)
    ruling = server.posts()[-1]
    assert "[X][X][X][ ][ ][ ][ ]" in ruling
    assert list(ruling.buttons) == ["Dispute"]
    server.slash(SAM, "damage", {"name": "Sheriff", "levels": 1, "kind": "lethal", "from": "Lucian"})
    assert "blood 8 → 7/13" in server.slash(ANA, "heal", {"levels": "1"})
    assert "[X][X][ ][ ][ ][ ][ ]" in server.posts()[-1]
    server.slash(ANA, "note", {"text": "He dreams of fire", "about": "Lucian"})
    assert "Refused" in server.slash(BEN, "spend", {"name": "Lucian", "points": 1})
    assert "no seat" in server.slash(STRANGER, "spend", {"name": "Lucian", "points": 1})

    # A side scene, in its own channel.
    server.slash(SAM, "scene", {"title": "The docks", "with": "Mara"})
    server.slash(SAM, "channel", {"use": "scene", "scene": "the docks"}, channel=DOCKS)

    # A request and a dispute, which wait over a restart.
    asked = server.slash(BEN, "damage", {"levels": 1, "kind": "lethal", "note": "bribed"}, channel=DOCKS)
    assert "Nothing changes until a Storyteller" in asked
    server.press(ANA, ruling, "Dispute", "I was never in the room")
    request, dispute = server.posts(BACK_ROOM)
    assert "I was never in the room" in dispute
    server.stop()
    table("spend Mara 1")
    while_away = table("log")["entries"][-1]["entry"]
    server.start(table.location)

    assert "Refused" in server.press(BEN, request, "Approve")
    server.press(SAM, request, "Approve")
    assert table.character("Mara")["track"] == "X......"
    assert "[X][ ][ ][ ][ ][ ][ ]" in server.posts(DOCKS)[-1]
    assert request.buttons == {}
    assert "The docks" in server.slash(BEN, "status", channel=DOCKS)
    assert "Lucian" not in server.slash(BEN, "status", channel=DOCKS)

    # Overturning the blow voids the healing, so it asks first. The question outlives a restart too.
    preview = server.press(SAM, dispute, "Overturn")
    assert "Nothing is recorded yet" in preview
    server.stop()
    server.start(table.location)
    server.press(SAM, preview, "Record it")
    assert (table.character("Lucian")["track"], table.character("Lucian")["blood"]) == (".......", 8)
    assert "Lucian · [ ][ ][ ][ ][ ][ ][ ]" in server.posts()[-1]
    assert table("log")["entries"][-1]["command"] == "overturn"
    assert "the ruling is overturned" in server.slash(ANA, "log", {"mine": True})

    # The connection drops. What was typed meanwhile arrives when the bot resumes.
    meanwhile = server.send(server.typed(ANA, "spend", {"points": 1, "for": "Auspex"}), lost=True)
    server.run(server.discord.socket.send_json({"op": 7, "d": None}))
    assert "blood 8 → 7/13" in server.wait(meanwhile)
    assert 6 in server.discord.ops

    link = re.search(rf"<{PAGE}/(\S+)/>", server.slash(ANA, "link").markdown)[1]
    closing = server.slash(SAM, "session").entry

    logged = "\n".join(said.text for said in server.posts(LOG))
    numbers = [int(found) for found in re.findall(r"^#(\d+)", logged, re.MULTILINE)]
    with Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        assert chronicle.seat_of_link(link) == "Ana"
        assert numbers == [entry.entry for entry in chronicle.as_table().whole_log(after=4)]
        assert chronicle.show(closing).via == "discord"
    assert while_away in numbers
    table(["verify", "--seal", re.findall(r"[0-9a-f]{64}", logged)[-1]])
    assert len(server.posts(BACK_ROOM)) == 2
    assert [text for text in (*PRIVATE, link) if text in server.public_text()] == []
