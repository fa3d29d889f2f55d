"""A Storyteller's outcome of a proposal: the entry, in figures and in words."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from vitae_ledger.answers import Outcome, RollView
from vitae_ledger.answers.characters import CharacterView, character_views, differs
from vitae_ledger.answers.sentences import Sentence, as_kind
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.events import SceneJoined, TimePassed
from vitae_ledger.ledger.rules.fights.initiative import Initiative
from vitae_ledger.ledger.rules.fights.order import likely_to_fight
from vitae_ledger.ledger.rules.fights.scenes import EndsEveryScene, InAScene, Session, Turn
from vitae_ledger.ledger.rules.reviews import Decline, Review
from vitae_ledger.ledger.rules.state import MAIN_SCENE
from vitae_ledger.ledger.rules.time.dusk import Night, Passage
from vitae_ledger.wording import previews
from vitae_ledger.wording.entries import LAPSES, in_order
from vitae_ledger.wording.headlines import headline, nights_named
from vitae_ledger.wording.results import is_decided, results, with_levels

_MOST_NAMES = 5
_NOT_ALL = Advice("Not every change is listed.", "Before recording, {dry-run} shows them all.")


def outcome_of(proposal: Proposal, token: str, *, in_full: bool = False) -> Outcome:
    """As a Storyteller sees it. `in_full` lists every change, however many."""
    entry, after = proposal.entry, proposal.after
    now, earlier = _touched(proposal)
    preview = previews.Preview(proposal, in_full=in_full)
    # One that comes back only to be void is among the consequences.
    void = set(_with_effect(proposal, "voided"))
    moved = preview.moved([one for one in proposal.moved if one.entry.number not in void], brought_in=entry.brings_in)
    advice = proposal.advice
    if any(change.revision.effect for change in proposal.changes) and not entry.held_in and not entry.approves:
        taken_out = [one.entry.number for one in proposal.moved if not isinstance(one.entry.action, Review)]
        overruling = f" {{overrules}} {taken_out[0]}" if taken_out and not entry.reviewed[1:] else ""
        advice.append(Advice("To fix it from now on instead, and leave the past:", f"`adjust NAME ...{overruling}`."))
    waiting = len(after.inbox.waiting or ()) if isinstance(entry.action, EndsEveryScene | Turn) else 0
    scene, there = entry.added.scene if isinstance(entry.action, InAScene) else MAIN_SCENE, after
    if proposal.in_scene:
        scene, _, there = proposal.in_scene
    elif proposal.in_place and isinstance(entry.action, InAScene):
        there = proposal.in_place[1]
    declared, own = in_words(proposal)
    is_past = bool(entry.put_at) and not entry.held_in
    if is_past and isinstance(entry.action, Passage):
        own = _of_a_past_jump(proposal)
    turn = there.clock.turn_in(scene)
    declared = _with_its_place(declared, proposal, turn)
    in_its_place = proposal.in_place[1] if proposal.in_place else after
    wounded = filter(None, (in_its_place.anyone(one.who) for one in own if one.kind == "wound"))
    own = with_levels(
        own, {character.id: character.level for character in wounded if not character.torpor}, is_past=is_past
    )
    # A correction of the story begins with what it is, and then gives its net effect.
    leads = is_decided(entry.action, entry.events) and not (moved or proposal.changes)
    sentences = in_order(declared, own, leads=leads)
    sentences += as_kind("result", [*_of_other_scenes(proposal), *_of_the_offstage(proposal)])
    sentences += as_kind("request", _of_requests(proposal, waiting))
    if proposal.own_turn:
        sentences.append(Sentence("placed", f"it goes at the end of its own turn, turn {proposal.own_turn}"))
    outcome = Outcome(
        entry=entry.number,
        command=entry.action.command,
        sentences=sentences + moved,
        events=list(entry.events),
        characters=[*now],
        before=[*earlier],
        date=(there if proposal.in_scene else after).clock.date.isoformat(),
        turn=turn,
        roll=RollView.among(entry.events),
        advice=[*advice, _NOT_ALL] if preview.left_out else advice,
        token=token,
        entries=[entry.number] if entry.approves or isinstance(entry.action, Decline) else [],
        rolled=[entry.approves] if entry.approves and entry.added.thrown else [],
        waiting=waiting,
    )
    return with_later_entries(outcome, proposal, [entry], in_full=in_full) if entry.correction else outcome


def with_later_entries(outcome: Outcome, proposal: Proposal, recorded: list[Entry], *, in_full: bool) -> Outcome:
    """An outcome, with the net effect of the `recorded` entries and what they change later in the story."""
    preview = previews.Preview(proposal, in_full=in_full)
    later = [*preview.net_effect(recorded), *preview.later_entries(), *preview.changed_pools()]
    return replace(
        outcome,
        revised=_with_effect(proposal, "revised"),
        voided=_with_effect(proposal, "voided"),
        sentences=outcome.sentences + later,
        advice=list(dict.fromkeys([*outcome.advice, _NOT_ALL])) if preview.left_out else outcome.advice,
    )


def _with_effect(proposal: Proposal, effect: str) -> list[int]:
    return sorted(change.revision.entry for change in proposal.changes if change.revision.effect == effect)


def in_words(proposal: Proposal) -> tuple[Sentence, list[Sentence]]:
    """The new entry's headline and its results, as a Storyteller's log will have them."""
    entry = proposal.entry
    scene = proposal.titles.get(entry.added.scene, "")
    declared = Sentence(
        "headline", headline(entry.action, entry.added, proposal.name, scene), dates=nights_named(entry.action)
    )
    return declared, results(entry.action, entry.subjects, entry.events, proposal.name)


def _of_a_past_jump(proposal: Proposal) -> list[Sentence]:
    """Its results, which must not say that it is now the night on which it ends."""
    entry = proposal.entry
    others = [event for event in entry.events if not isinstance(event, TimePassed)]
    ends = tuple(event.date for event in entry.events if isinstance(event, TimePassed))[-1:]
    ending = [Sentence("result", f"it ends on the night of {night}", dates=ends) for night in ends]
    return ending + results(entry.action, entry.subjects, others, proposal.name)


def _of_other_scenes(proposal: Proposal) -> Iterator[str]:
    """Whom it takes out of one side scene and into another."""
    then = proposal.in_place[0] if proposal.in_place else proposal.before
    joining = (event.who for event in proposal.entry.events if isinstance(event, SceneJoined) and event.scene)
    for character in filter(None, map(then.characters.get, joining)):
        if side := then.clock.side_scene(character.scene):
            yield f"{character.name} leaves the side scene {side.title}"


def _of_the_offstage(proposal: Proposal) -> Iterator[str]:
    """Whom an `initiative` with no names passes over. One who is in the order already is not missed."""
    entry = proposal.entry
    if not isinstance(entry.action, Initiative) or entry.action.subjects:
        return
    then = proposal.in_place[0] if proposal.in_place else proposal.before
    able = (one for one in then.characters.values() if one.scene == entry.added.scene and one.can_act)
    if names := sorted(one.name for one in able if not (likely_to_fight(one) or one.in_the_order)):
        yield f"left out for being offstage: {each(names, _MOST_NAMES)}"


def _of_requests(proposal: Proposal, waiting: int) -> Iterator[str]:
    entry, pending = proposal.entry, proposal.entry.pending or Pending()
    if entry.approves:
        yield f"approves request #{entry.approves}, from {entry.requested_by}"
    yield from (f"request #{number} is overturned, and does not wait again" for number in pending.overturns)
    answered = {number for one in proposal.moved for number in (one.entry.number, *one.entry.settles)}
    if again := [f"#{n}" for n in sorted(answered.intersection(pending.waits).difference(pending.lapses))]:
        yield f"requests {each(again)} wait again" if again[1:] else f"request {again[0]} waits again"
    for why, numbers in groupby(sorted((why, n) for n, why in pending.lapses.items()), itemgetter(0)):
        lapsing = [f"#{number}" for _, number in numbers]
        yield f"{'requests' if lapsing[1:] else 'request'} {each(lapsing)} lapsed: {LAPSES[why]}"
    if waiting:
        yield f"{count(waiting, 'request is', 'requests are')} waiting"


def _with_its_place(declared: Sentence, proposal: Proposal, turn: int) -> Sentence:
    """A headline, with the number of a new turn, and where an entry in the past goes."""
    entry, notes = proposal.entry, []
    if entry.held_in and entry.put_at:
        notes += [] if entry.added.ends_scene else [f"held, on {entry.on}" if entry.on else "held"]
    elif entry.after and not proposal.own_turn:
        notes.append(f"put on {entry.on}" if entry.on else f"put after #{entry.after}")
    if isinstance(entry.action, Turn):
        notes.insert(0, f"turn {turn}" if notes or entry.added.scene else str(turn))
    if not notes:
        return declared
    dates = (*declared.dates, entry.on) if entry.on else declared.dates
    return replace(declared, text=f"{declared.text} ({', '.join(notes)})", dates=dates)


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
