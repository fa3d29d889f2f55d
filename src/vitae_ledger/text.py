"""Helpers for any front end that shows or matches users' text."""

import re

from vitae_ledger.ledger.names import fold, nearest, suggestion
from vitae_ledger.ledger.prose import count, either

__all__ = ["count", "either", "fold", "nearest", "plain", "suggestion"]

# Control characters, line separators, direction overrides and stray surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Return the text with its control characters written as escapes, so that it is safe to print."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)
