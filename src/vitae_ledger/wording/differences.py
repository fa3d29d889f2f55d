"""How a character has changed between two moments, as lines."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from vitae_ledger.answers import AnyView
from vitae_ledger.answers.characters import CharacterView
from vitae_ledger.wording.characters import health, health_cell, reminders
from vitae_ledger.wording.lines import Cell, Line, Name, Pool, Text, Track, each
from vitae_ledger.wording.sheets import differences_in_words

# A screenful.
MOST_CHARACTERS = 12
# The keys of a view that a row shows, and those that the reminders tell.
_IN_A_ROW = ("track", "level", "penalty", "state", "staked", "blood", "willpower")
_IN_REMINDERS = ("hungry", "bleeding", "care", "resting", "mend_paid", "torpor", "owed", "buffs")


class Difference(Struct, frozen=True):
    """One character at two moments."""

    # None for one who is not in play then.
    before: AnyView | None
    after: AnyView | None

    @property
    def view(self) -> AnyView:
        """The newer one."""
        view = self.after or self.before
        assert view
        return view

    @property
    def changes(self) -> dict[str, tuple[Any, Any]]:
        """The value before and after, for each key that differs. Empty for one who joins or leaves."""
        if self.before is None or self.after is None:
            return {}
        before, after = asdict(self.before), asdict(self.after)
        # These are the fight's doing, and would list everyone in a what-if of one.
        del after["blood_left_this_turn"], after["engaged"]
        return {key: (before[key], value) for key, value in after.items() if value != before[key]}

    def differs(self, keys: Iterable[str] | None = None) -> bool:
        """Whether they join, leave or change. With `keys`, a change counts only in one of those."""
        changed = self.changes.keys()
        return not (self.before and self.after) or bool(changed if keys is None else changed & set(keys))

    @property
    def shows_in_a_row(self) -> bool:
        return self.differs((*_IN_A_ROW, "retired"))


def paired(before: Sequence[AnyView], after: Sequence[AnyView]) -> list[Difference]:
    was = {view.id: view for view in before}
    # A correction also reaches extras who retired long ago.
    now = {view.id: view for view in after if view.id in was or not view.retired}
    return [Difference(was.get(who), now.get(who)) for who in was | now]


def _row(difference: Difference, *, named: bool) -> Line:
    """How they stand now, and what of that has just changed."""
    new, old = difference.view, difference.before or difference.view
    cells: list[Cell] = [Name(new.name)] if named else []
    if difference.after is None or new.retired:
        return Line(cells=[*cells, Text("retires" if difference.after else "is no longer there")])
    if new.track:
        cells.append(Track(new.track, old.track or "" if old.track != new.track else "", compact=named))
    turning_point = old.state != new.state and {old.state, new.state} & {"torpor", "dead"}
    cells.append(health_cell(new, before=health(old) if turning_point else ""))
    if new.staked or (old.staked and new.state != "dead"):
        cells.append(Text("staked" if new.staked else "no longer staked"))
    if isinstance(new, CharacterView):
        cells += [Pool("blood", new.blood, new.max_blood, old.blood)] if new.max_blood else []
        if old.willpower not in (None, new.willpower):
            cells.append(Pool("Willpower", new.willpower, new.max_willpower, old.willpower))
    return Line(cells=cells)


def rows(differences: Sequence[Difference], *, named: bool = True, in_full: bool = False) -> list[Line]:
    """Deaths and torpors come first, and no more than a screenful unless `in_full`. Only a lone row goes unnamed."""
    gravest_first = sorted(differences, key=lambda d: not (d.before and d.before.state != d.view.state))
    named = named or len(differences) > 1 or any(d.after is None for d in differences)
    shown = [_row(d, named=named) for d in gravest_first[: None if in_full else MOST_CHARACTERS]]
    rest = len(differences) - len(shown)
    return shown + ([Line(f"... and {rest:,} more")] if rest else [])


def in_detail(difference: Difference) -> Line:
    """Their row, and under it every other change."""
    before, after = difference.before, difference.after
    row = _row(difference, named=True)
    if after is None:
        return row
    single = (
        differences_in_words(before, after, but=(*_IN_A_ROW, *_IN_REMINDERS)) if before else ["joins the chronicle"]
    )
    said, says = list(reminders(before)) if before else [], list(reminders(after))
    under = each(["; ".join(single)])
    under += each((text for text in said if text not in says), "quiet", "Was:")
    under += each((text for text in says if text not in said), label="Now:")
    return Line(cells=row.cells, under=under)
