"""Channels that cannot be posted to. None holds up another, and none loses a post in silence."""

import asyncio
from functools import partial

import pytest

from tests.discord.server import ANA, SAM
from tests.discord.stand_in import BACK_ROOM, DOCKS, TABLE, not_now, refusal
from vitae_ledger.cli.discord import feeds

OBSTACLES = {
    "Unlock it": lambda discord: discord.make_thread(DOCKS, TABLE, locked=True),
    "It needs these permissions": lambda discord: discord.forbidden.add(DOCKS),
    "cannot see the channel": lambda discord: discord.unseen.add(DOCKS),
    "Thread is archived": lambda discord: discord.refusals.update(
        {DOCKS: partial(refusal, 400, 50083, "Thread is archived")}
    ),
    "503": lambda discord: discord.refusals.update({DOCKS: partial(not_now, 503, 0)}),
    "429": lambda discord: discord.refusals.update({DOCKS: partial(not_now, 429, 0)}),
}


def clear_the_way(discord):
    for obstacles in (discord.kinds, discord.forbidden, discord.unseen, discord.refusals):
        obstacles.clear()


def ask(game, channel):
    return game.slash(ANA, "feed", {"points": 1}, channel=channel).entry


def declined(game, channel):
    """What has arrived so far."""
    return [message["content"] for message in game.discord.messages[channel] if "is declined" in message["content"]]


@pytest.mark.parametrize("cause", OBSTACLES)
def test_answers_wait_for_a_shut_channel_and_hold_up_no_other(game, table, caplog, cause):
    first, second, _ = ask(game, DOCKS), ask(game, DOCKS), ask(game, TABLE)
    OBSTACLES[cause](game.discord)
    table("decline --all No")
    assert "is declined: No" in game.posts()[-1]
    assert "waiting" not in game.slash(ANA, "spend", {"points": 1})
    told = game.slash(SAM, "turn")
    assert cause in told and cause in caplog.text
    assert f"Posts to the channel {DOCKS if 'see' in cause else f'#channel{DOCKS}'} are waiting" in told
    assert "waiting" not in game.slash(SAM, "turn")

    game.stop()
    clear_the_way(game.discord)
    game.start(table.location)
    one, two = game.posts(DOCKS)[2:]
    assert f"#{first} is declined" in one and f"#{second} is declined" in two


def test_a_shut_channel_is_tried_again_by_itself(game, table, monkeypatch):
    monkeypatch.setattr(feeds, "RETRY_SECONDS", 0.01)
    ask(game, DOCKS)
    game.discord.forbidden.add(DOCKS)
    table("decline --all No")
    game.posts()
    clear_the_way(game.discord)
    game.until(lambda: declined(game, DOCKS))


@pytest.mark.parametrize("limited", [False, True], ids=["slow", "rate-limited"])
def test_a_slow_channel_holds_up_no_other(game, limited):
    first, second = ask(game, DOCKS), ask(game, TABLE)
    if limited:
        game.discord.refusals[DOCKS] = partial(not_now, 429, 3_600)
    else:
        game.discord.slow[DOCKS] = asyncio.Event()
    game.discord.requests.clear()
    game.slash(SAM, "decline", {"entry": str(first)})
    game.until(lambda: any(DOCKS in path for path in game.discord.requests))
    game.slash(SAM, "decline", {"entry": str(second)})
    game.until(lambda: declined(game, TABLE))
    assert declined(game, DOCKS) == []


def test_an_answer_that_changes_while_a_slow_channel_takes_it_is_followed_by_the_new_one(game, table):
    request = ask(game, DOCKS)
    slow = game.discord.slow[DOCKS] = asyncio.Event()
    game.discord.requests.clear()
    game.slash(SAM, "decline", {"entry": str(request)})
    game.until(lambda: any(DOCKS in path for path in game.discord.requests))
    table(f"undo --yes \n approve {request}")
    game.run(release(slow))
    assert f"Approves request #{request}" in game.posts(DOCKS)[-1]


async def release(event):
    event.set()


def test_a_slow_channel_does_not_keep_the_buttons_on_a_dispute_elsewhere(game):
    game.slash(SAM, "channel", {"use": "storytellers"}, channel=BACK_ROOM)
    game.slash(ANA, "spend", {"points": 1}, channel=DOCKS)
    game.press(ANA, game.posts(DOCKS)[-1], "Dispute", "Not so")
    (dispute,) = game.posts(BACK_ROOM)
    slow = game.discord.slow[DOCKS] = asyncio.Event()
    press = {"component_type": 2, "custom_id": dispute.buttons["Let it stand"]}
    pressed = game.send(game.discord.interaction(3, press, SAM, channel=BACK_ROOM, message=dispute.message))
    game.until(lambda: not dispute.buttons)
    game.run(release(slow))
    game.wait(pressed)
    assert len(game.posts(DOCKS)) == 3


def test_what_a_deleted_channel_was_owed_is_named_once_and_given_up(game, table, caplog):
    request, _ = ask(game, DOCKS), ask(game, TABLE)
    game.discord.deleted.add(DOCKS)
    table("decline --all No")
    assert "is declined: No" in game.posts()[-1]
    news = f"A channel was deleted before it got the answer to request #{request}."
    assert news in game.slash(SAM, "turn") and news in caplog.text
    game.discord.requests.clear()
    assert "deleted" not in game.slash(SAM, "turn")
    game.posts()
    assert not any(DOCKS in path for path in game.discord.requests)


def test_the_end_of_a_scene_waits_for_its_locked_thread(game, table):
    table("scene Docks --with Mara \n scene Roof --with Lucian")
    for title, channel in (("Docks", DOCKS), ("Roof", TABLE)):
        game.slash(SAM, "channel", {"use": "scene", "scene": title}, channel=channel)
    game.discord.make_thread(DOCKS, TABLE, locked=True)
    table("scene --end Docks \n scene --end Roof")
    assert "scene is over" in game.posts()[-1]
    clear_the_way(game.discord)
    assert ["scene is over" in post for post in game.posts(DOCKS)] == [True]
