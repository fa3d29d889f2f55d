"""Working out a correction of any number of places in one pass, which skips wherever the two stories agree."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from vitae_ledger.ledger.corrections.rewriting.jumps import CutJump
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change, MovedSession, NotFollowed, SideBySide
from vitae_ledger.ledger.format.entries import MILESTONE, Checkpoint, Revision, milestone_before
from vitae_ledger.ledger.format.places import Place, in_jump, night_in
from vitae_ledger.ledger.progress import Progress
from vitae_ledger.ledger.rules.events import Died, Staked, TorporEntered
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.timeline.amendments import HOLDING, CorrectedEntry
from vitae_ledger.ledger.timeline.story import Holder, Story
from vitae_ledger.ledger.timeline.stretch import Stretch

_FATES = (Died, Staked, TorporEntered)


class Rewrite:
    def __init__(self, past: Story, holders: dict[Place, Holder]) -> None:
        self._past = past
        self._holders = holders
        self.changes: list[Change] = []
        self.moved_sessions: list[MovedSession] = []
        # The revisions of jumps' later parts, of which the user is told nothing.
        self.parts: list[Revision] = []
        # The entries or parts of jumps that lose their place, and in which someone died, slept or was staked.
        self.grave: list[CorrectedEntry] = []
        self.names: dict[str, str] = {}
        self.milestones: dict[int, Checkpoint] = {}
        self._difference = Checkpoint()
        self._departed: dict[str, Character | None] = {}

    @property
    def present(self) -> Checkpoint:
        return Checkpoint(self._departed).then(self._difference)

    def reaches(self, place: Place) -> bool:
        """Whether it changes the story before this place."""
        return any(changed < place for changed in self._holders)

    def run(self, progress: Progress) -> Self:
        if not self._holders:
            return self
        past = self._past
        waiting: dict[int, list[Place]] = defaultdict(list)
        for place in sorted(self._holders):
            waiting[milestone_before(place[0])].append(place)
        first = next(iter(waiting))
        stories = self._correct(first, waiting.pop(first))
        self._keep(stories)
        for milestone in range(first + MILESTONE, past.head + 1, MILESTONE):
            if not stories.agreed:
                self.milestones[milestone] = self._difference
            elif not waiting:
                break
            if milestone not in waiting and (stories.agreed or past.is_empty(milestone)):
                continue
            progress("Playing the story again", milestone - first, past.head - first)
            if milestone in waiting or milestone in past.amendments.cuts:
                stories = self._correct(milestone, waiting.pop(milestone, []))
            else:
                stories = self._follow(milestone, stories)
            self._keep(stories)
        return self

    def _keep(self, stories: SideBySide) -> None:
        self.changes += stories.changes
        self.moved_sessions += stories.moved_sessions
        self.names |= stories.names
        self._departed |= stories.departed()
        self._difference = stories.difference()

    def _follow(self, milestone: int, last: SideBySide) -> SideBySide:
        """A stretch in which no place changes hands. It reads only the entries of those who differ, if it can."""
        followed = None if last.table_differs else set(last.differing)
        old = self._past.opening(milestone) if followed is None and last.followed is not None else last.old
        while True:
            stories = SideBySide(old, self._difference, followed)
            try:
                stories.follow(self._past.placed(milestone, followed))
            except NotFollowed as more:
                old, followed = self._past.opening(milestone), more.needed
            else:
                return stories

    def _correct(self, milestone: int, corrected: list[Place]) -> SideBySide:
        """A stretch in which the places `corrected` change hands, or a jump has entries inside it."""
        stretch = self._past.stretch(milestone + 1)
        jumps = self._cut_jumps(milestone, stretch, corrected)
        start: Place = ()
        if self._difference == Checkpoint():
            start = min([*corrected, *(place for place, jump in jumps.items() if jump.is_cut_anew)])
        stories = SideBySide(stretch.state_before(start), self._difference, None)
        self.names |= stories.new.names()
        formers = {former.place: former for former in stretch.since(start)}
        parts = {place for jump in jumps.values() for place in jump.places if place >= start}
        last = corrected[-1] if corrected else ()
        for place in sorted({*formers, *corrected, *parts}):
            former, (jump, nights) = formers.get(place), in_jump(place)
            if place > last and stories.agreed and not nights:
                break
            if former and former.entry.place in self._holders and any(isinstance(e, _FATES) for e in former.happened):
                self.grave.append(former)
            if place in parts or (former and former.part):
                stories.step(former.happened if former else (), jumps[jump].go_on(stories, nights, former))
            elif place in self._holders or place in jumps:
                self._hand_over(stories, former, self._holders.get(place, former), jumps.get(place))
            elif former:
                stories.pass_through(former)
        for cut in jumps.values():
            self.parts += cut.revisions
            if change := cut.change(self._past.head):
                stories.note(change)
        return stories

    def _hand_over(
        self, stories: SideBySide, former: CorrectedEntry | None, holder: Holder, jump: CutJump | None
    ) -> None:
        is_new = callable(holder)
        if callable(holder):
            entry = holder(stories.new)
            holder = CorrectedEntry(entry, "stands", entry.events)
        now = jump.begin(stories, holder) if jump else None
        if now is None and holder and holder is former:
            stories.pass_through(holder)
            return
        if now is None:
            now = () if holder is None else holder.events if is_new else stories.decide_again(holder)
        stories.step(former.happened if former else (), now)
        for entry in (one.entry for one in (former, holder) if one):
            stories.remember_names((*entry.subjects, entry.added.attacker))

    def _cut_jumps(self, milestone: int, stretch: Stretch, corrected: Iterable[Place]) -> dict[Place, CutJump]:
        amendments, holders = self._past.amendments, self._holders
        cuts: dict[Place, set[int]] = defaultdict(set)
        for jump, ever in amendments.cuts.get(milestone, {}).items():
            cuts[jump] = {nights for nights in ever if self._keeps_an_entry(night_in(jump, nights))}
        for place in corrected:
            jump, nights = in_jump(place)
            if nights and holders[place]:
                cuts[jump].add(nights)
        return {jump: CutJump(amendments, jump, stretch.at(jump), sorted(nights)) for jump, nights in cuts.items()}

    def _keeps_an_entry(self, night: Place) -> bool:
        amendments = self._past.amendments
        untouched = (first for first in amendments.groups[night] if first.place not in self._holders)
        return any(amendments.status(e.number) in HOLDING for first in untouched for e in self._past.versions(first))
