"""`vitae shell`: a prompt for the same commands with no start-up cost, with completion, history and a status bar."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click
from click.shell_completion import ShellComplete, split_arg_string
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import ANSI
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.styles import Style

from vitae_ledger import AnyView, Handle, Status, VitaeError
from vitae_ledger.cli.terminal.dispatch import vitae, wants_json
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.main import run_and_print
from vitae_ledger.cli.terminal.markup.drawing import drawn
from vitae_ledger.cli.terminal.markup.text import paint, wrapped
from vitae_ledger.cli.terminal.output import echo, print_reply
from vitae_ledger.cli.terminal.results import error_reply
from vitae_ledger.commands import split_typed
from vitae_ledger.wording.characters import brief_line
from vitae_ledger.wording.lines import Line
from vitae_ledger.wording.query_lines import clock_lines

_EXIT_COMMANDS = (["exit"], ["quit"])
_MOST_SHOWN = 8


def _combatants(status: Status, *, for_a_player: bool) -> list[AnyView]:
    """Return the characters who are in a fight.

    In a side scene that is the whole cast. In the main scene it is the extras, and whoever has rolled initiative,
    attacked or been hit.
    """
    fights = {scene.title for scene in status.scenes if scene.turn and not scene.past}

    def takes_part(view: AnyView) -> bool:
        # A player is not told who has been hit, so a wound on a sheet that the player may see counts instead.
        return bool(view.engaged or view.extra or (for_a_player and view.kind and view.track.strip(".")))

    return [v for v in status.characters if (v.scene in fights if v.scene else status.turn and takes_part(v))]


def bottom_bar(handle: Handle) -> str:
    """Render the status bar: the clock, and the tracks of the combatants, or of everyone if there is no fight.

    If there are too many to show, player characters are chosen first.
    """
    status = handle.status()
    fighting = _combatants(status, for_a_player=not handle.sees_everything)
    chosen = sorted(fighting or status.characters, key=lambda view: view.npc is not False)
    # The rows keep the order of `status`, so that they do not jump about during a fight.
    shown = {view.id for view in chosen[:_MOST_SHOWN]}
    lines = [brief_line(view) for view in status.characters if view.id in shown]
    more = len(status.characters) - len(shown)
    rest = [Line(f"... and {more} more: see `status`", "quiet")] if more else []
    return "\n".join(drawn([*clock_lines(status)[: 2 if status.order else 1], *lines, *rest]))


class CommandCompleter(Completer):
    """Tab completion for the prompt. It delegates to click, and so offers exactly what bash, zsh and fish do."""

    def __init__(self, invocation: Invocation) -> None:
        self._invocation = invocation

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        # The NUL marks the cursor, so that there is a last word even after a space.
        words = split_arg_string(f"{typed}\0")
        begun = words.pop().removesuffix("\0")
        start = len(typed) - len(begun)
        start -= typed[:start].endswith(("'", '"'))
        try:
            items = ShellComplete(vitae, {"obj": replace(self._invocation)}, "vitae", "").get_completions(words, begun)
        except (VitaeError, click.ClickException):
            return
        for item in items:
            if item.type == "file":
                yield from PathCompleter(expanduser=True).get_completions(Document(begun), complete_event)
            else:
                text = item.value if item.value.isalnum() else shlex.quote(item.value)
                yield Completion(text, start - len(typed), display=item.value, display_meta=item.help)


def _history(invocation: Invocation) -> History:
    """Return the prompt's history: a private file for a Storyteller, and memory only for a player."""
    if not invocation.caller.handle.sees_everything:
        return InMemoryHistory()
    path = Path(click.get_app_dir("vitae")) / "history"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # The history holds the Storyteller's secrets.
        path.touch(0o600)
        return FileHistory(path)
    return InMemoryHistory()


def _typed_lines(invocation: Invocation) -> Iterator[str]:
    """Yield the user's lines: from a prompt on a terminal, and otherwise from standard input."""
    if not invocation.can_ask:
        yield from sys.stdin
        return
    echo(wrapped("Type commands without `vitae`. Tab completes, `help` lists them, and `exit` leaves.", dim=True))
    prompt: PromptSession[str] = PromptSession(
        "vitae> ",
        history=_history(invocation),
        completer=CommandCompleter(invocation),
        complete_while_typing=False,
        style=Style.from_dict({"bottom-toolbar": "noreverse bg:#1c1519 #e9e1dc"}),
    )
    while True:
        try:
            bar = bottom_bar(invocation.caller.handle)
        except VitaeError as error:
            bar = paint(str(error))
        try:
            yield prompt.prompt(bottom_toolbar=ANSI(bar))
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def run_shell(outer: Invocation) -> None:
    """Run each typed line on the ledger of `outer`, until `exit`, `quit` or the end of the input."""
    invocation = replace(outer, mode="shell", open_ledger=outer.ledger, title=outer.caller.handle.title)
    for line in _typed_lines(invocation):
        try:
            words = split_typed(line)
        except VitaeError as error:
            print_reply(error_reply(error), as_json=outer.as_json)
            continue
        if words in _EXIT_COMMANDS:
            return
        if words:
            # A copy, so that nothing that one line sets reaches the next.
            run_and_print(replace(invocation, as_json=outer.as_json or wants_json(words)), words)
