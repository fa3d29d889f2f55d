"""Slash commands: how they are declared, completed and answered."""

import pytest
from msgspec.structs import replace

from tests.discord import limits
from tests.discord.server import ANA, BEN, SAM, STRANGER
from tests.discord.stand_in import DOCKS, TABLE
from vitae_ledger import CATALOGUE, Command, Field, Ledger, Note, Sentence, Spend, preset
from vitae_ledger.cli import rates
from vitae_ledger.cli.discord.commands.reading import READING
from vitae_ledger.cli.discord.commands.recording import slash_command
from vitae_ledger.cli.discord.commands.registry import COMMANDS
from vitae_ledger.cli.discord.messages import outcome_message
from vitae_ledger.cli.terminal.results import outcome_lines

RECORDED = [listed for listed in CATALOGUE.values() if not listed.from_file]


def test_discord_would_take_the_commands():
    assert limits.in_commands([command.declaration() for command in COMMANDS.values()]) == []


def test_no_command_touches_files():
    assert COMMANDS.keys().isdisjoint({"init", "rules", "import", "export", "restore", "run", "roster", "verify"})


@pytest.mark.parametrize("listed", RECORDED, ids=lambda listed: listed.name)
def test_every_field_of_the_catalogue_can_be_given_in_its_order(listed):
    command = COMMANDS[listed.name]
    wanted = [field.name for field in (*listed.fields, *listed.options) if field.name != "author"]
    declared = [option["name"] for option in command.declaration()["options"]]
    # An attack brings its common options forward.
    ordered = sorted if listed.name == "attack" else list
    assert ordered(name for name in declared if name in wanted) == ordered(name for name in wanted if name in declared)
    for name in set(wanted) - set(declared):
        assert name in command.values({"more": f"{name}=true"})


def test_a_new_line_in_the_catalogue_stays_within_the_limits():
    fields = [Field(f"field-{n}", "choice", "word " * 25, choices=tuple(f"c{c}" for c in range(30))) for n in range(40)]
    command = slash_command(Command("new", Spend, "", "word " * 40, "new", (*fields, Field("last", required=True))))
    assert limits.in_commands([command.declaration()]) == []
    assert command.values({"field-0": "c1", "more": "field-39=c2 last=it's#1"}) == {
        "field-0": "c1",
        "field-39": "c2",
        "last": "it's#1",
    }


def test_every_recording_command_is_answered_and_posts_no_secret(game, table):
    table("add Lodin --secret")
    values = {"character": "Lucian", "attacker": "Lodin", "number": 1, "entry": 3, "seat": "Ben", "text": "Lodin"}
    recorded = 0
    for listed in RECORDED:
        wanted = [field for field in listed.fields if field.required or field.kind == "attacker"]
        given = {f.name: (f.choices_under(preset("v20")) or [values.get(f.kind)])[0] for f in wanted}
        said = game.slash(SAM, listed.name, given | {"dry-run": True} if listed.name == "seat" else given)
        assert "gone wrong" not in said, listed.name
        if said.text.startswith("#") and "Record it" not in said.buttons:
            recorded += 1
            table("undo --yes" if listed.task != "Players" else "turn")
    assert recorded > len(RECORDED) / 2
    assert "Lodin" not in game.public_text()


def test_the_rarer_options_go_in_more(game, table):
    game.slash(SAM, "add", {"name": "Zoe", "secret": True, "more": "Max-Blood=20 embraced=1853"})
    assert (table.character("Zoe")["max_blood"], table.character("Zoe")["embraced"]) == (20, 1853)
    assert game.complete(SAM, "add", "more", "embraced=1853 max") == ["embraced=1853 max-blood="]
    game.slash(SAM, "set", {"character": "Zoe", "secret": False, "more": 'extra-boxes="bruised, hurt"'})
    assert (table.character("Zoe")["track"], table.character("Zoe")["secret"]) == ("." * 9, False)


