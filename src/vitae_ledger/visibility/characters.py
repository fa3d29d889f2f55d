"""Redacting characters, side scenes and the rules for one viewer, by the lists in `allowed`."""

from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, OutsideView, SceneView
from vitae_ledger.answers.characters import CharacterView, character_view, wounds_view
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.events import TABLE, ChronicleBegan, RulesChanged
from vitae_ledger.ledger.rules.fights.turns import order_of
from vitae_ledger.ledger.rules.overrides import preset
from vitae_ledger.ledger.rules.settings import Rules
from vitae_ledger.ledger.rules.state import (
    MAIN_SCENE,
    NOTHING_YET,
    SHEET_TEXTS,
    Character,
    Effect,
    State,
    ThisTurn,
    Traits,
    arrival_order,
)
from vitae_ledger.ledger.rules.track import Level
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.visibility import allowed
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.seen import ViewChange
from vitae_ledger.visibility.texts import OPEN_TABLES, customisable_words, is_rules_word

UNTITLED = "A side scene"
_NO_TEXTS = dict.fromkeys(SHEET_TEXTS, "")
# These keys are left out of a comparison: they change with each turn, even in a scene that the viewer does not see.
_OF_THE_TURN = {"engaged": False, "this_turn": NOTHING_YET, "blood_left_this_turn": None}


def name(clearance: Clearance, who: str, then: State | None = None) -> str:
    """Return a character's name, or "someone" if the viewer may not see the character.

    A Storyteller is given the name in the state `then`. A player is always given the present name, since a former one
    may have been secret.
    """
    character = (then.anyone(who) if then and clearance.sees_everything else None) or clearance.facts.character(who)
    return character.name if character and clearance.extent(who) else "someone"


def shown(clearance: Clearance, characters: Iterable[Character]) -> list[Character]:
    """Return the characters whom the viewer may see, in order of arrival."""
    found = sorted(characters, key=lambda character: arrival_order(character.id))
    if clearance.sees_everything:
        return found
    clearance.facts.prefetch_characters(character.id for character in found)
    return list(filter(clearance.shows, found))


def wounds_are_open(clearance: Clearance, who: str) -> bool:
    """Whether this character's wounds are shown to the viewer whenever the character is."""
    return clearance.extent(who) == "whole" or not clearance.viewer.group.sheets_closed


def shows_wounds(clearance: Clearance, character: Character) -> bool:
    """Whether the viewer may see both the character, in this state, and the character's wounds."""
    return wounds_are_open(clearance, character.id) and clearance.shows(character)


def view(
    clearance: Clearance, character: Character, state: State, point: Point, among: Collection[str] | None = None
) -> AnyView:
    """Return a character's redacted view, whole or from outside. The caller must check that the character is shown.

    `among` is for comparing two views: a player's view then has only those conditions, and nothing of the turn.
    """
    if clearance.sees_everything:
        return character_view(character, state)
    character = _out_of_private_scenes(clearance, character)
    who, side = character.id, scene(clearance, state, character.scene) if character.scene else None
    if clearance.extent(who) != "whole":
        keys = () if clearance.viewer.group.sheets_closed else allowed.FROM_OUTSIDE
        outside = {key: value for key, value in wounds_view(character).items() if key in keys}
        return OutsideView(id=who, name=name(clearance, who), scene=side.title if side else None, **outside)
    full = character_view(character, state)
    texts = {key: _sheet_text(clearance, character, key, point) for key in SHEET_TEXTS}
    listed = {key: getattr(full, key) if key in allowed.OF_A_SHEET else None for key in full.__struct_fields__}
    conditions = clearance.conditions(who, full.conditions if among is None else among, point)
    built = {
        "name": name(clearance, who),
        "movement": _movement(clearance, character.level, full.movement) if character.level else full.movement,
        "traits": traits(clearance, who, character.traits, texts),
        "conditions": conditions,
        "effects": _effects_of(conditions, full.effects),
        # A private blow that did nothing must not show, so only a place in the order counts as being engaged.
        "engaged": character.in_the_order,
        "this_turn": _turn_as_seen(clearance, character, point) if among is None else NOTHING_YET,
        "scene": side.title if side else UNTITLED if character.scene else None,
    }
    return CharacterView(**listed | texts | built)  # type: ignore[arg-type]


