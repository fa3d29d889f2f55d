"""`Handle`: the methods with which one viewer records in a chronicle and reads it."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, Unpack

from msgspec.structs import replace

from vitae_ledger.answers import (
    Attempt,
    Bond,
    EntryRecord,
    Glance,
    Habits,
    LogEntry,
    Outcome,
    SeatView,
    Statement,
    Status,
    Why,
)
from vitae_ledger.answers.replays import Recap, Replay
from vitae_ledger.ledger.errors import BadInput, Refusal
from vitae_ledger.ledger.limits import checked
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.recording.options import Options, OptionValues
from vitae_ledger.recording.submission import Submission
from vitae_ledger.storage.open_chronicle import OpenChronicle
from vitae_ledger.visibility.viewer import Identity, Viewer

if TYPE_CHECKING:
    from vitae_ledger.queries.replay import PreparedReplay
    from vitae_ledger.redacted import QueryValues, View
    from vitae_ledger.redacted.view import ReaderCache

T = TypeVar("T")
At = int | datetime.date | None


class Handle:
    """One viewer's access to a chronicle: it records with that viewer's rights, and answers with what they may see.

    Every call sees all that anyone has recorded by then, and checks the seat afresh. The queries are imported lazily,
    since SQLAlchemy takes longer to load than a recording takes to run.
    """

    def __init__(self, chronicle: OpenChronicle, identity: Identity, origin: Handle | None = None) -> None:
        self._open = chronicle
        self._identity = identity
        self._origin = origin
        self.id = chronicle.id
        self.title = chronicle.title

    def _viewer(self) -> Viewer:
        return self._identity.among(self._open.refreshed().present().group)

    @property
    def entries(self) -> int:
        """The number of the newest entry."""
        return self._open.refreshed().head

    @property
    def seal(self) -> str:
        """The seal: the hash of the newest entry."""
        return self._open.refreshed().stream.seal

    @property
    def sees_everything(self) -> bool:
        return self._viewer().sees_everything

    @property
    def rules(self) -> Rules:
        """The rules in force, less any text that the viewer may not read."""
        return self._open.timeline.present().rules if self.sees_everything else self._read(lambda view: view.rules())

    @property
    def names(self) -> list[str]:
        """The names of the characters in play whom the viewer may see."""
        return list(self._viewer().names(self._open.timeline.present().characters.values()).values())

    @property
    def scenes(self) -> list[str]:
        """The titles of the open side scenes that the viewer may see, including scenes in the past."""

        def titles(view: View) -> list[str]:
            past = (moment.scene for moment in view.past_scenes())
            return [side.title for side in (*view.now.scenes().values(), *past) if side]

        return self._read(titles)

    @property
    def seat(self) -> SeatView | None:
        """The seat that this handle acts as, or None for the table and for a Storyteller with no seat."""
        seat = self._viewer().seat
        return next((view for view in self.seats() if view.name == seat), None)

    def seats(self) -> list[SeatView]:
        return self._read(lambda view: view.seats())

    def offers(self, scene: str | None = None) -> dict[str, list[str]]:
        """Return the commands that could work now, by character id. Commands that take no character are under ""."""
        from vitae_ledger.queries.glance import offers

        _check_types(str, scene=scene)
        return self._read(lambda view: offers(view, scene))

    def glance(self) -> Glance:
        """Return all that a live page shows. Handles on one `Chronicle` share a cache, so fifty cost about as one."""
        from vitae_ledger.queries.glance import glance

        return self._read(glance, shared=True)

    def submit(self, action: Action, options: Options | None = None, *, careful: bool = False) -> Outcome:
        """Record `action` as an entry, and return its outcome. Raise `NeedsConfirmation` if it needs consent first.

        With `careful`, consent is also needed wherever the page would ask for it.
        """
        submission = Submission(self._open, self._identity, action, options or Options(), careful=careful)
        return submission.submit(lambda: self._readers)

    def record(self, action: Action, **options: Unpack[OptionValues]) -> Outcome:
        """Record `action` as `submit` does, with the options given as keywords."""
        return self.submit(action, Options(**options))

    def atomically(self, work: Callable[[], T]) -> T:
        """Run `work` in one transaction, as `Ledger.atomically` does. Players are refused: they could discard rolls."""
        if not self.sees_everything:
            raise Refusal("A player records one entry at a time.", "not_allowed")
        return self._open.ledger.atomically(work)

    def status(
        self,
        name: str | Sequence[str] | None = None,
        *,
        player: str | None = None,
        scene: str | None = None,
        at: At = None,
        as_seen: bool = False,
        with_retired: bool = False,
        for_players: bool = False,
    ) -> Status:
        """Return the characters' health, blood and conditions: now, or just after the entry or night `at`."""
        from vitae_ledger.queries.characters import status

        wanted = [] if name is None else name if isinstance(name, list | tuple) else [name]
        names = [checked(one, str, "name") for one in wanted]
        _check_types(str, player=player, scene=scene)
        return self._read(lambda view: status(view, names, player, scene, at, as_seen, with_retired), for_players)

    def countdown(
        self, name: str | None = None, *, at: At = None, as_seen: bool = False, for_players: bool = False
    ) -> Status:
        """Return the status of only the characters in torpor, with their countdowns."""
        from vitae_ledger.queries.characters import countdown

        _check_types(str, name=name)
        return self._read(lambda view: countdown(view, name, at, as_seen), for_players)

    def awakenings(
        self, name: str | None = None, *, at: At = None, as_seen: bool = False, for_players: bool = False
    ) -> list[Attempt]:
        """Return every attempt to rise from torpor that is in the story, in story order."""
        from vitae_ledger.queries.characters import awakenings

        _check_types(str, name=name)
        return self._read(lambda view: awakenings(view, name, at, as_seen), for_players)

    def why(self, name: str, *, at: At = None, as_seen: bool = False, for_players: bool = False) -> Why:
        """Return the entry that caused each of a character's marked boxes, and their torpor, stake and death."""
        from vitae_ledger.queries.characters import why

        return self._read(lambda view: why(view, checked(name, str, "name"), at, as_seen), for_players)

    def blood(
        self, name: str, *, session: int | None = None, at: At = None, as_seen: bool = False, for_players: bool = False
    ) -> Statement:
        """Return every change to a character's blood pool, with the balance after each."""
        from vitae_ledger.queries.characters import statement

        _check_types(int, session=session)
        return self._read(lambda view: statement(view, checked(name, str, "name"), session, at, as_seen), for_players)

    def bonds(self, name: str | None = None, *, for_players: bool = False) -> list[Bond]:
        """Return the blood bonds: all of them, or those in which `name` is thrall or regnant."""
        from vitae_ledger.queries.characters import bonds

        _check_types(str, name=name)
        return self._read(lambda view: bonds(view, name), for_players)

    def habits(self, name: str) -> Habits:
        """Return the weapons and the hunting roll that a character has lately used or requested."""
        from vitae_ledger.queries.characters import habits

        return self._read(lambda view: habits(view, checked(name, str, "name")))

    def log(
        self,
        name: str | None = None,
        *,
        limit: int | None = 20,
        oldest: bool = False,
        story_order: bool = False,
        for_players: bool = False,
        **only: Unpack[QueryValues],
    ) -> list[LogEntry]:
        """Return the newest `limit` entries that match the filters, or with `oldest` the oldest. The newest is last.

        With `story_order`, a back-dated entry is listed at its place, and `after` and `before` go by place too.
        """
        from vitae_ledger.queries import log
        from vitae_ledger.redacted import Query

        query = checked(Query(name=name, story_order=story_order, **only), Query)
        most = _checked_limit(limit, "limit")
        return self._read(lambda view: (log.first if oldest else log.newest)(view, query, most), for_players)

    def whole_log(
        self, name: str | None = None, *, for_players: bool = False, **only: Unpack[QueryValues]
    ) -> Iterator[LogEntry]:
        """Yield every entry that matches the filters, oldest first, reading one page at a time."""
        from vitae_ledger.queries import log
        from vitae_ledger.redacted import Query

        query = checked(Query(name=name, **only), Query)
        query = replace(query, before=min(2**31 if query.before is None else query.before, self.entries + 1))

        def next_page(view: View) -> list[LogEntry]:
            return next(log.pages(view, query, newest_first=False), [])

        def entries_from(page: list[LogEntry]) -> Iterator[LogEntry]:
            nonlocal query
            while page:
                yield from page
                query = replace(query, after=page[-1].entry)
                page = self._read(next_page, for_players)

        # The first page is read now, so that a refusal comes before any output.
        return entries_from(self._read(next_page, for_players))

    def entry(self, number: int, *, for_players: bool = False) -> LogEntry | None:
        """Return the log entry with this number, or None if there is none or the viewer may not see it."""
        wanted = [checked(number, int, "entry")]
        return next(iter(self._read(lambda view: view.journal.numbered(wanted), for_players)), None)

    def entry_at(self, date: datetime.date, *, for_players: bool = False) -> LogEntry:
        """Return the log entry at which to open the log for `date`: the last one played that night, not back-dated."""
        from vitae_ledger.queries import log

        night = checked(date, datetime.date, "date")
        return self._read(lambda view: log.at_night(view, night), for_players)

    def show(self, entry: int, *, for_players: bool = False) -> EntryRecord:
        """Return one entry in full, with each later revision of it."""
        return self._read(lambda view: view.journal.show(checked(entry, int, "entry")), for_players)

    def replay(
        self,
        session: int | None = None,
        *,
        last: int | None = None,
        scene: str | None = None,
        whole: bool = False,
        as_seen: bool = False,
        brief: bool = False,
        for_players: bool = False,
        most_frames: int | None = None,
        part: int | None = None,
    ) -> Replay:
        """Replay a game session (by default the newest), the sessions up to `last`, a side `scene` or the `whole`.

        Each entry gives one frame. Past `most_frames`, the entries that matter most keep their frames, and each run
        of others shares one. The `whole` can be read a `part` at a time: 0, and then each `next_part`.
        A `brief` replay has the recap, and frames only for wounds, blows, deaths, torpors, stakes, public notes and
        new game sessions.
        """
        from vitae_ledger.queries.replay import of_a_part, replay

        _check_types(int, part=part)
        most = _checked_limit(most_frames, "most_frames")
        if part is not None:
            if not whole or (session, last, scene) != (None, None, None):
                raise BadInput("Only the whole chronicle is replayed in parts.", "conflicting_fields")
            return self._read(lambda view: of_a_part(view, part, as_seen=as_seen, brief=brief, most=most), for_players)
        prepare = _replay_preparer(session, last, scene, whole=whole, as_seen=as_seen)
        return self._read(lambda view: replay(view, prepare(view), brief=brief, most=most), for_players)

    def recap(
        self,
        session: int | None = None,
        *,
        last: int | None = None,
        scene: str | None = None,
        whole: bool = False,
        as_seen: bool = False,
        for_players: bool = False,
    ) -> Recap:
        """Return a short summary, to be read aloud, of what `replay` would cover with the same arguments."""
        from vitae_ledger.queries.replay import recap, recap_of_a_session

        prepare = _replay_preparer(session, last, scene, whole=whole, as_seen=as_seen)
        if session is not None and last is None and not (whole or as_seen):
            return self._read(lambda view: recap_of_a_session(view, session), for_players, shared=True)
        return self._read(lambda view: recap(view, prepare(view)), for_players)

    @cached_property
    def _readers(self) -> ReaderCache:
        from vitae_ledger.redacted.view import ReaderCache

        return self._origin._readers if self._origin else ReaderCache(self._open)

    def _read(self, question: Callable[[View], T], for_players: bool = False, *, shared: bool = False) -> T:
        """Run the query `question` on this viewer's view, or on the table's. With `shared`, use the shared cache."""
        return self._readers.ask(self._identity, question, as_the_table=for_players, shared=shared)


def _replay_preparer(
    session: int | None, last: int | None, scene: str | None, *, whole: bool, as_seen: bool
) -> Callable[[View], PreparedReplay]:
    """Check the arguments of a replay or recap, and return the function that prepares that replay from a view."""
    from vitae_ledger.queries.replay import sessions, side_scene

    _check_types(int, session=session, last=last)
    _check_types(str, scene=scene)
    if scene is None:
        return lambda view: sessions(view, session, last, whole=whole, as_seen=as_seen)
    if (session, last) != (None, None) or whole or as_seen:
        raise BadInput("", "conflicting_fields", "{in} replays one scene as it is now, so give nothing else.")
    return lambda view: side_scene(view, scene)


def _check_types(kind: type, **optional: object) -> None:
    """Raise `BadInput` for any keyword argument that is neither None nor of the type `kind`."""
    for name, value in optional.items():
        if value is not None:
            checked(value, kind, name)


def _checked_limit(number: int | None, name: str) -> int | None:
    if number is not None and checked(number, int, name) < 1:
        raise BadInput(f"{name} must be at least 1, or None.", "bad_value")
    return number
