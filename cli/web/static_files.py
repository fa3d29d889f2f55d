"""Reads the page's templates, scripts, styles and icons into memory, and names their version by a digest."""

import gzip
import posixpath
import re
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

_HERE = Path(__file__).parent
# Not from `mimetypes`, since some Windows machines call a script plain text, which a browser will not run.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}
# The order of the sheets in styles.css, where a later rule wins. A sheet that is not named here comes last.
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
    """The templates by name, and the static files by URL path, with all style sheets joined into styles.css."""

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
        # Any change gives every file a new URL, so a browser may cache the files for ever.
        self.folder = f"static/{self.digest}"
        self.by_address = {f"/{self.folder}/{name}": file for name, file in self._files.items()}

    def with_imports(self, *scripts: str) -> list[str]:
        """Return `scripts` and every script that they import, directly or not, for a page to preload together."""
        found = list(scripts)
        for script in found:
            for target in _IMPORT.findall(self._files[script].content):
                name = posixpath.normpath(posixpath.join(posixpath.dirname(script), target.decode()))
                if name not in found:
                    found.append(name)
        return found


@cache
def static_files() -> StaticFiles:
    """Return the files as they were first read, since an upgrade may replace them on disk while Vitae runs."""
    return StaticFiles()
