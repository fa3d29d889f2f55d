"""The route that replays a game session, a scene or the whole chronicle."""

from msgspec import Struct

from vitae_ledger import by_id
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import plotted
from vitae_ledger.cli.web.transport.requests import Number, Request
from vitae_ledger.cli.web.transport.routes import Routes, Work

routes = Routes()

MOST_FRAMES = 500


class ReplayQuery(Struct, frozen=True):
    session: Number | None = None  # None: the whole chronicle.
    scene: str | None = None  # An id.
    part: Number | None = None  # Of the whole chronicle.
    as_seen: bool = False


def _replay_work(request: Request) -> Work:
    """The first part of the whole is short, and should not wait for another worker to start."""
    short = request.args.keys() & {"session", "scene"} or request.args.get("part") == "0"
    return Work.LOOKING_UP if short else Work.WHOLE_REPLAYS


@routes.add("GET replay", _replay_work, "anyone")
def replay(request: Request) -> Answer:
    asked = request.query(ReplayQuery)
    viewer = request.handle()
    scene = asked.scene and by_id(asked.scene)
    whole = asked.session is None and scene is None
    story = viewer.replay(
        asked.session, scene=scene, whole=whole, part=asked.part, as_seen=asked.as_seen, most_frames=MOST_FRAMES
    )
    return {
        "next_part": story.next_part,
        "scene": story.scene,
        "scenes": story.scenes,
        "opening": [plotted(view) for view in story.opening],
        "frames": [
            {
                "beat": answers.entry(frame.beat),
                "characters": [plotted(view) for view in frame.characters],
                "left": frame.left,
                "stands_for": frame.stands_for,
                "spot": frame.spot,
                "upto": frame.upto,
            }
            for frame in story.frames
        ],
    }
