"""What one run of the server keeps: the chronicle that is open, and the two links that it printed."""

import secrets
from dataclasses import dataclass, field


def _new_token() -> str:
    return secrets.token_hex(16)


@dataclass
class Site:
    # Who signs what the Storyteller's link records. None: the login name.
    author: str | None = None
    # The chronicle behind the two links. None until the start page has chosen one.
    title: str | None = None
    # Whether the chronicle was named at the start, so that no other is served.
    fixed: bool = False
    # Where a proxy offers the page, with a slash at the end.
    public_url: str | None = None
    storyteller_token: str = field(default_factory=_new_token)
    table_token: str = field(default_factory=_new_token)

    def open(self, title: str) -> None:
        # One group's link must not come to show another group's chronicle.
        if self.title not in (None, title):
            self.table_token = _new_token()
        self.title = title
