"""The `replay` and `recap` queries. A replay has one frame for each entry, unless it is shortened."""

import heapq
from typing import NamedTuple

from msgspec.structs import replace

from vitae_ledger.answers.replays import Frame, Recap, Replay
from vitae_ledger.ledger.errors import BadInput
from vitae_ledger.ledger.prose import count
from vitae_ledger.ledger.rules import events as e
from vitae_ledger.ledger.rules.scenes import find_title
from vitae_ledger.queries import log
from vitae_ledger.redacted import UNTITLED, WOUND, Playback, Query, ReplayStep, Span, View
from vitae_ledger.wording.recaps import RecapScope
from vitae_ledger.wording.replay_lines import replay_scope

# The sizes, in entries, of the parts in which the whole chronicle is replayed.
_FIRST_PART, _LONGEST_PART = 500, 10_000
_POOLS = (e.BloodSpent, e.BloodGained, e.BloodDrained, e.WillpowerSpent, e.WillpowerRegained)


class PreparedReplay(NamedTuple):
    """The part of a chronicle that was chosen for a replay or recap, ready to be played once."""

    playback: Playback
    # The answer, as yet without frames.
    blank: Replay
    is_a_range: bool = False
    # Where the replay starts and ends in the story. None for a side scene.
    span: Span | None = None


def sessions(view: View, session: int | None, last: int | None, *, whole: bool, as_seen: bool) -> PreparedReplay:
    """Prepare a replay of the game sessions from `session` (by default the newest) to `last`, or of the `whole`."""
    number, start, end = (None, (1,), None) if whole else view.sessions(session, last)
    blank = Replay(view.title, number, as_seen, [], [], last=None if last == number else last)
    return PreparedReplay(view.playback(start, end, as_seen=as_seen), blank, whole or last is not None, (start, end))


def side_scene(view: View, title: str) -> PreparedReplay:
    """Prepare a replay of the newest side scene with this title, open or ended, in the present or the past."""
    opened = log.newest(view, Query(event="SceneOpened"), None)
    events = (event for one in opened if one.status in ("stands", "held") for event in one.events)
    titles = {event.scene: event.title or UNTITLED for event in events if isinstance(event, e.SceneOpened)}
    scene = find_title(title, titles)
    return PreparedReplay(view.playback_of_scene(scene), Replay(view.title, None, False, [], [], scene=titles[scene]))


def of_a_part(view: View, after: int, *, as_seen: bool, brief: bool, most: int | None) -> Replay:
    """Replay the part of the whole chronicle that follows entry `after`, with its share of the `most` frames.

    The first part is short, so that its frames arrive at once.
    """
    head = view.head
    if not 0 <= after < head:
        raise BadInput(f"The replay has no part {after}.", "bad_value")
    upto = min(head, after + min(max(_FIRST_PART, 3 * after), _LONGEST_PART))
    if most and (after, upto) != (0, head):
        of_the_first = max(most // 10, most * _FIRST_PART // head)
        share = (most - of_the_first) * (upto - after) // max(1, head - _FIRST_PART) if after else of_the_first
        most = max(1, min(share, most))
    span = (after + 1,), (upto + 1,) if upto < head else None
    blank = Replay(view.title, None, as_seen, [], [], next_part=upto if span[1] else None)
    return replay(
        view, PreparedReplay(view.playback(*span, as_seen=as_seen), blank, True, span), brief=brief, most=most
    )


def replay(view: View, prepared: PreparedReplay, *, brief: bool, most: int | None) -> Replay:
    """Play a prepared replay into at most `most` frames. With `brief`, add the recap and keep only the gravest."""
    playback, replayed = prepared.playback, prepared.blank
    if brief:
        recap_builder = view.recap_builder(playback, with_tally=prepared.is_a_range)
        frames = _gravest(playback)[:most]
        built = recap_builder.recap(_recap_scope(prepared), prepared.span)
        replayed = replace(replayed, recap_heading=built.heading, recap=built.lines, tally=built.tally)
    else:
        frames = _shortened(playback, most) if most else list(playback.frames(playback.steps()))
    opening, closing = playback.ends()
    past = view.journal.scenes_played(*prepared.span) if prepared.span and replayed.session is not None else []
    return replace(replayed, opening=opening, frames=frames, closing=closing, scenes=past)


def recap(view: View, prepared: PreparedReplay) -> Recap:
    """Play a prepared replay for its recap alone, without making frames, which take far longer."""
    recap_builder = view.recap_builder(prepared.playback, with_tally=prepared.is_a_range)
    prepared.playback.play()
    return recap_builder.recap(_recap_scope(prepared), prepared.span)


def recap_of_a_session(view: View, session: int) -> Recap:
    """Return the recap of one game session as corrected, from the shared cache if it is there.

    Every page asks for the last session's recap after each entry, and ordinary play cannot change the recap of a
    session that has ended.
    """

    def work(own: View) -> Recap:
        return recap(own, sessions(own, session, None, whole=False, as_seen=False))

    return view.cached_long_read(("recap", session), work, lasting=session < view.session)


def _recap_scope(prepared: PreparedReplay) -> RecapScope:
    """Describe what a recap covers, for its heading."""
    blank = prepared.blank
    are_several = blank.last is not None or (blank.session is None and not blank.scene)
    return RecapScope(blank.title, replay_scope(blank), are_several, blank.as_seen)


def _gravest(playback: Playback) -> list[Frame]:
    """Return frames for only the wounds, blows, deaths, torpors, stakes, public notes and new game sessions."""
    kept = playback.frames((step for step in playback.steps() if step.weight() >= WOUND or step.is_news()), _POOLS)
    frames = (frame for frame in kept if not (frame.beat.command == "note" and frame.beat.private))
    # A brief replay is read aloud, so a note that the table may not read is left out.
    return [replace(f, beat=replace(f.beat, note="")) if f.beat.withheld else f for f in frames]


def _shortened(playback: Playback, most: int) -> list[Frame]:
    """Return at most `most` frames: one for each of the weightiest entries, and one for each run of the others."""
    # Ties go to the steps whose index has the most trailing zero bits, which spreads them evenly.
    best = heapq.nlargest(most, playback.steps(), key=lambda step: (step.weight(), step.index & -step.index))
    if (last := playback.last) is None:
        return []
    chosen, frames_needed = {0, last.index + 1}, 1
    for step in best:
        needed = frames_needed + (step.index - 1 not in chosen) + (step.index + 1 not in chosen)
        if needed <= most:
            chosen.add(step.index)
            frames_needed = needed
    kept = sorted((step for step in best if step.index in chosen), key=lambda step: step.index)
    frames: list[Frame] = []
    since: ReplayStep | None = None
    for until, frame in zip([*kept, None], [*playback.frames(kept), None], strict=True):
        if entries := (until.index - 1 if until else last.index) - (since.index if since else 0):
            number, upto = (until.number, until.previous) if until else (last.number, last.number)
            headline = (
                f"{count(entries, 'entry', 'entries')} {'up to' if upto == number else 'before'} #{number}, in short"
            )
            frames.append(
                replace(playback.summary(since, until, number, headline), stands_for=entries, upto=upto, spot=upto)
            )
        frames += [frame] if frame else []
        since = until
    return frames
