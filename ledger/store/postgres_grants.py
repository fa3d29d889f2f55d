"""Keeping the owners and grants of a ledger's tables. PostgreSQL forgets both when a table is dropped and recreated."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import psycopg
from psycopg.errors import InsufficientPrivilege

# Names come quoted, ready for a statement. A table comes before its sequences, which follow it to a new owner.
_OBJECTS = """
    SELECT oid, CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END AS kind, oid::regclass::text,
        relowner::regrole::text, ARRAY(SELECT quote_ident(attname) FROM pg_attribute
            WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)
    FROM pg_class WHERE relkind IN ('r', 'S') AND relnamespace = quote_ident(current_schema)::regnamespace
    UNION ALL
    SELECT oid, 'FUNCTION', oid::regprocedure::text, proowner::regrole::text, '{}'
    FROM pg_proc WHERE pronamespace = quote_ident(current_schema)::regnamespace
    ORDER BY kind DESC
"""
# Until something is granted on a table, its list is NULL, which stands for its owner's rights.
_GRANTS = """
    SELECT oid, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, privilege_type, part, is_grantable
    FROM (
        SELECT oid, '', coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner))
        FROM pg_class
        UNION ALL
        SELECT attrelid, quote_ident(attname), attacl FROM pg_attribute WHERE NOT attisdropped
    ) AS lists (oid, part, list), aclexplode(list)
    WHERE oid = ANY(%s::oid[])
"""


class _Grant(NamedTuple):
    role: str
    privilege: str
    # Empty for the whole table.
    column: str = ""
    with_option: bool = False


class _SchemaObject(NamedTuple):
    """A table, sequence or function in the ledger's schema."""

    oid: int
    kind: str
    name: str
    owner: str
    columns: list[str]
    # A grant with the grant option is also listed without it, so that these sets can be intersected.
    grants: set[_Grant]


@contextmanager
def keeping_grants(connection: psycopg.Connection[Any]) -> Iterator[None]:
    """Give each object that the block recreates its old owner and grants.

    An object that is new gets the owner of the entries' table, and the grants that all the projections share.
    """
    before = _objects(connection)
    yield
    if not (entries := before.get("stored_events")):
        return
    for made in _objects(connection).values():
        old = before.get(made.name)
        if old is None:
            _grant(connection, made, _grants_for_new(made, before.values()))
        elif old.oid == made.oid:
            continue
        else:
            # Default privileges must not open a table that had been closed to someone.
            for role in {grant.role for grant in made.grants} - {made.owner}:
                connection.execute(f"REVOKE ALL ON {made.kind} {made.name} FROM {role}".encode())
            _grant(connection, made, old.grants)
        owner = (old or entries).owner
        if owner != made.owner:
            # A schema's owner may drop another user's table, but not give one away. Then the grants must suffice.
            with suppress(InsufficientPrivilege), connection.transaction():
                connection.execute(f"ALTER {made.kind} {made.name} OWNER TO {owner}".encode())


def _objects(connection: psycopg.Connection[Any]) -> dict[str, _SchemaObject]:
    """Return the objects in the current schema, by name, with their grants."""
    found = {
        oid: _SchemaObject(oid, kind, name, owner, columns, set())
        for oid, kind, name, owner, columns in connection.execute(_OBJECTS)
    }
    for oid, role, privilege, column, with_option in connection.execute(_GRANTS, [list(found)]):
        found[oid].grants.update({_Grant(role, privilege, column), _Grant(role, privilege, column, with_option)})
    return {one.name: one for one in found.values()}


def _grants_for_new(made: _SchemaObject, before: Collection[_SchemaObject]) -> set[_Grant]:
    """Return the grants for an object that did not exist before: those that every projection had.

    A user who was let into only a few projections therefore gains nothing.
    """
    # A backup of the entries is only for their owner.
    if made.kind == "FUNCTION" or (made.kind == "TABLE" and made.name.startswith("stored_events_schema_")):
        return set()
    projections = [one for one in before if one.columns[:1] == ["chronicle"]]
    # The first schema had no projections.
    models = projections or [one for one in before if one.name == "stored_snapshots"]
    common = set.intersection(*(one.grants for one in models)) if models else set()
    if made.kind == "SEQUENCE":
        return {grant._replace(privilege="USAGE", column="") for grant in common if grant.privilege == "INSERT"}
    return common


def _grant(connection: psycopg.Connection[Any], made: _SchemaObject, grants: set[_Grant]) -> None:
    statements = [
        f"GRANT {privilege} {column and f'({column})'} ON {made.kind} {made.name} TO {role}"
        + " WITH GRANT OPTION" * with_option
        for role, privilege, column, with_option in sorted(grants)
        if role != made.owner and column in ("", *made.columns)
    ]
    if statements:
        connection.execute("; ".join(statements).encode())
