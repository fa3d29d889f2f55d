"""What a character has lately attacked and hunted with, so that a front end can offer it again."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from vitae_ledger.answers import Habits
from vitae_ledger.ledger.corrections.making.waiting import waiting
from vitae_ledger.ledger.rules.events import Attacked, Hunted
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.time.hunting import Hunt
from vitae_ledger.ledger.timeline.amendments import IN_FORCE
from vitae_ledger.projections.indexes.search import Search, find
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility.entries import bare

# It looks no further back than this, so that it costs the same in a chronicle of any length.
LATELY_ENTRIES = 5_000
MOST_ATTACKS = 20


def habits(reader: Reader, who: str) -> Habits:
    """From the entries that stand and the requests that wait, as far as the viewer gets them."""
    own, asked = Search(subjects=(who,)), tuple(waiting(reader.timeline))
    requested = list(_done(reader, who, replace(own, numbers=asked), requests=True)) if asked else []
    attacked = islice(_done(reader, who, replace(own, events=(Attacked.__name__,))), MOST_ATTACKS)
    hunted = islice(_done(reader, who, replace(own, events=(Hunted.__name__,))), 1)
    actions = [action for _, action in sorted((*requested, *attacked, *hunted), key=lambda pair: -pair[0])]
    weapons = (reader.present.rules.weapon_name(one.weapon) for one in actions if isinstance(one, Attack))
    hunt = next((one for one in actions if isinstance(one, Hunt)), None)
    return Habits(list(filter(None, dict.fromkeys(weapons))), *((hunt.pool, hunt.difficulty) if hunt else ()))


def _done(reader: Reader, who: str, search: Search, *, requests: bool = False) -> Iterator[tuple[int, Action]]:
    """The character's own attacks and hunts among those found, each with its entry's number, newest first."""
    after, before = max(0, reader.now.head - LATELY_ENTRIES), reader.now.head + 1
    while numbers := [row[0] for row in reader.source.ask(find, search, after, before, MOST_ATTACKS, True)]:
        reader.facts.readings.fetch(numbers)
        for number in numbers:
            reading = reader.facts.readings[number][0]
            if getattr(reading.entry.action, "who", "") == who and (requests or reading.status in IN_FORCE):
                action = bare(reader.getting, reading).action
                if isinstance(action, Attack | Hunt) and action.who == who:
                    yield number, action
        before = numbers[-1]
