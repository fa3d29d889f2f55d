"""Works out what a correction changes later in the story, in one pass that skips the unaffected stretches."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from vitae_ledger.ledger.corrections.jumps import CutJump
from vitae_ledger.ledger.corrections.side_by_side import EntryChange, MovedSession, NotFollowed, SideBySide
from vitae_ledger.ledger.format.entries import MILESTONE, Checkpoint, Revision, milestone_before
from vitae_ledger.ledger.format.places import Place, in_jump, night_in
from vitae_ledger.ledger.progress import Progress
from vitae_ledger.ledger.rules.events import Died, Staked, TorporEntered
from vitae_ledger.ledger.rules.state import Character
from vitae_ledger.ledger.timeline.amendments import IN_STORY, CorrectedEntry
from vitae_ledger.ledger.timeline.steps import Stretch
from vitae_ledger.ledger.timeline.story import Occupant, Story

_FATES = (Died, Staked, TorporEntered)


class Rewrite:
    """Replays the story with some entries removed, added or replaced, and collects everything that differs.

    `holders` maps each corrected place to its new `Occupant`: an entry, a function that decides a new entry, or None.
    Call `run`, and then read the attributes.
    """

    def __init__(self, story: Story, holders: dict[Place, Occupant]) -> None:
        self._story = story
        self._holders = holders
        self.changes: list[EntryChange] = []
        self.moved_sessions: list[MovedSession] = []
        # The revisions of jumps' later parts, which a preview does not list.
        self.parts: list[Revision] = []
        # The entries or parts of jumps that lose their place, and in which someone died, entered torpor or was staked.
        self.lost_fates: list[CorrectedEntry] = []
        self.names: dict[str, str] = {}
        # The difference at each milestone where the two stories disagree.
        self.milestones: dict[int, Checkpoint] = {}
        self._difference = Checkpoint()
        self._departed: dict[str, Character | None] = {}

    @property
    def present(self) -> Checkpoint:
        """The difference that the correction makes to the present state."""
        return Checkpoint(self._departed).then(self._difference)

    def reaches(self, place: Place) -> bool:
        """Whether the correction changes the holder of any place before `place`."""
        return any(changed < place for changed in self._holders)

    def run(self, progress: Progress) -> Self:
        """Replay stretch by stretch from the first corrected place, until the two stories agree for good or end."""
        if not self._holders:
            return self
        story = self._story
        remaining: dict[int, list[Place]] = defaultdict(list)
        for place in sorted(self._holders):
            remaining[milestone_before(place[0])].append(place)
        first = next(iter(remaining))
        stories = self._correct(first, remaining.pop(first))
        self._collect(stories)
        for milestone in range(first + MILESTONE, story.head + 1, MILESTONE):
            if not stories.agreed:
                self.milestones[milestone] = self._difference
            elif not remaining:
                break
            if milestone not in remaining and (stories.agreed or story.is_empty(milestone)):
                continue
            progress("Playing the story again", milestone - first, story.head - first)
            if milestone in remaining or milestone in story.amendments.cuts:
                stories = self._correct(milestone, remaining.pop(milestone, []))
            else:
                stories = self._follow(milestone, stories)
            self._collect(stories)
        return self

    def _collect(self, stories: SideBySide) -> None:
        """Add one stretch's results to the totals."""
        self.changes += stories.changes
        self.moved_sessions += stories.moved_sessions
        self.names |= stories.names
        self._departed |= stories.departed()
        self._difference = stories.difference()

    def _follow(self, milestone: int, last: SideBySide) -> SideBySide:
        """Replay a stretch that has no corrected place.

        If possible, only the entries of characters who differ are read.
        """
        followed = None if last.table_differs else set(last.differing)
        old = self._story.opening(milestone) if followed is None and last.followed is not None else last.old
        while True:
            stories = SideBySide(old, self._difference, followed)
            try:
                stories.follow(self._story.placed(milestone, followed))
            except NotFollowed as more:
                old, followed = self._story.opening(milestone), more.needed
            else:
                return stories

    def _correct(self, milestone: int, corrected: list[Place]) -> SideBySide:
        """Replay a stretch that has the `corrected` places, or a jump with entries inside it."""
        stretch = self._story.stretch(milestone + 1)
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
                self.lost_fates.append(former)
            if place in parts or (former and former.part):
                stories.step(former.happened if former else (), jumps[jump].decide_later_part(stories, nights, former))
            elif place in self._holders or place in jumps:
                self._change_holder(stories, former, self._holders.get(place, former), jumps.get(place))
            elif former:
                stories.pass_through(former)
        for cut in jumps.values():
            self.parts += cut.revisions
            if change := cut.change(self._story.head):
                stories.add_change(change)
        for change in stories.changes:
            # A jump that becomes void loses the events of all its parts, though only the first was decided again.
            if change.was.place in jumps and change.revision.effect == "voided":
                change.was = self._story.amendments.corrected(change.was.entry)
        return stories

    def _change_holder(
        self, stories: SideBySide, former: CorrectedEntry | None, holder: Occupant, jump: CutJump | None
    ) -> None:
        """Step over one place, which `former` holds in the old story and `holder` in the new."""
        is_new = callable(holder)
        if callable(holder):
            entry = holder(stories.new)
            holder = CorrectedEntry(entry, "stands", entry.events)
        now = jump.decide_first_part(stories, holder) if jump else None
        if now is None and holder and holder is former:
            stories.pass_through(holder)
            return
        if now is None:
            now = () if holder is None else holder.events if is_new else stories.decide_again(holder)
        stories.step(former.happened if former else (), now)
        for entry in (one.entry for one in (former, holder) if one):
            stories.remember_names((*entry.subjects, entry.added.attacker))

    def _cut_jumps(self, milestone: int, stretch: Stretch, corrected: Iterable[Place]) -> dict[Place, CutJump]:
        """Return, by place, the jumps of a stretch that have ever had an entry inside them, or are getting one."""
        amendments, holders = self._story.amendments, self._holders
        cuts: dict[Place, set[int]] = defaultdict(set)
        for jump, ever in amendments.cuts.get(milestone, {}).items():
            cuts[jump] = {nights for nights in ever if self._keeps_an_entry(night_in(jump, nights))}
        for place in corrected:
            jump, nights = in_jump(place)
            if nights and holders[place]:
                cuts[jump].add(nights)
        return {jump: CutJump(amendments, jump, stretch.at(jump), sorted(nights)) for jump, nights in cuts.items()}

    def _keeps_an_entry(self, night: Place) -> bool:
        """Whether a night inside a jump has an entry in the story whose place the correction leaves alone."""
        amendments = self._story.amendments
        untouched = (first for first in amendments.groups[night] if first.place not in self._holders)
        return any(amendments.status(e.number) in IN_STORY for first in untouched for e in self._story.versions(first))
