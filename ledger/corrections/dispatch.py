"""Chooses what kind of entry an action becomes: one at the end of the story, a correction, or a held entry."""

import datetime
from collections.abc import Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections import past_scenes
from vitae_ledger.ledger.corrections.placement import (
    AT_THE_END,
    Placement,
    place_after,
    place_at_scene_end,
    place_before,
    place_on,
)
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.corrections.proposer import Draft, Proposer, with_state_at_its_place
from vitae_ledger.ledger.corrections.rewrite import Rewrite
from vitae_ledger.ledger.corrections.undo import entries_to_undo, propose_undo, require_in_force
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.bookkeeping import Pending
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.rules.added import NOTHING_ADDED, Added
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.people.roster import Add, Adjust
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.reviews import Dispute, Overturn, Review, Undo, Uphold
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Scene, SceneBreak, opens
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.story import SceneChanges
from vitae_ledger.ledger.timeline.timeline import Timeline

_USE_STAND_INS = "Play it as an ordinary side scene, with stand-ins: leave out {on}, and `add` them with {count}."


def propose_action(
    proposer: Proposer,
    action: Action,
    placement: Placement = AT_THE_END,
    added: Added | None = None,
    rolls_of: CorrectedEntry | None = None,
) -> Proposal:
    """Decide an action at the place that `placement` asks for, and return the proposal.

    Pass `added` if the action's names are already bound to ids, and `rolls_of` to reuse another entry's dice.
    """
    timeline = proposer.timeline
    if isinstance(action, Dispute | Uphold | Overturn):
        added = _checked_review(timeline, action)
    if isinstance(action, Undo):
        return propose_undo(proposer, action, added or NOTHING_ADDED, entries_to_undo(timeline, action))
    if isinstance(action, Adjust) and action.overrules is not None:
        timeline.entry(action.overrules)  # Refuses a number that no entry has.

    draft = Draft(action, added, placement.scene, rolls_of=rolls_of)
    if placement.on and past_scenes.find_by_title(timeline, draft.scene_title):
        raise BadInput("A scene in the past has its own night.", "conflicting_fields", "Leave out {on}.")
    if placement.replace is not None:
        return _replace_entry(proposer, draft, timeline.entry(placement.replace), same_dice=placement.same_dice)
    if (beside := placement.before or placement.after) is not None:
        anchor = timeline.entry(beside)
        place, after = place_before(timeline, anchor) if placement.before else (place_after(timeline, anchor), beside)
        draft = replace(draft, place=place, after=after)
        scene = past_scenes.open_scene_of(timeline, anchor)
        return _hold(proposer, draft, scene) if scene else proposer.propose_back_dated(draft)
    if isinstance(action, Scene) and action.cast:
        past_scenes.check_the_title_is_free(timeline, action.title, in_the_past=placement.on is not None)
        if placement.on:
            return _open_past_scene(proposer, draft, action.title.strip(), placement.on)
    if placement.on and (found := place_on(timeline, placement.on)):
        return proposer.propose_back_dated(replace(draft, place=found[0], after=found[1], on=placement.on))
    if scene := past_scenes.find_by_title(timeline, draft.scene_title):
        place, after = place_at_scene_end(timeline, scene)
        draft = replace(draft, place=place, after=after)
        return _end_past_scene(proposer, draft, scene) if isinstance(action, Scene) else _hold(proposer, draft, scene)
    return proposer.propose_now(replace(draft, on=placement.on))


def _checked_review(timeline: Timeline, action: Dispute | Uphold | Overturn) -> Added:
    """Check that an entry can be disputed, or that its dispute can be settled, and return the review's `Added`."""
    target = timeline.entry(action.entry or 0)
    amendments = timeline.story(target.number).amendments
    require_in_force(target, amendments)
    if isinstance(action, Dispute):
        return Added(concerns=target.subjects)
    if not (disputes := amendments.open_disputes(target.number)):
        remedy = "`log` with {disputed} lists the entries that are."
        raise Refusal(f"#{target.number} is not disputed.", "not_disputed", remedy)
    return Added(concerns=target.subjects, answers=tuple(dispute.number for dispute in disputes))


