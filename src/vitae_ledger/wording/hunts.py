from vitae_ledger.wording.results import hunts_summary as hunts_summary  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

in_sum = hunts_summary  # FORWARD
