"""The route that previews letting time pass."""

import msgspec
from msgspec import Struct

from vitae_ledger import Options
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.wording.time_forecast import KINDS_OF_TIME, common_lines, effect_lines


class TimeSpanQuery(Struct, frozen=True, omit_defaults=True, rename="kebab"):
    """The values of the form for `advance`, as they are typed."""

    amount: str = ""
    unit: str = ""
    to: str = ""
    keep_scenes: bool = False


@route("GET passing", WorkerKind.LOOKUPS, "storytellers")
def kinds_of_time(request: Request) -> Answer:
    """Preview `advance` for each kind of time. Each preview has the token that confirms exactly what it shows."""
    span = msgspec.to_builtins(request.query(TimeSpanQuery))
    handle = request.storyteller_handle()
    actions = [forms.read("advance", span | ({flag: True} if flag else {}))[0] for flag in KINDS_OF_TIME]
    options = Options(author=request.author, dry_run=True)
    trials = [handle.submit(action, options, careful=True) for action in actions]
    return {
        "whichever": list(map(answers.line, common_lines(handle.status(), trials))),
        "kinds": [
            {
                "name": name,
                "means": means,
                "effects": list(map(answers.line, effect_lines(trial))),
                "token": trial.token,
            }
            for (name, means), trial in zip(KINDS_OF_TIME.values(), trials, strict=True)
        ],
    }
