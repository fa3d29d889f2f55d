"""One chronicle's rows in the projections' tables, read and written by column name."""

from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from typing import Any, Literal

from sqlalchemy import ColumnElement, CompoundSelect, Connection, FromClause, Select, Table, bindparam, select

from vitae_ledger.projections.tables import wrong_values_as_damage

Query = Select[Any] | CompoundSelect[Any]
Values = Mapping[str, Any]
_IfThere = Literal["fail", "keep", "replace"]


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

    def insert(self, table: Table, rows: Sequence[Values], if_there: _IfThere = "fail") -> None:
        if not rows:
            return
        # Each engine has its own class for ON CONFLICT, and the other's would take long to import.
        statement = import_module(f"sqlalchemy.dialects.{self.connection.dialect.name}").insert(table)
        if if_there == "keep":
            statement = statement.on_conflict_do_nothing()
        elif if_there == "replace":
            new = {name: statement.excluded[name] for name in rows[0]}
            statement = statement.on_conflict_do_update(index_elements=table.primary_key, set_=new)
        self.connection.execute(statement, [{"chronicle": self.chronicle, **row} for row in rows])
