from vitae_ledger.wording.characters import left_out_of_all as left_out_of_all  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
