from vitae_ledger.wording.query_lines import ReadCommand as ReadCommand  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import LINES_BY_COMMAND as LINES_BY_COMMAND  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.query_lines import clock_lines as clock_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Question = ReadCommand  # FORWARD
READS = LINES_BY_COMMAND  # FORWARD
clock = clock_lines  # FORWARD
