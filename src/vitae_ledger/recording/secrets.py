"""Who becomes secret or public by an entry, in the present or in the past."""

from collections.abc import Iterable, Iterator

from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.format.secrets import Secrets
from vitae_ledger.ledger.prose import each
from vitae_ledger.ledger.rules.state import Character, State, arrival_order
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline

_Sides = tuple[State, State]


def begun_in_the_past(timeline: Timeline, proposal: Proposal | None = None) -> Secrets | None:
    """The secrets of the past that the present does not know yet, with those of a proposal.

    An open scene of which nothing is noted is read through, once.
    """
    present = proposal.before if proposal else timeline.present()
    by_scene: dict[str, list[_Sides]] = {}
    for scene in (scene.id for scene in present.past_scenes if scene.id not in present.secrecy.in_scenes):
        steps = timeline.steps(Point((), timeline.head, scene), Point.now(timeline.head))
        by_scene[scene] = [(step.before, step.after) for step in steps]
    if proposal and proposal.in_scene:
        by_scene.setdefault(proposal.in_scene[0], []).append(proposal.in_scene[1:])
    changed = {scene: list(_changed(sides)) for scene, sides in by_scene.items()}
    in_place = _changed([proposal.in_place] if proposal and proposal.in_place else ())
    names = {one.name for found in (in_place, *changed.values()) for one in found if one.traits.secret}
    scenes = {
        scene: {one.id: one.traits.secret for one in found}
        for scene, found in changed.items()
        if found or scene not in present.secrecy.in_scenes
    }
    return Secrets(tuple(sorted(names)), scenes) if names or scenes else None


def _changed(sides: Iterable[_Sides]) -> Iterator[Character]:
    """Those who become secret or public from one side to the other, or take another name in secret."""

    def secret_name(character: Character | None) -> str:
        return character.name if character and character.traits.secret else ""

    for before, after in sides:
        yield from (one for who, one in after.characters.items() if secret_name(one) != secret_name(before.anyone(who)))


def the_present_with_them(timeline: Timeline) -> State:
    """The present, knowing every secret of the scenes that are open in the past."""
    present = timeline.present().copy()
    if secrets := begun_in_the_past(timeline):
        secrets.apply(present)
    return present


def changes_in_words(proposal: Proposal) -> Iterator[str]:
    """A line for those who become secret, and one for those who become public. A newcomer becomes neither."""
    entry, before, after = proposal.entry, proposal.before, proposal.after
    arriving = {entry.number, *(one.entry.number for one in proposal.moved)}
    tonight = [
        one
        for who, turns in after.secrecy.characters.items()
        if turns[-1] == entry.number and (one := after.anyone(who))
        if who in before.characters or arrival_order(who)[0] not in arriving
    ]
    was, now = (state.characters for state in proposal.in_scene[1:]) if proposal.in_scene else ({}, {})
    there = [one for who, one in now.items() if who in was and was[who].traits.secret != one.traits.secret]
    for changed, where in ((tonight, ""), (there, " in that scene")):
        for word, is_secret in (("secret", True), ("public", False)):
            if names := [one.name for one in changed if one.traits.secret == is_secret]:
                yield f"{each(names)} {'become' if names[1:] else 'becomes'} {word}{where}."
