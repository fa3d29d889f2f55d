"""One app at a time for each shelf: the lock that ensures it, and how a second start talks to the first."""

import time
from contextlib import closing, suppress
from hashlib import sha256
from http.client import HTTPConnection, HTTPException
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct
from msgspec.structs import asdict
from packaging.version import Version

from vitae_ledger import Refusal, StorageError, files
from vitae_ledger.cli import settings
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.web.reach.state import LOOPBACK
from vitae_ledger.cli.web.shelf import Shelf

# Long enough for the last backup of a very large chronicle.
PATIENCE_SECONDS = 120
_PAUSE_SECONDS = 0.05


class RunOptions(Struct, frozen=True):
    """The options that hold for a whole run. Each is None or false unless it was given."""

    host: str | None = None
    port: int | None = None
    public_url: str | None = None
    author: str | None = None
    share: bool = False

    def given(self) -> dict[str, Any]:
        """Return the options that were given, by name. A port of 0 counts as not given, since it asks for any port."""
        return {name: value for name, value in asdict(self).items() if value}


class RunningApp(Struct, frozen=True):
    """How to reach the app that holds the lock. Newer releases read this from a file, so no field may change."""

    port: int
    key: str
    options: RunOptions

    def request(self, method: str, path: str, **body: object) -> dict[str, Any]:
        """Send the app a request under api/, and return the JSON reply, whose "ok" is false if there is no answer."""
        with (
            suppress(OSError, HTTPException, msgspec.DecodeError),
            closing(HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE_SECONDS)) as connection,
        ):
            data = msgspec.json.encode(body) if method == "POST" else None
            connection.request(method, f"/{self.key}/api/{path}", data, {"Content-Type": "application/json"})
            return msgspec.json.decode(connection.getresponse().read(), type=dict[str, Any])
        return {"ok": False, "message": "The Vitae that is running does not answer."}

    def quit(self) -> list[str]:
        """Ask the app to back up and quit, and return a message for each backup that failed."""
        return list(self.request("POST", "quit").get("troubles", []))

    def post(self, path: str, **body: object) -> None:
        """Send the app a POST, and raise a refusal if it fails."""
        if not (answer := self.request("POST", path, **body))["ok"]:
            raise Refusal(answer["message"])


class InstanceLock:
    """The file lock that only one app can hold for a shelf, and the files beside it."""

    def __init__(self, shelf: Shelf) -> None:
        name = "chronicles" if shelf.apart else sha256(str(shelf).encode(errors="replace")).hexdigest()[:16]
        self.settings_file, self._address_file = folders.runs() / f"{name}.json", folders.runs() / f"{name}.running"
        # The system releases the lock if the app is killed.
        self._lock = FileLock(folders.runs() / f"{name}.lock")

    def close(self) -> None:
        if self._lock.is_locked:
            self._remove_address_file()
            self._lock.release()

    def _remove_address_file(self) -> None:
        # On Windows this fails while a second start reads the file. No later app accepts the stale key.
        with suppress(OSError):
            self._address_file.unlink()

    def _try_to_acquire(self) -> bool:
        with files.file_errors(folders.runs()):
            folders.runs().mkdir(0o700, parents=True, exist_ok=True)
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                return False
        self._remove_address_file()
        return True

    def acquire_or_find(self) -> tuple[RunningApp, Version] | None:
        """Take the lock and return None, or else return the app that holds it and that app's version.

        An app that is starting or stopping is waited for.
        """
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self._try_to_acquire():
            with suppress(StorageError):
                if (other := settings.read(self._address_file, RunningApp)) and (about := other.request("GET", "app"))[
                    "ok"
                ]:
                    return other, Version(about["version"])
            if time.monotonic() > deadline:
                raise Refusal("Vitae is running already, but does not answer. Restart the computer, and try again.")
            time.sleep(_PAUSE_SECONDS)
        return None

    def publish(self, running: RunningApp) -> None:
        """Write the file by which a second start reaches this app."""
        settings.write(self._address_file, running)
