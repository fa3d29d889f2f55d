"""The entry point of the command line: it sets up the standard streams, runs the line, and returns an exit code."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import click

from vitae_ledger import StorageError, VitaeError
from vitae_ledger.cli.terminal import interrupts
from vitae_ledger.cli.terminal.dispatch import execute, vitae, wants_json
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.output import Reply, echo, print_reply
from vitae_ledger.cli.terminal.results import error_reply
from vitae_ledger.cli.terminal.subcommand import COMPLETION_VARIABLE

INTERRUPTED = 130
_LEDGER_INTACT = "The ledger is whole, and `log` shows what was recorded."


def run_and_print(invocation: Invocation, words: Sequence[str]) -> int:
    """Run one command line, print its reply or its error, and return its exit code."""
    try:
        with interrupts.deferred():
            reply = execute(invocation, words)
    except VitaeError as error:
        reply = error_reply(error)
    except MemoryError:
        reply = error_reply(StorageError(f"There is not enough memory for this. {_LEDGER_INTACT}"))
    except (KeyboardInterrupt, click.Abort):
        message = f"Interrupted. {_LEDGER_INTACT}"
        reply = Reply({"ok": False, "error": "interrupted", "message": message}, lambda: ["", message], INTERRUPTED)
    invocation.progress.clear()
    print_reply(reply, as_json=invocation.as_json)
    return reply.exit_code


def main() -> int:
    try:
        return _run()
    except KeyboardInterrupt:
        # Ctrl-C came while the reply was being printed or the ledger closed, or came a second time.
        return INTERRUPTED


def _run() -> int:
    """Run the line in `sys.argv`, or answer the shell's request for completions. Return the exit code."""
    # sys.stdout is None if the user's shell has closed it.
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115
    # Windows would give a pipe or a file its old code page.
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream, errors in ((sys.stdin, "surrogateescape"), (sys.stdout, "replace"), (sys.stderr, "replace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors=errors)
    words = sys.argv[1:]
    on_a_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    with closing(Invocation(as_json=wants_json(words), can_ask=on_a_terminal)) as invocation:
        if instruction := os.environ.get(COMPLETION_VARIABLE):
            from click.shell_completion import shell_complete

            return shell_complete(vitae, {"obj": invocation}, "vitae", COMPLETION_VARIABLE, instruction)
        try:
            return run_and_print(invocation, words)
        except OSError as error:
            # Python would flush the lost output again at exit, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if isinstance(error, BrokenPipeError):
                return 0
            with suppress(OSError):
                echo(
                    [f"The output cannot be written: {error.strerror}. `log` shows what was recorded."],
                    to_stderr=True,
                )
            return StorageError.exit_code
