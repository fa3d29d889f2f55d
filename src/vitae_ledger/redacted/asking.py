"""Putting a question to a chronicle, and the one cache that those who read its present share."""

from collections.abc import Callable
from typing import TypeVar

from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import milestone_before
from vitae_ledger.loading.facts import Facts
from vitae_ledger.loading.projected import ProjectedSource
from vitae_ledger.redacted.outdated import outdated
from vitae_ledger.redacted.reader import Answers, Reader
from vitae_ledger.redacted.view import View
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility.viewer import Identity, Viewer

T = TypeVar("T")


class Readers:
    def __init__(self, chronicle: OpenChronicle) -> None:
        self._chronicle = chronicle
        # The last reader that shared its work, and the seal at which that is right.
        self._shared: Reader | None = None
        self._seal = ""

    def sharing(self, viewer: Viewer) -> Reader:
        """A reader that shares its work with all who read the present, so that fifty cost little more than one."""
        last, seal = self._shared, self._chronicle.timeline.stream.seal
        if last and self._seal != seal and not self._has_only_played_on(last.facts.head, self._seal):
            last = None
        if last and self._is_fresh(last.facts.head, for_players=True):
            last.facts.move_to_the_head()
            reader = last.for_viewer(viewer)
        else:
            reader = self._new(viewer, {})
            # Only what was worked out from the entries is stale, and never the entries themselves.
            reader.facts.entries |= last.facts.entries if last else {}
        self._shared, self._seal = reader, seal
        return reader

    def _new(self, viewer: Viewer, answers: Answers | None = None) -> Reader:
        return Reader(source := ProjectedSource(self._chronicle), Facts(source), viewer, answers)

    def _has_only_played_on(self, position: int, seal: str) -> bool:
        """The cache also starts again at each milestone, so that it does not grow for ever."""
        timeline = self._chronicle.timeline
        is_near = position < timeline.head and milestone_before(position) == milestone_before(timeline.head)
        return is_near and timeline.stream.holds(position, seal)

    def _is_fresh(self, position: int, *, for_players: bool) -> bool:
        return not any(outdated(self._chronicle.timeline, position, for_players=for_players))

    def ask(self, identity: Identity, question: Callable[[View], T], *, as_the_table: bool, shared: bool) -> T:
        """Entries that others record meanwhile can come into an answer. If they outdate it, it is asked again."""
        while True:
            timeline = self._chronicle.refreshed()
            head, viewer = timeline.head, identity.among(timeline.present().group)
            viewer = Viewer("table", viewer.group) if as_the_table else viewer
            reader = self.sharing(viewer) if shared else self._new(viewer)
            try:
                answer = question(View(reader))
            except (Refusal, BadInput):
                # A refusal could name someone too.
                if self._is_fresh(head, for_players=reader.is_a_players):
                    raise
            else:
                if self._is_fresh(head, for_players=reader.is_a_players):
                    return answer
