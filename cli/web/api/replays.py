"""The routes that replay or recap game sessions, a scene or the whole chronicle."""

from functools import partial

from msgspec import Struct

from vitae_ledger import Handle, Refusal, by_id
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import plotted
from vitae_ledger.cli.web.transport.requests import Number, Request
from vitae_ledger.cli.web.transport.routes import Work, route
from vitae_ledger.wording import replays

MOST_FRAMES = 500
# A game session has only just opened while its opening is among so many of the newest entries.
JUST_OPENED = 10


class ReplayQuery(Struct, frozen=True):
    session: Number | None = None  # None: the whole chronicle.
    scene: str | None = None  # An id.
    part: Number | None = None  # Of the whole chronicle.
    as_seen: bool = False


def _replay_work(request: Request) -> Work:
    """The first part of the whole is short, and should not wait for another worker to start."""
    short = request.args.keys() & {"session", "scene"} or request.args.get("part") == "0"
    return Work.LOOKING_UP if short else Work.WHOLE_REPLAYS


@route("GET replay", _replay_work, "anyone")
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


class RecapQuery(Struct, frozen=True):
    session: Number | None = None
    last: Number | None = None
    scene: str | None = None  # An id.
    as_seen: bool = False
    # It is wanted only if the next game session has just opened.
    if_just_ended: bool = False


def _recap_work(request: Request) -> Work:
    return Work.WHOLE_REPLAYS if "last" in request.args else Work.LOOKING_UP


@route("GET recap", _recap_work, "anyone")
def recap(request: Request) -> Answer:
    asked, viewer = request.query(RecapQuery), request.handle()
    if asked.if_just_ended and not _has_just_ended(viewer, asked.session or 0):
        return {"worth_telling": False}
    scene = asked.scene and by_id(asked.scene)
    told = partial(viewer.recap, asked.session, last=asked.last, scene=scene, as_seen=asked.as_seen)
    own = told()
    try:
        for_the_table = replays.as_text(told(for_players=True))
    except Refusal:
        # The table knows of no such scene.
        for_the_table = ""
    return {
        "worth_telling": bool(own.lines),
        "heading": own.heading,
        "lines": replays.read_aloud(own),
        "columns": replays.TALLY_COLUMNS,
        "tally": replays.tally_rows(own),
        "for_the_table": for_the_table,
    }


def _has_just_ended(viewer: Handle, session: int) -> bool:
    newest = viewer.log(limit=JUST_OPENED)
    return any((told.command, told.status, told.session) == ("session", "stands", session + 1) for told in newest)
