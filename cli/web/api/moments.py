from vitae_ledger.cli.web.api.characters import MOST_ATTEMPTS as MOST_ATTEMPTS  # FORWARD
