"""Which address the links carry, and who gets in, on a laptop with networks of the test's own."""

import socket
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from tests.app.running import app_process, app_site, begin, quit_app, table_of
from tests.browser import serving
from tests.reach.owning import choose, once, reach_of, to_send_again
from tests.web.serving import Link, answer_on, site_of
from vitae_ledger.cli.web.reach import networks
from vitae_ledger.cli.web.reach.state import Network


@pytest.fixture
def laptop(network):
    """The test runs on it."""
    with network.laptop.inside():
        yield network


def host_of(reach):
    return urlsplit(reach["address"]).hostname


def on_the_phone(network, address, token):
    """The title that it is shown, or None if it cannot connect."""
    with network.phone.inside():
        try:
            return table_of(Link(address.rstrip("/"), token))["title"]
        except ConnectionRefusedError:
            return None


@pytest.mark.parametrize("vpn", [None, "default", "halves"])
def test_links_carry_the_wifis_address_whatever_else_the_laptop_has(laptop, table, vpn):
    laptop.change_address("172.20.10.4")
    laptop.add_libvirt(carrier=False)
    laptop.add_docker(carrier=True)
    laptop.add_virtualbox()
    laptop.add_disabled_adapter()
    if vpn:
        laptop.add_vpn(halves=vpn == "halves")
    with site_of(table) as (owner, shared):
        reach = choose(owner, "wifi")
        assert on_the_phone(laptop, reach["address"], shared.token) == "Test"
    offered = {"wlan0": "real", "docker0": "virtual", "vboxnet0": "virtual"} | ({"tun0": "vpn"} if vpn else {})
    assert {one["adapter"]: one["kind"] for one in reach["networks"]} == offered


def test_the_default_route_wins_among_real_networks_until_the_owner_picks_another(laptop, table):
    laptop.add_adapter("eth1", "10.0.0.5/24")
    laptop.laptop.ip("route replace default via 10.0.0.1")
    with site_of(table) as (owner, _):
        assert host_of(choose(owner, "wifi")) == "10.0.0.5"
        assert owner.post("reach", kind="wifi", ip="10.9.9.9").status_code == 422
        assert host_of(choose(owner, "wifi", ip=laptop.address)) == laptop.address
        laptop.laptop.ip("address flush dev wlan0")
        laptop.laptop.ip("address add 192.168.1.77/24 dev wlan0")
        assert once(owner, lambda reach: host_of(reach) == "192.168.1.77")["picked"] == "192.168.1.77"
        assert host_of(choose(owner, "wifi", ip="")) == "10.0.0.5"


def test_off_the_wifi_no_other_adapter_stands_in_for_it(laptop, table):
    laptop.add_libvirt(carrier=True)
    with site_of(table) as (owner, _):
        choose(owner, "wifi")
        laptop.wifi_down()
        reach = once(owner, lambda reach: not reach["works"])
        assert host_of(reach) == "127.0.0.1" and [one["adapter"] for one in reach["networks"]] == ["virbr0"]
        assert to_send_again(owner) == []
        laptop.wifi_up()
        once(owner, lambda reach: host_of(reach) == laptop.address)
        assert to_send_again(owner) == []


def test_on_windows_an_adapter_is_known_by_its_maker(monkeypatch):
    adapters = {
        "Ethernet 2": ("0A-00-27-00-00-0C", "192.168.56.1"),
        "Local Area Connection": ("00-FF-11-22-33-44", "10.8.0.6"),
        "work": (None, "10.9.0.2"),
        "vEthernet (WSL)": ("00-15-5D-01-02-03", "172.28.0.1"),
        "Ethernet": ("3C-52-82-01-02-03", "169.254.7.7"),
        "WLAN": ("3C-52-82-01-02-04", "192.168.178.31"),
    }
    listed = {
        name: [SimpleNamespace(family=family, address=one) for family, one in zip(kinds, both, strict=True) if one]
        for name, both in adapters.items()
        for kinds in [(psutil.AF_LINK, socket.AF_INET)]
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: listed)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: dict.fromkeys(listed, SimpleNamespace(isup=True, flags="")))
    monkeypatch.setattr(networks, "_default_routes_address", lambda family: "10.8.0.6")
    first, *others = networks.networks(socket.AF_INET, None)
    assert first == Network("WLAN", "192.168.178.31")
    assert sorted(one.kind for one in others) == ["virtual", "virtual", "vpn", "vpn"]


