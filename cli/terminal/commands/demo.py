"""`vitae demo`: recording the example chronicle in demo.txt, and printing its answers."""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from vitae_ledger import DEFAULT_LEDGER, Chronicle, Ledger, Outcome, Refusal, scripts
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import paint, plain, wrapped
from vitae_ledger.cli.terminal.output import Reply
from vitae_ledger.cli.terminal.results import reply_to

_SUGGESTED_COMMANDS = (
    "why lucian",
    "show 13",
    "countdown --at 1999-03-01",
    "undo 12 --dry-run",
    "replay 1 --step",
    "replay 1-3 --brief",
    "serve",
)


def _record_script(ledger: Ledger) -> tuple[Chronicle, scripts.ScriptResult]:
    """Run demo.txt in one transaction, and return the new chronicle and the script's result."""

    def record() -> tuple[Chronicle, scripts.ScriptResult]:
        script = (Path(__file__).parent / "demo.txt").read_text(encoding="utf-8")
        result = scripts.run_script(ledger, script, author="Storyteller")
        chronicle = ledger.chronicle(ledger.titles[-1])
        # With this memo, a chronicle that the user starts in the same ledger becomes the default instead of the demo.
        chronicle.keep_memo("demo", b"1")
        return chronicle, result

    return ledger.atomically(record)


def record_demo(ledger: Ledger) -> Chronicle:
    """Add the demo chronicle to a ledger, which may hold others, and return it. Prints nothing."""
    return _record_script(ledger)[0]


def play_demo(invocation: Invocation) -> Reply:
    """Record the demo in a new ledger, and return a reply with every answer and some commands to try next."""
    ledger = invocation.caller.ledger
    if os.path.lexists(os.path.expanduser(invocation.location)):  # noqa: PTH111
        raise Refusal(
            f"{ledger} already exists, and the demo never writes to a file that does. "
            "Give it another, like --ledger demo.vitae."
        )
    chronicle, result = _record_script(ledger)
    in_a_script = replace(invocation, mode="script")
    replies = [reply_to(in_a_script, line.command, line.values, line.result) for line in result.answers]
    option = "" if invocation.location == DEFAULT_LEDGER else f" --ledger {plain(shlex.quote(str(ledger)))}"
    lines = [line for reply in replies for line in (*_gap(reply), *reply.lines())]
    lines += ["", *wrapped(f"All of this is now in {ledger}. Go on exploring it:", bold=True)]
    lines += [paint(f"  vitae{option} {example}", fg="cyan") for example in _SUGGESTED_COMMANDS]
    data = {"ledger": str(ledger), "title": chronicle.title, "entries": chronicle.entries}
    return Reply(data, lambda: lines)


def _gap(reply: Reply) -> list[str]:
    """Return the blank line that goes before a query or a new game session, and no line before any other reply."""
    return [""] if not isinstance(reply.result, Outcome) or reply.result.command == "session" else []
