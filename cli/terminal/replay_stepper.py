"""`replay --step`: paging back and forth through a replay, one entry at a time."""

import sys
from collections.abc import Iterator

import click

from vitae_ledger import AnyView, Replay
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.output import echo
from vitae_ledger.wording.character_rows import difference_rows, differences_between
from vitae_ledger.wording.lines import GAP, Line
from vitae_ledger.wording.replay_lines import frame_line, replay_title

# The arrow keys as Unix and Windows terminals send them.
_BACK = {"b", "p", "h", "k", "\x7f", "\x1b[D", "\x1b[A", "\x1bOD", "\x1bOA", "\xe0K", "\xe0H"}
_QUIT = {"q", "\x1b", ""}


def _next_key(on_a_terminal: bool) -> str:
    """Wait for a key press and return it. Off a terminal, return the first character of the next line of input."""
    try:
        key = click.getchar() if on_a_terminal else sys.stdin.readline()[:1]
    except EOFError:
        return "q"
    return key.lower() if len(key) == 1 else key


def _everyone_after_each_frame(replay: Replay) -> Iterator[list[AnyView]]:
    """Yield the whole cast after each frame, since a frame lists only the characters that it affects."""
    views = {view.id: view for view in replay.opening}
    for frame in replay.frames:
        views = {who: view for who, view in views.items() if who not in frame.left}
        views |= {view.id: view for view in frame.characters}
        yield list(views.values())


def step_through(replay: Replay, on_a_terminal: bool) -> None:
    """Show a replay one frame at a time, until the user quits or passes the last frame."""
    steps = list(zip(replay.frames, _everyone_after_each_frame(replay), strict=True))
    index = 0
    while index < len(steps):
        frame, everyone = steps[index]
        click.clear()
        title = Line(f"{replay_title(replay)} · {frame.beat.date}", "title")
        keys = Line(f"Beat {index + 1} of {len(steps)}   space or ->: next   b or <-: back   q: quit", "quiet")
        echo(
            drawn([title, GAP, *difference_rows(differences_between([], everyone)), GAP, frame_line(frame), GAP, keys])
        )
        key = _next_key(on_a_terminal)
        if key in _QUIT:
            return
        index = max(0, index - 1) if key in _BACK else index + 1
