"""Characters on a terminal: tracks as boxes, blood as a bar, and what changed."""

from collections.abc import Iterator, Sequence
from typing import Any

from vitae_ledger import AnyView, CharacterView, Outcome, Status
from vitae_ledger.cli.terminal.markup.text import FLAGS, flowed, padded, paint, shortened, width, wrapped
from vitae_ledger.text import count
from vitae_ledger.wording.characters import MOST_BOXES_DRAWN, boxed, description, health, points, reminders
from vitae_ledger.wording.journal import later_changes, when

STRUCK: dict[str, Any] = {"strikethrough": True, "dim": True}
# Their headlines name no character, so a track under one needs its name.
NAMING_NOBODY = ("undo", "redo", "night", "advance", "scene", "session", "rules", "hidden", "several")
_MARK_COLORS = {"*": "bright_magenta", "X": "bright_red", "/": "yellow"}
_MOST_CHARACTERS = 12
_BAR = 10
_TRAITS = ("stamina", "fortitude", "armor", "strength", "courage", "self_control", "appearance")


def boxes(track: str | None, *, compact: bool = False) -> str:
    if not track:
        return ""
    marks = [paint(mark, fg=_MARK_COLORS[mark], bold=True) if mark != "." else mark for mark in track]
    if compact or len(track) > MOST_BOXES_DRAWN:
        return "".join(marks)
    return boxed(marks)


