from vitae_ledger.wording.replay_lines import TALLY_COLUMNS as TALLY_COLUMNS  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import recap_as_text as recap_as_text  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import frame_line as frame_line  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import recap_texts as recap_texts  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import recap_lines as recap_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import recap_of as recap_of  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import replay_lines as replay_lines  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import replay_title as replay_title  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import replay_scope as replay_scope  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
from vitae_ledger.wording.replay_lines import tally_rows as tally_rows  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

as_text = recap_as_text  # FORWARD
frame = frame_line  # FORWARD
read_aloud = recap_texts  # FORWARD
recap = recap_lines  # FORWARD
replay = replay_lines  # FORWARD
stretch_of = replay_scope  # FORWARD
