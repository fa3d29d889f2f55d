from vitae_ledger.wording.outcome_lines import approval_forecast as approval_forecast  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.outcome_lines import outcome_line as outcome_line  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.outcome_lines import affected_characters as affected_characters  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.outcome_lines import what_if_line as what_if_line  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

forecast = approval_forecast  # FORWARD
outcome = outcome_line  # FORWARD
touched = affected_characters  # FORWARD
what_if = what_if_line  # FORWARD
