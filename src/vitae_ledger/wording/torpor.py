"""The countdown of a torpor, and the attempts to awaken, in plain words."""

from msgspec import Struct

from vitae_ledger.answers import AnyView, Attempt
from vitae_ledger.answers.characters import TorporView
from vitae_ledger.text import count
from vitae_ledger.wording.audience import Audience
from vitae_ledger.wording.lines import Progress

_CAUSES = {"voluntary": "by choice", "wounds": "from wounds", "hunger": "from hunger"}
_OUTCOMES = {"rose": "rose", "failed": "failed", "botch": "botched", "roused": "was roused"}
EARLIER_ATTEMPTS = "Earlier attempts are in the journal."


class Countdown(Struct, frozen=True, omit_defaults=True):
    """Each part is empty where there is nothing to say, or nothing that the reader may know."""

    # How long is left.
    left: str
    slept: Progress | None = None
    # Why they sleep, and since when.
    since: str = ""
    # What stands between them and a roll tonight, or that nothing does.
    outlook: str = ""
    roll: str = ""


def began(torpor: TorporView, audience: Audience) -> str:
    return f"{_CAUSES[torpor.cause]} since {audience.date(torpor.since)}"


def outlook(torpor: TorporView, audience: Audience) -> str:
    obstacles = torpor.obstacles
    if torpor.rises_on and torpor.nights_left:
        # The rules put the wait first, with its date in figures.
        obstacles = [f"may rise on {audience.date(torpor.rises_on)}, in {count(torpor.nights_left, 'night')}"]
        obstacles += torpor.obstacles[1:]
    return "; ".join(obstacles) or "may try to awaken tonight"


def countdown(view: AnyView, audience: Audience) -> Countdown | None:
    """None for one who is not seen to be in torpor."""
    if view.state != "torpor":
        return None
    if not (torpor := view.torpor):
        return Countdown("The countdown is hidden")
    since, waiting = f"In torpor {began(torpor, audience)}", outlook(torpor, audience)
    waiting = waiting[0].upper() + waiting[1:]
    if torpor.rises_on is None or torpor.nights_left is None:
        # Feeding wakes them, so there is no roll.
        return Countdown("No end in sight", since=since, outlook=waiting)
    length = max(1, (torpor.rises_on - torpor.since).days)
    return Countdown(
        count(torpor.nights_left, "night") if torpor.nights_left else "The rest is over",
        Progress(length - torpor.nights_left, length),
        since,
        waiting,
        f"{count(torpor.dice, 'die', 'dice')} at difficulty {torpor.difficulty}: {torpor.odds:.1%} a try",
    )


def result(attempt: Attempt) -> str:
    """What follows the name, like "rose with 2 successes"."""
    scored = f" with {count(attempt.successes, 'success', 'successes')}" if attempt.outcome == "rose" else ""
    return _OUTCOMES[attempt.outcome] + scored


def no_countdown(audience: Audience, *, of_one: bool = False) -> str:
    return audience.absence(
        "They are not in torpor." if of_one else "Nobody is in torpor.",
        "They were not in torpor then." if of_one else "Nobody was in torpor then.",
        "There is no countdown to show.",
    )


def no_attempt(audience: Audience, *, of_one: bool = False) -> str:
    return audience.absence(
        "They have not tried to awaken." if of_one else "Nobody has tried to awaken.",
        "They had not tried to awaken by then." if of_one else "Nobody had tried to awaken by then.",
        "There is no attempt to show.",
    )
