"""A recap in words: what a Storyteller says at the start of the next game. It is given only what its hearer knows."""

import datetime
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import groupby

from msgspec import Struct

from vitae_ledger.answers.replays import Recap, RecapLine, Tally
from vitae_ledger.ledger.prose import each, in_turn
from vitae_ledger.visibility.happenings import UNSEEN, Happening, Kind, Person, Plight
from vitae_ledger.wording import episodes
from vitae_ledger.wording.dates import in_words
from vitae_ledger.wording.episodes import MINOR, Episode, gravity
from vitae_ledger.wording.people import Naming, clipped, number, several

LINES_OF_A_SESSION, LINES_OF_A_RANGE, LONGEST_LINE = 12, 30, 200
_LONGEST_TITLE = 48
_MOST_NAMES = 6
_ROOM_FOR_A_DATE, _LEAST_QUOTED = 24, 40
# How each is told, what a correction makes of it, and what it is counted as. A {} is whom it was done to.
_WORDS: dict[Kind, tuple[str, str, str]] = {
    "diablerie": ("diablerized {}", "", "diablerie"),
    "died": ("died", "was dead", "death"),
    "final death": ("met Final Death", "had met Final Death", "death"),
    "killed": ("killed {}", "", "death"),
    "destroyed": ("destroyed {}", "", "death"),
    "drained": ("drained {} to death", "", "death"),
    "embrace": ("Embraced {}", "", "Embrace"),
    "revived": ("came back from the dead", "was not dead", "return from the dead"),
    "torpor": ("fell into torpor", "was in torpor", "torpor"),
    "starved": ("starved into torpor", "was in torpor", "torpor"),
    "long asleep": ("had been in torpor since", "", "torpor"),
    "rose later": ("later rose again", "", "rising"),
    "rose": ("rose from torpor", "was not in torpor", "rising"),
    "staked": ("was staked", "was staked", "staking"),
    "unstaked": ("was freed from the stake", "was not staked", "stake pulled out"),
    "frenzy": ("frenzied", "", "frenzy"),
    "red fear": ("gave in to the Red Fear", "", "panic"),
    "bond": ("was blood bound to {}", "", "blood bond"),
    "drink": ("drank from {}", "", "drink of vitae"),
    "overturned": ("", "", "overturned ruling"),
    "note": ("", "", "note"),
    "time": ("", "", "long wait"),
    "flashback": ("", "", "flashback"),
    "blow": ("", "", "fight"),
    "burned": ("was burned", "", "injury"),
    "sunburned": ("was burned by the sun", "", "injury"),
    "fell": ("was hurt in a fall", "", "injury"),
    "hurt": ("was hurt", "", "injury"),
    "botched hunt": ("botched a hunt", "", "botched hunt"),
    "held off frenzy": ("held off a frenzy", "", "close call"),
    "held off red fear": ("held off the Red Fear", "", "close call"),
}
# Where a source was typed that is no character.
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


class Stretch(Struct, frozen=True):
    """What a recap is of."""

    chronicle: str
    # Like "game session 3".
    name: str
    is_a_range: bool
    as_seen: bool = False
    session_title: str = ""


