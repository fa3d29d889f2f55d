"""Interactions that come twice or late, slow work, long answers, and text that looks like markup."""

import re
import threading

import pytest

from tests.discord.server import ANA, BEN, SAM
from tests.discord.stand_in import LOG, TABLE
from vitae_ledger import Handle, StorageError
from vitae_ledger.cli.discord import bot
from vitae_ledger.cli.discord.messages import Message, markdown
from vitae_ledger.wording.lines import Line

MARKUP = "@everyone <@2> <#301> **b** __u__ ~~s~~ ||p|| `c` [l](https://x.org) :bat: \\"


def test_an_interaction_that_arrives_twice_records_and_posts_once(game, table):
    posts = len(game.posts())
    twice = game.send(game.send(game.typed(ANA, "spend", {"points": 1})))
    game.wait(twice)
    game.wait(twice)
    game.stop()
    game.start(table.location)
    game.wait(game.send(twice))
    assert (table.character("Lucian")["blood"], len(game.posts())) == (7, posts + 1)


def test_an_interaction_that_discord_has_given_up_on_records_nothing(game, table):
    late = game.typed(ANA, "spend", {"points": 1})
    late.sent_at -= 3
    assert game.wait(game.send(late)) is None
    assert table.character("Lucian")["blood"] == 8


@pytest.mark.slow
def test_commands_that_come_all_at_once_are_each_recorded_and_posted_once(server, any_table):
    server.begin_game(any_table)
    orders = [
        (ANA, "spend", {"points": 1}),
        (BEN, "spend", {"points": 1}),
        (SAM, "note", {"text": "Rain", "public": True}),
    ] * 3
    sent = [server.send(server.typed(*order)) for order in orders]
    assert sorted(server.wait(exchange).entry for exchange in sent) == list(range(7, 16))
    assert sorted(said.entry for said in server.posts()[3:]) == list(range(7, 16))
    any_table("verify")


@pytest.fixture
def stall(monkeypatch):
    """Makes one of a handle's methods wait, for one seat, until the test lets it go on."""
    release = threading.Event()

    def stall(method, seat):
        original = getattr(Handle, method)

        def slow(self, *arguments, **options):
            if self.seat and self.seat.name == seat:
                assert release.wait(60)
            return original(self, *arguments, **options)

        monkeypatch.setattr(Handle, method, slow)
        return release

    yield stall
    release.set()


@pytest.mark.parametrize(("method", "command"), [("replay", "replay"), ("submit", "turn")])
def test_slow_work_is_acknowledged_and_holds_up_nobody_else(game, stall, method, command):
    release = stall(method, "Sam")
    slow = [game.send(game.typed(SAM, command)) for _ in range(6)]
    assert "blood 8 → 7/13" in game.slash(ANA, "spend", {"points": 1})
    assert "blood 7/13" in game.slash(BEN, "status")
    assert game.complete(SAM, "status", "name") == ["Lucian", "Mara"]
    assert all(exchange.callback and not exchange.reply for exchange in slow)
    release.set()
    assert all(game.wait(exchange) for exchange in slow)


def test_suggestions_that_are_slow_are_answered_with_none(game, stall, monkeypatch):
    monkeypatch.setattr(bot, "QUICK_SECONDS", 0.05)
    release = stall("log", "Sam")
    assert game.complete(SAM, "dispute", "entry") == []
    release.set()


def test_a_fault_in_the_ledger_is_told_in_full_only_to_whoever_runs_the_bot(game, monkeypatch, caplog):
    def fail(*_, **__):
        raise StorageError("/home/sam/chronicle.vitae is damaged.")

    monkeypatch.setattr(Handle, "status", fail)
    assert game.slash(ANA, "status").text.endswith("The terminal where the bot runs says why.")
    assert "The table has not seen this" in game.slash(ANA, "spend", {"points": 1})
    assert "/home/sam/chronicle.vitae is damaged." in caplog.text


