"""What a start says in the terminal: the two links, and who can reach them."""

import time
from contextlib import suppress

from vitae_ledger import Refusal, StorageError
from vitae_ledger.cli.given_links import SHARED, given_links
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.reply import Reply, echo, show
from vitae_ledger.cli.web.reach.standing import FunnelState
from vitae_ledger.cli.web.sharing import Sharing
from vitae_ledger.cli.web.transport.site import Site

# How long --share waits for Tailscale where nobody is at a terminal to follow its link.
SHARE_PATIENCE_SECONDS = 30


def announce(links: dict[str, str], heading: str, advice: str, *, as_json: bool) -> None:
    lines = [
        *wrapped(heading, bold=True),
        f"  Storyteller  {links['storyteller_url']}",
        f"  Players      {links['player_url']}",
        *wrapped(f"Keep the first link to yourself. {advice}"),
    ]
    show(Reply(links, lambda: lines), as_json=as_json)


def _in_words(funnel: FunnelState) -> str:
    words = " ".join(funnel.words.split()) or "Tailscale has not answered."
    return words if funnel.link in words else f"{words} See {funnel.link}"


def wait_until_shared(sharing: Sharing, *, at_a_terminal: bool) -> None:
    """For --share. While Tailscale waits for the user to follow its link, so does this."""
    deadline, funnel = time.monotonic() + SHARE_PATIENCE_SECONDS, FunnelState("starting")
    while not funnel.address:
        if funnel.gave_up or (time.monotonic() > deadline and not (at_a_terminal and funnel.link)):
            raise Refusal(f"Nothing is shared. {_in_words(funnel)}", "not_shared")
        # In short waits, since Windows lets no Ctrl-C into one.
        before, funnel = funnel, sharing.wait_for_the_funnel(funnel, 0.5) or funnel
        if funnel != before and funnel.link and not funnel.gave_up:
            echo(["Tailscale needs you, and Vitae waits for it:", *funnel.words.splitlines()], to_stderr=True)


def about_the_reach(site: Site) -> str:
    moved = " The address has changed, so players need their links again. The page lists them."
    return _who_reaches_it(site) + (moved if _has_moved(site) else "")


def _who_reaches_it(site: Site) -> str:
    reach = site.reach
    if reach.choice.kind == "own":
        return f"Your proxy must pass them on to {(reach.wifi or reach.local).rstrip('/')}."
    if reach.funnel and reach.funnel.address:
        return "They are shared on the internet through Tailscale Funnel, which is experimental."
    if reach.funnel:
        return f"They are not shared on the internet. {_in_words(reach.funnel)}"
    if reach.choice.kind == "computer":
        fixed = reach.set_by == "options"
        return "They open on this computer only." + ("" if fixed else " For phones, tap Invite, under Chronicle.")
    others = ", ".join(one.ip for one in reach.networks[1 if reach.wifi else 0 :])
    how = "give --host" if reach.set_by == "options" else "choose on the page"
    offer = f" If the phones are on another of its networks, {how} one of {others}." if others else ""
    if not reach.wifi:
        return f"This computer is on no Wi-Fi, so they open only here.{offer}"
    return f"They work while this computer keeps its address. This is plain HTTP, for a network that you trust.{offer}"


def _has_moved(site: Site) -> bool:
    with suppress(StorageError):
        for chronicle_id, place in site.shelf.known.items():
            if place == site.latest:
                with given_links(chronicle_id) as given:
                    return site.reach.has_moved_from(given.address_of(SHARED, site.settings[place].table_token))
    return False
