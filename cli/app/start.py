"""Starting the app: opening the page of one that runs already, or else taking its ports and serving."""

import random
import signal
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from msgspec.structs import replace
from packaging.version import Version

from vitae_ledger import BadInput, Refusal, StorageError, files
from vitae_ledger.cli import settings
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.app.instance import Instance, Running, RunOptions
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.reply import echo
from vitae_ledger.cli.web.auto_backups import typed_path, usable_folder
from vitae_ledger.cli.web.command import USUAL_PORT
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.state import LOOPBACK, Choice, FunnelState, SetBy, fixed_choice
from vitae_ledger.cli.web.reach_controller import Sharing
from vitae_ledger.cli.web.server import serve, until_stopped
from vitae_ledger.cli.web.shelf import Shelf, shown
from vitae_ledger.cli.web.show_links import (
    about_the_reach,
    announce,
    give_out_the_shared_link,
    open_in_a_browser,
    wait_until_shared,
)
from vitae_ledger.cli.web.transport.site import AppRun, Remembered, Site
from vitae_ledger.text import plain

# How long the browser is kept waiting for a funnel that is remembered, so that the first links carry its address.
_FUNNEL_PATIENCE_SECONDS = 3
# Below the ports that systems hand out by themselves, so that one is likely to be free next time too.
_SPARE_PORTS = range(20_000, 32_000)
_PORTS_TRIED = 20


def _shelf(invocation: Invocation) -> Shelf:
    if invocation.seat:
        raise BadInput("The app is started by its owner, and takes no seat. Leave out --seat and VITAE_SEAT.")
    if (location := invocation.named_location) is None:
        return Shelf(str(folders.chronicles()), apart=True)
    return Shelf(location if "://" in location else str(Path(shown(location)).resolve()))


def quit_app(invocation: Invocation) -> tuple[bool, list[str]]:
    """Have the running app back up and quit, and wait until it has. Returns whether there was one, and what failed."""
    with closing(Instance(_shelf(invocation))) as instance:
        was_running, troubles = False, []
        while found := instance.running():
            was_running, troubles = True, found[0].quit()
        return was_running, troubles


def start_app(invocation: Invocation, options: RunOptions, backups: str | None, *, open_browser: bool) -> None:
    """Serve until Quit, Ctrl-C or SIGTERM, unless the app is running already."""
    site, title = Site(_shelf(invocation)), invocation.title
    # All that can be refused is, before an older app is asked to quit.
    if (fixed := _fixed_choice(options)) and fixed.url:
        options = replace(options, public_url=fixed.url)
    if title is not None and not site.shelf.contents().titled(title):
        raise Refusal(f"There is no chronicle called '{title[:200]}' in {site.shelf}.", "no_chronicle")
    chosen = None if backups is None else usable_folder(typed_path(backups).absolute(), site.shelf)
    with closing(Instance(site.shelf)) as instance, ExitStack() as stack:
        while found := instance.running():
            other, its_version = found
            if its_version >= Version(site.version):
                _join(other, invocation, options, chosen, open_browser=open_browser)
                return
            # An upgrade leaves the players' way in as it was. Their port is remembered.
            as_it_was = RunOptions(author=other.options.author) if fixed else replace(other.options, port=None)
            options = replace(as_it_was, **options.given())
            echo(map(plain, other.quit()), to_stderr=True)
        stack.enter_context(until_stopped())
        site.author = options.author
        site.app = app = AppRun(instance.memory, _remembered(instance), folders.usual_backups())
        _find_the_chronicles(site, app, title)
        choice, set_by = _reach(options, app.remembered)
        listeners = _open_listeners(app.remembered, choice.host, options.port)
        players, owner = (stack.enter_context(closing(listener)) for listener in listeners)
        port, owner_port = players.port, owner.port
        app.news = port_warning(app.remembered, options, port, owner_port)
        folder = chosen or app.remembered.backups
        app.remember(port=port, owner_port=owner_port, backups=folder, files=site.shelf.file_names())
        sharing = stack.enter_context(closing(Sharing(site, players, choice, set_by)))
        # A --share that was only taken over from an older version must not keep the app from starting.
        if fixed and fixed.kind == "internet":
            wait_until_shared(sharing, at_a_terminal=invocation.asks)
        sharing.wait_for_the_funnel(FunnelState("starting"), _FUNNEL_PATIENCE_SECONDS)
        # After a double click, nobody reads what is printed.
        moved = give_out_the_shared_link(site) if invocation.asks else ""
        advice = f"{about_the_reach(site.reach)}{moved} Backups go to {app.backups.path}. Ctrl-C backs up and quits."
        instance.publish(Running(owner_port, app.key, replace(options, port=port)))
        if app.news:
            echo(wrapped(app.news, fg="yellow"), to_stderr=True)
        announce(site.links(), "Vitae is running.", advice, as_json=invocation.as_json)
        if open_browser:
            open_in_a_browser(site.links()["storyteller_url"])
        _quit_when_the_terminal_closes()
        serve(site, sharing, owner)


