"""The reach as a Storyteller with no terminal meets it, with each browser on a machine of its own."""

import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.app.running import app_process
from tests.browser import PHONE, Visitors, card, chromiums, dialog, fill, press, serving
from tests.browser_tests.guides import follow
from tests.browser_tests.test_app import begin, quit_on, spend, under_chronicle
from tests.reach.caddy import caddy, reserved_port
from tests.reach.tailscale_daemon import ENABLE_URL
from tests.web.serving import site_of

pytestmark = pytest.mark.slow


@pytest.fixture
def launch():
    with chromiums() as launching:
        yield launching


@contextmanager
def double_click(network, laptop):
    with network.laptop.inside(), app_process() as (process, links):
        page = laptop.blank()
        page.goto(links["storyteller_url"])
        yield process, page
        page.close()


def tick(page, kind):
    dialog(page).get_by_label(kind, exact=True).check()
    press(dialog(page), "Use this")


def scan(page, visitors, name):
    """The player's page, on which the Storyteller has seen them arrive."""
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    phone = visitors.visit(visitors.blank(PHONE), dialog(page).get_by_role("textbox").input_value())
    expect(dialog(page)).to_contain_text(f"{name} has arrived.")
    press(dialog(page), "Close")
    return phone


def name_the_player(page, name):
    fill(page, Name=name)
    press(dialog(page), "Make the link")


def test_from_the_wifi_to_the_internet_through_a_restart_and_a_new_address(network, install_tailscale, launch):
    network.add_libvirt()
    network.add_vpn()
    tailscale = install_tailscale(network=network)
    tailscale.set(funnel="waits")
    machines = [network.laptop], [network.phone], [network.faraway, *tailscale.chromium_arguments()]
    laptop, phones, faraway = everyone = [Visitors(launch(*machine), {}) for machine in machines]
    with double_click(network, laptop) as (process, page):
        expect(page.locator("#reach")).to_have_text("This computer")
        begin(page, "Chicago", "Zoe")
        under_chronicle(page, "Invite")
        expect(dialog(page)).to_contain_text("Your computer may ask")
        tick(page, "This Wi-Fi")
        name_the_player(page, "Ana")
        expect(dialog(page)).to_contain_text("only while this computer is awake")
        ana = scan(page, phones, "Ana")
        assert urlsplit(ana.url).hostname == network.address
        spend(ana, "Zoe", 12)

        press(page, "Who can reach Vitae: This Wi-Fi")
        tick(page, "The internet (experimental)")
        expect(dialog(page).get_by_role("link", name="Open its link")).to_have_attribute("href", ENABLE_URL)
        expect(page.locator("#reach")).to_have_text("Internet: not shared")
        tailscale.set(funnel="enabled")
        expect(page.locator("dialog[open]")).to_have_count(0)
        expect(page.locator("#reach")).to_have_text("Shared on the internet")
        press(page, "Invite")
        name_the_player(page, "Ben")
        ben = scan(page, faraway, "Ben")
        assert ben.url.startswith(f"https://{tailscale.name}/")
        spend(ana, "Zoe", 11)
        expect(card(ben, "Zoe")).to_contain_text("11/13")
        assert faraway.blank().goto(f"https://{tailscale.name}{urlsplit(page.url).path}").status == 404
        quit_on(page, process)
        assert not tailscale.is_sharing

    press(ana, "Spend 1: Zoe")
    with double_click(network, laptop) as (process, page):
        expect(card(ben, "Zoe")).to_contain_text("10/13")
        ana.reload()
        spend(ana, "Zoe", 9)
        expect(page.locator("#news")).to_be_empty()

        network.change_address("192.168.4.61")
        expect(page.locator("#news")).to_contain_text("address has changed, so 1 link must be sent again")
        press(page, "Send them")
        expect(dialog(page).get_by_role("listitem")).to_have_count(1)
        press(dialog(page), "Show link: Ana")
        again = scan(page, faraway, "Ana")
        assert urlsplit(again.url).path == urlsplit(ana.url).path
        spend(again, "Zoe", 8)
        press(dialog(page), "All are sent")
        expect(page.locator("#news")).to_be_empty()

        press(page, "Who can reach Vitae: Shared on the internet")
        tick(page, "This Wi-Fi")
        press(page, "Send them")
        for name in ("Ana", "Ben"):
            press(dialog(page), f"Show link: {name}")
            back = scan(page, phones, name)
            assert urlsplit(back.url).hostname == "192.168.4.61"
            expect(card(back, "Zoe")).to_contain_text("8/13")
    assert [visitors.faults for visitors in everyone] == [[], [], []]


