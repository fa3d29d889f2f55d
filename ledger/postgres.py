"""A ledger in a PostgreSQL database. Needs the `postgres` extra."""

from typing import Any, cast

import psycopg
from eventsourcing.persistence import InfrastructureFactory
from eventsourcing.postgres import PostgresFactory
from eventsourcing.utils import Environment
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from vitae_ledger.ledger.database import LOCK_TIMEOUT_SECONDS, Database
from vitae_ledger.ledger.errors import BadInput, StorageError

_CONNECT_TIMEOUT_SECONDS = 10


class PostgresDatabase(Database):
    dialect = "postgresql+psycopg"
    placeholder = "%s"
    driver_error = psycopg.Error

    def __init__(self, url: str) -> None:
        # libpq quotes the part that it cannot read, and takes the tail of an unescaped password for a host.
        unreadable = BadInput(
            "The PostgreSQL URL cannot be understood. Write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "and percent-encode any @, /, ? or % in its parts."
        )
        credentials = url.partition("://")[2].rpartition("@")[0]
        if any(sign in credentials for sign in "@/?"):
            raise unreadable
        try:
            self._options: dict[str, Any] = {
                "connect_timeout": _CONNECT_TIMEOUT_SECONDS,
                **conninfo_to_dict(url),
            }
        except (psycopg.Error, UnicodeError):
            raise unreadable from None
        # The library writes to `public`, so the migrations and projections must too.
        self._options["options"] = f"{self._options.get('options', '')} -c search_path=public"

    def __str__(self) -> str:
        host, port, name = (self._options.get(key, "") for key in ("host", "port", "dbname"))
        return f"postgresql://{host}{port and ':'}{port}/{name}"

    def connect(self) -> psycopg.Connection:
        return psycopg.connect(**self._options)

    def factory(self, env: Environment) -> InfrastructureFactory:
        env.update(dict.fromkeys(("POSTGRES_DBNAME", "POSTGRES_HOST", "POSTGRES_USER", "POSTGRES_PASSWORD"), ""))
        env.update(
            POSTGRES_POOL_SIZE="1",
            POSTGRES_CONNECT_TIMEOUT="1",
            POSTGRES_LOCK_TIMEOUT=str(LOCK_TIMEOUT_SECONDS),
            POSTGRES_IDLE_IN_TRANSACTION_SESSION_TIMEOUT=str(LOCK_TIMEOUT_SECONDS),
        )
        factory = PostgresFactory(env)
        # The library takes no URL, and would drop sslmode and the like.
        options = cast(dict[str, Any], factory.datastore.pool.kwargs)
        for key in ("dbname", "host", "port", "user", "password"):
            del options[key]
        options.update(self._options)
        return factory  # type: ignore[return-value]

    def schema_version(self) -> str | None:
        with self.errors(), self.connect() as connection:
            names = ["alembic_version", "stored_events", "vitae_refuse_change"]
            found = connection.execute(
                "SELECT relname FROM pg_class WHERE relname = ANY(%(names)s) AND relnamespace = 'public'::regnamespace"
                " UNION SELECT proname FROM pg_proc WHERE proname = ANY(%(names)s)",
                {"names": names},
            ).fetchall()
            if not found:
                return None
            if ("vitae_refuse_change",) not in found:
                raise StorageError(f"{self} belongs to another program. Give Vitae a database of its own.")
            version = connection.execute("SELECT version_num FROM alembic_version").fetchone()
            return str(version and version[0])

    def check_integrity(self) -> None:
        """That is the server's job."""

    def back_up(self, label: str) -> None:
        copy = sql.Identifier(f"stored_events_{label.replace('-', '_')}")
        with self.errors(), self.connect() as connection:
            connection.execute("LOCK TABLE alembic_version")
            connection.execute(sql.SQL("CREATE TABLE IF NOT EXISTS {} AS TABLE stored_events").format(copy))

    def explain(self, error: BaseException) -> str:
        password = self._options.get("password")
        message = super().explain(error)
        return message.replace(password, "***") if password else message
