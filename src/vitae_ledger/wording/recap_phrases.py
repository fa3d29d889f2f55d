"""The words of a recap: names, numbers, fights and deeds as they are said aloud.

Throughout, `most` is how many names a list may have before the others are only counted.
"""

import datetime
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from vitae_ledger.ledger.prose import each, in_turn
from vitae_ledger.visibility.seen import UNSEEN, ClosingCondition, Happening, Kind, RecapCharacter
from vitae_ledger.wording.dates import date_in_words
from vitae_ledger.wording.recap_episodes import LONG_JUMP, fight_sides

_NUMBERS = "no one two three four five six seven eight nine ten eleven twelve"
# A name that starts with one of these words is never shortened to that word.
_TITLES = """
    the a an old young little big mad black white red grey gray blue dark fat tall blind poor good bad iron
    mr mrs ms miss dr doctor sir dame lord lady prince princess king queen baron baroness count countess duke duchess
    don dona doña madame madam master mistress father mother brother sister uncle aunt saint st reverend bishop rabbi
    captain major colonel general sergeant officer detective inspector agent professor judge sheriff elder primogen
"""
_LONGEST_NAME = 64
LONGEST_LINE = 200
LONGEST_TITLE = 48
_LEAST_QUOTED = 40


class _Words(NamedTuple):
    """The words for one kind of happening. A {} in a phrase is for its object."""

    # Empty for a kind that has a sentence of its own.
    phrase: str
    # The phrase where the happening is how a correction left things.
    turned_out: str
    # What it is counted as where it is left out.
    noun: str


# The gravest first.
WORDS: dict[Kind, _Words] = {
    "diablerie": _Words("diablerized {}", "", "diablerie"),
    "died": _Words("died", "was dead", "death"),
    "final death": _Words("met Final Death", "had met Final Death", "death"),
    "killed": _Words("killed {}", "", "death"),
    "destroyed": _Words("destroyed {}", "", "death"),
    "drained": _Words("drained {} to death", "", "death"),
    "embrace": _Words("Embraced {}", "", "Embrace"),
    "revived": _Words("came back from the dead", "was not dead", "return from the dead"),
    "torpor": _Words("fell into torpor", "was in torpor", "torpor"),
    "starved": _Words("starved into torpor", "was in torpor", "torpor"),
    "long asleep": _Words("had been in torpor since", "", "torpor"),
    "rose later": _Words("later rose again", "", "rising"),
    "rose": _Words("rose from torpor", "was not in torpor", "rising"),
    "staked": _Words("was staked", "was staked", "staking"),
    "unstaked": _Words("was freed from the stake", "was not staked", "stake pulled out"),
    "frenzy": _Words("frenzied", "", "frenzy"),
    "red fear": _Words("gave in to the Red Fear", "", "panic"),
    "bond": _Words("was blood bound to {}", "", "blood bond"),
    "drink": _Words("drank from {}", "", "drink of vitae"),
    "overturned": _Words("", "", "overturned ruling"),
    "note": _Words("", "", "note"),
    "time": _Words("", "", "long wait"),
    "flashback": _Words("", "", "flashback"),
    "blow": _Words("", "", "fight"),
    "burned": _Words("was burned", "", "injury"),
    "sunburned": _Words("was burned by the sun", "", "injury"),
    "fell": _Words("was hurt in a fall", "", "injury"),
    "hurt": _Words("was hurt", "", "injury"),
    "botched hunt": _Words("botched a hunt", "", "botched hunt"),
    "held off frenzy": _Words("held off a frenzy", "", "close call"),
    "held off red fear": _Words("held off the Red Fear", "", "close call"),
}
# The phrases for a wound or a death whose typed source is not a character.
_BY_A_SOURCE: dict[Kind, str] = {"hurt": "was hurt by", "died": "was killed by", "final death": "was destroyed by"}
_PLURALS = {"return from the dead": "returns from the dead", "stake pulled out": "stakes pulled out"}
# By the step that a drink takes a bond to.
_DRINKS = (
    "drank from {}",
    "drank from {} (the first step of a blood bond)",
    "drank from {} again (the second step of a blood bond)",
    "became fully blood bound to {}",
)
# By the step that the Storyteller states. Each is true whatever the step was before.
_BONDS = (
    "was free of any blood bond to {}",
    "was at the first step of a blood bond to {}",
    "was at the second step of a blood bond to {}",
    "was fully blood bound to {}",
)
# What an overturned ruling is called, by its command.
_RULINGS = {
    "attack": "the attack on {}",
    "damage": "the blow that hit {}",
    "stake": "the staking of {}",
    "fire": "the burning of {}",
    "sun": "the burning of {}",
    "fall": "{}'s fall",
    "destroy": "the death of {}",
    "drain": "the draining of {}",
    "embrace": "the Embrace of {}",
    "diablerize": "the diablerie of {}",
    "bond": "the ruling on {}'s blood bond",
    "hunt": "{}'s hunt",
    "frenzy": "the ruling on {}'s frenzy",
    "rotschreck": "the ruling on {}'s Red Fear",
    "awaken": "the ruling on {}'s awakening",
}