def recap(stretch: Stretch, happenings: Sequence[Happening], plights: Sequence[Plight], tally: list[Tally]) -> Recap:
    found = episodes.episodes(happenings)
    room = (LINES_OF_A_RANGE if stretch.is_a_range else LINES_OF_A_SESSION) - bool(plights)
    likely = set(episodes.by_gravity(found)[:room])
    found = [part for index, one in enumerate(found) for part in (_in_lines(one, room) if index in likely else [one])]
    kept, dropped = episodes.gravest(found, room if len(found) <= room else room - 1)
    told = (who for episode in kept for one in episode.happenings() for who in (one.who, one.other) if who)
    naming, lines = Naming([*told, *(plight.who for plight in plights)]), []
    opening = None if stretch.is_a_range else next(filter(_is_on_a_night, happenings), None)
    night = opening.date - datetime.timedelta(opening.amount if opening.kind == "time" else 0) if opening else None
    for episode in kept:
        first = episode.first
        when = _when(night, first.date) if _is_on_a_night(first) and first.kind not in ("time", "note") else ""
        if first.kind == "time":
            # From the last night that was told, so that the nights of the lines add up.
            start, night = min(night or first.date, episodes.start_of(episode)), episode.deeds[-1].date
            text = _sentence(f"{_length(start, night)} passed")
        else:
            text, night = _fitted(naming, _ways(naming, episode, when)), first.date if when else night
        lines.append(RecapLine(text, sorted(episode.entries())))
    if dropped:
        rest = [one for episode in dropped for one in _worth_counting(episode)]
        ways = (partial(_counted, rest, kinds) for kinds in range(len(_WORDS), 0, -1))
        lines.append(RecapLine(_fitted(naming, ways), sorted({n for one in dropped for n in one.entries()})))
    if plights:
        lines.append(RecapLine(_fitted(naming, _ways_to_end(naming, plights)), []))
    return Recap(_heading(stretch), lines, tally)


def _is_on_a_night(happening: Happening) -> bool:
    """A correction, a flashback or a torpor of long ago is on no night of the story around it."""
    return happening.kind not in ("overturned", "flashback", "long asleep") and not happening.turned_out


def _in_lines(episode: Episode, most: int) -> Iterator[Episode]:
    """What a line has no room for runs on into the next, so that a long fight loses none of its dead."""
    blows, deeds, first = episode.blows, episode.deeds, episode.first
    lead = " " * (_ROOM_FOR_A_DATE + len(clipped(first.setting.title, _LONGEST_TITLE) if first.setting else ""))
    naming = Naming(who for one in episode.happenings() for who in (one.who, one.other) if who)

    def is_too_long(count: int) -> bool:
        return len(_told(copy(naming), lead if blows else "", blows, deeds[:count], [], _MOST_NAMES)) > LONGEST_LINE

    for _ in range(most - 1 if first.setting else 0):
        if not (deeds and is_too_long(len(deeds))):
            break
        count = max(bisect_left(range(1, len(deeds)), True, key=is_too_long), not blows)
        # One blow's fates stay together, if they can.
        while (
            count > 1
            and deeds[count:]
            and (deeds[count].entry, deeds[count].who) == (deeds[count - 1].entry, deeds[count - 1].who)
        ):
            count -= 1
        _told(naming, "", blows, deeds[:count], [], _MOST_NAMES)
        yield Episode(deeds[:count], blows, episode.gravity() if blows else MINOR)
        blows, deeds = [], deeds[count:]
    if blows or deeds:
        yield Episode(deeds, blows)


def _heading(stretch: Stretch) -> str:
    title = f": {stretch.session_title}" if stretch.session_title and not stretch.is_a_range else ""
    as_seen = ", as the table saw it" if stretch.as_seen else ""
    return f"Previously, in {stretch.chronicle} ({stretch.name}{title}{as_seen})"


def _when(before: datetime.date | None, night: datetime.date) -> str:
    nights = (night - before).days if before else -1
    if 1 < nights < episodes.LONG_JUMP:
        return f"{number(nights)} nights later"
    return "" if nights == 0 else "the next night" if nights == 1 else f"on {in_words(night)}"


def _fitted(naming: Naming, ways: Iterable[Callable[[], str]]) -> str:
    """The first way of saying it that fits a line. Only that one introduces anyone."""
    introduced, text = naming.introduced, ""
    for way in ways:
        naming.introduced = introduced
        if len(text := way()) <= LONGEST_LINE:
            break
    return clipped(text, LONGEST_LINE)


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.rstrip("\"'”\u2019)").endswith(tuple(".!?…")) else ".")


