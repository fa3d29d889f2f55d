"""How the hunts that were approved together went, since a botch would be lost among forty lines."""

from collections.abc import Callable, Iterable

from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.prose import count, each, in_turn
from vitae_ledger.ledger.rules.events import Event, Hunted

_FEWEST = 4
# For one, and for several.
_RESULTS = {"found": ("finds blood", "find blood"), "failed": ("finds no prey", "find no prey")}


def in_sum(events: Iterable[Event], name: Callable[[str], str]) -> list[Sentence]:
    """Nothing for a few, whose own lines are read at a glance."""
    hunts = [event for event in events if isinstance(event, Hunted)]
    if len(hunts) < _FEWEST:
        return []
    counts = {result: sum(hunt.result == result for hunt in hunts) for result in _RESULTS}
    clauses = [count(counts[result], *words) for result, words in _RESULTS.items() if counts[result]]
    if botched := [name(hunt.who) for hunt in hunts if hunt.result == "botch"]:
        clauses.append(f"{count(len(botched), 'botches', 'botch')}: {each(dict.fromkeys(botched))}")
    return [Sentence("result", f"Of {count(len(hunts), 'hunt')}, {in_turn(clauses)}")]
