"""Characters, as the page is sent them. Each sentence comes from `wording`, with its dates in words."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import asdict, replace

from vitae_ledger import AnyView, Attempt, CharacterView, SceneView, Status
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.wording import characters as character_words
from vitae_ledger.wording import torpor
from vitae_ledger.wording.audience import Audience
from vitae_ledger.wording.dates import in_words

ON_THE_PAGE = Audience(in_words)
_REPLAY_KEYS = ("id", "name", "track", "state", "staked", "blood", "max_blood", "npc")


def character(view: AnyView, also_in: Sequence[SceneView] = ()) -> Answer:
    """`also_in` has the scenes in the past that they are known to be in."""
    description = " · ".join(character_words.particulars(view, ON_THE_PAGE, also_in))
    return asdict(view) | {
        "whole": isinstance(view, CharacterView),
        "description": description[:1].upper() + description[1:],
        "health": character_words.health(view),
        "reminders": list(character_words.reminders(view, ON_THE_PAGE)),
        "for_a_while": " · ".join(character_words.for_a_while(view)),
        "torpor": torpor.countdown(view, ON_THE_PAGE),
        "actions": _actions(view),
    }


def _actions(view: AnyView) -> Answer | None:
    """For one who is in a fight, and can act or has."""
    if not isinstance(view, CharacterView) or view.blood_left_this_turn is None:
        return None
    taken = view.this_turn.actions
    if not taken and (view.state != "active" or view.staked):
        return None
    allowed, words = character_words.actions_allowed(view), character_words.actions_taken(view)
    return {"taken": taken, "allowed": allowed, "words": words}


def for_replay(view: AnyView) -> Answer:
    return {key: getattr(view, key) for key in _REPLAY_KEYS} | {"health": character_words.health(view)}


def _attempt(attempt: Attempt) -> Answer:
    figures = {key: getattr(attempt, key) for key in ("entry", "name", "date", "dice", "outcome")}
    return figures | {"result": torpor.result(attempt)}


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
    """All that the Coterie view shows. `own` has the ids of a seated player's characters, and is None for others.

    `notes` has the words for each list that is empty, or cut short.
    """
    audience, cast = replace(ON_THE_PAGE, sees_everything=sees_everything, looks_back=looks_back), status.characters
    past = [side for side in status.scenes if side.id in past_casts]
    notes = {}
    if own is not None and not own:
        notes["own"] = character_words.none_of_theirs(audience)
    if len(cast) == len(own or ()):
        notes["others"] = character_words.nobody(audience, besides_their_own=bool(own))
    if all(view.state != "torpor" for view in cast):
        notes["countdowns"] = torpor.no_countdown(audience)
    if earlier_attempts or not attempts:
        notes["attempts"] = torpor.EARLIER_ATTEMPTS if attempts else torpor.no_attempt(audience)
    return asdict(status) | {
        "characters": [character(view, [side for side in past if view.id in past_casts[side.id]]) for view in cast],
        "own": list(own or ()),
        "attempts": list(map(_attempt, attempts)),
        "notes": notes,
    }
