"""Waiting for what gives no signal of its own."""

import time

from tests.web.serving import PATIENCE_SECONDS


def wait_until(condition, failure):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, failure
        time.sleep(0.01)