def bar(part: int, whole: int, color: str, length: int = _BAR) -> str:
    # Empty and full are drawn only when they are true.
    filled = length if part >= whole else max(min(1, part), part * length // whole)
    return paint("█" * filled, fg=color) + paint("░" * (length - filled), dim=True)


def _painted_health(view: AnyView) -> str:
    return paint(health(view)) if view.state in ("active", None) else paint(health(view), fg="bright_red", bold=True)


def heading(status: Status) -> list[str]:
    lines = wrapped(when(status), bold=True)
    for scene in status.scenes:
        lines += wrapped(f"Side scene: {scene.title}" + (f" · turn {scene.turn}" if scene.turn else ""))
    return lines


def _title(view: AnyView, about: str) -> list[str]:
    name = paint(view.name, bold=True)
    if width(name) + width(paint(about)) + 2 <= 80:
        return flowed([name, paint(about, dim=True)])
    return wrapped(view.name, bold=True) + wrapped(about, 2, dim=True)


def _blood(view: CharacterView) -> str:
    return f"blood {bar(view.blood, view.max_blood, 'red')} {view.blood:>2}/{view.max_blood:<2}"


def sheet(view: AnyView, *, whole: bool = False) -> list[str]:
    cells = [boxes(view.track), padded(_painted_health(view), 13)] if view.track else []
    traits = []
    if isinstance(view, CharacterView):
        cells += [_blood(view) if view.max_blood else " " * 22, f"Willpower {view.willpower}/{view.max_willpower}"]
        traits = [f"{trait.title().replace('_', '-')} {getattr(view, trait)}" for trait in _TRAITS]
        traits += [f"{view.per_turn} blood a turn"] if view.max_blood else []
    lines = _title(view, description(view)) + flowed(cells, 2)
    lines += wrapped(", ".join(traits), 2, dim=True) if whole and traits else []
    return lines + [line for reminder in reminders(view) for line in wrapped(reminder, 2)]


def one_line_each(views: Sequence[AnyView]) -> list[str]:
    """For `status --brief` and the shell's bar. What does not fit on a line is left out."""
    lines = []
    names = [shortened(view.name, 20) for view in views]
    widest = max(map(width, names), default=0)
    for view, name in zip(views, names, strict=True):
        cells = [padded(name, widest), boxes(view.track), padded(_painted_health(view), 13)]
        if isinstance(view, CharacterView):
            cells += [padded(f"blood {view.blood}/{view.max_blood}" if view.max_blood else "", 11)]
        cells += ["staked"] if view.staked else []
        cells += ["owes a roll"] if view.owed else []
        lines += flowed(cells)[:1]
    return lines


def countdown(view: AnyView, status: Status) -> list[str]:
    if not isinstance(view, CharacterView) or view.torpor is None:
        return []
    torpor = view.torpor
    lines = _title(view, f"{torpor.cause}, since {torpor.since}")
    if torpor.rises_on and torpor.nights_left is not None:
        progress = bar((status.date - torpor.since).days, (torpor.rises_on - torpor.since).days, "cyan", 24)
        left = f"in {count(torpor.nights_left, 'night')}" if torpor.nights_left else "the rest is over"
        lines += flowed([progress, f"may rise on {torpor.rises_on}, {left}"], 2)
        roll = f"{count(torpor.dice, 'die', 'dice')} at difficulty {torpor.difficulty}"
        lines += wrapped(f"Awakening: 1 blood (has {view.blood}), {roll}: {torpor.odds:.1%} a try", 2)
    # While nights are left, the first obstacle is the wait, which the bar has shown.
    in_the_way = torpor.obstacles[1:] if torpor.nights_left else torpor.obstacles
    lines += wrapped(f"In the way: {'; '.join(in_the_way)}", 2, fg="yellow") if in_the_way else []
    lines += ["  Blood bound: may dream of the regnant."] if view.id in status.dreamers else []
    return lines


def _change(old: AnyView | None, new: AnyView, *, brief: bool) -> list[str]:
    if new.retired:
        return ["retires"]
    old = old or new
    track, state = boxes(new.track, compact=brief), _painted_health(new)
    if old.track != new.track:
        track = f"{boxes(old.track, compact=brief)} -> {track}"
    if old.state != new.state and {old.state, new.state} & {"torpor", "dead"}:
        state = f"{health(old)} -> {state}"
    tracks = [track] if width(track) < 76 else [f"{boxes(old.track)} ->", boxes(new.track)]
    unstaked = old.staked and new.state != "dead"
    cells = [*tracks, state, "staked" if new.staked else "no longer staked" if unstaked else ""]
    if isinstance(new, CharacterView):
        was = old if isinstance(old, CharacterView) else new
        cells += [points("blood", was.blood, new.blood, new.max_blood)] if new.max_blood else []
        if was.willpower != new.willpower:
            cells.append(points("Willpower", was.willpower, new.willpower, new.max_willpower))
    return cells


def changes(
    before: Sequence[AnyView], after: Sequence[AnyView], indent: int, *, named: bool, in_full: bool = False
) -> list[str]:
    """Each character before and after: deaths and torpors first, and no more than a screenful unless `in_full`."""
    was = {view.id: view for view in before}
    # A correction also reaches extras who retired long ago.
    now = {view.id: view for view in after if view.id in was or not view.retired}
    everyone = sorted((was | now).values(), key=lambda view: view.id not in was or view.state == was[view.id].state)
    named = named or len(everyone) > 1 or was.keys() > now.keys()
    names = {view.id: shortened(view.name, 24) for view in everyone[: None if in_full else _MOST_CHARACTERS]}
    widest = max(map(width, names.values()), default=0) if named else 0
    lines = []
    for who, name in names.items():
        cells = _change(was.get(who), now[who], brief=named) if who in now else ["is no longer there"]
        lines += flowed([padded(name, widest) if named else "", *cells], indent)
    if len(everyone) > len(names):
        lines += wrapped(f"... and {len(everyone) - len(names):,} more", indent)
    return lines


def numbered(number: int, headline: str, *, struck: bool = False) -> tuple[list[str], int]:
    """An entry's first lines, and the indent for the rest."""
    indent = max(4, len(str(number)) + 2)
    style = STRUCK if struck else {"bold": True}
    return wrapped(headline, indent, paint(f"#{number}", fg="cyan"), **style), indent


def _file_as_read(done: Outcome) -> list[str]:
    from vitae_ledger.files import ImportOutcome

    if not isinstance(done, ImportOutcome):
        return []
    lines = [line for text in done.read for line in wrapped(text, 6, "Read:")]
    lead = paint("Passed over:", fg="yellow")
    return lines + [line for remark in done.passed_over for line in wrapped(remark.worded(FLAGS), 13, lead)]


def _for_the_players(done: Outcome) -> Iterator[str]:
    yield from done.visibility
    if done.pending:
        yield f"Nothing changes until a Storyteller gives `approve {done.entry}`."
    if done.withheld:
        yield f"Its text may name a secret character, so players do not see it. `reveal {done.entry}` shows it to them."


def _drawn(view: AnyView) -> tuple[object, ...]:
    return view.track, view.state, view.penalty, view.staked, view.blood, view.willpower, view.retired


def _those_to_show(done: Outcome) -> tuple[list[AnyView], list[AnyView]]:
    """Before and after. Time that passes shows only those whose line it changes."""
    if done.command not in ("night", "advance"):
        return list(done.before), list(done.characters)
    was = {view.id: _drawn(view) for view in done.before}
    same = {view.id for view in done.characters if was.get(view.id) == _drawn(view)}
    return [view for view in done.before if view.id not in same], [v for v in done.characters if v.id not in same]


def outcome(done: Outcome, *, asking: bool = False, in_full: bool = False) -> list[str]:
    turn = f" ({done.turn})" if done.command == "turn" else ""
    lines, indent = numbered(done.entry, done.headline + turn + (" [private]" if done.private else ""))
    lines[:0] = _file_as_read(done) if done.command == "import" else ()
    for text in (*done.details, *done.moved):
        lines += wrapped(text, indent)
    if changed := later_changes(done):
        lines += wrapped(changed, indent, fg="yellow")
    for text in (*done.consequences, *done.changed_pools):
        lines += wrapped(text, indent + 4, " " * (indent + 2) + "-")
    if done.command not in ("note", "dispute", "uphold", "decline", "reveal", "hide") and not done.pending:
        named = bool(done.moved or changed) or done.command in NAMING_NOBODY
        before, after = _those_to_show(done)
        lines += changes(before, after, indent, named=named, in_full=in_full)
        if asking and not in_full and len({view.id for view in (*before, *after)}) > _MOST_CHARACTERS:
            lines += wrapped("--dry-run shows them all.", indent, dim=True)
    # A dry run asks nothing, so it says here what would be asked.
    lines += [line for text in done.questions if in_full for line in wrapped(text, indent, fg="yellow")]
    lines += [line for text in _for_the_players(done) for line in wrapped(text, indent, dim=True)]
    return lines + [
        line for advice in done.advice if asking for line in wrapped(advice.worded(FLAGS), indent, dim=True)
    ]
