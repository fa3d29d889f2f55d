from vitae_ledger.ledger.corrections.proposal import Proposal as Proposal  # FORWARD  # fmt: skip
