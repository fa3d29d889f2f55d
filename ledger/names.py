"""Matching what was typed to a name: generously, and never by guessing."""

import re
import string
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from vitae_ledger.ledger.errors import BadInput, Refusal, UnknownName
from vitae_ledger.ledger.prose import either

# Accents, and what pasted text brings unseen: soft hyphens, joiners and direction marks.
_IGNORED = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Unicode does not take these letters apart, but a keyboard without them does.
_PLAIN_LETTERS = str.maketrans("øłđħ\u0131\u2019", "oldhi'")
# Unicode counts these as letters or symbols, though they print as nothing.
_BLANKS = "\u115f\u1160\u2800\u3164\uffa0"
_BY_ID = "id:"


def fold(text: str) -> str:
    """The text without letter case, accents or spare spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
        text = _IGNORED.sub("", text).translate(_PLAIN_LETTERS)
    return " ".join(text.lower().split())


def by_id(who: str) -> str:
    """A character's id, in a form that goes wherever a name does. It means them whatever they are called by then."""
    return f"{_BY_ID}{who}"


def check_name(name: str) -> None:
    """Refuses a new name that nobody could read, or type to mean its holder."""
    if not any(unicodedata.category(sign)[0] in "LNPS" and sign not in _BLANKS for sign in name):
        raise BadInput("A name needs at least one character that can be seen.", "bad_name")
    if re.fullmatch(f"{_BY_ID}[0-9.]+", fold(name)):
        raise BadInput(f"'{name}' is how a character is named by id.", "bad_name", "Choose another name.")


# Cached, since each name that is typed is compared with every name in play.
_folded_name = lru_cache(maxsize=4096)(fold)


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    words = {form for word in fold(name).split() for form in (word, word.strip(string.punctuation))}
    return frozenset(word for word in words if word and not word.isdigit())


def matches(typed: str, names: Mapping[str, str]) -> list[str]:
    """The keys whose name is `typed`, or failing that has it as a word."""
    if typed.startswith(_BY_ID) and typed.removeprefix(_BY_ID) in names:
        return [typed.removeprefix(_BY_ID)]
    wanted = fold(typed)
    whole = [key for key, name in names.items() if _folded_name(name) == wanted]
    if not whole and wanted[-1:].isdigit():
        # Extras are numbered without a space, and people type one.
        whole = [key for key, name in names.items() if _folded_name(name) == "".join(wanted.rsplit(" ", 1))]
    return whole or [key for key, name in names.items() if wanted in _words(name)]


def find(typed: str, names: Mapping[str, str], what: str = "character") -> str:
    """The key of the one name that `typed` means."""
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
    from difflib import get_close_matches

    by_form = {form: choice for choice in choices for form in (*sorted(_words(choice)), fold(choice))}
    close = get_close_matches(fold(typed[:200]), by_form, cutoff=cutoff)
    return list(dict.fromkeys(by_form[form] for form in close))


def suggestion(typed: str, choices: Iterable[str]) -> str:
    """A sentence to end an error with: the nearest choices, or else some of them."""
    choices = list(choices)
    if close := nearest(typed, choices):
        return f" Did you mean {either(close)}?"
    return f" Choose {either(choices)}." if choices else ""
