"""`python -m vitae_ledger` is the `vitae` command."""

import sys

from vitae_ledger.cli.main import main

sys.exit(main())