def _replace_entry(proposer: Proposer, draft: Draft, former: Entry, *, same_dice: bool) -> Proposal:
    """Propose a draft in the place of the entry `former`."""
    timeline = proposer.timeline
    _check_replaceable(former)
    story = timeline.story(former.place[0])
    require_in_force(former, story.amendments)

    # The replacement reuses the id of the character or side scene that `former` created, since later entries use it.
    versions = story.versions(former)
    ids = (one.added.ids[0] if isinstance(one.action, Add) else opens(one.action, one.added) for one in versions)
    replaced = replace(story.amendments.corrected(former), status="replaced")
    draft = replace(draft, place=former.place, replaces=former.number, new_id=next(filter(None, ids), ""))
    draft = replace(draft, rolls_of=replaced if same_dice else None)
    opening = draft.action if isinstance(draft.action, Scene) and draft.action.cast else None
    if opening:
        is_past = timeline.present().past_scene(draft.new_id) is not None
        past_scenes.check_the_title_is_free(timeline, opening.title, in_the_past=is_past, own=draft.new_id)

    left_by_former = tuple(scene for scene in timeline.present().past_scenes if scene.place == former.place)
    if scene := past_scenes.open_scene_of(timeline, former):
        if left_by_former and not opening:
            raise past_scenes.still_held_error(former.number)
        retitled = tuple(replace(one, title=opening.title.strip()) for one in left_by_former) if opening else ()
        pending = Pending(closes=left_by_former, opens=retitled)
        return _hold(proposer, replace(draft, pending=pending), scene, [replaced])
    if former.held_in:
        # The scene has ended, but an undo could open it again, so the replacement must belong to it too.
        draft = replace(draft, held_in=former.held_in)
        if not (opening and opens(former.action, former.added)):
            _check_allowed_in_past_scene(draft.action)
    proposal = proposer.propose_back_dated(replace(draft, pending=Pending(closes=left_by_former)), [replaced])
    for scene in left_by_former:
        if not proposal.after.past_scene(scene.id) and (held := timeline.scene(scene).placed):
            raise past_scenes.still_held_error(held[0].entry.number)
    return proposal


def _check_replaceable(entry: Entry) -> None:
    if entry.request:
        kind = "a request"
    elif entry.brings_in:
        kind = "the end of a scene in the past"
    elif isinstance(entry.action, Init | Review) or not entry.can_be_revised:
        kind = entry.action.command
    else:
        return
    raise Refusal(f"#{entry.number} is {kind}, which cannot be replaced.", "cannot_be_replaced")


def _open_past_scene(proposer: Proposer, draft: Draft, title: str, night: datetime.date) -> Proposal:
    """Propose the opening of a side scene at the end of `night`. If that is tonight, it is an ordinary side scene."""
    try:
        if (found := place_on(proposer.timeline, night)) is None:
            return proposer.propose_now(replace(draft, on=night))
        scene = PastScene(str(proposer.number), title, found[0])
        return _hold(proposer, replace(draft, place=found[0], after=found[1], pending=Pending(opens=(scene,))), scene)
    except Refusal as refusal:
        if refusal.code == "not_yet_added" or night < proposer.timeline.opening().clock.date:
            raise Refusal(refusal.cause, refusal.code, _USE_STAND_INS) from None
        raise


def _check_allowed_in_past_scene(action: Action) -> None:
    if isinstance(action, Scene | SceneBreak) or action.command == "rules":
        raise BadInput("", "not_in_a_scene", f"`{action.command}` cannot be part of a scene in the past.")


def _hold(proposer: Proposer, draft: Draft, scene: PastScene, moved: Sequence[CorrectedEntry] = ()) -> Proposal:
    """Propose a draft as a held entry of a scene in the past. `moved` has the entry being replaced, if any."""
    timeline, action = proposer.timeline, draft.action
    is_opening = isinstance(action, Scene) and action.cast and draft.place == scene.place
    if not is_opening:
        _check_allowed_in_past_scene(action)
    if draft.scene_title and past_scenes.find_by_title(timeline, draft.scene_title) not in (scene, None):
        cause = f"That entry is in the scene {past_scenes.title_of(timeline, scene)}."
        raise Refusal(cause, "elsewhere", "Leave out {in}.")
    played = timeline.scene(scene)
    then = played.state_before(draft.place)
    draft = replace(draft, held_in=scene.id, scene="" if is_opening else by_id(scene.id), on=then.clock.date)
    entry = proposer.hear(draft, then)
    held, no_rewrite = CorrectedEntry(entry, "held", entry.events), Rewrite(timeline.story(timeline.head), {})
    # An entry added at the scene's end changes no other entry, so the scene need not be replayed.
    changing: dict[str, SceneChanges] = {scene.id: {draft.place: held}} if played.since(draft.place) else {}
    proposal = proposer.propose_correction(entry, no_rewrite, [*moved, held], changing)
    if not changing:
        proposal.set_scene_states(scene.id, then, evolve(then.copy(), entry.events))
    return with_state_at_its_place(proposal, then)


def _end_past_scene(proposer: Proposer, draft: Draft, scene: PastScene) -> Proposal:
    """Propose the end of a scene in the past. Its held entries join the story, or are undone if it is discarded."""
    timeline, closing = proposer.timeline, Pending(closes=(scene,))
    played = timeline.scene(scene).placed
    past = timeline.story(draft.place[0])
    if isinstance(draft.action, Scene) and draft.action.discard:
        versions = (one for held in played for one in past.versions(held.entry))
        taken = sorted(
            (one for one in versions if past.amendments.status(one.number) != "undone"), key=lambda one: one.number
        )
        return propose_undo(proposer, Undo(scene=int(scene.id)), Added(scene=scene.id, ends_scene=True), taken, closing)
    held = [past.amendments.first_part(one.entry) for one in played]
    draft = replace(draft, action=Scene(end=by_id(scene.id)), held_in=scene.id, pending=closing)
    return proposer.propose_back_dated(draft, [replace(one, status="stands") for one in held], *held)
