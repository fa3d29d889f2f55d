from vitae_ledger.ledger.timeline.steps import Stretch as Stretch  # FORWARD  # fmt: skip
