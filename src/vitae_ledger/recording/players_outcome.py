"""Builds the `Outcome` that a player gets for an entry: the entry as their log has it, and their own characters."""

from contextlib import suppress

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, LogEntry, Outcome, RollView
from vitae_ledger.answers.sentences import DETAILS, Sentence, as_kind, of_kind
from vitae_ledger.ledger.corrections.proposal import Proposal, SceneStates
from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.format.places import just_after
from vitae_ledger.ledger.rules.state import PastScene, State
from vitae_ledger.ledger.timeline.steps import Point, Step
from vitae_ledger.ledger.timeline.timeline import Timeline
from vitae_ledger.redacted.reader import IndexRow, Reader
from vitae_ledger.redacted.view import ReaderCache
from vitae_ledger.visibility.viewer import Viewer
from vitae_ledger.wording.results import with_health_levels


def players_outcome(readers: ReaderCache, viewer: Viewer, timeline: Timeline, saved: Proposal | int) -> Outcome:
    """Return a player's outcome for a saved entry. `saved` is its proposal or, for a repeated key, its number."""
    if isinstance(saved, Proposal):
        entry, before, after, in_scene = saved.entry, saved.before, saved.after, saved.in_scene
    else:
        entry, in_scene = timeline.entry(saved), None
        before, after = timeline.seen_at(saved - 1), timeline.seen_at(saved)
    step = Step.as_seen(entry, before, after)
    scene = timeline.present().past_scene(entry.held_in or (in_scene.scene if in_scene else ""))
    shown = _step_in_scene(timeline, scene, step, in_scene) if scene else step
    clock = shown.after.clock
    date, turn = clock.date.isoformat(), clock.turn_in(scene.id if scene else entry.added.scene)
    headline = Sentence("headline", "Recorded")
    outcome = Outcome(entry.number, entry.action.command, [headline], date=date, turn=turn, pending=entry.request)
    # The entry is saved, so a failure to read it back must not be reported as a failure to record it.
    with suppress(StorageError):
        outcome = _with_details(readers.sharing(viewer), entry, step, shown, outcome)
    return outcome


def _step_in_scene(timeline: Timeline, scene: PastScene, as_seen: Step, in_scene: SceneStates | None) -> Step:
    """Return an entry's step in a scene in the past. A request or an undo has none, so one is made at the end."""
    entry, played = as_seen.corrected.entry, timeline.scene(scene)
    for step in played.steps(entry.place, just_after(entry.place), entry.number):
        if step.corrected.entry.number == entry.number:
            return step
    before, after = (in_scene.before, in_scene.after) if in_scene else (played.closing(), played.closing())
    last = played.placed[-1].place if played.placed else scene.place
    start, end = Point(last, entry.number, scene.id), Point(just_after(last), entry.number, scene.id)
    return Step(as_seen.corrected, before, after, start, end)


def _with_details(reader: Reader, entry: Entry, step: Step, shown: Step, outcome: Outcome) -> Outcome:
    """Fill in a bare outcome with the entry as the player and the table read it, and the player's characters.

    `step` is the entry's step as seen. `shown` is its step in its scene in the past if it has one, and otherwise the
    same.
    """
    clock = (shown if entry.put_at else step).after.clock
    facts, row = reader.facts, IndexRow(entry.number, clock.date, clock.session)
    if entry.number == facts.head:
        facts.take_in(step, shown if entry.put_at else step)
    table = reader.for_viewer(Viewer("table", reader.viewer.group))
    own, tables = (next(iter(one.log_entries([row])), None) for one in (reader, table))

    def views(state: State, point: Point) -> list[AnyView]:
        theirs = (who for who in dict.fromkeys(entry.reads) if reader.clearance.owns(who))
        return reader.views(filter(None, map(state.characters.get, theirs)), state, replace(point, head=facts.head))

    revisions = [one for one in entry.correction.revisions_after() if one.effect] if entry.correction else []
    got = reader.shown_as([revision.entry for revision in revisions])
    revised, voided = (
        [one.entry for one in revisions if one.effect == effect and got[one.entry] == "whole"]
        for effect in ("revised", "voided")
    )
    return replace(
        outcome,
        sentences=[
            *(_own_sentences(reader, entry, own, shown) if own else outcome.sentences),
            *as_kind("later", (f"#{number} now comes out differently" for number in revised)),
            *as_kind("later", (f"#{number} is void" for number in voided)),
        ],
        events=own.events if own else [],
        roll=RollView.among(own.events if own else ()),
        characters=views(shown.after, shown.end),
        before=views(shown.before, shown.start),
        revised=revised,
        voided=voided,
        private=bool(own and own.private),
        told=tables,
    )


def _own_sentences(reader: Reader, entry: Entry, own: LogEntry, shown: Step) -> list[Sentence]:
    """Return the player's log sentences for their entry, with the health levels that it leaves and where it is held."""
    found, remarks = of_kind(own.sentences, "headline", *DETAILS), of_kind(own.sentences, "about", "remark")
    wounded = filter(None, (shown.after.characters.get(one.who) for one in of_kind(found, "wound")))
    views = reader.views(wounded, shown.after, replace(shown.end, head=reader.facts.head))
    found = with_health_levels(found, {view.id: view.level for view in views if view.state != "torpor"})
    if entry.is_only_held and entry.on:
        held = f" (held, on {entry.on})"
        found = [
            replace(one, text=one.text + held, dates=(entry.on,)) if one.kind == "headline" else one for one in found
        ]
    if entry.request and entry.held_in:
        found += (replace(one, kind="request") for one in remarks[:1])
    return found + [replace(one, kind="moved") for one in remarks if entry.correction]
