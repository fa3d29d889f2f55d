"""Builds the `Outcome` that a Storyteller gets for a proposal: its figures, its sentences and its advice."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from msgspec.structs import replace

from vitae_ledger.answers import Outcome, RollView
from vitae_ledger.answers.characters import CharacterView, character_views, differs
from vitae_ledger.answers.sentences import Sentence, as_kind
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.errors import Advice
from vitae_ledger.ledger.format.bookkeeping import Pending
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.events import SceneJoined, TimePassed
from vitae_ledger.ledger.rules.fights.turns import Initiative, Turn, likely_to_fight
from vitae_ledger.ledger.rules.reviews import Decline, Review
from vitae_ledger.ledger.rules.scenes import FightAction, SceneBreak, Session
from vitae_ledger.ledger.rules.state import MAIN_SCENE
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.wording.corrections import CorrectionPreview
from vitae_ledger.wording.entries import LAPSES, in_reading_order
from vitae_ledger.wording.headlines import headline, headline_dates
from vitae_ledger.wording.results import leads_with_result, result_sentences, with_health_levels

_MOST_NAMES = 5
_NOT_ALL_LISTED = Advice("Not every change is listed.", "Before recording, {dry-run} shows them all.")


def outcome_of(proposal: Proposal, token: str, *, in_full: bool) -> Outcome:
    """Return a Storyteller's outcome for a proposal. With `in_full` it lists every change, however many there are."""
    entry = proposal.entry
    now, earlier = touched_characters(proposal)
    preview = CorrectionPreview(proposal, in_full=in_full)
    # An entry that comes back only to be void is listed with the later entries instead.
    void = set(_with_effect(proposal, "voided"))
    moved = preview.moved([one for one in proposal.moved if one.entry.number not in void], brought_in=entry.brings_in)
    waiting = len(proposal.after.inbox.waiting or ()) if isinstance(entry.action, SceneBreak | Turn) else 0
    turn = _turn_after(proposal)

    # A correction's answer starts with its headline. Another entry's may start with its result.
    leads = leads_with_result(entry.action, entry.events) and not (moved or proposal.changes)
    sentences = _own_sentences(proposal, turn, leads=leads)
    sentences += as_kind("result", [*_side_scenes_left(proposal), *_left_out_of_initiative(proposal)])
    sentences += as_kind("request", _effects_on_requests(proposal, waiting))
    if proposal.own_turn:
        sentences.append(Sentence("placed", f"it goes at the end of its own turn, turn {proposal.own_turn}"))
    outcome = Outcome(
        entry=entry.number,
        command=entry.action.command,
        sentences=sentences + moved,
        events=list(entry.events),
        characters=[*now],
        before=[*earlier],
        date=(proposal.in_scene or proposal).after.clock.date.isoformat(),
        turn=turn,
        roll=RollView.among(entry.events),
        advice=[*proposal.advice, *_advice_to_adjust(proposal), *([_NOT_ALL_LISTED] if preview.left_out else [])],
        token=token,
        entries=[entry.number] if entry.approves or isinstance(entry.action, Decline) else [],
        rolled=[entry.approves] if entry.approves and entry.added.thrown else [],
        waiting=waiting,
    )
    return with_later_entries(outcome, proposal, [entry], in_full=in_full) if entry.correction else outcome


def _turn_after(proposal: Proposal) -> int:
    """Return the turn number of the entry's scene just after the entry, or 0 outside a fight."""
    if proposal.in_scene:
        return proposal.in_scene.after.clock.turn_in(proposal.in_scene.scene)
    if isinstance(proposal.entry.action, FightAction):
        return (proposal.in_place or proposal).after.clock.turn_in(proposal.entry.added.scene)
    return proposal.after.clock.turn_in(MAIN_SCENE)


def _own_sentences(proposal: Proposal, turn: int, *, leads: bool) -> list[Sentence]:
    """Return the entry's headline and results, with where it was put and the health levels that its wounds leave."""
    entry, after = proposal.entry, (proposal.in_place or proposal).after
    declared, own = headline_and_results(proposal)
    is_past = bool(entry.put_at) and not entry.held_in
    if is_past and isinstance(entry.action, Passage):
        own = _results_of_past_jump(proposal)
    wounded = filter(None, (after.anyone(one.who) for one in own if one.kind == "wound"))
    levels = {character.id: character.level for character in wounded if not character.torpor}
    return in_reading_order(
        _with_its_place(declared, proposal, turn), with_health_levels(own, levels, is_past=is_past), leads=leads
    )