def _out_of_private_scenes(clearance: Clearance, character: Character) -> Character:
    """Return the character with no sign of being in a private side scene that is hidden from the viewer.

    The viewer's own characters are returned unchanged.
    """
    opening = clearance.facts.entries[int(character.scene)] if character.scene else None
    if not (opening and opening.played_in) or clearance.is_let_into(character.scene) or clearance.owns(character.id):
        return character
    return replace(character, scene=MAIN_SCENE, initiative=None, engaged=False, this_turn=None, spent_this_turn=0)


def seen_scene(clearance: Clearance, character: Character) -> str:
    """Return the id of a character's scene, or of the main scene if the viewer does not see that scene."""
    return character.scene if character.scene and clearance.sees_scene(character.scene) else MAIN_SCENE


def _turn_as_seen(clearance: Clearance, character: Character, point: Point) -> ThisTurn:
    """Return what a character has done in this turn, without the deeds that are hidden from the viewer."""
    turn, who = character.turn, character.id
    if character.this_turn is not None:
        deeds = clearance.facts.deeds_this_turn(character, point)
        clearance.facts.prefetch([entry for entry, _ in deeds])
        seen = [one for entry, one in deeds if clearance.access(entry) != "private" and clearance.may_name(who, entry)]
        if len(seen) < len(deeds):
            # The character's own player would be refused a second success, and so must be told of the first.
            bought = turn.bought_a_success and clearance.owns(who)
            undone = replace(turn, attacked=False, actions=0, defense=None, bought_a_success=bought)
            doer = replace(character, this_turn=undone)
            for deed in seen:
                doer = deed.change(doer)
            turn = doer.turn
    return replace(turn, attacked=turn.attacked and character.in_the_order)


def _effects_of(conditions: list[str], effects: list[Effect]) -> list[Effect]:
    seen = set(conditions) if effects else ()
    return [effect for effect in effects if effect.condition in seen]


def _sheet_text(clearance: Clearance, character: Character, key: str, point: Point) -> str:
    """Return the typed text `key` of a sheet if the viewer may read an entry that set it, and otherwise ""."""
    text: str = getattr(character.traits, key)
    givers = clearance.facts.givers(character.id, key, [text], point)[text] if text else ()
    return text if any(clearance.is_text_open(entry, key) for entry in givers) else ""


def traits(clearance: Clearance, who: str, given: Traits, texts: dict[str, str]) -> Traits:
    """Return a copy of `given` with only the allowed traits, the character's shown name, and these `texts`."""
    return Traits(name(clearance, who), **{key: getattr(given, key) for key in allowed.TRAITS}, **texts)  # type: ignore[arg-type]


def changes(clearance: Clearance, entry: Entry, step: Step, leaving_out: Collection[str] = ()) -> Iterator[ViewChange]:
    """Yield each character whose redacted view differs across a step, except for the ids in `leaving_out`.

    Since this compares two redacted views, it can give away nothing that they do not show.
    """

    def seen(character: Character | None, other: Character | None, state: State, point: Point) -> AnyView | None:
        # A reveal shows what happened to a secret character, but must not hide the start or end of the secrecy.
        if character is None or not clearance.shows(character, None if other and not other.traits.secret else entry):
            return None
        # Both views are dated the same night, so that the passing of a night is not itself a change.
        clock = replace(step.after.clock, scenes=state.clock.scenes)
        untyped = replace(character, traits=replace(character.traits, **_NO_TEXTS))
        kept = set((other or character).conditions)
        gained = [text for text in character.conditions if text not in kept]
        found = view(clearance, untyped, replace(step.after, clock=clock), point, gained)
        moves = other is not None and character.scene != other.scene and not says_who_moves
        found = replace(found, scene=found.scene if moves else None)
        if not isinstance(found, CharacterView):
            return found
        return replace(found, movement="", effects=[], **_OF_THE_TURN)

    # A visible entry that passes time, or opens or ends a scene, already says who moves where.
    is_unseen = bool(entry.played_in) and clearance.access(entry) == "private"
    says_who_moves = entry.action.reads_each_character and not is_unseen
    changed = sorted(step.changed(), key=lambda one: arrival_order(one[0]))
    clearance.facts.prefetch_characters(who for who, _, _ in changed)
    for who, was, now in changed:
        if who not in leaving_out and clearance.extent(who):
            before, after = seen(was, now, step.before, step.start), seen(now, was, step.after, step.end)
            if before != after:
                yield ViewChange(who, before, after)


