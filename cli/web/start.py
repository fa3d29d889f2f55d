"""`vitae serve`: finding its chronicle and links, printing them, and serving."""

from contextlib import closing

from vitae_ledger import DEFAULT_LEDGER
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.state import Choice
from vitae_ledger.cli.web.reach_controller import Sharing
from vitae_ledger.cli.web.server import serve, until_stopped
from vitae_ledger.cli.web.shelf import Place, Shelf
from vitae_ledger.cli.web.show_links import (
    about_the_reach,
    announce,
    give_out_the_shared_link,
    open_in_a_browser,
    wait_until_shared,
)
from vitae_ledger.cli.web.transport.site import Site


def run_server(invocation: Invocation, fixed: Choice | None, port: int, *, open_browser: bool, new_links: bool) -> None:
    """Serve until Ctrl-C or SIGTERM. `fixed` is the reach, if the options say what it is."""
    place, places = _chronicles(invocation)
    author, choice = invocation.seat or invocation.author, fixed or Choice()
    site = Site(Shelf(invocation.location), author, invocation.title is not None, place=place)
    with (
        until_stopped(),
        closing(Listener(choice.host, port)) as listener,
        closing(Sharing(site, listener, choice, "options" if fixed else "default")) as sharing,
    ):
        if choice.kind == "internet":
            wait_until_shared(sharing, at_a_terminal=invocation.asks)
        site.load_links(places, anew=new_links)
        lasting = "--new-links ends both." if place else "Both lead to the chronicle's own."
        heading = f"{place.title} is on the table." if place else "Open the first link to begin."
        advice = f"{lasting} {about_the_reach(site.reach)}{give_out_the_shared_link(site)} Ctrl-C stops the page."
        announce(site.links(), heading, advice, as_json=invocation.as_json)
        if open_browser:
            open_in_a_browser(f"{listener.local}{site.printed.storyteller_token}/")
        serve(site, sharing)


def _chronicles(invocation: Invocation) -> tuple[Place | None, dict[str, Place]]:
    """The one to open, brought up to date, or None to leave the choice to the start page. And those served, by id."""
    with closing(invocation):
        ledger, location = invocation.caller.ledger, invocation.location
        nothing_yet = not ledger.titles and location == DEFAULT_LEDGER
        if invocation.title is None and (nothing_yet or len(ledger.titles) > 1):
            return None, {ledger.chronicle(title).id: Place(location, title) for title in ledger.titles}
        chronicle = invocation.chronicle
        chronicle.catch_up()
        place = Place(location, chronicle.title)
        return place, {chronicle.id: place}
