from vitae_ledger.redacted.view import ReaderCache as ReaderCache  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Readers = ReaderCache  # FORWARD