def scene(clearance: Clearance, state: State, scene_id: str) -> SceneView | None:
    """Return the view of a side scene, or None if it is not open in `state` or is hidden from the viewer."""
    side = state.clock.side_scene(scene_id)
    if side is None or not clearance.sees_scene(side.id):
        return None
    title = side.title if clearance.sees_everything else clearance.scene_title(side.id, side.title) or UNTITLED
    return SceneView(title, side.turn, id=side.id, date=state.clock.date)


def order(clearance: Clearance, state: State, scene: str) -> list[str]:
    """Return the names of the visible characters who can act in a scene's fight, in order of initiative."""
    ranked = order_of(state.characters.values(), scene)
    if ranked and clearance.viewer.group.sheets_closed:
        cast = (character.id for character in state.characters.values() if character.scene == scene)
        ranked = ranked if any(map(clearance.owns, cast)) else []
    return [name(clearance, character.id, state) for character in ranked if clearance.shows(character)]


def rules(clearance: Clearance, whole: Rules) -> Rules:
    """Return the rules without the custom rows and words that are hidden from the viewer."""
    if clearance.sees_everything or all(map(is_rules_word, customisable_words(whole))):
        return whole
    usual = preset()

    def shows(word: str) -> bool:
        return _shows_in_the_rules(clearance, word)

    tables = {table: {key: row for key, row in getattr(whole, table).items() if shows(key)} for table in OPEN_TABLES}
    unseen = whole.weapons.keys() - tables["weapons"].keys()
    tables["maneuvers"] = {
        key: replace(row, fits=fits)
        for key, row in tables["maneuvers"].items()
        if (fits := tuple(word for word in row.fits if word not in unseen)) or not row.fits
    }
    return replace(
        whole,
        **tables,
        heat=whole.heat if shows(whole.heat.acts_as) else usual.heat,
        levels={
            key: replace(row, movement=_movement(clearance, key, row.movement)) for key, row in whole.levels.items()
        },
        beyond_the_limit=tuple(filter(shows, whole.beyond_the_limit)),
    )


def _movement(clearance: Clearance, level: Level, text: str) -> str:
    """Return a health level's movement `text`, or the preset's text if `text` is hidden from the viewer."""
    return text if _shows_in_the_rules(clearance, text) else preset().levels[level].movement


def _shows_in_the_rules(clearance: Clearance, word: str) -> bool:
    """Whether the viewer may see a word in the rules. A custom word is seen with the entry that introduced it."""
    if is_rules_word(word):
        return True
    facts = clearance.facts
    for entry in reversed(facts.givers(TABLE, "rules", [""], Point.now(facts.head))[""]):
        sets = (event.rules for event in entry.events if isinstance(event, ChronicleBegan | RulesChanged))
        if any(word in customisable_words(one) for one in sets):
            return clearance.access(entry) == "whole" and clearance.is_text_open(entry, "settings")
    return False


def known_state(clearance: Clearance, state: State, ids: Iterable[str], point: Point) -> State:
    """Return `state` as the viewer knows it, with only those of the characters `ids` who are seen whole.

    Actions can be tried on the result without a refusal giving a secret away. A Storyteller is given `state` itself.
    """
    if clearance.sees_everything:
        return state
    found = (state.characters.get(who) for who in ids if clearance.extent(who) == "whole")
    characters = {
        one.id: replace(
            one,
            conditions=tuple(clearance.conditions(one.id, one.conditions, point)),
            this_turn=one.this_turn and _turn_as_seen(clearance, one, point),
        )
        for one in (_out_of_private_scenes(clearance, character) for character in found if character)
    }
    # A viewer who sees a character whole knows what that kind can do, even if the kind's row is hidden.
    known_rules = replace(rules(clearance, state.rules), kinds=state.rules.kinds)
    return State(state.clock, known_rules, characters, group=state.group)
