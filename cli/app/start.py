"""Starting and quitting the app: finding one that runs already, or else binding the ports and serving."""

import random
import signal
import sys
from contextlib import closing, suppress
from pathlib import Path

from msgspec.structs import replace
from packaging.version import Version

from vitae_ledger import BadInput, Refusal, StorageError, files
from vitae_ledger.cli import settings
from vitae_ledger.cli.app import folders
from vitae_ledger.cli.app.instance import InstanceLock, RunningApp, RunOptions
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.output import echo
from vitae_ledger.cli.web.auto_backups import parse_folder, prepare_folder
from vitae_ledger.cli.web.command import USUAL_PORT
from vitae_ledger.cli.web.listener import Listener
from vitae_ledger.cli.web.reach.state import LOOPBACK, FunnelState, ReachChoice, SetBy, fixed_choice
from vitae_ledger.cli.web.reach_controller import ReachController
from vitae_ledger.cli.web.server import serve, until_stopped
from vitae_ledger.cli.web.shelf import Shelf, display_location
from vitae_ledger.cli.web.show_links import (
    describe_reach,
    note_shared_link,
    open_in_a_browser,
    print_links,
    wait_until_shared,
)
from vitae_ledger.cli.web.transport.site import AppRun, AppSettings, Site
from vitae_ledger.text import plain

# How long a start waits for a funnel that was chosen earlier, so that the first links carry its address.
_FUNNEL_PATIENCE_SECONDS = 3
# Below the ports that systems hand out by themselves, so that one is likely to be free next time too.
_SPARE_PORTS = range(20_000, 32_000)
_PORTS_TRIED = 20


def _shelf(invocation: Invocation) -> Shelf:
    """Return the ledger that the user named as the shelf, or else the app's own folder of chronicles."""
    if invocation.seat:
        raise BadInput("The app is started by its owner, and takes no seat. Leave out --seat and VITAE_SEAT.")
    if (location := invocation.named_location) is None:
        return Shelf(str(folders.chronicles()), apart=True)
    return Shelf(location if "://" in location else str(Path(display_location(location)).resolve()))


def quit_app(invocation: Invocation) -> tuple[bool, list[str]]:
    """Make the running app back up and quit, and wait. Returns whether an app ran, and any backup failures."""
    with closing(InstanceLock(_shelf(invocation))) as lock:
        was_running, troubles = False, []
        while found := lock.acquire_or_find():
            was_running, troubles = True, found[0].quit()
        return was_running, troubles


def start_app(invocation: Invocation, options: RunOptions, backups: str | None, *, open_browser: bool) -> None:
    """Serve until Quit, Ctrl-C or SIGTERM.

    If an app of an older version is running, it is made to quit first. If any other is running, its links are shown and
    nothing is started.
    """
    site, title = Site(_shelf(invocation)), invocation.title
    # Every option is checked before an older app is asked to quit.
    if (fixed := _fixed_choice(options)) and fixed.url:
        options = replace(options, public_url=fixed.url)
    if title is not None and not site.shelf.contents().by_title(title):
        raise Refusal(f"There is no chronicle called '{title[:200]}' in {site.shelf}.", "no_chronicle")
    folder = None if backups is None else prepare_folder(parse_folder(backups).absolute(), site.shelf)
    # Only a --share that was given to this start may stop it, and not one that is inherited from an older app.
    must_share = options.share
    with closing(InstanceLock(site.shelf)) as lock:
        while found := lock.acquire_or_find():
            other, its_version = found
            if its_version >= Version(site.version):
                _use_running_app(other, invocation, options, folder, open_browser=open_browser)
                return
            # An upgrade inherits the older app's author and, unless told otherwise, its reach. The port is saved.
            inherited = RunOptions(author=other.options.author) if fixed else replace(other.options, port=None)
            options = replace(inherited, **options.given())
            echo(map(plain, other.quit()), to_stderr=True)
        with until_stopped():
            _run(site, lock, invocation, options, folder, must_share=must_share, open_browser=open_browser)


def _run(
    site: Site,
    lock: InstanceLock,
    invocation: Invocation,
    options: RunOptions,
    backups: str | None,
    *,
    must_share: bool,
    open_browser: bool,
) -> None:
    """Find the chronicles, bind the ports, show the links and serve. The caller holds `lock`."""
    site.author = options.author
    saved = settings.read(lock.settings_file, AppSettings) or AppSettings()
    site.app = app = AppRun(lock.settings_file, saved, folders.usual_backups())
    _find_the_chronicles(site, app, invocation.title)
    choice, set_by = _reach(options, saved)
    players, owner = _open_listeners(saved, choice.host, options.port)
    with closing(players), closing(owner):
        app.warning = port_warning(saved, options, players.port, owner.port)
        backups = backups or saved.backups
        app.save(port=players.port, owner_port=owner.port, backups=backups, files=site.shelf.file_names())
        with closing(ReachController(site, players, choice, set_by)) as controller:
            if must_share:
                wait_until_shared(controller, at_a_terminal=invocation.asks)
            controller.wait_for_the_funnel(FunnelState("starting"), _FUNNEL_PATIENCE_SECONDS)
            lock.publish(RunningApp(owner.port, app.key, replace(options, port=players.port)))
            _show_links(site, app, invocation, open_browser=open_browser)
            _quit_when_the_terminal_closes()
            serve(site, controller, owner)


