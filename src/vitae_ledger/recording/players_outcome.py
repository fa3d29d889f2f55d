"""What a player gets back for an entry: the log's account of it, and their own characters."""

from contextlib import suppress

from msgspec.structs import replace

from vitae_ledger.answers import AnyView, RollView
from vitae_ledger.ledger.corrections.as_seen import AsSeen
from vitae_ledger.ledger.corrections.recorder import Proposal
from vitae_ledger.ledger.errors import StorageError
from vitae_ledger.ledger.format.entries import Entry
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.loading.steps import step_as_seen
from vitae_ledger.outcome import Outcome
from vitae_ledger.queries.cache import Readers
from vitae_ledger.queries.reader import Reader, Row
from vitae_ledger.visibility.facts import Point, Step
from vitae_ledger.visibility.viewer import Viewer


def players_outcome(readers: Readers, viewer: Viewer, history: AsSeen, number: int, just: Proposal | None) -> Outcome:
    """Of a saved entry: the one that was `just` appended, or else one whose key is sent again."""
    entry = just.entry if just else history.entry(number)
    before, after = (just.before, just.after) if just else (history.seen_at(number - 1), history.seen_at(number))
    date, turn = after.clock.date.isoformat(), after.clock.turn_in(entry.added.scene)
    outcome = Outcome(number, entry.action.command, "Recorded", date=date, turn=turn, pending=entry.request)
    # The entry is saved, so nothing that goes wrong here may read as a failure.
    with suppress(StorageError), readers.sharing(viewer) as reader:
        outcome = _told(reader, entry, step_as_seen(entry, before, after), outcome)
    return outcome


def _told(reader: Reader, entry: Entry, step: Step, outcome: Outcome) -> Outcome:
    facts, row = reader.loader.facts, Row(entry.number, step.after.clock.date, step.after.clock.session)
    if entry.number == facts.head:
        facts.entries.setdefault(entry.number, entry)
        facts.steps.setdefault(entry.number, [step])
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
        headline=own.headline if own else outcome.headline,
        details=own.details if own else [],
        events=own.events if own else [],
        roll=RollView.among(own.events if own else ()),
        characters=views(step.after, step.end),
        before=views(step.before, step.start),
        moved=own.remarks if own and entry.correction else [],
        revised=revised,
        voided=voided,
        consequences=[f"#{n} now comes out differently" for n in revised] + [f"#{n} is void" for n in voided],
        private=bool(own and own.private),
        told=tables,
    )
