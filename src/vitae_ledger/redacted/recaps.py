"""Building one viewer's recap from the steps of a playback, and from the corrections recorded during them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from vitae_ledger.answers.replays import Recap
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import AMENDING, Entry, Place
from vitae_ledger.ledger.rules.blood.bonds import steps_reached
from vitae_ledger.ledger.rules.events import TorporEnded
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.redacted.history import drinks_and_deaths
from vitae_ledger.redacted.overturned import lives_and_deaths, overturned
from vitae_ledger.redacted.playback import Playback, closing, follow, playback_of_scene, prefetch_steps
from vitae_ledger.redacted.reader import Reader
from vitae_ledger.visibility.recaps import HappeningCollector, Tallies, closing_conditions, may_matter, seen_step
from vitae_ledger.visibility.seen import Happening
from vitae_ledger.wording.recaps import RecapScope, recap

Span = tuple[Place, Place | None]


class RecapBuilder:
    """Collects happenings and tallies while a playback is played, whether or not frames are made from it too."""

    def __init__(self, reader: Reader, playback: Playback, *, with_tally: bool) -> None:
        self._reader, self._playback, self._collector = reader, playback, HappeningCollector()
        self._tallies = Tallies() if with_tally else None
        self._scenes_in_place: set[str] = set()
        follow(playback, self._follow)

    def _follow(self, steps: list[Step]) -> None:
        """Collect the happenings and tallies of one batch of the playback's unredacted steps."""
        reader, tallies = self._reader, self._tallies
        steps = steps if tallies else list(filter(may_matter, steps))
        if reader.is_restricted:
            prefetch_steps(reader, steps)
        for step in steps:
            seen = seen_step(reader.clearance, step)
            if tallies:
                tallies.watch(reader.clearance, step, seen)
            if not tallies or may_matter(step):
                self._collector.watch(reader.clearance, reader.table, step, seen)
            if step.corrected.entry.held_in and not step.corrects:
                self._scenes_in_place.add(step.corrected.entry.held_in)

    def recap(self, scope: RecapScope, span: Span | None) -> Recap:
        """Return the worded recap, once the playback has been played.

        `span` is where the playback lies in the story, or None for a side scene.
        """
        reader, happenings = self._reader, self._collector.happenings
        if span:
            first, last = (Point.seen_before(place).head if place else reader.now.head for place in span)
            corrections = list(reader.timeline.stream.on_topics([AMENDING], first, last))
            rulings = overturned(reader, corrections, last, self._tallies)
            flashbacks = list(self._flashbacks(corrections, first, last))
            # As seen, the playback has already passed through the corrections.
            if not scope.as_seen:
                dead = {one.victim for each in (*happenings, *flashbacks) for one in (each, *each.inside)}
                fates = lives_and_deaths(reader, corrections, first)
                rulings += [one for one in fates if not (one.victim and one.victim in dead)]
                rulings += _attach_risings(flashbacks, self._risings_before(span[0], corrections))
            aside = [*rulings, *flashbacks]
            happenings = _with_asides(happenings, sorted(aside, key=lambda one: one.entry))
        happenings = self._with_the_steps_of_bonds(happenings)
        state, cast = closing(self._playback)
        tally = self._tallies.rows(reader.clearance, cast) if self._tallies else []
        scope = replace(scope, session_title=self._collector.session_title)
        return recap(scope, happenings, closing_conditions(reader.clearance, cast, state), tally)

    def _with_the_steps_of_bonds(self, happenings: list[Happening]) -> list[Happening]:
        """Return the happenings with each drink's `amount` set to the step of the bond that it reached.

        As in `bonds`, a player knows only how that player's own characters are bound.
        """
        reader = self._reader
        drinks = [one for each in happenings for one in each.inside or (each,) if one.kind == "drink"]
        if not drinks:
            return happenings
        thralls = {drink.who.id for drink in drinks}
        # Nothing later bears on these drinks, and an entry is never placed after its own number.
        end = Point((max(drink.entry for drink in drinks) + 1,), reader.now.head)
        reached = steps_reached(*drinks_and_deaths(reader, thralls, reader.present, end))

        def known(found: Iterable[Happening]) -> Iterator[Happening]:
            for one in found:
                if one.kind != "drink":
                    yield replace(one, inside=list(known(one.inside))) if one.inside else one
                # Only a bond shows that a closed donor is a vampire.
                elif one.entry in reached or (one.other and reader.clearance.extent(one.other.id) == "whole"):
                    yield replace(one, amount=reached.get(one.entry, 0))

        return list(known(happenings))

    def _risings_before(self, start: Place, corrections: list[Entry]) -> list[Happening]:
        """Return the risings from torpor that `corrections` put before `start`, as the end of a flashback can."""
        reader, collector = self._reader, HappeningCollector()
        for entry in (one for one in corrections if one.place < start and not one.held_in):
            rouses = any(isinstance(event, TorporEnded) for event in entry.events)
            if rouses and reader.facts.corrected(entry.number).status == "stands":
                for step in reader.facts.steps[entry.number]:
                    collector.watch(reader.clearance, reader.table, step, seen_step(reader.clearance, step))
        return [one for one in collector.happenings if one.kind == "rose"]

    def _flashbacks(self, corrections: list[Entry], first: int, last: int) -> Iterator[Happening]:
        """Yield a happening for each visible scene in the past that was played between entries `first` and `last`.

        A scene that the playback itself has passed through is left out.
        """
        reader = self._reader
        scenes = dict.fromkeys(entry.held_in for entry in corrections if entry.is_only_held)
        for scene in (one for one in scenes if one not in self._scenes_in_place and reader.clearance.sees_scene(one)):
            # A discarded scene is refused, and is no part of the story.
            with suppress(Refusal):
                playback = playback_of_scene(reader, scene)
                inner = RecapBuilder(reader, playback, with_tally=False)
                playback.play()
                inside = [one for one in inner._collector.happenings if first < one.entry <= last]
                if inside or first < int(scene):
                    number, title = inside[0].entry if inside else int(scene), reader.clearance.scene_title(scene)
                    yield Happening("flashback", number, closing(playback)[0].clock.date, text=title, inside=inside)


def _attach_risings(flashbacks: list[Happening], risings: list[Happening]) -> list[Happening]:
    """Append each rising to the flashback that left its character in torpor. Return the others, as corrections."""
    others = []
    for rising in risings:
        for flashback in reversed(flashbacks):
            if any(one.kind in ("torpor", "starved") and one.who.id == rising.who.id for one in flashback.inside):
                flashback.inside = [*flashback.inside, replace(rising, kind="rose later")]
                break
        else:
            others.append(replace(rising, turned_out=True))
    return others


def _with_asides(story: list[Happening], asides: list[Happening]) -> list[Happening]:
    """Merge `asides`, which have no place, into `story`. Each goes after the last happening from an older entry."""
    merged: list[Happening] = []
    waiting = list(asides)
    for happening in reversed(story):
        while waiting and waiting[-1].entry > happening.entry:
            merged.append(waiting.pop())
        merged.append(happening)
    return [*waiting, *reversed(merged)]
