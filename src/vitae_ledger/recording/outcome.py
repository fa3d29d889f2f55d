"""A Storyteller's outcome of a proposal: the entry, in figures and in words."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from vitae_ledger.answers import Outcome, RollView
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.fights.scenes import EndsEveryScene, InAScene, Session
from vitae_ledger.ledger.rules.reviews import Decline, Review
from vitae_ledger.ledger.rules.state import MAIN_SCENE
from vitae_ledger.ledger.rules.time.dusk import Night
from vitae_ledger.views import CharacterView, character_views, differs
from vitae_ledger.wording import previews
from vitae_ledger.wording.entries import LAPSES
from vitae_ledger.wording.events import details
from vitae_ledger.wording.headlines import headline


def outcome_of(proposal: Proposal, token: str, *, in_full: bool = False) -> Outcome:
    """As a Storyteller sees it. `in_full` lists every change, however many."""
    entry, after = proposal.entry, proposal.after
    now, earlier = _touched(proposal)
    preview = previews.Preview(proposal.name, in_full=in_full)
    revised, voided = (
        sorted(change.revision.entry for change in proposal.changes if change.revision.effect == effect)
        for effect in ("revised", "voided")
    )
    # One that comes back only to be void is among the consequences.
    void = set(voided)
    moved = preview.moved(
        [one for one in proposal.moved if one.entry.number not in void],
        brought_in=bool(entry.held_in and entry.added.ends_scene),
    )
    consequences = preview.consequences(proposal) if entry.correction else []
    changed_pools = preview.changed_pools(proposal.changes)
    advice = [advice for question in proposal.asked for advice in question.advice]
    if (revised or voided) and not entry.held_in and not entry.approves:
        taken_out = [one.entry.number for one in proposal.moved if not isinstance(one.entry.action, Review)]
        overruling = f" {{overrules}} {'N' if entry.reviewed[1:] else taken_out[0]}" if taken_out else ""
        advice.append(Advice("To fix it from now on instead, and leave the past:", f"`adjust NAME ...{overruling}`."))
    if preview.left_out:
        advice.append(Advice("Not every change is listed.", "Before recording, {dry-run} shows them all."))
    title, lines = proposal_in_words(proposal)
    waiting = len(after.inbox.waiting or ()) if isinstance(entry.action, EndsEveryScene) else 0
    scene, there = entry.added.scene if isinstance(entry.action, InAScene) else MAIN_SCENE, after
    if proposal.in_scene:
        scene, _, there = proposal.in_scene
    elif proposal.in_place and isinstance(entry.action, InAScene):
        there = proposal.in_place[1]
    return Outcome(
        entry=entry.number,
        command=entry.action.command,
        headline=title + _where(entry),
        details=[*lines, *_of_requests(entry, waiting)],
        events=list(entry.events),
        characters=[*now],
        before=[*earlier],
        date=(there if proposal.in_scene else after).clock.date.isoformat(),
        turn=there.clock.turn_in(scene),
        roll=RollView.among(entry.events),
        moved=moved,
        revised=revised,
        voided=voided,
        consequences=consequences,
        changed_pools=changed_pools,
        advice=advice,
        token=token,
        entries=[entry.number] if entry.approves or isinstance(entry.action, Decline) else [],
        rolled=[entry.approves] if entry.approves and entry.added.thrown else [],
        waiting=waiting,
    )


def proposal_in_words(proposal: Proposal) -> tuple[str, list[str]]:
    entry = proposal.entry
    lines = details(entry.action.command, entry.subjects, entry.events, proposal.name)
    return headline(entry.action, entry.added, proposal.name), lines


def _of_requests(entry: Entry, waiting: int) -> Iterator[str]:
    if entry.approves:
        yield f"approves request #{entry.approves}, from {entry.requested_by}"
    for why, numbers in groupby(
        sorted((why, n) for n, why in (entry.pending or Pending()).lapses.items()), itemgetter(0)
    ):
        lapsing = [f"#{number}" for _, number in numbers]
        yield f"{'requests' if lapsing[1:] else 'request'} {each(lapsing)} lapsed: {LAPSES[why]}"
    if waiting:
        yield f"{count(waiting, 'request is', 'requests are')} waiting"


def _where(entry: Entry) -> str:
    if entry.held_in and entry.put_at:
        return "" if entry.added.ends_scene else f" (held, on {entry.on})"
    if not entry.after:
        return ""
    return f" (put on {entry.on})" if entry.on else f" (put after #{entry.after})"


def _touched(proposal: Proposal) -> tuple[list[CharacterView], list[CharacterView]]:
    """Those whom the entry touches, after it and before. Time touches everyone, so then only those whom it changes."""
    entry = proposal.entry
    before, after = proposal.in_scene[1:] if proposal.in_scene else (proposal.before, proposal.after)
    touched = {*entry.subjects, *(event.who for event in entry.events), *after.gone}
    touched.update(who for change in proposal.changes if proposal.in_scene for who in change.differs_for)
    touched |= entry.correction.present.characters.keys() if entry.correction else set()
    now = character_views(filter(None, map(after.anyone, touched)), after)
    earlier = character_views(filter(None, map(before.characters.get, touched)), before)
    # A jump also lists the living whose healing has only moved on, as programs expect.
    if not isinstance(entry.action, Night | Session):
        return now, earlier
    by_id = {view.id: view for view in earlier}
    same = {view.id for view in now if not differs(view, by_id.get(view.id))}
    return [view for view in now if view.id not in same], [view for view in earlier if view.id not in same]
