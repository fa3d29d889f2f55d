"""What the library returns about a character's past: awakenings, habits, causes of wounds, blood and bonds."""

import datetime

from msgspec import Struct

from vitae_ledger.answers.characters import AnyView
from vitae_ledger.ledger.rules.events import AwakeningResult
from vitae_ledger.ledger.rules.track import Severity


class Attempt(Struct, frozen=True):
    """One attempt to awaken from torpor. `id` and `name` are the sleeper's."""

    entry: int
    id: str
    name: str
    date: datetime.date
    dice: list[int]
    successes: int
    outcome: AwakeningResult


class Habits(Struct, frozen=True):
    """The weapons of a character's latest attacks, newest first, and the pool and difficulty of their last hunt."""

    weapons: list[str]
    hunt_pool: int | None = None
    hunt_difficulty: int | None = None


class Cause(Struct, frozen=True):
    """The entry that caused a wound, a torpor, a staking or a death."""

    entry: int
    headline: str


class BoxCause(Cause, frozen=True):
    """The entry that marked one box of a health track. Boxes are counted from 1."""

    box: int
    level: str
    severity: Severity


class Why(Struct, frozen=True):
    """The entries behind a character's wounds, torpor, stake and death."""

    character: AnyView
    boxes: list[BoxCause]
    torpor: Cause | None
    stake: Cause | None
    death: Cause | None


class StatementLine(Struct, frozen=True):
    """One change to a character's blood pool, with the `balance` that it leaves."""

    entry: int
    date: datetime.date
    headline: str
    change: int
    balance: int


class Statement(Struct, frozen=True):
    """Every change to a character's blood pool, like a bank statement."""

    character: AnyView
    lines: list[StatementLine]


class Bond(Struct, frozen=True):
    """A blood bond at step 1, 2 or 3. `thrall` and `regnant` are names."""

    thrall: str
    regnant: str
    step: int
    # The night on which a step fades, unless the thrall is fed again. None for a ghoul whose vitae will not run out.
    fades_on: datetime.date | None
