"""The start page's routes for backups and exports: listing the backups, and restoring or importing one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from vitae_ledger import Refusal, StorageError, files
from vitae_ledger.cli.web.api.start_page import open_result
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.shelf import ChronicleRef, display_location
from vitae_ledger.cli.web.transport.limits import MOST_EXPORT_BYTES
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult, json_result
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.text import count

_NEW_LINKS_NOTE = "Your players need new links: tap Chronicle, and New link beside each name."


class RestoreQuery(Struct, frozen=True):
    # One of the files that the start page lists. Without it, the request's body is the file, called `name`.
    file: str = ""
    name: str = "The file"
    # The chronicle to take from a file that holds several.
    title: str | None = None
    confirmed: str | None = None


def _backup_files(site: Site) -> list[Path]:
    """Return the files in the app's backups folder, and those that restores have set aside. `serve` has none."""
    if not site.app:
        return []
    with files.file_errors(site.app.backups.path, "read"):
        found = files.vitae_files(site.app.backups.path)
    return found + [file for location in site.shelf.known_locations() for file in files.files_before_restores(location)]


@route("GET start/backups", WorkerKind.LOOKUPS, "start page")
def list_backups(request: Request) -> Answer:
    """List the backups that can be restored. For each chronicle, the likeliest to be wanted comes first."""
    site, found, troubles = request.site, [], []
    try:
        if site.app:
            site.app.backups.check_is_there()
    except StorageError as error:
        troubles.append(error.cause)
    for file in sorted(_backup_files(site), key=files.backup_order, reverse=True):
        try:
            found += [
                {"file": str(file), "name": file.stem, "folder": file.parent.name}
                | {"restores": backup.chronicle in site.shelf.known}
                | {key: getattr(backup, key) for key in ("chronicle", "title", "entries", "last_recorded")}
                for backup in files.backups_in(file)
            ]
        except StorageError as error:
            troubles.append(error.cause)
    return {"backups": found, "troubles": troubles}


@contextmanager
def _open_copy(request: Request, query: RestoreQuery) -> Iterator[files.Copy]:
    """Open the listed backup that the query names, or else the uploaded file, for the length of the block."""
    if query.file and Path(query.file) not in _backup_files(request.site):
        raise Refusal("That backup is no longer there.", "no_backup")
    with files.file_errors(Path("A temporary file")), TemporaryDirectory(prefix="vitae-") as folder:
        path = Path(query.file or Path(folder, "upload"))
        if not query.file:
            path.write_bytes(request.data)
        with files.open_copy(path, query.title, name=query.file or query.name) as copy:
            yield copy


@route("POST start/restore", WorkerKind.BACKUPS, "start page", upload=MOST_EXPORT_BYTES)
def restore_or_import(request: Request) -> RouteResult:
    """Restore a chronicle from a backup or an export if the app has that chronicle, or else add it as a new one."""
    query, site = request.query(RestoreQuery), request.site
    with _open_copy(request, query) as copy:
        found = site.shelf.contents()
        if site.app and (ref := (found.refs | (found.missing if site.shelf.apart else {})).get(copy.id)):
            return _restore_in_place(request, ref, copy, query.confirmed)
        ref = ChronicleRef(site.shelf.location_for(copy.title), copy.title)
        request.ledgers[ref.location].restore(copy)
    lines = [
        f"Vitae made a copy of {copy.title}, with {_count_entries(copy.entries)}, in {display_location(ref.location)}."
    ]
    lines += [_NEW_LINKS_NOTE] if isinstance(copy, files.ExportCopy) else []
    return open_result(request, ref, {"said": lines})


def _restore_in_place(request: Request, ref: ChronicleRef, copy: files.Copy, confirmed: str | None) -> RouteResult:
    """Replace a chronicle with the copy, once the owner has consented and the server has closed the ledger.

    Until then, return a result that asks for whichever is missing. The consent is tied to the copy's seal, and not to
    the chronicle's, since players may go on tapping.
    """
    if confirmed != copy.seal:
        return _confirmation_request(ref, copy)
    if request.closed != ref.location:
        return replace(json_result({}), needs_closed=ref.location)
    restored = files.restore_in_place(ref.location, copy, author=request.author, alone=request.site.shelf.apart)
    request.backup_runner.forget(copy.id)
    lines = [f"{copy.title} is restored to its {_count_entries(copy.entries)}."]
    lines += [f"That took out {_count_entries(restored.lost)}."] if restored.lost else []
    lines += [f"The file as it was is kept in {restored.kept}, and the start page lists it."] if restored.kept else []
    lines += [] if restored.links_hold else [_NEW_LINKS_NOTE]
    return open_result(request, ref, {"said": lines})


def _confirmation_request(ref: ChronicleRef, copy: files.Copy) -> RouteResult:
    """Return the preview that says what restoring the copy would lose, and asks for consent."""
    loss = files.preview_restore(ref.location, copy)
    lost = "Nothing would be lost, but for whatever is recorded before you go ahead."
    if loss.lost is None:
        lost = "Its file is damaged or missing, so Vitae cannot tell what would be lost."
    elif loss.lost:
        lost = (
            f"{_count_entries(loss.lost)} after #{loss.shared} would be lost, with any that come before you go ahead."
        )
    lines = [
        f"This puts a copy with {_count_entries(copy.entries)} in the place of {copy.title}.",
        lost,
        "Whatever it replaces is kept for good, so you can come back to it. Your other chronicles are not touched.",
        "Seats and links stay as they are now, if those can still be read. No link that has ended comes back.",
        "Each player gets the characters whose sheets name them in the copy, secret ones too.",
    ]
    preview = {
        "token": copy.seal,
        "title": copy.title,
        "lines": lines,
        "lost": loss.lost,
        "newest": list(map(answers.entry, loss.newest)),
    }
    return json_result({"error": "confirm", "message": " ".join(lines[:2]), "preview": preview}, 409)


def _count_entries(number: int) -> str:
    return count(number, "entry", "entries")
