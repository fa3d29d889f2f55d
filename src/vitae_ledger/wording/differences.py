from vitae_ledger.wording.character_rows import Difference as Difference  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.character_rows import differences_between as differences_between  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.character_rows import difference_rows as difference_rows  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

paired = differences_between  # FORWARD
rows = difference_rows  # FORWARD
