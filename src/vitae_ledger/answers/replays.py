"""What `replay` and `recap` return."""

from msgspec import Struct

from vitae_ledger.answers.characters import AnyView
from vitae_ledger.answers.entries import LogEntry
from vitae_ledger.answers.status import SceneView


class Frame(Struct, frozen=True):
    """One step of a replay: an entry, `beat`, with the characters that it changed.

    In a shortened replay, one frame can sum up a run of entries.
    """

    beat: LogEntry
    turn: int
    # The characters whom the entry changed, and the ids of those who left.
    characters: list[AnyView]
    left: list[str]
    # The characters who changed or left, as they were just before the entry.
    before: list[AnyView] = []
    # How many entries the frame sums up.
    stands_for: int = 1
    upto: int = 0  # The number of the last of those entries.
    # The number of the entry that this one replaces or was put after, or else `upto`.
    spot: int = 0


class RecapLine(Struct, frozen=True):
    """One line of a recap, ready to be read aloud."""

    text: str
    # The numbers of the entries that the line is about.
    entries: list[int]


class Tally(Struct, frozen=True):
    """One character's totals over several game sessions. A figure that the viewer may not see is None."""

    id: str
    name: str
    blood_gained: int | None
    # All the blood that left the pool, whether it was spent or drained.
    blood_spent: int | None
    levels_taken: int | None
    nights_in_torpor: int | None
    rulings_disputed: int
    rulings_overturned: int


class Recap(Struct, frozen=True):
    """A short account of one or more game sessions, to be read aloud before the next."""

    heading: str
    lines: list[RecapLine]
    # Empty unless the recap covers a range of game sessions or the whole chronicle.
    tally: list[Tally]


class Replay(Struct, frozen=True):
    """Some game sessions or a side scene, entry by entry, with the characters at the opening and the close."""

    title: str
    session: int | None  # None: the whole chronicle.
    as_seen: bool
    opening: list[AnyView]
    frames: list[Frame]
    last: int | None = None  # The last game session, where the replay covers several.
    closing: list[AnyView] = []
    scene: str = ""  # The title, where the replay is of one side scene.
    # The scenes that were played in the past during these game sessions.
    scenes: list[SceneView] = []
    # Where the replay is read in parts: the `part` to ask for next, or None at the end.
    next_part: int | None = None
    # With `brief`: the parts of its `Recap`.
    recap_heading: str = ""
    recap: list[RecapLine] = []
    tally: list[Tally] = []
