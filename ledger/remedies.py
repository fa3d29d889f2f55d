from vitae_ledger.ledger.errors import Advice as Advice  # FORWARD  # fmt: skip
from vitae_ledger.ledger.errors import Terms as Terms  # FORWARD  # fmt: skip
from vitae_ledger.ledger.errors import fields_in as fields_in  # FORWARD  # fmt: skip
