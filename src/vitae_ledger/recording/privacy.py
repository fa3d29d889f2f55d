"""Settles who may see an entry as it is recorded, and tracks which characters it makes secret or public.

The "safety net" makes a Storyteller's text private when it mentions a secret character's name.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.corrections.proposal import Proposal, StatePair
from vitae_ledger.ledger.errors import Advice
from vitae_ledger.ledger.format.bookkeeping import Secrets
from vitae_ledger.ledger.format.entries import Audience, Entry
from vitae_ledger.ledger.prose import each, either
from vitae_ledger.ledger.rules.confirmations import ReasonToConfirm
from vitae_ledger.ledger.rules.people.lineage import Diablerize
from vitae_ledger.ledger.rules.people.roster import Add, SetTraits
from vitae_ledger.ledger.rules.people.seats import Seat, Sheets
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Disclosure, Dispute
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import opens
from vitae_ledger.ledger.rules.state import Character, Group, State, arrival_order
from vitae_ledger.ledger.timeline.steps import Point
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.recording.options import Options
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.texts import SafetyNet, action_texts, secret_names
from vitae_ledger.visibility.viewer import Viewer

_SEEN_FROM_OUTSIDE = "name, wounds, stake, torpor and death"


class InheritedPrivacy(NamedTuple):
    """Privacy that an entry inherits from an earlier entry, whatever its own options say."""

    audience: Audience = "table"
    private_texts: tuple[str, ...] = ()


NOTHING_INHERITED = InheritedPrivacy()


def privacy_for_reopening(table: Clearance, scene: str, cast: Iterable[str]) -> InheritedPrivacy:
    """Return the privacy with which a side scene reopens for `cast`, so that nobody reads more of it than before."""
    audience, opening = table.audience_of(scene), table.facts.openings[scene][-1]
    # A scene can be unseen only because its whole cast was secret. Its title stays private once they are not.
    was_unseen = audience == "table" and not (table.viewer.group.sheets_closed or table.sees_scene(scene))
    keeps_its_title = not table.is_text_open(opening, "title") or (was_unseen and any(map(table.extent, cast)))
    return InheritedPrivacy(audience, ("title",) if keeps_its_title and audience != "storytellers" else ())


def with_secrecy_as_a_trait(action: Action, options: Options) -> tuple[Action, Options]:
    """Turn `private` or `public` on an `add` or a `set` into the character's `secret` trait."""
    if not isinstance(action, Add | SetTraits) or not (options.private or options.public):
        return action, options
    secret = options.private or bool(action.traits.get("secret"))
    return replace(action, traits={**action.traits, "secret": secret}), replace(options, private=False, public=False)


def _audience(entry: Entry, options: Options) -> Audience:
    """Return who may see an entry by its options and its command, before the safety net applies."""
    action = entry.action
    if options.private and opens(action, entry.added):
        return "cast"
    if (options.private and not action.outside_the_story) or isinstance(action, Disclosure):
        return "storytellers"
    if options.public or not CATALOGUE[action.command].private_by_default:
        return "table"
    return "storytellers" if isinstance(action, Note) else "actor"


def settle(
    proposal: Proposal, options: Options, viewer: Viewer, inherited: InheritedPrivacy
) -> tuple[Entry, list[str]]:
    """Set an entry's audience and private texts.

    Returns the entry, and the names of the texts that the safety net caught.
    """
    entry, action = proposal.entry, proposal.entry.action
    private = ["note"] if entry.note and not options.public else []
    caught = []
    # A player's text is never searched for secret names, since the result would let them test a guess.
    if viewer.sees_everything and not (isinstance(action, Dispute) and action.by_player):
        caught = SafetyNet(secret_names(proposal.before, proposal.after, *(proposal.in_place or ()))).catches(entry)
        players_own = action_texts(entry) if entry.approves and options.replace is None else {}
        caught = [name for name in caught if name not in private and name not in players_own]
    audience = "storytellers" if "text" in caught and isinstance(action, Note) else _audience(entry, options)
    entry = replace(
        entry,
        audience=audience if inherited.audience == "table" else inherited.audience,
        private_texts=tuple(dict.fromkeys((*private, *caught, *inherited.private_texts))),
        public=options.public,
        by_the_table=viewer.role == "table" and not options.private,
    )
    return entry, caught


def without_the_safety_net(entry: Entry, caught: list[str], options: Options) -> Entry:
    """Return an entry as it would be if the safety net had not made the texts `caught` private."""
    private = tuple(name for name in entry.private_texts if name not in caught)
    return replace(entry, audience=_audience(entry, options), private_texts=private)


def diablerie_questions(proposal: Proposal) -> list[ReasonToConfirm]:
    """Return a question if a private diablerie would show on the diablerist's open sheet."""
    entry = proposal.entry
    if not isinstance(entry.action, Diablerize) or entry.audience == "table":
        return []
    diablerist = proposal.after.characters.get(entry.action.who)
    is_changed = any(event.who == entry.action.who for event in entry.events)
    if not is_changed or diablerist is None or Viewer("table", proposal.after.group).extent(diablerist) != "whole":
        return []
    text = f"The table sees {diablerist.name}'s sheet, and the change in it would give the diablerie away."
    return [
        ReasonToConfirm(
            "gives_itself_away", text, [Advice(f"To close {diablerist.name}'s sheet first:", "`set NAME {closed}`.")]
        )
    ]


