"""Programs that some tests need. A user's machine may lack them; CI may not."""

import os

import pytest

_NO_SKIPS = bool(os.environ.get("VITAE_NO_SKIPS"))


def missing(reason):
    (pytest.fail if _NO_SKIPS else pytest.skip)(reason)
