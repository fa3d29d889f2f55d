"""Matching typed text to names. Case and accents are ignored, and an ambiguous name is refused."""

import re
import string
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from vitae_ledger.ledger.errors import BadInput, Refusal, UnknownName
from vitae_ledger.ledger.prose import either

# Accents, and the invisible characters in pasted text: soft hyphens, joiners and direction marks.
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Unicode has no decomposition for these, but people whose keyboards lack them type the plain form.
_PLAIN_LETTERS = str.maketrans("øłđħ\u0131\u2019", "oldhi'")
# Unicode counts these as letters or symbols, though they print as nothing.
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
_BY_ID = "id:"


def fold(text: str) -> str:
    """Normalise text for comparison: lower case, with no accents and no extra whitespace."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
        text = _IGNORED.sub("", text).translate(_PLAIN_LETTERS)
    return " ".join(text.lower().split())


def by_id(who: str) -> str:
    """Return a reference by id to a character or side scene, which is accepted as a name and survives a renaming."""
    return f"{_BY_ID}{who}"


def check_name(name: str) -> None:
    """Raise `BadInput` for a new name that is invisible, or that looks like a `by_id` reference."""
    if not any(unicodedata.category(sign)[0] in "LNPS" and sign not in _BLANKS for sign in name):
        raise BadInput("A name needs at least one character that can be seen.", "bad_name")
    if re.fullmatch(f"{_BY_ID}[0-9.]+", fold(name)):
        raise BadInput(f"'{name}' is how a character is named by id.", "bad_name", "Choose another name.")


# Cached, since each name that is typed is compared with every name in play.
_folded_name = lru_cache(maxsize=4096)(fold)


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    """Return the folded words of a name, with and without their punctuation, leaving out bare numbers."""
    words = {form for word in fold(name).split() for form in (word, word.strip(string.punctuation))}
    return frozenset(word for word in words if word and not word.isdigit())


def matches(typed: str, names: Mapping[str, str]) -> list[str]:
    """Return the ids in `names` (id to name) that `typed` could mean.

    A `by_id` reference or a whole name wins. Failing those, any name with `typed` as one of its words matches.
    """
    if typed.startswith(_BY_ID) and typed.removeprefix(_BY_ID) in names:
        return [typed.removeprefix(_BY_ID)]
    wanted = fold(typed)
    whole = [key for key, name in names.items() if _folded_name(name) == wanted]
    if not whole and wanted[-1:].isdigit():
        # Extras are numbered without a space, and people type one.
        whole = [key for key, name in names.items() if _folded_name(name) == "".join(wanted.rsplit(" ", 1))]
    return whole or [key for key, name in names.items() if wanted in _words(name)]


def find(typed: str, names: Mapping[str, str], what: str = "character") -> str:
    """Return the id of the one name that `typed` means, or refuse it as ambiguous or unknown.

    `what` is the noun for the error message.
    """
    found = matches(typed, names)
    if len(found) == 1:
        return found[0]
    if found:
        candidates = [names[key] for key in found]
        raise Refusal(
            f"'{typed}' could be {either(candidates)}.", "ambiguous_name", "Type more of the name.", names=candidates
        )
    if typed.startswith(_BY_ID):
        raise UnknownName(f"That {what} is not in play.", typed)
    raise UnknownName(f"There is no {what} called '{typed[:200]}'.{suggestion(typed, names.values())}", typed)


def nearest(typed: str, choices: Iterable[str], cutoff: float = 0.6) -> list[str]:
    """Return the few choices that are spelt most like `typed`, closest first."""
    from difflib import get_close_matches

    by_form = {form: choice for choice in choices for form in (*sorted(_words(choice)), fold(choice))}
    close = get_close_matches(fold(typed[:200]), by_form, cutoff=cutoff)
    return list(dict.fromkeys(by_form[form] for form in close))


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """Return a sentence to append to an error, which suggests the nearest choices or else lists them."""
    choices = list(choices)
    if close := nearest(typed, choices):
        return f" Did you mean {either(close)}?"
    return f" Choose {either(choices)}." if choices else ""
