"""Gives an action its first hearing at its place in the story, and builds the proposal for the resulting entry."""

import datetime
import os
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.ledger.corrections import past_scenes
from vitae_ledger.ledger.corrections.proposal import Proposal, StatePair
from vitae_ledger.ledger.corrections.rewrite import Rewrite
from vitae_ledger.ledger.corrections.side_by_side import entry_change
from vitae_ledger.ledger.errors import Refusal, UnknownName
from vitae_ledger.ledger.format.bookkeeping import Pending
from vitae_ledger.ledger.format.entries import FORMAT, Correction, Entry, Revision
from vitae_ledger.ledger.format.long_corrections import split_if_large
from vitae_ledger.ledger.format.places import Place, in_jump
from vitae_ledger.ledger.names import by_id, matches
from vitae_ledger.ledger.progress import Progress
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.confirmations import reasons_to_confirm
from vitae_ledger.ledger.rules.dice import Thrower
from vitae_ledger.ledger.rules.events import Event, evolve
from vitae_ledger.ledger.rules.hearing import bind, decide_first, dice_to_reuse
from vitae_ledger.ledger.rules.people.roster import Add
from vitae_ledger.ledger.rules.people.table import Init
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Join, Scene, SceneBreak, find_scene, scene_of, with_scene_title
from vitae_ledger.ledger.rules.state import MAIN_SCENE, PastScene, State
from vitae_ledger.ledger.rules.time.dusk import Passage
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry
from vitae_ledger.ledger.timeline.story import Occupant, ProposedCorrection, SceneChanges
from vitae_ledger.ledger.timeline.timeline import Timeline


class Draft(Struct, frozen=True):
    """An action that is not yet decided, with where in the story it goes."""

    action: Action
    # Set if the action's names are already bound to character ids.
    added: Added | None = None
    # The title of the side scene that the user named with the option `in`.
    scene: str = ""
    # The id for a character or side scene that the action creates. By default it is the entry's number.
    new_id: str = ""
    # The entry whose dice are reused.
    rolls_of: CorrectedEntry | None = None
    # The rest are copied to the entry.
    place: Place = ()
    after: int = 0
    replaces: int = 0
    on: datetime.date | None = None
    held_in: str = ""
    pending: Pending = Pending()

    @property
    def scene_title(self) -> str:
        """The title of the side scene that the action is in or ends, or "" if none is named."""
        action = self.action
        return self.scene or (action.end if isinstance(action, Scene) else getattr(action, "scene", ""))


def _first_hearing(
    draft: Draft, state: State, timeline: Timeline, new_id: str, thrower: Thrower
) -> tuple[Action, Added, tuple[Event, ...]]:
    """Bind a draft's names to character ids and decide it in `state`, throwing its dice.

    Returns the bound action, what the ledger added to it, and its events.
    """
    action, added, kept = draft.action, draft.added, None
    if added is None:
        try:
            action, added = bind(action, state.names())
        except UnknownName as unknown:
            if draft.place and (explained := _explain_unknown_name(unknown.typed, timeline.present(), state)):
                raise explained from None
            raise
    if draft.scene:
        action = _in_side_scene(state, action, draft.scene)
    if draft.held_in and isinstance(action, Add):
        added = replace(added, as_extras=True)
    if rolls_of := draft.rolls_of:
        action = action.with_rolls_of(rolls_of.entry.action)
        kept = dice_to_reuse(rolls_of.entry.action, rolls_of.entry.added, rolls_of.events, action)
    added, events = decide_first(state, action, added, new_id, thrower, kept)
    if side := state.clock.side_scene(added.scene):
        action = with_scene_title(action, side.title)
    return action, added, tuple(events)


def _in_side_scene(state: State, action: Action, title: str) -> Action:
    """Put a bound action in the side scene `title`.

    An action with no scene field is refused if a character is elsewhere.
    """
    side = find_scene(state.clock, title)
    if hasattr(action, "scene"):
        return replace(action, scene=by_id(side.id))
    for character in filter(None, map(state.characters.get, action.reads)):
        if character.scene != side.id:
            cause, remedy = f"{character.name} is not in that scene.", "Bring them in with `join NAME {in} TITLE`."
            raise Refusal(cause, "elsewhere", remedy, name=character.name)
    return action


