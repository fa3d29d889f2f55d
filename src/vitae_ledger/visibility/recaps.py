"""Picking out of a run of steps what one viewer may see for a recap: its happenings, and each character's tally."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from msgspec import Struct

from vitae_ledger.answers.replays import Tally
from vitae_ledger.ledger.catalogue import actions as a
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.turns import order_of
from vitae_ledger.ledger.rules.reviews import Review
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import FRENZY, MAIN_SCENE, ROTSCHRECK, Character, State, arrival_order
from vitae_ledger.ledger.rules.track import Track
from vitae_ledger.ledger.timeline.steps import Step
from vitae_ledger.visibility import characters
from vitae_ledger.visibility.characters import wounds_are_open
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.entries import redact_action_only
from vitae_ledger.visibility.entry_clearance import WITH_EVENTS, EntryClearance
from vitae_ledger.visibility.seen import UNSEEN, ClosingCondition, Happening, Kind, RecapCharacter, Setting

_BLOWS = (a.Attack, a.Damage, a.Stake)
_HAZARDS: dict[type, Kind] = {a.Fire: "burned", a.Heat: "burned", a.Sun: "sunburned", a.Fall: "fell"}
_HAZARDS |= {a.Shock: "hurt", a.Drown: "hurt"}
_OF_THE_BLOOD = (a.Drain, a.Embrace, a.Diablerize, a.SetBond)
# The actions that a recap could have reported, and whose overturning it must therefore report.
DEEDS = (*_BLOWS, *_HAZARDS, *_OF_THE_BLOOD, a.Destroy, a.Frenzy, a.Rotschreck, a.Awaken, a.Unstake)
_FRENZIES: dict[str, tuple[Kind, Kind]] = {
    FRENZY: ("frenzy", "held off frenzy"),
    ROTSCHRECK: ("red fear", "held off red fear"),
}
_FATES = {e.Staked, e.Unstaked, e.TorporEntered, e.TorporEnded, e.Died, e.FinalDeath, e.Embraced, e.Adjusted}
_OF_THE_SETTING = {e.SceneOpened, e.SceneEnded, e.TimePassed}
_OF_THE_BEAST = {e.ConditionGained, e.RollSettled}
_RECAP_EVENTS = (
    _FATES | _OF_THE_SETTING | _OF_THE_BEAST | {e.DamageTaken, e.BloodDrained, e.BondStated, e.Hunted, e.Noted}
)
_BADLY_HURT = ("wounded", "mauled", "crippled", "incapacitated")
_NUMBERED = re.compile(r"(.*?[^\d\s])\s?\d+")


class SeenStep(Struct, gc=False):
    """A step's action, attacker and events, redacted for one viewer."""

    action: Action | None
    attacker: str
    events: Sequence[e.Event]
    # Whether the step is only what a correction did to the present.
    corrects: bool


def may_matter(step: Step) -> bool:
    """Whether a step could add anything to any viewer's recap. Most steps cannot."""
    entry = step.corrected.entry
    if step.corrects or entry.note or isinstance(entry.action, (*_BLOWS, a.Initiative)):
        return True
    return not _RECAP_EVENTS.isdisjoint(map(type, step.corrected.events))


def seen_step(clearance: EntryClearance, step: Step) -> SeenStep:
    """Redact a step's action and events. A request is left with neither."""
    entry = step.corrected.entry
    if clearance.sees_everything:
        seen = SeenStep(entry.action, entry.added.attacker, step.corrected.events, corrects=False)
    else:
        redacted = redact_action_only(clearance, step.corrected)
        seen = SeenStep(redacted.action, redacted.added.attacker, redacted.events, corrects=False)
    # As seen, a back-dated action is reported when it is recorded. A flashback is reported separately.
    if step.corrects and (not seen.action or entry.replaces or entry.held_in or isinstance(entry.action, Review)):
        return SeenStep(None, "", (), corrects=True)
    return SeenStep(None, "", (), corrects=False) if entry.request else seen


def _source(seen: SeenStep) -> str:
    """Return the typed source of a blow, which may be a thing, or "" if a character dealt the blow."""
    typed = seen.action.attacker if isinstance(seen.action, a.Damage | a.Stake) else ""
    return "" if seen.attacker or typed == "someone" else typed


