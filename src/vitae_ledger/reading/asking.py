"""Putting one question to a chronicle, for one viewer."""

from collections.abc import Callable
from typing import TypeVar

from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.rules.reviews import Disclosure
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.open_chronicle import OpenChronicle
from vitae_ledger.reading.players_sight import PlayersSight
from vitae_ledger.reading.sight import Sight
from vitae_ledger.reading.sources import Sources
from vitae_ledger.visibility.viewer import Identity, Viewer

T = TypeVar("T")


def ask(chronicle: OpenChronicle, identity: Identity, question: Callable[[Sight], T], *, as_the_table: bool) -> T:
    while True:
        history = chronicle.refreshed()
        head, viewer = history.head, identity.among(history.present().group)
        viewer = Viewer("table", viewer.group) if as_the_table else viewer
        sight = (Sight if viewer.sees_everything else PlayersSight)(Sources(chronicle), viewer)
        try:
            answer = question(sight)
        except (Refusal, BadInput):
            # A refusal could name someone too.
            if viewer.sees_everything or not _may_have_hidden_something(history, head):
                raise
        else:
            if viewer.sees_everything or not _may_have_hidden_something(history, head):
                return answer


def _may_have_hidden_something(history: AsSeen, head: int) -> bool:
    """Entries that others record during a read can come into its answer."""
    return any(
        entry.correction or may_change_who_sees_what(entry.action)
        for entry in history.stream.entries(head, history.head)
    )


def may_change_who_sees_what(action: Action) -> bool:
    return isinstance(action, Disclosure) or action.reads_the_roster or action.outside_the_story
