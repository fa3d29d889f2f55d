"""The routes that show and change the rules."""

from typing import Any

import msgspec
from msgspec import Struct

from vitae_ledger import PRESETS, BadInput, ChangeRules, Options, Rules, files, preset
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Key, Request
from vitae_ledger.cli.web.transport.routes import Work, route


class RulesChange(Struct, frozen=True, forbid_unknown_fields=True):
    preset: str | None = None
    # Each like fire.torch=6.
    settings: list[str] = []
    reason: str = ""
    key: Key | None = None
    confirmed: str | None = None


@route("GET rules", Work.FOLLOWING, "storytellers")
def rules(request: Request) -> Answer:
    viewer, _ = request.as_a_storyteller()
    in_force: dict[str, Any] = msgspec.to_builtins(viewer.rules)
    schemas = msgspec.json.schema(Rules)["$defs"]["Rules"]["properties"]
    return {
        "presets": list(PRESETS),
        "settings": [
            {"key": key, "value": value, "meaning": schemas[key]["description"], "choices": schemas[key].get("enum")}
            for key, value in in_force.items()
        ],
    }


@route("POST rules", Work.RECORDING, "storytellers")
def change_rules(request: Request) -> Answer:
    asked = request.body(RulesChange)
    if asked.preset is None and not asked.settings:
        raise BadInput("Nothing has been changed.")
    action = ChangeRules(preset(asked.preset) if asked.preset else None, files.parse_settings(asked.settings))
    viewer, _ = request.as_a_storyteller()
    options = Options(author=request.author, reason=asked.reason, key=asked.key, confirmed=asked.confirmed)
    done = request.record(lambda: viewer.submit(action, options))
    return {"outcome": answers.outcome(done)}
