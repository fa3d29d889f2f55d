from vitae_ledger.visibility.entry_clearance import INWARD as INWARD  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
