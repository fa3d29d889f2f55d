"""Creating and migrating a ledger's tables with Alembic, which is slow to import and so is loaded only by `upgrade`."""

from contextlib import ExitStack
from pathlib import Path
from threading import Lock

from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.store.database import HEAD_SCHEMA, Database

# Oldest first. The file versions/v0002_projections.py is revision 0002.
REVISIONS = tuple(sorted(file.name[1:5] for file in Path(__file__).with_name("versions").glob("v[0-9]*_*.py")))
# Alembic keeps the connection that it is migrating in a global, so two threads would migrate each other's ledgers.
_ALEMBIC = Lock()


def check_known(database: Database, version: str) -> None:
    """Raise `StorageError` unless `version` is a schema version that this release knows."""
    if version in REVISIONS:
        return
    if version.isascii() and version.isdigit() and version > REVISIONS[-1]:
        raise StorageError(
            f"{database} was written by a newer release (schema {version}). Upgrade Vitae, and restart it."
        )
    raise StorageError(f"{database} is damaged, or from a newer release: its schema's version is unknown.")


def upgrade(database: Database, revision: str = "head") -> None:
    """Create or migrate a ledger's tables, in one transaction. A ledger with an older schema is backed up first."""
    import sqlalchemy
    from alembic import command
    from alembic.config import Config
    from alembic.runtime.migration import MigrationContext

    engine = sqlalchemy.create_engine(f"{database.dialect}://", creator=database.connect, poolclass=sqlalchemy.NullPool)
    with database.errors(), ExitStack() as backup:
        try:
            with engine.begin() as connection:
                migrating = connection.connection.driver_connection
                database.begin_migration(migrating)
                # Read under the lock, so that only one of several racing processes migrates and makes a backup.
                found = MigrationContext.configure(connection).get_current_revision()
                if found == HEAD_SCHEMA:
                    return
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
                with database.keeping_grants(migrating):
                    if found:
                        check_known(database, found)
                        backup.enter_context(database.backed_up(f"schema-{found}", migrating))
                    with _ALEMBIC:
                        command.upgrade(config, revision)
        except sqlalchemy.exc.DBAPIError as error:
            raise error.orig or error from None