@pytest.mark.parametrize(
    ("more", "error"),
    [
        ("max-blod=20", "Did you mean max-blood?"),
        ("max-blood", "needs a value"),
        ("dry-run=perhaps", "needs true or false"),
        ('reason="open', "never closed"),
        ("reason=\u201copen", "never closed"),
    ],
)
def test_a_mistake_in_more_is_named(game, table, more, error):
    assert error in game.slash(SAM, "add", {"name": "Zoe", "more": more})
    assert len(table("status")["characters"]) == 2


@pytest.mark.parametrize(
    "marks", ['""', "\u201c\u201d", "\u201e\u201c", "\u201d\u201d", "\u00ab\u00bb", "\u2018\u2019"]
)
def test_more_takes_any_phones_quotation_marks(marks):
    typed = f"reason={marks[0]}Ana\u2019s idea{marks[1]} max-blood=20"
    assert COMMANDS["add"].values({"more": typed}) == {"reason": "Ana\u2019s idea", "max-blood": "20"}


def test_a_player_with_one_character_need_not_name_it(game, table):
    assert "Lucian" in game.slash(ANA, "spend", {"points": 1})
    assert "-1     7" in game.slash(ANA, "blood")
    assert "/damage also needs 'levels' and 'kind'" in game.slash(ANA, "damage")
    table("add Ghoul --player Ana\nadd Prince --player Sam")
    assert "/spend also needs 'name'" in game.slash(ANA, "spend", {"points": 1})
    assert "/spend also needs 'name'" in game.slash(SAM, "spend", {"points": 1})


def test_a_refusal_speaks_of_slash_commands_and_options(game):
    both = {"name": "Lucian", "levels": 1, "kind": "lethal", "soak": 1, "roll-soak": True}
    assert "only one of 'soak' and 'roll-soak'" in game.slash(SAM, "damage", both)
    assert "/retire" in game.slash(SAM, "add", {"name": "Lucian"})


def test_suggestions_hold_only_what_the_person_can_see(game, table):
    table("add Lodin --secret\nscene Docks --with Mara\nnote hidden\ndamage Lodin 1 lethal")
    assert game.complete(BEN, "status", "name") == ["Mara", "Lucian"]
    assert game.complete(STRANGER, "status", "name", "l") == ["Lucian"]
    assert game.complete(SAM, "status", "name", "LO") == ["Lodin"]
    assert game.complete(SAM, "damage", "also", "Lucian,ma") == ["Lucian,Mara"]
    assert game.complete(SAM, "turn", "in") == ["Docks"]
    assert "bullet" in game.complete(ANA, "damage", "kind", "b")
    assert game.complete(SAM, "dispute", "entry")[:3] == [10, 9, 8]
    assert game.complete(ANA, "dispute", "entry")[0] == 8
    request = game.slash(ANA, "feed", {"points": 1})
    assert game.complete(SAM, "approve", "entry") == [str(request.entry)]
    assert game.complete(SAM, "decline", "entry", "3,1") == [f"3,{request.entry}"]


def test_many_and_long_names_are_suggested_within_the_limits(game, table):
    table(f"add Thug --count 30\nadd {'Z' * 200}")
    assert len(game.complete(SAM, "damage", "name")) == 25
    (long,) = game.complete(SAM, "damage", "name", "zz")
    game.slash(SAM, "damage", {"name": long, "levels": 1, "kind": "lethal"})
    assert table.character("Z" * 200)["track"] == "X......"


@pytest.mark.parametrize("sheets", ["open", "closed"])
def test_every_reading_command_answers_every_viewer_and_shares_no_secret(game, table, sheets):
    table(f"""
        session One
        add Lodin --secret
        add Sheriff --npc
        damage Sheriff 2 lethal
        damage Lucian 2 lethal --from Lodin --note traitor
        feed Lucian 1 --from Mara
        torpor Mara
        awaken Mara --force
        torpor Mara --cause wounds
        torpor Lodin
        sheets {sheets}
    """)
    for name in READING:
        options = {"why": {"name": "Lucian"}, "blood": {"name": "Lucian"}, "show": {"entry": 11}}.get(name, {})
        for user in (SAM, ANA, STRANGER):
            said = game.slash(user, name, options | {"share": user == SAM})
            assert "gone wrong" not in said
            assert user == SAM or not ("Lodin" in said or "traitor" in said)
    assert "Sheriff" in game.public_text()
    assert "Lodin" not in game.public_text()
    assert "traitor" not in game.public_text()


