"""Each character's figures over a run of steps, added up from what one viewer is told."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from vitae_ledger.answers.replays import Tally
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.state import Character, arrival_order
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.visibility import characters
from vitae_ledger.visibility.characters import wounds_show
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.happenings import Person, Told, in_view, is_backdated, levels_in, person


class Tallies:
    def __init__(self) -> None:
        # Both by id.
        self._figures: dict[str, Counter[str]] = defaultdict(Counter)
        self._people: dict[str, Person] = {}
        # Those who were seen to fall or rise in a jump, on a night that the viewer is not told.
        self._slept_unseen: set[str] = set()

    def add_rulings(self, about: Iterable[Person], figure: str) -> None:
        """Count one ruling for each of these people. `figure` is "disputed" or "overturned"."""
        for who in about:
            self._people.setdefault(who.id, who)
            self._figures[who.id][figure] += 1

    def _add(self, clearance: Clearance, character: Character, figure: str, amount: int) -> None:
        if amount:
            if character.id not in self._people:
                self._people[character.id] = person(clearance, character)
            self._figures[character.id][figure] += amount

    def watch(self, clearance: Clearance, step: Step, told: Told) -> None:
        """Events tell what a jump both gave and took. Without them, there is only the difference."""
        if told.corrects:
            return
        drunk, lost, marked = dict[str, int](), dict[str, int](), dict[str, int]()
        for event in told.events:
            if type(event) is e.BloodGained:
                drunk[event.who] = drunk.get(event.who, 0) + event.points
            elif step.corrects and isinstance(event, e.BloodSpent | e.BloodDrained):
                lost[event.who] = lost.get(event.who, 0) + event.points
            elif type(event) is e.DamageTaken:
                marked[event.who] = marked.get(event.who, 0) + levels_in(event.marks)
        for was, now in in_view(clearance, step):
            who = now.id
            # What is put into the past also changes the nights since, and that is no gain or loss of its own.
            change = drunk.get(who, 0) - lost.get(who, 0) if step.corrects else now.blood - was.blood
            if (change or who in drunk) and clearance.extent(who) == "whole":
                self._add(clearance, was, "gained", gained := max(drunk.get(who, 0), change))
                self._add(clearance, was, "spent", gained - change)
            is_marked = who in marked or was.track is not now.track
            if is_marked and wounds_show(clearance, who) and not is_backdated(clearance, was, now, step):
                self._add(clearance, was, "levels", marked.get(who) or levels_in(now.track - was.track))
        if step.after.clock.date > step.before.clock.date:
            self._sleep(clearance, step)

    def _sleep(self, clearance: Clearance, step: Step) -> None:
        """When in a jump someone fell or rose is on their sheet, so from outside their nights are then unknown."""
        first, last = step.before.clock.date, step.after.clock.date
        for who, was in step.before.characters.items():
            now = step.after.anyone(who) or was
            torpor = now.torpor or was.torpor
            if not (torpor and clearance.shows(was) and wounds_show(clearance, who)):
                continue
            if was.torpor and now.torpor:
                self._add(clearance, was, "nights", (last - first).days)
            elif clearance.extent(who) == "whole":
                until = last if now.torpor else min(last, torpor.rises_on or last)
                self._add(clearance, was, "nights", max(0, (until - max(first, torpor.since)).days))
            elif was.torpor or (last - first).days > 1:
                self._people.setdefault(who, person(clearance, was))
                self._slept_unseen.add(who)

    def rows(self, clearance: Clearance, in_play: Iterable[Character]) -> list[Tally]:
        """For all who are in play or have any figure, but for the extras."""
        people = self._people | {one.id: person(clearance, one) for one in characters.shown(clearance, in_play)}
        return [self._row(clearance, people[who]) for who in sorted(people, key=arrival_order) if not people[who].crowd]

    def _row(self, clearance: Clearance, who: Person) -> Tally:
        figures = self._figures[who.id]
        is_whole, shows = clearance.extent(who.id) == "whole", wounds_show(clearance, who.id)
        return Tally(
            who.id,
            who.name,
            blood_gained=figures["gained"] if is_whole else None,
            blood_spent=figures["spent"] if is_whole else None,
            levels_taken=figures["levels"] if shows else None,
            nights_in_torpor=figures["nights"] if shows and who.id not in self._slept_unseen else None,
            rulings_disputed=figures["disputed"],
            rulings_overturned=figures["overturned"],
        )