def _advice_to_adjust(proposal: Proposal) -> list[Advice]:
    """Suggest `adjust` as the alternative to a correction that changes later entries."""
    entry = proposal.entry
    if entry.held_in or entry.approves or not any(change.revision.effect for change in proposal.changes):
        return []
    taken_out = [one.entry.number for one in proposal.moved if not isinstance(one.entry.action, Review)]
    overruling = f" {{overrules}} {taken_out[0]}" if taken_out and not entry.reviewed[1:] else ""
    return [Advice("To fix it from now on instead, and leave the past:", f"`adjust NAME ...{overruling}`.")]


def with_later_entries(outcome: Outcome, proposal: Proposal, recorded: list[Entry], *, in_full: bool) -> Outcome:
    """Add to an outcome the net effect of the `recorded` entries, and the later entries that they revise or void."""
    preview = CorrectionPreview(proposal, in_full=in_full)
    later = [*preview.net_effect(recorded), *preview.later_entries(), *preview.changed_pools()]
    return replace(
        outcome,
        revised=_with_effect(proposal, "revised"),
        voided=_with_effect(proposal, "voided"),
        sentences=outcome.sentences + later,
        advice=list(dict.fromkeys([*outcome.advice, _NOT_ALL_LISTED])) if preview.left_out else outcome.advice,
    )


def _with_effect(proposal: Proposal, effect: str) -> list[int]:
    """Return the numbers of the entries on which a proposal has this `effect`: "revised" or "voided"."""
    return sorted(change.revision.entry for change in proposal.changes if change.revision.effect == effect)


def headline_and_results(proposal: Proposal) -> tuple[Sentence, list[Sentence]]:
    """Return a new entry's headline and its results, as a Storyteller's log words them."""
    entry = proposal.entry
    scene = proposal.titles.get(entry.added.scene, "")
    declared = Sentence(
        "headline", headline(entry.action, entry.added, proposal.name, scene), dates=headline_dates(entry.action)
    )
    return declared, result_sentences(entry.action, entry.subjects, entry.events, proposal.name)


def _results_of_past_jump(proposal: Proposal) -> list[Sentence]:
    """Return the results of a back-dated jump, worded so as not to announce its last night as tonight."""
    entry = proposal.entry
    others = [event for event in entry.events if not isinstance(event, TimePassed)]
    ends = tuple(event.date for event in entry.events if isinstance(event, TimePassed))[-1:]
    ending = [Sentence("result", f"it ends on the night of {night}", dates=ends) for night in ends]
    return ending + result_sentences(entry.action, entry.subjects, others, proposal.name)


def _side_scenes_left(proposal: Proposal) -> Iterator[str]:
    """Yield a line for each character whom the entry moves from one side scene to another."""
    then = (proposal.in_place or proposal).before
    joining = (event.who for event in proposal.entry.events if isinstance(event, SceneJoined) and event.scene)
    for character in filter(None, map(then.characters.get, joining)):
        if side := then.clock.side_scene(character.scene):
            yield f"{character.name} leaves the side scene {side.title}"


def _left_out_of_initiative(proposal: Proposal) -> Iterator[str]:
    """Yield a line naming the offstage characters whom an `initiative` with no names leaves out of the order."""
    entry = proposal.entry
    if not isinstance(entry.action, Initiative) or entry.action.subjects:
        return
    then = (proposal.in_place or proposal).before
    able = (one for one in then.characters.values() if one.scene == entry.added.scene and one.can_act)
    if names := sorted(one.name for one in able if not (likely_to_fight(one) or one.in_the_order)):
        yield f"left out for being offstage: {each(names, _MOST_NAMES)}"


def _effects_on_requests(proposal: Proposal, waiting: int) -> Iterator[str]:
    """Yield lines for the requests that an entry approves, overturns, reopens or lapses, and how many wait."""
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
    """Add to a headline the number of a new turn, and where an entry in the past is put or held."""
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


def touched_characters(proposal: Proposal) -> tuple[list[CharacterView], list[CharacterView]]:
    """Return views of the characters whom an entry touches: after the entry, and then before it.

    Passing time or opening a game session touches everyone, so then only the characters who change are listed.
    """
    entry = proposal.entry
    states = proposal.in_scene or proposal
    before, after = states.before, states.after
    touched = {*entry.subjects, *(event.who for event in entry.events), *after.gone}
    touched.update(who for change in proposal.changes if proposal.in_scene for who in change.differs_for)
    touched |= entry.correction.present.characters.keys() if entry.correction else set()
    now = character_views(filter(None, map(after.anyone, touched)), after)
    earlier = character_views(filter(None, map(before.characters.get, touched)), before)
    if not isinstance(entry.action, Passage | Session):
        return now, earlier
    by_id = {view.id: view for view in earlier}
    same = {view.id for view in now if not differs(view, by_id.get(view.id))}
    return [view for view in now if view.id not in same], [view for view in earlier if view.id not in same]
