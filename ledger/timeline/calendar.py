from vitae_ledger.ledger.timeline.timeline import first_to_reach as first_to_reach  # FORWARD  # fmt: skip
from vitae_ledger.ledger.timeline.timeline import passage_past as passage_past  # FORWARD  # fmt: skip
from vitae_ledger.ledger.timeline.timeline import point_of as point_of  # FORWARD  # fmt: skip
