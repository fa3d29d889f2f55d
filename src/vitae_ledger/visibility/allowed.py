"""The lists of what players may be shown. A new trait, key or event stays hidden until it is listed here."""

from vitae_ledger.ledger.catalogue.actions import Condition, Destroy, Diablerize, Drain, Embrace, Feed, Note, SetBond
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.people.seats import SeatEnded, SeatTaken, SheetsChanged
from vitae_ledger.ledger.rules.state import SHEET_TEXTS

# fmt: off
FROM_OUTSIDE = ("track", "level", "state", "staked")
# The traits shown on a sheet that is seen whole. The name has its own rule, and typed text can still be withheld.
SHOWN_TRAITS = (
    "kind", "generation", "humanity", "stamina", "fortitude", "strength", "appearance", "courage", "self_control",
    "willpower", "armor", "max_blood", "per_turn", "extra_boxes", "embraced", "npc", "secret", "open", "offstage",
    "dexterity", "wits", "celerity", "potence", "brawl", "melee", "firearms", "athletics", "boxes", "path", "player",
    "armor_penalty", "clan",
)
TRAITS = tuple(key for key in SHOWN_TRAITS if key not in SHEET_TEXTS)
HIDDEN_TEXTS = {*SHEET_TEXTS} - {*SHOWN_TRAITS}
# The keys of `CharacterView` that are shown for a character who is seen whole.
OF_A_SHEET = {
    *FROM_OUTSIDE, *TRAITS, "id", "penalty", "blood", "max_willpower", "retired", "buffs", "resting", "mend_paid",
    "care", "bleeding", "torpor", "owed", "hungry", "vitae_until", "soak", "blood_left_this_turn", "extra",
    "recovery_nights", "initiative",
}
EVENTS = {
    e.TurnBegan, e.SceneOpened, e.SceneEnded, e.SceneJoined, e.SessionOpened, e.TimePassed, e.Noted, e.EntryUndone,
    e.EntryDisputed, e.EntryUpheld, e.CharacterAdded, e.TraitsChanged, e.Retired, e.ExtraRetired, e.ExtraStayed,
    e.Adjusted, e.ConditionGained, e.ConditionCleared, e.ConditionEnded, e.Rolled, e.CourageCalled, e.RollOwed,
    e.RollSettled, e.NothingHappened, e.ContactTested, e.DamageTaken, e.Healed, e.RestPaid, e.MendPaid, e.BurnsChanged,
    e.CareChanged, e.HealingProgressed, e.RecoveryProgressed, e.WastingChanged, e.BloodSpent, e.BloodGained,
    e.BloodDrained, e.VitaeFaded, e.VitaeAged, e.WillpowerSpent, e.WillpowerRegained, e.Buffed, e.Staked, e.Unstaked,
    e.TorporEntered, e.TorporRescheduled, e.AwakeningAttempted, e.TorporEnded, e.Died, e.FinalDeath, e.Embraced,
    e.BoxesChanged, e.InitiativeRolled, e.OrderLeft, e.Attacked, e.PowerUsed, SheetsChanged, e.Acted,
    e.SuccessBought, e.DefenseDeclared, e.BondStated, e.Hunted,
}
# fmt: on
# When public, these actions are shown even for a closed character, since their headlines quote nothing from a sheet.
WHEN_PUBLIC = {Note, Condition, Feed, Drain, Embrace, Diablerize, Destroy, SetBond}
# The events that are left out of `EVENTS` on purpose. The rules can hold a group's custom words, and a seat can hold a
# Discord id. `TurnCounted` and `Engaged` can give away a private condition or blow.
NEVER_SHOWN = {e.ChronicleBegan, e.RulesChanged, SeatTaken, SeatEnded, e.TurnCounted, e.Engaged}
