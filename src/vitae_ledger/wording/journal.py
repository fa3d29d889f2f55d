from vitae_ledger.wording.log_lines import changes_nobody as changes_nobody  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import entry_line as entry_line  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import jump_span as jump_span  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import log_lines as log_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import provenance_lines as provenance_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import entry_sentences as entry_sentences  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import settlement_in_words as settlement_in_words  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.log_lines import entry_heading as entry_heading  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

entry = entry_line  # FORWARD
jump = jump_span  # FORWARD
log = log_lines  # FORWARD
provenance = provenance_lines  # FORWARD
sentences = entry_sentences  # FORWARD
settlement = settlement_in_words  # FORWARD
signature = entry_heading  # FORWARD