def in_view(clearance: Clearance, step: Step) -> list[tuple[Character, Character]]:
    """Return (before, after) for each character whom a step changes, if the viewer sees both, in order of arrival."""
    was, now, entry = step.before.characters, step.after, step.corrected.entry
    ids: Iterable[str] = was if step.corrects else {event.who for event in step.corrected.events}
    changed = [(old, new) for who in ids if (old := was.get(who)) and (new := now.anyone(who)) and new is not old]
    if not clearance.sees_everything:
        changed = [(old, new) for old, new in changed if clearance.shows(old, entry) and clearance.shows(new, entry)]
    return sorted(changed, key=lambda pair: arrival_order(pair[0].id)) if changed[1:] else changed


def levels_in(change: Track) -> int:
    """Return how many marks a change to a health track adds."""
    return max(0, change.aggravated) + max(0, change.lethal) + max(0, change.bashing)


def is_backdated(clearance: Clearance, was: Character, now: Character, step: Step) -> bool:
    """Whether the step records a torpor that the viewer knows to have begun on an earlier night."""
    is_earlier = now.torpor is not None and not was.torpor and now.torpor.since < step.before.clock.date
    return is_earlier and not step.corrects and clearance.extent(now.id) == "whole"


def recap_character(clearance: Clearance, character: Character) -> RecapCharacter:
    """Describe a character for a recap, under the present name, so that a renamed character stays one person."""
    who, traits = character.id, character.traits
    if clearance.sees_everything:
        name = clearance.facts.present.characters.get(who, character).name
    else:
        name = characters.name(clearance, who)
    is_whole, numbered = clearance.extent(who) == "whole", _NUMBERED.fullmatch(name)
    # From outside, an extra can be recognised only by a numbered name and by having arrived with others.
    crowd = numbered[1] if numbered and (character.extra if is_whole else _came_with_others(clearance, who)) else ""
    is_the_storytellers = traits.npc or character.extra or (traits.secret and not traits.player)
    return RecapCharacter(who, name, crowd, is_whole and not is_the_storytellers)


def _came_with_others(clearance: Clearance, who: str) -> bool:
    """Whether the viewer can tell that this character was added in a group of extras."""
    if "." in who:
        return True
    second, arrival = f"{who}.2", clearance.facts.entries[arrival_order(who)[0]]
    return any(event.who == second for event in arrival.events) and clearance.may_name(second, arrival)


