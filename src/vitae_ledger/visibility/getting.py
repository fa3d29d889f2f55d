from vitae_ledger.visibility.entry_clearance import EntryClearance as EntryClearance  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.entry_clearance import for_every_player as for_every_player  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Getting = EntryClearance  # FORWARD
