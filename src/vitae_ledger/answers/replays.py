"""What a caller gets back from `replay` and `recap`. The fields are the keys of the JSON output."""

from msgspec import Struct

from vitae_ledger.answers import AnyView, LogEntry, SceneView


class Frame(Struct, frozen=True):
    beat: LogEntry
    turn: int
    # Those whom it changed, and the ids of those who left.
    characters: list[AnyView]
    left: list[str]
    # Both of those, as they were just before it.
    before: list[AnyView] = []
    stands_for: int = 1
    upto: int = 0  # The last entry that it stands for.
    # The entry that it replaces or was put after, or else `upto`.
    spot: int = 0


class RecapLine(Struct, frozen=True):
    text: str
    # The entries that it tells of.
    entries: list[int]


class Tally(Struct, frozen=True):
    """One character's figures over several game sessions. None is a figure that the viewer cannot see."""

    id: str
    name: str
    blood_gained: int | None
    # All that left the pool, whether it was used or drained.
    blood_spent: int | None
    levels_taken: int | None
    nights_in_torpor: int | None
    rulings_disputed: int
    rulings_overturned: int


class Recap(Struct, frozen=True):
    heading: str
    lines: list[RecapLine]
    # Empty but for a range of game sessions.
    tally: list[Tally]


class Replay(Struct, frozen=True):
    title: str
    session: int | None  # None: the whole chronicle.
    as_seen: bool
    opening: list[AnyView]
    frames: list[Frame]
    last: int | None = None  # The last game session, where it covers several.
    closing: list[AnyView] = []
    scene: str = ""  # The title, where it is of one side scene.
    # The scenes that were played in the past during it.
    scenes: list[SceneView] = []
    # Where it is read in parts: the `part` to ask for next, or None at the end.
    next_part: int | None = None
    # With `brief`: the parts of its `Recap`.
    recap_heading: str = ""
    recap: list[RecapLine] = []
    tally: list[Tally] = []
