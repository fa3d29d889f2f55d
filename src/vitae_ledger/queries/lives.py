from vitae_ledger.queries.characters import habits as habits  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.queries.characters import statement as statement  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.queries.characters import why as why  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
