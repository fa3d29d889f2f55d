"""What may be shown to players. Whatever is new stays hidden until it is listed here."""

from vitae_ledger.ledger.catalogue.actions import Condition, Destroy, Diablerize, Drain, Embrace, Feed, Note
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.people.seats import SeatEnded, SeatTaken, SheetsChanged

# fmt: off
FROM_OUTSIDE = ("track", "level", "state", "staked")
# Of a sheet that is seen whole. Its name and its typed texts are not here: each has a rule of its own.
OF_A_SHEET = {
    *FROM_OUTSIDE, "id", "kind", "penalty", "blood", "max_blood", "per_turn", "willpower", "max_willpower",
    "appearance", "humanity", "generation", "stamina", "fortitude", "strength", "courage", "self_control", "armor",
    "embraced", "npc", "secret", "open", "offstage", "retired", "buffs", "resting", "mend_paid", "care", "bleeding",
    "torpor", "owed", "hungry", "vitae_until", "soak", "blood_left_this_turn", "extra", "recovery_nights",
    "dexterity", "wits", "celerity", "potence", "brawl", "melee", "firearms", "athletics", "initiative",
}
TRAITS = (
    "kind", "generation", "humanity", "stamina", "fortitude", "strength", "appearance", "courage", "self_control",
    "willpower", "armor", "max_blood", "per_turn", "extra_boxes", "embraced", "npc", "secret", "open", "offstage",
    "dexterity", "wits", "celerity", "potence", "brawl", "melee", "firearms", "athletics", "boxes", "armor_penalty",
)
EVENTS = {
    e.TurnBegan, e.SceneOpened, e.SceneEnded, e.SceneJoined, e.SessionOpened, e.TimePassed, e.Noted, e.EntryUndone,
    e.EntryDisputed, e.EntryUpheld, e.CharacterAdded, e.TraitsChanged, e.Retired, e.ExtraRetired, e.ExtraStayed,
    e.Adjusted, e.ConditionGained, e.ConditionCleared, e.ConditionEnded, e.Rolled, e.CourageCalled, e.RollOwed,
    e.RollSettled, e.NothingHappened, e.ContactTested, e.DamageTaken, e.Healed, e.RestPaid, e.MendPaid, e.BurnsChanged,
    e.CareChanged, e.HealingProgressed, e.RecoveryProgressed, e.WastingChanged, e.BloodSpent, e.BloodGained,
    e.BloodDrained, e.VitaeFaded, e.VitaeAged, e.WillpowerSpent, e.WillpowerRegained, e.Buffed, e.Staked, e.Unstaked,
    e.TorporEntered, e.TorporRescheduled, e.AwakeningAttempted, e.TorporEnded, e.Died, e.FinalDeath, e.Embraced,
    e.BoxesChanged, e.InitiativeRolled, e.OrderLeft, e.Attacked, e.PowerUsed, SheetsChanged, e.Acted,
    e.SuccessBought, e.DefenseDeclared, e.BondStated,
}
# fmt: on
# Made public, these say who did what even of a closed character, since their headlines hold nothing of a sheet.
WHEN_PUBLIC = {Note, Condition, Feed, Drain, Embrace, Diablerize, Destroy}
# Rules can hold a table's own words, and a seat a Discord id. The last two can betray a private condition or blow.
NEVER_SHOWN = {e.ChronicleBegan, e.RulesChanged, SeatTaken, SeatEnded, e.TurnCounted, e.Engaged}