def test_the_reading_commands_say_what_the_terminal_says(game, table):
    table("session One\ndamage Lucian 2 lethal\nfeed Lucian 1 --from Mara\ntorpor Mara --cause wounds\nsession Two")
    assert "[X] Bruised #8" in game.slash(ANA, "why")
    assert f"May rise on {table.character('Mara')['torpor']['rises_on']}" in game.slash(ANA, "countdown")
    assert "Lucian is bound to Mara: step 1" in game.slash(ANA, "bonds")
    assert "[ ][ ][ ][ ][ ][ ][ ] → [X][X][ ]" in game.slash(ANA, "replay", {"sessions": "1-2"})
    assert "[ ][ ][ ][ ][ ][ ][ ] · Unhurt" in game.slash(ANA, "status", {"name": "lucian", "at": "7"})
    assert "Ana: player of Lucian" in game.slash(STRANGER, "seats")
    assert "up to 2,000" in game.slash(ANA, "log", {"limit": 2001})
    assert len(game.posts()) <= 3


def test_a_player_is_not_told_that_nobody_sleeps(game, table):
    assert "Nobody is in torpor" in game.slash(SAM, "countdown")
    table("add Sheriff --npc\ntorpor Sheriff\nawaken Sheriff --force\ntorpor Sheriff")
    for name in ("countdown", "awakenings"):
        game.slash(SAM, name, {"share": True})
        for said in (game.slash(ANA, name), game.slash(SAM, name, {"for-players": True}), game.posts()[-1]):
            assert "Nobody" not in said


def test_a_private_answer_says_what_the_players_get(game, table):
    table("add Lodin --secret")
    assert "players do not see it.\n/reveal 8 shows" in game.slash(SAM, "note", {"text": "Lodin", "public": True})
    with Ledger(table.location) as ledger:
        done = ledger.chronicle().record(Note("Rain"))
    done = replace(done, sentences=[*done.sentences, Sentence("told", "Ana reads more.", notable=True)])
    assert "Ana reads more." in outcome_message(done).content()
    assert "Ana reads more." in outcome_lines(done)[-1]


def test_a_channel_is_tied_to_a_side_scene_while_it_lasts(game, table):
    table("scene Docks --with Mara")
    assert "Did you mean Docks?" in game.slash(SAM, "channel", {"use": "scene", "scene": "Dock"}, channel=DOCKS)
    assert "Only a Storyteller" in game.slash(ANA, "channel", {"use": "scene", "scene": "Docks"}, channel=DOCKS)
    game.slash(SAM, "channel", {"use": "scene", "scene": "Docks"}, channel=DOCKS)
    game.slash(SAM, "turn", channel=DOCKS)
    game.slash(SAM, "add", {"name": "Zoe"}, channel=DOCKS)
    assert (table("status")["turn"], table("status --in Docks")["turn"]) == (0, 1)
    assert table.character("Zoe")["scene"] == "Docks"
    game.slash(SAM, "turn", channel=TABLE)
    assert "· turn 1\nSide scene: Docks · turn 1" in game.posts()[-1]
    game.slash(SAM, "scene", channel=DOCKS)
    assert (table("status")["turn"], table.character("Zoe")["scene"]) == (1, None)
    assert "Lucian" in game.slash(SAM, "status", channel=DOCKS)


def test_a_player_cannot_flood_the_ledger(game, table, monkeypatch):
    monkeypatch.setattr(rates, "SEATS_RATES", ((2, 1),))
    before = table("verify")["entries"]
    answers = [game.slash(user, "note", {"text": "Again"}) for user in (ANA, ANA, ANA, BEN, SAM, SAM, SAM)]
    assert ["2 entries in a minute" in answer for answer in answers] == [False, False, True, False, False, False, False]
    assert table("verify")["entries"] == before + 6
