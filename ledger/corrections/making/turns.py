"""The turn of a fight in which a request was made, as the story now has it."""

from collections.abc import Iterator
from typing import NamedTuple

from vitae_ledger.ledger.format.entries import MILESTONE, milestone_before
from vitae_ledger.ledger.format.places import Place, next_to
from vitae_ledger.ledger.rules.events import SceneEnded, TurnBegan
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.ledger.timeline.timeline import Timeline


class TurnAskedIn(NamedTuple):
    scene: str
    # The entry that ended it, or 0 while it goes on.
    ended_by: int
    # At its end, or so far.
    state: State

    @property
    def key(self) -> tuple[str, int]:
        return self.scene, self.ended_by

    @property
    def number(self) -> int:
        return self.state.clock.turn_in(self.scene)


def turn_asked_in(timeline: Timeline, request: int, scene: str) -> TurnAskedIn:
    """What is asked for before a fight belongs to its first turn."""
    for step in _steps_since(timeline, request, scene):
        events = step.corrected.events if step.corrected.status != "void" else ()
        for event in (one for one in events if isinstance(one, TurnBegan | SceneEnded) and one.scene == scene):
            if step.before.clock.turn_in(scene):
                return TurnAskedIn(scene, step.corrected.entry.number, step.before)
            if isinstance(event, SceneEnded):
                return TurnAskedIn(scene, 0, step.before)
    present = timeline.present()
    past = present.past_scene(scene)
    return TurnAskedIn(scene, 0, timeline.scene(past).closing() if past else present)


def _steps_since(timeline: Timeline, request: int, scene: str) -> Iterator[Step]:
    """A request has no place in a scene in the past, so there it follows all that was held before it was made."""
    head = timeline.head
    if (past := timeline.present().past_scene(scene)) is None:
        yield from _steps_between(timeline, (request,), (head + 1,))
        return
    held = timeline.story_of(past).amendments.held.get(scene, [])
    yield from _steps_between(timeline, (request,), min([past.place, *(entry.place for entry in held[:1])]))
    start = max((next_to(entry.place) for entry in held if entry.number < request), default=())
    yield from timeline.scene(past).steps(start, (head + 1,), head)


def _steps_between(timeline: Timeline, start: Place, end: Place) -> Iterator[Step]:
    """From the stretches that the story keeps, since several requests in a row go over the same entries."""
    head = timeline.head
    for milestone in range(milestone_before(start[0]), min(end[0], head), MILESTONE):
        yield from timeline.story(start[0]).stretch(milestone + 1).steps(start, end, head)
