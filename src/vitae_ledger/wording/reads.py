"""The answer to each command that reads, as lines."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import Struct

from vitae_ledger.answers import AnyView, Attempt, Bond, LogEntry, SceneView, SeatView, Statement, Status, Why
from vitae_ledger.ledger.remedies import Terms
from vitae_ledger.text import count
from vitae_ledger.wording import journal, replays
from vitae_ledger.wording.characters import in_brief, reminders, sheet, traits
from vitae_ledger.wording.lines import GAP, Line, Progress, Text, boxed, each


class Question(Struct, frozen=True):
    # The command's arguments and options, by attribute.
    values: Mapping[str, Any]
    terms: Terms
    sees_everything: bool
    # How many entries `log` gives by default.
    page: int

    def if_complete(self, claim: str, otherwise: str) -> str:
        """An answer that is empty for a player proves nothing, since they know only of those whom they see whole."""
        return claim if self.sees_everything and not self.values.get("for_players") else otherwise


def clock(status: Status, *, of_a_scene: bool = False) -> list[Line]:
    """`of_a_scene` is for the status of one side scene, whose night, turn and order are that scene's."""
    parts = [status.title, f"night of {status.date}"]
    parts += [f"game session {status.session}"] if status.session else []
    parts += [f"turn {status.turn}"] if status.turn else []
    order = [_order(status.order)] if status.order else []
    if of_a_scene:
        titles = {view.scene for view in status.characters}
        more = [*(_scene(side) for side in status.scenes if side.title in titles or not status.scenes[1:]), *order]
    else:
        more = [*order, *(_scene(side) + _its_fight(side) for side in status.scenes)]
    return [Line(" · ".join(parts), "title"), *each(more)]


def _scene(side: SceneView) -> str:
    return f"Scene in the past: {side.title} · night of {side.date}" if side.past else f"Side scene: {side.title}"


def _its_fight(side: SceneView) -> str:
    return (f" · turn {side.turn}" if side.turn else "") + (f" · {_order(side.order)}" if side.order else "")


def _order(names: list[str]) -> str:
    return f"Order: {', '.join(names)}" + (f" ({names[-1]} declares first)" if names[1:] else "")


def _status(found: Status, asked: Question) -> Iterator[Line]:
    yield from (*clock(found, of_a_scene="scene" in asked.values), GAP)
    for view in found.characters:
        dots = each([traits(view)], "quiet") if "name" in asked.values else []
        yield in_brief(view) if asked.values.get("brief") else sheet(view, dots + each(reminders(view)))
    if not found.characters:
        nobody, narrowed = "There is nobody to show.", asked.values.keys() & {"player", "scene"}
        yet = asked.terms.word("Nobody is here yet. `add` a character.")
        yield Line(nobody if narrowed else asked.if_complete(yet, nobody))


def _sleeper(view: AnyView, status: Status) -> Iterator[Line]:
    if not (torpor := view.torpor):
        return
    under = []
    if torpor.rises_on and torpor.nights_left is not None:
        progress = Progress((status.date - torpor.since).days, (torpor.rises_on - torpor.since).days)
        left = f"in {count(torpor.nights_left, 'night')}" if torpor.nights_left else "the rest is over"
        roll = f"{count(torpor.dice, 'die', 'dice')} at difficulty {torpor.difficulty}"
        under.append(Line(cells=[progress, Text(f"may rise on {torpor.rises_on}, {left}")]))
        under.append(Line(f"Awakening: 1 blood (has {view.blood}), {roll}: {torpor.odds:.1%} a try"))
    # While nights are left, the first obstacle is the wait, which has just been told.
    if in_the_way := torpor.obstacles[1:] if torpor.nights_left else torpor.obstacles:
        under.append(Line(f"In the way: {'; '.join(in_the_way)}", "warning"))
    if view.id in status.dreamers:
        under.append(Line("Blood bound: may dream of the regnant."))
    yield Line(f"{torpor.cause}, since {torpor.since}", "quiet", cells=[Text(view.name, "strong")], under=under)


