"""The route that reads a scene that is open in the past."""

from msgspec import Struct

from vitae_ledger import by_id
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()


class SceneQuery(Struct, frozen=True):
    id: str


@routes.add("GET scene", Work.FOLLOWING, "anyone")
def scene(request: Request) -> Answer:
    """Its cast as of its night, and what each of them could do there."""
    wanted, viewer = by_id(request.query(SceneQuery).id), request.handle()
    cast = viewer.status(scene=wanted).characters
    offers = viewer.offers(scene=wanted)
    return {
        "characters": list(map(answers.character, cast)),
        "offers": {view.id: offers.get(view.id, []) for view in cast},
    }
