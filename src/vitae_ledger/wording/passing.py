from vitae_ledger.wording.time_forecast import KINDS_OF_TIME as KINDS_OF_TIME  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.time_forecast import effect_lines as effect_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.time_forecast import common_lines as common_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

KINDS = KINDS_OF_TIME  # FORWARD
effects = effect_lines  # FORWARD
whichever = common_lines  # FORWARD
