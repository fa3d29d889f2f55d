"""Several Chromiums at once, each in a network namespace of the test's choice."""

import shlex
import shutil
from contextlib import ExitStack, closing, contextmanager

from tests.browser import _OFFLINE, _UNWANTED_FEATURES, PATIENCE_SECONDS
from tests.required import missing


@contextmanager
def chromiums(folder):
    """A function that launches one, from a namespace (None for this machine's own) and further arguments."""
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser") or missing("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    # A proxy in the environment would be asked for every address but the loopback's.
    usual = [*_OFFLINE, f"--disable-features={','.join(_UNWANTED_FEATURES)}", "--no-proxy-server"]
    with sync_playwright() as playwright, ExitStack() as browsers:

        def launch(namespace=None, *arguments):
            path = _wrapper(folder, namespace, program) if namespace else program
            browser = playwright.chromium.launch(executable_path=path, args=[*usual, *arguments])
            return browsers.enter_context(closing(browser))

        yield launch


def _wrapper(folder, namespace, program):
    script = folder / f"chromium-{namespace.name}"
    if not script.exists():
        script.write_text(f'#!/bin/sh\nexec {shlex.join([*namespace.command, program])} "$@"\n')
        script.chmod(0o755)
    return script
