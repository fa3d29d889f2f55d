"""Keeping the projections up to date with the entries: catching up, rebuilding and verifying."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from sqlalchemy import Connection

from vitae_ledger.ledger.errors import DamagedEntry, Refusal, StorageError
from vitae_ledger.ledger.format.entries import MILESTONE
from vitae_ledger.ledger.progress import Progress
from vitae_ledger.ledger.store.spool import temporary_file_errors
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.projections.database import ProjectionDatabase, copy_chronicle, first_difference
from vitae_ledger.projections.indexes import position, search_cache
from vitae_ledger.projections.indexes.position import POSITION_SEEN
from vitae_ledger.projections.runner import Batch, project
from vitae_ledger.projections.tables import DamagedProjections, Rows, metadata

_ENTRIES_A_BATCH = 40 * MILESTONE
_ENTRIES_TO_ANALYSE = 10_000
# The fixed cost of writing a batch and rolling it back, measured in entries whose rows could be copied in that time.
_COST_OF_A_ROLLBACK = 200


class Projector:
    """Gives readers one chronicle's projections, caught up to the newest entry.

    It uses the ledger's own tables where it can. Inside a transaction, each read projects the unsaved entries into
    them, and then rolls back. It falls back on a scratch copy where the ledger cannot be written, another writer has
    moved the tables on, or the roll-backs have come to cost more than a copy.
    """

    def __init__(
        self, timeline: Timeline, progress: Progress, in_transaction: Callable[[], bool] = lambda: False
    ) -> None:
        self._in_transaction = in_transaction
        self._timeline = timeline
        self._chronicle = timeline.stream.chronicle
        self._progress = progress
        self._stored: ProjectionDatabase | None = None
        # The scratch copy, and the head and seal that it has reached.
        self._scratch: ProjectionDatabase | None = None
        self._scratch_at = 0, ""
        # The database that was last caught up, and the head and seal at the time.
        self._caught_up: tuple[ProjectionDatabase, int, str] | None = None
        # What this transaction has spent on writing its unsaved entries and rolling them back.
        self._rollback_cost = 0

    def close(self) -> None:
        self.drop_scratch()
        if self._stored:
            self._stored.close()
            self._stored = None

    def drop_scratch(self) -> None:
        """Drop the scratch copy, and all else that may have been built on unsaved entries."""
        self._caught_up, self._rollback_cost = None, 0
        if self._scratch:
            self._scratch.close()
            self._scratch = None

    @contextmanager
    def reading(self, *, again: bool = False) -> Iterator[Connection]:
        """Yield a connection to tables that hold every entry up to the head. Be brief, and read no entries inside.

        A read of up-to-date tables writes nothing, and holds no lock between queries. If a query meets entries that
        another process has projected since, the timeline is refreshed to include them. That cannot happen inside a
        transaction. `again` says that the caller has just read the tables, which saves a query for their position.
        """
        timeline = self._timeline
        with ExitStack() as held:
            if self._in_transaction() and (connection := self._stored_in_a_transaction(held)):
                yield connection
                return
            if again and self._caught_up and self._caught_up[1:] == (timeline.head, timeline.stream.seal):
                tables = self._caught_up[0]
            else:
                tables = self.caught_up()
            connection = held.enter_context(tables.connected())
            # The connection may last have seen entries that were then rolled back.
            connection.info.pop(POSITION_SEEN, None)
            yield connection
            seen = connection.info.pop(POSITION_SEEN, None)
        if isinstance(seen, int) and seen > timeline.head:
            self._see_entries_up_to(seen)

    def caught_up(self) -> ProjectionDatabase:
        """Project any new entries, and return the database that holds them: the ledger, or else the scratch copy."""
        timeline, tables = self._timeline, None
        if not self._in_transaction() and (stored := self._stored_tables()) and not self._scratch:
            with _suppress_storage_errors():
                self._catch_up(stored)
                tables = stored
        tables = tables or self._scratch_caught_up()
        self._caught_up = tables, timeline.head, timeline.stream.seal
        return tables

    def write_cache(self, write: Callable[[Rows], None]) -> bool:
        """Call `write` in a transaction on the tables that were last caught up, and return whether that was saved.

        Nothing is saved if the tables cannot be written, or inside a transaction, whose entries may yet be rolled back.
        """
        if self._caught_up and not self._in_transaction():
            with _suppress_storage_errors(), self._caught_up[0].writing() as connection:
                write(Rows(connection, self._chronicle))
                return True
        return False

    def _stored_in_a_transaction(self, held: ExitStack) -> Connection | None:
        """Return a connection to the ledger's tables, with the unsaved entries written until `held` rolls them back.

        Returns None if the caller should use the scratch copy instead.
        """
        stream, stored = self._timeline.stream, self._stored_tables()
        unsaved = stream.head - stream.saved
        if unsaved:
            self._rollback_cost += unsaved + _COST_OF_A_ROLLBACK
        if not stored or self._scratch or unsaved > _ENTRIES_A_BATCH or self._rollback_cost > stream.saved:
            return None
        with _suppress_storage_errors(), ExitStack() as opened:
            self._catch_up(stored, stream.saved)
            batch = (
                project(stream, self._timeline.seen_at(stream.saved), stream.saved, stream.head) if unsaved else None
            )
            connection = opened.enter_context(stored.writing(keep=False) if batch else stored.reading())
            rows = Rows(connection, self._chronicle)
            at_the_head = batch.write(rows) if batch else position.current(rows) == stream.saved
            if at_the_head:
                held.enter_context(opened.pop_all())
                return connection
        return None

    def _scratch_caught_up(self) -> ProjectionDatabase:
        """Return the scratch copy, caught up to the head.

        It starts as a copy of the stored tables, if they can be read.
        """
        stream = self._timeline.stream
        # A backup may have been copied over the ledger.
        if self._scratch and self._scratch_at != (stream.head, stream.seal) and not stream.holds(*self._scratch_at):
            self.drop_scratch()
        if self._scratch is None:
            with _suppress_storage_errors(but=DamagedProjections):
                self._scratch = self._copy_of_stored()
            # If the file itself is damaged there, `rebuild` cannot mend it. The entries may be sound, so start empty.
            self._scratch = self._scratch or ProjectionDatabase.scratch()
        self._catch_up(self._scratch)
        self._scratch_at = stream.head, stream.seal
        return self._scratch

    def rebuild(self) -> None:
        """Recompute the chronicle's projections from its entries, and mend its snapshots.

        All the rows are computed first and then written in one transaction, so a rebuild that fails loses nothing.
        """
        self.drop_scratch()
        timeline = self._timeline
        if (store := timeline.stream.store) and store.unmigrated:
            raise store.unmigrated
        if not (stored := self._stored_tables()):
            return
        stored.recreate_malformed()
        starts, state = range(0, timeline.head, _ENTRIES_A_BATCH), timeline.opening()
        with temporary_file_errors(), tempfile.TemporaryFile() as spool:
            for start in starts:
                stop = min(start + _ENTRIES_A_BATCH, timeline.head)
                pickle.dump(project(timeline.stream, state, start, stop, timeline.snapshots.mend), spool)
                self._progress("Projecting", stop, timeline.head)
            timeline.snapshots.save()
            timeline.snapshots.drop_orphans()
            spool.seek(0)
            self._replace_with(stored, (pickle.load(spool) for _ in starts))
        if timeline.head >= _ENTRIES_TO_ANALYSE:
            stored.analyse()

    def _replace_with(self, stored: ProjectionDatabase, batches: Iterator[Batch]) -> None:
        with stored.writing() as connection:
            rows = Rows(connection, self._chronicle)
            for table in metadata.sorted_tables:
                rows.delete(table)
            for batch in batches:
                batch.write(rows)
                self._progress("Saving", batch.stop, self._timeline.head)

    def verify(self) -> None:
        """Raise `Refusal` unless the stored projections equal those that are computed afresh from the entries."""
        if (stored := self._stored_tables()) and (malformed := stored.malformed()):
            raise Refusal(f"The table {malformed[0].name} is missing or altered. `rebuild` mends it.")
        try:
            self._compare()
        except DamagedProjections as fault:
            raise Refusal(str(fault)) from None

    def _compare(self) -> None:
        with closing(self._copy_of_stored()) as kept, closing(ProjectionDatabase.scratch()) as fresh:
            self._catch_up(kept)
            self._catch_up(fresh)
            with kept.reading() as ours, fresh.reading() as right:
                # The search cache checks its own rows as it reads them.
                for table in (table for table in metadata.sorted_tables if table not in search_cache.TABLES):
                    if wrong := first_difference(ours, right, table, self._chronicle):
                        where = f" at entry #{wrong[1]}" if table.columns[1].name == "entry" else ""
                        raise Refusal(
                            f"The projection {table.name} differs from the entries{where}. `rebuild` mends it."
                        )

    def _stored_tables(self) -> ProjectionDatabase | None:
        """Return the ledger's own projections, or None if the ledger does not exist yet or has an older schema."""
        store = self._timeline.stream.store
        if not store or store.unmigrated:
            return None
        self._stored = self._stored or ProjectionDatabase.stored_in(store.database)
        return self._stored

    def _copy_of_stored(self) -> ProjectionDatabase:
        """Return a new scratch database with a copy of the chronicle's stored rows, if those can be built on."""
        scratch, stream = ProjectionDatabase.scratch(), self._timeline.stream
        with ExitStack() as on_failure:
            on_failure.callback(scratch.close)
            if stored := self._stored_tables():
                with stored.reading() as source, scratch.writing() as target:
                    # Tables that another writer has moved on are no base for a transaction.
                    if not self._in_transaction() or position.current(Rows(source, self._chronicle)) <= stream.saved:
                        copy_chronicle(source, target, self._chronicle)
            on_failure.pop_all()
        return scratch

    def _catch_up(self, target: ProjectionDatabase, upto: int | None = None) -> None:
        """Project entries into `target`, a batch to a transaction, until it reaches the head, or at least `upto`."""
        timeline = self._timeline
        with target.connected() as connection:
            reached = position.current(Rows(connection, self._chronicle))
        state, began = None, reached
        while (reached != timeline.head) if upto is None else (reached < upto):
            if reached > timeline.head:
                self._see_entries_up_to(reached)
                continue
            state = state or timeline.seen_at(reached)
            batch = project(timeline.stream, state, reached, min(reached + _ENTRIES_A_BATCH, upto or timeline.head))
            with target.writing() as connection:
                rows = Rows(connection, self._chronicle)
                if batch.write(rows):
                    reached = batch.stop
                else:
                    # Another process got there first, so carry on from where it left off.
                    reached, state = position.current(rows), None
            self._progress("Projecting", reached, timeline.head)
        if reached - began >= _ENTRIES_TO_ANALYSE:
            target.analyse()

    def _see_entries_up_to(self, reached: int) -> None:
        """Refresh the timeline, since the projections have got ahead of it.

        Raises if it still lacks entry `reached`.
        """
        timeline = self._timeline
        if not self._in_transaction():
            timeline.refresh()
        if reached > timeline.head:
            raise DamagedProjections(
                f"Entry #{timeline.head + 1} is missing, though the projections have seen up to #{reached}. "
                "Use a backup if entries were lost; otherwise `rebuild` mends it."
            )


@contextmanager
def _suppress_storage_errors(but: type[StorageError] = DamagedEntry) -> Iterator[None]:
    """Suppress a failure of the ledger's own tables, since reading can go on with a scratch copy.

    `DamagedEntry` and `but` are still raised.
    """
    try:
        yield
    except StorageError as error:
        if isinstance(error, (DamagedEntry, but)):
            raise
