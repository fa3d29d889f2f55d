"""The download's `vitae` command, which the server also starts as its workers."""

import multiprocessing
import sys

from environment import restore_environment

from vitae_ledger.__main__ import main

if __name__ == "__main__":
    restore_environment()
    multiprocessing.freeze_support()
    sys.exit(main())
