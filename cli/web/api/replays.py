"""The routes that replay or recap game sessions, a scene or the whole chronicle."""

from functools import partial

from msgspec import Struct

from vitae_ledger import Handle, Refusal, by_id
from vitae_ledger.cli.web.markup import answers
from vitae_ledger.cli.web.markup.answers import Answer
from vitae_ledger.cli.web.markup.characters import for_replay
from vitae_ledger.cli.web.transport.requests import Number, Request
from vitae_ledger.cli.web.transport.routes import WorkerKind, route
from vitae_ledger.wording.replay_lines import TALLY_COLUMNS, recap_as_text, recap_texts, tally_rows

MOST_FRAMES = 500
# A game session has only just opened while its opening is among so many of the newest entries.
JUST_OPENED = 10


class ReplayQuery(Struct, frozen=True):
    session: Number | None = None  # None: the whole chronicle.
    scene: str | None = None  # An id.
    part: Number | None = None  # Which part of the whole chronicle's replay, from 0.
    as_seen: bool = False


def _worker_for_replay(request: Request) -> WorkerKind:
    """Pick the replay worker only for a whole chronicle's replay, and not for its first part, which is short."""
    short = request.args.keys() & {"session", "scene"} or request.args.get("part") == "0"
    return WorkerKind.LOOKUPS if short else WorkerKind.REPLAYS


@route("GET replay", _worker_for_replay, "anyone")
def replay(request: Request) -> Answer:
    params = request.query(ReplayQuery)
    handle = request.handle()
    scene = params.scene and by_id(params.scene)
    whole = params.session is None and scene is None
    story = handle.replay(
        params.session, scene=scene, whole=whole, part=params.part, as_seen=params.as_seen, most_frames=MOST_FRAMES
    )
    return {
        "next_part": story.next_part,
        "scene": story.scene,
        "scenes": story.scenes,
        "opening": [for_replay(view) for view in story.opening],
        "frames": [
            {
                "beat": answers.entry(frame.beat),
                "characters": [for_replay(view) for view in frame.characters],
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
    last: Number | None = None  # The end of a range of game sessions that starts at `session`.
    scene: str | None = None  # An id.
    as_seen: bool = False
    # Return a recap only if the next game session has just opened.
    if_just_ended: bool = False


def _worker_for_recap(request: Request) -> WorkerKind:
    """Pick the replay worker only for a recap of a range of game sessions."""
    return WorkerKind.REPLAYS if "last" in request.args else WorkerKind.LOOKUPS


@route("GET recap", _worker_for_recap, "anyone")
def recap(request: Request) -> Answer:
    """Return a recap as the visitor may read it, and as text that is safe to read out to the table."""
    params, handle = request.query(RecapQuery), request.handle()
    if params.if_just_ended and not _has_just_ended(handle, params.session or 0):
        return {"worth_telling": False}
    scene = params.scene and by_id(params.scene)
    make_recap = partial(handle.recap, params.session, last=params.last, scene=scene, as_seen=params.as_seen)
    own = make_recap()
    try:
        for_the_table = recap_as_text(make_recap(for_players=True))
    except Refusal:
        # The table knows of no such scene.
        for_the_table = ""
    return {
        "worth_telling": bool(own.lines),
        "heading": own.heading,
        "lines": recap_texts(own),
        "columns": TALLY_COLUMNS,
        "tally": tally_rows(own),
        "for_the_table": for_the_table,
    }


def _has_just_ended(handle: Handle, session: int) -> bool:
    """Return whether the opening of the next game session is among the newest entries."""
    newest = handle.log(limit=JUST_OPENED)
    return any(
        (logged.command, logged.status, logged.session) == ("session", "stands", session + 1) for logged in newest
    )
