"""The answer to each command that reads, laid out as lines, and the texts that the page shares with those answers."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.answers import AnyView, Attempt, Bond, LogEntry, SceneView, SeatView, Statement, Status, Why
from vitae_ledger.ledger.errors import Terms
from vitae_ledger.ledger.prose import count
from vitae_ledger.wording.characters import (
    Audience,
    attempt_result,
    brief_line,
    countdown,
    no_attempt,
    no_characters,
    no_countdown,
    ratings_in_words,
    reminders,
    sheet_line,
)
from vitae_ledger.wording.dates import date_in_words
from vitae_ledger.wording.lines import GAP, Line, TextCell, boxed, text_lines
from vitae_ledger.wording.log_lines import log_lines, show_lines
from vitae_ledger.wording.replay_lines import replay_lines


class CauseRow(Struct, frozen=True):
    """One row of the answer to `why`: a marked box, the torpor, the stake or the death, and the entry behind it."""

    what: str
    entry: int
    headline: str
    # The box is counted from 1. `box` and `severity` are empty in a row that is not about a box.
    box: int = 0
    severity: str = ""


def cause_rows(why: Why) -> list[CauseRow]:
    boxes = [CauseRow(box.level.title(), box.entry, box.headline, box.box, box.severity) for box in why.boxes]
    others = {"Torpor": why.torpor, "Stake": why.stake, "Death": why.death}
    return boxes + [CauseRow(what, cause.entry, cause.headline) for what, cause in others.items() if cause]


def no_cause(view: AnyView) -> str:
    """Return the text for a `why` with no rows. It denies any wound only if the viewer sees that there is none."""
    unharmed = view.level == "unhurt" and view.state == "active" and not view.staked
    return "There is no wound, torpor or stake to explain." if unharmed else "There is no cause to show."


NO_BLOOD = "There is no change of blood to show."
NO_BOND = "There is no blood bond to show."


def earlier_blood(lines: int) -> str:
    """Return the note under a blood statement that leaves out this many earlier lines. It is empty for none."""
    return f"And {count(lines, 'earlier line')}. Go to a date to see those." if lines else ""


def bond_in_words(bond: Bond, audience: Audience) -> str:
    fading = f"a step fades on {audience.date(bond.fades_on)}" if bond.fades_on else "it holds while they have vitae"
    return f"{bond.thrall} is bound to {bond.regnant}: step {bond.step} of 3, and {fading}."


def moment_in_words(night: datetime.date, entry: int | None, audience: Audience, *, as_seen: bool) -> str:
    """Return a caption for the earlier moment that is shown: the end of a night, or just after an entry."""
    after = f", just after #{entry}" if entry else ""
    return f"As {'the table saw it' if as_seen else 'it stood'} on {audience.date(night)}{after}"


def scene_news(status: Status, ended: Iterable[str], moved: Iterable[tuple[str, str]], shown: str) -> Iterator[str]:
    """Yield what a page says when someone else has changed the scene that it shows.

    There is a sentence for each scene that has ended, and one for each character who has moved, or if nobody has, for
    the scene now `shown`. `ended` has titles. `moved` pairs a character's id with their new scene's id, which is empty
    for the main scene. A move is left out unless `status` has both the character and the scene.
    """
    places = {"": _place("the main scene", status.date)}
    places |= {side.id: _place(side.title, side.date or status.date) for side in status.scenes}
    names = {view.id: view.name for view in status.characters}
    yield from (f"{title} has ended." for title in dict.fromkeys(ended))
    if arrivals := [(who, scene) for who, scene in moved if who in names and scene in places]:
        yield from (f"{names[who]} is now in {places[scene]}." for who, scene in arrivals)
    elif shown in places:
        yield f"This is now {places[shown]}."


def _place(title: str, date: datetime.date) -> str:
    return f"{title}, on {date_in_words(date)}"


class ReadCommand(Struct, frozen=True):
    """A reading command as it was given: what the layout of its answer depends on, besides the answer itself."""

    # The command's arguments and options, by attribute.
    values: Mapping[str, Any]
    terms: Terms
    sees_everything: bool
    # How many entries `log` gives by default.
    page: int

    @property
    def audience(self) -> Audience:
        return Audience(
            sees_everything=self.sees_everything and not self.values.get("for_players"), looks_back="at" in self.values
        )


def clock_lines(status: Status, *, of_a_scene: bool = False) -> list[Line]:
    """Return the heading of a status: the title, night, game session and turn, then any order and side scenes.

    `of_a_scene` is for the status of one side scene, whose night, turn and order are that scene's.
    """
    parts = [status.title, f"night of {status.date}"]
    parts += [f"game session {status.session}"] if status.session else []
    parts += [f"turn {status.turn}"] if status.turn else []
    order = [_order(status.order)] if status.order else []
    if of_a_scene:
        titles = {view.scene for view in status.characters}
        more = [
            *(_scene(side) for side in status.scenes if side.title in titles or not status.scenes[1:]),
            *order,
        ]
    else:
        more = [*order, *(_scene(side) + _turn_and_order(side) for side in status.scenes)]
    return [Line(" · ".join(parts), "title"), *text_lines(more)]


def _scene(side: SceneView) -> str:
    if side.past and side.date:
        return f"Scene in the past: {side.title} · night of {side.date}"
    return f"Side scene: {side.title}"


def _turn_and_order(side: SceneView) -> str:
    return (f" · turn {side.turn}" if side.turn else "") + (f" · {_order(side.order)}" if side.order else "")


def _order(names: list[str]) -> str:
    return f"Order: {', '.join(names)}" + (f" ({names[-1]} declares first)" if names[1:] else "")


def _status(status: Status, command: ReadCommand) -> Iterator[Line]:
    yield from (*clock_lines(status, of_a_scene="scene" in command.values), GAP)
    audience = command.audience
    for view in status.characters:
        dots = text_lines([ratings_in_words(view)], "quiet") if "name" in command.values else []
        yield (
            brief_line(view)
            if command.values.get("brief")
            else sheet_line(view, dots + text_lines(reminders(view, audience)))
        )
    if not status.characters:
        # An answer about one player or one scene says nothing of the others.
        complete = audience.sees_everything and not command.values.keys() & {"player", "scene"}
        advice = command.terms.word(" `add` a character.") if complete and not audience.looks_back else ""
        yield Line(no_characters(replace(audience, sees_everything=complete)) + advice)


def _sleeper(view: AnyView, status: Status, audience: Audience) -> Iterator[Line]:
    if not (texts := countdown(view, audience)):
        return
    under = [Line(cells=[*([texts.slept] if texts.slept else []), TextCell(texts.outlook)])]
    under += text_lines([texts.roll and f"Awakening: 1 blood (has {view.blood}), {texts.roll}"])
    under += text_lines(["Blood bound: may dream of the regnant."] if view.id in status.dreamers else [])
    yield Line(texts.since, "quiet", cells=[TextCell(view.name, "strong")], under=under)


def _countdown(status: Status, command: ReadCommand) -> list[Line]:
    sleepers = [line for view in status.characters for line in _sleeper(view, status, command.audience)]
    nothing = Line(no_countdown(command.audience, of_one="name" in command.values))
    return [*clock_lines(status), GAP, *(sleepers or [nothing])]


def _awakenings(attempts: list[Attempt], command: ReadCommand) -> Iterator[Line]:
    for attempt in attempts:
        dice = f" (dice: {' '.join(map(str, attempt.dice))})" if attempt.dice else ""
        yield Line(f"{attempt.date}  {attempt.name} {attempt_result(attempt)}{dice}", "strong", attempt.entry)
    if not attempts:
        yield Line(no_attempt(command.audience, of_one="name" in command.values))


def _why(why: Why, command: ReadCommand) -> list[Line]:
    track = why.character.track or ""
    causes = [
        Line(
            f"#{cause.entry} {cause.headline}",
            label=boxed(track[cause.box - 1]) if cause.box else "",
            cells=[TextCell(cause.what, width=13 if cause.box else 17)],
        )
        for cause in cause_rows(why)
    ]
    return [sheet_line(why.character, causes or [Line(no_cause(why.character))])]


def _blood(statement: Statement, command: ReadCommand) -> Iterator[Line]:
    yield Line(f"The blood of {statement.character.name}", "title")
    if not statement.lines:
        yield Line(NO_BLOOD)
        return
    table = [("", "Night", "Change", "Pool", "")]
    table += [
        (f"#{line.entry}", str(line.date), f"{line.change:+}", str(line.balance), line.headline)
        for line in statement.lines
    ]
    for_numbers, for_nights = (max(len(row[column]) for row in table) for column in (0, 1))
    for number, night, change, pool, headline in table:
        figures = f"{number:<{for_numbers}}  {night:<{for_nights}}  {change:>6}  {pool:>4}"
        yield Line(headline, cells=[TextCell(figures, "figures", len(figures))])


def _bonds(bonds: list[Bond], command: ReadCommand) -> list[Line]:
    return text_lines([bond_in_words(bond, command.audience) for bond in bonds] or [NO_BOND])


def _seats(seats: list[SeatView], command: ReadCommand) -> Iterator[Line]:
    for seat in seats:
        role = "Storyteller" if seat.role == "storyteller" else "trusted player" if seat.trusted else "player"
        yield Line(f"{seat.name}: {role}" + (f" of {', '.join(seat.characters)}" if seat.characters else ""))
    if not seats:
        yield Line(command.terms.word("Nobody has a seat yet. `seat NAME` gives one."))


def _log(entries: Iterable[LogEntry], command: ReadCommand) -> Iterator[Line]:
    a_page = isinstance(entries, list) and "limit" not in command.values and len(entries) == command.page
    if a_page and next(iter(entries)).entry > 1:
        yield Line(command.terms.word(f"The newest {command.page}. {{limit}} or {{all}} shows more."), "quiet")
    listed = log_lines(entries, alone=bool(command.values.get("mine")))
    pending, first = command.values.get("pending"), next(listed, None)
    yield first or Line("No entry matches.")
    yield from listed
    if first and pending and command.audience.sees_everything:
        advice = "`approve` and `decline` take several, like 5,7-9, or {all}. {dry-run} shows what would come of it."
        yield Line(command.terms.word(advice), "quiet")


# By command's name, the function that lays out its answer.
LINES_BY_COMMAND: dict[str, Callable[[Any, ReadCommand], Iterable[Line]]] = {
    "status": _status,
    "countdown": _countdown,
    "awakenings": _awakenings,
    "why": _why,
    "blood": _blood,
    "bonds": _bonds,
    "log": _log,
    "show": lambda found, asked: show_lines(found, asked.terms),
    "replay": lambda story, asked: replay_lines(story, brief=asked.values.get("brief", False)),
    "seats": _seats,
}
