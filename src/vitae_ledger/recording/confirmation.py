"""The questions that a Storyteller must confirm before an entry is recorded."""

from collections import Counter

from vitae_ledger.answers import Outcome
from vitae_ledger.ledger.catalogue.actions import (
    Destroy,
    Diablerize,
    Drain,
    EnterTorpor,
    Feed,
    Retire,
    SetTraits,
    Undo,
    Unseat,
)
from vitae_ledger.ledger.corrections.past_scenes import title_of
from vitae_ledger.ledger.corrections.proposal import Proposal
from vitae_ledger.ledger.names import fold
from vitae_ledger.ledger.prose import count, each
from vitae_ledger.ledger.rules.people.roster import Import
from vitae_ledger.ledger.rules.ruling import Action
from vitae_ledger.ledger.rules.scenes import Scene, SceneBreak, ends, opens
from vitae_ledger.ledger.rules.state import MAIN_SCENE, Character
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.loading.stream_loader import StreamLoader
from vitae_ledger.recording.options import Options
from vitae_ledger.recording.outcome import touched_characters
from vitae_ledger.recording.trial import NOT_YET, Questions


def questions(timeline: Timeline, proposal: Proposal, outcome: Outcome, *, bare_undo: bool) -> Questions:
    """Return the questions to confirm for a proposal that is not yet appended.

    `bare_undo` is true for an undo that names no entry. Such an undo asks before taking out another author's entry.
    """
    entry, asked = proposal.entry, []
    for target in map(timeline.entry, entry.reviewed if bare_undo else ()):
        if fold(target.author) != fold(entry.author):
            asked.append(("anothers_entry", f"#{target.number} was recorded by {target.author}."))
    if exposed := _exposed(timeline, proposal):
        asked.append(("exposes_secret", f"This ends the secrecy of {', '.join(exposed)}."))
    return [*asked, *about_later_entries(outcome), *about_the_fallen(proposal), *proposal.questions]


def about_the_fallen(proposal: Proposal) -> Questions:
    """Return a question if ending a scene in the past leaves anyone newly dead, in torpor or staked tonight."""
    if not proposal.entry.brings_in:
        return []
    fallen = [
        f"{now.name} {' and '.join(fates)}"
        for who, now in proposal.after.characters.items()
        if (fates := sorted(_fates(now) - _fates(proposal.before.characters.get(who))))
    ]
    return [("grave_ending", f"This leaves {each(fallen)} tonight.")] if fallen else []


def about_titles(timeline: Timeline, proposal: Proposal) -> Questions:
    """Return a question for each title that an undo leaves on two open side scenes.

    The undo must be appended already.
    """
    moved, after = (one.entry for one in proposal.moved), proposal.after
    reopens = any(one.added.ends_scene or one.pending or opens(one.action, one.added) for one in moved)
    if not (isinstance(proposal.entry.action, Undo) and reopens):
        return []
    titles = {side.id: side.title for side in after.clock.scenes}
    titles |= {scene.id: title_of(timeline, scene) for scene in after.past_scenes}
    taken = Counter(map(fold, titles.values()))
    shared = {fold(title): title for title in titles.values() if taken[fold(title)] > 1}.values()
    return [("title_taken", f"This leaves two side scenes called {title} open.") for title in shared]


def _fates(character: Character | None) -> set[str]:
    fates = {"dead": character.dead, "in torpor": character.torpor, "staked": character.staked} if character else {}
    return {fate for fate, holds in fates.items() if holds}


def about_later_entries(outcome: Outcome) -> Questions:
    """Return a question if an outcome revises or voids any later entry."""
    changed = len({*outcome.revised, *outcome.voided})
    # The count could give a request's dice away.
    which = "later entries" if outcome.rolled else count(changed, "later entry", "later entries")
    return [("changes_later_entries", f"This changes {which}.")] if changed else []


def _exposed(timeline: Timeline, proposal: Proposal) -> list[str]:
    """Return the names of the secret characters whom a correction or an import, not yet appended, makes public."""
    entry, before = proposal.entry, proposal.before
    if not entry.correction and not isinstance(entry.action, Import):
        return []
    public = [
        who
        for who, turns in proposal.after.secrecy.characters.items()
        if turns[-1] == entry.number and len(turns) % 2 == 0
    ]
    gone = [who for who in public if who not in before.characters]
    retired = (
        (one.character for one in StreamLoader(timeline).departures(gone).values() if not one.erased_by) if gone else ()
    )
    return [character.name for character in (*filter(None, map(before.characters.get, public)), *retired)]


def tap_question(action: Action, options: Options, proposal: Proposal) -> str:
    """Return the question that `careful` adds before a drastic action, or "" if there is none.

    The page asks more than the terminal, since a tap is more easily a slip than a typed command.
    """
    if isinstance(action, Scene) and action.cast and options.on:
        # Opening a scene in the past changes nothing yet.
        return ""
    if options.back_dated or isinstance(action, Undo | Retire | EnterTorpor | Destroy | Unseat):
        return NOT_YET
    if isinstance(action, Scene) and action.end and proposal.entry.correction:
        return "Nothing of this scene will have happened." if action.discard else "This brings it into the story."
    if fights := _fights_ended(proposal):
        return f"This ends the fight in {' and in '.join(fights)}, with its buffs and extras."
    if isinstance(action, SetTraits) and action.traits.get("secret") is False:
        return "The players will see this character from now on."
    if isinstance(action, Drain | Diablerize | Feed):
        after, before = touched_characters(proposal)
        living = {view.id for view in before if view.state != "dead"}
        if killed := [view.name for view in after if view.state == "dead" and view.id in living]:
            return f"This kills {' and '.join(killed)}."
    return ""


def with_tap_question(questions: Questions, question: str) -> Questions:
    """Return `questions` with a `tap_question` added, for a dry run to list.

    The rules' question about side fights is dropped, since the tap question names every fight that ends.
    """
    return [*(one for one in questions if one[0] != "side_fight"), ("tapped", question)]


def _fights_ended(proposal: Proposal) -> list[str]:
    """Return the titles of the scenes whose running fight a proposal ends."""
    action, clock = proposal.entry.action, proposal.before.clock
    kept = isinstance(action, SceneBreak) and action.keep_scenes
    fights = {MAIN_SCENE: "the main scene"} | {side.id: side.title for side in clock.scenes if not kept}
    return [title for key, title in fights.items() if clock.turn_in(key) and ends(action, proposal.entry.added, key)]
