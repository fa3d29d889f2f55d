"""The health track, and the ways in which damage is marked on it."""

from typing import Literal, get_args

from msgspec import Struct

from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.limits import MAX_BOXES

Severity = Literal["bashing", "lethal", "aggravated"]
Level = Literal["bruised", "hurt", "injured", "wounded", "mauled", "crippled", "incapacitated"]
ExtraBox = Literal["bruised", "hurt", "injured", "wounded", "mauled", "crippled"]

LEVELS: tuple[Level, ...] = get_args(Level)
WORST_FIRST: tuple[Severity, ...] = ("aggravated", "lethal", "bashing")
SHORT_SEVERITIES = {"b": "bashing", "l": "lethal", "a": "aggravated", "agg": "aggravated"}


class Track(Struct, frozen=True, omit_defaults=True, gc=False):
    """The marks on a health track, or the difference between two tracks.

    Marks are always sorted worst first, so three counts describe them. The number of boxes is the character's.
    """

    aggravated: int = 0
    lethal: int = 0
    bashing: int = 0

    @classmethod
    def parse(cls, marks: str) -> "Track":
        """Parse a drawn track, like "*XX/..."."""
        if set(marks) - set("*Xx/."):
            raise BadInput(
                f"'{marks[:60]}' is no health track.",
                "not_a_track",
                "Use * for aggravated, X for lethal, / for bashing and . for an empty box.",
            )
        if len(marks) > MAX_BOXES:
            raise BadInput(
                f"The track has {len(marks):,} boxes, and the limit is {MAX_BOXES}.", "past_limit", limit=MAX_BOXES
            )
        return cls(marks.count("*"), marks.upper().count("X"), marks.count("/"))

    @classmethod
    def of(cls, severity: Severity, levels: int = 1) -> "Track":
        return cls(**{severity: levels})

    def __add__(self, other: "Track") -> "Track":
        return Track(self.aggravated + other.aggravated, self.lethal + other.lethal, self.bashing + other.bashing)

    def __sub__(self, other: "Track") -> "Track":
        return Track(self.aggravated - other.aggravated, self.lethal - other.lethal, self.bashing - other.bashing)

    def __getitem__(self, severity: Severity) -> int:
        marks: int = getattr(self, severity)
        return marks

    @property
    def marked(self) -> int:
        return self.aggravated + self.lethal + self.bashing

    def drawn(self, boxes: int) -> str:
        """Return the track as text, like "*XX/...", with a dot for each empty box."""
        return ("*" * self.aggravated + "X" * self.lethal + "/" * self.bashing).ljust(boxes, ".")

    def fitted(self, boxes: int) -> "Track":
        """Return the track cut down to at most `boxes` marks, dropping the lightest first."""
        aggravated = min(self.aggravated, boxes)
        lethal = min(self.lethal, boxes - aggravated)
        return Track(aggravated, lethal, min(self.bashing, boxes - aggravated - lethal))

    def lightest(self, levels: int) -> "Track":
        """Return up to `levels` of the marks in the order that they heal: bashing, then lethal. Never aggravated."""
        bashing = min(levels, self.bashing)
        return Track(0, min(levels - bashing, self.lethal), bashing)

    def pushed_down(self, severity: Severity, boxes: int, levels: int = 1) -> "Track":
        """Return the track with new marks added, which push the lightest ones off the end if it overflows."""
        return (self + Track.of(severity, levels)).fitted(boxes)

    def overwritten(self, severity: Severity, boxes: int) -> "Track":
        """Return the track with one new mark in place of the worst lighter one, or added if none is lighter."""
        for lighter in WORST_FIRST[WORST_FIRST.index(severity) + 1 :]:
            if self[lighter]:
                return self.upgraded(lighter, severity)
        return self.pushed_down(severity, boxes)

    def upgraded(self, old: Severity, new: Severity) -> "Track":
        """Return the track with one `old` mark turned into a `new` one."""
        return self - Track.of(old) + Track.of(new)


UNHURT = Track()
