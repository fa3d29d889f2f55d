"""What a player may record, and what they may only ask for. It is judged by what they can see."""

import calendar
import time

from msgspec.structs import replace

from vitae_ledger.commands.catalogue import CATALOGUE
from vitae_ledger.ledger.corrections.amendments import Amendments
from vitae_ledger.ledger.corrections.recorder import Placing, Proposal, Recorder
from vitae_ledger.ledger.errors import Refusal
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.names import find
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.initiative import Initiative
from vitae_ledger.ledger.rules.hearing import bind, declare
from vitae_ledger.ledger.rules.reviews import Dispute, Undo
from vitae_ledger.ledger.rules.ruling import Action, CharacterAction
from vitae_ledger.ledger.rules.state import Character, Traits
from vitae_ledger.options import TIME_FORMAT, Options
from vitae_ledger.queries import log
from vitae_ledger.queries.reader import Reader

UNDO_SECONDS = 120
_ENTRIES_A_LOOK = 50


def _not_allowed(cause: str, remedy: str = "Ask the Storyteller.") -> Refusal:
    return Refusal(cause, "not_allowed", remedy)


def _age(entry: Entry) -> float:
    return time.time() - calendar.timegm(time.strptime(entry.recorded_at, TIME_FORMAT))


class Permissions:
    def __init__(self, reader: Reader, recorder: Recorder) -> None:
        self._reader, self._viewer, self._history = reader, reader.viewer, reader.history
        self._recorder = recorder

    def propose(self, action: Action, options: Options) -> Proposal:
        if self._viewer.role == "table" and not isinstance(action, Dispute):
            raise _not_allowed("Without a seat, you can only read and dispute.", "Ask the Storyteller for a seat.")
        if CATALOGUE[action.command].players == "never":
            raise _not_allowed("That is not for a player to record.", f"Only a Storyteller can use `{action.command}`.")
        if options.back_dated or options.dry_run:
            raise _not_allowed("A player records only what happens now, with no trial run.")
        if isinstance(action, Dispute):
            self._known_entry(action.entry)
            return self._recorder.propose(replace(action, by_player=True), Placing())
        return self._undo(action) if isinstance(action, Undo) else self._play(action)

    def _known_entry(self, number: int) -> Entry:
        return self._history.entry(log.known(self._reader, number).entry)

    def _play(self, typed: Action) -> Proposal:
        characters = self._history.present().characters
        action, added = bind(typed, self._viewer.names(characters.values()))
        others = [who for who in action.reads if not self._viewer.owns(characters[who])]
        acting = (action.who,) if isinstance(action, CharacterAction) else action.subjects[:1]
        for who in action.subjects if action.shown_by_character else acting:
            if who in others:
                raise _not_allowed(f"{characters[who].name} is not your character.")
        if isinstance(action, Initiative):
            action = self._joining_a_fight(action)
        if not self._needs_approval(action):
            return self._recorder.propose(action, Placing(), added)
        self._check_as_seen(action, added)
        trusted = self._viewer.person is not None and self._viewer.person.trusted
        if trusted and not others:
            return self._recorder.propose(action, Placing(), added)
        return self._recorder.request(action, added)

    def _joining_a_fight(self, action: Initiative) -> Initiative:
        if not action.names or action.out or action.dice is not None:
            raise _not_allowed(
                "A player can only join a running fight, with the ledger's die.", "Give just your character's name."
            )
        present = self._history.present()
        titles = {key: side.title for key, side in self._reader.scenes(present).items()} if action.scene else {}
        for character in map(present.characters.__getitem__, action.names):
            if action.scene and find(action.scene, titles, "side scene") != character.scene:
                raise _not_allowed(f"{character.name} is in another scene.")
            if not present.clock.turn_in(character.scene):
                raise _not_allowed(f"There is no fight for {character.name} to join.")
            if character.initiative:
                raise _not_allowed(f"{character.name} has rolled initiative in this fight already.")
        # The rules would look for the title among the scenes that they cannot see, too.
        return replace(action, scene="")

    def _needs_approval(self, action: Action) -> bool:
        command = CATALOGUE[action.command]
        given = (getattr(action, field.attribute) for field in command.fields if field.needs_approval)
        if any(value is not None and value is not False for value in given):
            return True
        if command.players == "if-owed":
            return all(
                owed.roll != command.name for owed in self._history.present().characters[action.subjects[0]].owed
            )
        return command.players == "request"

    def _check_as_seen(self, action: Action, added: Added) -> None:
        """Whether a closed donor has the blood is for the approval to find out."""
        state = self._reader.known_state(action.reads)
        if isinstance(action, Attack) and action.target not in state.characters:
            # Their own side of it is tried against anybody at all.
            state.characters[action.target] = Character(action.target, Traits("the target"))
            action = Attack(
                action.who, action.target, action.weapon, action.roll, action.pool, willpower=action.willpower
            )
        if all(who in state.characters for who in action.reads):
            declare(state, action, added, "0", lambda pool: (5,) * pool)

    def _undo(self, action: Undo) -> Proposal:
        if action.entry is None and not action.bare:
            raise _not_allowed("A player can take back only one entry at a time.")
        target = self._newest_own() if action.entry is None else self._known_entry(action.entry)
        amendments = Amendments(self._history.stream, target.number - 1, target.number, self._history.head)
        if not self._reader.clearance.is_their_own(target) or isinstance(target.action, Undo):
            raise _not_allowed(f"#{target.number} is not yours to take back.", "You can `dispute` it.")
        if _age(target) > UNDO_SECONDS:
            raise _not_allowed(f"#{target.number} is more than two minutes old.", "You can `dispute` it.")
        if target.added.thrown:
            raise _not_allowed(f"The ledger threw dice in #{target.number}.", "You can `dispute` it.")
        if target.request and (settled := amendments.settlement(target)) and settled.way != "withdrawn":
            raise _not_allowed(f"A Storyteller has answered request #{target.number}.")
        proposal = self._recorder.propose(Undo(target.number), Placing())
        if not self._changes_only_their_own(proposal):
            raise _not_allowed(f"Later entries depend on #{target.number}.", "You can `dispute` it.")
        return proposal

    def _newest_own(self) -> Entry:
        stream = self._history.stream
        for upto in range(stream.head, 0, -_ENTRIES_A_LOOK):
            after = max(0, upto - _ENTRIES_A_LOOK)
            amendments, entries = Amendments(stream, after, upto, stream.head), list(stream.entries(after, upto))
            for entry in reversed(entries):
                own = self._reader.clearance.is_their_own(entry) and not isinstance(entry.action, Undo)
                if own and amendments.status(entry.number) == "stands":
                    return entry
            if _age(entries[0]) > UNDO_SECONDS:
                break
        raise _not_allowed("You have recorded nothing in the last two minutes.", "You can `dispute` an older entry.")

    def _changes_only_their_own(self, proposal: Proposal) -> bool:
        assert proposal.entry.correction
        touched = set(proposal.entry.correction.present.characters)
        for change in proposal.changes:
            if change.revision.status == change.was.status:
                touched.update(change.revision.events)
            elif change.was.entry.added.thrown:
                # Voiding a roll would be a way to throw it again.
                return False
            else:
                touched.update(event.who for event in (*change.was.events, *change.now))
        self._reader.loader.characters(touched)
        return all(map(self._reader.clearance.owns, touched))
