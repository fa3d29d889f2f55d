"""What a player gets back for an entry: the log's account of it, and their own characters."""

from contextlib import suppress

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, Outcome, RollView
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.making.past_scenes import played
from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.loading.steps import step_as_seen, step_in_place
from vitae_ledger.queries.cache import Readers
from vitae_ledger.queries.reader import Reader, Row
from vitae_ledger.visibility.facts import Point, Step
from vitae_ledger.visibility.viewer import Viewer


def players_outcome(readers: Readers, viewer: Viewer, history: AsSeen, number: int, just: Proposal | None) -> Outcome:
    """Of a saved entry: the one that was `just` appended, or else one whose key is sent again."""
    entry = just.entry if just else history.entry(number)
    before, after = (just.before, just.after) if just else (history.seen_at(number - 1), history.seen_at(number))
    step = shown = step_as_seen(entry, before, after)
    scene = history.present().past_scene(entry.held_in or (just.in_scene[0] if just and just.in_scene else ""))
    if scene:
        so_far = played(history, scene)
        beat = next((beat for beat in reversed(so_far.beats) if beat.entry.number == number), None)
        sides = (
            (beat.before, beat.after)
            if beat
            else just.in_scene[1:]
            if just and just.in_scene
            else (so_far.state, so_far.state)
        )
        shown = step_in_place((beat or so_far.beats[-1]).entry.place if so_far.beats else scene.place, *sides, number)
    clock = shown.after.clock
    date, turn = clock.date.isoformat(), clock.turn_in(scene.id if scene else entry.added.scene)
    outcome = Outcome(number, entry.action.command, "Recorded", date=date, turn=turn, pending=entry.request)
    # The entry is saved, so nothing that goes wrong here may read as a failure.
    with suppress(StorageError), readers.sharing(viewer) as reader:
        outcome = _told(reader, entry, step, shown, outcome)
    return outcome


def _told(reader: Reader, entry: Entry, step: Step, shown: Step, outcome: Outcome) -> Outcome:
    """`shown` is the entry's `step`, or else its step in a scene in the past."""
    clock = (shown if entry.put_at else step).after.clock
    facts, row = reader.loader.facts, Row(entry.number, clock.date, clock.session)
    if entry.number == facts.head:
        facts.entries.setdefault(entry.number, entry)
        facts.steps.setdefault(entry.number, [step, shown] if entry.put_at else [step])
    own, tables = (next(iter(one.told([row])), None) for one in (reader, reader.as_the_table()))

    def views(state: State, point: Point) -> list[AnyView]:
        theirs = (who for who in dict.fromkeys(entry.reads) if reader.clearance.owns(who))
        return reader.views(filter(None, map(state.characters.get, theirs)), state, Point(point.place, facts.head))

    revisions = [one for one in entry.correction.revisions_after() if one.effect] if entry.correction else []
    got = reader.got([revision.entry for revision in revisions])
    revised, voided = (
        [one.entry for one in revisions if one.effect == effect and got[one.entry] == "whole"]
        for effect in ("revised", "voided")
    )
    return replace(
        outcome,
        headline=(own.headline if own else outcome.headline)
        + (f" (held, on {entry.on})" if entry.is_only_held else ""),
        details=[*own.details, *(own.remarks[:1] if entry.request and entry.held_in else ())] if own else [],
        events=own.events if own else [],
        roll=RollView.among(own.events if own else ()),
        characters=views(shown.after, shown.end),
        before=views(shown.before, shown.start),
        moved=own.remarks if own and entry.correction else [],
        revised=revised,
        voided=voided,
        consequences=[f"#{n} now comes out differently" for n in revised] + [f"#{n} is void" for n in voided],
        private=bool(own and own.private),
        told=tables,
    )