@pytest.mark.parametrize("mishap", ["dropped", "unanswered", 503])
def test_a_post_and_an_answer_outlast_a_short_outage(game, mishap):
    posts, game.discord.remembers_nonces = len(game.posts()), True
    game.discord.mishaps = {("post", "messages"): [mishap] * 2, ("patch", "@original"): ["dropped"]}
    assert "The table" not in game.slash(ANA, "spend", {"points": 1})
    assert [said.entry for said in game.posts()[posts:]] == [7]


@pytest.mark.parametrize("mishap", ["dropped", 503])
def test_a_post_that_is_lost_is_reported(game, mishap, caplog):
    game.discord.mishaps = {("post", "messages"): [mishap] * 3}
    said = game.slash(ANA, "spend", {"points": 1})
    assert "The table may not have seen this" in said and "blood 8 → 7/13" in said
    assert "A post to the table has failed" in caplog.text


def test_a_disputes_line_breaks_are_kept_and_cannot_pass_for_the_bots_own_lines(game):
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    game.slash(SAM, "damage", {"name": "Lucian", "levels": 1, "kind": "lethal"})
    game.press(ANA, game.posts()[-1], "Dispute", "It missed.\n**#99** Mara dies")
    for said in (game.posts()[-1], game.posts(LOG)[-1]):
        assert "It missed.\n> \\*\\*#99" in said.markdown
    game.press(ANA, game.posts()[-2], "Dispute", "*\n" * 1_000)
    assert (game.posts(LOG)[-1].entry, game.posts()[-1].file.count("*")) == (9, 1_000)


def test_a_long_answer_is_attached_whole(game, table):
    text = "*🦇" * 3_000
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    answer = game.slash(SAM, "note", {"text": text, "public": True})
    table("add Thug --count 60")
    status = game.slash(SAM, "status")
    assert "The whole answer is attached" in status
    assert "Thug60" in status.file
    for said in (answer, game.posts()[-1], game.posts(LOG)[0]):
        assert said.entry == 7
        assert text in said.file


def test_users_text_is_never_markup(game, table):
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    answers = [
        game.slash(SAM, "add", {"name": f"# {MARKUP}", "player": "Ana"}),
        game.slash(
            SAM, "damage", {"name": f"# {MARKUP}", "levels": 1, "kind": "l", "note": f"\n> {MARKUP}", "public": True}
        ),
        game.slash(SAM, "status", {"share": True}),
        game.slash(SAM, "status", {"name": f"No {MARKUP}"}),
    ]
    for said in (*answers, *game.posts(TABLE)[-3:], *game.posts(LOG)):
        assert MARKUP in said
        unescaped = re.sub(r"\\.|`[][X ]+`", "", said.markdown)
        assert not re.search(r"[@<\[`_~|]|:\w|:/|\*\*b|^(> )?# |^> >", unescaped, re.MULTILINE)


@pytest.mark.parametrize(
    ("line", "sent"),
    [
        ("- item", r"\- item"),
        ("  # heading", r"\# heading"),
        ("-# small", r"\-# small"),
        (">>> quote", r"\>>> quote"),
        ("1. item", r"1\. item"),
        ("two\r\n\n# lines\x07", "two\n> \\# lines\\\\x07"),
        (Line("two\nlines", "struck"), "~~two~~\n> ~~lines~~"),
        ("1999-03-01: 3 lethal.", "1999-03-01: 3 lethal."),
        (Line("a\\", "strong"), r"**a\\**"),
        (Line("`[*]", "figures"), "`'[*]`"),
    ],
)
def test_how_text_is_escaped(line, sent):
    assert markdown([Line(line) if isinstance(line, str) else line]) == sent


def test_a_message_is_cut_between_lines():
    content = Message([Line("*" * 5_000, "strong")] * 9).content()
    assert len(content) <= 2_000
    assert all(line.startswith("**") and line.endswith("…**") for line in content.splitlines()[:-1])
    assert len(content.splitlines()) == 3
