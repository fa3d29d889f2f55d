"""The characters that were parsed from a file, in the one form that rosters and Foundry actors share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import asdict

from vitae_ledger import BadInput, CharacterView, Sheet
from vitae_ledger.ledger.errors import Advice
from vitae_ledger.ledger.limits import MAX_AMOUNT, MAX_BOXES, Amount, checked
from vitae_ledger.ledger.names import check_name, fold
from vitae_ledger.ledger.prose import first_few
from vitae_ledger.ledger.rules.state import Traits
from vitae_ledger.ledger.rules.track import WORST_FIRST, Track

DEFAULT_TRAITS = {key: value for key, value in asdict(Traits("")).items() if key != "name"}
# What a file can say of a character besides traits: the points left, and the number of marks of each severity.
POINTS = ("blood", "willpower_left", *WORST_FIRST)
MOST_NAMED = 12


@dataclass(frozen=True)
class ParsedCharacter:
    """One character from a file. `place` says where in the file, like "row 3".

    `values` has the traits and points that the file covers, with None for the default.
    """

    name: str
    place: str
    values: Mapping[str, Any]

    def __post_init__(self) -> None:
        # The rules make these checks too, but cannot say where in the file the fault is.
        check_name(self.name)
        Traits("").changed({"name": self.name, **self.traits})
        for key in POINTS:
            checked(self.values.get(key) or 0, Amount, key)
        if (marks := sum(self.values.get(severity) or 0 for severity in WORST_FIRST)) > MAX_BOXES:
            raise BadInput(f"{self.name} has {marks:,} wounds, and a track is limited to {MAX_BOXES} boxes.")

    @property
    def traits(self) -> dict[str, Any]:
        """The traits among `values`, with the defaults filled in."""
        covered = {key: value for key, value in self.values.items() if key in DEFAULT_TRAITS}
        return {key: DEFAULT_TRAITS[key] if value is None else value for key, value in covered.items()}

    def sheet(self, present: CharacterView | None = None) -> Sheet:
        """Return the `Sheet` to import.

        For an update, `present` is the character in the chronicle with the file's traits applied. It gives the size of
        a full pool, and the wounds that the file does not cover.
        """
        full = {"blood": present.max_blood, "willpower_left": present.max_willpower} if present else {}
        points = {key: full.get(key) if value is None else value for key, value in self.values.items()}
        wounds = {severity: points[severity] or 0 for severity in WORST_FIRST if severity in points}
        track = Track(**asdict(Track.parse(present.track if present else "")) | wounds)
        marks = track.drawn(0) if wounds else None
        return Sheet(self.name, self.traits, points.get("blood"), marks, points.get("willpower_left"))

    def __str__(self) -> str:
        stated = [
            f"{key.replace('_', ' ')} {_in_words(value)}"
            for key, value in self.values.items()
            if value not in (None, "", ())
        ]
        return f"{self.name} ({self.place}): {', '.join(stated) or 'only the name'}."


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "+".join(value) if isinstance(value, tuple) else str(value)


@dataclass
class ParsedFile:
    """The characters in a file, and remarks on whatever in it was not read."""

    characters: dict[str, ParsedCharacter] = field(default_factory=dict)  # By folded name.
    passed_over: list[Advice] = field(default_factory=list)
    from_foundry: bool = False

    def add(self, character: ParsedCharacter) -> None:
        """Add a character. Raises `BadInput` for a repeated name, or for too many characters."""
        first = self.characters.setdefault(fold(character.name), character)
        if first is not character:
            raise BadInput(f"{character.name} is listed twice: see also {first.place}.")
        if len(self.characters) > MAX_AMOUNT:
            raise BadInput(f"The limit is {MAX_AMOUNT:,} characters in one import.")

    def pass_over(self, what: str, which: Iterable[str], remedy: str = "") -> None:
        """Add a remark like "Unknown columns: Haven and Sire.", unless `which` is empty."""
        if names := list(which):
            shown = first_few([name[:80] for name in names[:MOST_NAMED]], len(names))
            self.passed_over.append(Advice(f"{what}: {shown}.", remedy))
