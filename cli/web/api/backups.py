"""The owner's routes for the app's own backups: making them, how they stand, and their folder."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import Struct

from vitae_ledger import BadInput, files
from vitae_ledger.cli.web.auto_backups import typed_path, usable_folder
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import Reply, json_reply
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.cli.web.transport.site import Site

_MOST_FOLDERS = 200


class Occasion(Struct, frozen=True, forbid_unknown_fields=True):
    # Leave out those whose last backup, or last failure, is not yet ten minutes old.
    only_due: bool = False


class Folder(Struct, frozen=True):
    # With none, the usual one.
    folder: str = ""


@route("POST backups", Work.KEEPING, "owner")
def back_up(request: Request) -> Answer | Reply:
    """Of every chronicle that has changed."""
    site, only_due = request.site, request.body(Occasion).only_due
    request.keeper.back_up(site.shelf, request.app.backups, only_due=only_due, served=site.settings)
    return standing(request)


@route("GET backups", Work.KEEPING, "owner")
def standing(request: Request) -> Answer:
    """`age` is in seconds, for the visitor's chronicle. The troubles are those of all."""
    folder, known = request.app.backups, request.site.shelf.known
    ages = (folder.age(key, place.title) for key, place in known.items() if place == request.visitor.place)
    return {
        "folder": str(folder.path),
        "chosen": folder.chosen,
        "age": next(ages, None),
        "troubles": request.keeper.troubles(folder),
    }


def _whole_path(text: str) -> Path:
    if not (folder := typed_path(text)).is_absolute():
        raise BadInput(f"Give the folder's whole path, such as {Path.home() / 'Backups'}.")
    return folder


@route("POST backups/folder", Work.KEEPING, "owner")
def choose_folder(request: Request) -> Reply:
    typed = request.body(Folder).folder
    folder = usable_folder(_whole_path(typed), request.site.shelf) if typed else None
    return replace(json_reply({}), then=partial(Site.choose_backups, folder=folder))


@route("GET backups/folders", Work.LOOKING_UP, "owner")
def folders_inside(request: Request) -> Answer:
    """A browser does not tell a page where a folder is, so the page offers them itself."""
    asked, names = _whole_path(request.query(Folder).folder), []
    # One that is not there yet is made when it is chosen.
    with files.file_errors(asked, "read"), suppress(FileNotFoundError), os.scandir(asked) as found:
        names = sorted(one.name for one in found if one.name.isprintable() and one.name[0] != "." and one.is_dir())
    return {
        "parent": str(asked.parent) if asked.parent != asked else None,
        "inside": [{"name": name, "folder": str(asked / name)} for name in names[:_MOST_FOLDERS]],
    }
