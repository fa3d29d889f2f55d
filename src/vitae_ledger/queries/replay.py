"""A stretch of the chronicle, one frame an entry: whole, as a recap, or shortened to so many frames."""

import heapq

from msgspec.structs import replace

from vitae_ledger.commands.log_query import Query
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.fights.scenes import find_title
from vitae_ledger.queries import log
from vitae_ledger.redacted import UNTITLED, WOUND, Beat, Reel, View
from vitae_ledger.replays import Frame, Replay

# In entries.
_FIRST_PART, _LONGEST_PART = 500, 10_000
_POOLS = (e.BloodSpent, e.BloodGained, e.BloodDrained, e.WillpowerSpent, e.WillpowerRegained)


def replay(
    view: View, session: int | None, last: int | None, *, whole: bool, as_seen: bool, brief: bool, most: int | None
) -> Replay:
    number, start, end = (None, (1,), None) if whole else view.sessions(session, last)
    replayed = _replayed(view, view.reel(start, end, as_seen=as_seen), brief=brief, most=most)
    past = [] if whole else view.journal.scenes_played(start, end)
    return replace(replayed, as_seen=as_seen, session=number, last=None if last == number else last, scenes=past)


def of_a_part(view: View, after: int, *, as_seen: bool, brief: bool, most: int | None) -> Replay:
    """A part is named by the entry before it. The first is short, so that its frames come at once."""
    head = view.head
    if not 0 <= after < head:
        raise BadInput(f"The replay has no part {after}.", "bad_value")
    upto = min(head, after + min(max(_FIRST_PART, 3 * after), _LONGEST_PART))
    if most and (after, upto) != (0, head):
        of_the_first = max(most // 10, most * _FIRST_PART // head)
        share = (most - of_the_first) * (upto - after) // max(1, head - _FIRST_PART) if after else of_the_first
        most = max(1, min(share, most))
    end = (upto + 1,) if upto < head else None
    replayed = _replayed(view, view.reel((after + 1,), end, as_seen=as_seen), brief=brief, most=most)
    return replace(replayed, as_seen=as_seen, next_part=upto if end else None)


def of_a_scene(view: View, title: str, *, brief: bool, most: int | None) -> Replay:
    """Any side scene, open or ended, in the present or the past. Of several with one title, the newest."""
    opened = log.newest(view, Query(event="SceneOpened"), None)
    events = (event for told in opened if told.status in ("stands", "held") for event in told.events)
    titles = {event.scene: event.title or UNTITLED for event in events if isinstance(event, e.SceneOpened)}
    scene = find_title(title, titles)
    return replace(_replayed(view, view.reel_of_a_scene(scene), brief=brief, most=most), scene=titles[scene])


def _replayed(view: View, reel: Reel, *, brief: bool, most: int | None) -> Replay:
    frames = _recap(reel)[:most] if brief else _shortened(reel, most) if most else list(reel.frames(reel.beats()))
    opening, closing = reel.ends()
    return Replay(view.title, None, False, opening, frames, closing=closing)


def _recap(reel: Reel) -> list[Frame]:
    """Blows, deaths, torpors, stakes and public notes."""
    kept = reel.frames((beat for beat in reel.beats() if beat.weight() >= WOUND or beat.is_news()), _POOLS)
    frames = (frame for frame in kept if not (frame.beat.command == "note" and frame.beat.private))
    # It is read aloud, so a note that the table may not read stays out.
    return [replace(f, beat=replace(f.beat, note="")) if f.beat.withheld else f for f in frames]


def _shortened(reel: Reel, most: int) -> list[Frame]:
    """The entries that matter most, with one frame for each run of the others."""
    # Among equals, those whose index has the most trailing zeros are evenly spread.
    best = heapq.nlargest(most, reel.beats(), key=lambda beat: (beat.weight(), beat.index & -beat.index))
    if (last := reel.last) is None:
        return []
    chosen, frames_needed = {0, last.index + 1}, 1
    for beat in best:
        needed = frames_needed + (beat.index - 1 not in chosen) + (beat.index + 1 not in chosen)
        if needed <= most:
            chosen.add(beat.index)
            frames_needed = needed
    kept = sorted((beat for beat in best if beat.index in chosen), key=lambda beat: beat.index)
    frames: list[Frame] = []
    since: Beat | None = None
    for until, frame in zip([*kept, None], [*reel.frames(kept), None], strict=True):
        if entries := (until.index - 1 if until else last.index) - (since.index if since else 0):
            number, upto = (until.number, until.previous) if until else (last.number, last.number)
            headline = (
                f"{count(entries, 'entry', 'entries')} {'up to' if upto == number else 'before'} #{number}, in short"
            )
            frames.append(
                replace(reel.summary(since, until, number, headline), stands_for=entries, upto=upto, spot=upto)
            )
        frames += [frame] if frame else []
        since = until
    return frames
