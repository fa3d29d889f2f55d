import os

import pytest

from tests.reach.network import Network
from tests.reach.tailscale import Tailscale
from vitae_ledger.cli.web import reach_controller
from vitae_ledger.cli.web.reach import funnel


@pytest.fixture(autouse=True)
def quick_looks(monkeypatch):
    """For servers in this process."""
    monkeypatch.setattr(reach_controller, "POLL_SECONDS", 0.05)
    monkeypatch.setattr(funnel, "CHECK_SECONDS", 0.1)
    monkeypatch.setattr(funnel, "PAUSES_SECONDS", (0.1,))


@pytest.fixture
def network():
    with Network() as world:
        yield world


@pytest.fixture
def install_tailscale(tmp_path, monkeypatch, request):
    """A function that puts a stand-in first on the PATH."""

    def install(**options):
        stand_in = Tailscale(tmp_path, **options).__enter__()
        request.addfinalizer(stand_in.__exit__)
        monkeypatch.setenv("PATH", f"{stand_in.bin}{os.pathsep}{os.environ['PATH']}")
        return stand_in

    return install


@pytest.fixture
def tailscale(install_tailscale):
    """Its command alone, which relays nothing."""
    return install_tailscale(relay=False)
