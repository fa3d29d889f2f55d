"""A character in plain words, for the terminal, the page and Discord alike. Each escapes them its own way."""

from collections.abc import Iterable, Iterator

from vitae_ledger.answers import AnyView
from vitae_ledger.text import count
from vitae_ledger.views import CharacterView

# A longer track is drawn as its bare marks.
MOST_BOXES_DRAWN = 10


def _spelled(condition: str) -> str:
    return "Rötschreck" if condition == "rotschreck" else condition


def boxed(marks: Iterable[str]) -> str:
    return "".join(f"[{' ' if mark == '.' else mark}]" for mark in marks)


def points(label: str, before: int, after: int, most: int, arrow: str = "->") -> str:
    return f"{label} {after}/{most}" if before == after else f"{label} {before} {arrow} {after}/{most}"


def health(view: AnyView) -> str:
    """The level and penalty, or whatever matters more. Empty where nothing shows."""
    if view.state == "dead":
        return "Final Death" if view.kind == "vampire" else "Dead"
    if view.state == "torpor":
        return "Torpor"
    return (view.level or "").title() + (f" {view.penalty}" if view.penalty else "")


def description(view: AnyView) -> str:
    if not isinstance(view, CharacterView):
        return "seen from outside" if view.track else "a closed sheet"
    parts = [f"generation {view.generation}" if view.kind == "vampire" else view.kind]
    parts += [f"{view.path or 'Humanity'} {view.humanity}"] if view.kind == "vampire" else []
    parts += [flag for flag, on in (("NPC", view.npc), ("secret", view.secret), ("retired", view.retired)) if on]
    # Only where they are not what one would expect of an NPC, or of a player character.
    parts += ["open" if view.open else "closed"] if view.open == view.npc else []
    parts += ["offstage" if view.offstage else "onstage"] if view.offstage != view.npc else []
    parts += [f"played by {view.player}"] if view.player else []
    parts += [f"in {view.scene}"] if view.scene else []
    return ", ".join(parts)


def reminders(view: AnyView) -> Iterator[str]:
    if view.state == "dead":
        return
    if not isinstance(view, CharacterView):
        yield from ["Staked."] if view.staked else ()
        return
    if torpor := view.torpor:
        waiting = "; ".join(torpor.obstacles) or "may try to awaken tonight"
        yield f"In torpor ({torpor.cause}) since {torpor.since}: {waiting}."
        yield "Senses nothing, but may dream."
    elif view.state == "incapacitated":
        yield "Can only heal with blood." if view.kind == "vampire" else "Unconscious."
    elif view.movement != "free" and not view.staked:
        yield f"Movement: {view.movement}."
    if view.staked:
        yield "Staked: paralyzed, can use Auspex, and must be held still to be unstaked."
    for owed in view.owed:
        gathered = f", with {count(owed.successes, 'success', 'successes')} so far" if owed.successes else ""
        yield f"Owes a roll against {_spelled(owed.roll)} at difficulty {owed.difficulty}{gathered}."
    if view.hungry and not view.torpor:
        yield "Hungry."
    if view.vitae_until:
        yield f"Vitae runs out on {view.vitae_until}."
    if view.bleeding:
        yield "Untreated: worsens at each dusk."
    elif view.care != "none" and view.track[0] in "*X":
        yield f"Has {view.care} care."
    if view.resting:
        yield f"Resting: {view.resting} aggravated will close at dusk."
    if view.mend_paid:
        yield f"Mending: {view.mend_paid} blood paid."
    if view.buffs:
        yield f"This scene: {', '.join(f'+{dots} {name.title()}' for name, dots in view.buffs.items())}."
    if view.conditions:
        yield f"Conditions: {', '.join(map(_spelled, view.conditions))}."
