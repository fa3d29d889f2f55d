"""What the projections' tables are made of. migrations/ creates them, and a test holds the two to one shape."""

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
    """Damage that `rebuild` mends."""


def damaged() -> StorageError:
    return DamagedProjections("The projections are damaged. `rebuild` makes them anew from the entries.")


@contextmanager
def wrong_values_as_damage() -> Iterator[None]:
    """SQLite hands back whatever a damaged row holds, of any type."""
    try:
        yield
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        raise damaged() from error


def table(name: str, *parts: Column[Any] | Index) -> Table:
    # Without a rowid, SQLite would rather scan a chronicle's rows by the primary key than use another index.
    indexed = any(isinstance(part, Index) for part in parts)
    return Table(name, metadata, Column("chronicle", Text, primary_key=True), *parts, sqlite_with_rowid=indexed)


class TypedText(TypeDecorator[str]):
    """What users typed, with Python's backslash escapes for what a database's text may not hold.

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
    """A struct of one `kind`. It is read back as one, since equal structs can differ as JSON."""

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
    """The rest of a struct, once the fields that have columns are taken out."""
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
    """A form of a text, in plain ASCII, that any index can hold. Different texts can share one."""
    return folded[:_LONGEST_KEY].encode("unicode_escape").decode().replace("\\", "~")


def place_key(place: Place) -> str:
    """Sorts as the place does, in any collation."""
    return _PADDED * len(place) % place


def place_of(key: Any) -> Place:
    if not (isinstance(key, str) and key.isdecimal()):
        raise damaged()
    if len(key) == _DIGITS:
        return (int(key),)
    return tuple(int(key[start : start + _DIGITS]) for start in range(0, len(key), _DIGITS))


def anchor_of(key: ColumnElement[str]) -> ColumnElement[int]:
    """The first number of a place. Every entry at that place or later has at least this number."""
    return cast(func.substr(key, 1, _DIGITS), Integer)


def decoded(value: Any, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(value, type=kind)
    except (msgspec.DecodeError, TypeError, UnicodeError):
        raise damaged() from None


def converted(value: Any, kind: type[T]) -> T:
    with wrong_values_as_damage():
        return msgspec.convert(value, kind)


def among(column: ColumnElement[Any], values: Collection[Any]) -> ColumnElement[bool]:
    """SQL's IN, for any number of values."""
    listed = bindparam(None, list(values), column.type, expanding=True, literal_execute=len(values) > 100)
    return column.in_(listed)


class Rows:
    def __init__(self, connection: Connection, chronicle: str) -> None:
        self.connection = connection
        self.chronicle = chronicle

    def select(self, table: FromClause, *columns: Any) -> Select[Any]:
        return select(*columns).select_from(table).where(table.c.chronicle == self.chronicle)

    def all(self, query: Query) -> list[tuple[Any, ...]]:
        with wrong_values_as_damage():
            return list(map(tuple, self.connection.execute(query).all()))

    def values(self, query: Query) -> list[Any]:
        return [value for (value,) in self.all(query)]

    def update(self, table: Table, *conditions: ColumnElement[bool], **values: Any) -> int:
        """Returns how many rows met the conditions."""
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
