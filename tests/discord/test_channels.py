"""The Storytellers' channel and the log."""

import re

import pytest

from tests.discord.server import ANA, BEN, PAGE, SAM, STRANGER
from tests.discord.stand_in import (
    ADMINISTRATORS_ROLE,
    BACK_ROOM,
    BOTS_ROLE,
    CONNECT,
    DOCKS,
    FORUM,
    LOG,
    MEMBERS_ROLE,
    OWNER,
    PRIVATE_THREAD,
    SEND,
    SEND_IN_THREADS,
    STORYTELLERS_ROLE,
    TABLE,
    VIEW,
    overwrite,
)
from tests.web.serving import Link, site_of
from vitae_ledger import Ledger, Note
from vitae_ledger.cli.discord import feeds


def logged(server, channel=LOG):
    return [int(n) for said in server.posts(channel) for n in re.findall(r"^#(\d+)", said.text, re.MULTILINE)]


def open_to_everyone(discord):
    discord.overwrites[BACK_ROOM] = []


def open_to_a_players_role(discord):
    discord.roles_of[ANA] = [STORYTELLERS_ROLE]


def open_to_a_player(discord):
    discord.overwrites[BACK_ROOM].append(overwrite(ANA, allow=VIEW, member=True))


def open_to_a_stranger(discord):
    discord.overwrites[BACK_ROOM].append(overwrite(STRANGER, allow=VIEW, member=True))


def open_to_the_members(discord):
    """No seated player has the role, and the Storyteller does."""
    discord.roles_of |= {SAM: [STORYTELLERS_ROLE, MEMBERS_ROLE], STRANGER: [MEMBERS_ROLE]}
    discord.overwrites[BACK_ROOM].append(overwrite(MEMBERS_ROLE, allow=VIEW))


def open_to_a_role_that_nobody_has_yet(discord):
    discord.overwrites[BACK_ROOM].append(overwrite(MEMBERS_ROLE, allow=VIEW))


OPENINGS = [
    (open_to_everyone, "Everyone can read"),
    (open_to_a_players_role, ": the role Storytellers"),
    (open_to_a_player, ": Ana"),
    (open_to_a_stranger, ": user4"),
    (open_to_the_members, ": the role Members."),
    (open_to_a_role_that_nobody_has_yet, ": the role Members."),
]


@pytest.mark.parametrize(("opening", "cause"), OPENINGS)
def test_a_storytellers_channel_that_players_can_read_is_refused(game, opening, cause):
    opening(game.discord)
    assert cause in game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    game.slash(ANA, "feed", {"points": 1})
    assert game.posts(BACK_ROOM) == []


@pytest.mark.parametrize(("opening", "cause"), OPENINGS)
def test_posts_wait_while_the_storytellers_channel_is_open(game, opening, cause):
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    private = list(game.discord.overwrites[BACK_ROOM])
    opening(game.discord)
    request = game.slash(ANA, "feed", {"points": 1})
    assert game.posts(BACK_ROOM) == []
    assert cause in game.slash(SAM, "turn")
    assert "waiting" not in game.slash(ANA, "spend", {"points": 1})
    game.discord.overwrites[BACK_ROOM], game.discord.roles_of[ANA] = private, []
    assert logged(game, BACK_ROOM) == [request.entry]


def test_the_bots_role_and_administrators_may_read_it_and_no_player_is_looked_up_for_a_post(game):
    game.discord.roles_of[STRANGER] = [ADMINISTRATORS_ROLE]
    game.discord.overwrites[BACK_ROOM] += [
        overwrite(BOTS_ROLE, allow=VIEW),
        overwrite(STRANGER, allow=VIEW, member=True),
    ]
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    game.discord.requests.clear()
    request = game.slash(ANA, "feed", {"points": 1})
    assert logged(game, BACK_ROOM) == [request.entry]
    assert not [path for path in game.discord.requests if path.endswith((f"members/{ANA}", f"members/{BEN}"))]


