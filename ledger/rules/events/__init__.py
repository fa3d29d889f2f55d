"""Events, the consequences of an action. An event says exactly what changed, so applying it needs no rule.

An event's class name is its stored tag, so never rename one.
"""

# ruff: noqa: F403, F405
from vitae_ledger.ledger.rules.events.base import *
from vitae_ledger.ledger.rules.events.blood import *
from vitae_ledger.ledger.rules.events.chronicle import *
from vitae_ledger.ledger.rules.events.conditions import *
from vitae_ledger.ledger.rules.events.fates import *
from vitae_ledger.ledger.rules.events.fights import *
from vitae_ledger.ledger.rules.events.rolls import *
from vitae_ledger.ledger.rules.events.roster import *
from vitae_ledger.ledger.rules.events.wounds import *

# Every kind of event in the story. Only these, and the events in people/seats.py, can be decoded.
GAME_EVENTS: tuple[type[Event], ...] = (
    ChronicleBegan,
    RulesChanged,
    TurnBegan,
    SceneOpened,
    SceneEnded,
    SceneJoined,
    SessionOpened,
    TimePassed,
    Noted,
    EntryUndone,
    EntryDisputed,
    EntryUpheld,
    CharacterAdded,
    BoxesChanged,
    TraitsChanged,
    Retired,
    ExtraRetired,
    ExtraStayed,
    Adjusted,
    ConditionGained,
    ConditionCleared,
    ConditionEnded,
    TurnCounted,
    InitiativeRolled,
    OrderLeft,
    Attacked,
    Acted,
    SuccessBought,
    DefenseDeclared,
    Engaged,
    PowerUsed,
    Rolled,
    Hunted,
    CourageCalled,
    RollOwed,
    RollSettled,
    NothingHappened,
    ContactTested,
    DamageTaken,
    Healed,
    RestPaid,
    MendPaid,
    BurnsChanged,
    CareChanged,
    HealingProgressed,
    RecoveryProgressed,
    WastingChanged,
    BloodSpent,
    BloodGained,
    BloodDrained,
    VitaeFaded,
    VitaeAged,
    BondStated,
    WillpowerSpent,
    WillpowerRegained,
    Buffed,
    Staked,
    Unstaked,
    TorporEntered,
    TorporRescheduled,
    AwakeningAttempted,
    TorporEnded,
    Died,
    FinalDeath,
    Embraced,
)
