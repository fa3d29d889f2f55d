"""Refusing a tap that arrives after the turn, scene or night that it was meant for."""

from collections.abc import Container

from vitae_ledger import Handle, LogEntry, Refusal, Status

_MOVE_THE_STORY_ON = ("scene", "join", "session", "night", "advance")
# The commands that take entries out or bring them back. Whether one moves the story on depends on its targets.
UNDOING_COMMANDS = ("undo", "redo", "overturn")
# A tap that missed this many entries is late, whatever they were.
_MOST_MISSED = 500


def refusal_if_moved_on(handle: Handle, *, since: int, turns_since: int, own: Container[str]) -> Refusal | None:
    """Return a refusal if the scene or night changed after entry `since`, or the turn after entry `turns_since`.

    The entries whose numbers are in `own` came from the tap's own page, and do not count.
    """
    missed = handle.log(after=since, limit=_MOST_MISSED)
    others = (logged for logged in missed if str(logged.entry) not in own)
    moves = [logged for logged in others if _moves_the_story_on(handle, logged, turns=logged.entry > turns_since)]
    if not moves and len(missed) < _MOST_MISSED:
        return None
    last = (moves or missed)[-1]
    return Refusal(f"The story moved on before it arrived (#{last.entry} {last.headline}).", "late")


def _moves_the_story_on(handle: Handle, logged: LogEntry, *, turns: bool) -> bool:
    """Return whether the entry changed the night, the game session or the scenes, or with `turns` a scene's turn."""
    if logged.command not in UNDOING_COMMANDS:
        return logged.command in _MOVE_THE_STORY_ON or (turns and logged.command == "turn")
    before, after = (handle.status(at=number, as_seen=True) for number in (logged.entry - 1, logged.entry))
    return _night_and_scenes(before) != _night_and_scenes(after) or (turns and _turns(before) != _turns(after))


def _night_and_scenes(status: Status) -> object:
    """Return a value to compare: the night, the game session, the side scenes, and who is in each scene."""
    # Scenes in the past are left out, since only the status at the newest entry lists them.
    sides = [side.id for side in status.scenes if not side.past]
    return status.date, status.session, sides, {view.id: view.scene for view in status.characters if view.scene}


def _turns(status: Status) -> list[int]:
    """Return the turn number of the main scene and of each side scene that is not in the past."""
    return [status.turn, *(side.turn for side in status.scenes if not side.past)]