class HappeningCollector:
    """Collects in `happenings` what one viewer sees of each step that is passed to `watch`."""

    def __init__(self) -> None:
        self.happenings: list[Happening] = []
        self.session_title = ""
        self._people: dict[str, RecapCharacter] = {}
        self._settings: dict[str, Setting] = {}

    def watch(self, clearance: EntryClearance, table: EntryClearance, step: Step, seen: SeenStep) -> None:
        """Add the happenings of one step. `table` is the table's clearance, which decides what notes are included."""
        self._clearance, self._step = clearance, step
        entry, action, kinds = step.corrected.entry, seen.action, set(map(type, step.corrected.events))
        changed = in_view(clearance, step)
        if not clearance.sees_everything:
            changed = [pair for pair in changed if wounds_are_open(clearance, pair[0].id)]
        if seen.corrects:
            for was, now in changed:
                for kind in self._fates(was, now):
                    self._add(kind, now).turned_out = True
            return
        if not _OF_THE_SETTING.isdisjoint(kinds):
            self._add_time_and_setting(action)
        attacker = self._add_harms(seen, changed)
        if not _OF_THE_BEAST.isdisjoint(kinds):
            self._frenzies(seen)
        if isinstance(action, a.Feed | a.Drain) and e.BloodDrained in kinds:
            self._drink(clearance, action)
        if isinstance(action, a.SetBond | a.Hunt):
            self._bonds_and_hunts(seen)
        if step.corrects or not _FATES.isdisjoint(kinds):
            self._add_fates(seen, attacker, changed)
        if entry.note or e.Noted in kinds:
            self._notes(clearance, table, entry, action)

    def _recap_character(self, character: Character) -> RecapCharacter:
        if (known := self._people.get(character.id)) is None:
            known = self._people[character.id] = recap_character(self._clearance, character)
        return known

    def _named(self, who: str) -> Character | None:
        """Return the character with this id in the current step, or None. `who` must come from a redacted step."""
        return self._step.before.characters.get(who) or self._step.after.anyone(who)

    def _scene_of(self, character: Character) -> str:
        return characters.seen_scene(self._clearance, character)

    def _add(self, kind: Kind, who: Character, other: RecapCharacter | None = None, amount: int = 0) -> Happening:
        """Append a happening in the current step and in the scene of `who`, and return it for the caller to amend."""
        step, scene = self._step, self._scene_of(who)
        if (setting := self._settings.get(scene)) is None:
            setting = self._settings[scene] = Setting(self._clearance.scene_title(scene) if scene else "")
        number, date = step.corrected.entry.number, step.after.clock.date
        self.happenings.append(
            added := Happening(kind, number, date, self._recap_character(who), other, setting, amount)
        )
        return added

    def _add_time_and_setting(self, action: Action | None) -> None:
        """Start a new setting if the main scene has ended, and add any nights that have passed.

        A hidden action counts too, where it shows on the clock.
        """
        number, before, after = self._step.corrected.entry.number, self._step.before.clock, self._step.after.clock
        in_the_main_scene = not self._step.corrected.entry.added.scene
        has_moved = (before.date, before.session, before.turn) != (after.date, after.session, after.turn)
        if has_moved or (action and in_the_main_scene):
            self._settings[MAIN_SCENE] = Setting(action.title.strip() if isinstance(action, a.Scene) else "")
        if isinstance(action, a.Session):
            self.session_title = action.title.strip()
        if after.date > before.date:
            self.happenings.append(Happening("time", number, after.date, amount=(after.date - before.date).days))

    def _add_harms(self, seen: SeenStep, changed: list[tuple[Character, Character]]) -> RecapCharacter | None:
        """Add the step's blows and hazards. Return the attacker, if the viewer is told of one."""
        action, clock, dealer = seen.action, self._step.before.clock, self._named(seen.attacker)
        attacker = self._recap_character(dealer) if dealer else None
        wounded = [was for was, now in changed if levels_in(now.track - was.track)]
        if isinstance(action, _BLOWS):
            if isinstance(action, a.Attack) or action.attacker == "someone":
                attacker = attacker or UNSEEN
            struck = list(filter(None, map(self._named, action.subjects)))
            if dealer and not struck:
                self._add("blow", dealer, attacker, clock.turn_in(self._scene_of(dealer))).who = UNSEEN
            marked = {event.who for event in seen.events if type(event) is e.DamageTaken and levels_in(event.marks)}
            marked.update(one.id for one in wounded)
            for one in struck:
                blow = self._add("blow", one, attacker, clock.turn_in(self._scene_of(one)))
                blow.marked, blow.text = one.id in marked, _source(seen)
        elif isinstance(action, a.Initiative):
            self._square_up(action, seen)
        elif action is None and clock.date == self._step.after.clock.date:
            for was in wounded:
                self._add("blow", was, attacker, clock.turn_in(self._scene_of(was))).marked = True
        elif hazard := _HAZARDS.get(type(action)):
            for was in wounded:
                self._add(hazard, was)
        return attacker

    def _square_up(self, action: a.Initiative, seen: SeenStep) -> None:
        """Add the characters who enter a fight: those who roll initiative, and those then seen in the order."""
        clearance, step = self._clearance, self._step
        if action.names and all((one := self._named(who)) and one.in_the_order for who in action.names):
            # The characters only move within the order, as in a delay.
            return
        rolled = (event.who for event in seen.events if type(event) is e.InitiativeRolled)
        order = order_of(step.after.characters.values(), step.corrected.entry.added.scene)
        in_order = (one.id for one in order if clearance.sees_the_order(action) and clearance.shows(one))
        for one in filter(None, map(self._named, sorted({*action.names, *rolled, *in_order}, key=arrival_order))):
            self._add("squared up", one, amount=1)

    def _frenzies(self, seen: SeenStep) -> None:
        """Add each frenzy or Rötschreck that a character fell into or resisted."""
        for event in seen.events:
            if type(event) is e.ConditionGained and event.condition in _FRENZIES:
                kind = _FRENZIES[event.condition][0]
            elif type(event) is e.RollSettled and event.resisted:
                kind = _FRENZIES[event.roll][1]
            else:
                continue
            if one := self._named(event.who):
                self._add(kind, one)

    def _drink(self, clearance: EntryClearance, action: a.Feed | a.Drain) -> None:
        """Add a drink from a vampire. If the donor is closed, only the drinker's player learns of it, by the bond."""
        drinker, donor = map(self._named, (action.who, action.subjects[-1]))
        if drinker and donor and donor.vampire and not (self._step.after.anyone(donor.id) or donor).dead:
            entry = self._step.corrected.entry
            if clearance.shown_as(entry) == "whole" or (
                clearance.shown_as(entry) in WITH_EVENTS and clearance.owns(drinker.id)
            ):
                self._add("drink", drinker, self._recap_character(donor))

    def _bonds_and_hunts(self, seen: SeenStep) -> None:
        """Add each stated bond and each botched hunt among the visible events."""
        for event in seen.events:
            if not (one := self._named(event.who)):
                continue
            if type(event) is e.BondStated and (regnant := self._named(event.regnant)):
                self._add("bond", one, self._recap_character(regnant), event.step)
            elif type(event) is e.Hunted and event.result == "botch":
                self._add("botched hunt", one)

    def _fates(self, was: Character, now: Character) -> list[Kind]:
        """Return the fates that lie between two states of a character: death, staking, torpor, or their ends."""
        is_whole = self._clearance.extent(now.id) == "whole"
        if now.dead:
            return [] if was.dead else ["final death" if is_whole and now.vampire else "died"]
        fates: list[Kind] = ["revived"] if was.dead else []
        if was.staked != now.staked:
            fates.append("staked" if now.staked else "unstaked")
        if now.torpor and not was.torpor:
            fates.append("starved" if is_whole and now.torpor.cause == "hunger" else "torpor")
        return [*fates, "rose"] if was.torpor and not now.torpor else fates

    def _add_fates(
        self, seen: SeenStep, attacker: RecapCharacter | None, changed: list[tuple[Character, Character]]
    ) -> None:
        """Add the step's fates, each with the character who caused it if the viewer sees that."""
        action, settled = seen.action, ""
        is_of_two = isinstance(action, a.Embrace | a.Diablerize | a.Feed | a.Drain) and action.subjects[1:]
        doer, victim = map(self._named, action.subjects[:2]) if action and is_of_two else (None, None)
        if doer and victim and isinstance(action, a.Embrace | a.Diablerize):
            self._add("embrace" if isinstance(action, a.Embrace) else "diablerie", doer, self._recap_character(victim))
            settled = victim.id
        for was, now in (pair for pair in changed if pair[0].id != settled):
            for kind in self._fates(was, now):
                if now.dead and doer and victim and victim.id == now.id:
                    self._add("drained", doer, self._recap_character(was))
                elif now.dead and attacker not in (None, UNSEEN) and attacker and attacker.id != now.id:
                    self._add(
                        "killed" if kind == "died" else "destroyed", was, self._recap_character(was)
                    ).who = attacker
                elif kind in ("torpor", "starved") and is_backdated(self._clearance, was, now, self._step):
                    assert now.torpor
                    self._add("long asleep", was).date = now.torpor.since
                else:
                    self._add(kind, was).text = _source(seen) if now.dead else ""

    def _notes(self, clearance: EntryClearance, table: EntryClearance, entry: Entry, action: Action | None) -> None:
        """Add the step's public notes. A recap is read aloud, so even a Storyteller's leaves out private notes."""
        is_public, date = clearance.is_public(entry), self._step.after.clock.date
        is_aloud = partial(table.is_text_open, entry)
        if (
            isinstance(action, a.Note)
            and action.text
            and is_aloud("text")
            and (is_public or table.shown_as(entry) == "whole")
        ):
            about = self._named(action.about or "")
            who = self._recap_character(about) if about else UNSEEN
            self.happenings.append(Happening("note", entry.number, date, who, text=action.text))
        if entry.note and is_public and is_aloud("note") and clearance.may_read(entry, "note"):
            self.happenings.append(Happening("note", entry.number, date, text=entry.note))


