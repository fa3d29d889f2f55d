"""The plain meaning of a chronicle: decide every action that holds a place, from the start.

It shares the rules with the product, and none of its ways of keeping corrections: its story is a tree.
"""

from dataclasses import dataclass, field

from vitae_ledger import Advance, BadInput, Dispute, Hide, Night, Overturn, Redo, Refusal, Reveal, Undo, Uphold
from vitae_ledger.ledger.rules.events import SessionOpened, TimePassed, evolve
from vitae_ledger.ledger.rules.fights import scenes
from vitae_ledger.ledger.rules.hearing import decide


@dataclass
class Declared:
    number: int
    action: object
    added: object
    undoes: frozenset = frozenset()


@dataclass(eq=False)
class Place:
    versions: list
    followers: list = field(default_factory=list)
    # What was put inside its jump, by night.
    inside: dict = field(default_factory=dict)
    is_inside: bool = False

    def with_followers(self):
        yield self
        yield from in_order(self.followers)

    def with_all_inside(self):
        yield self
        for night in sorted(self.inside):
            yield from in_order(self.inside[night])


def in_order(places):
    """Leaves out what is inside their jumps."""
    return [each for place in places for each in place.with_followers()]


@dataclass
class Step:
    """An entry that holds its place, or one part of a jump."""

    place: Place
    entry: Declared
    before: object
    events: list | None  # None if it is void.
    night: int = 0

    @property
    def nights(self):
        return sum(event.nights for event in self.events or () if isinstance(event, TimePassed))


class Chronicle:
    def __init__(self, opening, first):
        self.opening, self.declared = opening, [first]
        self.story = [Place([first])]
        self.place_of = {1: self.story[0]}
        self.replayed = Replayed(self)

    def declare(self, entry, replace=None, after=None, on=None):
        place = self.place_of[replace] if replace else Place([])
        if after:
            place.is_inside = self.place_of[after].is_inside
            self.place_of[after].followers.append(place)
        elif on and (ending := self.replayed.step_that_ends(on)):
            self._put_on(place, on, ending)
        elif not replace:
            self.story.append(place)
        place.versions.append(entry)
        self.place_of[entry.number] = place
        self.declared.append(entry)
        self.replayed = Replayed(self)

    def _put_on(self, place, date, ending):
        if night := ending.night + (date - ending.before.clock.date).days:
            place.is_inside = True
            ending.place.inside.setdefault(night, []).append(place)
        else:
            places = in_order(self.story)
            places[places.index(ending.place) - 1].followers.insert(0, place)

    def taken_by(self, undo):
        """The numbers that an undo should take out. Empty if it should be refused."""
        replayed = self.replayed
        if isinstance(undo, Overturn) and undo.entry not in replayed.disputed():
            return set()
        if undo.scene is not None:
            return self._undoable(replayed.scene_of(undo.scene))
        if undo.session is not None:
            return self._undoable(self._session(undo.session))
        if undo.bare:
            return self._newest(isinstance(undo, Redo))
        named = undo.entries or (undo.entry,)
        ranges = [range(span[0], span[1] + 1) for span in named if isinstance(span, tuple)]
        tops = [top for top in self.story if any(top.versions[0].number in span for span in ranges)]
        taken = self._undoable(each for place in in_order(tops) for each in place.with_all_inside())
        singles = {number for number in named if isinstance(number, int)}
        for number in singles:
            holder = replayed.holder(self.place_of[number])
            fixed = number == 1 or self.declared[number - 1].action.outside_the_story
            if fixed or replayed.statuses[number] == "undone" or holder.number not in taken | singles:
                return set()
        return taken | singles

    def _undoable(self, places):
        return {
            entry.number
            for place in places
            for entry in place.versions
            if entry.number > 1 and self.replayed.statuses[entry.number] != "undone"
            if not (isinstance(entry.action, Undo | Reveal | Hide) or entry.action.outside_the_story)
        }

    def _session(self, number):
        opening = {s.place for s in self.replayed.steps if any(isinstance(e, SessionOpened) for e in s.events or ())}
        session = 0
        for place in (each for outer in in_order(self.story) for each in outer.with_all_inside()):
            if place in opening:
                session += 1
            elif session == number:
                yield place

    def _newest(self, redo):
        undos = {entry.number for entry in self.declared if isinstance(entry.action, Undo)}
        for entry in reversed(self.declared[1:]):
            wanted = entry.undoes - undos if redo else not (entry.undoes or entry.action.outside_the_story)
            if wanted and self.replayed.statuses[entry.number] == "stands":
                return {entry.number}
        return set()


