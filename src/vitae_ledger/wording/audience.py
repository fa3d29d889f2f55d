"""What wording must know of whoever reads about the characters."""

import datetime
from collections.abc import Callable

from msgspec import Struct

DateWriter = Callable[[datetime.date], str]


class Audience(Struct, frozen=True):
    # How their front end writes a date.
    date: DateWriter = datetime.date.isoformat
    sees_everything: bool = False
    # Whether they asked about an earlier night or entry.
    looks_back: bool = False

    def absence(self, tonight: str, then: str, unsure: str) -> str:
        """The words for an empty answer. A player's proves nothing, since some characters are hidden from them."""
        if not self.sees_everything:
            return unsure
        return then if self.looks_back else tonight


IN_A_TERMINAL = Audience()
