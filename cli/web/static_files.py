"""The page's own files: its templates, scripts, styles and icons, and the digest that stands for them all."""

import gzip
import posixpath
import re
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

_HERE = Path(__file__).parent
# The machine is not asked, since some Windows machines call a script plain text, which a browser will not run.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
# A later sheet overrules an earlier one. Any that is not named here comes last.
_FIRST_SHEETS = ("controls", "page", "characters", "fight", "journal", "replay", "dialogs")
_IMPORT = re.compile(rb'^import\b[^;"]*"(\.[^"]+)";', re.MULTILINE)


@dataclass(frozen=True)
class StaticFile:
    content: bytes
    media_type: str

    @cached_property
    def gzipped(self) -> bytes:
        return gzip.compress(self.content, mtime=0)


class StaticFiles:
    def __init__(self) -> None:
        self.templates = {path.name: path.read_text("utf-8") for path in sorted(_HERE.glob("templates/*.html"))}
        self._files = {
            path.relative_to(_HERE / "static").as_posix(): StaticFile(path.read_bytes(), _MEDIA_TYPES[path.suffix])
            for path in sorted(_HERE.glob("static/**/[!.]*"))
            if path.suffix in _MEDIA_TYPES
        }
        sheets = [f"styles/{name}.css" for name in _FIRST_SHEETS]
        sheets += [name for name in self._files if name.startswith("styles/") and name not in sheets]
        self._files["styles.css"] = StaticFile(b"\n".join(self._files.pop(name).content for name in sheets), "text/css")
        self.digest = sha256(repr((self.templates, self._files)).encode()).hexdigest()[:12]
        # Any change gives every file a new address, so a browser may keep what it has for good.
        self.folder = f"static/{self.digest}"
        self.by_address = {f"/{self.folder}/{name}": file for name, file in self._files.items()}

    def with_imports(self, *scripts: str) -> list[str]:
        """The scripts and all that they need. A browser that is told them at once need not find them one by one."""
        found = list(scripts)
        for script in found:
            for target in _IMPORT.findall(self._files[script].content):
                name = posixpath.normpath(posixpath.join(posixpath.dirname(script), target.decode()))
                if name not in found:
                    found.append(name)
        return found


@cache
def static_files() -> StaticFiles:
    """The files as they were at the start, since an upgrade may replace those of a Vitae that is running."""
    return StaticFiles()
