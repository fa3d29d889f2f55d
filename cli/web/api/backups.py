"""The owner's routes for the app's automatic backups: making them, their status, and their folder."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import Struct

from vitae_ledger import BadInput, files
from vitae_ledger.cli.web.auto_backups import parse_folder, prepare_folder
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult, json_result
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.cli.web.transport.site import Site

_MOST_FOLDERS = 200


class BackupBody(Struct, frozen=True, forbid_unknown_fields=True):
    # Skip the chronicles whose last backup, or last failure, is not yet ten minutes old.
    only_due: bool = False


class FolderParams(Struct, frozen=True):
    # When choosing, empty means the default folder.
    folder: str = ""


@route("POST backups", WorkerKind.BACKUPS, "app owner")
def back_up(request: Request) -> Answer | RouteResult:
    """Back up every chronicle that has changed, and return the status of the backups."""
    site, only_due = request.site, request.body(BackupBody).only_due
    request.backup_runner.back_up(site.shelf, request.app.backups, only_due=only_due, served=site.settings)
    return backup_status(request)


@route("GET backups", WorkerKind.BACKUPS, "app owner")
def backup_status(request: Request) -> Answer:
    """Return the folder, the `age` in seconds of this chronicle's newest backup, and every chronicle's `troubles`."""
    folder, known = request.app.backups, request.site.shelf.known
    ages = (folder.age(key, ref.title) for key, ref in known.items() if ref == request.visitor.ref)
    return {
        "folder": str(folder.path),
        "chosen": folder.chosen,
        "age": next(ages, None),
        "troubles": request.backup_runner.troubles(folder),
    }


def _absolute_path(text: str) -> Path:
    if not (folder := parse_folder(text)).is_absolute():
        raise BadInput(f"Give the folder's whole path, such as {Path.home() / 'Backups'}.")
    return folder


@route("POST backups/folder", WorkerKind.BACKUPS, "app owner")
def choose_folder(request: Request) -> RouteResult:
    typed = request.body(FolderParams).folder
    folder = prepare_folder(_absolute_path(typed), request.site.shelf) if typed else None
    return replace(json_result({}), update_site=partial(Site.choose_backups, folder=folder))


@route("GET backups/folders", WorkerKind.LOOKUPS, "app owner")
def folders_inside(request: Request) -> Answer:
    """List a folder's subfolders for the page's own picker, since a browser tells a page no folder's path."""
    folder, names = _absolute_path(request.query(FolderParams).folder), []
    # A folder that does not exist yet is listed as empty, and is created when it is chosen.
    with files.file_errors(folder, "read"), suppress(FileNotFoundError), os.scandir(folder) as found:
        names = sorted(one.name for one in found if one.name.isprintable() and one.name[0] != "." and one.is_dir())
    return {
        "parent": str(folder.parent) if folder.parent != folder else None,
        "inside": [{"name": name, "folder": str(folder / name)} for name in names[:_MOST_FOLDERS]],
    }
