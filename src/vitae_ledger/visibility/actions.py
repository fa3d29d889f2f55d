"""An entry's action and events, with only what a viewer may see of them."""

from collections.abc import Iterable

from msgspec.structs import replace

from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.added import Added
from vitae_ledger.ledger.rules.fights.attacks import Attack
from vitae_ledger.ledger.rules.fights.scenes import Scene
from vitae_ledger.ledger.rules.people.roster import Add, Condition, SetTraits
from vitae_ledger.ledger.rules.people.table import ChangeRules
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import SHEET_TEXTS, arrival_order
from vitae_ledger.visibility import allowed, characters
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.texts import action_texts, is_rules_word, scene_field


def declared(clearance: Clearance, entry: Entry, *, with_text: bool) -> tuple[Action, Added]:
    action, added = entry.action, entry.added
    if added.scene and (field := scene_field(action)):
        action = replace(action, **{field: clearance.scene_title(added.scene)})
    if clearance.everything:
        return action, added
    if unread := [name for name in action_texts(entry) if not (with_text and clearance.reads(entry, name))]:
        action = replace(action, **{name: getattr(action, name)[:0] for name in unread})
    if action.shown_by_character:
        # Where a closed character is can be seen, and what befalls them only from outside.
        in_plain_view = isinstance(action, Scene) or clearance.sees_the_order(action)
        is_named = clearance.has_part if in_plain_view else clearance.is_whole_in
        action = action.limited_to([who for who in action.subjects if is_named(who, entry)])
    if isinstance(action, ChangeRules) and not clearance.reads(entry, "settings"):
        action = ChangeRules()
    ids = tuple(who for who in added.ids if clearance.is_whole_in(who, entry))
    if isinstance(action, Add):
        name = characters.name(clearance, ids[0])
        action = replace(action, name=action.name if action.count and name.startswith(action.name) else name)
    if isinstance(action, SetTraits):
        action = replace(action, traits={})
    if isinstance(action, Attack) and not clearance.is_their_own(entry):
        action = _attack(clearance, entry, action)
    attacker = added.attacker if added.attacker and clearance.has_part(added.attacker, entry) else ""
    if added.attacker and not attacker and hasattr(action, "attacker"):
        action = replace(action, attacker="someone")
    formerly = added.formerly if added.formerly and clearance.reads(entry, "formerly") else ""
    return action, Added(ids=ids, attacker=attacker, formerly=formerly, scene=added.scene, ends_scene=added.ends_scene)


def _attack(clearance: Clearance, entry: Entry, attack: Attack) -> Attack:
    """Who and with what. The events have the rolls, and only a request, which has none, keeps what was given."""
    who, target = (one if clearance.has_part(one, entry) else "" for one in (attack.who, attack.target))
    return (
        attack if entry.request and who and target else Attack(who, target, attack.weapon, maneuvers=attack.maneuvers)
    )


def events(clearance: Clearance, entry: Entry, happened: Iterable[e.Event], *, own_only: bool = False) -> list[e.Event]:
    if clearance.everything:
        return list(happened)
    if entry.action.reads_each_character:
        # Otherwise an event that they do not see could move a character up the list.
        happened = sorted(happened, key=lambda event: arrival_order(event.who) if event.who else ())
    if isinstance(entry.action, Condition) and not clearance.is_whole_in(entry.action.who, entry):
        # It was made public. Only the word is, and not what it does to a closed sheet.
        named = (one for one in happened if isinstance(one, e.ConditionGained | e.ConditionCleared))
        return [type(one)(one.who, one.condition) for one in named if clearance.reads(entry, "text")]
    sees = clearance.sees_the_part_of if own_only else clearance.is_whole_in
    shown = (
        _event(clearance, entry, event)
        for event in happened
        if type(event) in allowed.EVENTS and (sees(event.who, entry) if event.who else not own_only)
    )
    return [event for event in shown if event is not None]


def _event(clearance: Clearance, entry: Entry, event: e.Event) -> e.Event | None:
    match event:
        case e.SceneOpened():
            return event if clearance.reads(entry, "title") else replace(event, title="")
        case e.SceneEnded() if event.scene:
            return event if clearance.sees_scene(event.scene) else None
        case e.SceneJoined():
            # It would tell that they have done something in this turn, even if only in private.
            return replace(event, keeps_the_turn=False)
        case e.ConditionGained():
            return event if is_rules_word(event.condition, entry) or clearance.reads(entry, "text") else None
        case e.ConditionCleared():
            named = clearance.is_public(entry) and "text" in action_texts(entry) and clearance.reads(entry, "text")
            return event if named or clearance.sees_cleared(entry, event) else None
        case e.CharacterAdded():
            texts = {key: getattr(event.traits, key) if clearance.reads(entry, key) else "" for key in SHEET_TEXTS}
            return replace(event, traits=characters.traits(clearance, event.who, event.traits, texts))
        case e.TraitsChanged():
            keys = [*allowed.TRAITS, *(key for key in SHEET_TEXTS if clearance.reads(entry, key))]
            if event.changes.get("name") == characters.name(clearance, event.who):
                keys.append("name")
            return replace(event, changes={key: value for key, value in event.changes.items() if key in keys})
    return event