def closing_conditions(clearance: Clearance, cast: Iterable[Character], state: State) -> list[ClosingCondition]:
    """Return the condition of each visible survivor in `cast` who is badly hurt, hungry, staked or in torpor.

    An extra is included only if staked or in torpor.
    """
    found = []
    for one in characters.shown(clearance, (one for one in cast if not one.dead)):
        is_whole, level = clearance.extent(one.id) == "whole", one.level if one.level in _BADLY_HURT else ""
        hungry, is_down = is_whole and one.hungry(state.rules), one.staked or one.torpor is not None
        if (level or hungry or is_down) and wounds_are_open(clearance, one.id):
            who, rises_on = recap_character(clearance, one), one.torpor.rises_on if is_whole and one.torpor else None
            if is_down or not who.crowd:
                until = rises_on if rises_on and rises_on > state.clock.date else None
                found.append(ClosingCondition(who, level or "", hungry, one.staked, one.torpor is not None, until))
    return found


class Tallies:
    """Adds up each character's blood, wounds, nights in torpor and rulings, from what one viewer sees."""

    def __init__(self) -> None:
        # Both are by character id.
        self._figures: dict[str, Counter[str]] = defaultdict(Counter)
        self._people: dict[str, RecapCharacter] = {}
        # The characters who were seen to enter or leave torpor during a jump, on a night that is hidden from the
        # viewer.
        self._slept_unseen: set[str] = set()

    def add_rulings(self, about: Iterable[RecapCharacter], figure: str) -> None:
        """Count one ruling for each of these characters. `figure` is "disputed" or "overturned"."""
        for who in about:
            self._people.setdefault(who.id, who)
            self._figures[who.id][figure] += 1

    def _add(self, clearance: Clearance, character: Character, figure: str, amount: int) -> None:
        if amount:
            if character.id not in self._people:
                self._people[character.id] = recap_character(clearance, character)
            self._figures[character.id][figure] += amount

    def watch(self, clearance: Clearance, step: Step, seen: SeenStep) -> None:
        """Add one step's figures.

        Visible events give both the gains and the losses within a jump. Without them, only the net difference is
        counted.
        """
        if seen.corrects:
            return
        drunk, lost, marked = dict[str, int](), dict[str, int](), dict[str, int]()
        for event in seen.events:
            if type(event) is e.BloodGained:
                drunk[event.who] = drunk.get(event.who, 0) + event.points
            elif step.corrects and isinstance(event, e.BloodSpent | e.BloodDrained):
                lost[event.who] = lost.get(event.who, 0) + event.points
            elif type(event) is e.DamageTaken:
                marked[event.who] = marked.get(event.who, 0) + levels_in(event.marks)
        for was, now in in_view(clearance, step):
            who = now.id
            # A back-dated entry also changes the nights since, and those changes are not its own gain or loss.
            change = drunk.get(who, 0) - lost.get(who, 0) if step.corrects else now.blood - was.blood
            if (change or who in drunk) and clearance.extent(who) == "whole":
                self._add(clearance, was, "gained", gained := max(drunk.get(who, 0), change))
                self._add(clearance, was, "spent", gained - change)
            is_marked = who in marked or was.track is not now.track
            if is_marked and wounds_are_open(clearance, who) and not is_backdated(clearance, was, now, step):
                self._add(clearance, was, "levels", marked.get(who) or levels_in(now.track - was.track))
        if step.after.clock.date > step.before.clock.date:
            self._count_nights_in_torpor(clearance, step)

    def _count_nights_in_torpor(self, clearance: Clearance, step: Step) -> None:
        """Count the nights that characters spend in torpor during a step.

        The night on which a torpor began or ended is on the sheet, so a closed character's count can become unknown.
        """
        first, last = step.before.clock.date, step.after.clock.date
        for who, was in step.before.characters.items():
            now = step.after.anyone(who) or was
            torpor = now.torpor or was.torpor
            if not (torpor and clearance.shows(was) and wounds_are_open(clearance, who)):
                continue
            if was.torpor and now.torpor:
                self._add(clearance, was, "nights", (last - first).days)
            elif clearance.extent(who) == "whole":
                until = last if now.torpor else min(last, torpor.rises_on or last)
                self._add(clearance, was, "nights", max(0, (until - max(first, torpor.since)).days))
            elif was.torpor or (last - first).days > 1:
                self._people.setdefault(who, recap_character(clearance, was))
                self._slept_unseen.add(who)

    def rows(self, clearance: Clearance, in_play: Iterable[Character]) -> list[Tally]:
        """Return a tally for each visible character who is in play or has any figure, except for extras."""
        people = self._people | {
            one.id: recap_character(clearance, one) for one in characters.shown(clearance, in_play)
        }
        return [self._row(clearance, people[who]) for who in sorted(people, key=arrival_order) if not people[who].crowd]

    def _row(self, clearance: Clearance, who: RecapCharacter) -> Tally:
        figures = self._figures[who.id]
        is_whole, shows = clearance.extent(who.id) == "whole", wounds_are_open(clearance, who.id)
        return Tally(
            who.id,
            who.name,
            blood_gained=figures["gained"] if is_whole else None,
            blood_spent=figures["spent"] if is_whole else None,
            levels_taken=figures["levels"] if shows else None,
            nights_in_torpor=figures["nights"] if shows and who.id not in self._slept_unseen else None,
            rulings_disputed=figures["disputed"],
            rulings_overturned=figures["overturned"],
        )
