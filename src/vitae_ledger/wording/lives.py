"""How a character came to be as they are, in plain words: their wounds' causes, their blood and their bonds."""

import datetime

from msgspec import Struct

from vitae_ledger.answers import AnyView, Bond, Why
from vitae_ledger.text import count
from vitae_ledger.wording.audience import Audience


class Explained(Struct, frozen=True):
    """One marked box, or the torpor, the stake or the death, with the entry behind it."""

    what: str
    entry: int
    headline: str
    # Counted from 1. These two are empty for all but a box.
    box: int = 0
    severity: str = ""


def causes(found: Why) -> list[Explained]:
    boxes = [Explained(box.level.title(), box.entry, box.headline, box.box, box.severity) for box in found.boxes]
    others = {"Torpor": found.torpor, "Stake": found.stake, "Death": found.death}
    return boxes + [Explained(what, cause.entry, cause.headline) for what, cause in others.items() if cause]


def no_cause(view: AnyView) -> str:
    """It says that there is no wound only of one who is seen to have none."""
    unharmed = view.level == "unhurt" and view.state == "active" and not view.staked
    return "There is no wound, torpor or stake to explain." if unharmed else "There is no cause to show."


NO_BLOOD = "There is no change of blood to show."
NO_BOND = "There is no blood bond to show."


def earlier_blood(lines: int) -> str:
    return f"And {count(lines, 'earlier line')}. Go to a date to see those." if lines else ""


def bond(held: Bond, audience: Audience) -> str:
    fading = f"a step fades on {audience.date(held.fades_on)}" if held.fades_on else "it holds while they have vitae"
    return f"{held.thrall} is bound to {held.regnant}: step {held.step} of 3, and {fading}."


def moment(night: datetime.date, entry: int | None, audience: Audience, *, as_seen: bool) -> str:
    """Which earlier moment is shown: the end of a night, or just after an entry of that night."""
    after = f", just after #{entry}" if entry else ""
    return f"As {'the table saw it' if as_seen else 'it stood'} on {audience.date(night)}{after}"