class Replayed:
    def __init__(self, chronicle):
        self._chronicle = chronicle
        self._undone = set()
        for entry in reversed(chronicle.declared):
            if entry.number not in self._undone:
                self._undone |= entry.undoes
        self.state = chronicle.opening.copy()
        self.statuses, self.events, self.state_after, self.steps = {}, {}, {}, []
        # For each place: the state before it, and how many steps lead up to its end.
        self._reached = {}
        for place in in_order(chronicle.story):
            self._play(place)

    def holder(self, place):
        return next((entry for entry in reversed(place.versions) if entry.number not in self._undone), None)

    def _play(self, place):
        for entry in place.versions:
            self.statuses[entry.number] = "undone" if entry.number in self._undone else "replaced"
        before, holder, events = self.state.copy(), self.holder(place), None
        if holder:
            try:
                events = decide(self.state, holder.action, holder.added)
            except (Refusal, BadInput):
                self.steps.append(Step(place, holder, before, None))
            self.statuses[holder.number] = "void" if events is None else "stands"
        jump = next((event for event in events or () if isinstance(event, TimePassed)), None)
        nights = {night: in_order(place.inside[night]) for night in sorted(place.inside)}
        cuts = [night for night in nights if jump and night < jump.nights and any(map(self.holder, nights[night]))]
        if events is not None and not cuts:
            self._happen(place, holder, events, 0)
        for night in (0, *nights):
            for inner in nights.get(night, ()):
                self._play(inner)
            if cuts and night in (0, *cuts):
                later = [cut for cut in cuts if cut > night]
                hours = 24 * (later[0] - night) if later else 24 * (jump.nights - night) + jump.hours
                self._happen(place, holder, _passing(self.state, holder, hours), night)
        self._reached[place] = before, len(self.steps)
        for entry in place.versions:
            self.state_after[entry.number] = self.state.copy()

    def _happen(self, place, entry, events, night):
        self.steps.append(Step(place, entry, self.state.copy(), events, night))
        self.events.setdefault(entry.number, []).extend(events)
        evolve(self.state, events)

    @property
    def holders(self):
        return list(dict.fromkeys(step.entry.number for step in self.steps))

    @property
    def cut_jumps(self):
        return {step.entry.number for step in self.steps if step.night}

    def last_night_of(self, number):
        return [event.date for event in self.events[number] if isinstance(event, TimePassed)][-1]

    def step_that_ends(self, date):
        return next((step for step in self.steps if 0 <= (date - step.before.clock.date).days < step.nights), None)

    def state_on(self, date):
        if (step := self.step_that_ends(date)) is None:
            return self.state
        nights = (date - step.before.clock.date).days
        return evolve(step.before.copy(), _passing(step.before, step.entry, 24 * nights) if nights else ())

    def scene_of(self, number):
        """The places in the scene that this entry is in, or opens."""
        named = self._chronicle.declared[number - 1]
        before, reached = self._reached[self._chronicle.place_of[number]]
        scene = scenes.opens(named.action, named.added) or scenes.scene_of(named.action, named.added, before) or ""
        openings = [
            index
            for index, step in enumerate(self.steps[:reached])
            if step.events is not None and scenes.opens(step.entry.action, step.entry.added) == scene
        ]
        for step in self.steps[max(openings, default=0) + 1 :] if openings or not scene else ():
            action, added = step.entry.action, step.entry.added
            if step.events is not None and scenes.ends(action, added, scene):
                return
            if scenes.scene_of(action, added, step.before) == scene and not isinstance(action, Dispute | Uphold):
                yield step.place

    def disputed(self):
        flagged = set()
        for entry in self._chronicle.declared:
            target = getattr(entry.action, "entry", None) or getattr(entry.action, "overrules", None)
            if self.statuses[entry.number] == "stands" and type(entry.action) not in (Undo, Redo):
                (flagged.add if isinstance(entry.action, Dispute) else flagged.discard)(target)
        return {number for number in flagged if self.statuses[number] in ("stands", "void")}

    def outcome(self, number):
        """By character, without the dates and dice pools."""
        outcomes = {}
        for event in self.events[number]:
            if event.outcome() is not None:
                outcomes.setdefault(event.who, []).append(event.outcome())
        return outcomes


def _passing(state, jump, hours):
    assert isinstance(jump.action, Advance | Night)
    return decide(state, Advance(hours, "hours", downtime=jump.action.downtime), jump.added)