def test_when_no_phone_comes_the_page_says_what_to_check_and_offers_the_other_address(network, launch, table):
    network.add_adapter("eth1", "10.0.0.5/24")
    network.laptop.ip("route replace default via 10.0.0.1")
    laptop, phones = (Visitors(launch(machine), {}) for machine in (network.laptop, network.phone))
    with network.laptop.inside(), serving(table) as (_, links):
        page = laptop.blank()
        page.clock.install()
        laptop.visit(page, links["storyteller_url"])
        under_chronicle(page, "Invite")
        tick(page, "This Wi-Fi")
        name_the_player(page, "Ana")
        expect(dialog(page).get_by_role("textbox")).to_have_value(re.compile("^http://10.0.0.5:"))
        page.clock.fast_forward(31_000)
        expect(dialog(page)).to_contain_text("No phone has arrived")
        expect(dialog(page)).to_contain_text("firewall")
        press(dialog(page), "Use another address")
        dialog(page).get_by_label("The network that the phones are on").select_option(network.address)
        press(dialog(page), "Use this")
        expect(dialog(page).get_by_role("textbox", name="Ana")).to_have_value(re.compile(network.address))
        scan(page, phones, "Ana")
        expect(page.locator("#news")).to_be_empty()
        press(page, "Show link: Ana")
        expect(page.get_by_role("img", name="QR code")).to_be_visible()
        table("link Ana")
        expect(dialog(page)).to_contain_text("This link has ended")
        expect(page.get_by_role("img", name="QR code")).to_be_hidden()
    expect(dialog(page)).to_contain_text("The server does not answer")
    assert laptop.faults == []


def test_whoever_follows_the_guides_gets_what_they_show(network, launch, tmp_path):
    browser = launch(network.laptop)
    with network.laptop.inside():
        assert follow(browser, tmp_path) == []


def test_only_vitae_can_end_a_link_and_a_proxys_413_is_a_refusal(launch, table, tmp_path):
    table("add Zoe --generation 10 --player Ana\nseat Ana")
    with site_of(table, public_url="https://example.org") as (owner, _), reserved_port() as outer:
        rules = f"--host-resolver-rules=MAP example.org 127.0.0.1:{outer}"
        visitors, address = Visitors(launch(None, rules, "--ignore-certificate-errors"), {}), table("link Ana")["url"]

        def proxy(*lines):
            block = "\n".join(["example.org {", *lines, f"reverse_proxy {urlsplit(owner.server).netloc}", "}"])
            return caddy(tmp_path, block, outer)

        with proxy():
            ana = visitors.visit(visitors.blank(PHONE), address)
        press(ana, "Spend 1: Zoe")
        for status in (404, 403, 502):
            with proxy("header Content-Type application/json", f"respond `{{}}` {status}"):
                for _ in range(2):
                    ana.wait_for_event("response", lambda answer, status=status: answer.status == status)
                expect(ana.locator("#trouble")).to_contain_text("does not answer")
                expect(ana.locator("#pending")).to_contain_text("Trying again")
        with proxy():
            expect(card(ana, "Zoe")).to_contain_text("12/13")
            expect(ana.locator("#pending li")).to_have_count(0)
        with proxy("@tap method POST", "respond @tap 413"):
            press(ana, "Spend 1: Zoe")
            expect(ana.locator("#pending")).to_contain_text(re.compile("(Not recorded|Stopped).*too large"))
            table("unseat Ana")
            expect(ana.locator("#trouble")).to_contain_text("This link has ended")
    assert table("status")["characters"][0]["blood"] == 12
