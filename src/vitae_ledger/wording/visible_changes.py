"""Sentences for a player who may not see an entry's events, made by comparing their views before and after it.

Each of the two views lists only the conditions that the other lacks.
"""

from collections.abc import Callable, Mapping

from vitae_ledger.answers import AnyView
from vitae_ledger.answers.sentences import Sentence
from vitae_ledger.ledger.rules.state import Clock
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.visibility.characters import UNTITLED
from vitae_ledger.visibility.seen import ViewChange, VisibleChanges
from vitae_ledger.wording.events import condition_gained, condition_lost, marks_in_words
from vitae_ledger.wording.sheets import condition_name, differences_in_words

_BECOMES = {
    "active": "can act again",
    "incapacitated": "is Incapacitated",
    "torpor": "falls into torpor",
    "dead": "dies",
}
_IS = {"incapacitated": "Incapacitated", "torpor": "in torpor", "dead": "dead"}
_POINTS = {"blood": "blood", "willpower": "Willpower"}


def what_happened(changes: VisibleChanges, names: Mapping[str, str]) -> list[Sentence]:
    """Return the changes as things that happened, like "Lucian takes 2 lethal"."""
    return _sentences(changes, names, _as_events)


def how_things_stand(changes: VisibleChanges, names: Mapping[str, str]) -> list[Sentence]:
    """Return the changes as the state that a correction leaves, like "Lucian now has no wounds"."""
    return _sentences(changes, names, _as_state)


def _sentences(
    changes: VisibleChanges, names: Mapping[str, str], describe: Callable[[AnyView | None, AnyView | None], list[str]]
) -> list[Sentence]:
    """Return a sentence for any change of the clock, and one for each character, whose phrases `describe` makes."""
    sentences = []
    if of_the_clocks := [words for before, after in changes.clocks for words in _of_the_clock(before, after)]:
        sentences.append(
            Sentence("result", "; ".join(of_the_clocks), dates=tuple(now.date for _, now in changes.clocks))
        )
    by_character: dict[str, list[ViewChange]] = {}
    for change in changes.characters:
        by_character.setdefault(change.who, []).append(change)
    for who, own in by_character.items():
        phrases = [phrase for change in own for phrase in describe(change.before, change.after)]
        before, after = own[0].before, own[-1].after
        is_a_wound = (
            describe is _as_events and not phrases[1:] and before and after and _wounds_taken(before, after).marked
        )
        risings = (change.after.torpor.rises_on for change in own if change.after and change.after.torpor)
        text = f"{names[who]} {'; '.join(phrases)}"
        sentences.append(Sentence("wound" if is_a_wound else "result", text, who, dates=tuple(filter(None, risings))))
    return sentences


def _of_the_clock(before: Clock, after: Clock) -> list[str]:
    words = []
    if after.date != before.date:
        words.append(f"it is now the night of {after.date}")
    if after.session != before.session:
        words.append(f"this is game session {after.session}")
    if after.turn != before.turn:
        words.append(f"this is turn {after.turn}" if after.turn else "the fight is over")
    return words


def _as_events(before: AnyView | None, after: AnyView | None) -> list[str]:
    """Return phrases for what happened to a character between two views. A view is None while they are unseen."""
    if before is None or after is None:
        return ["leaves" if after is None else "appears"]
    words = _wounds(before, after)
    for key, label in _POINTS.items():
        if change := (getattr(after, key) or 0) - (getattr(before, key) or 0):
            words.append(f"{'gains' if change > 0 else 'loses'} {abs(change)} {label}")
    if before.staked != after.staked and after.state != "dead":
        words.append("is staked" if after.staked else "is no longer staked")
    if before.state == "dead" and after.state != "dead":
        words.append("rises from the dead")
    elif before.state != after.state and after.state:
        wakes = before.state == "torpor" and after.state != "dead"
        words.append("rises from torpor" if wakes else _BECOMES[after.state])
    words += map(condition_lost, before.conditions or ())
    words += map(condition_gained, after.conditions or ())
    if before.scene != after.scene:
        words.append(f"joins {_scene(after.scene)}" if after.scene else f"leaves {_scene(before.scene)}")
    return words or _minor_changes(before, after) or ["changes in some small way"]


def _minor_changes(before: AnyView, after: AnyView) -> list[str]:
    """Return phrases for the changes to a character's sheet, or failing those, to their place in a fight's order."""
    place = "is not in the order" if after.initiative is None else f"has an initiative of {after.initiative}"
    return differences_in_words(before, after) or ([place] if before.initiative != after.initiative else [])


def _track_change(before: AnyView, after: AnyView) -> Track:
    return Track.parse(after.track or "") - Track.parse(before.track or "")


def _wounds_taken(before: AnyView, after: AnyView) -> Track:
    """Return the marks that were added to the track, leaving out any that were healed."""
    change = _track_change(before, after)
    return Track(max(0, change.aggravated), max(0, change.lethal), max(0, change.bashing))


def _wounds(before: AnyView, after: AnyView) -> list[str]:
    if (taken := _wounds_taken(before, after)).marked:
        return [f"takes {marks_in_words(taken)}"]
    return [f"heals {marks_in_words(Track() - change)}"] if (change := _track_change(before, after)).marked else []


def _as_state(before: AnyView | None, after: AnyView | None) -> list[str]:
    """Return phrases for how a character stands in `after`, wherever that differs from `before`."""
    if before is None or after is None:
        return ["is no longer in view" if after is None else "is now in view"]
    has = [marks_in_words(Track.parse(after.track or "")) or "no wounds"] if before.track != after.track else []
    has += [f"{getattr(after, k)} {label}" for k, label in _POINTS.items() if getattr(before, k) != getattr(after, k)]
    has += [f"the condition '{condition_name(condition)}'" for condition in after.conditions or ()]
    words = [f"now has {', '.join(has)}"] if has else []
    if before.state != after.state:
        words.append(f"is {_IS[after.state]}" if after.state in _IS else f"is not {_IS[before.state or '']}")
    if before.staked != after.staked and after.state != "dead":
        words.append("is staked" if after.staked else "is not staked")
    words += [f"does not have the condition '{condition_name(condition)}'" for condition in before.conditions or ()]
    if before.scene != after.scene:
        words.append(f"is in {_scene(after.scene)}" if after.scene else f"is not in {_scene(before.scene)}")
    return words or _minor_changes(before, after) or ["now differs in some small way"]


def _scene(title: str | None) -> str | None:
    """Return a scene's title for the middle of a sentence, where the stand-in for a hidden title has no capital."""
    return title.lower() if title == UNTITLED else title
