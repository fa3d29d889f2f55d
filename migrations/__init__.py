"""Alembic owns every table. Importing this module costs nothing; `upgrade` loads Alembic."""

from pathlib import Path

from vitae_ledger.ledger.database import Database

# Oldest first. A test ties this to the files in versions/.
REVISIONS = ("0001", "0002")
_MIGRATION_LOCK = int.from_bytes(b"VITA")


def upgrade(database: Database, revision: str = "head") -> None:
    """In one transaction, and one process at a time."""
    import sqlalchemy
    from alembic import command
    from alembic.config import Config

    engine = sqlalchemy.create_engine(f"{database.dialect}://", creator=database.connect, poolclass=sqlalchemy.NullPool)
    with database.errors():
        try:
            with engine.begin() as connection:
                sqlite = database.dialect == "sqlite"
                lock = "BEGIN IMMEDIATE" if sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
                connection.exec_driver_sql(lock)
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
                command.upgrade(config, revision)
        except sqlalchemy.exc.DBAPIError as error:
            raise error.orig or error from None
