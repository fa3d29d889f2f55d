"""The routes for side scenes: the cast of a scene in the past, and the words for a change of scene."""

import msgspec
from msgspec import Struct

from vitae_ledger import BadInput, by_id
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import character
from vitae_ledger.cli.web.transport.requests import Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.wording.query_lines import scene_news


class SceneQuery(Struct, frozen=True):
    id: str


@route("GET scene", WorkerKind.LIVE, "anyone")
def scene(request: Request) -> Answer:
    """Return a scene's cast as of its night, and the commands that each of them could use there."""
    scene_id, handle = by_id(request.query(SceneQuery).id), request.handle()
    cast = handle.status(scene=scene_id).characters
    offers = handle.offers(scene=scene_id)
    return {
        "characters": list(map(character, cast)),
        "offers": {view.id: offers.get(view.id, []) for view in cast},
    }


class MoveQuery(Struct, frozen=True):
    # A `SceneChange`, as JSON.
    move: str = "{}"


class SceneChange(Struct, frozen=True):
    """The changes of scene that a page has seen. `scene_news` explains the fields."""

    ended: list[str] = []
    moved: list[tuple[str, str]] = []
    shown: str = ""


@route("GET move", WorkerKind.LIVE, "anyone")
def move(request: Request) -> Answer:
    """Return the words for a change of scene. The page sends the change, since only the page knows what it showed."""
    try:
        change = msgspec.json.decode(request.query(MoveQuery).move, type=SceneChange)
    except msgspec.DecodeError as error:
        raise BadInput(f"That is no change of scene: {error}", "bad_value") from None
    return {"words": " ".join(scene_news(request.handle().status(), change.ended, change.moved, change.shown))}
