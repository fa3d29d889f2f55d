"""Recording many things at once: a script of typed commands (`run_script`), or a batch of actions (`record_batch`)."""

from vitae_ledger.scripts.batch import BatchNeedsConfirmation, record_batch
from vitae_ledger.scripts.line_parser import HelpLine
from vitae_ledger.scripts.running import MAX_SCRIPT_BYTES, Answer, AnswerSink, ScriptResult, run_script
from vitae_ledger.wording.character_rows import Difference

__all__ = [
    "MAX_SCRIPT_BYTES",
    "Answer",
    "AnswerSink",
    "BatchNeedsConfirmation",
    "Difference",
    "HelpLine",
    "ScriptResult",
    "record_batch",
    "run_script",
]