def _ways(naming: Naming, episode: Episode, when: str) -> Iterator[Callable[[], str]]:
    """Ways to tell an episode, from the fullest to the shortest."""
    first = episode.first
    if first.kind == "note":
        yield partial(_note, naming, first)
        return
    if first.kind == "overturned":
        yield from (partial(_overturned, naming, first, most) for most in (4, 1))
        return
    title = clipped(first.setting.title, _LONGEST_TITLE) if episode.blows and first.setting else ""
    leads = [f"{title}, {when}: " if title and when else f"{title}: " if title else "", f"{when}, " if when else ""]
    if first.kind == "flashback":
        past = f"in a flashback to {in_words(first.date)}"
        leads = [f"{past} ({clipped(first.text, _LONGEST_TITLE)}), " if first.text else "", f"{past}, "]
        inner = [one for one in episodes.episodes(first.inside) if one.first.kind != "time"]
        episode = Episode([deed for one in inner for deed in one.deeds], [b for one in inner for b in one.blows])
        if not (episode.blows or any(_WORDS[deed.kind][0] for deed in episode.deeds)):
            notes = "".join(f" {_sentence(deed.text)}" for deed in episode.deeds)
            yield lambda: _sentence("there was" + (leads[0] or leads[1]).removeprefix("in").removesuffix(", ")) + notes
            return
    leads = [leads[0] or leads[1], leads[1]]
    deeds = episode.deeds
    for lead, most in (leads[0], _MOST_NAMES), (leads[1], _MOST_NAMES), (leads[1], 3):
        yield partial(_told, naming, lead, episode.blows, deeds, [], most)
    ranked, keep = sorted(range(len(deeds)), key=lambda index: (gravity(deeds[index]), index), reverse=True), len(deeds)
    while keep > 1:
        keep = keep - 1 if keep < _MOST_NAMES * 2 else keep * 2 // 3
        kept, rest = ([deeds[index] for index in sorted(part)] for part in (ranked[:keep], ranked[keep:]))
        yield partial(_told, naming, leads[1], episode.blows, kept, rest, 3)
    kept, rest = ([deeds[index] for index in part] for part in (ranked[:1], ranked[1:]))
    yield partial(_told, naming, "", episode.blows, kept, rest, 1, 2)
    yield partial(_told, naming, "there was a fight, and " if episode.blows and kept else "", [], kept, rest, 1, 1)
    yield partial(_told, naming, "", episode.blows, kept, [], 1)


def _told(
    naming: Naming,
    lead: str,
    blows: Sequence[Happening],
    deeds: Sequence[Happening],
    rest: Sequence[Happening],
    most: int,
    kinds: int = 4,
) -> str:
    slain = deeds[0] if deeds and deeds[0].kind in ("killed", "destroyed") else None
    if slain and {(blow.other, blow.who) for blow in blows} == {(slain.who, slain.other)} and slain.other:
        # Nobody struck back, so the fight and its end are one sentence.
        sentences = [f"{naming.name(slain.who)} attacked and {slain.kind} {naming.name(slain.other)}"]
        sentences += _deeds(naming, deeds[1:], most)
    else:
        sentences = [*([_fight(naming, blows, most)] if blows else []), *_deeds(naming, deeds, most)]
    if not sentences:
        return " " * (LONGEST_LINE + 1)
    sentences[0] = lead + ("it turned out that " if deeds and deeds[0].turned_out and not blows else "") + sentences[0]
    return " ".join([*map(_sentence, sentences), *([_counted(rest, kinds)] if rest else [])])


def _fight(naming: Naming, blows: Sequence[Happening], most: int) -> str:
    us, them = episodes.sides(blows)
    attackers = {blow.other for blow in blows if blow.other}
    if not them:
        return f"{naming.names(us, most)} {'were' if us[1:] else 'was'} in a fight"
    if not any(blow.amount for blow in blows):
        for attacking, attacked in (us, them), (them, us):
            if (attackers, {blow.who for blow in blows}) == (set(attacking), set(attacked)):
                return f"{naming.names(attacking, most)} attacked {naming.names(attacked, most)}"
    return f"{naming.names(us, most)} fought {naming.names(them, most)}"


