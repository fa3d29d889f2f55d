"""The projection of each character's present state, whether in play or retired."""

from collections.abc import Collection
from typing import Any

import msgspec
from msgspec.structs import asdict
from sqlalchemy import (
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    LargeBinary,
    Select,
    Text,
    and_,
    false,
    literal,
    null,
    type_coerce,
)

from vitae_ledger.ledger.rules.state import Character, State, Traits
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.projections.indexes import aliases, position
from vitae_ledger.projections.indexes.position import positions
from vitae_ledger.projections.projection import CharacterMessage, Projection
from vitae_ledger.projections.tables import (
    Json,
    Rows,
    TypedText,
    Values,
    among,
    converted,
    damaged,
    decoded,
    struct_without,
    table,
)
from vitae_ledger.projections.torpor_countdown import TORPOR, torpor_countdown

# The fields that have columns: of the traits, of the track, and of the character itself.
_TRAITS = "name", "kind"
_MARKS = Track.__struct_fields__
_OWN = "blood", "willpower", "staked", "dead", "retired"
# All the other fields go in the column `sheet`. It is JSON, so that a new trait needs no migration.
_Sheet = struct_without(Character, "id", "track", "torpor", *_OWN, traits=struct_without(Traits, *_TRAITS))

health_tracks = table(
    "health_tracks",
    Column("who", Text, primary_key=True),
    Column("name", TypedText, nullable=False),
    Column("kind", TypedText, nullable=False),
    Column("aggravated", Integer, nullable=False),
    Column("lethal", Integer, nullable=False),
    Column("bashing", Integer, nullable=False),
    Column("blood", Integer, nullable=False),
    Column("willpower", Integer, nullable=False),
    Column("staked", Boolean, nullable=False),
    Column("dead", Boolean, nullable=False),
    Column("retired", Boolean, nullable=False),
    Column("sheet", Json(_Sheet), nullable=False),
    Index("health_tracks_in_play", "chronicle", "retired"),
)
_READ = (*(health_tracks.c[name] for name in ("who", *_TRAITS, *_MARKS, *_OWN)), *torpor_countdown.c[TORPOR])
_WITH_TORPOR = health_tracks.outerjoin(
    torpor_countdown, and_(*(key == torpor_countdown.c[key.name] for key in health_tracks.primary_key))
)


class HealthTracks(Projection):
    table = health_tracks
    handles = (CharacterMessage,)

    def __init__(self) -> None:
        self._changed: dict[str, Character | None] = {}

    def handle(self, message: CharacterMessage) -> None:
        self._changed[message.who] = message.after

    def write(self, rows: Rows) -> None:
        if erased := [who for who, character in self._changed.items() if character is None]:
            rows.delete(health_tracks, among(health_tracks.c.who, erased))
        rows.insert(health_tracks, [_row(one) for one in self._changed.values() if one], on_conflict="replace")


def _row(character: Character) -> Values:
    return {
        "who": character.id,
        **{name: getattr(character.traits, name) for name in _TRAITS},
        **asdict(character.track),
        **{name: getattr(character, name) for name in _OWN},
        "sheet": msgspec.convert(character, _Sheet, from_attributes=True),
    }


def _character(stored_sheet: bytes, *values: Any) -> Character:
    """Rebuild a character from a row of `_select`. Raises `DamagedProjections` if the values make no sense."""
    row = {column.name: value for column, value in zip(_READ, values, strict=True)}

    def part(names: tuple[str, ...]) -> Values:
        return {name: row[name] for name in names}

    sheet = asdict(decoded(stored_sheet, _Sheet))
    parts = {
        "id": row["who"],
        "traits": {**asdict(sheet["traits"]), **part(_TRAITS)},
        "track": part(_MARKS),
        "torpor": None if row["cause"] is None else part(TORPOR),
    }
    character = converted({**sheet, **parts, **part(_OWN)}, Character)
    if min(part(_MARKS).values()) < 0 or character.track.marked > character.boxes:
        raise damaged()
    return character


def _select(rows: Rows) -> Select[Any]:
    sheet = type_coerce(health_tracks.c.sheet, LargeBinary)
    return rows.select(health_tracks, sheet, *_READ).select_from(_WITH_TORPOR)


def present(rows: Rows, *, with_retired: bool = False) -> State:
    """Return the present state. With `with_retired`, its `gone` holds the retired characters."""
    cast = _select(rows) if with_retired else _select(rows).where(health_tracks.c.retired == false())
    # In one query, so that the characters and the clock are of one moment.
    blanks = [null()] * len(_READ)
    setting = rows.select(positions, type_coerce(positions.c.setting, LargeBinary), *blanks, positions.c.position)
    found = rows.all(cast.add_columns(literal(0)).union_all(setting))
    state = next((position.state_of(row[-1], row[0]) for row in found if row[-1]), None)
    if state is None:
        raise damaged()
    for character in (_character(*row[:-1]) for row in found if not row[-1]):
        if not character.retired and character.traits.kind not in state.rules.kinds:
            raise damaged()
        (state.gone if character.retired else state.characters)[character.id] = character
    return state


def _matching(rows: Rows, condition: ColumnElement[bool]) -> list[Character]:
    return [_character(*row) for row in rows.all(_select(rows).where(condition))]


def characters(rows: Rows, ids: Collection[str]) -> dict[str, Character]:
    """Return the characters with these ids, in play or retired. Any whom a correction erased is left out."""
    return {character.id: character for character in _matching(rows, among(health_tracks.c.who, ids))}


def retired_called(rows: Rows, words: Collection[str]) -> list[Character]:
    """Return the retired characters whom a typed name could mean, and perhaps others. `words` must be folded."""
    return [one for one in _matching(rows, health_tracks.c.who.in_(aliases.called(rows, words))) if one.retired]


def names(rows: Rows, ids: Collection[str] | None = None) -> dict[str, str]:
    """Return the names of these characters, or of all, by id.

    A character whom a correction erased has their last known name.
    """
    now = rows.select(health_tracks, literal(1), literal(0), health_tracks.c.who, health_tracks.c.name)
    given = aliases.aliases.c
    former = rows.select(aliases.aliases, literal(0), given.entry, given.who, given.name)
    if ids is not None:
        now, former = now.where(among(health_tracks.c.who, ids)), former.where(among(given.who, ids))
    return {who: name for _, _, who, name in sorted(rows.all(now.union_all(former)))}
