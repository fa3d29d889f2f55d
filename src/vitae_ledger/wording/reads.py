"""The answer to each command that reads, as lines."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vitae_ledger.answers import AnyView, Attempt, Bond, LogEntry, SceneView, SeatView, Statement, Status, Why
from vitae_ledger.ledger.remedies import Terms
from vitae_ledger.wording import journal, lives, replays, torpor
from vitae_ledger.wording.audience import Audience
from vitae_ledger.wording.characters import in_brief, nobody, reminders, sheet, traits
from vitae_ledger.wording.lines import GAP, Line, Text, boxed, each


class Question(Struct, frozen=True):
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


def clock(status: Status, *, of_a_scene: bool = False) -> list[Line]:
    """`of_a_scene` is for the status of one side scene, whose night, turn and order are that scene's."""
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
        more = [*order, *(_scene(side) + _its_fight(side) for side in status.scenes)]
    return [Line(" · ".join(parts), "title"), *each(more)]


def _scene(side: SceneView) -> str:
    if side.past and side.date:
        return f"Scene in the past: {side.title} · night of {side.date}"
    return f"Side scene: {side.title}"


def _its_fight(side: SceneView) -> str:
    return (f" · turn {side.turn}" if side.turn else "") + (f" · {_order(side.order)}" if side.order else "")


def _order(names: list[str]) -> str:
    return f"Order: {', '.join(names)}" + (f" ({names[-1]} declares first)" if names[1:] else "")


def _status(found: Status, asked: Question) -> Iterator[Line]:
    yield from (*clock(found, of_a_scene="scene" in asked.values), GAP)
    audience = asked.audience
    for view in found.characters:
        dots = each([traits(view)], "quiet") if "name" in asked.values else []
        yield in_brief(view) if asked.values.get("brief") else sheet(view, dots + each(reminders(view, audience)))
    if not found.characters:
        # An answer about one player or one scene says nothing of the others.
        complete = audience.sees_everything and not asked.values.keys() & {"player", "scene"}
        advice = asked.terms.word(" `add` a character.") if complete and not audience.looks_back else ""
        yield Line(nobody(replace(audience, sees_everything=complete)) + advice)


def _sleeper(view: AnyView, status: Status, audience: Audience) -> Iterator[Line]:
    if not (count := torpor.countdown(view, audience)):
        return
    under = [Line(cells=[*([count.slept] if count.slept else []), Text(count.outlook)])]
    under += each([count.roll and f"Awakening: 1 blood (has {view.blood}), {count.roll}"])
    under += each(["Blood bound: may dream of the regnant."] if view.id in status.dreamers else [])
    yield Line(count.since, "quiet", cells=[Text(view.name, "strong")], under=under)


def _countdown(found: Status, asked: Question) -> list[Line]:
    sleepers = [line for view in found.characters for line in _sleeper(view, found, asked.audience)]
    nothing = Line(torpor.no_countdown(asked.audience, of_one="name" in asked.values))
    return [*clock(found), GAP, *(sleepers or [nothing])]


def _awakenings(attempts: list[Attempt], asked: Question) -> Iterator[Line]:
    for attempt in attempts:
        dice = f" (dice: {' '.join(map(str, attempt.dice))})" if attempt.dice else ""
        yield Line(f"{attempt.date}  {attempt.name} {torpor.result(attempt)}{dice}", "strong", attempt.entry)
    if not attempts:
        yield Line(torpor.no_attempt(asked.audience, of_one="name" in asked.values))


def _why(found: Why, asked: Question) -> list[Line]:
    track = found.character.track or ""
    causes = [
        Line(
            f"#{cause.entry} {cause.headline}",
            label=boxed(track[cause.box - 1]) if cause.box else "",
            cells=[Text(cause.what, width=13 if cause.box else 17)],
        )
        for cause in lives.causes(found)
    ]
    return [sheet(found.character, causes or [Line(lives.no_cause(found.character))])]


def _blood(found: Statement, asked: Question) -> Iterator[Line]:
    yield Line(f"The blood of {found.character.name}", "title")
    if not found.lines:
        yield Line(lives.NO_BLOOD)
        return
    table = [("", "Night", "Change", "Pool", "")]
    table += [
        (f"#{line.entry}", str(line.date), f"{line.change:+}", str(line.balance), line.headline) for line in found.lines
    ]
    for_numbers, for_nights = (max(len(row[column]) for row in table) for column in (0, 1))
    for number, night, change, pool, headline in table:
        figures = f"{number:<{for_numbers}}  {night:<{for_nights}}  {change:>6}  {pool:>4}"
        yield Line(headline, cells=[Text(figures, "figures", len(figures))])


def _bonds(bonds: list[Bond], asked: Question) -> list[Line]:
    return each([lives.bond(bond, asked.audience) for bond in bonds] or [lives.NO_BOND])


def _seats(seats: list[SeatView], asked: Question) -> Iterator[Line]:
    for seat in seats:
        role = "Storyteller" if seat.role == "storyteller" else "trusted player" if seat.trusted else "player"
        yield Line(f"{seat.name}: {role}" + (f" of {', '.join(seat.characters)}" if seat.characters else ""))
    if not seats:
        yield Line(asked.terms.word("Nobody has a seat yet. `seat NAME` gives one."))


def _log(entries: Iterable[LogEntry], asked: Question) -> Iterator[Line]:
    a_page = isinstance(entries, list) and "limit" not in asked.values and len(entries) == asked.page
    if a_page and next(iter(entries)).entry > 1:
        yield Line(asked.terms.word(f"The newest {asked.page}. {{limit}} or {{all}} shows more."), "quiet")
    listed = journal.log(entries, alone=bool(asked.values.get("mine")))
    pending, first = asked.values.get("pending"), next(listed, None)
    yield first or Line("No entry matches.")
    yield from listed
    if first and pending and asked.audience.sees_everything:
        advice = "`approve` and `decline` take several, like 5,7-9, or {all}. {dry-run} shows what would come of it."
        yield Line(asked.terms.word(advice), "quiet")


# By command.
READS: dict[str, Callable[[Any, Question], Iterable[Line]]] = {
    "status": _status,
    "countdown": _countdown,
    "awakenings": _awakenings,
    "why": _why,
    "blood": _blood,
    "bonds": _bonds,
    "log": _log,
    "show": lambda found, asked: journal.record(found, asked.terms),
    "replay": lambda story, asked: replays.replay(story, brief=asked.values.get("brief", False)),
    "seats": _seats,
}
