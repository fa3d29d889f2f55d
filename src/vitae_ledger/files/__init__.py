"""The files that users bring and take away: rosters, Foundry actors, rules files, scripts' text, exports and backups.

A `source` is a path, bytes or a binary file. The parsers load only when a file is read.
"""

from vitae_ledger.files.backups import Backup, DailyBackups, backup_order, backups_in
from vitae_ledger.files.characters import ImportOutcome, import_characters
from vitae_ledger.files.copies import copy_in, file_stem, restore, stored_copy, titles_in, vitae_files, write_copy
from vitae_ledger.files.exports import check_apart, check_target, file_errors, writing
from vitae_ledger.files.formulas import without_formulas
from vitae_ledger.files.reading import AmbiguousText, Source, read_text
from vitae_ledger.files.restoring import go_back_to, kept_files, loss_by
from vitae_ledger.files.rules_file import parse_settings, read_rules, rules_toml
from vitae_ledger.files.write_back import LeftOut, Roster, foundry_macro, left_out, roster_csv, write_roster
from vitae_ledger.ledger.limits import MAX_FILE_BYTES
from vitae_ledger.ledger.store.copies import Copy, ExportCopy

__all__ = [
    "MAX_FILE_BYTES",
    "AmbiguousText",
    "Backup",
    "Copy",
    "DailyBackups",
    "ExportCopy",
    "ImportOutcome",
    "LeftOut",
    "Roster",
    "Source",
    "backup_order",
    "backups_in",
    "check_apart",
    "check_target",
    "copy_in",
    "file_errors",
    "file_stem",
    "foundry_macro",
    "go_back_to",
    "import_characters",
    "kept_files",
    "left_out",
    "loss_by",
    "parse_settings",
    "read_rules",
    "read_text",
    "restore",
    "roster_csv",
    "rules_toml",
    "stored_copy",
    "titles_in",
    "vitae_files",
    "without_formulas",
    "write_copy",
    "write_roster",
    "writing",
]
