"""A `Replay` or a `Recap` laid out as lines, or as plain text."""

from collections.abc import Iterator

from msgspec.structs import astuple

from vitae_ledger.answers.replays import Frame, Recap, Replay
from vitae_ledger.wording.character_rows import difference_rows, differences_between
from vitae_ledger.wording.lines import GAP, Line, TextCell, text_lines
from vitae_ledger.wording.log_lines import entry_line, names_its_character
from vitae_ledger.wording.recap_phrases import clipped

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


def replay_scope(replay: Replay) -> str:
    """Return what a replay covers, like "game sessions 1 to 3"."""
    if replay.scene or replay.session is None:
        return f"the scene {replay.scene}" if replay.scene else "the whole chronicle"
    if replay.last is not None:
        return f"game sessions {replay.session} to {replay.last}"
    return f"game session {replay.session}" if replay.session else "before the first game session"


def replay_title(replay: Replay) -> str:
    return f"{replay.title}: {replay_scope(replay)}" + (", as the table saw it" if replay.as_seen else "")


def frame_line(frame: Frame, *, in_full: bool = False) -> Line:
    """Return a frame's entry as a line, with a row under it for each character who changed."""
    named = in_full or bool(frame.beat.remarks) or not names_its_character(frame.beat.command)
    return entry_line(
        frame.beat, difference_rows(differences_between(frame.before, frame.characters), named=named, in_full=in_full)
    )


def recap_of(replay: Replay) -> Recap:
    """Return the recap that a replay carries when it was asked for with `brief`."""
    return Recap(replay.recap_heading, replay.recap, replay.tally)


def recap_texts(recap: Recap) -> list[str]:
    """Return the text of each line of a recap, or else one that says that nothing happened."""
    return [line.text for line in recap.lines] or [NOTHING_TO_TELL]


def recap_as_text(recap: Recap) -> str:
    """Return a recap as plain text, for pasting into a chat. The tally is left out, since its columns would break."""
    return "\n".join([recap.heading, "", *recap_texts(recap)])


def tally_rows(recap: Recap) -> list[list[str]]:
    """Return a row under `TALLY_COLUMNS` for each character. A figure that the viewer may not see is a dash."""
    figures = ((row.name, astuple(row)[2:]) for row in recap.tally)
    return [[name, *("-" if figure is None else f"{figure:,}" for figure in row)] for name, row in figures]


def recap_lines(recap: Recap) -> Iterator[Line]:
    """Yield a recap's heading and lines, and then its tally as a table of fixed width."""
    yield from (Line(recap.heading, "title"), GAP, *text_lines(recap_texts(recap)))
    if table := tally_rows(recap):
        # Each heading takes two lines, so that the table fits 80 columns.
        heads = [[*column.rpartition(" ")[::2]] for column in TALLY_COLUMNS]
        table = [[head[0] for head in heads], [head[1] for head in heads], *table]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        yield GAP
        for name, *figures in table:
            text = "  ".join(figure.rjust(width) for figure, width in zip(figures, widths[1:], strict=True))
            text = f"{clipped(name, _LONGEST_NAME).ljust(min(widths[0], _LONGEST_NAME))}  {text}"
            yield Line(cells=[TextCell(text, "figures", len(text))])


def replay_lines(replay: Replay, *, brief: bool = False, as_a_document: bool = False) -> Iterator[Line]:
    """Yield a replay's title and frames, or with `brief` its recap.

    `as_a_document` adds a heading for each night, and the characters at the opening and at the end.
    """
    if brief:
        yield from recap_lines(recap_of(replay))
        return
    yield Line(replay_title(replay), "title")
    if as_a_document and replay.opening:
        yield from (
            Line("As it opens", "heading"),
            *difference_rows(differences_between([], replay.opening), in_full=True),
        )
    night = None
    for frame in replay.frames:
        if as_a_document and night != frame.beat.date:
            night = frame.beat.date
            yield Line(f"The night of {night}", "heading")
        yield frame_line(frame, in_full=as_a_document)
    for side in replay.scenes:
        yield Line(f"Played in the past: {side.title}, on {side.date}. It has a replay of its own.", "quiet")
    if as_a_document:
        yield from (
            Line("At the end", "heading"),
            *difference_rows(differences_between([], replay.closing), in_full=True),
        )
