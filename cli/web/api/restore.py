"""The start page's routes for backups and exports: listing those that it finds, and bringing one in."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from vitae_ledger import Refusal, StorageError, files
from vitae_ledger.cli.web.api.start_page import opened
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.shelf import Place, shown
from vitae_ledger.cli.web.transport.limits import MOST_EXPORT_BYTES
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import Reply, json_reply
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.cli.web.transport.site import Site
from vitae_ledger.text import count

_NEW_LINKS = "Your players need new links: tap Chronicle, and New link beside each name."


class Source(Struct, frozen=True):
    # One of the files that the start page lists. Without it, the request's body is the file, called `name`.
    file: str = ""
    name: str = "The file"
    # For a file that holds several chronicles.
    title: str | None = None
    confirmed: str | None = None


def _backup_files(site: Site) -> list[Path]:
    """Those in the backups' folder, and those that restores have kept."""
    if not site.app:
        return []
    with files.file_errors(site.app.backups.path, "read"):
        found = files.vitae_files(site.app.backups.path)
    return found + [file for location in site.shelf.known_locations() for file in files.kept_files(location)]


@route("GET start/backups", Work.LOOKING_UP, "start page")
def backups_found(request: Request) -> Answer:
    """In each chronicle, the one to go back to comes first."""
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
def _copy(request: Request, source: Source) -> Iterator[files.Copy]:
    if source.file and Path(source.file) not in _backup_files(request.site):
        raise Refusal("That backup is no longer there.", "no_backup")
    with files.file_errors(Path("A temporary file")), TemporaryDirectory(prefix="vitae-") as folder:
        path = Path(source.file or Path(folder, "upload"))
        if not source.file:
            path.write_bytes(request.data)
        with files.copy_in(path, source.title, name=source.file or source.name) as copy:
            yield copy


@route("POST start/restore", Work.KEEPING, "start page", upload=MOST_EXPORT_BYTES)
def bring_in(request: Request) -> Reply:
    source, site = request.query(Source), request.site
    with _copy(request, source) as copy:
        found = site.shelf.contents()
        if site.app and (place := (found.places | (found.missing if site.shelf.apart else {})).get(copy.id)):
            return _restore(request, place, copy, source.confirmed)
        place = Place(site.shelf.location_for(copy.title), copy.title)
        request.ledgers[place.location].restore(copy)
    said = [f"Vitae made a copy of {copy.title}, with {_entries(copy.entries)}, in {shown(place.location)}."]
    said += [_NEW_LINKS] if isinstance(copy, files.ExportCopy) else []
    return opened(request, place, {"said": said})


def _restore(request: Request, place: Place, copy: files.Copy, confirmed: str | None) -> Reply:
    """The consent is to this copy. It cannot be to the chronicle's newest entry, since players may go on tapping."""
    if confirmed != copy.seal:
        return _question(place, copy)
    if request.closed != place.location:
        return replace(json_reply({}), needs_closed=place.location)
    done = files.go_back_to(place.location, copy, author=request.author, alone=request.site.shelf.apart)
    request.keeper.forget(copy.id)
    said = [f"{copy.title} is restored to its {_entries(copy.entries)}."]
    said += [f"That took out {_entries(done.lost)}."] if done.lost else []
    said += [f"The file as it was is kept in {done.kept}, and the start page lists it."] if done.kept else []
    said += [] if done.links_hold else [_NEW_LINKS]
    return opened(request, place, {"said": said})


def _question(place: Place, copy: files.Copy) -> Reply:
    loss = files.loss_by(place.location, copy)
    lost = "Nothing would be lost, but for whatever is recorded before you go ahead."
    if loss.lost is None:
        lost = "Its file is damaged or missing, so Vitae cannot tell what would be lost."
    elif loss.lost:
        lost = f"{_entries(loss.lost)} after #{loss.shared} would be lost, with any that come before you go ahead."
    lines = [
        f"This puts a copy with {_entries(copy.entries)} in the place of {copy.title}.",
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
    return json_reply({"error": "confirm", "message": " ".join(lines[:2]), "preview": preview}, 409)


def _entries(number: int) -> str:
    return count(number, "entry", "entries")
