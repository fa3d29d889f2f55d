"""A roster's columns, and the headings that people give them."""

import re

from vitae_ledger import BadInput
from vitae_ledger.files.found import DEFAULT_TRAITS, MOST_NAMED, POINTS
from vitae_ledger.ledger.names import fold, nearest

# Programs read these by position, so any other trait comes after them.
_FIRST = (
    *("name", "kind", "generation", "humanity", "path", "stamina", "fortitude", "strength", "appearance", "courage"),
    *("self_control", "willpower", "armor", "max_blood", "per_turn", "extra_boxes", "embraced", "player", "npc"),
    *("secret", "open", "offstage", *POINTS),
    *("dexterity", "wits", "celerity", "potence", "brawl", "melee", "firearms", "athletics", "boxes"),
)
# What `roster` writes.
WRITTEN = (*_FIRST, *(key for key in DEFAULT_TRAITS if key not in _FIRST))
OPPOSITES = {"pc": "npc", "public": "secret", "closed": "open", "onstage": "offstage"}
_KEYS = (*WRITTEN, "track", "count", *OPPOSITES)
_SYNONYMS = {
    "character": "name",
    "charactername": "name",
    "playername": "player",
    "gen": "generation",
    "armour": "armor",
}
# Each is read only if the roster has none that comes before it: beside Blood, a Blood Pool may be the maximum.
_USUAL = {
    "name": "fullname npcname pcname",
    "player": "playedby",
    "humanity": "humanitypath pathhumanity humanityorpath humanityroad pathrating roadrating hum",
    "path": "pathname pathofenlightenment",
    "stamina": "stam sta",
    "strength": "str",
    "dexterity": "dex",
    "wits": "wit",
    "celerity": "cel",
    "potence": "pot",
    "firearms": "firearm",
    "athletics": "athletic ath",
    "appearance": "app",
    "fortitude": "fort",
    "self_control": "selfcontrolinstinct instinct",
    "willpower": "permanentwillpower willpowerrating maxwillpower wp",
    "willpower_left": "currentwillpower willpowercurrent temporarywillpower tempwillpower willpowerpoints",
    "blood": "currentblood bloodcurrent currentbloodpool bloodleft bloodpoints vitae bloodpool bp",
    "max_blood": "maximumblood bloodmax maxbloodpool bloodpoolmax",
    "per_turn": "bloodperturn bloodturn",
    "armor": "armorrating armourrating",
    "armor_penalty": "armourpenalty dexteritypenalty dexpenalty dexpen",
    "clan": "clanname clanbloodline clanorbloodline",
    "embraced": "yearembraced embraceyear yearofembrace",
    "bashing": "bashingdamage bash",
    "lethal": "lethaldamage",
    "aggravated": "aggravateddamage aggdamage agg",
    "track": "healthtrack",
}
# By heading: its rank, where the lowest is read, and its key.
_HEADINGS = (
    {heading: (rank, key) for key, usual in _USUAL.items() for rank, heading in enumerate(usual.split(), 1)}
    | {heading: (0, key) for heading, key in _SYNONYMS.items()}
    | {key.replace("_", ""): (0, key) for key in _KEYS}
)
_MOST_COMPARED = 300
_NOT_LETTERS = re.compile(r"[\W_]")


def title(key: str) -> str:
    return "NPC" if key == "npc" else key.replace("_", " ").capitalize()


def _letters(heading: str) -> str:
    return _NOT_LETTERS.sub("", fold(heading[:60]))


def is_name(heading: str) -> bool:
    return _HEADINGS.get(_letters(heading), (0, ""))[1] == "name"


def keys_of(headings: list[str]) -> dict[int, str]:
    """By position, the columns that are read."""
    known = {index: found for index, text in enumerate(headings) if text and (found := _HEADINGS.get(_letters(text)))}
    best = {key: rank for rank, key in sorted(known.values(), reverse=True)}
    return {index: key for index, (rank, key) in known.items() if rank == best[key]}


def check_none_repeated(headings: list[str], keys: dict[int, str]) -> None:
    first: dict[str, int] = {}
    for index, key in keys.items():
        if (earlier := first.setdefault(OPPOSITES.get(key, key), index)) != index:
            both = f"{earlier + 1} ({headings[earlier][:60]}) and {index + 1} ({headings[index][:60]})"
            raise BadInput(f"Columns {both} say the same thing. Delete or rename one.")


def with_suggestions(unknown: list[str], read: set[str]) -> list[str]:
    """Where there are too many to name them all, the near misses come first."""
    worded = [_with_likely_meaning(heading, read) for heading in unknown[:_MOST_COMPARED]]
    if len(unknown) > MOST_NAMED:
        worded.sort(key=set(unknown).__contains__)
    return worded + unknown[_MOST_COMPARED:]


def _with_likely_meaning(heading: str, read: set[str]) -> str:
    """An unknown heading, with the column that it may stand for: misspelt, cut short, or among other words."""
    letters, words = _letters(heading), set(_NOT_LETTERS.split(fold(heading[:60])))
    open_to_it = {text: key for text, (_, key) in _HEADINGS.items() if key not in read and key not in OPPOSITES}
    own = [key for key in _KEYS if key in open_to_it.values()]
    likely = [
        *(key for key in own if len(letters) > 2 and key.replace("_", "").startswith(letters)),
        *(open_to_it[text] for text in nearest(letters, open_to_it, cutoff=0.81)),
        *(key for key in own if words.issuperset(key.split("_"))),
    ]
    return f"{heading[:40]} (did you mean {title(likely[0])}?)" if likely else heading
