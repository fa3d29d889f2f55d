"""The routes that show and change the rules."""

from typing import Any

import msgspec
from msgspec import Struct

from vitae_ledger import PRESETS, BadInput, ChangeRules, Options, Rules, files, preset
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route


class RulesBody(Struct, frozen=True, forbid_unknown_fields=True):
    preset: str | None = None
    # Each setting is like fire.torch=6.
    settings: list[str] = []
    reason: str = ""
    key: Key | None = None
    confirmed: str | None = None


@route("GET rules", WorkerKind.LIVE, "storytellers")
def rules(request: Request) -> Answer:
    """Return the presets, and each setting in force with its meaning."""
    handle = request.storyteller_handle()
    in_force: dict[str, Any] = msgspec.to_builtins(handle.rules)
    schemas = msgspec.json.schema(Rules)["$defs"]["Rules"]["properties"]
    return {
        "presets": list(PRESETS),
        "settings": [
            {"key": key, "value": value, "meaning": schemas[key]["description"], "choices": schemas[key].get("enum")}
            for key, value in in_force.items()
        ],
    }


@route("POST rules", WorkerKind.TAPS, "storytellers")
def change_rules(request: Request) -> Answer:
    params = request.body(RulesBody)
    if params.preset is None and not params.settings:
        raise BadInput("Nothing has been changed.")
    action = ChangeRules(preset(params.preset) if params.preset else None, files.parse_settings(params.settings))
    handle = request.storyteller_handle()
    options = Options(author=request.author, reason=params.reason, key=params.key, confirmed=params.confirmed)
    outcome = request.record(lambda: handle.submit(action, options))
    return {"outcome": answers.outcome(outcome)}
