"""Settling who may see an entry, at the moment that it is recorded."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.format.entries import Audience, Entry
from vitae_ledger.ledger.prose import either
from vitae_ledger.ledger.remedies import Advice
from vitae_ledger.ledger.rules.fights.scenes import opens
from vitae_ledger.ledger.rules.people.lineage import Diablerize
from vitae_ledger.ledger.rules.people.roster import Add, SetTraits
from vitae_ledger.ledger.rules.people.seats import Seat, Sheets
from vitae_ledger.ledger.rules.people.table import Note
from vitae_ledger.ledger.rules.reviews import Disclosure, Dispute
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.state import Character, Group, State
from vitae_ledger.ledger.rules.time.questions import Question
from vitae_ledger.recording.options import Options
from vitae_ledger.visibility.clearance import Clearance
from vitae_ledger.visibility.texts import SafetyNet, action_texts, secret_names
from vitae_ledger.visibility.viewer import Viewer

_OUTSIDE = "name, wounds, stake, torpor and death"


class Marks(NamedTuple):
    """Privacy that an entry takes over from an earlier one, whatever its options say."""

    audience: Audience = "table"
    private_texts: tuple[str, ...] = ()


NO_MARKS = Marks()


def marks_to_go_on_with(table: Clearance, scene: str, cast: Iterable[str]) -> Marks:
    """The marks with which a side scene opens again for this cast, so that nobody reads more of it than before."""
    audience, opening = table.audience_of(scene), table.facts.openings[scene][-1]
    # It was unseen only because all of its cast were secret, and they no longer are.
    was_unseen = audience == "table" and not (table.viewer.group.sheets_closed or table.sees_scene(scene))
    keeps_its_title = not table.reads(opening, "title") or (was_unseen and any(map(table.extent, cast)))
    return Marks(audience, ("title",) if keeps_its_title and audience != "storytellers" else ())


def with_secrecy_as_a_trait(action: Action, options: Options) -> tuple[Action, Options]:
    """On `add` and `set`, private and public speak of the character."""
    if not isinstance(action, Add | SetTraits) or not (options.private or options.public):
        return action, options
    secret = options.private or bool(action.traits.get("secret"))
    return replace(action, traits={**action.traits, "secret": secret}), replace(options, private=False, public=False)


def _audience(entry: Entry, options: Options) -> Audience:
    action = entry.action
    if options.private and opens(action, entry.added):
        return "cast"
    if (options.private and not action.outside_the_story) or isinstance(action, Disclosure):
        return "storytellers"
    if options.public or not CATALOGUE[action.command].private_by_default:
        return "table"
    return "storytellers" if isinstance(action, Note) else "actor"


def settled(proposal: Proposal, options: Options, viewer: Viewer, marks: Marks) -> tuple[Entry, list[str]]:
    """The entry with who may see it, and the texts that the safety net has caught."""
    entry, action = proposal.entry, proposal.entry.action
    private = ["note"] if entry.note and not options.public else []
    caught = []
    # A player's words are never searched, or they could test a guess.
    if viewer.sees_everything and not (isinstance(action, Dispute) and action.by_player):
        caught = SafetyNet(secret_names(proposal.before, proposal.after, *(proposal.in_place or ()))).catches(entry)
        players_own = action_texts(entry) if entry.approves and options.replace is None else {}
        caught = [name for name in caught if name not in private and name not in players_own]
    audience = "storytellers" if "text" in caught and isinstance(action, Note) else _audience(entry, options)
    entry = replace(
        entry,
        audience=audience if marks.audience == "table" else marks.audience,
        private_texts=tuple(dict.fromkeys((*private, *caught, *marks.private_texts))),
        public=options.public,
        by_the_table=viewer.role == "table" and not options.private,
    )
    return entry, caught


def without_the_net(entry: Entry, caught: list[str], options: Options) -> Entry:
    private = tuple(name for name in entry.private_texts if name not in caught)
    return replace(entry, audience=_audience(entry, options), private_texts=private)


def gives_itself_away(proposal: Proposal) -> list[Question]:
    entry = proposal.entry
    if not isinstance(entry.action, Diablerize) or entry.audience == "table":
        return []
    diablerist = proposal.after.characters.get(entry.action.who)
    is_changed = any(event.who == entry.action.who for event in entry.events)
    if not is_changed or diablerist is None or Viewer("table", proposal.after.group).extent(diablerist) != "whole":
        return []
    text = f"The table sees {diablerist.name}'s sheet, and the change in it would give the diablerie away."
    return [
        Question(
            "gives_itself_away", text, [Advice(f"To close {diablerist.name}'s sheet first:", "`set NAME {closed}`.")]
        )
    ]


def what_players_will_see(proposal: Proposal) -> list[str]:
    action, after = proposal.entry.action, proposal.after
    if isinstance(action, Seat):
        return _of_a_seat(Viewer.in_seat(action.name, after.group), after)
    if proposal.entry.audience == "cast":
        return ["Only the players of its cast see this scene. Others get what it changes in the present."]
    if isinstance(action, Sheets):
        others = "only the names" if after.group.sheets_closed else f"open sheets whole, and the {_OUTSIDE}"
        return [f"Players see their own characters whole, and {others} of the rest, unless they are set open."]
    there = proposal.in_scene[2] if proposal.in_scene else after
    changes_it = isinstance(action, SetTraits) and not {"secret", "open", "npc", "player"}.isdisjoint(action.traits)
    if (isinstance(action, Add) or changes_it) and (character := there.characters.get(proposal.entry.subjects[0])):
        return [_of_a_character(character, after.group)]
    return []


def _of_a_character(character: Character, group: Group) -> str:
    traits = character.traits
    if group.is_open(traits) and not traits.secret:
        return "Players see the whole sheet."
    seen = "nothing of them" if traits.secret else f"only the {'name' if group.sheets_closed else _OUTSIDE}"
    return (
        f"{traits.player} sees the whole sheet. Other players see {seen}." if traits.player else f"Players see {seen}."
    )


def _of_a_seat(viewer: Viewer, state: State) -> list[str]:
    if viewer.sees_everything:
        return [f"{viewer.seat} sees everything, secrets too."]
    own = [character.name for character in state.characters.values() if viewer.owns(character)]
    plays = f"plays {either(own).replace(' or ', ' and ')}" if own else "has no character yet"
    others = "only the name" if state.group.sheets_closed else f"only the {_OUTSIDE}"
    return [f"{viewer.seat} {plays}, and sees their own and open sheets whole, {others} of others, and no secrets."]
