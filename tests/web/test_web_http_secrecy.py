"""Chronicles that differ only in what a player may not see give that player's link the same answer everywhere."""

import json
from contextlib import ExitStack
from urllib.parse import quote

import pytest

import vitae_ledger as v
from tests.simulation.run import milestones_every
from tests.table import Table
from tests.visibility.twins import START, Twins, scrubbed
from tests.web.serving import Link, site_of
from vitae_ledger.cli.web.api import ROUTES

# Her own character, another player's, a closed one, a secret one, and nobody.
IDS = ("2", "3", "4", "6", "999")
LIVE = ("head", "table", "journal")


def reads(head, rng):
    yield from (path for method, path in ROUTES if method == "GET")
    yield from ("table?eyes=table", "table?eyes=seat:Sam", "replay?as_seen=true", "replay?session=0")
    yield from ("replay?part=0", "replay?scene=5")
    for only in (
        "disputed=true",
        "mine=true",
        "search=plot",
        "search=Lodin",
        "search=4",
        "after=2",
        "session=0",
        f"search={START}",
    ):
        yield f"journal?{only}"
    yield from (f"journal?before={rng.randint(2, head)}", f"status?at={rng.randint(1, head)}", f"status?at={START}")
    for turn in ("before", "after"):
        yield from (f"journal?search={START}&{turn}={number}" for number in rng.sample(range(1, head + 2), 6))
    yield from (f"scene?id={number}" for number in range(1, head + 1))
    for number in range(1, head + 1):
        yield "move?move=" + quote(json.dumps({"moved": [(who, str(number)) for who in IDS], "shown": str(number)}))
    for who in IDS:
        yield from (f"{path}?who={who}" for path in ("journal", "why", "blood", "bonds"))
        yield f"why?who={who}&at={rng.randint(1, head)}"
    yield from (f"entry?entry={number}" for number in rng.sample(range(1, head + 2), 12))


def writes(head, rng):
    """None of them throws dice, which would differ."""
    yield from ((path, {}) for method, path in ROUTES if method == "POST")
    for who in IDS:
        yield "record", {"command": "spend", "values": {"name": v.by_id(who), "points": 1}}
    for name in ("Lodin", "Odile", "Sheriff"):
        yield "record", {"command": "feed", "values": {"name": "Zoë", "points": 1, "from": name}}
    for entry in rng.sample(range(1, head + 2), 4):
        yield "record", {"command": "dispute", "values": {"entry": entry, "text": "Was it Lodin?"}}
        yield "record", {"command": "undo", "values": {"entries": entry}}
        yield "dispute", {"entry": entry, "name": "Mithras", "text": "No"}


def heard(answer):
    return answer.status_code, scrubbed(answer.text), answer.headers.items()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_every_endpoint_gives_a_player_the_same_answer(seed):
    with ExitStack() as stack:
        stack.enter_context(milestones_every(20))
        twins = Twins([stack.enter_context(v.Ledger(f"{side}.vitae")) for side in (0, 1)], seed)
        storytellers, shared = zip(
            *(stack.enter_context(site_of(Table(f"{side}.vitae"), "Twins")) for side in (0, 1)), strict=True
        )
        ana = [Link(link.server, one.link("Ana")) for link, one in zip(shared, twins.chronicles, strict=True)]

        def compare(paths):
            for path in paths:
                # The Storytellers go first, so that a cache would hold their answers.
                for link in storytellers if path in LIVE else ():
                    link.get(f"api/{path}")
                for first, second in (ana, shared):
                    assert heard(first.get(f"api/{path}")) == heard(second.get(f"api/{path}")), path

        for _ in range(5):
            twins.play(10)
            compare(LIVE)
        assert len({scrubbed(link.get("api/journal").text) for link in storytellers}) == 2
        head = twins.chronicles[0].entries
        compare(reads(head, twins.rng))
        for path, body in writes(head, twins.rng):
            for first, second in (ana, shared):
                assert heard(first.post(path, **body)) == heard(second.post(path, **body)), (path, body)
        assert twins.chronicles[0].entries == twins.chronicles[1].entries > head
        compare(LIVE)
