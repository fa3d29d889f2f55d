"""The commands that every front end shares: their definitions, and how a typed line is split and parsed.

A command returns the library's own result, which the front end then renders.
"""

from vitae_ledger.commands.definition import ALL_MODES, ENCODING, Caller, FileField, LineCommand, Mode
from vitae_ledger.commands.parsing import (
    CLICK_SETTINGS,
    cannot_change,
    click_parameters,
    command_name,
    given_values,
    global_parameters,
    no_such_command,
    not_available,
    usage_error,
)
from vitae_ledger.commands.registry import COMMANDS, LOG_PAGE, SealSummary, SeatLink, WholeLog
from vitae_ledger.commands.splitting import split_line, split_typed
from vitae_ledger.recording.options import check_author

__all__ = [
    "ALL_MODES",
    "CLICK_SETTINGS",
    "COMMANDS",
    "ENCODING",
    "LOG_PAGE",
    "Caller",
    "FileField",
    "LineCommand",
    "Mode",
    "SealSummary",
    "SeatLink",
    "WholeLog",
    "cannot_change",
    "check_author",
    "click_parameters",
    "command_name",
    "given_values",
    "global_parameters",
    "no_such_command",
    "not_available",
    "split_line",
    "split_typed",
    "usage_error",
]