def number_in_words(amount: int) -> str:
    """Return a number as a word up to twelve, and in figures above that."""
    words = _NUMBERS.split()
    return words[amount] if amount < len(words) else f"{amount:,}"


def _plural(noun: str) -> str:
    head, of, rest = noun.partition(" of ")
    for ending, instead in (
        (r"(?<!hu)(?<!Hu)(?<!ha)([mM])an$", r"\1en"),
        (r"(?<=[^aeiou])y$", "ies"),
        (r"(?<=[oa]l)f$", "ves"),
    ):
        if re.search(ending, head):
            return re.sub(ending, instead, head) + of + rest
    return head + ("es" if re.search(r"(ss|us|x|z|ch|sh)$", head) else "" if head.endswith("s") else "s") + of + rest


def _amount_of(amount: int, noun: str, nouns: str = "") -> str:
    """Return an amount with its noun, like "a fight" or "two fights". `nouns` is an irregular plural."""
    if amount == 1:
        return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
    return f"{number_in_words(amount)} {nouns or _plural(noun)}"


def clipped(text: str, longest: int) -> str:
    """Return the text on one line of at most `longest` characters, cut after a word where possible."""
    text = " ".join(text.split())
    if len(text) <= longest:
        return text
    start = text[:longest].rpartition(" ")[0]
    return (start if len(start) > longest // 2 else text[: longest - 1]).rstrip(" ,;:.") + "…"


class RecapNamer:
    """Names the people in a recap. A player's character has their full name once, and then only their first name."""

    def __init__(self, everyone: Iterable[RecapCharacter]) -> None:
        self._firsts = Counter(one.name.split()[0].lower() for one in set(everyone) if one.name.strip())
        self.introduced: set[str] = set()

    def name(self, who: RecapCharacter) -> str:
        """Return what to call a person here, and note that they have been introduced.

        A first name is used only if it looks like a personal name, and nobody else in the recap has it.
        """
        first, *rest = who.name.split() or [""]
        is_known = who.id in self.introduced
        # A new set, since `recaps` saves the old one to undo a wording that does not fit.
        self.introduced = self.introduced | {who.id}
        if who.crowd:
            return _amount_of(1, clipped(who.crowd, _LONGEST_NAME))
        is_personal = first.isalpha() and first.lower() not in _TITLES.split() and not first.endswith(("ing", "ed"))
        if is_known and who.leads and is_personal and rest and rest[-1].isalpha() and self._firsts[first.lower()] == 1:
            return first
        return clipped(who.name, _LONGEST_NAME)

    def names(self, people: Iterable[RecapCharacter], most: int) -> str:
        """Return a list like "Lucian and two Thugs", with the players' characters first and the rest counted."""
        groups: dict[str, list[RecapCharacter]] = {}
        for one in sorted(dict.fromkeys(people), key=RecapCharacter.naming_order):
            groups.setdefault(one.party, []).append(one)
        listed = list(groups.values())
        # "And one other" would be no shorter than the name.
        if most > 1 and len(listed) == most + 1:
            most += 1
        names = [
            _amount_of(len(group), clipped(group[0].crowd, _LONGEST_NAME)) if group[0].crowd else self.name(group[0])
            for group in listed[:most]
        ]
        if others := sum(map(len, listed[most:])):
            names.append(f"{number_in_words(others)} {'other' if others == 1 else 'others'}")
        return each(names)


def when_in_words(before: datetime.date | None, night: datetime.date) -> str:
    """Return when `night` is, after the night `before`, like "two nights later". It is empty for the same night."""
    nights = (night - before).days if before else -1
    if 1 < nights < LONG_JUMP:
        return f"{number_in_words(nights)} nights later"
    return "" if nights == 0 else "the next night" if nights == 1 else f"on {date_in_words(night)}"


def as_sentence(text: str) -> str:
    """Return the text with a capital, and with a full stop unless it has closing punctuation."""
    return text[:1].upper() + text[1:] + ("" if text.rstrip("\"'”\u2019)").endswith(tuple(".!?…")) else ".")


def episode_text(
    namer: RecapNamer,
    lead: str,
    blows: Sequence[Happening],
    deeds: Sequence[Happening],
    rest: Sequence[Happening],
    most: int,
    kinds: int = 4,
) -> str:
    """Return the sentences for a fight and its deeds, or for deeds alone, starting with `lead`.

    The happenings in `rest` are only counted, under at most `kinds` nouns.
    """
    slain = deeds[0] if deeds and deeds[0].kind in ("killed", "destroyed") else None
    if slain and {(blow.other, blow.who) for blow in blows} == {(slain.who, slain.other)} and slain.other:
        # Nobody struck back, so the fight and its end are one sentence.
        sentences = [f"{namer.name(slain.who)} attacked and {slain.kind} {namer.name(slain.other)}"]
        sentences += _deed_sentences(namer, deeds[1:], most)
    else:
        sentences = [*([_fight(namer, blows, most)] if blows else []), *_deed_sentences(namer, deeds, most)]
    if not sentences:
        # There is nothing to say. A text that cannot fit makes the caller try its next wording.
        return " " * (LONGEST_LINE + 1)
    sentences[0] = lead + ("it turned out that " if deeds and deeds[0].turned_out and not blows else "") + sentences[0]
    return " ".join([*map(as_sentence, sentences), *([omitted_text(rest, kinds)] if rest else [])])


def _fight(namer: RecapNamer, blows: Sequence[Happening], most: int) -> str:
    """Return who fought whom, or who attacked whom where the blows went one way outside any turn."""
    us, them = fight_sides(blows)
    attackers = {blow.other for blow in blows if blow.other}
    if not them:
        return f"{namer.names(us, most)} {'were' if us[1:] else 'was'} in a fight"
    if not any(blow.amount for blow in blows):
        for attacking, attacked in (us, them), (them, us):
            if (attackers, {blow.who for blow in blows}) == (set(attacking), set(attacked)):
                return f"{namer.names(attacking, most)} attacked {namer.names(attacked, most)}"
    return f"{namer.names(us, most)} fought {namer.names(them, most)}"


# What someone did or suffered, in order: each phrase, with the people who are its objects.
_Predicates = list[tuple[str, list[RecapCharacter]]]


def _deed_template(deed: Happening) -> str:
    """Return the phrase for a deed, with {} where the names of its objects go."""
    template, turned_out, _ = WORDS[deed.kind]
    if deed.kind in ("drink", "bond"):
        return (_DRINKS if deed.kind == "drink" else _BONDS)[deed.amount]
    if deed.kind == "long asleep":
        return f"{template} {date_in_words(deed.date)}"
    if deed.text and deed.kind in _BY_A_SOURCE:
        source = clipped(deed.text, LONGEST_TITLE).replace("{", "{{").replace("}", "}}")
        return f"{_BY_A_SOURCE[deed.kind]} {source}"
    return turned_out if deed.turned_out else template


def _predicates(deeds: Iterable[Happening]) -> _Predicates:
    """Return the phrases for one person's deeds, with repeats of a deed merged into one phrase."""
    predicates: _Predicates = []
    for deed in deeds:
        words = _deed_template(deed)
        has_just_drunk = bool(predicates) and predicates[-1][0] in _DRINKS and predicates[-1][1] == [deed.other]
        if deed.kind == "diablerie" and has_just_drunk:
            # The drink was only part of the diablerie.
            predicates.pop()
        if deed.kind == "drink" and not deed.amount and has_just_drunk:
            continue
        if not predicates or predicates[-1][0] != words:
            predicates.append((words, []))
        predicates[-1][1].extend([deed.other] if deed.other else ())
    return predicates


def _deed_sentences(namer: RecapNamer, deeds: Sequence[Happening], most: int) -> Iterator[str]:
    """Yield a sentence for each person's run of deeds, and then any notes. Neighbours who fared alike share one."""
    runs: list[tuple[list[RecapCharacter], _Predicates]] = []
    for who, run in groupby((deed for deed in deeds if WORDS[deed.kind].phrase), key=lambda deed: deed.who):
        predicates = _predicates(run)
        if runs and runs[-1][1] == predicates:
            runs[-1][0].append(who)
        else:
            runs.append(([who], predicates))
    for people, predicates in runs:
        subject, are_several = namer.names(people, most), len(set(people)) > 1
        phrases = [words.format(namer.names(others, most) if others else "") for words, others in predicates]
        phrases = [f"were {text[4:]}" if are_several and text.startswith("was ") else text for text in phrases]
        if phrases[2:] and predicates[-1][1]:
            yield f"{subject} {in_turn(phrases[:-1])}"
            yield f"{namer.names(people, most)} then {phrases[-1]}"
        else:
            yield f"{subject} {in_turn(phrases)}"
    yield from (clipped(deed.text, LONGEST_LINE) for deed in deeds if deed.kind == "note")


def note_text(namer: RecapNamer, happening: Happening) -> str:
    """Return a note as a sentence, led by the name of its character if the note does not mention them."""
    is_unnamed = happening.who != UNSEEN and happening.who.name.split()[0].lower() not in happening.text.lower()
    text = " ".join(happening.text.split())
    return as_sentence(f"as for {namer.name(happening.who)}: {text}" if is_unnamed else text)


def overturned_text(namer: RecapNamer, happening: Happening, most: int) -> str:
    """Return a sentence that says which rulings were overturned, and quotes the reason."""
    first = happening.rulings[0]
    about = [ruling.who for ruling in happening.rulings if ruling.who != UNSEEN]
    if happening.command == "session":
        ruling = "a whole game session was"
    elif happening.inside:
        ruling = f"{_overturned_fight(namer, happening, most)} was"
    elif happening.amount > 1:
        ruling = (
            f"{number_in_words(happening.amount)} rulings {f'about {namer.names(about, most)} ' if about else ''}were"
        )
    elif first.other and first.other != UNSEEN and about and most > 1:
        ruling = f"{namer.name(first.other)}'s attack on {namer.names(about, most)} was"
    else:
        words = _RULINGS.get(first.command, "a ruling about {}") if about else "a ruling"
        ruling = f"{words.format(namer.names(about, most) if about else '')} was"
    sentence = as_sentence(f"{ruling} overturned")
    room = max(LONGEST_LINE - len(sentence) - 4, _LEAST_QUOTED)
    return f'{sentence[:-1]}: "{clipped(happening.text, room)}".' if happening.text.strip() else sentence


def _overturned_fight(namer: RecapNamer, overturning: Happening, most: int) -> str:
    """Return a name for an overturned fight, like "Lucian's fight with two Thugs", with its scene's title."""
    us, them = fight_sides(overturning.inside)
    title = clipped(overturning.inside[0].setting.title, LONGEST_TITLE) if overturning.inside[0].setting else ""
    where = f' in "{title}"' if title else ""
    if title and most == 1:
        return f"the fight{where}"
    if them:
        return f"{namer.names(us, most)}'s fight with {namer.names(them, most)}{where}"
    return f"the fight between {namer.names(us, most)}{where}"


def time_span(start: datetime.date, end: datetime.date) -> str:
    """Return the time between two dates in round terms, like "two weeks" or "about three months"."""
    days, months = (end - start).days, (end.year - start.year) * 12 + end.month - start.month
    if end.day == start.day:
        return _amount_of(months, "month") if months % 12 else _amount_of(months // 12, "year")
    if days < 13 and days % 7:
        return _amount_of(days, "night")
    if days < 60 or (days < 90 and not days % 7):
        return ("about " if days % 7 else "") + _amount_of(round(days / 7), "week")
    return "about " + (
        _amount_of(round(days / 30.44), "month") if days < 700 else _amount_of(round(days / 365.25), "year")
    )


def omitted_text(rest: Sequence[Happening], most_kinds: int) -> str:
    """Return a sentence that counts what had no room, like "There were also two frenzies and three fights"."""
    counts = Counter(WORDS[one.kind].noun for one in rest)
    nouns = [noun for noun in dict.fromkeys(words.noun for words in WORDS.values()) if noun in counts]
    amounts = [_amount_of(counts[noun], noun, _PLURALS.get(noun, "")) for noun in nouns[:most_kinds]]
    if others := sum(counts[noun] for noun in nouns[most_kinds:]):
        amounts.append(_amount_of(others, "lesser matter"))
    return f"There {'were' if rest[1:] else 'was'} also {each(amounts, len(amounts))}."


def closing_phrase(condition: ClosingCondition) -> str:
    """Return the state in which a character is left, like "is staked and in torpor"."""
    if condition.rises_on and not condition.staked:
        return f"sleeps until {date_in_words(condition.rises_on)}"
    if condition.asleep:
        return "is staked and in torpor" if condition.staked else "is in torpor"
    return "is " + each(
        filter(None, ("staked" * condition.staked, condition.level.title(), "hungry" * condition.hungry))
    )


def plural_verb(words: str) -> str:
    """Return a phrase that starts with "is" or "sleeps" in the plural."""
    verb, _, rest = words.partition(" ")
    return f"{'are' if verb == 'is' else 'sleep'} {rest}"


def closing_text(namer: RecapNamer, states: Sequence[tuple[RecapCharacter, str]], most: int) -> str:
    """Return a recap's last line, from each person's phrase. People with the same phrase are named together."""
    alike: dict[str, list[RecapCharacter]] = {}
    for who, words in states:
        alike.setdefault(words, []).append(who)
    clauses = [f"{namer.names(who, most)} {plural_verb(words) if who[1:] else words}" for words, who in alike.items()]
    return " ".join(map(as_sentence, clauses)) if clauses[2:] else as_sentence(in_turn(clauses))
