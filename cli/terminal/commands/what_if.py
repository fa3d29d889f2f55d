"""The end of `run --dry-run`: how everyone would differ from now."""

from collections.abc import Iterator
from typing import Any

from vitae_ledger.cli.terminal.commands.answers import NOTHING_RECORDED
from vitae_ledger.cli.terminal.markup import drawing
from vitae_ledger.cli.terminal.markup.text import wrapped
from vitae_ledger.cli.terminal.reply import Reply
from vitae_ledger.scripts import Difference, ScriptResult
from vitae_ledger.wording.characters import reminders

# `drawing.changes` shows these, or they follow from what it shows.
_DRAWN = ("track", "level", "penalty", "state", "staked", "blood", "willpower")
# The reminders tell these.
_UNLISTED = ("movement", "hungry", "vitae_until", "bleeding", "care", "resting", "mend_paid")


def _worded(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, "") else str(value)


def _lines(difference: Difference) -> Iterator[str]:
    before, after = difference.before, difference.after
    yield from drawing.changes([before] if before else [], [after] if after else [], 2, named=True)
    if after is None:
        return
    if before is None:
        yield from wrapped("joins the chronicle", 4)
    single = [
        f"{key.replace('_', ' ')} {_worded(was)} -> {_worded(now)}"
        for key, (was, now) in difference.changes.items()
        if key not in (*_DRAWN, *_UNLISTED) and all(isinstance(value, str | int | None) for value in (was, now))
    ]
    yield from wrapped("; ".join(single), 4) if single else ()
    said, says = list(reminders(before)) if before else [], list(reminders(after))
    yield from (line for text in said if text not in says for line in wrapped(text, 9, "    Was:", dim=True))
    yield from (line for text in says if text not in said for line in wrapped(text, 9, "    Now:"))


def _data(difference: Difference) -> dict[str, Any]:
    view = difference.after or difference.before
    assert view
    changes = {key: {"before": was, "after": now} for key, (was, now) in difference.changes.items()}
    joins, leaves = difference.before is None, difference.after is None
    return {"id": view.id, "name": view.name, "joins": joins, "leaves": leaves, "changes": changes}


def ending(played: ScriptResult) -> Reply:
    before, after, differences = played.before, played.after, played.differences
    assert after

    def lines() -> Iterator[str]:
        yield ""
        yield from wrapped("How things would differ from now:" if differences else "Nobody would differ.", bold=True)
        if before and before.date != after.date:
            yield f"  It would be the night of {after.date}, not {before.date}."
        yield from (line for difference in differences for line in _lines(difference))
        yield NOTHING_RECORDED

    data = {"dry_run": True, "date": after.date, "session": after.session, "turn": after.turn}
    data |= {
        "before": [difference.before for difference in differences if difference.before],
        "characters": [difference.after for difference in differences if difference.after],
        "differences": [_data(difference) for difference in differences],
    }
    return Reply(data, lines)
