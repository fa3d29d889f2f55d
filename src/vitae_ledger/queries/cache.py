"""Putting a question to a chronicle, and the one cache of answers: by seal, and by audience."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.entries import AMENDING
from vitae_ledger.loading.loader import Loader
from vitae_ledger.loading.projected import ProjectedSource, may_change_who_sees_what
from vitae_ledger.open_chronicle import OpenChronicle
from vitae_ledger.queries.reader import THEIR_OWN, Reader
from vitae_ledger.visibility.viewer import Identity, Viewer

T = TypeVar("T")


class Readers:
    def __init__(self, chronicle: OpenChronicle) -> None:
        self._chronicle = chronicle
        self._seal = ""
        self._shared: tuple[ProjectedSource, Loader, dict[Hashable, Any]] | None = None

    @contextmanager
    def sharing(self, viewer: Viewer) -> Iterator[Reader]:
        """All who read the present share their work until the next entry, so fifty cost little more than one."""
        seal, shared = self._chronicle.history.stream.seal, self._shared
        if shared is None or self._seal != seal:
            if shared and shared[0].move_to_the_head():
                source, cache = shared[0], _still_right(*shared[1:], self._chronicle.history)
            else:
                source, cache = ProjectedSource(self._chronicle), {}
            shared = source, Loader(source, for_players=True), cache
        # If loading is cut short, what is half loaded must not be found again.
        self._shared = None
        try:
            yield Reader(shared[0], viewer, *shared[1:])
        except (Refusal, BadInput):
            self._seal, self._shared = seal, shared
            raise
        self._seal, self._shared = seal, shared

    def ask(self, identity: Identity, question: Callable[[Reader], T], *, as_the_table: bool, shared: bool) -> T:
        while True:
            history = self._chronicle.refreshed()
            head, viewer = history.head, identity.among(history.present().group)
            viewer = Viewer("table", viewer.group) if as_the_table else viewer
            try:
                with self.sharing(viewer) if shared else self._alone(viewer) as reader:
                    answer = question(reader)
            except (Refusal, BadInput):
                # A refusal could name someone too.
                if self._is_safe(viewer, head):
                    raise
            else:
                if self._is_safe(viewer, head):
                    return answer

    def _alone(self, viewer: Viewer) -> AbstractContextManager[Reader]:
        return nullcontext(Reader(ProjectedSource(self._chronicle), viewer))

    def _is_safe(self, viewer: Viewer, head: int) -> bool:
        """Entries that others record during a read can come into its answer, and could have hidden part of it."""
        stream = self._chronicle.history.stream
        return not any(
            # A scene that is left in the past would be found in neither place.
            (entry.pending and entry.pending.opens) or (not viewer.sees_everything and may_change_who_sees_what(entry))
            for entry in stream.entries(head, stream.head)
        )


def _still_right(loader: Loader, cache: dict[Hashable, Any], history: AsSeen) -> dict[Hashable, Any]:
    """Ordinary play leaves each player's own requests reading as they did, unless someone changes scene."""
    was, now = (
        {c.id: c.scene for c in s.characters.values() if c.scene} for s in (loader.facts.present, history.present())
    )
    if was != now or any(history.stream.on_topics([AMENDING], loader.facts.head, history.head)):
        return {}
    return {THEIR_OWN: cache[THEIR_OWN]} if THEIR_OWN in cache else {}
