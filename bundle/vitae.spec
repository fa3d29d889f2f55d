"""What PyInstaller puts in the download. bundle/build runs it, in a Python from conda-forge that has Vitae."""

import os
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE

HERE, WORK = Path(SPECPATH), Path(workpath)  # noqa: F821 - PyInstaller defines them.
sys.path.insert(0, str(HERE))
import licences  # noqa: E402

LAUNCHER = "Start Vitae"
# readline is under the GPL, and _uuid's library comes with no other text. Vitae needs none of them.
LEFT_OUT = ["readline", "_uuid", "curses", "tkinter", "setuptools", "_distutils_hack", "pkg_resources"]
# Windows has had these since 10.
SYSTEM_LIBRARIES = ("ucrtbase.", "api-ms-win-")
# With the standard library, these are all that the launcher imports.
LAUNCHER_MODULES = (
    "environment",
    "vitae_ledger",
    "vitae_ledger.cli",
    "vitae_ledger.cli.app",
    "vitae_ledger.cli.app.folders",
)

vitae = distribution("vitae-ledger")


def analyse() -> Analysis:
    """Vitae imports much by name, so every file of its wheel is asked for."""
    own = [file for file in vitae.files if file.parts[0] == "vitae_ledger" or file.name == "METADATA"]
    modules = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in own if file.suffix == ".py"]
    found = Analysis(
        [str(HERE / "command.py"), str(HERE / "launcher.py")],
        hiddenimports=modules,
        datas=[(str(file.locate()), str(file.parent)) for file in own if file.suffix != ".py"],
        excludes=LEFT_OUT,
        # Alembic reads these as files.
        module_collection_mode={"vitae_ledger.migrations.env": "py", "vitae_ledger.migrations.versions": "py"},
    )
    found.binaries = [entry for entry in found.binaries if not entry[0].lower().startswith(SYSTEM_LIBRARIES)]
    # It says where the wheel was on this machine.
    found.datas = [entry for entry in found.datas if Path(entry[0]).name != "direct_url.json"]
    return found


def write_licences(found: Analysis) -> Path:
    entries = [*found.scripts, *found.pure, *found.binaries, *found.datas]
    # A link or a namespace package has no file. base_library.zip is made here, from Python's own modules.
    sources = {Path(source) for _, source, kind in entries if kind != "SYMLINK" and source != "-"}
    files = {file for file in sources if file.parent != HERE and file != WORK / "base_library.zip"}
    installed = [
        *licences.conda_packages(Path(sys.prefix)),
        *licences.python_packages(Path(sysconfig.get_path("purelib"))),
    ]
    # PyInstaller's bootloader is in no list of files.
    held = licences.owners(files, installed) | {next(one for one in installed if one.name == "pyinstaller")}
    if sys.platform == "win32":
        held.add(licences.Package("NSIS", "", "Zlib", (licences.read_text(Path(os.environ["NSIS_LICENCE"])),)))
    written = WORK / "LICENCES.txt"
    written.write_text(licences.notice(held), encoding="utf-8")
    return written


def program(name: str, modules: list, scripts: list, *, console: bool) -> EXE:
    icon = str(HERE / "vitae.ico") if sys.platform == "win32" else None
    return EXE(PYZ(modules), scripts, name=name, console=console, icon=icon, exclude_binaries=True, upx=False)


def launcher_imports(module: str) -> bool:
    return module in LAUNCHER_MODULES or module.partition(".")[0] in {"platformdirs", *sys.stdlib_module_names}


found = analyse()
folder = COLLECT(
    program("vitae", found.pure, [one for one in found.scripts if one[0] != "launcher"], console=True),
    program(
        LAUNCHER,
        [one for one in found.pure if launcher_imports(one[0])],
        [one for one in found.scripts if one[0] == "launcher"],
        console=False,
    ),
    found.binaries,
    found.datas,
    [("LICENCES.txt", str(write_licences(found)), "DATA")],
    name="vitae",
    # Most of Python's library on Linux is debugging symbols.
    strip=sys.platform == "linux",
    upx=False,
)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Vitae.app",
        icon=str(HERE / "vitae.icns"),
        version=vitae.version,
        bundle_identifier="vitae-ledger.app",
        # The launcher is gone in a moment, and needs no place in the Dock.
        info_plist={"CFBundleExecutable": LAUNCHER, "LSUIElement": True},
    )
