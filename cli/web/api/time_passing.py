"""What a passing of time would do, for each kind of time."""

import msgspec
from msgspec import Struct

from vitae_ledger import Options
from vitae_ledger.cli.web.markup import answers, forms
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.wording import passing


class Length(Struct, frozen=True, omit_defaults=True, rename="kebab"):
    """The values of the form for `advance`, as they are typed."""

    amount: str = ""
    unit: str = ""
    to: str = ""
    keep_scenes: bool = False


@route("GET passing", Work.LOOKING_UP, "storytellers")
def kinds_of_time(request: Request) -> Answer:
    """Each kind comes with the token that agrees to just what is shown."""
    length = msgspec.to_builtins(request.query(Length))
    viewer, _ = request.as_a_storyteller()
    actions = [forms.read("advance", length | ({flag: True} if flag else {}))[0] for flag in passing.KINDS]
    options = Options(author=request.author, dry_run=True)
    trials = [viewer.submit(action, options, careful=True) for action in actions]
    return {
        "whichever": list(map(answers.line, passing.whichever(viewer.status(), trials))),
        "kinds": [
            {
                "name": name,
                "means": means,
                "effects": list(map(answers.line, passing.effects(trial))),
                "token": trial.token,
            }
            for (name, means), trial in zip(passing.KINDS.values(), trials, strict=True)
        ],
    }