# What someone did or suffered, in order: each as its words, with those whom it was done to.
_Doings = list[tuple[str, list[Person]]]


def _words(deed: Happening) -> str:
    told, turned_out, _ = _WORDS[deed.kind]
    if deed.kind in ("drink", "bond"):
        return (_DRINKS if deed.kind == "drink" else _BONDS)[deed.amount]
    if deed.kind == "long asleep":
        return f"{told} {in_words(deed.date)}"
    if deed.text and deed.kind in _BY_A_SOURCE:
        source = clipped(deed.text, _LONGEST_TITLE).replace("{", "{{").replace("}", "}}")
        return f"{_BY_A_SOURCE[deed.kind]} {source}"
    return turned_out if deed.turned_out else told


def _doings(deeds: Iterable[Happening]) -> _Doings:
    doings: _Doings = []
    for deed in deeds:
        words = _words(deed)
        has_just_drunk = bool(doings) and doings[-1][0] in _DRINKS and doings[-1][1] == [deed.other]
        if deed.kind == "diablerie" and has_just_drunk:
            # That drink was only the way to it.
            doings.pop()
        if deed.kind == "drink" and not deed.amount and has_just_drunk:
            continue
        if not doings or doings[-1][0] != words:
            doings.append((words, []))
        doings[-1][1].extend([deed.other] if deed.other else ())
    return doings


def _deeds(naming: Naming, deeds: Sequence[Happening], most: int) -> Iterator[str]:
    """A sentence for each person's run of deeds. Neighbours who fared alike share one."""
    runs: list[tuple[list[Person], _Doings]] = []
    for who, run in groupby((deed for deed in deeds if _WORDS[deed.kind][0]), key=lambda deed: deed.who):
        doings = _doings(run)
        if runs and runs[-1][1] == doings:
            runs[-1][0].append(who)
        else:
            runs.append(([who], doings))
    for people, doings in runs:
        subject, are_several = naming.names(people, most), len(set(people)) > 1
        said = [words.format(naming.names(others, most) if others else "") for words, others in doings]
        said = [f"were {text[4:]}" if are_several and text.startswith("was ") else text for text in said]
        if said[2:] and doings[-1][1]:
            yield f"{subject} {in_turn(said[:-1])}"
            yield f"{naming.names(people, most)} then {said[-1]}"
        else:
            yield f"{subject} {in_turn(said)}"
    yield from (clipped(deed.text, LONGEST_LINE) for deed in deeds if deed.kind == "note")


def _note(naming: Naming, one: Happening) -> str:
    is_unnamed = one.who != UNSEEN and one.who.name.split()[0].lower() not in one.text.lower()
    text = " ".join(one.text.split())
    return _sentence(f"as for {naming.name(one.who)}: {text}" if is_unnamed else text)


def _overturned(naming: Naming, one: Happening, most: int) -> str:
    first = one.rulings[0]
    about = [ruling.who for ruling in one.rulings if ruling.who != UNSEEN]
    if one.command == "session":
        ruling = "a whole game session was"
    elif one.inside:
        ruling = f"{_a_fight(naming, one, most)} was"
    elif one.amount > 1:
        ruling = f"{number(one.amount)} rulings {f'about {naming.names(about, most)} ' if about else ''}were"
    elif first.other and first.other != UNSEEN and about and most > 1:
        ruling = f"{naming.name(first.other)}'s attack on {naming.names(about, most)} was"
    else:
        words = _RULINGS.get(first.command, "a ruling about {}") if about else "a ruling"
        ruling = f"{words.format(naming.names(about, most) if about else '')} was"
    said = _sentence(f"{ruling} overturned")
    room = max(LONGEST_LINE - len(said) - 4, _LEAST_QUOTED)
    return f'{said[:-1]}: "{clipped(one.text, room)}".' if one.text.strip() else said