def _countdown(found: Status, asked: Question) -> list[Line]:
    sleepers = [line for view in found.characters for line in _sleeper(view, found)]
    nobody = "They are not in torpor." if "name" in asked.values else "Nobody is in torpor."
    return [*clock(found), GAP, *(sleepers or [Line(asked.if_complete(nobody, "There is no countdown to show."))])]


def _awakenings(attempts: list[Attempt], asked: Question) -> Iterator[Line]:
    for attempt in attempts:
        dice = f"{' '.join(map(str, attempt.dice))}: " if attempt.dice else ""
        roll = f" ({dice}{count(attempt.successes, 'success', 'successes')})" if attempt.outcome != "roused" else ""
        yield Line(f"{attempt.date}  {attempt.name}: {attempt.outcome}{roll}", "strong", attempt.entry)
    if not attempts:
        nobody = "They have not tried to awaken." if "name" in asked.values else "Nobody has tried to awaken."
        yield Line(asked.if_complete(nobody, "There is no attempt to show."))


def _why(found: Why, asked: Question) -> list[Line]:
    track = found.character.track or ""
    causes = [
        Line(f"#{box.entry} {box.headline}", label=boxed(track[box.box - 1]), cells=[Text(box.level.title(), width=13)])
        for box in found.boxes
    ]
    for label, cause in (("Torpor", found.torpor), ("Stake", found.stake), ("Death", found.death)):
        causes += [Line(f"#{cause.entry} {cause.headline}", cells=[Text(label, width=17)])] if cause else []
    nothing = asked.if_complete("No wound, torpor or stake to explain.", "There is no cause to show.")
    return [sheet(found.character, causes or [Line(nothing)])]


def _blood(found: Statement, asked: Question) -> Iterator[Line]:
    yield Line(f"The blood of {found.character.name}", "title")
    if not found.lines:
        yield Line("There is nothing to show.")
        return
    room = max(len(f"#{line.entry}") for line in found.lines)
    table = [("", "Night", "Change", "Pool", "")]
    table += [
        (f"#{line.entry}", str(line.date), f"{line.change:+}", str(line.balance), line.headline) for line in found.lines
    ]
    for number, night, change, pool, headline in table:
        figures = f"{number:<{room}}  {night:<10}  {change:>6}  {pool:>4}"
        yield Line(headline, cells=[Text(figures, "figures", len(figures))])


def _bonds(bonds: list[Bond], asked: Question) -> list[Line]:
    def fading(bond: Bond) -> str:
        return f"a step fades on {bond.fades_on}" if bond.fades_on else "it holds while they have vitae"

    told = (f"{bond.thrall} is bound to {bond.regnant}: step {bond.step} of 3, and {fading(bond)}." for bond in bonds)
    return each(told) or [Line("No blood bond to show.")]


def _seats(seats: list[SeatView], asked: Question) -> Iterator[Line]:
    for seat in seats:
        role = "Storyteller" if seat.role == "storyteller" else "trusted player" if seat.trusted else "player"
        yield Line(f"{seat.name}: {role}" + (f" of {', '.join(seat.characters)}" if seat.characters else ""))
    if not seats:
        yield Line(asked.terms.word("Nobody has a seat yet. `seat NAME` gives one."))


def _log(entries: Iterable[LogEntry], asked: Question) -> Iterator[Line]:
    a_page = isinstance(entries, list) and "limit" not in asked.values and len(entries) == asked.page
    if a_page and next(iter(entries)).entry > 1:
        yield Line(asked.terms.word(f"The newest {asked.page}. {{limit}} N or {{all}} shows more."), "quiet")
    listed = journal.log(entries, alone=bool(asked.values.get("mine")))
    pending, first = asked.values.get("pending"), next(listed, None)
    yield first or Line("No entry matches.")
    yield from listed
    if first and pending and asked.sees_everything and not asked.values.get("for_players"):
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
