"""Tailscale Funnel, which offers the players' port on the internet for as long as its command runs."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import IO

import msgspec
from msgspec import Struct

from vitae_ledger.cli.web.reach.child_process import child_process
from vitae_ledger.cli.web.reach.state import FunnelState
from vitae_ledger.text import plain

_USUAL_PLACES = {
    "darwin": "/Applications/Tailscale.app/Contents/MacOS/Tailscale",
    "win32": r"%ProgramFiles%\Tailscale\tailscale.exe",
}
# How often Tailscale is asked whether it still shares, and how long it may take to say.
CHECK_SECONDS, _PATIENCE_SECONDS = 3, 10
# The pauses between tries, as while the owner installs Tailscale or logs in.
PAUSES_SECONDS = (1, 2, 4, 8, 15)
_POLL_SECONDS = 0.1
_SUCCESS = "Available on the internet:"
_LINK = re.compile(r"https://\S+")
_MOST_CHARACTERS = 2_000
_NOT_INSTALLED = FunnelState("not installed", "Tailscale is not installed.", "https://tailscale.com/download")
_ENDED = FunnelState("needs you", "Tailscale has stopped sharing.")
_SILENT = FunnelState("needs you", "Tailscale does not answer.")
_OFFLINE = FunnelState("needs you", "Tailscale cannot reach the internet.")


class _Machine(Struct, frozen=True):
    """This computer, as `tailscale status --json` describes it."""

    DNSName: str = ""
    Online: bool = True


class _Status(Struct, frozen=True):
    """The keys of `tailscale status --json` that matter here."""

    BackendState: str = ""
    AuthURL: str = ""
    Self: _Machine | None = None


def _find_tailscale() -> str | None:
    usual = os.path.expandvars(_USUAL_PLACES.get(sys.platform, "/usr/bin/tailscale"))
    return shutil.which("tailscale") or shutil.which(usual)


def _environment() -> dict[str, str]:
    """Return the environment for Tailscale. Without TAILSCALE_BE_CLI, a Mac's may open its window instead."""
    return os.environ | {"TAILSCALE_BE_CLI": "1"}


def _status(program: str) -> _Status | None:
    """Run `tailscale status`, and return what it says, or None if it fails or takes too long."""
    with suppress(OSError, subprocess.TimeoutExpired, msgspec.DecodeError):
        answer = subprocess.run(
            [program, "status", "--json"],
            env=_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
        return msgspec.json.decode(answer.stdout, type=_Status)
    return None


def _state_from_output(output: str, link: str = "") -> FunnelState:
    """Return a "needs you" state with Tailscale's output, tidied, and the first URL in that output or in `link`."""
    lines = (plain(" ".join(line.split())) for line in output.splitlines())
    # Tailscale's warning that its client and daemon differ in version is harmless.
    words = "\n".join(line for line in lines if line and not line.startswith("Warning: client version"))[
        :_MOST_CHARACTERS
    ]
    return FunnelState("needs you", words, next(iter(_LINK.findall(f"{words} {link}")), ""))


def _collect(output: IO[bytes], lines: list[str]) -> None:
    with output:
        for line in output:
            lines.append(f"{line.decode(errors='replace').rstrip()}\n")


class Funnel:
    """Runs `tailscale funnel` from a thread, and retries until stopped, so that it shares as soon as Tailscale can."""

    def __init__(self, port: int, on_change: Callable[[], None]) -> None:
        self.state = FunnelState("starting")
        self._port, self._on_change = port, on_change
        self._stopping = Event()
        self._failures = 0
        self._thread = Thread(target=self._keep_trying, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Stop the funnel, and return once nothing is shared."""
        self._stopping.set()
        self._thread.join()

    def _set_state(self, state: FunnelState) -> None:
        if state != self.state:
            self.state = state
            self._on_change()

    def _keep_trying(self) -> None:
        while not self._stopping.is_set():
            try:
                ending = self._run(program) if (program := _find_tailscale()) else _NOT_INSTALLED
            except OSError as error:
                ending = FunnelState("needs you", f"Tailscale could not be started: {error.strerror}.")
            self._set_state(msgspec.structs.replace(ending, gave_up=True))
            self._stopping.wait(PAUSES_SECONDS[min(self._failures, len(PAUSES_SECONDS) - 1)])
            self._failures += 1

    def _run(self, program: str) -> FunnelState:
        """Run the command once, until it ends or stops sharing, and return the state that this leaves."""
        lines: list[str] = []
        with child_process([program, "funnel", str(self._port)], _environment()) as process:
            reader = Thread(target=_collect, args=(process.stdout, lines), daemon=True)
            reader.start()
            while process.poll() is None and not self._stopping.wait(_POLL_SECONDS):
                if _SUCCESS in (output := "".join(lines)):
                    self._watch(program, process)
                    return _ENDED
                # A URL in the output means that Tailscale waits for the owner to open it.
                if (waiting := _state_from_output(output)).link:
                    self._set_state(waiting)
        reader.join(_PATIENCE_SECONDS)
        if self._stopping.is_set() or _SUCCESS in (output := "".join(lines)):
            return _ENDED
        ending = _state_from_output(output, (_status(program) or _Status()).AuthURL)
        return ending if ending.words else FunnelState("needs you", "Tailscale did not share, and did not say why.")

    def _watch(self, program: str, process: "subprocess.Popen[bytes]") -> None:
        """Keep `state` up to date from Tailscale's status, and return when the sharing ends.

        The command's exit is not enough, since it runs on if Tailscale is switched off or the computer is renamed.
        """
        due, name = 0.0, ""
        while process.poll() is None and not self._stopping.is_set():
            if time.monotonic() >= due:
                status = _status(program)
                if status is None:
                    # Tailscale may only be slow, so the funnel is left to run.
                    self._set_state(_SILENT)
                else:
                    machine = status.Self or _Machine()
                    name = name or machine.DNSName
                    if status.BackendState != "Running" or not name or name != machine.DNSName:
                        return
                    address = f"https://{name.removesuffix('.')}/"
                    self._set_state(FunnelState("shares", address=address) if machine.Online else _OFFLINE)
                due, self._failures = time.monotonic() + CHECK_SECONDS, 0
            self._stopping.wait(_POLL_SECONDS)