def test_where_discord_will_not_count_a_role_the_storytellers_are_added_by_name(game):
    game.discord.counts_roles = False
    assert "add each Storyteller by name" in game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    game.discord.overwrites[BACK_ROOM][1] = overwrite(SAM, allow=VIEW, member=True)
    assert "come to this channel" in game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)


def test_a_thread_or_a_forums_post_is_as_private_as_its_channel(game):
    game.discord.granted |= SEND_IN_THREADS
    game.discord.make_thread(DOCKS, TABLE, kind=PRIVATE_THREAD)
    refused = game.slash(SAM, "channel", {"use": "storytellers"}, channel=DOCKS)
    assert "Everyone can read the channel that this thread or post is in" in refused
    game.discord.kinds[BACK_ROOM] = {"type": FORUM}
    game.discord.make_thread(DOCKS, BACK_ROOM)
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=DOCKS)
    assert [game.slash(ANA, "feed", {"points": 1}).entry] == logged(game, DOCKS)


def test_a_voice_channels_chat_needs_connect(game):
    game.discord.make_voice(BACK_ROOM)
    assert "in the channel: Connect." in game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    game.discord.granted |= CONNECT
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    assert [game.slash(ANA, "feed", {"points": 1}).entry] == logged(game, BACK_ROOM)
    game.discord.forbidden.add(BACK_ROOM)
    game.slash(ANA, "feed", {"points": 2})
    game.posts(BACK_ROOM)
    assert "Send Messages, Connect, Attach Files, Read Message History" in game.slash(SAM, "turn")


def test_a_thread_needs_its_own_permission(game):
    game.discord.make_thread(DOCKS, TABLE)
    assert "is in: Send Messages in Threads." in game.slash(SAM, "channel", {"use": "log"}, channel=DOCKS)
    game.discord.forbidden.add(DOCKS)
    assert "is in: View Channel, Send Messages in Threads, Attach Files." in game.slash(SAM, "turn", channel=DOCKS)
    game.discord.forbidden.clear()
    game.discord.granted ^= SEND | SEND_IN_THREADS
    assert "comes to this channel" in game.slash(SAM, "channel", {"use": "log"}, channel=DOCKS)


@pytest.mark.parametrize(
    ("hinder", "advice"),
    [
        (lambda discord: discord.make_thread(DOCKS, TABLE, locked=True), "Unlock it"),
        (lambda discord: discord.unseen.add(DOCKS), "mention it in a private thread"),
        (lambda discord: setattr(discord, "has_the_bot", False), "Invite the bot"),
    ],
)
def test_what_no_permission_would_mend_gets_its_own_advice(game, hinder, advice):
    hinder(game.discord)
    game.discord.forbidden.add(DOCKS)
    assert advice in game.slash(SAM, "channel", {"use": "log"}, channel=DOCKS)
    assert advice in game.slash(SAM, "turn", channel=DOCKS)


def test_a_player_who_owns_the_server_is_named(game):
    game.slash(SAM, "seat", {"name": "Olga", "user": OWNER})
    assert "these are players: Olga" in game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)


def test_requests_and_disputes_from_anywhere_reach_the_storytellers(game, table):
    table("feed Lucian 1 --seat Ana\ndecline 7\nfeed Lucian 2 --seat Ana")
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    table("spend Mara 1\ndispute 10 'not so' --seat Ben")
    request, dispute = game.posts(BACK_ROOM)
    assert (request.entry, list(request.buttons)) == (9, ["Approve", "Decline"])
    assert (dispute.entry, list(dispute.buttons)) == (11, ["Let it stand", "Overturn"])
    assert "The ruling: spends 1 blood" in dispute


