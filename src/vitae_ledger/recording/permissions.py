"""Authorises a player's action: what they may record, and what they may only request.

Names, scenes and rules are checked against what the player can see, so that a refusal gives no secret away.
"""

import calendar
import time
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.corrections.placement import AT_THE_END, Placement
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.corrections.waiting import waiting
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import by_id
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.fights.attacks import Attack, elsewhere
from vitae_ledger.ledger.rules.fights.turns import Initiative
from vitae_ledger.ledger.rules.hearing import bind, decide_first
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Dispute, Review, Undo
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction
from vitae_ledger.ledger.rules.state import Character, State, Traits
from vitae_ledger.ledger.timeline.amendments import TAKEN_OUT
from vitae_ledger.loading.facts import involved
from vitae_ledger.recording.options import TIME_FORMAT, Options
from vitae_ledger.redacted import Journal
from vitae_ledger.redacted.reader import Reader, SceneState
from vitae_ledger.visibility.characters import known_state, seen_scene

UNDO_SECONDS = 120
_ENTRIES_PER_READ = 50
_DISPUTE_IT = "You can `dispute` it."


def _not_allowed(cause: str, remedy: str = "Ask the Storyteller.") -> Refusal:
    return Refusal(cause, "not_allowed", remedy)


def _age_in_seconds(entry: Entry) -> float:
    return time.time() - calendar.timegm(time.strptime(entry.recorded_at, TIME_FORMAT))


def _checked_joining(action: Initiative, state: State, names: dict[str, str]) -> Initiative:
    """Refuse a player's `initiative` unless it joins a running fight with the ledger's die. Its scene is dropped."""
    if not action.names or action.out or action.dice is not None:
        raise _not_allowed(
            "A player can only join a running fight, with the ledger's die.", "Give just your character's name."
        )
    for character in map(state.characters.__getitem__, action.names):
        if not state.clock.turn_in(character.scene):
            raise _not_allowed(f"There is no fight for {names[character.id]} to join.")
        if character.initiative:
            raise _not_allowed(f"{names[character.id]} has rolled initiative in this fight already.")
    return replace(action, scene="")


def _checked_delay(action: Initiative, state: State, names: dict[str, str]) -> Initiative:
    """Refuse a player's `initiative` unless it moves each character down the order. Its scene is dropped."""
    for character in map(state.characters.__getitem__, action.names):
        standing = character.initiative if character.in_the_order else None
        if action.out or action.total is None or standing is None or action.total >= standing.total:
            raise _not_allowed(f"A player can only delay: {names[character.id]} must move down in a fight's order.")
    return replace(action, scene="")


def _needs_approval(action: Action, state: State) -> bool:
    """Whether a player's action needs a Storyteller's approval, by its command or by a field that it sets."""
    command = CATALOGUE[action.command]
    given = (getattr(action, field.attribute) for field in command.fields if field.needs_approval)
    if any(value is not None and value is not False for value in given):
        return True
    if command.players == "if-owed":
        return not state.characters[action.subjects[0]].owes(command.name)
    return command.players == "request"


class Permit(NamedTuple):
    """A player's action in the form in which it may be recorded."""

    action: Action
    # Set if the action's names are already bound to character ids.
    added: Added | None = None
    placement: Placement = AT_THE_END
    # Whether the player may only ask for the action, and the id of the scene in the past that they ask in, if any.
    is_request: bool = False
    past_scene: str = ""


