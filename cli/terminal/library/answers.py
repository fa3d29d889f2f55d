"""The library's result of a command, as JSON and as lines for a terminal."""

import io
import sys
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import asdict

from vitae_ledger import BadInput, Chronicle, Outcome, Rules
from vitae_ledger.cli.terminal.invocation import Invocation
from vitae_ledger.cli.terminal.markup.text import paint, wrapped
from vitae_ledger.cli.terminal.reply import Reply, outcome_data, outcome_lines, said
from vitae_ledger.scripts import Link, Sealed
from vitae_ledger.text import count

if TYPE_CHECKING:
    from vitae_ledger.files import Roster

NOTHING_RECORDED = "A dry run: nothing was recorded."


def sealed(text: str, result: Sealed) -> Reply:
    return said(f"{text.format(count(result.entries, 'entry', 'entries'))}\nSeal {result.seal}", **asdict(result))


def _next_steps(invocation: Invocation, title: str) -> list[str]:
    """After `init`."""
    ledger, lines = invocation.ledger, []
    try:
        taken = ledger.chronicle() is ledger.chronicle(title)
    except BadInput:
        taken = False
    if not taken:
        lines += wrapped("This ledger holds several chronicles: choose with --chronicle or VITAE_CHRONICLE.")
    if invocation.venue == "terminal":
        lines += wrapped(f"It is kept in {ledger}. Next, add a character:")
        lines.append('  vitae add "Lucian Vane" --generation 10 --humanity 7 --stamina 3')
    return lines


def _recorded(invocation: Invocation, values: dict[str, Any], outcome: Outcome) -> Reply:
    dry_run = values.get("dry_run", False)
    after = [NOTHING_RECORDED] if dry_run else []
    if outcome.command == "init" and not dry_run:
        after = _next_steps(invocation, values["title"])
    # A script of many lines would spend much of its time on JSON that nobody asked for.
    data = outcome_data(outcome) if invocation.as_json else {}
    return Reply(data | {"dry_run": dry_run}, lambda: outcome_lines(outcome, dry_run=dry_run) + after, result=outcome)


def _rules(rules: Rules) -> Reply:
    from vitae_ledger.files import rules_toml

    return Reply({"rules": msgspec.to_builtins(rules)}, document=lambda: [rules_toml(rules)])


def _roster(roster: "Roster") -> Reply:
    lead = paint("Left out:", fg="yellow")
    lines = [line for one in roster.left_out for line in wrapped(one.text, 10, lead)]
    return Reply({"left_out": roster.left_out}, document=lambda: [str(roster)], aside=lines)


def _link(link: Link) -> Reply:
    from vitae_ledger.cli.given_links import given_links

    with given_links(link.chronicle) as given:
        given.add(link.name, link.path.strip("/"), given.address)
    url = f"{given.address.rstrip('/')}{link.path}" if given.address else None
    if url is None:
        where = "Put it after the address that `serve` shows."
    elif url.startswith(("http://127.", "http://[::1]")):
        where = "It opens on this computer only. For a phone, choose who can reach the page, and tap Show link there."
    else:
        where = "That is where the page was last offered."
    advice = f"{where} Give it only to them. Their older link has ended."
    lines = [*wrapped(f"The link for {link.name}:"), f"  {url or link.path}", *wrapped(advice)]
    return Reply({"name": link.name, "path": link.path, "url": url}, lambda: lines)


def _export_to_the_output(invocation: Invocation, chronicle: Chronicle) -> Reply:
    if invocation.as_json:
        entries, seal = chronicle.export(lines := io.BytesIO())
        return Reply({"entries": entries, "seal": seal}, document=lambda: [lines.getvalue().decode()])
    if sys.stdout.isatty():
        raise BadInput("An export is for a file: name one, or redirect the output.")
    chronicle.export(sys.stdout.buffer)
    sys.stdout.buffer.flush()
    return Reply(None)


def reply_to(invocation: Invocation, command: str, values: dict[str, Any], result: Any) -> Reply:
    match command, result:
        case _, Outcome():
            return _recorded(invocation, values, result)
        case "rules", _:
            return _rules(result)
        case "export", Chronicle():
            return _export_to_the_output(invocation, result)
        case "export", _:
            return sealed("Exported {}.", result)
        case "verify", _:
            earlier = " The earlier seal is part of this history." if values.get("seal") else ""
            return sealed("All is sound: {}." + earlier, result)
        case "link", _:
            return _link(result)
        case "rebuild", _:
            return said(f"Rebuilt from {count(result, 'entry', 'entries')}.", entries=result)
        case "roster", _:
            return _roster(result)
    from vitae_ledger.cli.terminal.library.reading_answers import reply_to_a_read

    return reply_to_a_read(invocation, command, values, result)
