"""Replaying a run of steps for one viewer, and making frames, each with only what its own entry changed."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from msgspec.structs import astuple, replace

from vitae_ledger.answers import AnyView, LogEntry
from vitae_ledger.answers.characters import CharacterView, differs
from vitae_ledger.answers.replays import Frame
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.scenes import Session, scene_of
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.loading.facts import BATCH
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility.characters import shows_wounds
from vitae_ledger.visibility.entries import redact
from vitae_ledger.wording.entries import log_entry

# The weights of a step, by the gravest change that the viewer can see in it.
QUIET, ORDINARY, WOUND, TURNING_POINT = range(4)
_StateAt = tuple[State, Point]


class ReplayStep:
    """A step of which the viewer sees something, wrapped so that a query can choose steps before making frames."""

    __slots__ = ("_reader", "_step", "index", "number", "previous")

    def __init__(self, reader: Reader, step: Step, before: "ReplayStep | None") -> None:
        self._reader, self._step, self.number = reader, step, step.corrected.entry.number
        # The step's position among the visible steps, from 1, and the entry number of the previous visible step.
        self.index: int = before.index + 1 if before else 1
        self.previous: int = before.number if before else 0

    def weight(self) -> int:
        """Return how much the step matters, from `QUIET` to `TURNING_POINT`."""
        step, clearance = self._step, self._reader.clearance
        entry = step.corrected.entry
        weight = WOUND if isinstance(entry.action, Session) else QUIET
        corrected = entry.correction.present.characters if entry.correction else ()
        for who in {*[event.who for event in step.corrected.events], *corrected}:
            before, after = step.before.characters.get(who), step.after.characters.get(who)
            if after is None or after is before or not shows_wounds(clearance, after):
                continue
            if before is None or not clearance.shows(before):
                weight = max(weight, ORDINARY)
            elif (before.dead, before.staked, not before.torpor) != (after.dead, after.staked, not after.torpor):
                return TURNING_POINT
            elif before.track != after.track:
                worse = astuple(after.track) > astuple(before.track)  # A track's counts are worst first.
                weight = max(weight, WOUND if worse else ORDINARY)
        return weight

    def is_news(self) -> bool:
        """Whether the step is a visible note or a visible blow, even a blow that left no mark."""
        entry, events = self._step.corrected.entry, self._step.corrected.events
        has_open_note = entry.note and "note" not in entry.private_texts and entry.was_screened
        if isinstance(entry.action, Note) or has_open_note:
            return entry.public or self._reader.clearance.shown_as(entry) == "whole"
        blow = any(isinstance(event, e.DamageTaken) and event.source == "blow" for event in events)
        return blow and not entry.action.reads_each_character and self._reader.clearance.shown_as(entry) == "whole"


class Playback:
    """A run of steps that can be played once, by `steps` or `play`. Its closing state is known only after that."""

    def __init__(
        self, reader: Reader, opening: _StateAt, steps: Iterable[Step], scene: str = "", cast: set[str] | None = None
    ) -> None:
        """Wrap `steps`, which start at `opening`. For a side `scene`, `ends` shows only the ids in `cast`."""
        self._reader, self._steps, self._scene, self._cast = reader, steps, scene, cast
        self._opening = self._closing = opening
        self._last_views: dict[str, tuple[Character, object, AnyView | None]] = {}
        self.last: ReplayStep | None = None
        self._follower: Callable[[list[Step]], None] | None = None

    def ends(self) -> Iterator[list[AnyView]]:
        """Yield the views of the characters at the opening, and then at the closing."""
        for state, point in (self._opening, self._closing):
            yield self._reader.views(self._cast_in(state), state, point)

    def _cast_in(self, state: State) -> list[Character]:
        return [one for who, one in state.characters.items() if self._cast is None or who in self._cast]

    def _batches(self) -> Iterator[list[Step]]:
        """Yield the steps in batches, passing each batch to the follower and dropping the caches in between."""
        for batch in batched(self._steps, BATCH):
            self._closing = batch[-1].after, batch[-1].end
            self._reader.forget()
            self._last_views.clear()
            if self._follower:
                self._follower(batch)
            yield batch

    def play(self) -> None:
        """Play all the steps without making frames, so that the callback given to `follow` sees them."""
        for _ in self._batches():
            pass

    def steps(self) -> Iterator[ReplayStep]:
        """Play all the steps, and yield those of which the viewer sees anything."""
        reader = self._reader
        for batch in self._batches():
            visible = batch
            if reader.is_restricted:
                prefetch_steps(reader, batch)
                visible = list(filter(self._is_visible, batch))
            for step in visible:
                self.last = ReplayStep(reader, step, self.last)
                yield self.last

    def _is_visible(self, step: Step) -> bool:
        clearance, table = self._reader.clearance, self._reader.table
        return bool(clearance.shown_as(step.corrected.entry) or redact(clearance, table, step.corrected, step=step))

    def frames(self, steps: Iterable[ReplayStep], leaving_out: tuple[type[e.Event], ...] = ()) -> Iterator[Frame]:
        """Yield a frame for each step, without the kinds of event in `leaving_out`."""
        reader = self._reader
        for batch in batched((step._step for step in steps), BATCH):
            prefetch_steps(reader, batch)
            for step in batch:
                corrected, clock = step.corrected, step.after.clock
                if leaving_out:
                    events = tuple(event for event in corrected.events if not isinstance(event, leaving_out))
                    corrected = replace(corrected, events=events)
                seen = redact(reader.clearance, reader.table, corrected, step=step)
                assert seen
                spot = corrected.entry.place[0] if seen.replaces.in_all or seen.after.in_all or seen.on else seen.number
                night = reader.night_of(corrected, clock.date) if corrected.entry.request else clock.date
                logged = log_entry(seen, night, clock.session)
                yield self._frame(logged, (step.before, step.start), (step.after, step.end), seen.number, spot)

    def summary(self, since: ReplayStep | None, until: ReplayStep | None, number: int, headline: str) -> Frame:
        """Return one frame for all that lies between two steps. None means the playback's own start or end."""
        start = (since._step.after, since._step.end) if since else self._opening
        end = (until._step.before, until._step.start) if until else self._closing
        clock = end[0].clock
        logged = LogEntry(entry=number, command="several", date=clock.date, session=clock.session, headline=headline)
        return self._frame(logged, start, end)

    def _frame(self, logged: LogEntry, start: _StateAt, end: _StateAt, upto: int = 0, spot: int = 0) -> Frame:
        """Return a frame for `logged`, with the characters whose views differ between `start` and `end`."""
        before, after = start[0], end[0]
        everyone = before.rules is not after.rules or before.clock.date != after.clock.date

        def views(state: State, point: Point, other: dict[str, Character]) -> dict[str, AnyView]:
            stale = [
                one
                for who, one in state.characters.items()
                if other.get(who) is not one or (everyone and _view_may_change(one, before, after))
            ]
            return self._views(stale, state, point) if stale else {}

        was, now = views(*start, after.characters), views(*end, before.characters)
        changed = [view for who, view in now.items() if _differs(view, was.get(who))]
        formerly = [view for who, view in was.items() if _differs(view, now.get(who))]
        left = [who for who in was if who not in now]
        return Frame(logged, after.clock.turn_in(self._scene), changed, left, formerly, upto=upto, spot=spot)

    def _views(self, cast: list[Character], state: State, point: Point) -> dict[str, AnyView]:
        """Return the views of `cast` by id, in order of arrival.

        They are cached, since the next frame starts from them.
        """
        clock, kept = state.clock, self._last_views
        setting = state.rules, state.group, clock.date, clock.scenes, clock.turn > 0, point.head
        new = {
            one.id: one
            for one in cast
            if (last := kept.get(one.id)) is None or last[0] is not one or last[1] != setting
        }
        views = {view.id: view for view in self._reader.views(new.values(), state, point)} if new else {}
        kept |= {who: (one, setting, views.get(who)) for who, one in new.items()}
        ids = sorted((one.id for one in cast), key=arrival_order) if cast[1:] else [cast[0].id]
        return {who: view for who in ids if (view := kept[who][2])}


