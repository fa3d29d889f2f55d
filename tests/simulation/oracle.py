"""The plain meaning of a chronicle: decide every action that holds a place, from the start.

It shares the rules with the product, and none of its ways of keeping corrections: its story is a tree.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile

from tests.simulation.inbox import Inbox, Request
from vitae_ledger import (
    Advance,
    Attack,
    BadInput,
    Decline,
    Dispute,
    Hide,
    Night,
    Overturn,
    Redo,
    Refusal,
    Reveal,
    Scene,
    Undo,
    Uphold,
)
from vitae_ledger.ledger.rules import scenes
from vitae_ledger.ledger.rules.blood.bonds import Death, Drink
from vitae_ledger.ledger.rules.events import (
    TABLE,
    BloodDrained,
    BondStated,
    Died,
    Embraced,
    SceneEnded,
    SessionOpened,
    TimePassed,
    TurnBegan,
    evolve,
)
from vitae_ledger.ledger.rules.hearing import decide


@dataclass
class Declared:
    number: int
    action: object
    added: object
    undoes: frozenset = frozenset()
    # The events of what no rule decides again: a seat, or a request, which has none.
    fixed: tuple | None = None
    # By id, the titles of the scenes that it leaves open in the past.
    leaves: dict = field(default_factory=dict)
    # The scene in the past that it ends or discards.
    closes: str = ""


@dataclass(eq=False)
class Place:
    versions: list
    followers: list = field(default_factory=list)
    # What was put inside its jump, by night.
    inside: dict = field(default_factory=dict)
    is_inside: bool = False
    # The scene in the past that it was played in.
    scene: str = ""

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
        self.inbox, self.lapses = Inbox(), 0
        # By approval, its request.
        self.approvals = {}
        self.replayed = Replayed(self)

    @property
    def waiting(self):
        return self.inbox.waiting(self.replayed.undone)

    def ask(self, entry, seat, title):
        former = self.replayed
        past = former.past_scene(title)
        scene = past or former.state.characters[entry.action.who].scene
        self.inbox.requests[entry.number] = Request(seat, entry.action, scene, bool(past))
        self.declare(entry)

    def where_it_was_asked(self, number):
        request, replayed = self.inbox.requests[number], self.replayed
        own = {n: self.inbox.requests[n] for n in self.waiting if n >= number}
        attacks = [
            n for n, one in own.items() if isinstance(one.action, Attack) and one.action.who == request.action.who
        ]
        end = replayed.end_of_turn(number, request.scene) if attacks else None
        if end and any(replayed.end_of_turn(n, own[n].scene) == end for n in attacks):
            return {"before": end}
        if request.scene in replayed.open:
            return {"scene": replayed.open[request.scene][0]}
        if request.in_the_past and (ends := replayed.ends_of(request.scene)):
            return {"after": ends[-1]}
        return {} if replayed.state_after[number].clock.date == replayed.state.clock.date else {"after": number}

    def declare(self, entry, replace=None, after=None, before=None, on=None, scene="", answers=None):
        former, action = self.replayed, entry.action
        place = self.place_of[replace] if replace else Place([])
        past = former.past_scene(scene)
        if after:
            anchor = self.place_of[after]
            self._put_after(place, anchor)
            place.scene = anchor.scene if anchor.scene in former.open else ""
        elif before:
            following = self.place_of[before]
            self._put_before(place, following)
            place.scene = following.scene if following.scene in former.open else ""
        elif on and (ending := former.step_that_ends(on)):
            self._put_on(place, on, ending)
            place.scene = str(entry.number) if isinstance(action, Scene) and action.cast else ""
        elif past and not replace:
            entry.closes = past if isinstance(action, Scene | Undo) else ""
            self._put_in(place, past, discards=isinstance(action, Undo))
        elif not replace:
            self.story.append(place)
        if place.scene in former.open.keys() | {str(entry.number)} and isinstance(action, Scene) and action.cast:
            entry.leaves = {place.scene: action.title}
        place.versions.append(entry)
        self.place_of[entry.number] = place
        self.declared.append(entry)
        if answers:
            self.inbox.answer(answers, entry.number)
            self.approvals |= {} if isinstance(action, Decline) else {entry.number: answers}
        if isinstance(action, Overturn) and action.entry in self.approvals:
            self.inbox.answer(self.approvals[action.entry], entry.number)
        self.replayed = Replayed(self)
        if getattr(action, "keep_scenes", False):
            entry.leaves = {side.id: side.title for side in self.replayed.state_before(place).clock.scenes}
            self.replayed = Replayed(self)
        self._let_requests_lapse(entry, former)

    def _let_requests_lapse(self, entry, former):
        now = self.replayed
        closed = former.open.keys() - now.open.keys() - {side.id for side in now.state.clock.scenes}
        self.lapses += self.inbox.take_in(entry, now, closed if isinstance(entry.action, Undo) else ())

    def _put_after(self, place, anchor):
        place.is_inside = anchor.is_inside
        anchor.followers.insert(0 if anchor.scene in self.replayed.open else len(anchor.followers), place)

    def _put_before(self, place, following):
        places = in_order(self.story)
        if following.is_inside:
            nights = (in_order(night) for outer in places for night in outer.inside.values())
            places = next(night for night in nights if following in night)
        place.is_inside = following.is_inside
        places[places.index(following) - 1].followers.insert(0, place)

    def _put_in(self, place, scene, discards):
        if discards:
            self.story.append(place)
            return
        if earlier := self.replayed.places_while_open(scene):
            self._put_after(place, earlier[-1])
        else:
            self._put_before(place, self.replayed.open[scene][1])
        place.scene = scene

    def _put_on(self, place, date, ending):
        if night := ending.night + (date - ending.before.clock.date).days:
            place.is_inside = True
            ending.place.inside.setdefault(night, []).append(place)
        else:
            self._put_before(place, ending.place)

    def taken_by(self, undo):
        """The numbers that an undo should take out. Empty if it should be refused."""
        taken = self._reached_by(undo)
        staying = self.approvals.keys() - taken - self.replayed.undone
        return taken - {self.approvals[approval] for approval in staying}

    def _reached_by(self, undo):
        replayed = self.replayed
        if isinstance(undo, Overturn) and undo.entry not in replayed.disputed():
            return set()
        if undo.scene is not None:
            return self._undoable(replayed.scene_of(undo.scene))
        if undo.session is not None:
            taken = self._undoable(self._session(undo.session))
            return {
                n for n in taken if not (undo.keep_time and isinstance(self.declared[n - 1].action, Advance | Night))
            }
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

    def discarded_with(self, title):
        places = self.replayed.places_of(self.replayed.past_scene(title))
        return self._undoable(places)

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
        session, sessions = 0, {}
        for place in (each for outer in in_order(self.story) for each in outer.with_all_inside()):
            session += place in opening
            sessions[place] = session
        ordered = list(sessions)
        for place in ordered:
            played = place
            if place.scene:
                # It was played just before whatever was recorded next in the present.
                later = (ordered.index(top) for top in self.story if top.versions[0].number > place.versions[0].number)
                played = ordered[next(later, 0) - 1]
            if place not in opening and sessions[played] == number:
                yield place

    def _newest(self, redo):
        undos = {entry.number for entry in self.declared if isinstance(entry.action, Undo)}
        for entry in reversed(self.declared[1:]):
            wanted = not (entry.number in undos or entry.action.outside_the_story)
            if redo:
                wanted = entry.number in undos and (entry.undoes - undos or entry.closes)
            if wanted and self.replayed.statuses[entry.number] in ("stands", "held"):
                return {entry.number}
        return set()


class Replayed:
    def __init__(self, chronicle):
        self._chronicle = chronicle
        self.undone = set()
        for entry in reversed(chronicle.declared):
            if entry.number not in self.undone:
                self.undone |= entry.undoes
        self.open = self._open_in_the_past()
        self.state = chronicle.opening.copy()
        self.statuses, self.events, self.state_after, self.steps = {}, {}, {}, []
        # For each place: the state before it, and how many steps lead up to its end.
        self._reached = {}
        for place in in_order(chronicle.story):
            self._play(place)
        # By number, the events of each held entry. None if the rules refuse it.
        self.held = {number: events for scene in self.open for number, events in self._play_held(scene)[1].items()}

    def _open_in_the_past(self):
        """By id: each one's title, and the place that left it there."""
        found = {}
        for entry in self._chronicle.declared:
            place = self._chronicle.place_of[entry.number]
            if entry.leaves and self.holder(place) is entry:
                found |= {scene: (title, place) for scene, title in entry.leaves.items()}
            if entry.closes and entry.number not in self.undone:
                found.pop(entry.closes, None)
        for scene, (title, place) in found.items():
            opening = self.holder(self._chronicle.place_of[int(scene)])
            stands = opening and scenes.opens(opening.action, opening.added) == scene
            found[scene] = opening.action.title if stands else title, place
        order = {place: index for index, place in enumerate(self._every_place())} if found else {}
        return dict(sorted(found.items(), key=lambda item: order[item[1][1]]))

    def _every_place(self):
        return (each for outer in in_order(self._chronicle.story) for each in outer.with_all_inside())

    def has_ended(self, scene, since):
        if scene:
            return scene not in self.open and not self.state.clock.side_scene(scene)
        later = dropwhile(lambda step: step.entry.number != since, self.steps)
        return any(scenes.ends(step.entry.action, step.entry.added, scene) for step in later)

    def end_of_turn(self, request, scene):
        """The entry that has ended the turn of a request, if any. One from before a fight is of its first turn."""
        places = list(self._every_place())
        later = places[places.index(self._chronicle.place_of[request]) :]
        played = [(step.entry, step.before, step.events) for step in self.steps if step.place in later]
        if scene in self.open:
            held = self.places_of(scene)
            since = places[min(map(places.index, [*held, self.open[scene][1]])) :]
            played = [one for one in played if self._chronicle.place_of[one[0].number] not in since]
            earlier = max((index for index, one in enumerate(held) if one.versions[0].number < request), default=-1)
            state, events = self.state_before(since[0]), self._play_held(scene)[1]
            for index, entry in enumerate(map(self.holder, held)):
                if entry and events[entry.number]:
                    played += [(entry, state.copy(), events[entry.number])] if index > earlier else []
                    evolve(state, events[entry.number])
        for entry, before, events in played:
            if before.clock.turn_in(scene) and TurnBegan(TABLE, scene) in (events or ()):
                return entry.number
            if any(isinstance(event, SceneEnded) and event.scene == scene for event in events or ()):
                break
        return None

    def past_scene(self, title):
        return next((scene for scene, (its, _) in reversed(self.open.items()) if its == title), "")

    def places_of(self, scene):
        return [place for place in self._every_place() if place.scene == scene]

    def places_while_open(self, scene):
        """Without any that lie beyond the entry that now leaves it in the past."""
        keeper = self.open[scene][1]
        if keeper.scene == scene:
            return self.places_of(scene)
        before = takewhile(lambda place: place is not keeper, self._every_place())
        return [place for place in before if place.scene == scene]

    def ends_of(self, scene):
        ends = (
            entry for entry in self._chronicle.declared if entry.closes == scene and isinstance(entry.action, Scene)
        )
        return [entry.number for entry in ends if entry.number not in self.undone]

    def state_before(self, place):
        for step in self.steps if place.is_inside else ():
            for night, inside in step.place.inside.items():
                if step.night < night < step.night + step.nights and place in in_order(inside):
                    return evolve(step.before.copy(), _passing(step.before, step.entry, 24 * (night - step.night)))
        return self._reached[place][0].copy()

    def scene_state(self, scene):
        """The story up to its first entry, and then its own entries alone."""
        return self._play_held(scene)[0]

    def _play_held(self, scene):
        state, held = self.state_before([*self.places_while_open(scene), self.open[scene][1]][0]), {}
        for entry in filter(None, map(self.holder, self.places_of(scene))):
            held[entry.number] = None
            with suppress(Refusal, BadInput):
                held[entry.number] = decide(state, entry.action, entry.added)
                evolve(state, held[entry.number])
        return state, held

    def _stands(self, place):
        return self.holder(place) and place.scene not in self.open

    def holder(self, place):
        return next((entry for entry in reversed(place.versions) if entry.number not in self.undone), None)

    def _play(self, place):
        for entry in place.versions:
            self.statuses[entry.number] = "undone" if entry.number in self.undone else "replaced"
        before, holder, events = self.state.copy(), self.holder(place), None
        if holder and place.scene in self.open:
            self.statuses[holder.number] = "held"
        elif holder:
            try:
                events = decide(self.state, holder.action, holder.added) if holder.fixed is None else holder.fixed
            except (Refusal, BadInput):
                self.steps.append(Step(place, holder, before, None))
            self.statuses[holder.number] = "void" if events is None else "stands"
        jump = next((event for event in events or () if isinstance(event, TimePassed)), None)
        nights = {night: in_order(place.inside[night]) for night in sorted(place.inside)}
        cuts = [night for night in nights if jump and night < jump.nights and any(map(self._stands, nights[night]))]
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
        place = self._chronicle.place_of[number]
        if place.scene in self.open:
            yield from (each for each in self.places_of(place.scene) if each is not self.open[place.scene][1])
            return
        before, reached = self._reached[place]
        request = self._chronicle.inbox.requests.get(number)
        past = request.scene if request and request.in_the_past else place.scene
        scene = (
            scenes.opens(named.action, named.added) or past or scenes.scene_of(named.action, named.added, before) or ""
        )
        openings = [
            index
            for index, step in enumerate(self.steps[:reached])
            if step.events is not None and scenes.opens(step.entry.action, step.entry.added) == scene
        ]
        for step in self.steps[max(openings, default=0) + 1 :] if openings or not scene else ():
            action, added = step.entry.action, step.entry.added
            if step.events is not None and scenes.ends(action, added, scene):
                return
            its_scene = step.place.scene or scenes.scene_of(action, added, step.before)
            if its_scene == scene and not isinstance(action, Dispute | Uphold | Decline):
                yield step.place

    def drinks_and_deaths(self):
        drinks, deaths = [], []
        for index, step in enumerate(self.steps):
            after, number = evolve(step.before.copy(), step.events or ()), step.entry.number
            for event in step.events or ():
                if isinstance(event, Died):
                    deaths.append(Death(event.who, number, (index,)))
                elif pair := _bound_by(event, step.entry.action):
                    thrall, regnant = map(step.before.anyone, pair)
                    stated, traits = getattr(event, "step", None), thrall.traits
                    if regnant.vampire or stated == 0:
                        drink = Drink(*pair, number, (index,), after.clock.date, traits.willpower, not thrall.vampire)
                        drinks.append(drink._replace(stated=stated))
        return drinks, deaths

    def disputed(self):
        flagged = set()
        for entry in self._chronicle.declared:
            target = getattr(entry.action, "entry", None) or getattr(entry.action, "overrules", None)
            if self.statuses[entry.number] == "stands" and type(entry.action) not in (Undo, Redo, Decline):
                (flagged.add if isinstance(entry.action, Dispute) else flagged.discard)(target)
        return {number for number in flagged if self.statuses[number] in ("stands", "void", "held")}

    def outcome(self, number):
        """By character, without the dates and dice pools. None if the rules refuse it."""
        outcomes, events = {}, self.held.get(number, self.events.get(number))
        if events is None:
            return None
        for event in events:
            if event.outcome() is not None:
                outcomes.setdefault(event.who, []).append(event.outcome())
        return outcomes


def _bound_by(event, action):
    """The thrall and the regnant, if the event is a drink or a stated bond."""
    if isinstance(event, Embraced | BondStated):
        return event.who, event.sire if isinstance(event, Embraced) else event.regnant
    if isinstance(event, BloodDrained) and event.points and action.who != event.who:
        return action.who, event.who
    return None


def _passing(state, jump, hours):
    assert isinstance(jump.action, Advance | Night)
    return decide(state, Advance(hours, "hours", downtime=jump.action.downtime, steady=jump.action.steady), jump.added)