def test_the_bot_and_the_page_share_a_ledger(server, any_table):
    server.begin_game(any_table)
    server.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    with site_of(any_table) as (storyteller, shared):
        ana = Link(storyteller.server, re.search(rf"<{PAGE}/(\S+)/>", server.slash(ANA, "link").markdown)[1])
        ana.record("feed", {"name": "Lucian", "points": 2})
        (request,) = server.posts(BACK_ROOM)
        approval = server.press(SAM, request, "Approve")
        shared.dispute(approval.entry, text="Nobody was there")
        assert "Nobody was there" in server.posts(BACK_ROOM)[-1]
        ana.record("spend", {"name": "Lucian", "points": 1})
    assert "blood 9/13" in server.slash(ANA, "status")


def test_the_log_posts_by_itself(game, table, monkeypatch):
    monkeypatch.setattr(feeds, "POLL_SECONDS", 0.01)
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    table("spend Mara 1")
    game.until(lambda: game.discord.messages[LOG])
    assert logged(game) == [7]


def test_the_log_catches_up_in_few_messages(game, table):
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    game.stop()
    with Ledger(table.location) as ledger:
        chronicle = ledger.chronicle()
        ledger.atomically(
            lambda: [chronicle.record(Note(f"Note {n}"), public=n % 2 == 0 and n >= 120) for n in range(300)]
        )
    game.start(table.location)
    assert logged(game) == list(range(127, 307, 2))
    assert len(game.posts(LOG)) < 10


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("use", "channel"), [("log", LOG), ("storytellers", BACK_ROOM)])
def test_a_post_whose_answer_was_lost_is_not_made_again(game, table, use, channel, restarts):
    game.slash(SAM, "channel", {"use": use}, channel=channel)
    game.discord.answers_lost.add(channel)
    table("feed Lucian 1 --seat Ana")
    assert logged(game, channel) == [7]
    if restarts:
        game.stop()
        game.start(table.location)
    table("feed Lucian 2 --seat Ana")
    assert logged(game, channel) == [7, 8]


def test_a_command_typed_in_the_log_is_posted_there_once(game):
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    game.slash(ANA, "spend", {"points": 1}, channel=LOG)
    assert "Refused" in game.slash(ANA, "log", {"share": True}, channel=LOG)
    assert logged(game) == [7]


def test_the_log_moves_and_stops(game, table):
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    table("turn")
    assert logged(game) == [7]
    game.slash(SAM, "channel", {"use": "log"}, channel=DOCKS)
    table("turn")
    assert logged(game, DOCKS) == [8]
    game.slash(SAM, "channel", {"use": "nothing"}, channel=DOCKS)
    table("turn")
    assert (logged(game), logged(game, DOCKS)) == ([7], [8])


def test_a_missing_permission_is_named(game, table):
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    game.discord.forbidden |= {TABLE, LOG}
    assert "Send Messages, Attach Files, Read Message History" in game.slash(SAM, "channel", {"use": "log"})
    spent = game.slash(ANA, "spend", {"points": 1})
    assert "may not post there" in spent
    assert "blood 8 → 7/13" in spent
    assert logged(game) == []
    assert "Posts to the log channel are waiting" in game.slash(SAM, "turn")
    game.discord.forbidden.clear()
    assert logged(game) == [7, 8]


def test_a_new_game_session_is_posted_with_the_tables_recap_of_the_last_once(game, table):
    table("session Docks \n add Ilse --secret \n attack ilse mara blade --successes 1 --damage 1 --soak 0")
    game.slash(SAM, "channel", {"use": "log"}, channel=LOG)
    game.discord.answers_lost.add(LOG)
    table("session")
    game.posts(LOG)
    game.stop()
    game.start(table.location)
    table("turn")
    posted = "\n".join(said.text for said in game.posts(LOG))
    assert posted.count("Previously, in Test (game session 1: Docks)\nSomeone unseen attacked Mara.") == 1
    assert "Ilse" not in posted
    asked = {"sessions": "1-2", "brief": True}
    assert "Ilse attacked Mara." in game.slash(SAM, "replay", asked)
    assert "someone unseen attacked Mara." in game.slash(BEN, "replay", asked)
