"""A replay or its recap, as lines."""

from collections.abc import Iterator

from msgspec.structs import astuple

from vitae_ledger.answers.replays import Frame, Recap, Replay
from vitae_ledger.wording.differences import paired, rows
from vitae_ledger.wording.journal import entry, names_its_character
from vitae_ledger.wording.lines import GAP, Line, Text, each
from vitae_ledger.wording.people import clipped

_LONGEST_NAME = 20
NOTHING_TO_TELL = "Nothing happened that is worth the telling."
TALLY_COLUMNS = (
    "Character",
    "Blood gained",
    "Blood spent",
    "Levels taken",
    "Nights in torpor",
    "Disputed",
    "Overturned",
)


def stretch_of(story: Replay) -> str:
    """Like "game sessions 1 to 3"."""
    if story.scene or story.session is None:
        return f"the scene {story.scene}" if story.scene else "the whole chronicle"
    if story.last is not None:
        return f"game sessions {story.session} to {story.last}"
    return f"game session {story.session}" if story.session else "before the first game session"


def replay_title(story: Replay) -> str:
    return f"{story.title}: {stretch_of(story)}" + (", as the table saw it" if story.as_seen else "")


def frame(step: Frame, *, in_full: bool = False) -> Line:
    named = in_full or bool(step.beat.remarks) or not names_its_character(step.beat.command)
    return entry(step.beat, rows(paired(step.before, step.characters), named=named, in_full=in_full))


def recap_of(story: Replay) -> Recap:
    return Recap(story.recap_heading, story.recap, story.tally)


def read_aloud(told: Recap) -> list[str]:
    return [line.text for line in told.lines] or [NOTHING_TO_TELL]


def as_text(told: Recap) -> str:
    """For pasting into a chat, where no table would keep its columns."""
    return "\n".join([told.heading, "", *read_aloud(told)])


def tally_rows(told: Recap) -> list[list[str]]:
    """A row under `TALLY_COLUMNS` for each character. A figure that the viewer cannot see is a dash."""
    figures = ((row.name, astuple(row)[2:]) for row in told.tally)
    return [[name, *("-" if figure is None else f"{figure:,}" for figure in row)] for name, row in figures]


def recap(told: Recap) -> Iterator[Line]:
    yield from (Line(told.heading, "title"), GAP, *each(read_aloud(told)))
    if table := tally_rows(told):
        # Each heading takes two lines, so that the table fits 80 columns.
        heads = [[*column.rpartition(" ")[::2]] for column in TALLY_COLUMNS]
        table = [[head[0] for head in heads], [head[1] for head in heads], *table]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        yield GAP
        for name, *figures in table:
            text = "  ".join(figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True))
            text = f"{clipped(name, _LONGEST_NAME).ljust(min(widths[0], _LONGEST_NAME))}  {text}"
            yield Line(cells=[Text(text, "figures", len(text))])


def replay(story: Replay, *, brief: bool = False, as_a_document: bool = False) -> Iterator[Line]:
    """`brief` is its recap. A document also says how it opens and ends."""
    if brief:
        yield from recap(recap_of(story))
        return
    yield Line(replay_title(story), "title")
    if as_a_document and story.opening:
        yield from (Line("As it opens", "heading"), *rows(paired([], story.opening), in_full=True))
    night = None
    for step in story.frames:
        if as_a_document and night != step.beat.date:
            night = step.beat.date
            yield Line(f"The night of {night}", "heading")
        yield frame(step, in_full=as_a_document)
    for side in story.scenes:
        yield Line(f"Played in the past: {side.title}, on {side.date}. It has a replay of its own.", "quiet")
    if as_a_document:
        yield from (Line("At the end", "heading"), *rows(paired([], story.closing), in_full=True))