# These are functions and not methods, since a query is given the playback and must reach nothing unredacted.


def follow(playback: Playback, follower: Callable[[list[Step]], None]) -> None:
    """Have `follower` called with each batch of unredacted steps as the playback is played."""
    playback._follower = follower


def closing(playback: Playback) -> tuple[State, list[Character]]:
    """Return the unredacted state that a played playback ends in, and its cast there."""
    return playback._closing[0], playback._cast_in(playback._closing[0])


def prefetch_steps(reader: Reader, steps: list[Step]) -> None:
    """Load all the facts that redacting these steps needs."""
    reader.facts.steps |= {step.corrected.entry.number: [step] for step in steps if not step.corrects}
    reader.facts.prefetch([step.corrected.entry for step in steps])


def playback_between(reader: Reader, start: Place, end: Place | None, *, as_seen: bool) -> Playback:
    """Return a playback of the standing entries from `start` to `end`, or to the present if `end` is None."""
    head = reader.now.head
    first = Point.seen_before(start) if as_seen else Point(start, head)
    last = reader.now if end is None else Point.seen_before(end) if as_seen else Point(end, head)
    steps = reader.timeline.steps(first, last, opener=reader.facts.story)
    standing = (step for step in steps if step.corrected.status == "stands")
    # The first step holds the opening state, which would otherwise take a second reading of its stretch.
    taken = list(islice(standing, 0 if start == (1,) else 1))
    opening = taken[0].before if taken else reader.timeline.state_at(first, reader.facts.story)
    return Playback(reader, (opening, first), chain(taken, standing))


def playback_of_scene(reader: Reader, scene: str) -> Playback:
    """Return a playback of a side scene, open or ended, in the present or the past. A hidden scene is refused."""
    head, taken = reader.now.head, []
    start, past = reader.facts.entries[int(scene)].place, reader.present.past_scene(scene)
    in_the_story = reader.timeline.steps(Point(start, head), reader.now)
    for step in () if past and past.place == start else in_the_story:
        entry = step.corrected.entry
        if step.corrected.status == "stands":
            taken += [step] if scene == (entry.held_in or scene_of(entry.action, entry.added, step.before)) else []
            if not step.after.clock.side_scene(scene):
                break
    if past:
        taken += reader.timeline.steps(Point((), head, scene), reader.now)
    if not (taken and reader.clearance.sees_scene(scene)):
        raise Refusal("That side scene is no longer part of the story.", "no_scene")
    cast = {who for step in taken for who, one in step.after.characters.items() if one.scene == scene}
    return Playback(reader, (taken[0].before, taken[0].start), taken, scene, cast)


def _differs(view: AnyView, other: AnyView | None) -> bool:
    if isinstance(view, CharacterView) and isinstance(other, CharacterView):
        return differs(view, other)
    return view != other


def _view_may_change(character: Character, before: State, after: State) -> bool:
    """Whether a change of rules or date between these states can alter the view of an unchanged character."""
    if before.rules is not after.rules:
        return True
    return before.clock.date != after.clock.date and (character.torpor is not None or not character.vampire)
