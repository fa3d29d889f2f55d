"""The `vitae` command, which is also `python -m vitae_ledger`."""

import gc
import os
import signal
import sys

_INTERRUPTED = 128 + signal.SIGINT


def main() -> int:
    # Loading takes a moment, in which Ctrl-C has nothing to tidy up, and would print a traceback.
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
        # The answer is given, and only Python's own tidying is left.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        gc.freeze()
    except KeyboardInterrupt:
        return _INTERRUPTED
    return code


if __name__ == "__main__":
    sys.exit(main())
