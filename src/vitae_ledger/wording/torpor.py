from vitae_ledger.wording.characters import EARLIER_ATTEMPTS as EARLIER_ATTEMPTS  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.characters import countdown as countdown  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.characters import no_attempt as no_attempt  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.characters import no_countdown as no_countdown  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.characters import attempt_result as attempt_result  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

result = attempt_result  # FORWARD
