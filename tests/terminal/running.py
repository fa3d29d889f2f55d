"""The real command on a pseudo-terminal."""

import os
import re
import select
import subprocess
from contextlib import contextmanager

import pytest

from tests.table import VITAE

_PATIENCE_SECONDS = 60
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")


class Terminal:
    def __init__(self, process, keyboard):
        self.process, self._keyboard = process, keyboard
        self.output, self._read_to = b"", 0

    def type(self, keys):
        os.write(self._keyboard, keys.encode())

    def expect(self, text):
        """Waits until the text appears, after all that was expected before."""
        while text not in (screen := _ESCAPES.sub("", self.output.decode(errors="ignore")))[self._read_to :]:
            assert select.select([self._keyboard], [], [], _PATIENCE_SECONDS)[0], f"No {text!r} in {screen}"
            chunk = os.read(self._keyboard, 65536)
            self.output += chunk
            if b"\x1b[6n" in chunk:
                self.type("\x1b[2;1R")  # A terminal answers when asked where its cursor is.
        self._read_to = screen.index(text, self._read_to) + len(text)


@contextmanager
def terminal(*words, **environment):
    termios = pytest.importorskip("termios")
    keyboard, device = os.openpty()
    termios.tcsetwinsize(device, (40, 80))
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | environment
    process = subprocess.Popen([*VITAE, *words], stdin=device, stdout=device, stderr=device, env=env)
    try:
        yield Terminal(process, keyboard)
    finally:
        process.kill()
        process.wait()
        os.close(device)
        os.close(keyboard)
