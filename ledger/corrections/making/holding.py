"""Opening a scene in the past, adding to it, and closing it."""

import datetime
from collections.abc import Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.making import past_scenes
from vitae_ledger.ledger.corrections.making.drafting import Draft
from vitae_ledger.ledger.corrections.making.placing import place_on
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.making.proposer import Proposer, in_its_place
from vitae_ledger.ledger.corrections.making.undoing import propose_undo
from vitae_ledger.ledger.corrections.rewriting.rewrite import Rewrite
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.format.pending import Pending
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.events import evolve
from vitae_ledger.ledger.rules.fights.scenes import EndsEveryScene, Scene
from vitae_ledger.ledger.rules.reviews import Undo
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import PastScene
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.story import Held

_STAND_INS = "Play it as an ordinary side scene, with stand-ins: leave out {on}, and `add` them with {count}."


def open_in_the_past(proposer: Proposer, draft: Draft, title: str, night: datetime.date) -> Proposal:
    try:
        if (found := place_on(proposer.timeline, night)) is None:
            return proposer.now(replace(draft, on=night))
        scene = PastScene(str(proposer.number), title, found[0])
        return hold(proposer, replace(draft, place=found[0], after=found[1], pending=Pending(opens=(scene,))), scene)
    except Refusal as refusal:
        if refusal.code == "not_yet_added" or night < proposer.timeline.opening().clock.date:
            raise Refusal(refusal.cause, refusal.code, _STAND_INS) from None
        raise


def check_that_it_fits(action: Action) -> None:
    if isinstance(action, Scene | EndsEveryScene) or action.command == "rules":
        raise BadInput("", "not_in_a_scene", f"`{action.command}` cannot be part of a scene in the past.")


def hold(proposer: Proposer, draft: Draft, scene: PastScene, moved: Sequence[CorrectedEntry] = ()) -> Proposal:
    timeline, action = proposer.timeline, draft.action
    opens_it = isinstance(action, Scene) and action.cast and draft.place == scene.place
    if not opens_it:
        check_that_it_fits(action)
    if draft.scene_title and past_scenes.named(timeline, draft.scene_title) not in (scene, None):
        cause = f"That entry is in the scene {past_scenes.title_of(timeline, scene)}."
        raise Refusal(cause, "elsewhere", "Leave out {in}.")
    played = timeline.scene(scene)
    then = played.state_before(draft.place)
    draft = replace(draft, held_in=scene.id, scene="" if opens_it else by_id(scene.id), on=then.clock.date)
    entry = proposer.heard(draft, then)
    held, nothing = CorrectedEntry(entry, "held", entry.events), Rewrite(timeline.story(timeline.head), {})
    # At the scene's end it changes no other entry, so the scene need not be played again.
    changing: dict[str, Held] = {scene.id: {draft.place: held}} if played.since(draft.place) else {}
    proposal = proposer.propose_correction(entry, nothing, [*moved, held], changing)
    if not changing:
        proposal.ends_in_scene(scene.id, then, evolve(then.copy(), entry.events))
    return in_its_place(proposal, then)


def close(proposer: Proposer, draft: Draft, scene: PastScene) -> Proposal:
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
    return proposer.back_date(draft, [replace(one, status="stands") for one in held], *held)
