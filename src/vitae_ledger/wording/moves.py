"""What a page says when the scene that it shows has changed by another's doing."""

import datetime
from collections.abc import Iterable, Iterator

from vitae_ledger.answers import Status
from vitae_ledger.wording.dates import in_words


def news(status: Status, ended: Iterable[str], moved: Iterable[tuple[str, str]], shown: str) -> Iterator[str]:
    """A sentence for each scene that has ended and each character who has moved, or else for the scene now shown.

    `ended` has titles. `moved` has the ids of a character and their new scene, where the main scene's id is empty.
    Whoever and whatever `status` does not hold is left out.
    """
    places = {"": _place("the main scene", status.date)}
    places |= {side.id: _place(side.title, side.date or status.date) for side in status.scenes}
    names = {view.id: view.name for view in status.characters}
    yield from (f"{title} has ended." for title in dict.fromkeys(ended))
    if arrivals := [(who, scene) for who, scene in moved if who in names and scene in places]:
        yield from (f"{names[who]} is now in {places[scene]}." for who, scene in arrivals)
    elif shown in places:
        yield f"This is now {places[shown]}."


def _place(title: str, date: datetime.date) -> str:
    return f"{title}, on {in_words(date)}"
