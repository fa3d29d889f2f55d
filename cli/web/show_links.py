"""Showing the links at a start: printing them, with who can reach them, and opening one in the user's browser."""

import os
import sys
import time
import webbrowser
from threading import Thread

from vitae_ledger import Refusal
from vitae_ledger.cli.given_links import NO_SEAT, given_links
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.output import Reply, echo, print_reply
from vitae_ledger.cli.web.reach.state import FunnelState, Reach
from vitae_ledger.cli.web.reach_controller import ReachController
from vitae_ledger.cli.web.transport.site import Site

# How long --share waits for Tailscale where nobody is at a terminal to follow its link.
SHARE_PATIENCE_SECONDS = 30
# Some browsers' commands return only when the browser is closed.
_BROWSER_PATIENCE_SECONDS = 5


def print_links(links: dict[str, str], heading: str, advice: str, *, as_json: bool) -> None:
    lines = [
        *wrapped(heading, bold=True),
        f"  Storyteller  {links['storyteller_url']}",
        f"  Players      {links['player_url']}",
        *wrapped(f"Keep the first link to yourself. {advice}"),
    ]
    print_reply(Reply(links, lambda: lines), as_json=as_json)


def _describe_funnel(funnel: FunnelState) -> str:
    words = " ".join(funnel.words.split()) or "Tailscale has not answered."
    return words if funnel.link in words else f"{words} See {funnel.link}"


def wait_until_shared(controller: ReachController, *, at_a_terminal: bool) -> None:
    """Block until the funnel shares the page, for --share, or raise a refusal if it fails or takes too long.

    At a terminal there is no time limit while Tailscale waits for the user to follow its link.
    """
    deadline, funnel = time.monotonic() + SHARE_PATIENCE_SECONDS, FunnelState("starting")
    while not funnel.address:
        if funnel.gave_up or (time.monotonic() > deadline and not (at_a_terminal and funnel.link)):
            raise Refusal(f"Nothing is shared. {_describe_funnel(funnel)}", "not_shared")
        # Wait in short steps, since on Windows Ctrl-C cannot interrupt a wait.
        before, funnel = funnel, controller.wait_for_the_funnel(funnel, 0.5) or funnel
        if funnel != before and funnel.link and not funnel.gave_up:
            echo(["Tailscale needs you, and Vitae waits for it:", *funnel.words.splitlines()], to_stderr=True)


def describe_reach(reach: Reach) -> str:
    """Return the sentences that tell the owner who can open the printed links."""
    if reach.choice.kind == "own":
        return f"Your proxy must pass them on to {(reach.wifi or reach.local).rstrip('/')}."
    if reach.funnel and reach.funnel.address:
        return "They are shared on the internet through Tailscale Funnel, which is experimental."
    if reach.funnel:
        return f"They are not on the internet yet. {_describe_funnel(reach.funnel)} The page says when they are."
    if reach.choice.kind == "computer":
        fixed = reach.set_by == "options"
        return "They open on this computer only." + ("" if fixed else " For phones, tap Invite, under Chronicle.")
    others = ", ".join(one.ip for one in reach.networks[1 if reach.wifi else 0 :])
    how = "give --host" if reach.set_by == "options" else "choose on the page"
    offer = f" If the phones are on another of its networks, {how} one of {others}." if others else ""
    if not reach.wifi:
        return f"This computer is on no Wi-Fi, so they open only here.{offer}"
    return f"They work while this computer keeps its address. This is plain HTTP, for a network that you trust.{offer}"


def note_shared_link(site: Site) -> str:
    """Save, among the given links, the address at which the players' shared link is being printed.

    Returns "". If the link was given out earlier at an address that no longer works, it saves nothing and returns a
    warning instead.
    """
    for chronicle_id in [key for key, ref in site.shelf.known.items() if ref == site.latest_ref]:
        token = site.settings[site.shelf.known[chronicle_id]].table_token
        with given_links(chronicle_id) as given:
            if site.reach.has_moved_from(*(earlier := given.addresses_of(NO_SEAT, token))):
                return " The address has changed, so players need their links again. The page lists them."
            given.add(NO_SEAT, token, *earlier, site.reach.address_for_phones)
    return ""


def has_a_desktop() -> bool:
    """Return whether a graphical browser can be opened. Otherwise Python would start a text one in this terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def open_in_a_browser(url: str, *, wait: bool = False) -> None:
    """Open the URL, if there is a desktop. A program about to exit must `wait`, or the browser may never start."""
    if has_a_desktop():
        opening = Thread(target=webbrowser.open, args=[url], daemon=True)
        opening.start()
        opening.join(_BROWSER_PATIENCE_SECONDS if wait else 0)
