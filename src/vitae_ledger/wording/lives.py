from vitae_ledger.wording.query_lines import CauseRow as CauseRow  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import NO_BLOOD as NO_BLOOD  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import NO_BOND as NO_BOND  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import bond_in_words as bond_in_words  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import cause_rows as cause_rows  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import earlier_blood as earlier_blood  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import moment_in_words as moment_in_words  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import no_cause as no_cause  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Explained = CauseRow  # FORWARD
bond = bond_in_words  # FORWARD
causes = cause_rows  # FORWARD
moment = moment_in_words  # FORWARD
