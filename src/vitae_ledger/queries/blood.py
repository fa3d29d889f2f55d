"""A statement of a blood pool: every point in and out."""

from vitae_ledger.answers import Statement, StatementLine
from vitae_ledger.ledger.batches import batched
from vitae_ledger.ledger.format.entries import Place
from vitae_ledger.ledger.rules.state import Character, arrival_order
from vitae_ledger.loading import life, steps
from vitae_ledger.loading.loader import BATCH
from vitae_ledger.loading.projected import At
from vitae_ledger.queries.reader import Reader
from vitae_ledger.queries.status import find
from vitae_ledger.visibility.facts import Point


def statement(reader: Reader, name: str, session: int | None, at: At, as_seen: bool) -> Statement:
    source, history = reader.source, reader.history
    state, point = source.state(at, as_seen)
    character = find(reader, name, state)
    view = reader.views([character], state, point)[0]
    if reader.clearance.extent(character.id) != "whole":
        return Statement(view, [])
    start: Place = (history.entry(arrival_order(character.id)[0]).place[0],)
    if session is not None:
        _, start, end = source.sessions(session)
        point = point if end is None or end > point.place else Point(end, point.head)
    if as_seen:
        after, upto = steps.entries_between(history, start, point.place)
        changes = life.as_seen(history, character.id, after, min(upto, point.head), point.partial)
    else:
        story = source.story(min(start[0], point.place[0], point.head), point.place[0], point.head)
        changes = life.as_corrected(story, character.id, start, point)

    def blood(character: Character | None) -> int | None:
        return character.blood if character and reader.clearance.shows(character) else None

    lines: list[StatementLine] = []
    of_the_pool = (change for change in changes if blood(change.after) not in (None, blood(change.before)))
    for batch in batched(of_the_pool, BATCH):
        headlines = reader.for_the_next_batch().headlines([change.entry for change in batch])
        for change in batch:
            # From the line before, since they may have been erased or secret in between.
            former = lines[-1].balance if lines else blood(change.before)
            if (balance := blood(change.after) or 0) != former:
                headline = headlines[change.entry.number]
                lines.append(
                    StatementLine(change.entry.number, change.date, headline, balance - (former or 0), balance)
                )
    return Statement(view, lines)
