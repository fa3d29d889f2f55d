from vitae_ledger.ledger.corrections.turns import approval_order as approval_order  # FORWARD  # fmt: skip

in_sequence = approval_order  # FORWARD
