from vitae_ledger.visibility.seen import DEATHS as DEATHS  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.seen import UNSEEN as UNSEEN  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.seen import Happening as Happening  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.seen import Kind as Kind  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.seen import RecapCharacter as RecapCharacter  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.seen import ClosingCondition as ClosingCondition  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.visibility.seen import Setting as Setting  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Person = RecapCharacter  # FORWARD
Plight = ClosingCondition  # FORWARD