def test_this_computer_shuts_the_phones_out_even_those_that_are_connected(laptop):
    with app_site() as start:
        owner = begin(start)
        ana, wifi = owner.invite("Ana"), start.players.replace("127.0.0.1", laptop.address)
        assert reach_of(owner)["set_by"] == "default" and on_the_phone(laptop, wifi, ana.token) is None
        assert choose(owner, "wifi")["address"] == f"{wifi}/"
        with laptop.phone.inside(), closing(Link(wifi, ana.token).begin("GET", "/api/table")) as kept_open:
            assert b"Chicago" in kept_open.getresponse().read()
            assert Link(wifi, owner.token).get("").status_code == 404
            with laptop.laptop.inside():
                choose(owner, "computer")
            assert kept_open.sock.recv(1) == b""
        assert on_the_phone(laptop, wifi, ana.token) is None
        assert table_of(Link(start.players, ana.token))["title"] == "Chicago"


def test_a_phone_has_arrived_only_if_its_page_asks_and_it_is_not_this_computer(laptop, table):
    with site_of(table) as (owner, _):
        wifi = choose(owner, "wifi")["address"].rstrip("/")
        ana = Link(wifi, owner.invite("Ana").token)

        def whence():
            return owner.post("link/arrival", token=ana.token).json["whence"]

        with laptop.phone.inside():
            assert ana.get("").status_code == 200
        assert whence() is None
        table_of(ana)
        assert whence() == "this computer"
        on_the_phone(laptop, wifi, ana.token)
        assert whence() == "elsewhere"
        laptop.change_address("192.168.1.77")
        once(owner, lambda reach: host_of(reach) == laptop.address)
        assert whence() is None


@pytest.mark.parametrize("backend", ["Running", "Stopped"])
def test_beside_the_funnel_a_wifi_link_is_still_the_wifis(laptop, table, tailscale, backend):
    tailscale.set(backend=backend)
    with site_of(table) as (owner, _):
        wifi, ana = choose(owner, "wifi")["address"], owner.invite("Ana")
        choose(owner, "internet")
        shared = once(owner, lambda reach: reach["funnel"]["state"] != "starting")["works"]
        assert owner.post("link/show", name="Ana").json["ok"] and on_the_phone(laptop, wifi, ana.token)
        assert owner.post("link/arrival", token=ana.token).json["whence"] == (None if shared else "elsewhere")
        assert to_send_again(owner) == []
        laptop.change_address("192.168.1.77")
        once(owner, lambda reach: laptop.address in reach["wifi"])
        assert to_send_again(owner) == ["Ana"]


def test_the_app_remembers_the_choice_and_options_override_it_for_one_run(laptop):
    def started(*options):
        with app_process(*options) as (process, links):
            owner = Link.at(links["storyteller_url"])
            reach = reach_of(owner)
            changed = owner.post("reach", kind="wifi").json["ok"]
            quit_app(process, owner)
        assert links["player_url"].startswith(reach["address"]) and owner.server.startswith("http://127.0.0.1:")
        return reach["kind"], host_of(reach), changed

    assert started() == ("computer", "127.0.0.1", True)
    assert started("--host", "127.0.0.1") == ("computer", "127.0.0.1", False)
    assert started() == ("wifi", laptop.address, True)


@pytest.mark.parametrize("host", ["0.0.0.0", "192.168.1.20"])
def test_with_a_host_the_links_carry_the_network_and_this_computer_can_stay_on_loopback(laptop, table, host):
    with serving(table, 8013, "--host", host) as (_, links):
        assert {urlsplit(links[key]).netloc for key in ("storyteller_url", "player_url")} == {"192.168.1.20:8013"}
        owner = Link("http://127.0.0.1:8013", Link.at(links["storyteller_url"]).token)
        waiting = owner.wait_for_news()
        assert "options" in owner.post("reach", kind="computer").json["message"]
        laptop.wifi_down()
        assert owner.record("turn")["ok"] and answer_on(waiting).json["ok"]
        assert once(owner, lambda reach: not reach["works"])["address"] == f"{owner.server}/"
