"""Rows that show how characters changed between two moments: the track, health and pools, before and after."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger.answers import AnyView
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.wording.characters import health, health_cell, reminders
from vitae_ledger.wording.lines import Cell, Line, NameCell, PoolCell, TextCell, TrackCell, text_lines
from vitae_ledger.wording.sheets import differences_in_words

# A screenful.
MOST_CHARACTERS = 12
# The keys of a view that a row shows, and the keys that `reminders` covers.
_IN_A_ROW = ("track", "level", "penalty", "state", "staked", "blood", "willpower")
_IN_REMINDERS = ("hungry", "bleeding", "care", "resting", "mend_paid", "torpor", "owed", "buffs")


class Difference(Struct, frozen=True):
    """One character's views at two moments."""

    # A view is None if the character is not in play at that moment.
    before: AnyView | None
    after: AnyView | None

    @property
    def view(self) -> AnyView:
        """The later view, or the earlier if the character has left."""
        view = self.after or self.before
        assert view
        return view

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """The values before and after, for each key that differs. Empty if the character joins or leaves."""
        if self.before is None or self.after is None:
            return {}
        before, after = asdict(self.before), asdict(self.after)
        # A fight changes these two for everyone, so a what-if of a fight would list every character.
        del after["blood_left_this_turn"], after["engaged"]
        return {key: (before[key], value) for key, value in after.items() if value != before[key]}

    def differs(self, keys: Iterable[str] | None = None) -> bool:
        """Return whether the character joins, leaves or changes. With `keys`, only a change in those counts."""
        changed = self.changes.keys()
        return not (self.before and self.after) or bool(changed if keys is None else changed & set(keys))

    @property
    def shows_in_a_row(self) -> bool:
        """Whether the character has changed in a way that their row would show."""
        return self.differs((*_IN_A_ROW, "retired"))


def differences_between(before: Sequence[AnyView], after: Sequence[AnyView]) -> list[Difference]:
    """Pair each character's view in `before` with their view in `after`, whether or not the two differ."""
    was = {view.id: view for view in before}
    # A correction also reaches extras who retired long ago.
    now = {view.id: view for view in after if view.id in was or not view.retired}
    return [Difference(was.get(who), now.get(who)) for who in was | now]


def _row(difference: Difference, *, named: bool) -> Line:
    """Return a row with a character's track, health and pools, and the earlier value of any that has changed."""
    new, old = difference.view, difference.before or difference.view
    cells: list[Cell] = [NameCell(new.name)] if named else []
    if difference.after is None or new.retired:
        return Line(cells=[*cells, TextCell("retires" if difference.after else "is no longer there")])
    if new.track:
        cells.append(TrackCell(new.track, old.track or "" if old.track != new.track else "", compact=named))
    turning_point = old.state != new.state and {old.state, new.state} & {"torpor", "dead"}
    cells.append(health_cell(new, before=health(old) if turning_point else ""))
    if new.staked or (old.staked and new.state != "dead"):
        cells.append(TextCell("staked" if new.staked else "no longer staked"))
    if isinstance(new, CharacterView):
        cells += [PoolCell("blood", new.blood, new.max_blood, old.blood)] if new.max_blood else []
        if old.willpower not in (None, new.willpower):
            cells.append(PoolCell("Willpower", new.willpower, new.max_willpower, old.willpower))
    return Line(cells=cells)


def difference_rows(differences: Sequence[Difference], *, named: bool = True, in_full: bool = False) -> list[Line]:
    """Return a row for each character, starting with any whose state changed, as by death or torpor.

    There is at most a screenful unless `in_full`. `named=False` leaves the name out only of a lone row.
    """
    gravest_first = sorted(differences, key=lambda d: not (d.before and d.before.state != d.view.state))
    named = named or len(differences) > 1 or any(d.after is None for d in differences)
    shown = [_row(d, named=named) for d in gravest_first[: None if in_full else MOST_CHARACTERS]]
    rest = len(differences) - len(shown)
    return shown + ([Line(f"... and {rest:,} more")] if rest else [])


def detailed_row(difference: Difference) -> Line:
    """Return a character's row, with a line under it for the other changes and for each changed reminder."""
    before, after = difference.before, difference.after
    row = _row(difference, named=True)
    if after is None:
        return row
    changes = (
        differences_in_words(before, after, but=(*_IN_A_ROW, *_IN_REMINDERS)) if before else ["joins the chronicle"]
    )
    reminded_before, reminded_now = list(reminders(before)) if before else [], list(reminders(after))
    under = text_lines(["; ".join(changes)])
    under += text_lines((text for text in reminded_before if text not in reminded_now), "quiet", "Was:")
    under += text_lines((text for text in reminded_now if text not in reminded_before), label="Now:")
    return Line(cells=row.cells, under=under)
