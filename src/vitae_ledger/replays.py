"""What a caller gets back from `replay`. The fields are the keys of the JSON output."""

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
