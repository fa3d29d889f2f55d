"""A replay, as lines."""

from collections.abc import Iterator

from vitae_ledger.replays import Frame, Replay
from vitae_ledger.wording.differences import paired, rows
from vitae_ledger.wording.journal import entry, names_its_character
from vitae_ledger.wording.lines import Line


def replay_title(story: Replay) -> str:
    stretch = f"game session {story.session}" if story.session else "before the first game session"
    if story.last is not None:
        stretch = f"game sessions {story.session} to {story.last}"
    whole = "the whole chronicle" if story.session is None else stretch
    whole = f"the scene {story.scene}" if story.scene else whole
    return f"{story.title}: {whole}" + (", as the table saw it" if story.as_seen else "")


def frame(step: Frame, *, in_full: bool = False) -> Line:
    named = in_full or bool(step.beat.remarks) or not names_its_character(step.beat.command)
    return entry(step.beat, rows(paired(step.before, step.characters), named=named, in_full=in_full))


def replay(story: Replay, *, brief: bool = False, as_a_document: bool = False) -> Iterator[Line]:
    """`brief` is a recap to read aloud, with no tracks or pools. A document also says how it opens and ends."""
    yield Line(replay_title(story), "title")
    if as_a_document and story.opening and not brief:
        yield from (Line("As it opens", "heading"), *rows(paired([], story.opening), in_full=True))
    night = None
    for step in story.frames:
        if (brief or as_a_document) and night != step.beat.date:
            night = step.beat.date
            yield Line(f"The night of {night}", "heading")
        yield entry(step.beat) if brief else frame(step, in_full=as_a_document)
    for side in story.scenes:
        yield Line(f"Played in the past: {side.title}, on {side.date}. It has a replay of its own.", "quiet")
    if brief and not story.frames:
        yield Line("Nothing to tell.")
    if as_a_document:
        yield from (Line("At the end", "heading"), *rows(paired([], story.closing), in_full=True, pools=not brief))