def _side_scene_of(entry: Entry, before: State, title: str = "") -> str:
    """Return the id of the scene whose privacy an entry shares.

    A `join` back to the main scene belongs to the side scene that the character leaves.
    """
    action = entry.action
    if entry.held_in:
        return entry.held_in
    if scene := find_scene(before.clock, title).id if title else scene_of(action, entry.added, before):
        return scene
    return before.characters[action.who].scene if isinstance(action, Join) else MAIN_SCENE


def _explain_unknown_name(typed: str, now: State, then: State) -> Refusal | None:
    """Return a refusal for a name that matches one character `now` but nobody `then`, or None for any other name."""
    found = matches(typed, now.names())
    if len(found) != 1:
        return None
    name, earlier = now.names()[found[0]], then.names().get(found[0])
    if earlier is None:
        return Refusal(f"{name} had not joined the chronicle at that point in the story.", "not_yet_added")
    return Refusal(f"At that point in the story {name} was called {earlier}.", "named_otherwise", "Use that name.")


class Proposer:
    """Builds proposals for a chronicle's next entry.

    The entries are unsigned: whoever appends one adds its time, its author, its note and who may see it.
    """

    def __init__(self, timeline: Timeline, thrower: Thrower, progress: Progress, seat: str) -> None:
        self.timeline = timeline
        self._seat = seat
        self._thrower = thrower
        self.progress = progress
        self.number = timeline.head + 1

    def new_entry(self, action: Action, added: Added, events: tuple[Event, ...]) -> Entry:
        """Return the chronicle's next entry, unsigned and placed at the end of the story."""
        stream = self.timeline.stream
        return Entry(
            format=FORMAT,
            chronicle=stream.chronicle,
            number=self.number,
            previous=stream.seal,
            nonce=os.urandom(4).hex(),
            recorded_at="",
            author="",
            seat=self._seat,
            action=action,
            events=events,
            added=added,
        )

    def hear(self, draft: Draft, state: State) -> Entry:
        """Give a draft its first hearing in `state`, and return its entry."""
        new_id = draft.new_id or str(self.number)
        entry = self.new_entry(*_first_hearing(draft, state, self.timeline, new_id, self._thrower))
        entry = replace(entry, put_at=draft.place, after=draft.after, on=draft.on, held_in=draft.held_in)
        entry = replace(entry, played_in=_side_scene_of(entry, state, draft.scene))
        action, pending = entry.action, draft.pending
        if isinstance(action, SceneBreak) and action.keep_scenes:
            left = tuple(PastScene(side.id, side.title, entry.place) for side in state.clock.scenes)
            for scene in left if draft.place else ():
                past_scenes.check_can_be_left(self.timeline, scene, pending)
            pending = replace(pending, opens=left)
        return replace(entry, replaces=draft.replaces, pending=None if pending == Pending() else pending)

    def propose_init(self, action: Init, opening: State) -> Proposal:
        """Propose a chronicle's first entry, starting from the state `opening`."""
        return self._proposal_for(self.hear(Draft(action), opening), opening)

    def propose_request(self, action: Action, added: Added, past_scene: str) -> Proposal:
        """Propose a player's request for a bound action. It has no events, since only its approval is decided."""
        present = self.timeline.present()
        entry = replace(self.new_entry(action, added, ()), request=True, held_in=past_scene)
        return self._proposal_for(replace(entry, played_in=_side_scene_of(entry, present)), present)

    def propose_now(self, draft: Draft) -> Proposal:
        """Propose a draft at the end of the story."""
        if isinstance(draft.action, Scene) and draft.action.discard:
            remedy = "To take out a scene of the present, use `undo {scene} N`."
            raise Refusal("Only a scene that is open in the past can be discarded.", "not_in_the_past", remedy)
        state = self.timeline.present()
        entry = self.hear(draft, state)
        return replace(self._proposal_for(entry, state), asked=reasons_to_confirm(state, entry.action, entry.events))

    def propose_back_dated(
        self, draft: Draft, moved: Sequence[CorrectedEntry] = (), *brought_in: CorrectedEntry
    ) -> Proposal:
        """Propose a draft at its place in the past, and rewrite the story from there.

        `moved` are the entries whose status changes. `brought_in` are held entries that join the story with the draft.
        """
        if isinstance(draft.action, Passage) and in_jump(draft.place)[1]:
            raise Refusal(
                "That is inside a jump, where time is passing already.",
                "inside_a_jump",
                "Put it {after} the jump, or {replace} the jump with a longer one.",
            )
        heard: list[tuple[Entry, State]] = []

        def hearing(then: State) -> Entry:
            """Decide the draft. The rewrite calls this with the corrected state at the draft's place."""
            heard.append((self.hear(draft, then), then.copy()))
            return heard[0][0]

        holders: dict[Place, Occupant] = {one.place: one for one in brought_in}
        holders[draft.place] = hearing
        rewrite = Rewrite(self.timeline.story(min(holders)[0]), holders).run(self.progress)
        return with_state_at_its_place(self.propose_correction(heard[0][0], rewrite, moved), heard[0][1])

    def _proposal_for(self, entry: Entry, before: State) -> Proposal:
        """Wrap an entry in a proposal, with the present state `before` it and the state that it leads to."""
        after = before.copy()
        entry.apply_as_seen(after)
        return Proposal(entry, before, after, before.names() | after.names())

    def propose_correction(
        self, entry: Entry, rewrite: Rewrite, moved: Sequence[CorrectedEntry], held: Mapping[str, SceneChanges] = {}
    ) -> Proposal:
        """Propose `entry` with a correction that stores the result of `rewrite` and the new statuses in `moved`.

        `held` maps the id of a scene in the past to the new holders of that scene's places.
        """
        timeline = self.timeline
        revisions = {one.entry.number: self._status_revision(one) for one in moved}
        revisions |= {change.revision.entry: change.revision for change in rewrite.changes}

        # Replay each open scene in the past whose own entries change, or that starts from a changed story.
        scenes = (entry.pending or Pending()).scenes_after(timeline.present().past_scenes)
        story = ProposedCorrection(entry, [*revisions.values(), *rewrite.parts] if scenes else [], rewrite.milestones)
        replayed = {
            scene: timeline.scene(scene, held.get(scene.id, {}), story if rewrite.reaches(scene.place) else None)
            for scene in scenes
            if scene.id in held or rewrite.reaches(scene.place)
        }
        in_scenes = [one for scene, now in replayed.items() for one in past_scenes.changes_in(timeline, scene, now)]
        revisions |= {change.revision.entry: change.revision for change in in_scenes}

        correction = Correction.of([*revisions.values(), *rewrite.parts], rewrite.present, rewrite.milestones)
        proposal = self._proposal_for(replace(entry, correction=correction), timeline.present())
        proposal.entry = split_if_large(proposal.entry, proposal.before, proposal.after)

        # The rest is not stored. It is what a preview needs to describe the correction.
        departed = {who: character.name for who, character in proposal.after.gone.items() if character}
        scene_names = {who: name for now in replayed.values() for who, name in now.closing().names().items()}
        proposal.names = scene_names | rewrite.names | departed | proposal.names
        if not rewrite.reaches((self.number,)):
            for scene, now in replayed.items():
                if was_open := proposal.before.past_scene(scene.id):
                    proposal.set_scene_states(scene.id, timeline.scene(was_open).closing(), now.closing())
        proposal.changes = [*rewrite.changes, *in_scenes]
        proposal.moved = [one for one in moved if one.entry.number != entry.number]
        proposal.moved_sessions = rewrite.moved_sessions
        affected = [one.entry for one in (*proposal.moved, *(change.was for change in proposal.changes))]
        scene_ids = {scene for one in affected for scene in (one.added.scene, one.held_in)} - {MAIN_SCENE}
        proposal.titles = {scene: past_scenes.standing_title(timeline, scene) for scene in scene_ids}
        from_scenes = (one for one in proposal.moved if one.entry.held_in)
        until_now = (timeline.corrected(one.entry, timeline.story(one.place[0])) for one in from_scenes)
        proposal.formerly = [*rewrite.lost_fates, *(one for one in until_now if one.status == "held")]
        return proposal

    def _status_revision(self, moved: CorrectedEntry) -> Revision:
        """Return the revision that stores an entry's new status.

        A held entry that is undone or replaced keeps the events that its scene last gave it.
        """
        entry, timeline = moved.entry, self.timeline
        if not (entry.held_in and moved.status in ("undone", "replaced")):
            return Revision(entry.number, moved.place, moved.status)
        last = timeline.corrected(entry, timeline.story(entry.place[0]))
        return Revision(
            entry.number, moved.place, moved.status, entry_change(moved, last.events, moved.status).revision.events
        )


def with_state_at_its_place(proposal: Proposal, then: State) -> Proposal:
    """Return a back-dated or held proposal with `in_place` and `asked` set, given the state `then` at its place."""
    entry = proposal.entry
    in_place = StatePair(then, evolve(then.copy(), entry.events))
    return replace(proposal, asked=reasons_to_confirm(then, entry.action, entry.events), in_place=in_place)
