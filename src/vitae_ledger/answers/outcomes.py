"""What recording an action returns, or raises when it needs consent first."""

from collections.abc import Iterable

from msgspec import Struct

from vitae_ledger.answers.characters import AnyView
from vitae_ledger.answers.entries import LogEntry
from vitae_ledger.answers.sentences import DETAILS, Sentence, of_kind, texts
from vitae_ledger.ledger.errors import Advice, Unconfirmed
from vitae_ledger.ledger.format.entries import AnyEvent
from vitae_ledger.ledger.rules.events import Event, Rolled
from vitae_ledger.ledger.rules.rolls import ANY_ROLL


class RollView(Struct, frozen=True):
    """The dice and the result of the `roll` action."""

    dice: list[int]
    successes: int
    botch: bool

    @classmethod
    def among(cls, events: Iterable[Event]) -> "RollView | None":
        """Return the roll that a `roll` action made among these events, if any."""
        rolls = (event for event in events if isinstance(event, Rolled) and event.purpose == ANY_ROLL)
        return next((cls(list(roll.dice), roll.successes, roll.botch) for roll in rolls), None)


class Outcome(Struct, frozen=True):
    """What recording an action did, or in a preview or a dry run, what it would do."""

    entry: int
    command: str
    # All that the outcome says, beginning with what happened. The properties below are these texts, by kind.
    sentences: list[Sentence]
    events: list[AnyEvent] = []
    # The characters whom the entry touched, after and before it. One who is missing from a list was not in play then.
    characters: list[AnyView] = []
    before: list[AnyView] = []
    date: str = ""
    turn: int = 0  # In the main scene, or in the side scene whose turn or initiative this entry is.
    roll: RollView | None = None
    # For a correction: the later entries that it changes.
    revised: list[int] = []
    voided: list[int] = []
    advice: list[Advice] = []
    # Pass the token to `record` as `confirmed` to record exactly this outcome, with these dice.
    token: str = ""
    # `pending`: the entry is only a request. `private`: the table does not see it. `withheld`: some of its text is kept
    # from players, since it may name a secret character.
    pending: bool = False
    private: bool = False
    withheld: bool = False
    # For a Storyteller: whether the table sees the entry, but not all of its events or of its text.
    partly: bool = False
    # Whether the entry or some of its text is kept from the table, and `reveal` would show some player more.
    revealable: bool = False
    # The entry as the table reads it, if at all.
    told: LogEntry | None = None
    # `entries`: the number of each entry, where several were recorded or requests were answered. `left`: the requests
    # that the rules refused, which go on waiting.
    entries: list[int] = []
    left: list[int] = []
    # The approved requests for which the ledger threw dice.
    rolled: list[int] = []
    # For a new turn, a new game session or the passing of time: how many requests wait.
    waiting: int = 0
    # For the end of a scene in the past: the names of the characters whom `wake` would rouse.
    may_rise: list[str] = []

    @property
    def declared(self) -> Sentence:
        """The headline, as a `Sentence`."""
        return of_kind(self.sentences, "headline")[0]

    @property
    def headline(self) -> str:
        return self.declared.text

    @property
    def details(self) -> list[str]:
        """The texts of the results and rolls, and of each step where several entries were recorded."""
        return texts(self.sentences, *DETAILS)

    @property
    def consequences(self) -> list[str]:
        """The texts of a correction's net effect, of the later entries that change, and of what it discloses."""
        return texts(self.sentences, "effect", "later", "disclosed")

    @property
    def changed_pools(self) -> list[str]:
        """The texts about later rolls that are kept as thrown, though their dice pool has changed."""
        return texts(self.sentences, "pool")

    @property
    def moved(self) -> list[str]:
        """The texts about entries that leave the story or come back into it."""
        return texts(self.sentences, "moved")

    @property
    def visibility(self) -> list[str]:
        """The texts about what players are told or will see, where that is not simply the entry."""
        return texts(self.sentences, "secrecy", "told")

    @property
    def questions(self) -> list[str]:
        """The texts of what a Storyteller is asked before recording. A dry run and `yes` list them without asking."""
        return texts(self.sentences, "question")


class NeedsConfirmation(Unconfirmed):
    """Raised instead of recording when an action needs consent. `preview` is the outcome that it would have."""

    def __init__(self, cause: str, code: str, preview: Outcome) -> None:
        super().__init__(cause, code)
        self.preview = preview
