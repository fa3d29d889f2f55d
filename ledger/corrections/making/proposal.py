"""An entry that is ready to append, and what it would do."""

from msgspec import Struct

from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change, MovedSession
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.ledger.rules.time.questions import Question
from vitae_ledger.ledger.timeline.amendments import CorrectedEntry


class Proposal(Struct):
    entry: Entry
    # The present, on either side of it.
    before: State
    after: State
    names: dict[str, str]
    changes: list[Change] = []
    asked: list[Question] = []
    # The entries that leave the story or come back into it, with their new status.
    moved: list[CorrectedEntry] = []
    # Those of them in which anyone may have died, slept or been staked, as they read until now.
    formerly: list[CorrectedEntry] = []
    moved_sessions: list[MovedSession] = []
    # For an entry that is put in the past: the state there, on either side of it.
    in_place: tuple[State, State] | None = None
    # For one that changes a scene in the past: its id, and how it ends on either side of the entry.
    in_scene: tuple[str, State, State] | None = None
    # By id, the titles of the side scenes that its changed and moved entries name or are held in.
    titles: dict[str, str] = {}
    # For an approval that goes at the end of a turn that is over: that turn's number.
    own_turn: int = 0

    def name(self, who: str) -> str:
        return self.names.get(who, "someone")

    def ends_in_scene(self, scene: str, before: State, after: State) -> None:
        """Note how a scene in the past ends without the entry, and with it."""
        self.in_scene = scene, before, after
        self.names |= before.names() | after.names()

    @property
    def advice(self) -> list[Advice]:
        return [advice for question in self.asked for advice in question.advice]

    @property
    def questions(self) -> list[tuple[str, str]]:
        """What the rules want agreed first, each with its code."""
        return [(question.code, question.text) for question in self.asked]