def what_players_will_see(proposal: Proposal) -> list[str]:
    """Return lines that say what players will see of a new seat, character, private scene or sheet setting."""
    action, after = proposal.entry.action, proposal.after
    if isinstance(action, Seat):
        return _what_a_seat_sees(Viewer.in_seat(action.name, after.group), after)
    if proposal.entry.audience == "cast":
        return ["Only the players of its cast see this scene. Others get what it changes in the present."]
    if isinstance(action, Sheets):
        others = "only the names" if after.group.sheets_closed else f"open sheets whole, and the {_SEEN_FROM_OUTSIDE}"
        return [f"Players see their own characters whole, and {others} of the rest, unless they are set open."]
    there = proposal.in_scene.after if proposal.in_scene else after
    changes_it = isinstance(action, SetTraits) and not {"secret", "open", "npc", "player"}.isdisjoint(action.traits)
    if (isinstance(action, Add) or changes_it) and (character := there.characters.get(proposal.entry.subjects[0])):
        return [_who_sees_a_character(character, after.group)]
    return []


def _who_sees_a_character(character: Character, group: Group) -> str:
    traits = character.traits
    if group.is_open(traits) and not traits.secret:
        return "Players see the whole sheet."
    seen = "nothing of them" if traits.secret else f"only the {'name' if group.sheets_closed else _SEEN_FROM_OUTSIDE}"
    return (
        f"{traits.player} sees the whole sheet. Other players see {seen}." if traits.player else f"Players see {seen}."
    )


def _what_a_seat_sees(viewer: Viewer, state: State) -> list[str]:
    if viewer.sees_everything:
        return [f"{viewer.seat} sees everything, secrets too."]
    own = [character.name for character in state.characters.values() if viewer.owns(character)]
    plays = f"plays {either(own).replace(' or ', ' and ')}" if own else "has no character yet"
    others = "only the name" if state.group.sheets_closed else f"only the {_SEEN_FROM_OUTSIDE}"
    return [f"{viewer.seat} {plays}, and sees their own and open sheets whole, {others} of others, and no secrets."]


def secrets_of_the_past(timeline: Timeline, proposal: Proposal | None = None) -> Secrets | None:
    """Return the changes of secrecy in the past that the present state does not yet record, or None.

    The changes that `proposal` makes are included. An open scene of which the state has no record is read in full.
    """
    present = proposal.before if proposal else timeline.present()
    by_scene: dict[str, list[StatePair]] = {}
    for scene in (scene.id for scene in present.past_scenes if scene.id not in present.secrecy.in_scenes):
        steps = timeline.steps(Point((), timeline.head, scene), Point.now(timeline.head))
        by_scene[scene] = [StatePair(step.before, step.after) for step in steps]
    if proposal and proposal.in_scene:
        scene, before, after = proposal.in_scene
        by_scene.setdefault(scene, []).append(StatePair(before, after))
    changed = {scene: list(_changed_secrecy(sides)) for scene, sides in by_scene.items()}
    in_place = _changed_secrecy([proposal.in_place] if proposal and proposal.in_place else ())
    names = {one.name for found in (in_place, *changed.values()) for one in found if one.traits.secret}
    scenes = {
        scene: {one.id: one.traits.secret for one in found}
        for scene, found in changed.items()
        if found or scene not in present.secrecy.in_scenes
    }
    return Secrets(tuple(sorted(names)), scenes) if names or scenes else None


def _changed_secrecy(sides: Iterable[StatePair]) -> Iterator[Character]:
    """Yield the characters who become secret or public within any pair of states, or are renamed while secret."""

    def secret_name(character: Character | None) -> str:
        return character.name if character and character.traits.secret else ""

    for before, after in sides:
        yield from (one for who, one in after.characters.items() if secret_name(one) != secret_name(before.anyone(who)))


def present_with_all_secrets(timeline: Timeline) -> State:
    """Return a copy of the present state that also records the secrecy of every open scene in the past."""
    present = timeline.present().copy()
    if secrets := secrets_of_the_past(timeline):
        secrets.apply(present)
    return present


def secrecy_changes(proposal: Proposal) -> Iterator[str]:
    """Yield lines naming the characters who become secret and those who become public.

    A new character counts as neither.
    """
    entry, before, after = proposal.entry, proposal.before, proposal.after
    arriving = {entry.number, *(one.entry.number for one in proposal.moved)}
    tonight = [
        one
        for who, turns in after.secrecy.characters.items()
        if turns[-1] == entry.number and (one := after.anyone(who))
        if who in before.characters or arrival_order(who)[0] not in arriving
    ]
    was, now = (state.characters for state in proposal.in_scene[1:]) if proposal.in_scene else ({}, {})
    there = [one for who, one in now.items() if who in was and was[who].traits.secret != one.traits.secret]
    for changed, where in ((tonight, ""), (there, " in that scene")):
        for word, is_secret in (("secret", True), ("public", False)):
            if names := [one.name for one in changed if one.traits.secret == is_secret]:
                yield f"{each(names)} {'become' if names[1:] else 'becomes'} {word}{where}."
