"""Whether a piece of text names a secret character. In doubt, it does."""

import re
from collections.abc import Collection
from functools import cache

from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.rules.overrides import preset
from vitae_ledger.ledger.rules.roster import KNOWN_CONDITIONS
from vitae_ledger.ledger.rules.track import SHORT_SEVERITIES, WORST_FIRST

_WORD = re.compile(r"[^\W\d_]+")
# Parts of a name that name nobody.
_PARTICLES = set(_WORD.findall("the of an and de la le du da el von der"))
# A shorter word lies inside too many others by chance.
_FOUND_ANYWHERE = 5


def _pattern(form: str) -> str:
    # Scripts without spaces have no edge to a word. Elsewhere a plural or a possessive still names.
    anywhere = len(form) >= _FOUND_ANYWHERE or not form.isascii()
    return re.escape(form) if anywhere else rf"(?<![a-z]){re.escape(form)}(?:e?s)?(?![a-z])"


class Giveaways:
    """Names are given folded. A public character's whole name gives nothing away, whatever words it holds."""

    def __init__(self, secret_names: Collection[str], public_names: Collection[str]) -> None:
        words = {word for name in secret_names for word in _WORD.findall(name)}
        # O'Neil is also typed ONeil.
        words |= {"".join(_WORD.findall(part)) for name in secret_names for part in (name, *name.split())}
        words = {word for word in words if len(word) > 1} - _PARTICLES
        patterns = {form: _pattern(form) for form in {*secret_names, *words} if form}
        self._secret = re.compile("|".join(patterns.values()) or "(?!)")
        self._harmless = set(filter(self._secret.search, public_names))
        patterns |= {name: rf"(?<![a-z]){re.escape(name)}(?![a-z])" for name in self._harmless}
        self._longest_first = re.compile("|".join(patterns[form] for form in sorted(patterns, key=len, reverse=True)))

    def found_in(self, text: str) -> bool:
        text = fold(text)
        return bool(self._secret.search(text)) and not self._harmless.issuperset(self._longest_first.findall(text))


@cache
def _words_of_the_rules() -> set[str]:
    rules = preset()
    rows = {*rules.weapons, *rules.fire, *rules.sunlight, *rules.electricity}
    return rows | {*WORST_FIRST, *SHORT_SEVERITIES, *KNOWN_CONDITIONS}


def is_rules_word(text: str) -> bool:
    """To withhold the weapon `blade` would only point to a secret character called Blade."""
    return fold(text) in _words_of_the_rules()