class Permissions:
    """The permission checks for the player, or the table, that `reader` reads as."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._viewer, self._timeline = reader, reader.viewer, reader.timeline

    def authorise(self, action: Action, options: Options) -> Permit:
        """Return the form in which the player may record or request an action, or raise a refusal."""
        if self._viewer.role == "table" and not isinstance(action, Dispute):
            raise _not_allowed("Without a seat, you can only read and dispute.", "Ask the Storyteller for a seat.")
        if CATALOGUE[action.command].players == "never":
            raise _not_allowed("That is not for a player to record.", f"Only a Storyteller can use `{action.command}`.")
        if options.back_dated or options.dry_run:
            raise _not_allowed("A player records only what happens now, with no trial run.")
        if isinstance(action, Dispute):
            self._known_entry(action.entry)
            return Permit(replace(action, by_player=True))
        return self._authorise_undo(action) if isinstance(action, Undo) else self._authorise_play(action, options.scene)

    def _known_entry(self, number: int) -> Entry:
        """Return an entry, or refuse if the player cannot see it."""
        return self._timeline.entry(Journal(self._reader).known(number).entry)

    def _authorise_play(self, typed: Action, title: str) -> Permit:
        """Authorise any action but a dispute or an undo, in the side scene `title` if one is given."""
        reader = self._reader
        # The title is resolved here, since the rules would also match scenes that the player cannot see.
        title = title or getattr(typed, "scene", "")
        stage = reader.scene_state(title) if title else None
        state, placement = (
            (stage.state, Placement(scene=by_id(stage.scene.id))) if stage else (reader.present, AT_THE_END)
        )
        names = reader.names(state.characters.values())
        action, added = bind(typed, names)
        others = [who for who in action.reads if not reader.clearance.owns(who)]
        acting = (action.who,) if isinstance(action, CharacterAction) else action.subjects[:1]
        for who in action.subjects if action.shown_by_character else acting:
            if who in others:
                raise _not_allowed(f"{names[who]} is not your character.")
        for who in action.reads:
            if stage and state.characters[who].scene != stage.scene.id:
                raise Refusal(f"{names[who]} is not in that scene.", "elsewhere", name=names[who])
        if isinstance(action, Initiative):
            action = (_checked_joining if action.total is None else _checked_delay)(action, state, names)
        if isinstance(action, Attack):
            here, there = (seen_scene(reader.clearance, state.characters[who]) for who in (action.who, action.target))
            if here != there:
                raise elsewhere(names[action.who], names[action.target])
        if not _needs_approval(action, state):
            return Permit(action, added, placement)
        self._check_against_known_state(action, added, stage)
        trusted = self._viewer.person is not None and self._viewer.person.trusted
        if trusted and not others:
            return Permit(action, added, placement)
        return Permit(action, added, is_request=True, past_scene=stage.scene.id if stage and stage.scene.past else "")

    def _check_against_known_state(self, action: Action, added: Added, stage: SceneState | None) -> None:
        """Refuse an action that the rules would refuse in the state that the player knows, using fixed dice.

        Anything hidden, such as whether a donor with a closed sheet has the blood, is left for the approval to find
        out.
        """
        whole, point = stage[:2] if stage else (self._reader.present, self._reader.now)
        state = known_state(self._reader.clearance, whole, action.reads, point)
        if isinstance(action, Attack):
            if action.target not in state.characters:
                # The player cannot see the target's sheet, so only the attacker's side is checked, against a stand-in.
                state.characters[action.target] = Character(action.target, Traits("the target"))
                action = action.own_side()
            # As far as the player can see, the attacker and the target are in the same scene.
            scene = state.characters[action.who].scene
            state.characters[action.target] = replace(state.characters[action.target], scene=scene)
        if all(who in state.characters for who in action.reads):
            decide_first(state, action, added, "0", lambda pool: (5,) * pool)

    def _authorise_undo(self, action: Undo) -> Permit:
        if action.entry is None and not action.bare:
            raise _not_allowed("A player can take back only one entry at a time.")
        target = self._newest_own() if action.entry is None else self._known_entry(action.entry)
        if not self._reader.clearance.is_own_entry(target) or isinstance(target.action, Undo):
            raise _not_allowed(f"#{target.number} is not yours to take back.", _DISPUTE_IT)
        if target.number not in waiting(self._timeline):
            self._check_can_be_taken_back(target)
        return Permit(Undo(target.number))

    def check_effects_of_undo(self, proposal: Proposal) -> None:
        """Refuse a decided undo that changes another's character, or voids or restores an entry with dice."""
        if not self._changes_only_their_own(proposal):
            raise _not_allowed(f"Later entries depend on #{proposal.entry.reviews}.", _DISPUTE_IT)

    def _check_can_be_taken_back(self, target: Entry) -> None:
        """Refuse to undo an entry that is too old, threw dice, or is a settled request.

        The undo is also refused if the player can see a later entry that involves the same character of the player's.
        """
        timeline, number = self._timeline, target.number
        if _age_in_seconds(target) > UNDO_SECONDS:
            raise _not_allowed(f"#{number} is more than two minutes old.", _DISPUTE_IT)
        if target.added.thrown:
            raise _not_allowed(f"The ledger threw dice in #{number}.", _DISPUTE_IT)
        amendments = timeline.story(number).amendments
        if target.request and (settled := amendments.settlement(target)) and settled.way not in TAKEN_OUT:
            cause = (
                f"Request #{number} has lapsed."
                if settled.way == "lapsed"
                else f"A Storyteller has answered request #{number}."
            )
            raise _not_allowed(cause)
        if isinstance(target.action, Note | Review):
            return
        theirs = [who for who in target.reads if self._reader.clearance.owns(who)]
        later = [
            entry
            for entry in timeline.stream.entries(number, timeline.head)
            if amendments.status(entry.number) in ("stands", "held") and not isinstance(entry.action, Note | Review)
            if not involved(entry).isdisjoint(theirs)
        ]
        for following, got in self._reader.shown_as([entry.number for entry in later]).items():
            if got:
                raise _not_allowed(f"Play has gone on from #{number}: your character is in #{following}.", _DISPUTE_IT)

    def _newest_own(self) -> Entry:
        """Return the player's newest entry that a bare undo could take out.

        The search goes back two minutes, or to their newest waiting request if that is older.
        """
        stream, is_their_own = self._timeline.stream, self._reader.clearance.is_own_entry
        asked = (number for number, one in waiting(self._timeline).items() if self._viewer.is_called(one.seat))
        newest_request = max(asked, default=stream.head + 1)
        for upto in range(stream.head, 0, -_ENTRIES_PER_READ):
            after = max(0, upto - _ENTRIES_PER_READ)
            entries = list(stream.entries(after, upto))
            for entry in (one for one in reversed(entries) if is_their_own(one) and not isinstance(one.action, Undo)):
                if self._timeline.story(entry.number).amendments.status(entry.number) in ("stands", "held"):
                    return entry
            if _age_in_seconds(entries[0]) > UNDO_SECONDS and after < newest_request:
                break
        raise _not_allowed("You have recorded nothing in the last two minutes.", "You can `dispute` an older entry.")

    def _changes_only_their_own(self, proposal: Proposal) -> bool:
        """Whether an undo changes only the player's own characters, and voids or restores no entry with dice."""
        assert proposal.entry.correction
        touched = set(proposal.entry.correction.present.characters)
        for change in proposal.changes:
            if change.revision.status == change.was.status and change.revision.effect != "voided":
                touched.update(change.revision.events)
            elif change.was.entry.added.thrown:
                # Voiding a roll would be a way to throw it again.
                return False
            else:
                touched.update(event.who for event in (*change.was.events, *change.now))
        self._reader.facts.prefetch_characters(touched)
        return all(map(self._reader.clearance.owns, touched))
