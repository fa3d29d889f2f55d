"""Declaring, reading and writing the projections' tables: column types, the keys stored in them, and `Rows`.

migrations/ creates the tables, and a test checks that it agrees with these declarations.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import NODEFAULT, Struct, field
from sqlalchemy import (
    Column,
    ColumnElement,
    CompoundSelect,
    Connection,
    Dialect,
    FromClause,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Select,
    Table,
    Text,
    TypeDecorator,
    bindparam,
    cast,
    func,
    select,
)

from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.format.entries import Place

T = TypeVar("T")
Query = Select[Any] | CompoundSelect[Any]
Values = Mapping[str, Any]
_OnConflict = Literal["fail", "keep", "replace"]
metadata = MetaData()
_DIGITS = 10
_PADDED = f"%0{_DIGITS}d"
# An index on PostgreSQL takes no very long value.
_LONGEST_KEY = 100
PAST_EVERY_PLACE = "9" * _DIGITS


class DamagedProjections(StorageError):
    """The projections hold wrong data, which `rebuild` mends."""


def damaged() -> StorageError:
    """Return the `DamagedProjections` error, with its usual message, for the caller to raise."""
    return DamagedProjections("The projections are damaged. `rebuild` makes them anew from the entries.")


@contextmanager
def wrong_values_as_damage() -> Iterator[None]:
    """Report a value of the wrong type as `DamagedProjections`, since SQLite returns whatever a damaged row holds."""
    try:
        yield
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        raise damaged() from error


def table(name: str, *parts: Column[Any] | Index) -> Table:
    """Declare a projection's table. Its first column, which also begins its primary key, is `chronicle`."""
    # Without a rowid, SQLite would rather scan a chronicle's rows by the primary key than use another index.
    indexed = any(isinstance(part, Index) for part in parts)
    return Table(name, metadata, Column("chronicle", Text, primary_key=True), *parts, sqlite_with_rowid=indexed)


class TypedText(TypeDecorator[str]):
    """A column of text that users typed, stored with Python's backslash escapes for what a database cannot hold.

    PostgreSQL holds no NUL, and in a database with an older encoding only ASCII is safe.
    """

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value and not getattr(dialect, "holds_unicode", True):
            return value.encode("unicode_escape").decode()
        return value and value.replace("\\", "\\\\").replace("\0", "\\x00")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and str.encode(value, "ascii", "backslashreplace").decode("unicode_escape")


class Json(TypeDecorator[Any]):
    """A column that stores a struct of type `kind` as JSON.

    It is always read back as a struct, since equal structs can differ as JSON.
    """

    impl = LargeBinary
    cache_ok = True

    def __init__(self, kind: type) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes:
        return msgspec.json.encode(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return decoded(value, self.kind)


def struct_without(kind: type[Struct], *names: str, **retyped: type[Struct]) -> type[Struct]:
    """Return a struct type like `kind`, without the fields in `names`, and with new types for those in `retyped`.

    It describes the JSON that is left once some fields have columns of their own.
    """
    kept = [
        (
            one.name,
            retyped.get(one.name, one.type),
            one.default if one.default_factory is NODEFAULT else field(default_factory=one.default_factory),
        )
        for one in msgspec.structs.fields(kind)
        if one.name not in names
    ]
    return msgspec.defstruct(kind.__name__, kept, omit_defaults=True)


def search_key(folded: str) -> str:
    """Return a short ASCII form of a text, which any index can hold. Different texts can share a key."""
    return folded[:_LONGEST_KEY].encode("unicode_escape").decode().replace("\\", "~")


def place_key(place: Place) -> str:
    """Encode a place as a string of digits that sorts as the place does, in any collation."""
    return _PADDED * len(place) % place


def place_of(key: Any) -> Place:
    """Decode a `place_key`."""
    if not (isinstance(key, str) and key.isdecimal()):
        raise damaged()
    if len(key) == _DIGITS:
        return (int(key),)
    return tuple(int(key[start : start + _DIGITS]) for start in range(0, len(key), _DIGITS))


def anchor_of(key: ColumnElement[str]) -> ColumnElement[int]:
    """Return SQL for the first number of a `place_key`. Every entry at that place or later has at least that number."""
    return cast(func.substr(key, 1, _DIGITS), Integer)


def decoded(value: Any, kind: type[T]) -> T:
    """Decode stored JSON as `kind`, or raise `DamagedProjections`."""
    try:
        return msgspec.json.decode(value, type=kind)
    except (msgspec.DecodeError, TypeError, UnicodeError):
        raise damaged() from None


def converted(value: Any, kind: type[T]) -> T:
    """Convert stored values to `kind`, or raise `DamagedProjections`."""
    with wrong_values_as_damage():
        return msgspec.convert(value, kind)


def among(column: ColumnElement[Any], values: Collection[Any]) -> ColumnElement[bool]:
    """Return SQL's `column IN (values)`.

    A long list is written inline, since engines limit the number of parameters.
    """
    listed = bindparam(None, list(values), column.type, expanding=True, literal_execute=len(values) > 100)
    return column.in_(listed)


class Rows:
    """Reads and writes the projections on one connection, keeping every statement to one chronicle's rows."""

    def __init__(self, connection: Connection, chronicle: str) -> None:
        self.connection = connection
        self.chronicle = chronicle

    def select(self, table: FromClause, *columns: Any) -> Select[Any]:
        """Build a query for this chronicle's rows in `table`. `all` or `values` runs it."""
        return select(*columns).select_from(table).where(table.c.chronicle == self.chronicle)

    def all(self, query: Query) -> list[tuple[Any, ...]]:
        with wrong_values_as_damage():
            return list(map(tuple, self.connection.execute(query).all()))

    def values(self, query: Query) -> list[Any]:
        """Run a query of one column, and return that column's values."""
        return [value for (value,) in self.all(query)]

    def update(self, table: Table, *conditions: ColumnElement[bool], **values: Any) -> int:
        """Set `values` in the rows that meet the conditions, and return how many rows did."""
        statement = table.update().where(table.c.chronicle == self.chronicle, *conditions).values(**values)
        return self.connection.execute(statement).rowcount

    def delete(self, table: Table, *conditions: ColumnElement[bool]) -> None:
        self.connection.execute(table.delete().where(table.c.chronicle == self.chronicle, *conditions))

    def insert(self, table: Table, rows: Sequence[Values], on_conflict: _OnConflict = "fail") -> None:
        if not rows:
            return
        # Each engine has its own class for ON CONFLICT, and the other's would take long to import.
        statement = import_module(f"sqlalchemy.dialects.{self.connection.dialect.name}").insert(table)
        if on_conflict == "keep":
            statement = statement.on_conflict_do_nothing()
        elif on_conflict == "replace":
            new = {name: statement.excluded[name] for name in rows[0]}
            statement = statement.on_conflict_do_update(index_elements=table.primary_key, set_=new)
        self.connection.execute(statement, [{"chronicle": self.chronicle, **row} for row in rows])
