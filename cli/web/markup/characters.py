"""Characters as the page's JSON. Each sentence comes from `wording`, with its dates spelled out."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import asdict, replace

from vitae_ledger import AnyView, Attempt, CharacterView, SceneView, Status
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.wording import characters as character_words
from vitae_ledger.wording.characters import Audience
from vitae_ledger.wording.dates import date_in_words

ON_THE_PAGE = Audience(date_in_words)
_REPLAY_KEYS = ("id", "name", "track", "state", "staked", "blood", "max_blood", "npc")


def character(view: AnyView, also_in: Sequence[SceneView] = ()) -> Answer:
    """Return a character's fields, with the words that describe them.

    `also_in` lists the scenes in the past that the character is known to be in.
    """
    description = " · ".join(character_words.particulars(view, ON_THE_PAGE, also_in))
    return asdict(view) | {
        "whole": isinstance(view, CharacterView),
        "description": description[:1].upper() + description[1:],
        "health": character_words.health(view),
        "reminders": list(character_words.reminders(view, ON_THE_PAGE)),
        "for_a_while": " · ".join(character_words.temporary_tags(view)),
        "torpor": character_words.countdown(view, ON_THE_PAGE),
        "actions": _actions(view),
    }


def _actions(view: AnyView) -> Answer | None:
    """Return the actions that a character has taken and may take this turn.

    Returns None outside a fight, without the whole sheet, and for a character who cannot act and has not acted.
    """
    if not isinstance(view, CharacterView) or view.blood_left_this_turn is None:
        return None
    taken = view.this_turn.actions
    if not taken and (view.state != "active" or view.staked):
        return None
    allowed, words = character_words.actions_allowed(view), character_words.actions_taken(view)
    return {"taken": taken, "allowed": allowed, "words": words}


def for_replay(view: AnyView) -> Answer:
    """Return the few fields of a character that a replay draws."""
    return {key: getattr(view, key) for key in _REPLAY_KEYS} | {"health": character_words.health(view)}


def _attempt(attempt: Attempt) -> Answer:
    """Return an attempt to rise from torpor."""
    figures = {key: getattr(attempt, key) for key in ("entry", "name", "date", "dice", "outcome")}
    return figures | {"result": character_words.attempt_result(attempt)}


def coterie(
    status: Status,
    attempts: Sequence[Attempt],
    *,
    sees_everything: bool,
    own: Collection[str] | None,
    looks_back: bool = False,
    earlier_attempts: bool = False,
    past_casts: Mapping[str, Collection[str]] = {},
) -> Answer:
    """Return all that the Coterie view shows. Its `notes` are the words for each list that is empty or cut short.

    `own` has the ids of a seated player's characters, and is None for other viewers. `past_casts` has the ids of the
    characters in each scene in the past, by the scene's id.
    """
    audience, cast = replace(ON_THE_PAGE, sees_everything=sees_everything, looks_back=looks_back), status.characters
    past = [side for side in status.scenes if side.id in past_casts]
    notes = {}
    if own is not None and not own:
        notes["own"] = character_words.no_own_characters(audience)
    if len(cast) == len(own or ()):
        notes["others"] = character_words.no_characters(audience, besides_their_own=bool(own))
    if all(view.state != "torpor" for view in cast):
        notes["countdowns"] = character_words.no_countdown(audience)
    if earlier_attempts or not attempts:
        notes["attempts"] = character_words.EARLIER_ATTEMPTS if attempts else character_words.no_attempt(audience)
    return asdict(status) | {
        "characters": [character(view, [side for side in past if view.id in past_casts[side.id]]) for view in cast],
        "own": list(own or ()),
        "attempts": list(map(_attempt, attempts)),
        "notes": notes,
    }
