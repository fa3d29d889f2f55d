"""People and numbers as they are said aloud: "Lucian Vane and two Thugs", and later just "Lucian"."""

import re
from collections import Counter
from collections.abc import Iterable

from vitae_ledger.ledger.prose import each
from vitae_ledger.visibility.happenings import UNSEEN, Person

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve"
# A name that starts with one of these is never cut down to it.
_TITLES = """
    the a an old young little big mad black white red grey gray blue dark fat tall blind poor good bad iron
    mr mrs ms miss dr doctor sir dame lord lady prince princess king queen baron baroness count countess duke duchess
    don dona doña madame madam master mistress father mother brother sister uncle aunt saint st reverend bishop rabbi
    captain major colonel general sergeant officer detective inspector agent professor judge sheriff elder primogen
"""
LONGEST_NAME = 64


def number(amount: int) -> str:
    words = _NUMBERS.split()
    return words[amount] if amount < len(words) else f"{amount:,}"


def plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    for ending, instead in (
        (r"(?<!hu)(?<!Hu)(?<!ha)([mM])an$", r"\1en"),
        (r"(?<=[^aeiou])y$", "ies"),
        (r"(?<=[oa]l)f$", "ves"),
    ):
        if re.search(ending, head):
            return re.sub(ending, instead, head) + of + rest
    return head + ("es" if re.search(r"(ss|us|x|z|ch|sh)$", head) else "" if head.endswith("s") else "s") + of + rest


def several(amount: int, noun: str, nouns: str = "") -> str:
    """Like "a fight" or "two fights"."""
    if amount == 1:
        return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
    return f"{number(amount)} {nouns or plural(noun)}"


def clipped(text: str, longest: int) -> str:
    """On one line, and cut after a word if it can be."""
    text = " ".join(text.split())
    if len(text) <= longest:
        return text
    start = text[:longest].rpartition(" ")[0]
    return (start if len(start) > longest // 2 else text[: longest - 1]).rstrip(" ,;:.") + "…"


class Naming:
    """It gives a full name the first time. After that, a player's character goes by their first name."""

    def __init__(self, everyone: Iterable[Person]) -> None:
        self._firsts = Counter(one.name.split()[0].lower() for one in set(everyone) if one.name.strip())
        self.introduced: set[str] = set()

    def name(self, who: Person) -> str:
        first, *rest = who.name.split() or [""]
        is_known, self.introduced = who.id in self.introduced, self.introduced | {who.id}
        if who.crowd:
            return several(1, clipped(who.crowd, LONGEST_NAME))
        is_personal = first.isalpha() and first.lower() not in _TITLES.split() and not first.endswith(("ing", "ed"))
        if is_known and who.leads and is_personal and rest and rest[-1].isalpha() and self._firsts[first.lower()] == 1:
            return first
        return clipped(who.name, LONGEST_NAME)

    def names(self, people: Iterable[Person], most: int) -> str:
        """At `most` so many names or crowds, the players' characters first. The others are counted."""
        groups: dict[str, list[Person]] = {}
        for one in sorted(dict.fromkeys(people), key=lambda one: (not one.leads, one == UNSEEN, bool(one.crowd))):
            groups.setdefault(one.crowd or f"#{one.id}", []).append(one)
        listed = list(groups.values())
        # "And one other" would be no shorter than the name.
        most += most > 1 and len(listed) == most + 1
        said = [
            several(len(group), clipped(group[0].crowd, LONGEST_NAME)) if group[0].crowd else self.name(group[0])
            for group in listed[:most]
        ]
        if others := sum(map(len, listed[most:])):
            said.append(f"{number(others)} {'other' if others == 1 else 'others'}")
        return each(said)
