"""What several proposals in a row come to, without what one of them changes and a later one changes back."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from vitae_ledger.ledger.corrections.making.proposal import Proposal
from vitae_ledger.ledger.corrections.rewriting.jumps import differing_in_sum
from vitae_ledger.ledger.corrections.rewriting.side_by_side import Change, revised
from vitae_ledger.ledger.rules.time.dusk import Passage


def net_effect(proposals: Sequence[Proposal]) -> Proposal:
    """The first proposal, with the changes that all of them make to the entries before it."""
    first, by_entry = proposals[0], defaultdict[int, list[Change]](list)
    for change in (change for proposal in proposals for change in proposal.changes):
        if change.revision.entry < first.entry.number:
            by_entry[change.revision.entry].append(change)
    return replace(
        first,
        after=proposals[-1].after,
        titles={scene: title for proposal in proposals for scene, title in proposal.titles.items()},
        names={who: name for proposal in proposals for who, name in proposal.names.items()},
        changes=[net for _, changes in sorted(by_entry.items()) if (net := _net_change(changes[0], changes[-1]))],
    )


def _net_change(first: Change, last: Change) -> Change | None:
    was, revision = first.was, last.revision
    if first is last:
        return first
    if revision.refusal:
        return None if was.status == "void" else Change(revision, was, ())
    if not isinstance(was.entry.action, Passage):
        return revised(was, last.now, revision.status)
    differs_for = differing_in_sum(was.events, last.now)
    matters = differs_for or was.status == "void"
    return Change(replace(revision, effect="revised" if matters else None), was, last.now, differs_for)
