from vitae_ledger.queries.characters import bonds as bonds  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