def _a_fight(naming: Naming, overturning: Happening, most: int) -> str:
    """Like "Lucian's fight with two Thugs", with the title that the table knows it by."""
    us, them = episodes.sides(overturning.inside)
    title = clipped(overturning.inside[0].setting.title, _LONGEST_TITLE) if overturning.inside[0].setting else ""
    where = f' in "{title}"' if title else ""
    if title and most == 1:
        return f"the fight{where}"
    if them:
        return f"{naming.names(us, most)}'s fight with {naming.names(them, most)}{where}"
    return f"the fight between {naming.names(us, most)}{where}"


def _length(start: datetime.date, end: datetime.date) -> str:
    days, months = (end - start).days, (end.year - start.year) * 12 + end.month - start.month
    if end.day == start.day:
        return several(months, "month") if months % 12 else several(months // 12, "year")
    if days < 13 and days % 7:
        return several(days, "night")
    if days < 60 or (days < 90 and not days % 7):
        return ("about " if days % 7 else "") + several(round(days / 7), "week")
    return "about " + (several(round(days / 30.44), "month") if days < 700 else several(round(days / 365.25), "year"))


def _worth_counting(episode: Episode) -> list[Happening]:
    if episode.first.kind == "time":
        return [episode.first]
    fight = [Happening("blow", episode.first.entry, episode.first.date)] if episode.blows else []
    return [*fight, *episode.deeds, *(one for deed in episode.deeds for one in deed.inside if gravity(one) > MINOR)]


def _counted(rest: Sequence[Happening], most_kinds: int) -> str:
    """Like "There were also two frenzies and three fights", the gravest kinds first."""
    counts = Counter(_WORDS[one.kind][2] for one in rest)
    nouns = [noun for noun in dict.fromkeys(noun for _, _, noun in _WORDS.values()) if noun in counts]
    said = [several(counts[noun], noun, _PLURALS.get(noun, "")) for noun in nouns[:most_kinds]]
    if others := sum(counts[noun] for noun in nouns[most_kinds:]):
        said.append(several(others, "lesser matter"))
    return f"There {'were' if rest[1:] else 'was'} also {each(said, len(said))}."


def _ways_to_end(naming: Naming, plights: Sequence[Plight]) -> Iterator[Callable[[], str]]:
    yield partial(_how_they_are_left, naming, [(one.who, _exactly(one)) for one in plights], _MOST_NAMES)
    roughly = [
        (one.who, words)
        for words, applies in (
            ("is staked", lambda one: one.staked),
            ("is in torpor", lambda one: one.asleep),
            ("is badly hurt", lambda one: one.level and not one.asleep),
            ("is hungry", lambda one: one.hungry and not one.asleep),
        )
        for one in filter(applies, plights)
    ]
    yield from (partial(_how_they_are_left, naming, roughly, most) for most in range(_MOST_NAMES, 0, -1))
    counts = Counter(words for _, words in roughly)
    clauses = [f"{number(n)} {words if n == 1 else _of_several(words)}" for words, n in counts.items()]
    yield lambda: _sentence(in_turn(clauses))


def _exactly(plight: Plight) -> str:
    if plight.rises_on and not plight.staked:
        return f"sleeps until {in_words(plight.rises_on)}"
    if plight.asleep:
        return "is staked and in torpor" if plight.staked else "is in torpor"
    return "is " + each(filter(None, ("staked" * plight.staked, plight.level.title(), "hungry" * plight.hungry)))


def _of_several(words: str) -> str:
    verb, _, rest = words.partition(" ")
    return f"{'are' if verb == 'is' else 'sleep'} {rest}"


def _how_they_are_left(naming: Naming, states: Sequence[tuple[Person, str]], most: int) -> str:
    alike: dict[str, list[Person]] = {}
    for who, words in states:
        alike.setdefault(words, []).append(who)
    clauses = [f"{naming.names(who, most)} {_of_several(words) if who[1:] else words}" for words, who in alike.items()]
    return " ".join(map(_sentence, clauses)) if clauses[2:] else _sentence(in_turn(clauses))
