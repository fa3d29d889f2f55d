"""The routes that say who can reach the page, and let the owner change that."""

from dataclasses import replace

from msgspec import Struct

from vitae_ledger import Refusal
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.reach.state import EVERY_ADDRESS, LOOPBACK, ReachChoice, ReachKind, normalize_url
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.results import RouteResult, json_result
from vitae_ledger.cli.web.transport.routes import route


class ReachBody(Struct, frozen=True, forbid_unknown_fields=True):
    kind: ReachKind
    # One of the offered IP addresses, to use as the Wi-Fi's. With None, the earlier pick or Vitae's guess holds.
    ip: str | None = None
    # For the kind "own": the proxy's URL, and whether the proxy is on another computer.
    url: str = ""
    from_the_network: bool = False


@route("GET reach", None, "storytellers")
def describe_reach(request: Request) -> Answer:
    """Return the reach. Only the owner gets the funnel's state, which may hold a link that logs this computer in."""
    reach, is_the_owner = request.site.reach, request.visitor.is_owner
    answer: Answer = {
        "kind": reach.choice.kind,
        "set_by": reach.set_by,
        "can_change": is_the_owner and reach.set_by != "options",
        "works": bool(reach.chosen_address),
        "address": reach.address,
        "wifi": reach.wifi,
        "url": reach.choice.url,
    }
    if is_the_owner:
        picked = reach.choice.network
        answer |= {
            "local": reach.local,
            "from_the_network": reach.choice.host == EVERY_ADDRESS,
            "networks": reach.networks,
            "picked": next((one.ip for one in reach.networks if picked and one.adapter == picked.adapter), None),
            "funnel": reach.funnel,
        }
    return answer


@route("POST reach", None, "owner")
def choose_reach(request: Request) -> RouteResult:
    """Check the owner's choice of reach, and return it for the server to apply before it responds."""
    reach, body = request.site.reach, request.body(ReachBody)
    if reach.set_by == "options":
        raise Refusal("Vitae was started with options that fix who can reach it. Start it without them to choose here.")
    network = next((one for one in reach.networks if one.ip == body.ip), None)
    if body.ip and not network:
        raise Refusal("This computer no longer has that address.")
    url = normalize_url(body.url, "That") if body.kind == "own" else reach.choice.url
    on_the_network = body.from_the_network if body.kind == "own" else body.kind != "computer"
    host = EVERY_ADDRESS if on_the_network else LOOPBACK
    choice = ReachChoice(body.kind, host, url, reach.choice.network if body.ip is None else network)
    return replace(json_result({}), reach=choice)
