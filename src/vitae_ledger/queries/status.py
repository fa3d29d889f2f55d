from vitae_ledger.queries.characters import awakenings as awakenings  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.queries.characters import countdown as countdown  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.queries.characters import status as status  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