def _show_links(site: Site, app: AppRun, invocation: Invocation, *, open_browser: bool) -> None:
    """Print the two links, with any warning, and perhaps open the owner's in a browser."""
    # After a double click nobody reads what is printed, so the shared link does not count as given out.
    moved = note_shared_link(site) if invocation.asks else ""
    advice = f"{describe_reach(site.reach)}{moved} Backups go to {app.backups.path}. Ctrl-C backs up and quits."
    if app.warning:
        echo(wrapped(app.warning, fg="yellow"), to_stderr=True)
    print_links(site.links(), "Vitae is running.", advice, as_json=invocation.as_json)
    if open_browser:
        open_in_a_browser(site.links()["storyteller_url"])


def _fixed_choice(options: RunOptions) -> ReachChoice | None:
    return fixed_choice(options.host, options.public_url, options.share)


def _reach(options: RunOptions, saved: AppSettings) -> tuple[ReachChoice, SetBy]:
    """Return the reach to start with, and who set it: the options, or else the owner in an earlier run, or nobody."""
    if fixed := _fixed_choice(options):
        return fixed, "options"
    return (saved.reach, "owner") if saved.reach else (ReachChoice(), "default")


def _use_running_app(
    other: RunningApp, invocation: Invocation, options: RunOptions, backups: str | None, *, open_browser: bool
) -> None:
    """Pass this start's folder and title on to the app that is running, and show that app's links.

    Raises a refusal if an option differs from those that it runs with.
    """
    if differing := [name for name, value in options.given().items() if value != getattr(other.options, name)]:
        option = "VITAE_AUTHOR" if differing[0] == "author" else f"--{differing[0].replace('_', '-')}"
        raise Refusal(f"Vitae is running already, without that {option}. Quit it first, on its page or with --quit.")
    if backups:
        other.post("backups/folder", folder=backups)
    if invocation.title is not None:
        other.post("start/open", title=invocation.title)
    if not (about := other.request("GET", "app"))["ok"]:
        raise Refusal(about["message"])
    links = {name: about[name] for name in ("storyteller_url", "player_url")}
    print_links(links, "Vitae is running already.", "", as_json=invocation.as_json)
    if open_browser:
        open_in_a_browser(links["storyteller_url"], wait=True)


def _find_the_chronicles(site: Site, app: AppRun, title: str | None) -> None:
    """Load the shelf's chronicles, and pick which to open: the one titled, the one opened last, or the only one."""
    shelf = site.shelf
    if shelf.apart:
        with files.file_errors(folders.chronicles()):
            folders.chronicles().mkdir(0o700, parents=True, exist_ok=True)
    elif "://" not in shelf.location and not Path(shelf.location).parent.is_dir():
        raise StorageError(f"The ledger {shelf} cannot be opened: there is no such folder.")
    shelf.load_file_names(app.saved.files)
    found = shelf.contents()
    if found.troubles and not shelf.apart:
        raise StorageError(found.troubles[0])
    only = next(iter(found.refs.values())) if len(found.refs) == 1 and not found.troubles else None
    site.printed_ref = found.refs.get(app.saved.chronicle or "", only) if title is None else found.by_title(title)
    site.load_links(found.refs)


def _quit_when_the_terminal_closes() -> None:
    """Treat SIGHUP as SIGTERM, so that closing the terminal still makes the last backup."""
    # Under nohup the signal is ignored, and stays so.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, lambda number, frame: signal.raise_signal(signal.SIGTERM))


def _open_listeners(saved: AppSettings, host: str, port: int | None) -> tuple[Listener, Listener]:
    """Bind the players' listener and the owner's, on the ports that they had last time if those are free.

    The owner never gets the players' former port, where a tunnel may still lead.
    """
    spare = [one for one in random.sample(_SPARE_PORTS, _PORTS_TRIED) if one not in (saved.port, saved.owner_port)]
    wanted = [saved.port or USUAL_PORT, *spare] if port is None else [port]
    players = _first_free(host, wanted)
    owners = [one for one in (saved.owner_port, *spare) if one and one != players.port]
    return players, _first_free(LOOPBACK, owners)


def _first_free(host: str, ports: list[int]) -> Listener:
    """Return a listener on the first of `ports` that can be bound. Raises `Refusal` if none can."""
    for port in ports[:-1]:
        with suppress(Refusal):
            return Listener(host, port)
    return Listener(host, ports[-1])


def port_warning(saved: AppSettings, options: RunOptions, port: int, owner_port: int) -> str:
    """Return a warning if a port differs from last time without the user having asked for that, or else ""."""
    if options.port is None and saved.port not in (None, port):
        return "Another program has taken Vitae's port, so the links have changed, but for any through Tailscale."
    if saved.owner_port not in (None, owner_port):
        return "Another program has taken your own page's port, so your links have changed. The players' have not."
    return ""
