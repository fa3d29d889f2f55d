"""The entry point of the `vitae` command, and of `python -m vitae_ledger`."""

import gc
import os
import signal
import sys

_INTERRUPTED = 128 + signal.SIGINT


def main() -> int:
    """Import the terminal front end, run the command line, and return the exit code."""
    # Ctrl-C during the imports has nothing to tidy up, and would print a traceback.
    handler = signal.getsignal(signal.SIGINT)
    if handler is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda number, frame: os._exit(_INTERRUPTED))
    # Loading modules and reading entries make many objects and few cycles, so frequent collections only cost time.
    gc.set_threshold(200_000)
    from vitae_ledger.cli.terminal.main import main as run

    gc.freeze()
    try:
        signal.signal(signal.SIGINT, handler)
        code = run()
        # The command is done, so Ctrl-C during Python's shutdown must not report it as interrupted.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


if __name__ == "__main__":
    sys.exit(main())
