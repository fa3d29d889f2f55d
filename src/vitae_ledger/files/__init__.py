"""The files that users bring and take away: rosters, Foundry actors, rules files, scripts, exports and backups.

A `source` is a path, bytes or a binary file.
"""

from vitae_ledger.files.backups import (
    Backup,
    DailyBackups,
    backup_order,
    backups_in,
    file_stem,
    open_copy,
    stored_copy,
    titles_in,
    vitae_files,
    write_copy,
)
from vitae_ledger.files.cells import escape_formulas
from vitae_ledger.files.character_export import LeftOut, foundry_macro, left_out, roster_csv
from vitae_ledger.files.character_import import ImportOutcome, import_characters
from vitae_ledger.files.exports import check_export_target, check_not_the_ledger, writing_export
from vitae_ledger.files.file_io import AmbiguousText, Source, file_errors, read_text
from vitae_ledger.files.restoring import files_before_restores, preview_restore, restore, restore_in_place
from vitae_ledger.files.rules_file import parse_settings, read_rules, rules_toml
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
    "Source",
    "backup_order",
    "backups_in",
    "check_export_target",
    "check_not_the_ledger",
    "escape_formulas",
    "file_errors",
    "file_stem",
    "files_before_restores",
    "foundry_macro",
    "import_characters",
    "left_out",
    "open_copy",
    "parse_settings",
    "preview_restore",
    "read_rules",
    "read_text",
    "restore",
    "restore_in_place",
    "roster_csv",
    "rules_toml",
    "stored_copy",
    "titles_in",
    "vitae_files",
    "write_copy",
    "writing_export",
]
