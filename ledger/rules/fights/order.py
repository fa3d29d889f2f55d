from vitae_ledger.ledger.rules.fights.turns import likely_to_fight as likely_to_fight  # FORWARD  # fmt: skip
from vitae_ledger.ledger.rules.fights.turns import order_of as order_of  # FORWARD  # fmt: skip