def _fixed_choice(options: RunOptions) -> Choice | None:
    return fixed_choice(options.host, options.public_url, options.share)


def _reach(options: RunOptions, kept: Remembered) -> tuple[Choice, SetBy]:
    if fixed := _fixed_choice(options):
        return fixed, "options"
    return (kept.reach, "owner") if kept.reach else (Choice(), "default")


def _join(
    other: Running, invocation: Invocation, options: RunOptions, backups: str | None, *, open_browser: bool
) -> None:
    """Open the page of the app that is running."""
    if differing := [name for name, value in options.given().items() if value != getattr(other.options, name)]:
        option = "VITAE_AUTHOR" if differing[0] == "author" else f"--{differing[0].replace('_', '-')}"
        raise Refusal(f"Vitae is running already, without that {option}. Quit it first, on its page or with --quit.")
    if backups:
        other.tell("backups/folder", folder=backups)
    if invocation.title is not None:
        other.tell("start/open", title=invocation.title)
    if not (about := other.ask("GET", "app"))["ok"]:
        raise Refusal(about["message"])
    links = {name: about[name] for name in ("storyteller_url", "player_url")}
    announce(links, "Vitae is running already.", "", as_json=invocation.as_json)
    if open_browser:
        open_in_a_browser(links["storyteller_url"], wait=True)


def _remembered(instance: Instance) -> Remembered:
    return settings.read(instance.memory, Remembered) or Remembered()


def _find_the_chronicles(site: Site, app: AppRun, title: str | None) -> None:
    """The page opens on the one that is named, or was opened last, or is the only one."""
    shelf = site.shelf
    if shelf.apart:
        with files.file_errors(folders.chronicles()):
            folders.chronicles().mkdir(0o700, parents=True, exist_ok=True)
    elif "://" not in shelf.location and not Path(shelf.location).parent.is_dir():
        raise StorageError(f"The ledger {shelf} cannot be opened: there is no such folder.")
    shelf.recall(app.remembered.files)
    found = shelf.contents()
    if found.troubles and not shelf.apart:
        raise StorageError(found.troubles[0])
    only = next(iter(found.places.values())) if len(found.places) == 1 and not found.troubles else None
    site.place = found.places.get(app.remembered.chronicle or "", only) if title is None else found.titled(title)
    site.load_links(found.places)


def _quit_when_the_terminal_closes() -> None:
    # Under nohup it is ignored, and stays so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda number, frame: signal.raise_signal(signal.SIGTERM))


def _open_listeners(kept: Remembered, host: str, port: int | None) -> list[Listener]:
    """The owner never gets the players' former port, where a tunnel may still lead."""
    spare = [one for one in random.sample(_SPARE_PORTS, _PORTS_TRIED) if one not in (kept.port, kept.owner_port)]
    wanted = [kept.port or USUAL_PORT, *spare] if port is None else [port]
    players = _first_free(host, wanted)
    owners = [one for one in (kept.owner_port, *spare) if one and one != players.port]
    return [players, _first_free(LOOPBACK, owners)]


def _first_free(host: str, ports: list[int]) -> Listener:
    for port in ports[:-1]:
        with suppress(Refusal):
            return Listener(host, port)
    return Listener(host, ports[-1])


def port_warning(kept: Remembered, options: RunOptions, port: int, owner_port: int) -> str:
    """What to say if a port is another than last time, without having been asked for."""
    if options.port is None and kept.port not in (None, port):
        return "Another program has taken Vitae's port, so the links have changed, but for any through Tailscale."
    if kept.owner_port not in (None, owner_port):
        return "Another program has taken your own page's port, so your links have changed. The players' have not."
    return ""
