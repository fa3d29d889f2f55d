"""What a player gets back for an entry: the journal's account of it, and their own characters."""

from vitae_ledger.answers import AnyView
from vitae_ledger.ledger.corrections.recorder import Proposal
from vitae_ledger.ledger.rules.state import State
from vitae_ledger.outcome import Outcome
from vitae_ledger.reading.journal import Journal
from vitae_ledger.reading.players_sight import PlayersSight
from vitae_ledger.reading.sources import Point


def players_outcome(sight: PlayersSight, proposal: Proposal) -> Outcome:
    """Call it once the entry has been appended."""
    entry, journal = proposal.entry, Journal(sight)
    told = journal.entry(entry.number)
    own = [who for who in entry.subjects if sight.owns(who)]

    def views(state: State, place: int) -> list[AnyView]:
        characters = (state.characters[who] for who in dict.fromkeys(own) if who in state.characters)
        return sight.views(characters, state, Point((place,), entry.number))

    changed = [c for c in proposal.changes if c.revision.effect and sight.access(c.was.entry) == "whole"]
    return Outcome(
        entry=entry.number,
        command=entry.action.command,
        # The shared link's dispute of something out of sight is no more in sight than that is.
        headline=told.headline if told else "Recorded",
        details=told.details if told else [],
        events=told.events if told else [],
        characters=views(proposal.after, entry.number + 1),
        before=views(proposal.before, entry.number),
        date=proposal.after.clock.date.isoformat(),
        turn=proposal.after.clock.turn,
        moved=told.remarks if told and entry.correction else [],
        revised=[change.revision.entry for change in changed if change.revision.effect == "revised"],
        voided=[change.revision.entry for change in changed if change.revision.effect == "voided"],
        consequences=[],
        changed_pools=[],
        advice=[],
        token="",
        pending=entry.request,
        private=bool(told and told.private),
    )
