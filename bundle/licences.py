"""The download's LICENCES.txt, gathered from the packages that its files came from."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

_LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copying|copyright|notice|authors")
_NOT_PLAIN_TEXT = (".docx", ".rtf")
_RULE = "=" * 78


class Unlicensed(Exception):
    """The download would hold something that it has no licence for, or that is under the GPL."""


@dataclass(frozen=True)
class Package:
    """An installed package, with its licence texts and the files that it installed."""

    name: str
    version: str
    terms: str
    """The licence's name, as the package gives it."""
    texts: tuple[str, ...] = field(repr=False)
    files: frozenset[Path] = field(default=frozenset(), repr=False)


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        return file.read_text(encoding="cp1252", errors="replace")


def conda_packages(prefix: Path) -> Iterator[Package]:
    """Yield the packages of a conda environment: Python itself, and the native libraries."""
    for record in sorted(prefix.glob("conda-meta/*.json")):
        about = json.loads(record.read_bytes())
        files = frozenset(prefix / name for name in about["files"])
        found = sorted(Path(about["extracted_package_dir"], "info", "licenses").rglob("*"))
        texts = [read_text(file) for file in found if file.is_file() and file.suffix.lower() not in _NOT_PLAIN_TEXT]
        if about["name"] == "libsqlite":
            # SQLite has no licence file. Its header begins by disclaiming copyright.
            texts += [read_text(file).partition("*****")[0] for file in files if file.name == "sqlite3.h"]
        yield Package(about["name"], about["version"], about.get("license", ""), tuple(texts), files)


def python_packages(site_packages: Path) -> Iterator[Package]:
    """Yield the Python distributions that are installed in `site_packages`."""
    for found in distributions(path=[str(site_packages)]):
        about, files = found.metadata, [site_packages / file for file in found.files or ()]
        described = [file for file in files if any(folder.suffix == ".dist-info" for folder in file.parents)]
        texts = tuple(read_text(file) for file in described if _LICENCE_FILE.search(file.name))
        # The License field may hold a whole text, of which the first line is the name.
        named = [one.partition("\n")[0] for key in ("License-Expression", "License") for one in about.get_all(key, [])]
        classified = [one.split(" :: ")[-1] for one in about.get_all("Classifier", []) if one.startswith("License ::")]
        yield Package(found.name, found.version, ", ".join(named + classified), texts, frozenset(files))


def owners(files: Iterable[Path], packages: Iterable[Package]) -> set[Package]:
    """Return the packages that these files came from.

    Where two claim a file, the later was installed over the other.
    """
    owner = {file: package for package in packages for file in package.files}
    wanted = set(files)
    if strays := sorted(map(str, wanted - owner.keys())):
        raise Unlicensed(f"No package owns these, so their licences are unknown: {', '.join(strays)}")
    return {owner[file] for file in wanted}


def notice(packages: Iterable[Package]) -> str:
    """Return the text of LICENCES.txt, or raise `Unlicensed` for a package with no licence text or under the GPL."""
    held = sorted(packages, key=lambda package: (package.name != "vitae-ledger", package.name.lower()))
    for package in held:
        if not any(text.strip() for text in package.texts):
            raise Unlicensed(f"{package.name} comes with no licence text.")
        if re.search("GPL|General Public", package.terms) and "exception" not in package.terms.lower():
            raise Unlicensed(f"{package.name} is under the GPL: {package.terms}")
    titles = [f"{package.name} {package.version}".strip() for package in held]
    contents = "This download holds Vitae and parts of the following. Each one's licence is below.\n"
    sections = [
        f"\n{_RULE}\n{title}\n{_RULE}\n\n" + "\n\n".join(package.texts)
        for title, package in zip(titles, held, strict=True)
    ]
    return "\n".join([contents, *(f"  {title}" for title in titles), *sections])
