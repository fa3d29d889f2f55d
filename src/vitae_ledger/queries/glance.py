"""The query for all that a live page shows, in one read. Every open page runs it after each entry."""

from vitae_ledger.answers import Glance
from vitae_ledger.ledger.catalogue.actions import CATALOGUE
from vitae_ledger.queries import log
from vitae_ledger.queries.characters import status_at
from vitae_ledger.redacted import Query, View

MOST_ENTRIES = 40
MOST_ATTEMPTS = 30


def glance(view: View) -> Glance:
    """Return all that a live page shows, cached for this viewer until the next entry."""
    return view.cached("glance", lambda: _glance(view))


def _glance(view: View) -> Glance:
    newest, attempts = log.newest(view, Query(), MOST_ENTRIES + 1), view.now.newest_attempts(MOST_ATTEMPTS + 1)
    shown, tonight = newest[-MOST_ENTRIES:], view.moment()
    is_a_player = view.role == "player"
    return Glance(
        head=view.head,
        seal=view.seal,
        status=status_at(view, tonight, tonight.characters()),
        rules=view.rules(),
        seat=next(iter(view.seats(only_their_own=True)), None),
        offers=offers(view),
        attempts=attempts[-MOST_ATTEMPTS:],
        earlier_attempts=len(attempts) > MOST_ATTEMPTS,
        log=shown,
        earlier_entries=len(newest) > MOST_ENTRIES,
        mine=view.journal.own_questions(),
        waiting=view.journal.waiting(),
        related={logged.entry: logged for logged in view.journal.numbered({n for one in shown for n in one.related})},
        own_in_the_past={past.scene.id: past.own_cast() for past in view.past_scenes() if past.scene and is_a_player},
    )


def offers(view: View, scene: str | None = None) -> dict[str, list[str]]:
    """Return the commands that the viewer could record now, by character id.

    Those that take no character are under "".
    """
    if view.role == "table":
        return {"": ["dispute"]}
    allowed = (one for one in CATALOGUE.values() if view.role == "storyteller" or one.players != "never")
    commands, then = (
        [one for one in allowed if not one.from_file],
        view.now if scene is None else view.moment_of_scene(scene),
    )
    by_character = then.offered([command for command in commands if command.takes_a_character])
    return {"": [command.name for command in commands if not command.takes_a_character]} | by_character
