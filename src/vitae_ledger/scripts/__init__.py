"""Commands as lines of text: splitting one, reading it, and running a whole script of them on a `Ledger`."""

from vitae_ledger.recording.options import check_author
from vitae_ledger.scripts.batch import BatchNeedsConfirmation, record_batch
from vitae_ledger.scripts.caller import Caller, Venue
from vitae_ledger.scripts.commands import COMMANDS, Link, Sealed
from vitae_ledger.scripts.forgiving import split_typed
from vitae_ledger.scripts.line_command import ENCODING, EVERYWHERE, FileField, LineCommand
from vitae_ledger.scripts.parsing import (
    CLICK_SETTINGS,
    Help,
    cannot_change,
    command_name,
    given_values,
    no_such_command,
    not_available,
    parameters,
    shared_options,
    usage_error,
)
from vitae_ledger.scripts.questions import LOG_PAGE, WholeLog
from vitae_ledger.scripts.running import MAX_SCRIPT_BYTES, Answer, Answers, ScriptResult, run_script
from vitae_ledger.scripts.splitting import split_line
from vitae_ledger.wording.differences import Difference

__all__ = [
    "CLICK_SETTINGS",
    "COMMANDS",
    "ENCODING",
    "EVERYWHERE",
    "LOG_PAGE",
    "MAX_SCRIPT_BYTES",
    "Answer",
    "Answers",
    "BatchNeedsConfirmation",
    "Caller",
    "Difference",
    "FileField",
    "Help",
    "LineCommand",
    "Link",
    "ScriptResult",
    "Sealed",
    "Venue",
    "WholeLog",
    "cannot_change",
    "check_author",
    "command_name",
    "given_values",
    "no_such_command",
    "not_available",
    "parameters",
    "record_batch",
    "run_script",
    "shared_options",
    "split_line",
    "split_typed",
    "usage_error",
]
