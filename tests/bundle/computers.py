"""A Storyteller's computer on each system, with no Python on its PATH, and a browser that only notes addresses."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import platformdirs

from tests.manual import ROOT
from tests.web.serving import PATIENCE_SECONDS, Link

OLDER_VERSION = "0.0.1"


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}"
        time.sleep(0.05)
    return found


class Computer:
    """Each system's kind sets `environment`, `launcher`, `command`, and the folders `program`, `data` and `logs`."""

    def __init__(self, folder):
        self.folder = folder
        self.addresses = folder / "addresses.txt"
        self.addresses.touch()
        self.browser_environment = folder / "environment.txt"

    def run(self, *words, check=True):
        """It would wait for ever on a program that left its pipes with another."""
        done = subprocess.run(
            words, env=self.environment, cwd=self.folder, input=b"", capture_output=True, timeout=5 * PATIENCE_SECONDS
        )
        assert not (check and done.returncode), done
        return done

    def vitae(self, *words, check=True):
        return json.loads(self.run(self.command, *words, "--json", check=check).stdout)

    def page_opened_by(self, action):
        def addresses():
            return re.findall(r"(\S+)\s*\n", self.addresses.read_text())

        before = len(addresses())
        action()
        return Link.at(wait_for(lambda: addresses()[before:], "the browser")[0])

    def double_click(self):
        return self.page_opened_by(lambda: self.run(*self.launcher))

    def upgrade(self):
        self.install()
        return self.double_click()

    def make_older(self):
        (metadata,) = {file.resolve() for file in self.program.rglob("vitae_ledger-*.dist-info/METADATA")}
        metadata.write_bytes(re.sub(rb"(?m)^Version: \S+", f"Version: {OLDER_VERSION}".encode(), metadata.read_bytes()))
        metadata.parent.rename(metadata.parent.with_name(f"vitae_ledger-{OLDER_VERSION}.dist-info"))

    def log(self):
        file = self.logs / "vitae.log"
        return file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""

    def close(self):
        if self.command.exists():
            self.vitae("app", "--quit")


class Posix(Computer):
    def __init__(self, folder):
        super().__init__(folder)
        self.home = folder / "Zoë's home"
        self.downloads = self.home / "Mes téléchargements"
        self.downloads.mkdir(parents=True)
        self.backups = self.home / "Documents" / "Vitae backups"
        browser = folder / "browser"
        browser.write_text(f'#!/bin/sh\nexport -p >"{self.browser_environment}"\necho "$1" >>"{self.addresses}"\n')
        browser.chmod(0o755)
        self.environment = {"HOME": str(self.home), "PATH": str(folder / "nothing"), "BROWSER": str(browser)}

    def uninstall(self):
        self.close()
        shutil.rmtree(self.program)


class Linux(Posix):
    def __init__(self, folder):
        super().__init__(folder)
        self.program = self.downloads / "Vitae"
        self.launcher, self.command = [self.program / "Start Vitae"], self.program / "vitae"
        self.licences = self.program / "LICENCES.txt"
        self.data, self.logs = self.home / ".local/share/vitae", self.home / ".local/state/vitae/log"

    def install(self):
        subprocess.run(["tar", "-xzf", ROOT / "dist/vitae-linux.tar.gz", "-C", self.downloads], check=True)

    def make_older(self):
        super().make_older()
        (version,) = (self.program / "versions").iterdir()
        version.rename(version.with_name(OLDER_VERSION))
        for link in [file for file in self.program.iterdir() if file.is_symlink()]:
            target = str(link.readlink()).replace(version.name, OLDER_VERSION)
            link.unlink()
            link.symlink_to(target)


class Mac(Posix):
    def __init__(self, folder):
        super().__init__(folder)
        self.program = self.downloads / "Vitae.app"
        self.launcher, self.command = ["/usr/bin/open", self.program], self.program / "Contents/MacOS/vitae"
        self.licences = self.program / "Contents/Resources/LICENCES.txt"
        self.data, self.logs = self.home / "Library/Application Support/vitae", self.home / "Library/Logs/vitae"

    def install(self):
        # Finder replaces an app whole.
        shutil.rmtree(self.program, ignore_errors=True)
        subprocess.run(["ditto", "-x", "-k", ROOT / "dist/vitae-macos.zip", self.downloads], check=True)


class Windows(Computer):
    """Windows has no way to give a program another home, so it takes an account that has never had Vitae."""

    def __init__(self, folder):
        super().__init__(folder)
        self.data = platformdirs.user_data_path("vitae", appauthor=False)
        self.logs = self.data / "Logs"
        self.backups = platformdirs.user_documents_path() / "Vitae backups"
        self.program = self.data.parent / "Programs" / "Vitae"
        self._made = (self.data, self.backups, self.program)
        assert not any(path.exists() for path in self._made), "This account has Vitae, which the trial would remove"
        self.shortcut = platformdirs.user_data_path(roaming=True) / "Microsoft/Windows/Start Menu/Programs/Vitae.lnk"
        self.launcher = [os.environ["COMSPEC"], "/c", "start", "", "/wait", self.shortcut]
        self.command, self.licences = self.program / "vitae.exe", self.program / "LICENCES.txt"
        browser = folder / "browser.bat"
        browser.write_text('@set >"%~dp0environment.txt"\n@echo %1 >>"%~dp0addresses.txt"\n')
        self.environment = {
            name: os.environ[name] for name in os.environ if not name.startswith(("WINEPATH", "VITAE_"))
        }
        self.environment |= {"PATH": str(Path(os.environ["COMSPEC"]).parent), "BROWSER": str(browser)}

    def _run_silently(self, program):
        """With no pipes, which Wine's desktop would inherit and keep open."""
        subprocess.run([program, "/S"], env=self.environment, check=True, timeout=5 * PATIENCE_SECONDS)

    def install(self):
        self._run_silently(ROOT / "dist/vitae-windows-setup.exe")

    def upgrade(self):
        """The installer starts the app again by itself."""
        return self.page_opened_by(self.install)

    def uninstall(self):
        # It goes on in a copy of itself.
        self._run_silently(self.program / "Uninstall.exe")
        wait_for(lambda: not (self.program / "Uninstall.exe").exists(), "the uninstaller")
        assert not self.shortcut.exists()

    def close(self):
        if self.command.exists():
            self.uninstall()
        for path in self._made:
            shutil.rmtree(path, ignore_errors=True)


ThisComputer = {"linux": Linux, "darwin": Mac, "win32": Windows}[sys.platform]
